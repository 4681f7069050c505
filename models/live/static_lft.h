/* Real InfiniBand packets on a switch of an Ethernet network, which has no subnet manager: they go
 * by a table that commands fill in, through the queue whose priority is their lane.
 *
 * A socket carries no credits. Instead each port may have STATIC_LFT_PORT_BYTES waiting in the
 * switch, outside the shared buffer, and is not read beyond that. */
#pragma once

#include "models/switch/switch.h"

enum {
    STATIC_LFT_PORT_BYTES = 512 << 10
};

/* `port` is GRAPH_NONE to remove the entry. */
void static_lft_set(Switch *sw, uint16_t lid, uint32_t port);
uint32_t static_lft_get(const Switch *sw, uint32_t lid);

void static_lft_forward(Switch *sw, Packet *packet);

/* This is SwitchHooks.release. */
void static_lft_release(Node *node, const Packet *packet, const Port *egress, SimTime now);
