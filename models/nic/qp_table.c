#include "models/nic/qp_table.h"

static size_t
cc_state_size(const Workload *workload, const Connection *connection)
{
    return (MAX(connection->profile->cc->ops->state_size, workload->least_cc_state) + 15) / 16 * 16;
}

void
qp_table_init(QpTable *qp_table, const Workload *workload)
{
    uint32_t count = workload->connections.count;
    size_t cc_bytes = 0;

    for (uint32_t i = 0; i < count; i++)
        cc_bytes += cc_state_size(workload, &workload->connections.items[i]);
    *qp_table = (QpTable){
        .workload = workload,
        .senders = lines_new0(count * sizeof(Sender)),
        .receivers = lines_new0(count * sizeof(Receiver)),
        .messages = g_new0(MessageState, workload->messages.count),
        .trigger_firings = g_new0(uint32_t, workload->triggers.count),
        .cc_states = g_malloc0(cc_bytes),
    };

    char *cc_state = qp_table->cc_states;
    for (uint32_t i = 0; i < count; i++) {
        const Connection *connection = &workload->connections.items[i];
        qp_table->senders[i] = (Sender){
            .profile = connection->profile,
            .cc = (CcState *)cc_state,
            .connection = i,
            .dst = connection->dst,
            .oldest = connection->first_message,
            .source_port = connection->source_port,
            .retry_at = TIME_NEVER,
            .unposted = connection->first_message,
        };
        qp_table->receivers[i] = (Receiver){
            .profile = connection->profile,
            .src = connection->src,
            .message = connection->first_message,
            .message_end_psn = workload->messages.items[connection->first_message].packets,
            .source_port = connection->source_port,
        };
        cc_state += cc_state_size(workload, connection);
    }
    for (uint32_t i = 0; i < workload->messages.count; i++)
        qp_table->messages[i].end_psn =
            workload->messages.items[i].first_psn + workload->messages.items[i].packets;
}

void
qp_table_clear(QpTable *qp_table)
{
    for (uint32_t i = 0; qp_table->workload != NULL && i < qp_table->workload->connections.count;
         i++) {
        SenderWatch *watch = qp_table->senders[i].watch;
        if (watch != NULL) {
            histogram_clear(&watch->rtt);
            g_free(watch->points.items);
            g_free(watch);
        }
        psn_set_clear(&qp_table->senders[i].sacked);
        psn_set_clear(&qp_table->receivers[i].early);
    }
    free(qp_table->senders);
    free(qp_table->receivers);
    g_free(qp_table->messages);
    g_free(qp_table->trigger_firings);
    g_free(qp_table->cc_states);
}

static int64_t
bytes_before(const Message *message, const FlowProfile *profile, uint32_t psn)
{
    int64_t packets = (int64_t)psn - message->first_psn;
    return CLAMP(packets * profile->mtu, 0, message->bytes);
}

int64_t
qp_table_delivered_bytes(const QpTable *qp_table, uint32_t message)
{
    const Message *spec = &qp_table->workload->messages.items[message];
    const Receiver *receiver = &qp_table->receivers[spec->connection];
    const FlowProfile *profile = receiver->profile;
    uint32_t psn = receiver->expected_psn;

    if (profile->transport == TRANSPORT_UDP)
        return receiver->datagram_bytes;
    /* What go-back-0 may yet throw away is not delivered. */
    if (profile->recovery.mode == RECOVERY_GO_BACK_0 && psn > spec->first_psn &&
        psn < qp_table->messages[message].end_psn)
        psn = restart_psn(profile, spec->first_psn, psn);
    return bytes_before(spec, profile, psn);
}

int64_t
qp_table_sent_bytes(const QpTable *qp_table, uint32_t message)
{
    const Message *spec = &qp_table->workload->messages.items[message];
    const Sender *sender = &qp_table->senders[spec->connection];
    return bytes_before(spec, sender->profile, sender->fresh_psn);
}
