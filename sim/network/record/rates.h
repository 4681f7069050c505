/* What the largest queue pairs sent over time, so that every report can chart flow rates.
 *
 * They are read whenever their host's queues are sampled, which costs nothing per packet. Payload
 * counts once, as it first leaves; of a packet on the wire, only the part that has left. A track
 * that is full merges neighbours and doubles its interval.
 */
#pragma once

#include "sim/network/network.h"

typedef struct {
    SimTime time; /* the end of the interval */
    int64_t bytes;
} RatePoint;

typedef struct RateTrack {
    uint32_t connection;
    uint32_t psn;          /* all before it are counted in full */
    int64_t counted_bytes; /* as of the last reading */
    SimTime interval;
    VECTOR(RatePoint) points;
    struct RateTrack *next; /* of the same host */
} RateTrack;

typedef struct {
    const Network *network;
    RateTrack *tracks; /* the largest first */
    uint32_t count;
    uint32_t point_cap;
    RateTrack **first; /* by node */
} Rates;

Rates rates_new(const Network *network);
void rates_clear(Rates *rates);

/* Files what the node has sent between its last reading and `now` under the `interval` that ends at
 * `time`. */
void rates_read(Rates *rates, uint32_t node, SimTime time, SimTime interval, SimTime now);
