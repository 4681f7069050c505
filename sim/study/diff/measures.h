/* What `diff` compares by number, and how far each may move unremarked. */
#pragma once

#include "topo/text/units.h"

typedef enum {
    /* Of a run, under their names in summary.json. */
    MEASURE_DROPS,
    MEASURE_PAUSES,
    MEASURE_MARKS,
    MEASURE_RETRANSMITS,
    /* Of the flows that share a name. */
    MEASURE_FINISHED,
    MEASURE_DELIVERED,
    MEASURE_FCT,
    MEASURE_SLOWDOWN,
    /* Of one flow among several, and of one job. */
    MEASURE_FLOW_FCT,
    MEASURE_FLOW_SLOWDOWN,
    MEASURE_JOB_TIME,
    MEASURES,
    RUN_MEASURES = MEASURE_FINISHED,
} Measure;

typedef struct {
    const char *name;
    Unit unit;
    bool more_is_better;
} MeasureInfo;

extern const MeasureInfo measures[MEASURES];

/* A value has moved once it differs by more than both the share and the amount. */
typedef struct {
    double shares[MEASURES]; /* of the old value */
    double amounts[MEASURES];
} Tolerances;

/* Each of `texts` is `5%`, or `NAME=` and a share, an amount or `off`. The list may be NULL. */
bool tolerances_parse(Tolerances *tolerances, const char *const *texts, GError **error);

/* False if either value is NAN. */
bool tolerances_exceeded(const Tolerances *tolerances, Measure measure, double old, double new);
