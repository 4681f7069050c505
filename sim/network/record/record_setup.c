#include "sim/network/record/record_setup.h"

#include "models/nic/trace.h"
#include "models/port/tap.h"
#include "sim/network/record/capture.h"

uint32_t
record_share(const Network *network, const Node *node, int64_t rows, uint32_t least)
{
    int64_t share = rows * node->port_count / (int64_t)MAX(network->scenario->graph->port_total, 1);
    return rows == 0 ? 0 : (uint32_t)MAX(share, (int64_t)least * node->port_count);
}

static void
start_traces(Network *network)
{
    const Scenario *scenario = network->scenario;
    const RecordConfig *record = &scenario->top.record;
    g_autoptr(GPtrArray) watches = g_ptr_array_new();

    for (unsigned i = 0; i < scenario->traced->len; i++) {
        const Flow *flow = &scenario->flows.items[g_array_index(scenario->traced, uint32_t, i)];
        for (uint32_t k = 0; k < flow->message_count; k++) {
            uint32_t connection =
                network->workload.messages.items[flow->first_message + k].connection;
            SenderWatch *watch = trace_watch(qp_sender(&network->qp_table, connection));
            if (watch->spacing == 0)
                g_ptr_array_add(watches, watch);
            watch->spacing = record->interval == SETTING_AUTO || record->interval == SETTING_OFF
                                 ? US(1)
                                 : record->interval;
        }
    }
    for (unsigned i = 0; i < watches->len; i++)
        ((SenderWatch *)watches->pdata[i])->point_cap =
            (uint32_t)MAX(record->trace_rows / watches->len, 4);
}

void
record_setup(Network *network)
{
    const Scenario *scenario = network->scenario;
    const RecordConfig *record = &scenario->top.record;

    for (uint32_t id = 0; id < network->node_count; id++)
        network->nodes[id]->journal.cap =
            record_share(network, network->nodes[id], record->event_rows, 1);
    for (unsigned i = 0; i < scenario->captured->len; i++) {
        PortId port = g_array_index(scenario->captured, PortId, i);
        tap_capture(network->nodes[port.node], network_port(network, port),
                    (uint32_t)record->pcap_frames, record->pcap_only_pfc);
    }
    start_traces(network);
}

void
record_pfc_frames(Network *network)
{
    for (uint32_t id = 0; id < network->node_count; id++)
        network->nodes[id]->keeps_pfc = true;
}

const QueueWatch *
record_watch_queue(Network *network, PortId port, unsigned priority)
{
    return tap_watch(network->nodes[port.node], network_port(network, port), priority);
}

const Histogram *
record_watch_rtt(Network *network, uint32_t connection)
{
    return &trace_watch(qp_sender(&network->qp_table, connection))->rtt;
}

void
record_restart_peak(Network *network, PortId port, unsigned priority)
{
    Queue *queue = network_queue(network, port, priority);
    uint32_t older = GPOINTER_TO_UINT(g_hash_table_lookup(network->older_peaks, queue));

    g_hash_table_insert(network->older_peaks, queue,
                        GUINT_TO_POINTER(MAX(older, queue->peak_bytes)));
    queue->peak_bytes = queue->bytes;
}

static void
restore_peak(void *queue, void *older, void *data G_GNUC_UNUSED)
{
    ((Queue *)queue)->peak_bytes = MAX(((Queue *)queue)->peak_bytes, GPOINTER_TO_UINT(older));
}

void
record_finish(Network *network, SimTime end)
{
    g_hash_table_foreach(network->older_peaks, restore_peak, NULL);
    captures_finish(network);
    for (PortId id = NETWORK_FIRST_PORT; network_next_port(network, &id);) {
        const Port *port = network_port(network, id);
        FOR_EACH_PRIORITY (priority, port->special & PORT_TAPPED ? ALL_PRIORITIES : 0)
            tap_depth(port, network_queue(network, id, priority), priority, end);
    }
}
