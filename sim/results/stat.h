/* Statistics of a list of values. Percentiles are nearest-rank. */
#pragma once

#include "topo/spool.h"

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    STAT_NONE,
    STAT_MIN,
    STAT_MAX,
    STAT_MEAN,
    STAT_SUM,
    STAT_PERCENTILE,
} StatKind;

typedef struct {
    StatKind kind;
    double percent;
} Stat;

bool stat_parse(const char *text, Stat *stat);

/* There must be some values. */
double stat_of(Stat stat, const double *values, size_t count);

/* The same for a spool whose records each begin with a double, which must be sorted first. */
void stat_sort(Spool *values);
double stat_of_sorted(Stat stat, const Spool *values);
