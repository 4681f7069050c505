/* The output files of the ns-3 RDMA simulator, so that scripts written for it keep working.
 *
 * A node's id is its place in the topology, and its ports count from 1. */
#include "sim/results/files/writers.h"

#include "sim/network/ideal.h"
#include "sim/results/files/merge.h"

enum {
    FIRST_SOURCE_PORT = 10000,
    DESTINATION_PORT = 100,
};

typedef struct {
    SimTime end;
    uint32_t flow;
    uint32_t source_port;
} Completion;

static uint32_t
address_of(uint32_t node)
{
    return 0x0b000001 + node / 256 * 0x10000 + node % 256 * 0x100;
}

/* That simulator's own estimate: twice the delays, a payload's time on each link, and all the
 * packets, without telemetry, at the slowest rate. */
static int64_t
standalone_ns(const Results *results, uint32_t connection, int64_t bytes)
{
    const Connection *spec = qp_row(results->flows, connection).connection;
    const FlowProfile *profile = spec->profile;
    int64_t packets = (bytes + profile->mtu - 1) / profile->mtu;
    int64_t header =
        results->scenario->top.framing.header_bytes + results->scenario->top.framing.gap_bytes;

    return ideal_plain_round_trip(results->network, connection) / NS(1) +
           (int64_t)((__int128)(bytes + header * packets) * 8000000000 / spec->bottleneck_bps);
}

static int
compare_completions(const void *a, const void *b)
{
    const Completion *first = a;
    const Completion *second = b;

    if (first->end != second->end)
        return first->end < second->end ? -1 : 1;
    return (first->flow > second->flow) - (first->flow < second->flow);
}

/* Of the finished flows, in order of time. The flows of a pair of hosts take ports in turn. */
static Spool *
completions_of(const Results *results)
{
    Spool *completions = spool_new(sizeof(Completion), flows_kept_in_memory(results->scenario));
    g_autoptr(GHashTable) pairs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(FlowCursor) cursor = flow_cursor(results->flows);

    for (const FlowRow *flow; (flow = flow_cursor_next(&cursor)) != NULL;) {
        char *pair = g_strdup_printf("%u %u", flow->plan.src, flow->plan.dst);
        unsigned earlier = GPOINTER_TO_UINT(g_hash_table_lookup(pairs, pair));

        g_hash_table_insert(pairs, pair, GUINT_TO_POINTER(earlier + 1));
        if (flow->status == FLOW_FINISHED)
            spool_append(completions, &(Completion){flow->start + flow->elapsed, flow->plan.id,
                                                    (FIRST_SOURCE_PORT + earlier) % 65536});
    }
    spool_sort(completions, compare_completions);
    return completions;
}

void
write_ns3_fct(const Results *results, Output *output)
{
    g_autoptr(Spool) completions = completions_of(results);
    g_auto(SpoolCursor) in_order = {completions};
    g_auto(FlowCursor) cursor = flow_cursor(results->flows);

    for (uint64_t i = 0; i < spool_count(completions); i++) {
        const Completion *done = spool_cursor_at(&in_order, i);
        const FlowRow *flow = flow_cursor_at(&cursor, done->flow);
        output_printf(output,
                      "%08x %08x %u %u %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT
                      " %" G_GINT64_FORMAT "\n",
                      address_of(flow->plan.src), address_of(flow->plan.dst), done->source_port,
                      flow->plan.tag != 0 ? flow->plan.tag : DESTINATION_PORT, flow->bytes,
                      flow->start / NS(1), flow->elapsed / NS(1),
                      standalone_ns(results, flow->plan.connection, flow->bytes));
    }
}

static SimTime
frame_time(const void *data, uint32_t node, uint32_t index)
{
    const NodeRow *owner = &((const Results *)data)->nodes[node];
    return index < owner->pfc_heard_count ? owner->pfc_heard[index].time : TIME_NEVER;
}

static void
write_frame(const void *data, uint32_t node, uint32_t index, void *output)
{
    const Results *results = data;
    const Event *event = &results->nodes[node].pfc_heard[index];

    output_printf(output, "%" G_GINT64_FORMAT " %u %d %u %d\n", event->time / NS(1), node,
                  results_is_switch(results, node), event->port + 1U, event->detail != 0);
}

void
write_ns3_pfc(const Results *results, Output *output)
{
    merge_by_time(results, results->graph->node_count, frame_time, write_frame, output);
}
