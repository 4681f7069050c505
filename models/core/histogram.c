#include "models/core/histogram.h"

#include <glib.h>
#include <math.h>

static uint64_t *
page_at(Histogram *histogram, unsigned page)
{
    if (histogram->pages[page] == NULL)
        histogram->pages[page] = g_new0(uint64_t, HISTOGRAM_PAGE_BUCKETS);
    return histogram->pages[page];
}

static void
widen(Histogram *histogram, int64_t min, int64_t max)
{
    histogram->min = histogram->weight == 0 ? min : MIN(histogram->min, min);
    histogram->max = MAX(histogram->max, max);
}

void
histogram_add(Histogram *histogram, int64_t value, uint64_t weight)
{
    if (weight == 0)
        return;

    unsigned page =
        value < HISTOGRAM_PAGE_BUCKETS ? 0 : 64 - HISTOGRAM_PAGE_BITS - __builtin_clzll(value);
    unsigned shift = page == 0 ? 0 : page - 1;
    page_at(histogram, page)[(value >> shift) % HISTOGRAM_PAGE_BUCKETS] += weight;
    widen(histogram, value, value);
    histogram->weight += weight;
    histogram->sum += (double)value * (double)weight;
}

void
histogram_merge(Histogram *into, const Histogram *from)
{
    if (from->weight == 0)
        return;
    for (unsigned page = 0; page < HISTOGRAM_PAGES; page++)
        for (unsigned i = 0; from->pages[page] != NULL && i < HISTOGRAM_PAGE_BUCKETS; i++)
            page_at(into, page)[i] += from->pages[page][i];
    widen(into, from->min, from->max);
    into->weight += from->weight;
    into->sum += from->sum;
}

void
histogram_clear(Histogram *histogram)
{
    for (unsigned page = 0; page < HISTOGRAM_PAGES; page++)
        g_free(histogram->pages[page]);
    *histogram = (Histogram){0};
}

uint64_t
percentile_position(uint64_t count, double percent)
{
    /* In whole millionths, so that 99.9% of 1000 is 999 and not a hair above it. */
    unsigned __int128 scaled = (unsigned __int128)count * (uint64_t)llround(percent * 1e6);
    uint64_t position = (uint64_t)((scaled + 99999999) / 100000000);
    return MAX(position, 1);
}

int64_t
histogram_percentile(const Histogram *histogram, double percent)
{
    uint64_t position = percentile_position(histogram->weight, percent);
    uint64_t seen = 0;

    for (unsigned page = 0; page < HISTOGRAM_PAGES && position < histogram->weight; page++) {
        for (int64_t i = 0; histogram->pages[page] != NULL && i < HISTOGRAM_PAGE_BUCKETS; i++) {
            seen += histogram->pages[page][i];
            if (seen < position)
                continue;
            int64_t middle =
                page == 0 ? i : ((2 * (HISTOGRAM_PAGE_BUCKETS + i) + 1) << (page - 1)) / 2;
            return CLAMP(middle, histogram->min, histogram->max);
        }
    }
    return histogram->max;
}

STATE_ASSERT_SIZE(Histogram, 480);

void
histogram_transfer(StateStream *stream, Histogram *histogram)
{
    state_fields(stream, histogram->weight, histogram->min, histogram->max, histogram->sum);
    for (uint64_t **page = histogram->pages; page < histogram->pages + HISTOGRAM_PAGES; page++) {
        *page = state_optional(stream, *page, HISTOGRAM_PAGE_BUCKETS * sizeof **page);
        if (*page != NULL)
            state_array(stream, *page, HISTOGRAM_PAGE_BUCKETS);
    }
}
