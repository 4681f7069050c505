/* The ways in which RC makes good a loss.
 *
 * Go-back-N resends from the gap (IBA volume 1, 9.7.6). Go-back-0 resends from the start of the
 * message, as early NICs did (Guo et al., SIGCOMM 2016). Selective repeat resends only the holes
 * below the highest packet known to have arrived (IRN: Mittal et al., SIGCOMM 2018). */
#pragma once

#include "models/transport/rc.h"

typedef struct {
    bool caps_window; /* at `recovery.cap` */
    /* At the receiver, for a packet that comes after a gap. Returns whether to send a NAK. */
    bool (*on_gap)(RcReceiver *rc, const Packet *packet, SimTime now);
    /* At the sender, once the NAK has acknowledged what it does. Returns whether it shows a loss.
     */
    bool (*on_nak)(RcSender *rc, const Packet *nak);
    /* At each timeout, before anything is sent again. May be NULL. */
    void (*on_timeout)(RcSender *rc);
    /* Takes all that is not known to have arrived for lost. */
    void (*resend_all)(RcSender *rc);
    /* Where both ends start again when `psn`, of the message that starts at `first_psn`, is lost.
     * NULL if what has been acknowledged is never sent again. */
    uint32_t (*restart_psn)(const FlowProfile *profile, uint32_t first_psn, uint32_t psn);
} Recovery;

/* By RecoveryMode. */
extern const Recovery recoveries[];

static inline const Recovery *
recovery_of(const FlowProfile *profile)
{
    return &recoveries[profile->recovery.mode];
}
