/* A distribution of non-negative numbers in bounded memory.
 *
 * The minimum, maximum and mean are exact. A percentile is the middle of its bucket, which is
 * within 0.1% of the true value. */
#pragma once

#include "models/core/state.h"

enum {
    HISTOGRAM_PAGE_BITS = 9,
    HISTOGRAM_PAGE_BUCKETS = 1 << HISTOGRAM_PAGE_BITS,
    HISTOGRAM_PAGES = 56,
};

/* All zeros is an empty histogram. */
typedef struct {
    uint64_t weight;
    int64_t min;
    int64_t max;
    double sum;
    uint64_t *pages[HISTOGRAM_PAGES]; /* one for each power of two that is in use */
} Histogram;

void histogram_add(Histogram *histogram, int64_t value, uint64_t weight);
void histogram_merge(Histogram *into, const Histogram *from);
void histogram_clear(Histogram *histogram);
void histogram_transfer(StateStream *stream, Histogram *histogram);

/* By the nearest-rank method. The histogram must not be empty. */
int64_t histogram_percentile(const Histogram *histogram, double percent);

/* The position, from 1, of a percentile among `count` sorted values. */
uint64_t percentile_position(uint64_t count, double percent);
