/* The rate that a link had over time. */
#pragma once

#include "models/core/simtime.h"
#include "models/core/vector.h"

typedef struct {
    SimTime time;
    int64_t rate_bps;
} RateChange;

/* In order of time. The first is the link's own rate, at time 0, so there is always one. */
typedef VECTOR(RateChange) LinkRates;

LinkRates *link_rates_new(int64_t nominal_bps);
void link_rates_free(LinkRates *rates);

/* After any change at that time. */
int64_t link_rates_at(const LinkRates *rates, SimTime time);

/* What the link could carry between two times, had it been up. */
double link_rates_bytes(const LinkRates *rates, SimTime from, SimTime until);

int64_t link_rates_lowest(const LinkRates *rates);

/* Of those that it had for any time at all. */
int64_t link_rates_highest(const LinkRates *rates);
