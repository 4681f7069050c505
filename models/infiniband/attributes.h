/* What an agent does for a Get or a Set of NodeInfo, SwitchInfo, PortInfo or a block of the LFT. */
#pragma once

#include "models/infiniband/agent.h"

/* Leaves the attribute's present value in the MAD. `port` is the one that it came in by. False if
 * the request made no sense. */
bool attributes_answer(Node *node, Mad *mad, unsigned port, SimTime now);

/* Makes room for LIDs up to `top`; those that are new lead nowhere. */
void attributes_set_lft_top(Agent *agent, uint32_t top);
