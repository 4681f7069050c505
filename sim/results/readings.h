/* Measures the terms of expectations in one run.
 *
 * A term is bound to the things that it selects before the run starts. With `during`, the run stops
 * at both ends of the span so that counters can be read exactly. */
#pragma once

#include "sim/results/expectation.h"

typedef struct Readings Readings;
typedef struct Reading Reading;

typedef struct {
    double value;  /* of several, the last */
    char *problem; /* why there is no value, or NULL */
    /* A term that selects several items and has no statistic has a value for each, which
     * reading_visit() gives. Otherwise this is NULL. */
    const Reading *several;
} Measured;

/* Both must outlive the readings. */
Readings *readings_new(Network *network, Results *results);
void readings_free(Readings *readings);

/* Fails if the term selects nothing, or if `single` and it would give several values. */
Reading *readings_add(Readings *readings, const Expectation *expectation, const Term *term,
                      bool single, GError **error);

/* The run needs it if any term has `during`. */
Observer readings_observer(Readings *readings);

/* Call it once the results are collected. */
void readings_finish(Readings *readings);

/* Lasts as long as the readings do. */
const Measured *reading_result(const Reading *reading);

/* Is called for each item in order. The input lasts only until it returns. */
typedef void ValueVisitor(const MetricInput *input, double value, void *data);
void reading_visit(const Reading *reading, ValueVisitor *visit, void *data);

/* Such as "s0:0" or "burst (h1 to h0)". */
char *item_label(const Scenario *scenario, SubjectKind subject, Item item);
