/* What `sweep` prints when all its points are done. */
#pragma once

#include "sim/study/sweep/sweep_results.h"

/* The means of the main figures for each setting, and what failed. */
void sweep_console_summary(const SweepResults *results);
