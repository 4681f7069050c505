/* Which ports look closely at frames, so that a map or a flow rule slows no others.
 *
 * A frame normally carries the priority that the default map gives its marking, and nodes trust
 * that. A node that has a map of its own, or a rule that re-marks or re-queues, may send frames for
 * which it does not hold. So the port at the far end of each of its cables sorts them again, and
 * beyond that they can be trusted once more. A port that has begun to inspect never stops. */
#pragma once

#include "models/rules/inspect.h"
#include "sim/network/network.h"

/* Call it when the node's ports have their configuration, and again whenever their maps change. */
void inspection_follow_maps(Network *network, uint32_t node);

/* For a port that has a table of rules, even an empty one. */
void inspection_follow_table(Network *network, PortId port);

/* For a rule that is being added to one of the node's tables. */
void inspection_follow_rule(Network *network, uint32_t node, const Rule *rule);

/* For a node whose frames may have other priorities than their markings would give. */
void inspection_distrust(Network *network, uint32_t node);
