/* What makes a host or a switch an InfiniBand one.
 *
 * It takes every packet as it arrives. A switch forwards by its agent's table into the usual
 * queues, where credits guard the room in place of the shared buffer. A host accounts for credits
 * and hands the packet to its NIC. */
#pragma once

#include "models/infiniband/agent.h"

/* Gives the node its agent, which it then owns. Call credits_attach() for each port afterwards. */
void link_layer_attach(Node *node, const AgentConfig *config);
