#include "models/nic/recovery.h"

#include "models/nic/sender.h"

enum {
    LOOKS_PER_TIMEOUT = 16,
    FEW_PACKETS = 3 /* IRN's N: with no more than this left to deliver, no NAK may ever come */
};

#define LEAST_AUTO_TIMEOUT MS(4)

/* NCCL's defaults: a timeout of 4.096 us x 2^20, and 7 retries. */
#define LONGEST_BACKOFF (NS(4096) << 20)
#define LAST_RETRY_AFTER (7 * LONGEST_BACKOFF)

static inline bool
backs_off(const Sender *sender)
{
    return sender->profile->recovery.retries == SETTING_AUTO;
}

static SimTime
backed_off(const Sender *sender, SimTime timeout)
{
    for (uint32_t i = 0; i < sender->retries && timeout < LONGEST_BACKOFF; i++)
        timeout = MIN(2 * timeout, LONGEST_BACKOFF);
    return sender->waited < LAST_RETRY_AFTER ? MIN(timeout, LAST_RETRY_AFTER - sender->waited)
                                             : timeout;
}

/* Three round trips is what RFC 6298 (section 2.2) makes of a single sample. */
static inline SimTime
timeout_for(const Sender *sender)
{
    const RecoveryConfig *config = &sender->profile->recovery;
    SimTime timeout = config->timeout;

    if (timeout == SETTING_AUTO)
        timeout = MAX(LEAST_AUTO_TIMEOUT, 3 * MAX(sender->latest_rtt, sender->cc->base_rtt));
    if (G_UNLIKELY(sender->retries > 0))
        return backs_off(sender) ? backed_off(sender, timeout) : timeout;
    bool few = sender->posted_psn - sender->acked_psn <= FEW_PACKETS;
    return few ? MIN(timeout, config->timeout_low) : timeout;
}

static void
set_deadline(Host *host, Sender *sender, SimTime deadline)
{
    sender->retry_at = MIN(deadline, TIME_NEVER);
    alarm_set(&sender->retry_alarm, &host->node.agenda, deadline, TIMER_RETRY, sender->connection);
}

void
recovery_restart_timer(Host *host, Sender *sender, SimTime now)
{
    sender->retry_paused = sender_pause_clock(host, sender, now);
    set_deadline(host, sender, now + timeout_for(sender));
}

/* Leaves `resend_psn` at a hole, or at the end of those that count as lost. */
static void
find_hole(Sender *sender)
{
    sender->resend_psn = MAX(sender->resend_psn, sender->acked_psn);
    while (sender->resend_psn < sender->lost_psn &&
           psn_set_has(&sender->sacked, sender->acked_psn, sender->resend_psn))
        sender->resend_psn++;
}

uint32_t
recovery_take_hole(Sender *sender)
{
    uint32_t psn = sender->resend_psn++;
    find_hole(sender);
    return psn;
}

static void
go_back(Sender *sender, uint32_t psn)
{
    sender->acked_psn = sender->next_psn = sender->asked_psn = psn;
}

static inline void
advance(Host *host, Sender *sender, uint32_t psn, SimTime now)
{
    for (; G_UNLIKELY(sender->sacked.count > 0) && sender->acked_psn < psn; sender->acked_psn++)
        psn_set_take(&sender->sacked, sender->acked_psn);
    sender->acked_psn = psn;
    sender->next_psn = MAX(sender->next_psn, psn);
    if (G_UNLIKELY(recovery_has_hole(sender)))
        find_hole(sender);
    if (G_LIKELY(psn > sender->best_psn || backs_off(sender))) {
        sender->retries = 0;
        sender->waited = 0;
    }
    if (G_LIKELY(psn > sender->best_psn)) {
        sender->best_psn = psn;
        sender->fruitless = 0;
    }
    if (sender->asked_psn > psn)
        recovery_restart_timer(host, sender, now);
    else
        sender->retry_at = TIME_NEVER;
}

static void
hear_nak(Sender *sender, const Packet *nak)
{
    const RecoveryConfig *config = &sender->profile->recovery;

    if (config->mode == RECOVERY_SELECTIVE) {
        if (nak->sack_psn <= sender->acked_psn)
            return;
        psn_set_add(&sender->sacked, sender->acked_psn, nak->sack_psn);
        if (nak->sack_psn > config->reorder)
            sender->lost_psn = MAX(sender->lost_psn, nak->sack_psn - (uint32_t)config->reorder);
        find_hole(sender);
        return;
    }

    uint32_t floor =
        config->mode == RECOVERY_GO_BACK_0 ? sender->oldest_first_psn : sender->acked_psn;
    if (nak->psn < floor)
        return;
    go_back(sender, nak->psn);
    sender->fruitless++;
    sender->retry_at = TIME_NEVER;
}

/* After a timeout, whatever is not known to have arrived is lost. */
static void
resend_unacknowledged(Sender *sender)
{
    if (sender->profile->recovery.mode == RECOVERY_SELECTIVE) {
        sender->resend_psn = sender->acked_psn;
        sender->lost_psn = sender->fresh_psn;
    } else {
        go_back(sender, sender->acked_psn);
    }
}

static void
end_probing(Sender *sender, const Packet *reply)
{
    sender->probing = false;
    sender->resend_psn = sender->lost_psn = sender->acked_psn;
    if (reply->sent_at >= sender->probing_since)
        resend_unacknowledged(sender);
}

void
recovery_hear(Host *host, Sender *sender, const Packet *reply)
{
    bool advances = reply->psn > sender->acked_psn;

    sender->latest_rtt = reply->time - reply->sent_at;
    if (G_LIKELY(advances))
        advance(host, sender, reply->psn, reply->time);
    if (G_UNLIKELY(sender->probing) && (advances || reply->kind == PACKET_NAK))
        end_probing(sender, reply);
    if (G_UNLIKELY(reply->kind == PACKET_NAK))
        hear_nak(sender, reply);
}

static void
note(Host *host, const Sender *sender, EventKind kind, SimTime now)
{
    host->node.last_activity = now;
    journal_add(&host->node.journal, (Event){.time = now,
                                             .connection = sender->connection,
                                             .port = sender->port,
                                             .kind = kind,
                                             .priority = (uint8_t)sender->profile->priority});
}

static void
give_up(Host *host, Sender *sender, SimTime now)
{
    MessageState *state = &host->qp_table->messages[sender->oldest];

    sender_settle(host, sender, now);
    state->status = MESSAGE_FAILED;
    state->ended_at = now;
    sender->failed = true;
    sender->posted_psn = sender->lost_psn = 0;
    sender->retry_at = TIME_NEVER;
    note(host, sender, EVENT_FLOW_FAILED, now);
}

static void
probe(Sender *sender, SimTime now)
{
    if (!sender->probing)
        sender->probing_since = now;
    sender->probing = true;
    sender->resend_psn = sender->acked_psn;
    sender->lost_psn = sender->acked_psn + 1;
}

static void
time_out(Host *host, Sender *sender, SimTime now)
{
    const FlowProfile *profile = sender->profile;

    host->qp_table->messages[sender->oldest].timeouts++;
    if (backs_off(sender) ? sender->waited >= LAST_RETRY_AFTER
                          : sender->retries >= profile->recovery.retries) {
        give_up(host, sender, now);
        return;
    }
    note(host, sender, EVENT_TIMEOUT, now);
    sender->waited = MIN(sender->waited + timeout_for(sender), TIME_HORIZON);
    sender->retries++;
    if (profile->recovery.mode == RECOVERY_GO_BACK_0) {
        sender->fruitless += !sender->probing;
        go_back(sender, restart_psn(profile, sender->oldest_first_psn, sender->acked_psn));
    }
    if (backs_off(sender))
        probe(sender, now);
    else
        resend_unacknowledged(sender);
    /* It runs on even if nothing can be sent, so that a dead link fails the flow. */
    sender->retry_paused = sender_pause_clock(host, sender, now);
    set_deadline(host, sender, MAX(now, sender->pace_at) + timeout_for(sender));
    sender_update(host, sender, now);
}

static bool
is_frozen(const Host *host, const Sender *sender)
{
    return !sender->profile->recovery.runs_when_paused &&
           (sender_port(host, sender)->detail->paused >> sender->profile->priority & 1);
}

/* A pause says when it ends. A wait for credit does not, so the timer looks again now and then. */
static SimTime
next_look(const Host *host, const Sender *sender, SimTime now)
{
    SimTime until = port_timer(sender_port(host, sender), sender->profile->priority)->until;
    return until != TIME_NEVER ? until : now + MAX(timeout_for(sender) / LOOKS_PER_TIMEOUT, US(1));
}

void
recovery_check_timer(Host *host, Sender *sender, SimTime now)
{
    if (!alarm_rings(&sender->retry_alarm, now) || sender->retry_at == TIME_NEVER)
        return;

    if (!sender->profile->recovery.runs_when_paused) {
        SimTime clock = sender_pause_clock(host, sender, now);
        sender->retry_at += clock - sender->retry_paused;
        sender->retry_paused = clock;
    }
    if (sender->retry_at <= now) {
        time_out(host, sender, now);
        return;
    }

    /* What is left may be a picosecond, which must not become the period of a busy loop. */
    alarm_set(&sender->retry_alarm, &host->node.agenda,
              MAX(sender->retry_at, is_frozen(host, sender) ? next_look(host, sender, now) : 0),
              TIMER_RETRY, sender->connection);
}

bool
recovery_timer_runs(const Host *host, const Sender *sender)
{
    return sender->retry_at != TIME_NEVER && !is_frozen(host, sender);
}
