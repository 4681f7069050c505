/* The adapters of a network's hosts, as their inventories have them, and the flow rules of its
 * ports.
 *
 * A connection takes its marking from its interface and its device until it starts. So whatever
 * changes those settles the connections that have yet to start anew, and packets pay nothing. */
#pragma once

#include "models/rules/inspect.h"
#include "sim/network/network.h"
#include "sim/scenario/operator/inventory.h"

/* Once paths have been surveyed. */
void adapters_start(Network *network);

/* The port's table, made if it has none. From then on all nodes inspect their frames. */
RuleTable *adapters_rules(Network *network, PortId port);

/* Settles a host's connections that have not started, and returns how many there are. */
uint32_t adapters_settle(Network *network, uint32_t host);

/* What a connection on that interface, or on none, would get now. */
int64_t adapters_tos(const Network *network, uint32_t host, const Interface *interface);

/* Gives a host's devices new firmware and DDP. Congestion control starts afresh on all of its
 * connections; the other settings are for those made afterwards. */
void adapters_install(Network *network, uint32_t host, const Device *devices, SimTime now);

/* A connection's full packet as it is made, before any rule. */
Packet adapters_sample_packet(const Network *network, uint32_t connection);
