/* The sending side of a NIC, for every transport: it cuts messages into packets, paces them, hears
 * replies and retires what is done. */
#pragma once

#include "models/nic/host.h"

/* For the host's work source. */
void sender_release(Host *host, const WorkRequest *request, SimTime now);

/* Sends one packet on its port, which is free. Returns its size, or 0 if it has none after all. */
uint32_t sender_take_turn(Host *host, Sender *sender, SimTime now);
void sender_hear(Host *host, const Packet *reply);

/* Gets in line, or sets the pacing timer, if there is something to send. */
void sender_update(Host *host, Sender *sender, SimTime now);

/* Timers. */
void sender_stop(Host *host, Sender *sender, SimTime now);
void sender_check_retry(Host *host, Sender *sender, SimTime now);

void sender_move(Host *host, Sender *sender, uint32_t port, SimTime now);

/* After its profile has been given another congestion control. */
void sender_restart_rate(Host *host, Sender *sender, SimTime now);
