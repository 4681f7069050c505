/* Changes are made in the order --set, --seeds, --vary, variant, so a later one can undo an earlier
 * one. The table would then have a column that says what was not so. */
#pragma once

#include "sim/study/sweep/grid.h"

/* Fails if an option is undone. `assigned` is the scenario as the assignments left it. */
bool overlap_check(const Grid *grid, GStrv assignments, const Doc *assigned, GError **error);
