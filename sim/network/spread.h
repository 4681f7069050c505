/* The least time of a flow that is spread over several queue pairs or paths.
 *
 * Its packets can be ordered and routed in many ways, so this is a lower bound. Every packet
 * crosses one of the links of each hop. A hop cannot finish before it has had a packet, sent them
 * all on all of its links at once, and seen the last one arrive and be acknowledged. Where the
 * paths are alike, that is within a few packets' time of what a lone flow takes. */
#pragma once

#include "sim/network/network.h"

typedef struct Spread Spread;

/* Fills in `network->spreads`, once the connections have their first ports. */
void spreads_survey(Network *network);

/* `bytes` has the payload of each of the flow's messages. */
SimTime spread_least_time(const Network *network, const Spread *spread, const Flow *flow,
                          const int64_t *bytes);

/* A looser bound that holds on any path, for a flow that was moved to a better one than its first:
 * the least delay between its hosts, and the rate of all the ports of the slower one. */
SimTime spread_least_time_anywhere(const Network *network, const Flow *flow, const int64_t *bytes);
