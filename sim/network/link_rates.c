#include "sim/network/link_rates.h"

LinkRates *
link_rates_new(int64_t nominal_bps)
{
    LinkRates *rates = g_new0(LinkRates, 1);

    *vector_add(rates) = (RateChange){0, nominal_bps};
    return rates;
}

void
link_rates_free(LinkRates *rates)
{
    g_free(rates->items);
    g_free(rates);
}

static uint32_t
change_in_force(const LinkRates *rates, SimTime time)
{
    uint32_t low = 0;

    for (uint32_t high = rates->count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(rates->items[middle].time <= time ? &low : &high) = middle;
    }
    return low;
}

int64_t
link_rates_at(const LinkRates *rates, SimTime time)
{
    return rates->items[change_in_force(rates, time)].rate_bps;
}

double
link_rates_bytes(const LinkRates *rates, SimTime from, SimTime until)
{
    double bytes = 0;

    for (uint32_t i = change_in_force(rates, from); from < until; i++) {
        SimTime end = i + 1 < rates->count ? MIN(rates->items[i + 1].time, until) : until;
        bytes += bytes_in_time((double)rates->items[i].rate_bps, end - from);
        from = end;
    }
    return bytes;
}

int64_t
link_rates_lowest(const LinkRates *rates)
{
    int64_t lowest = INT64_MAX;

    for (uint32_t i = 0; i < rates->count; i++)
        lowest = MIN(lowest, rates->items[i].rate_bps);
    return lowest;
}

int64_t
link_rates_highest(const LinkRates *rates)
{
    int64_t highest = 0;

    for (uint32_t i = 0; i < rates->count; i++)
        if (i + 1 == rates->count || rates->items[i + 1].time > rates->items[i].time)
            highest = MAX(highest, rates->items[i].rate_bps);
    return highest;
}
