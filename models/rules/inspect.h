/* A closer look at frames as they come and go, for networks that have maps or flow rules.
 *
 * Elsewhere a frame keeps the priority that its sender gave it, and none of this runs. Rules match
 * on bytes: a real frame's own, or those that a capture would show of a simulated one. */
#pragma once

#include "models/core/node.h"
#include "models/port/qos.h"
#include "models/rules/table.h"

Marking inspect_marking(const Node *node, const Packet *packet);

/* Gives the frame the priority that its ingress port's map and the fate call for. */
Sorting inspect_sort(const Node *node, Packet *packet, const Fate *fate);

/* Tries the port's rules on a simulated frame and makes their changes to it, but counts nothing. */
Fate inspect_foresee_rules(const Node *node, const Port *port, Direction direction, Packet *packet);

/* From now on the node sorts each frame by its port's map, and applies flow rules. */
void inspect_host(Node *node);
void inspect_switch(Node *node);
