/* Sorting frames by their markings, and applying flow rules, on the ports that need it.
 *
 * Elsewhere a frame's priority is already what the default map would give it, and none of this
 * runs. Rules match on bytes: a real frame's own, or those that a capture would show of a simulated
 * one. */
#pragma once

#include "models/core/node.h"
#include "models/port/qos.h"
#include "models/rules/table.h"

Marking inspect_marking(const Node *node, const Packet *packet);

/* Gives the frame the priority that its ingress port's map and the fate call for. */
Sorting inspect_sort(const Node *node, Packet *packet, const Fate *fate);

/* Tries the port's rules on a simulated frame and makes their changes to it, but counts nothing. */
Fate inspect_foresee_rules(const Node *node, const Port *port, Direction direction, Packet *packet);

/* From now on the node sorts each frame that comes by this port, and applies the port's rules.
 * Departures are looked at too if the port has PORT_SCREENED. */
void inspect_arrivals(Node *node, Port *port, bool is_host);
