/* What a batch run and a live one share: the engine, and the times at which all nodes stop for a
 * command, a reading or a rerouting. Those times follow from the scenario, so nothing depends on
 * how time is cut into windows. */
#pragma once

#include "sim/control/action.h"
#include "sim/control/run.h"

typedef struct {
    Run *run;
    Engine engine;
    SimTime limit;
    unsigned next_action;
    int64_t reply_bytes;
    unsigned replies_left_out;
    SimTime first_left_out;
} Driver;

/* Brings an InfiniBand subnet up first. */
void driver_begin(Driver *driver, Run *run, const EngineOptions *options);

/* Call it once the run has its outcome and its end. Brings every node's counters and recordings up
 * to that time. */
void driver_finish(Driver *driver);

/* NULL beyond the last. */
const Action *driver_action(const Driver *driver, unsigned index);
SimTime driver_next_action(const Driver *driver);
SimTime driver_next_subnet_sweep(const Driver *driver);

/* The next command, rerouting, reading or subnet sweep, or else the limit. */
SimTime driver_next_stop(const Driver *driver);

/* Takes the readings, and does the commands and the rerouting, that are due. */
void driver_act(Driver *driver, SimTime now);

/* Does a command; see action_run(). */
json_t *driver_perform(Driver *driver, const Action *action, GError **error);

/* Keeps the deadlock, or frees it if it is known or one too many. A final one is always kept. */
void driver_note_deadlock(Driver *driver, Deadlock *deadlock, bool final);
