/* Flow-size distributions: points of a cumulative distribution, joined by straight lines. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    double bytes;
    double percent; /* of flows that are no larger */
} SizePoint;

/* Neither coordinate ever falls, and the percentages run from 0 to 100. */
typedef struct {
    const char *name;
    const SizePoint *points;
    size_t count;
} SizeTable;

/* Ended by NULL. */
extern const SizeTable *const size_tables[];

double sizes_mean(const SizeTable *table);

/* The size at a quantile in [0, 1), truncated to whole bytes and at least 1. */
uint64_t sizes_at(const SizeTable *table, double quantile);
