/* A slow receiver: a host that takes data off the wire more slowly than it comes.
 *
 * Data waits in one line for each port, and is acknowledged only when it has been taken. A lossless
 * priority pauses the switch at `xoff` and has room for all that still comes; a lossy one drops
 * there. ACKs and CNPs pass the line. */
#pragma once

#include "models/nic/host.h"

static inline bool
rx_buffer_is_idle(const Host *host, unsigned port)
{
    return host->config.rx_buffer.rate_bps == SETTING_OFF && host->ports[port].rx_buffer.head == 0;
}

void rx_buffer_add(Host *host, const Packet *packet);
void rx_buffer_finish(Host *host, unsigned port, SimTime now);

/* Pauses or resumes the peer as the line's length requires. */
void rx_buffer_review(Host *host, Port *port, SimTime now);
