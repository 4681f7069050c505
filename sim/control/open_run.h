/* A run that is open to the outside: its owner says how far it may go, and changes it between
 * steps.
 *
 * It ends only at its `duration`, or when told to. What it does depends on the virtual times of
 * those changes alone, never on the steps, so a recording of them replays exactly. */
#pragma once

#include "sim/control/driver.h"

typedef struct {
    Driver driver;
    GArray *endings; /* Action, in order of time: of faults that were started from outside */
    SimTime deadlock_check;
} OpenRun;

void open_run_begin(OpenRun *open, Run *run);
void open_run_end(OpenRun *open, bool interrupted);

/* The present time. All that was due before it has run, as have the commands of this instant. */
static inline SimTime
open_run_now(const OpenRun *open)
{
    return open->driver.engine.now;
}

static inline bool
open_run_is_over(const OpenRun *open)
{
    return open_run_now(open) == open->driver.limit;
}

/* The time of the next event or stop, unless something comes from outside first. */
SimTime open_run_next(const OpenRun *open);

/* Goes on towards `until`, for about `budget` of the engine's work at most. */
void open_run_step(OpenRun *open, SimTime until, uint64_t budget);

/* Does a command now, and plans its ending if it has one. Returns the reply, or NULL. */
json_t *open_run_command(OpenRun *open, const Command *command, const CommandArgs *args,
                         PortId target, GError **error);
