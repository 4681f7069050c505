#include "models/workload/sizes.h"

#define TABLE(name, points) (&(const SizeTable){name, points, sizeof(points) / sizeof(SizePoint)})

/* Both tables are as tabulated for HPCC (Li et al., SIGCOMM 2019), in traffic_gen of
 * github.com/alibaba-edu/High-Precision-Congestion-Control. */

/* The web search cluster of the DCTCP paper (Alizadeh et al., SIGCOMM 2010). */
static const SizePoint websearch[] = {
    {0, 0},      {10e3, 15}, {20e3, 20}, {30e3, 30}, {50e3, 40}, {80e3, 53},
    {200e3, 60}, {1e6, 70},  {2e6, 80},  {5e6, 90},  {10e6, 97}, {30e6, 100},
};

/* Facebook's Hadoop cluster (Roy et al., SIGCOMM 2015). */
static const SizePoint hadoop[] = {
    {0, 0},     {100, 1},    {200, 2},    {300, 5},    {350, 15}, {400, 20},   {500, 30},
    {600, 40},  {700, 50},   {1e3, 60},   {2e3, 67},   {7e3, 70}, {30e3, 72},  {50e3, 82},
    {80e3, 87}, {120e3, 90}, {300e3, 95}, {1e6, 97.5}, {2e6, 99}, {10e6, 100},
};

const SizeTable *const size_tables[] = {
    TABLE("websearch", websearch),
    TABLE("hadoop", hadoop),
    NULL,
};

double
sizes_mean(const SizeTable *table)
{
    double sum = 0;
    for (size_t i = 1; i < table->count; i++) {
        const SizePoint *low = &table->points[i - 1];
        const SizePoint *high = &table->points[i];
        sum += (low->bytes + high->bytes) / 2 * (high->percent - low->percent);
    }
    return sum / 100;
}

uint64_t
sizes_at(const SizeTable *table, double quantile)
{
    double percent = quantile * 100;
    const SizePoint *low = table->points;
    const SizePoint *high = low + table->count - 1;

    /* Keeps low->percent <= percent < high->percent, so the segment found is never flat. */
    while (high - low > 1) {
        const SizePoint *middle = low + (high - low) / 2;
        if (middle->percent <= percent)
            low = middle;
        else
            high = middle;
    }
    double along = (percent - low->percent) / (high->percent - low->percent);
    double bytes = low->bytes + (high->bytes - low->bytes) * along;
    return bytes < 1 ? 1 : (uint64_t)bytes;
}
