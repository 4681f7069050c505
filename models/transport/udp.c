/* A stream of UDP datagrams: one message, with no replies and nothing sent twice. Its receiver
 * counts datagrams in whatever order they come. */
#include "models/transport/transport.h"

typedef struct {
    Receiver base;
    SimTime last_arrival;
    int64_t bytes;
    uint32_t last_paused_ns; /* of the latest datagram, if that is the stream's last */
} UdpReceiver;

static int64_t
udp_frame_bytes(const FlowProfile *profile G_GNUC_UNUSED, const Framing *framing, int64_t payload,
                bool first G_GNUC_UNUSED)
{
    return framing->udp_header_bytes + payload;
}

static bool
udp_has_packet(const Sender *sender)
{
    return sender->next_psn < sender->posted_psn;
}

static uint32_t
udp_take_psn(Sender *sender)
{
    return sender->next_psn++;
}

static void
udp_on_send(Node *node G_GNUC_UNUSED, Sender *sender, Packet *packet G_GNUC_UNUSED,
            SimTime now G_GNUC_UNUSED)
{
    sender->acked_psn = sender->next_psn;
}

static uint32_t
udp_stop_psn(const Sender *sender)
{
    return sender->fresh_psn;
}

static bool
udp_on_data(const Framing *framing G_GNUC_UNUSED, Receiver *receiver, const Packet *packet,
            Packet *reply G_GNUC_UNUSED, SimTime now)
{
    UdpReceiver *udp = (UdpReceiver *)receiver;

    udp->bytes += message_payload(receiver->profile, receiver->message_bytes, packet->psn);
    udp->last_arrival = now;
    udp->last_paused_ns = packet->flags & PACKET_LAST ? packet->paused_ns : 0;
    receiver->expected_psn++;
    return false;
}

static Reception
udp_reception(const Receiver *receiver, int64_t bytes G_GNUC_UNUSED,
              uint32_t first_psn G_GNUC_UNUSED, uint32_t end_psn)
{
    const UdpReceiver *udp = (const UdpReceiver *)receiver;
    return (Reception){udp->bytes, receiver->expected_psn >= end_psn, udp->last_arrival,
                       NS(udp->last_paused_ns)};
}

STATE_ASSERT_SIZE(UdpReceiver, sizeof(Receiver) + 24);

static void
udp_receiver_transfer(StateStream *stream, Receiver *receiver)
{
    UdpReceiver *udp = (UdpReceiver *)receiver;

    state_fields(stream, udp->last_arrival, udp->bytes, udp->last_paused_ns);
}

const TransportOps transport_udp = {
    .data_kind = PACKET_DATAGRAM,
    .sender_size = sizeof(Sender),
    .receiver_size = sizeof(UdpReceiver),
    .frame_bytes = udp_frame_bytes,
    .has_packet = udp_has_packet,
    .take_psn = udp_take_psn,
    .on_send = udp_on_send,
    .stop_psn = udp_stop_psn,
    .on_data = udp_on_data,
    .reception = udp_reception,
    .receiver_transfer = udp_receiver_transfer,
};
