/* The one base RTT and window that ns-3 gives every flow when GLOBAL_T is 1. */
#pragma once

#include "topo/graph.h"

typedef struct {
    int64_t rtt_ps;
    int64_t bytes;
} Ns3Window;

/* The largest of each over all pairs of hosts. A pair's RTT is twice the delay of a path with the
 * fewest hops, plus the time to send one payload on each link of it, in whole nanoseconds. Its
 * window is that RTT at the slowest link's rate. Every link must have a rate and a delay. */
Ns3Window ns3_global_window(const Graph *graph, int64_t payload_bytes);
