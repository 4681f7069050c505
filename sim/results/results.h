/* All that a run leaves behind, as rows. Result files, expectations, findings and the report are
 * made from this alone.
 *
 * Once it is collected it never changes, so threads may read it side by side. */
#pragma once

#include "sim/network/adapters.h"
#include "sim/results/flow_rows.h"

/* The records of `Results.times` and `Results.slowdowns`. */
typedef struct {
    double picoseconds;
    uint64_t group;
} FlowTime;

typedef struct {
    double slowdown;
    int64_t bytes;
} FlowSlowdown;

typedef struct {
    const Scenario *scenario;
    const Network *network;
    FlowRows *flows;
    const UpdateProgress *updates; /* by step of the scenario's updates */
    SimTime end;                   /* or, during the run, the time of the reading */
    /* The rest is known only once the run has ended. */
    Outcome outcome;
    SimTime stall_after;
    Spool *times;     /* of the finished flows, the least first */
    Spool *slowdowns; /* likewise, of those that have an ideal time */
    GArray *episodes; /* see episodes.h */
    const Series *series;
    const Trails *trails;
    const GPtrArray *deadlocks;
    json_t *replies;
    const GPtrArray *notes;
} Results;

/* They borrow from the run, and must be freed before it. */
Results *results_new(const Run *run);
void results_free(Results *results);

/* Call it once, when the run has ended. */
void results_collect(Results *results, const Run *run);
