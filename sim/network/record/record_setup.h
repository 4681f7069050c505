/* Sets up what the `record` section asks of nodes, ports and senders. */
#pragma once

#include "sim/network/network.h"

void record_setup(Network *network);
void record_finish(Network *network, SimTime end);

/* A node's part of a budget of rows, by its number of ports, and at least `least` for each. */
uint32_t record_share(const Network *network, const Node *node, int64_t rows, uint32_t least);
