#include "models/nic/host_state.h"

STATE_ASSERT_SIZE(RttSummary, 24);

static void
rtt_transfer(StateStream *stream, RttSummary *rtt)
{
    state_fields(stream, rtt->count, rtt->sum, rtt->max);
}

STATE_ASSERT_SIZE(MessageState, 120);

static void
message_transfer(StateStream *stream, MessageState *message)
{
    state_fields(stream, message->released_at, message->ended_at, message->last_packet_paused,
                 message->cordoned, message->retransmits);
    state_fields(stream, message->notifications, message->timeouts, message->end_psn,
                 message->fired, message->status);
    state_array(stream, message->waits, DELAY_KINDS);
    rtt_transfer(stream, &message->rtt);
}

STATE_ASSERT_SIZE(TracePoint, 80);

static void
point_transfer(StateStream *stream, TracePoint *point)
{
    state_fields(stream, point->time, point->rtt, point->rate_bps, point->window_bytes);
    state_array(stream, point->variables, CC_MAX_VARIABLES);
}

STATE_ASSERT_SIZE(SenderWatch, 520);

static void
watch_transfer(StateStream *stream, SenderWatch *watch)
{
    state_fields(stream, watch->spacing, watch->latest_rtt);
    histogram_transfer(stream, &watch->rtt);
    state_vector(stream, &watch->points, point_transfer);
}

STATE_ASSERT_SIZE(CcState, 56);

/* The algorithm's own state stays behind, so the copy's timers must never be due. */
static void
cc_transfer(StateStream *stream, CcState *cc, const CcConfig *config)
{
    state_fields(stream, cc->rate_bps, cc->line_bps, cc->base_rtt, cc->window_bytes);
    if (stream->reads) {
        cc->config = config;
        cc->due = cc->rises_at = TIME_NEVER;
    }
}

STATE_ASSERT_SIZE(Sender, 256);

static void
sender_transfer(StateStream *stream, Sender *sender)
{
    state_fields(stream, sender->dst, sender->acked_psn, sender->next_psn, sender->fresh_psn,
                 sender->posted_psn, sender->asked_psn, sender->window, sender->oldest);
    state_fields(stream, sender->oldest_first_psn, sender->oldest_end_psn, sender->source_port,
                 sender->port, sender->frame_bytes, sender->started, sender->ready, sender->failed);
    state_fields(stream, sender->is_capped, sender->fresh_tail_asked, sender->probing,
                 sender->retries, sender->pace_at, sender->paced_from, sender->busy_until,
                 sender->ready_since);
    state_fields(stream, sender->ready_paused, sender->retry_at, sender->retry_paused,
                 sender->latest_rtt, sender->waited, sender->probing_since, sender->best_psn,
                 sender->fruitless);
    state_fields(stream, sender->resend_psn, sender->lost_psn, sender->unposted, sender->cap,
                 sender->last_frame_bytes, sender->was_slowed);
    rtt_transfer(stream, &sender->rtt);
    if (sender->started)
        cc_transfer(stream, sender->cc, sender->profile->cc);
    if (sender->watch != NULL && stream->depth == STATE_HISTORY)
        watch_transfer(stream, sender->watch);
}

STATE_ASSERT_SIZE(Receiver, 128);

void
receiver_transfer(StateStream *stream, Receiver *receiver)
{
    state_fields(stream, receiver->src, receiver->expected_psn, receiver->best_psn,
                 receiver->message, receiver->message_end_psn);
    state_fields(stream, receiver->source_port, receiver->port, receiver->last_arrival,
                 receiver->datagram_bytes, receiver->last_paused_ns);
}

STATE_ASSERT_SIZE(HeldMessage, 16);

static void
held_transfer(StateStream *stream, HeldMessage *held)
{
    state_fields(stream, held->message, held->since);
}

static void
connections_transfer(StateStream *stream, Host *host)
{
    QpTable *qp_table = host->qp_table;
    const Workload *workload = qp_table->workload;

    for (uint32_t i = workload->first_outgoing[host->node.id];
         i < workload->first_outgoing[host->node.id + 1]; i++) {
        uint32_t connection = workload->outgoing[i];
        sender_transfer(stream, &qp_table->senders[connection]);
        if (stream->depth == STATE_SENDERS)
            continue;
        for (uint32_t message = workload->connections.items[connection].first_message;
             message != NO_MESSAGE; message = workload->messages.items[message].next)
            message_transfer(stream, &qp_table->messages[message]);
    }
}

STATE_ASSERT_SIZE(Host, sizeof(Node) + 112);
STATE_ASSERT_SIZE(HostPort, 136);

void
host_transfer(StateStream *stream, Node *node)
{
    Host *host = (Host *)node;

    connections_transfer(stream, host);
    if (stream->depth == STATE_SENDERS)
        return;
    state_fields(stream, host->last_progress, host->busy_until, host->next_start);
    state_vector(stream, &host->held, held_transfer);
    for (HostPort *port = host->ports; port < host->ports + node->port_count; port++)
        state_fields(stream, port->rx_buffer.head, port->rx_buffer.tail);
}
