/* Finds the flows, ports, queues or jobs that a term is about. */
#pragma once

#include "sim/results/expectation.h"

typedef struct {
    Item item;
    double span; /* what `during` has measured so far; it starts as 0 */
} Selected;

/* Appends Selected records; selecting nothing is an error. Flows are not yet narrowed by their
 * start, which for some only the run decides. */
bool subject_select(const Scenario *scenario, const Term *term, Place place, Spool *selected,
                    GError **error);

/* Whether a size, or a start, passes the term's filters. */
bool subject_admits(const Term *term, bool by_start, int64_t value);
