/* How a port keeps its peer from overrunning it, and shares its link among priorities.
 *
 * link_attach() gives each port PFC with ETS. Another link layer replaces that table, on all ports
 * of a node, before the run starts. */
#pragma once

#include "models/core/node.h"

typedef struct FlowControl {
    /* Sends one frame of its own and updates `control_pending`. Called when the port is free and
     * that field is not 0, ahead of any data. */
    void (*send)(Node *node, Port *port, SimTime now);

    /* A frame of some priority has just started, and will arrive. Called only for a port that has
     * PORT_REPORTS_SENT; NULL if none has. */
    void (*sent)(Node *node, Port *port, const Packet *packet, SimTime now);

    /* Picks the priority that sends next from the mask `ready`, which has at least two. */
    unsigned (*select)(Port *port, unsigned ready);

    /* Follows select(), with the same mask, if the priority that it picked has sent a frame. */
    void (*charge)(Port *port, unsigned ready, unsigned priority, uint32_t wire_bytes);

    /* A frame has come that its host cannot take yet. Returns false if it is to be dropped, as a
     * lossy priority's are once `lossy_bytes` wait. Otherwise release() follows when it is taken.
     */
    bool (*hold)(Node *node, const Packet *packet, int64_t lossy_bytes);
    void (*release)(Node *node, const Packet *packet, SimTime now);

    bool is_captured; /* whether captures show its own frames */
    bool carries_ecn; /* whether frames on such a link have an ECN field */
} FlowControl;

extern const FlowControl flow_control_pfc;

/* `ready` is a mask of priorities, and not empty. */
static inline unsigned
port_select(Port *port, unsigned ready)
{
    if (G_LIKELY((ready & (ready - 1)) == 0))
        return (unsigned)__builtin_ctz(ready);
    return port->detail->flow_control->select(port, ready);
}

/* A priority that has the port to itself is not charged. */
static inline void
port_charge(Port *port, unsigned ready, unsigned priority, uint32_t wire_bytes)
{
    if (G_UNLIKELY(ready & (ready - 1)))
        port->detail->flow_control->charge(port, ready, priority, wire_bytes);
}
