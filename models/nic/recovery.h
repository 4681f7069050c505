/* How a sender gets over loss.
 *
 * Go-back-N resends from the gap (IBA volume 1, 9.7.6). Go-back-0 resends from the start of the
 * message, as early NICs did (Guo et al., SIGCOMM 2016). Selective repeat resends only the holes
 * below the highest packet known to have arrived (IRN: Mittal et al., SIGCOMM 2018).
 *
 * The timer runs while a packet that asked for an ACK is unanswered, and restarts on progress. By
 * default it stands still while the sender's own port is paused, since a NIC that may not send
 * cannot retry either.
 *
 * A given number of retries is the verbs' retry count: the timeout stays as it is, and one more
 * fails the queue pair. Otherwise the sender backs off, as TCP does (RFC 6298, section 5). It
 * doubles the timeout and sends only the oldest packet again. If the next ACK is for an earlier
 * sending, the packets were only late and it carries on; if not, it sends again what is missing. */
#pragma once

#include "models/nic/host.h"

/* Takes an ACK or a NAK. */
void recovery_hear(Host *host, Sender *sender, const Packet *reply);

void recovery_restart_timer(Host *host, Sender *sender, SimTime now);
void recovery_check_timer(Host *host, Sender *sender, SimTime now);

/* Whether its timer will yet resend or give up. */
bool recovery_timer_runs(const Host *host, const Sender *sender);

static inline bool
recovery_has_hole(const Sender *sender)
{
    return sender->resend_psn < sender->lost_psn;
}

uint32_t recovery_take_hole(Sender *sender);
