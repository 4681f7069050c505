/* Records one sender's round-trip times, and its rate, window and variables over time.
 *
 * Points are taken as it sends or hears, at least `spacing` apart. When there are too many, every
 * other one goes and the spacing doubles. Tracing never changes what a sender does. */
#pragma once

#include "models/core/histogram.h"
#include "models/transport/queue_pair.h"

typedef struct {
    SimTime time;
    SimTime rtt;
    double rate_bps;
    double window_bytes; /* 0 for none */
    double variables[CC_MAX_VARIABLES];
} TracePoint;

typedef struct SenderWatch {
    Histogram rtt;
    VECTOR(TracePoint) points;
    uint32_t point_cap; /* 0 for no trace */
    SimTime spacing;
    SimTime latest_rtt;
} SenderWatch;

/* The sender's, which is made on the first call. */
SenderWatch *trace_watch(Sender *sender);
void trace_free(SenderWatch *watch);
void trace_rtt(Sender *sender, SimTime rtt);
void trace_sample(Sender *sender, SimTime now);
