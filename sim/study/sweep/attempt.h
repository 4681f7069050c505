/* The work on one point. Each call changes the study, and so needs a process of its own. */
#pragma once

#include "sim/study/sweep/sweep.h"

/* Returns the notes on the point's input, or fails if that is bad. It simulates nothing. */
GPtrArray *attempt_check(const Sweep *sweep, unsigned point, GError **error);

/* Returns the point's record. Bad input makes a record too; an error is the system's. */
json_t *attempt_run(const Sweep *sweep, unsigned point, GError **error);
