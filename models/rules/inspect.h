/* A closer look at frames as they come and go, for networks that have maps or flow rules.
 *
 * Elsewhere a frame keeps the priority that its sender gave it, and none of this runs. Rules match
 * on bytes: a real frame's own, or those that a capture would show of a simulated one. */
#pragma once

#include "models/core/node.h"
#include "models/port/qos.h"
#include "models/rules/table.h"

/* How a port sorted a frame that came in. */
typedef struct {
    uint8_t class;
    uint8_t group;
    int queue; /* that a rule chose, or RULE_UNSET */
} Sorting;

Marking inspect_marking(const Node *node, const Packet *packet);

/* Gives the frame the priority that its ingress port's map and the fate call for. */
Sorting inspect_sort(const Node *node, Packet *packet, const Fate *fate);

static inline unsigned
inspect_queue_at(const Port *egress, Sorting sorting)
{
    return sorting.queue != RULE_UNSET ? (unsigned)sorting.queue
                                       : qos_of(egress->config)->class_to_queue[sorting.class];
}

/* Tries the port's rules, counts their hits, and makes their changes to the frame's header. */
Fate inspect_apply_rules(Node *node, Port *port, Direction direction, Packet *packet);

/* The same for a simulated frame, with nothing counted. */
Fate inspect_foresee_rules(const Node *node, const Port *port, Direction direction, Packet *packet);

/* Applies a host's rules to a frame that has come for it, and counts it for its function. False if
 * it is to be dropped. */
bool inspect_delivery(Node *node, Packet *packet);

/* False if the frame is to be dropped. */
bool inspect_departure(Node *node, Port *port, Packet *packet);
