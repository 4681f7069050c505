/* The output files of the ns-3 RDMA simulator, so that scripts written for it keep working.
 *
 * A node's id is its place in the topology, and its ports count from 1. */
#include "sim/results/files/writers.h"

#include "sim/network/ideal.h"
#include "sim/results/files/merge.h"
#include "sim/results/flow_result.h"

enum {
    FIRST_SOURCE_PORT = 10000,
    DESTINATION_PORT = 100,
};

typedef struct {
    SimTime end;
    uint32_t flow;
    uint32_t source_port;
} Completion;

void
ns3_export_prepare(Network *network)
{
    for (uint32_t id = 0; id < network->node_count; id++)
        network->nodes[id]->keeps_pfc = true;
}

static uint32_t
address_of(uint32_t node)
{
    return 0x0b000001 + node / 256 * 0x10000 + node % 256 * 0x100;
}

/* That simulator's own estimate: twice the delays, a payload's time on each link, and all the
 * packets, without telemetry, at the slowest rate. */
static int64_t
standalone_ns(const Network *network, uint32_t connection, int64_t bytes)
{
    const FlowProfile *profile = network->qp_table.senders[connection].profile;
    const Connection *spec = &network->qp_table.workload->connections.items[connection];
    int64_t packets = (bytes + profile->mtu - 1) / profile->mtu;
    int64_t header = network->world.framing.header_bytes + network->world.framing.gap_bytes;

    return ideal_plain_round_trip(network, connection) / NS(1) +
           (int64_t)((__int128)(bytes + header * packets) * 8000000000 / spec->bottleneck_bps);
}

static int
compare_completions(const void *a, const void *b)
{
    SimTime first = ((const Completion *)a)->end;
    SimTime second = ((const Completion *)b)->end;
    return (first > second) - (first < second);
}

void
write_ns3_fct(const Trial *trial, Output *output)
{
    const Scenario *scenario = trial->run->scenario;
    g_autoptr(GArray) completions = g_array_new(FALSE, FALSE, sizeof(Completion));
    g_autoptr(GHashTable) pairs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (uint32_t i = 0; i < scenario->flows.count; i++) {
        const Connection *connection =
            scenario_flow_connection(scenario, &scenario->flows.items[i]);
        FlowResult result = flow_result(trial->run, &scenario->flows.items[i]);
        char *pair = g_strdup_printf("%u %u", connection->src, connection->dst);
        unsigned earlier = GPOINTER_TO_UINT(g_hash_table_lookup(pairs, pair));

        g_hash_table_insert(pairs, pair, GUINT_TO_POINTER(earlier + 1));
        if (result.status == FLOW_FINISHED)
            g_array_append_val(completions, ((Completion){result.start + result.elapsed, i,
                                                          (FIRST_SOURCE_PORT + earlier) % 65536}));
    }
    g_array_sort(completions, compare_completions);
    for (unsigned i = 0; i < completions->len; i++) {
        const Completion *done = &g_array_index(completions, Completion, i);
        const Flow *flow = &scenario->flows.items[done->flow];
        const Connection *connection = scenario_flow_connection(scenario, flow);
        FlowResult result = flow_result(trial->run, flow);
        output_printf(
            output,
            "%08x %08x %u %u %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT
            " %" G_GINT64_FORMAT "\n",
            address_of(connection->src), address_of(connection->dst), done->source_port,
            flow->tag != 0 ? flow->tag : DESTINATION_PORT, result.bytes, result.start / NS(1),
            result.elapsed / NS(1),
            standalone_ns(trial->run->network,
                          scenario->workload.messages.items[flow->first_message].connection,
                          result.bytes));
    }
}

static SimTime
frame_time(const void *data, uint32_t node, uint32_t index)
{
    const Node *owner = ((const Network *)data)->nodes[node];
    return index < owner->pfc_heard.count ? owner->pfc_heard.items[index].time : TIME_NEVER;
}

static void
write_frame(const void *data, uint32_t node, uint32_t index, void *output)
{
    const Network *network = data;
    const Event *event = &network->nodes[node]->pfc_heard.items[index];

    output_printf(output, "%" G_GINT64_FORMAT " %u %d %u %d\n", event->time / NS(1), node,
                  network_switch(network, node) != NULL, event->port + 1U, event->detail != 0);
}

void
write_ns3_pfc(const Trial *trial, Output *output)
{
    merge_by_time(trial->run->network, trial->run->network->node_count, frame_time, write_frame,
                  output);
}
