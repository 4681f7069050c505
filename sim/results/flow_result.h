/* What became of a flow or a job. */
#pragma once

#include "sim/control/run.h"

typedef enum {
    FLOW_FINISHED,
    FLOW_STOPPED, /* its `stop` came before its last byte */
    FLOW_LOST_DATA,
    FLOW_FAILED,
    FLOW_UNFINISHED,
    FLOW_NOT_STARTED,
} FlowStatus;

typedef struct {
    FlowStatus status;
    int64_t bytes; /* of an unlimited flow: what it sent */
    int64_t delivered_bytes;
    SimTime start;   /* TIME_NEVER if it never started and has no planned time */
    SimTime elapsed; /* until it ended, or the run did */
    SimTime ideal;   /* 0 if it has no path to measure */
    SimTime delays[DELAY_KINDS];
    SimTime cordoned; /* before its start */
    RttSummary rtt;
    uint64_t retransmits;
    uint64_t timeouts;
    uint64_t notifications;
} FlowResult;

/* The counts alone, which may be read during a run. */
FlowResult flow_counts(const Network *network, const Flow *flow);

/* All of it, once the run has ended. */
FlowResult flow_result(const Run *run, const Flow *flow);

/* "finished", or the reason why not. */
char *flow_status_text(const Run *run, const Flow *flow, const FlowResult *result);

/* Such as "burst (h1 to h0)". */
char *flow_label(const Scenario *scenario, const Flow *flow);

/* Names the flows of some connections in a few words, by their groups. */
char *connections_label(const Scenario *scenario, const uint32_t *connections, size_t count);

typedef struct {
    bool finished;
    SimTime start;
    SimTime time;
    SimTime iteration_time; /* the mean, without the compute gaps between iterations */
    double algorithm_bps;   /* 0 unless the job is one collective */
    double bus_bps;
} JobResult;

JobResult job_result(const Run *run, const Job *job);
