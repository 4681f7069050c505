/* What `auto` stands for in a switch's buffer size and ECN thresholds. Both follow from the links;
 * docs/defaults.md gives the sources. */
#pragma once

#include "sim/scenario/scenario.h"

/* Once every override has been applied. It also turns off ECN inside servers. */
void auto_sizes_apply(Scenario *scenario);

/* Replaces a kmin or kmax of `auto`, for a port of that rate, and notes which were. */
void auto_sizes_fit_ecn(PortConfig *config, int64_t rate_bps);

/* Where marking starts on such a port if nothing is set. */
int64_t auto_sizes_kmin(int64_t rate_bps);
