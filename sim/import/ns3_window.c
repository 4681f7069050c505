#include "sim/import/ns3_window.h"

typedef __int128 Wide;

#define NS_PER_SECOND INT64_C(1000000000)

typedef struct {
    uint32_t node;
    int64_t slowest_bps;
    Wide rtt_ns;
} Visit;

typedef struct {
    const Graph *graph;
    int64_t payload_bytes;
    Visit *queue;
    uint32_t *seen_from; /* by node: the last host whose search reached it, plus one */
    Ns3Window largest;
} Search;

static Visit
cross(const Search *search, Visit from, uint32_t port)
{
    const Graph *graph = search->graph;
    LinkFigures link = graph->links[graph->nodes[from.node].link_at[port]].figures;
    int64_t sending_ns = search->payload_bytes * 8 * NS_PER_SECOND / link.rate_bps;

    return (Visit){graph_peer(graph, (PortId){from.node, port}).node,
                   MIN(from.slowest_bps, link.rate_bps),
                   from.rtt_ns + (Wide)(link.delay_ps / 1000) * 2 + sending_ns};
}

static void
reach_host(Search *search, Visit visit)
{
    int64_t rtt_ns = (int64_t)MIN(visit.rtt_ns, INT64_MAX / 1000);
    Wide bytes = (Wide)rtt_ns * visit.slowest_bps / NS_PER_SECOND / 8;

    search->largest.rtt_ps = MAX(search->largest.rtt_ps, rtt_ns * 1000);
    search->largest.bytes = MAX(search->largest.bytes, (int64_t)MIN(bytes, INT64_MAX));
}

static void
search_from(Search *search, uint32_t host)
{
    const GraphNode *nodes = search->graph->nodes;
    uint32_t queued = 1;

    search->queue[0] = (Visit){host, INT64_MAX, 0};
    search->seen_from[host] = host + 1;
    for (uint32_t i = 0; i < queued; i++) {
        Visit from = search->queue[i];
        for (uint32_t port = 0; port < nodes[from.node].port_count; port++) {
            uint32_t next = graph_peer(search->graph, (PortId){from.node, port}).node;
            if (next == GRAPH_NONE || search->seen_from[next] == host + 1)
                continue;
            search->seen_from[next] = host + 1;
            if (nodes[next].kind == NODE_HOST)
                reach_host(search, cross(search, from, port));
            else
                search->queue[queued++] = cross(search, from, port);
        }
    }
}

/* Hosts with one link, of the same kind and to the same switch, are equally far from all others. */
static bool
are_twins(const Search *search, uint32_t a, uint32_t b)
{
    const GraphNode *nodes = search->graph->nodes;
    if (nodes[a].kind != NODE_HOST || nodes[a].port_count != 1 || nodes[b].port_count != 1)
        return false;

    Visit from_a = cross(search, (Visit){a, INT64_MAX, 0}, 0);
    Visit from_b = cross(search, (Visit){b, INT64_MAX, 0}, 0);
    return from_a.node == from_b.node && from_a.slowest_bps == from_b.slowest_bps &&
           from_a.rtt_ns == from_b.rtt_ns;
}

Ns3Window
ns3_global_window(const Graph *graph, int64_t payload_bytes)
{
    g_autofree Visit *queue = g_new(Visit, graph->node_count);
    g_autofree uint32_t *seen_from = g_new0(uint32_t, graph->node_count);
    Search search = {graph, payload_bytes, queue, seen_from};

    for (uint32_t node = 0; node < graph->node_count; node++)
        if (graph->nodes[node].kind == NODE_HOST &&
            (node == 0 || !are_twins(&search, node - 1, node)))
            search_from(&search, node);
    return search.largest;
}
