/* One run, from time 0 to its outcome.
 *
 * The checks for deadlock and stall happen at times that follow from the scenario, with every node
 * stopped there. */
#pragma once

#include "sim/control/deadlock.h"
#include "sim/engine/engine.h"
#include "sim/network/record/trails.h"

#include <jansson.h>

typedef enum {
    OUTCOME_COMPLETED,
    OUTCOME_TIME_LIMIT,
    OUTCOME_DEADLOCK,
    OUTCOME_STALLED,
    OUTCOME_FAILED,
    OUTCOME_INTERRUPTED,
} Outcome;

/* Ended by NULL. */
extern const char *const outcome_names[];

typedef struct Run Run;

typedef struct {
    EngineOptions engine;
    /* Called after every so much work, with all nodes stopped at `now`. Those times differ from run
     * to run, so it must change nothing. Returning false interrupts the run; under MPI only the
     * first process's answer counts. May be NULL. */
    bool (*on_progress)(const Run *run, SimTime now, void *data);
    void *data;
} RunOptions;

/* Looks at the whole network at times of its own choosing. All zeros is an observer that never
 * does. */
typedef struct {
    /* The time of its next look, or TIME_NEVER. It is asked before every stop, and its answer may
     * change only in `look`. If it is NULL, `look` is never called. */
    SimTime (*next)(const void *data);
    /* Called at that time, before the commands of that instant, with all nodes stopped. Every MPI
     * process calls it, but only the first has the state of all nodes. */
    void (*look)(void *data, SimTime now);
    void *data;
} Observer;

struct Run {
    const Scenario *scenario;
    Network *network;
    Series *series;
    Trails trails;
    Observer observer; /* may be set before it starts */
    Outcome outcome;
    SimTime end;
    SimTime stall_after;
    GPtrArray *deadlocks; /* each that was found, up to a few; the last is the one that ended it */
    json_t *replies;
    GPtrArray *notes; /* findings made along the way */
};

/* The scenario must outlive it. Fails on whatever bad input shows only once the network is built.
 */
Run *run_new(const Scenario *scenario, GError **error);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

void run_execute(Run *run, const RunOptions *options);
