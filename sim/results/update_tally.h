/* What rolling NIC updates did. */
#pragma once

#include "sim/results/results.h"
#include "sim/scenario/rollout.h"

/* As the condition `Updated` of an EthernetNodeConfig has it. */
typedef struct {
    const char *phase;
    bool holds;
    const char *reason;
    const char *message;
} Condition;

extern const Condition update_conditions[]; /* by UpdatePhase */

typedef struct {
    unsigned done;
    unsigned refused;
    unsigned unfinished;
    SimTime began;
    SimTime ended;
    SimTime cordoned; /* in all */
    UpdateCost cost;
} UpdateTally;

/* Of the steps that the run has reached, for one host or, with GRAPH_NONE, for all. */
UpdateTally updates_tally(const Results *results, uint32_t host);
