/* What an expectation can measure, for each kind of subject. */
#pragma once

#include "sim/results/results.h"
#include "topo/text/units.h"

typedef enum {
    SUBJECT_RUN,
    SUBJECT_FLOW,
    SUBJECT_PORT,
    SUBJECT_QUEUE,
    SUBJECT_JOB,
    SUBJECT_RULE,
    SUBJECT_FUNCTION,
    SUBJECT_HOST,
    SUBJECT_KINDS,
} SubjectKind;

/* Ended by NULL. */
extern const char *const subject_names[];

/* One thing that a subject selects. */
typedef struct {
    uint32_t index; /* of a flow, job, placed rule or host; or a function */
    PortId port;
    unsigned priority;
} Item;

/* What a metric is read from. */
typedef struct {
    const Results *results;
    Item item;
    const FlowRow *flow; /* the item's row, if it is a flow */
} MetricInput;

typedef enum {
    SHAPE_VALUE,        /* known only at the end */
    SHAPE_COUNTER,      /* `during` takes its rise */
    SHAPE_RATE,         /* read as a counter of bytes, and divided by the time */
    SHAPE_PEAK,         /* of a queue's depth */
    SHAPE_DISTRIBUTION, /* many samples for each item */
    SHAPE_OUTCOME,
} Shape;

typedef struct {
    const char *name;
    Shape shape;
    Unit unit; /* UNIT_COUNT stands for any plain number */
    const char *help;
    /* Gives the value as of `results->end`, or NAN if the item has none, such as the fct of an
     * unfinished flow. Counters, rates and peaks are also read during the run. It is NULL for a
     * distribution, which metric_watch() gives instead. */
    double (*read)(const MetricInput *input, unsigned which);
    unsigned which;
    bool is_bandwidth; /* a collective's rate, which people read in GB/s, as nccl-tests prints it */
} Metric;

/* A value as people read it, with at most `digits` significant digits. */
Formatted metric_format(const Metric *metric, double value, int digits);

/* Metric items. They last for ever. */
const GArray *metrics_of(SubjectKind subject);

/* For a reading during the run: collects the rows of nodes that the metric is about to read. */
void metric_collect(const Metric *metric, SubjectKind subject, Results *results, Item item);

/* Starts recording a distribution, if it has not begun, and returns it. */
const Histogram *metric_watch(const Metric *metric, SubjectKind subject, Network *network,
                              Item item, uint32_t part);
