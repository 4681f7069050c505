/* Which part runs which node.
 *
 * Nodes are lined up so that racks and pods stay together, and each tier is cut into stretches of
 * equal load along that line. So most frames stay within a part, and no tier's share of the work
 * has to be guessed. */
#pragma once

#include "sim/network/network.h"

/* `loads` is by node, and none is 0. Returns each node's part. */
uint16_t *partition_by_load(const Network *network, const uint64_t *loads, unsigned parts);

/* The worst case, for showing that results do not depend on it. */
uint16_t *partition_at_random(const Network *network, uint64_t seed, unsigned parts);

/* What each node can be expected to do, before anything has run. */
uint64_t *partition_guess_loads(const Network *network);
