#include "models/nic/receiver.h"

#include "models/nic/gates.h"
#include "models/port/flow_control.h"

enum {
    REPLY_TTL = 64
};

static inline Packet
reply_in(const Receiver *receiver, uint32_t connection, int64_t priority, SimTime now)
{
    const FlowProfile *profile = receiver->profile;

    return (Packet){
        .time = now,
        .connection = connection,
        .dst = receiver->src,
        .source_port = receiver->source_port,
        .tos = priority == profile->priority ? (uint8_t)profile->tos : tos_for_priority(priority),
        .ttl = (uint8_t)MAX(profile->ttl, REPLY_TTL),
        .priority = (uint8_t)priority,
    };
}

void
receiver_send_cnp(Host *host, uint32_t connection, SimTime now)
{
    const Receiver *receiver = &host->qp_table->receivers[connection];
    const Framing *framing = &host->node.world->framing;
    const PortConfig *config = host->node.ports[receiver->port].config;
    Packet cnp = reply_in(receiver, connection, host->config.cnp_priority, now);

    cnp.kind = PACKET_CNP;
    cnp.size = (uint16_t)profile_frame_bytes(receiver->profile, framing, framing->cnp_bytes);
    if (host->config.cnp_dscp != SETTING_AUTO)
        cnp.tos = (uint8_t)(host->config.cnp_dscp << 2 | ECN_ECT0);
    if (host->config.cnp_dscp != SETTING_AUTO || config->qos != NULL) {
        Marking marking = {receiver->profile->vlan != 0, true, cnp.priority, cnp.tos};
        packet_set_pcp(&cnp, cnp.priority);
        cnp.priority = (uint8_t)qos_queue(config, marking);
    }
    host_reply(host, receiver->port, cnp.priority, &cnp, now);
}

static void
notify(Host *host, Receiver *receiver, uint32_t connection, SimTime now)
{
    const CcConfig *cc = receiver->profile->cc;

    receiver->saw_ce = false;
    receiver->cnp_blocked = cc->cnp_interval > 0;
    if (receiver->cnp_blocked)
        agenda_add_timer(&host->node.agenda, now + cc->cnp_interval, TIMER_CNP_INTERVAL,
                         connection);
    if (cc->cnp_delay > 0)
        agenda_add_timer(&host->node.agenda, now + cc->cnp_delay, TIMER_CNP_SEND, connection);
    else
        receiver_send_cnp(host, connection, now);
}

void
receiver_end_cnp_interval(Host *host, uint32_t connection, SimTime now)
{
    Receiver *receiver = &host->qp_table->receivers[connection];

    receiver->cnp_blocked = false;
    /* Once all has arrived there is nothing left to slow down. */
    if (receiver->saw_ce && receiver->message != NO_MESSAGE)
        notify(host, receiver, connection, now);
}

static void
note_mark(Host *host, Receiver *receiver, uint32_t connection, SimTime now)
{
    const CcConfig *cc = receiver->profile->cc;

    receiver->saw_ce = cc->ops->uses_marks;
    if (receiver->saw_ce && cc->notify == NOTIFY_BY_CNP && !receiver->cnp_blocked)
        notify(host, receiver, connection, now);
}

/* The reply takes over the packet's telemetry. */
static inline void
acknowledge(Host *host, Receiver *receiver, const Packet *packet, PacketKind kind, SimTime now)
{
    const FlowProfile *profile = receiver->profile;
    int64_t priority =
        profile->ack.priority == SETTING_AUTO ? profile->priority : profile->ack.priority;
    Packet ack = reply_in(receiver, packet->connection, priority, now);

    ack.kind = kind;
    ack.sent_at = packet->sent_at;
    ack.psn = receiver->expected_psn;
    ack.size = (uint16_t)profile_ack_bytes(profile, &host->node.world->framing);
    if (kind == PACKET_NAK) {
        ack.sack_psn = packet->psn;
    } else if (G_UNLIKELY(packet->flags & PACKET_LAST)) {
        ack.flags = PACKET_LAST;
        ack.paused_ns = packet->paused_ns;
    }
    if (receiver->saw_ce && profile->cc->notify == NOTIFY_BY_ACK) {
        receiver->saw_ce = false;
        ack.flags |= PACKET_ECHOES_CE;
    }
    if (G_UNLIKELY(packet->telemetry != 0)) {
        const Telemetry *telemetry = telemetry_get(&host->node.attachments, packet->telemetry);
        ack.telemetry = packet->telemetry;
        ack.size += telemetry->hop_count * telemetry->hop_bytes;
    }

    int64_t queue = profile->ack.nic_queue == SETTING_AUTO ? priority : profile->ack.nic_queue;
    host_reply(host, packet->port, (unsigned)queue, &ack, now);
}

static void
finish_messages(Host *host, Receiver *receiver, SimTime now)
{
    const Message *messages = host->node.world->workload->messages.items;

    while (receiver->expected_psn >= receiver->message_end_psn) {
        gates_fire(host, messages[receiver->message].when_received, now);
        receiver->message = messages[receiver->message].next;
        receiver->message_end_psn =
            receiver->message == NO_MESSAGE
                ? UINT32_MAX
                : receiver->message_end_psn + messages[receiver->message].packets;
    }
}

static inline void
advance(Host *host, Receiver *receiver, SimTime now)
{
    receiver->expected_psn++;
    receiver->nak_at = 0;
    while (G_UNLIKELY(receiver->early.count > 0) &&
           psn_set_take(&receiver->early, receiver->expected_psn))
        receiver->expected_psn++;
    if (G_LIKELY(receiver->expected_psn > receiver->best_psn)) {
        receiver->best_psn = receiver->expected_psn;
        host->last_progress = now;
    }
    if (G_UNLIKELY(receiver->expected_psn >= receiver->message_end_psn))
        finish_messages(host, receiver, now);
}

static uint32_t
restart_point(const Host *host, const Receiver *receiver)
{
    const Message *message = &host->node.world->workload->messages.items[receiver->message];
    return restart_psn(receiver->profile, message->first_psn, receiver->expected_psn);
}

/* Whether to answer a packet that comes after a gap. */
static bool
note_gap(Host *host, Receiver *receiver, const Packet *packet, SimTime now)
{
    const RecoveryConfig *recovery = &receiver->profile->recovery;

    if (recovery->mode == RECOVERY_SELECTIVE) {
        psn_set_add(&receiver->early, receiver->expected_psn, packet->psn);
        return true;
    }
    if (receiver->nak_at != 0 && now - receiver->nak_at < recovery->nak_interval)
        return false;
    if (recovery->mode == RECOVERY_GO_BACK_0)
        receiver->expected_psn = restart_point(host, receiver);
    receiver->nak_at = now;
    return true;
}

/* A go-back-0 sender that has timed out starts again, and so must the receiver. */
static bool
starts_again(const Host *host, const Receiver *receiver, const Packet *packet)
{
    return receiver->profile->recovery.mode == RECOVERY_GO_BACK_0 &&
           receiver->message != NO_MESSAGE && packet->psn == restart_point(host, receiver);
}

static void
take_datagram(Host *host, Receiver *receiver, const Packet *packet, SimTime now)
{
    const Workload *workload = host->node.world->workload;
    uint32_t message = workload->connections.items[packet->connection].first_message;

    receiver->datagram_bytes +=
        message_payload(&workload->messages.items[message], receiver->profile, packet->psn);
    receiver->last_arrival = now;
    receiver->last_paused_ns = packet->flags & PACKET_LAST ? packet->paused_ns : 0;
    advance(host, receiver, now);
}

void
receiver_take(Host *host, const Packet *packet, SimTime now)
{
    Receiver *receiver = &host->qp_table->receivers[packet->connection];
    PacketKind answer = PACKET_ACK;
    bool answers = packet->flags & PACKET_WANTS_ACK;

    if (packet->kind == PACKET_DATAGRAM) {
        take_datagram(host, receiver, packet, now);
        return;
    }
    receiver->port = packet->port;
    if ((packet->tos & ECN_MASK) == ECN_CE &&
        host->node.ports[packet->port].detail->flow_control->carries_ecn)
        note_mark(host, receiver, packet->connection, now);

    if (G_UNLIKELY(packet->psn < receiver->expected_psn) && starts_again(host, receiver, packet))
        receiver->expected_psn = packet->psn;
    if (G_LIKELY(packet->psn == receiver->expected_psn)) {
        answers = answers || receiver->early.count > 0;
        advance(host, receiver, now);
    } else if (packet->psn > receiver->expected_psn) {
        answer = PACKET_NAK;
        answers = note_gap(host, receiver, packet, now);
    }

    if (answers)
        acknowledge(host, receiver, packet, answer, now);
    else
        attachment_release(&host->node.attachments, packet->telemetry);
}
