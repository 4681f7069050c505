/* One --vary: a key of the scenario, and the values that it takes. */
#pragma once

#include "sim/document/doc.h"

typedef struct {
    char *key;
    GPtrArray *texts;  /* the values as they were typed */
    GPtrArray *values; /* Doc */
    GArray *order;     /* see value_order.h */
    unsigned stride;   /* cells of the grid from one value to the next */
} Axis;

/* Reads "key.path=a,b,c", and makes the values in `owner`. Clear the axis even if this fails. */
bool axis_parse(Axis *axis, const char *text, Document *owner, GError **error);
void axis_clear(Axis *axis);
