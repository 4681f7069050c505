/* Finds bad input before a sweep simulates anything.
 *
 * Building every point could take as long as running it. Instead each value of each axis, and each
 * variant, must work in some setting. That catches a slip in a key or a value; a combination that
 * cannot work is left to fail as a point. */
#pragma once

#include "sim/study/sweep/pool.h"
#include "sim/study/sweep/sweep.h"

/* Also reads the files that the settings name into the study's inputs, and fills the sweep's notes.
 * Returns false with no error if the watcher said stop. */
bool precheck_run(const Sweep *sweep, const Watcher *watcher, GError **error);
