/* From the switch out to a real endpoint. */
#include "models/live/edge.h"

#include "models/infiniband/credits.h"
#include "models/live/responder.h"
#include "models/port/link.h"
#include "models/port/queue.h"
#include "models/wire/bytes.h"
#include "models/wire/encode.h"

#include <zlib.h>

void
edge_attach(Edge *edge, Outside *outside, Host *host, Port *port, Switch *sw)
{
    *edge = (Edge){
        .outside = outside,
        .host = host,
        .port = port,
        .sw = sw,
        .switch_port = &sw->node.ports[port->peer_port],
        .mode = outside->graph->infiniband ? MODE_STRICT_IB : MODE_AUTO,
        .wire_free_at = -TIME_NEVER / 2,
    };
    port->detail->edge = edge->switch_port->detail->edge = edge;
    port->special &= ~PORT_CUTS_THROUGH;
    link_set_rate(edge->switch_port, port->detail->rate_bps);
}

void
outside_clear(Outside *outside)
{
    for (uint32_t i = 0; i < outside->edge_count; i++)
        g_free(outside->edges[i].outbox.items);
    g_free(outside->edges);
    fdb_clear(&outside->owners);
    frames_clear(&outside->frames);
}

void
edge_set_blocked(Edge *edge, bool blocked, SimTime now)
{
    edge->switch_port->detail->blocked = blocked;
    pfc_lift(&edge->sw->node, edge->switch_port, 0, now);
}

void
edge_empty_outbox(Edge *edge, uint32_t count)
{
    FrameStore *frames = &edge->outside->frames;
    uint32_t *handles = edge->outbox.items;

    for (uint32_t i = 0; i < count; i++) {
        edge->outbox_bytes -= frames_get(frames, handles[i])->length;
        frames_release(frames, handles[i]);
    }
    edge->outbox.count -= count;
    if (edge->outbox.count > 0)
        memmove(handles, handles + count, edge->outbox.count * sizeof *handles);
}

static uint32_t
encode(Edge *edge, const Packet *packet)
{
    uint8_t bytes[ENCODE_MAX_BYTES];
    PortId sender = {edge->sw->node.id, edge->switch_port->index};
    size_t length = wire_encode(edge->host->node.world->workload, packet, sender, bytes);

    return frames_add(&edge->outside->frames, bytes, MIN(length, LARGEST_FRAME_BYTES));
}

/* The packet's own bytes, with the marks that it got on the way. Other copies of a flood keep
 * theirs. */
static uint32_t
settle_bytes(FrameStore *frames, const Packet *packet)
{
    uint32_t handle = packet->telemetry;
    const Frame *frame = frames_get(frames, handle);
    if (packet->flags & PACKET_BY_LID)
        return handle;

    Ethernet header = wire_read_ethernet(frame->bytes, frame->length);
    if (header.tos == packet->tos &&
        (header.ttl == packet->ttl || (packet->flags & PACKET_KEEPS_TTL)))
        return handle;
    if (frame->references > 1) {
        handle = frames_add(frames, frame->bytes, frame->length);
        frames_release(frames, packet->telemetry);
    }
    wire_rewrite(frames_get(frames, handle)->bytes, &header, packet);
    return handle;
}

static void
add_to_digest(Edge *edge, const Frame *frame, SimTime now)
{
    uint8_t stamp[sizeof now];

    put(stamp, (uint64_t)now, sizeof stamp);
    edge->digest =
        (uint32_t)crc32(crc32(edge->digest, stamp, sizeof stamp), frame->bytes, frame->length);
}

/* Pauses are refreshed for as long as an endpoint is stuck, and only the latest word counts. */
static bool
merge_pause(Edge *edge, const Packet *pause)
{
    if (!edge->switch_port->detail->blocked || edge->outbox.count == 0)
        return false;

    uint32_t *last = &edge->outbox.items[edge->outbox.count - 1];
    const Frame *frame = frames_get(&edge->outside->frames, *last);
    Packet merged;
    if (!wire_read_pfc(frame->bytes, frame->length, &merged))
        return false;
    merged.flags |= pause->flags;
    FOR_EACH_PRIORITY (priority, pause->flags)
        merged.pfc.quanta[priority] = pause->pfc.quanta[priority];
    frames_release(&edge->outside->frames, *last);
    *last = encode(edge, &merged);
    return true;
}

static void
deliver(Edge *edge, const Packet *packet)
{
    Outside *outside = edge->outside;
    uint32_t handle =
        packet->kind == PACKET_REAL ? settle_bytes(&outside->frames, packet) : encode(edge, packet);
    const Frame *frame = frames_get(&outside->frames, handle);

    edge->frames_out++;
    if (outside->keeps_digests)
        add_to_digest(edge, frame, packet->time);
    if (!outside->keeps_frames || (packet->kind == PACKET_PFC && merge_pause(edge, packet))) {
        frames_release(&outside->frames, handle);
        return;
    }
    *vector_add(&edge->outbox) = handle;
    edge->outbox_bytes += frame->length;
}

bool
edge_intercept(Host *host, Packet *packet)
{
    Node *node = &host->node;
    Edge *edge = node->ports[packet->port].detail->edge;

    if (packet->kind != PACKET_REAL) {
        bool for_endpoint = packet->kind == PACKET_PFC
                                ? node->agent == NULL
                                : packet->kind == PACKET_DATAGRAM && packet->dst == node->id;
        if (edge != NULL && for_endpoint)
            deliver(edge, packet);
        return false;
    }

    node_count_arrival(node, packet);
    if (node->agent != NULL) {
        packet->ingress_lane = packet->priority;
        credits_arrive(node, packet, false, NULL);
    }
    if (edge != NULL)
        deliver(edge, packet);
    else
        responder_take(host, packet);
    return true;
}
