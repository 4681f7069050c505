/* Where each connection's packets are as a run ends, which tells a wait for a timeout from one in a
 * queue. */
#pragma once

#include "models/nic/waits.h"
#include "sim/network/network.h"

/* A Whereabouts for each connection. The caller frees the array. */
uint8_t *whereabouts_survey(Network *network);
