#include "models/nic/sender.h"

#include "models/nic/cordon.h"
#include "models/nic/gates.h"
#include "models/nic/rate.h"
#include "models/nic/recovery.h"
#include "models/port/link.h"

#include <string.h>

/* With no ACK on its way nothing would open the window, so one packet may always go to ask. */
static inline bool
has_packet(const Sender *sender)
{
    bool open = sender->next_psn - sender->acked_psn < sender->window ||
                sender->asked_psn <= sender->acked_psn;
    return (sender->next_psn < sender->posted_psn && open && !sender->probing) ||
           recovery_has_hole(sender);
}

/* Sets the pacing timer if the gap lasts beyond the port's present frame. */
static inline bool
waits_for_pace(Host *host, Sender *sender, SimTime now)
{
    SimTime port_free = MAX(now, sender_port(host, sender)->free_at);

    if (sender->pace_at > port_free && sender->cc->rises_at <= now)
        rate_run_timer(host, sender, now);
    if (sender->pace_at <= port_free)
        return false;
    alarm_set(&sender->pace_alarm, &host->node.agenda, MIN(sender->pace_at, sender->cc->rises_at),
              TIMER_PACE, sender->connection);
    return true;
}

void
sender_update(Host *host, Sender *sender, SimTime now)
{
    if (sender->ready || !has_packet(sender) || waits_for_pace(host, sender, now))
        return;
    sender->ready_since = now;
    sender->ready_paused = sender_pause_clock(host, sender, now);
    host_make_ready(host, sender, now);
}

static uint32_t
message_with(const Host *host, const Sender *sender, uint32_t psn)
{
    uint32_t message = sender->oldest;
    while (psn >= host->qp_table->messages[message].end_psn)
        message = host->qp_table->workload->messages.items[message].next;
    return message;
}

/* Before it got in line, a sender was held by its rate or window; in line, by a pause or by the
 * port's other work. */
static void
account_wait(const Host *host, const Sender *sender, MessageState *state, bool in_line, SimTime now)
{
    SimTime wait = now - sender->busy_until;
    SimTime from = in_line ? MAX(sender->ready_since, sender->pace_at) : now;
    SimTime limited = CLAMP(from - sender->busy_until, 0, wait);
    SimTime paused =
        MIN(sender_pause_clock(host, sender, now) - sender->ready_paused, wait - limited);

    state->waits[DELAY_RATE_LIMIT] += limited;
    state->waits[DELAY_PAUSE] += paused;
    state->waits[DELAY_QUEUEING] += wait - limited - paused;
}

static inline void
account_packet(Host *host, Sender *sender, uint32_t psn, SimTime now)
{
    SimTime free_at = sender_port(host, sender)->free_at;

    if (G_UNLIKELY(psn < sender->fresh_psn)) {
        MessageState *state = &host->qp_table->messages[message_with(host, sender, psn)];
        state->retransmits++;
        state->waits[DELAY_RECOVERY] += free_at - sender->busy_until;
    } else if (now > sender->busy_until) {
        account_wait(host, sender, &host->qp_table->messages[message_with(host, sender, psn)], true,
                     now);
    }
    sender->busy_until = free_at;
}

void
sender_settle(Host *host, Sender *sender, SimTime now)
{
    if (!sender->started || sender->failed || sender->acked_psn >= sender->posted_psn ||
        now <= sender->busy_until)
        return;

    MessageState *state = &host->qp_table->messages[sender->oldest];
    if (sender->retries > 0 || sender->next_psn < sender->fresh_psn)
        state->waits[DELAY_RECOVERY] += now - sender->busy_until;
    else if (sender->next_psn < sender->posted_psn)
        account_wait(host, sender, state, sender->ready, now);
    sender->busy_until = now;
}

static void
take_oldest(Host *host, Sender *sender, uint32_t message)
{
    sender->oldest = message;
    if (message == NO_MESSAGE)
        return;
    sender->oldest_first_psn = host->qp_table->workload->messages.items[message].first_psn;
    sender->oldest_end_psn = host->qp_table->messages[message].end_psn;
}

static void
finish_messages(Host *host, Sender *sender, SimTime now)
{
    while (sender->oldest != NO_MESSAGE && sender->acked_psn >= sender->oldest_end_psn) {
        const Message *message = &host->qp_table->workload->messages.items[sender->oldest];
        MessageState *state = &host->qp_table->messages[sender->oldest];

        state->status = MESSAGE_DONE;
        state->ended_at = now;
        state->rtt = sender->rtt;
        sender->rtt = (RttSummary){0};
        host->node.last_activity = now;
        gates_fire(host, message->when_sent, now);
        take_oldest(host, sender, message->next);
    }
}

/* A packet that starts or ends a message differs from the rest in size and flags. */
static void
describe_edge(const Host *host, const Sender *sender, Packet *packet)
{
    uint32_t index = message_with(host, sender, packet->psn);
    const Message *message = &host->qp_table->workload->messages.items[index];
    bool first = packet->psn == message->first_psn;
    bool last = packet->psn + 1 == host->qp_table->messages[index].end_psn;

    packet->flags = (first ? PACKET_FIRST : 0) | (last ? PACKET_LAST : 0);
    packet->size =
        (uint16_t)profile_data_bytes(sender->profile, &host->node.world->framing,
                                     message_payload(message, sender->profile, packet->psn), first);
}

static inline bool
wants_ack(const Sender *sender, const Packet *packet)
{
    uint32_t interval = (uint32_t)sender->profile->ack.interval;
    uint32_t after = packet->psn + 1;

    return interval == 1 || after % interval == 0 || (packet->flags & PACKET_LAST) ||
           after - sender->acked_psn >= sender->window || sender->retries > 0 ||
           after < sender->next_psn;
}

static inline void
prepare_reliable(Host *host, Sender *sender, Packet *packet, SimTime now)
{
    const CcConfig *cc = sender->profile->cc;

    if (wants_ack(sender, packet)) {
        packet->flags |= PACKET_WANTS_ACK;
        sender->asked_psn = MAX(sender->asked_psn, packet->psn + 1);
        if (sender->retry_at == TIME_NEVER)
            recovery_restart_timer(host, sender, now);
    }
    if (G_UNLIKELY(cc->ops->uses_telemetry))
        packet->telemetry = telemetry_new(&host->node.attachments, (uint32_t)cc->hop_bytes);
}

uint32_t
sender_take_turn(Host *host, Sender *sender, SimTime now)
{
    const FlowProfile *profile = sender->profile;
    bool reliable = profile->transport == TRANSPORT_RC;

    rate_catch_up(host, sender, now);
    if (G_UNLIKELY(!has_packet(sender) || sender->pace_at > now)) {
        sender_update(host, sender, now);
        return 0;
    }

    Packet packet = {
        .time = now,
        .sent_at = now,
        .connection = sender->connection,
        .psn =
            G_UNLIKELY(recovery_has_hole(sender)) ? recovery_take_hole(sender) : sender->next_psn++,
        .dst = sender->dst,
        .size = sender->frame_bytes,
        .source_port = sender->source_port,
        .kind = reliable ? PACKET_DATA : PACKET_DATAGRAM,
        .tos = (uint8_t)profile->tos,
        .ttl = (uint8_t)profile->ttl,
        .priority = (uint8_t)profile->priority,
    };
    if (G_UNLIKELY(packet.psn <= sender->oldest_first_psn ||
                   packet.psn + 1 >= sender->oldest_end_psn))
        describe_edge(host, sender, &packet);
    if (reliable)
        prepare_reliable(host, sender, &packet, now);

    link_send(&host->node, sender_port(host, sender), packet.priority, &packet, now);
    account_packet(host, sender, packet.psn, now);
    rate_note_sent(host, sender, packet.size, now);
    if (G_LIKELY(packet.psn >= sender->fresh_psn)) {
        sender->fresh_psn = packet.psn + 1;
        sender->fresh_tail_asked = !reliable || (packet.flags & PACKET_WANTS_ACK);
    }
    if (!reliable) {
        sender->acked_psn = sender->next_psn;
        finish_messages(host, sender, now);
    }
    sender_update(host, sender, now);
    return packet.size;
}

void
sender_hear(Host *host, const Packet *reply)
{
    Sender *sender = &host->qp_table->senders[reply->connection];
    SimTime now = reply->time;

    if (G_LIKELY(sender->oldest != NO_MESSAGE && !sender->failed)) {
        MessageState *state = &host->qp_table->messages[sender->oldest];
        uint32_t acked_before = sender->acked_psn;

        if (reply->kind != PACKET_CNP)
            recovery_hear(host, sender, reply);
        if (reply->kind == PACKET_CNP || (reply->flags & PACKET_ECHOES_CE))
            state->notifications++;
        rate_hear(host, sender, reply, MAX(sender->acked_psn, acked_before) - acked_before);
        if (G_UNLIKELY(sender->acked_psn >= sender->oldest_end_psn)) {
            if (reply->flags & PACKET_LAST)
                state->last_packet_paused = NS(reply->paused_ns);
            finish_messages(host, sender, now);
        }
        sender_update(host, sender, now);
    }
    attachment_release(&host->node.attachments, reply->telemetry);
}

static void
start(Host *host, Sender *sender, SimTime now)
{
    const Connection *connection = &host->qp_table->workload->connections.items[sender->connection];
    const FlowProfile *profile = sender->profile;
    uint32_t port = host->node.port_count > 1 ? host_choose_port(host, connection) : 0;

    sender->started = true;
    /* With no way there just now, it waits at the port that it would have had at the start. */
    sender->port = (uint16_t)(port != GRAPH_NONE ? port : connection->first_port);
    sender->frame_bytes =
        (uint16_t)profile_data_bytes(profile, &host->node.world->framing, profile->mtu, false);
    take_oldest(host, sender, connection->first_message);
    rate_start(host, sender, now);
}

void
sender_release(Host *host, uint32_t message, SimTime now)
{
    const Message *messages = host->qp_table->workload->messages.items;
    MessageState *states = host->qp_table->messages;
    Sender *sender = &host->qp_table->senders[messages[message].connection];

    if (cordon_holds(host, message, now))
        return;
    states[message].status = MESSAGE_RELEASED;
    states[message].released_at = now;
    host->last_progress = now;
    if (sender->failed)
        return;
    if (!sender->started)
        start(host, sender, now);
    if (messages[message].stop != TIME_NEVER)
        agenda_add_timer(&host->node.agenda, MAX(messages[message].stop, now), TIMER_STOP, message);

    if (sender->next_psn == sender->posted_psn) {
        sender->busy_until = MAX(sender->busy_until, now);
        sender->pace_at = MAX(sender->pace_at, now);
    }
    while (sender->unposted != NO_MESSAGE && states[sender->unposted].status != MESSAGE_WAITING) {
        sender->posted_psn = states[sender->unposted].end_psn;
        sender->unposted = messages[sender->unposted].next;
    }
    sender_update(host, sender, now);
}

/* Only a message that has its connection to itself has a time to stop. */
void
sender_stop(Host *host, uint32_t message, SimTime now)
{
    MessageState *state = &host->qp_table->messages[message];
    Sender *sender =
        &host->qp_table->senders[host->qp_table->workload->messages.items[message].connection];

    if (state->status != MESSAGE_RELEASED || sender->fresh_psn == state->end_psn)
        return;
    sender_settle(host, sender, now);
    /* If the newest packet did not ask for an ACK, one more has to. */
    bool closed = sender->fresh_psn == sender->acked_psn || sender->fresh_tail_asked;
    state->end_psn = sender->fresh_psn + !closed;
    sender->posted_psn = sender->oldest_end_psn = state->end_psn;
    finish_messages(host, sender, now);
}

void
sender_move(Host *host, Sender *sender, uint32_t port, SimTime now)
{
    sender->port = (uint16_t)port;
    sender->ready_paused = sender->retry_paused = sender_pause_clock(host, sender, now);
}

void
sender_restart_rate(Host *host, Sender *sender, SimTime now)
{
    const FlowProfile *profile = sender->profile;

    memset(sender->cc, 0, profile->cc->ops->state_size);
    sender->frame_bytes =
        (uint16_t)profile_data_bytes(profile, &host->node.world->framing, profile->mtu, false);
    rate_start(host, sender, now);
    sender_update(host, sender, now);
}
