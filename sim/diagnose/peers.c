#include "sim/diagnose/peers.h"

#include <stdlib.h>

/* Rates that differ by less are the same speed in another encoding. */
#define SAME_RATE 0.96

uint32_t *
peers_find_tiers(const Graph *graph)
{
    uint32_t *tiers = g_new(uint32_t, graph->node_count);
    g_autofree uint32_t *queue = g_new(uint32_t, graph->node_count);
    uint32_t found = 0;

    for (uint32_t id = 0; id < graph->node_count; id++) {
        tiers[id] = graph->nodes[id].kind == NODE_HOST ? 0 : GRAPH_NONE;
        if (tiers[id] == 0)
            queue[found++] = id;
    }
    for (uint32_t turn = 0; turn < found; turn++) {
        for (PortId port = {queue[turn], 0}; port.port < graph->nodes[port.node].port_count;
             port.port++) {
            uint32_t peer = graph_peer(graph, port).node;
            if (peer != GRAPH_NONE && tiers[peer] == GRAPH_NONE)
                tiers[queue[found++] = peer] = tiers[port.node] + 1;
        }
    }
    return tiers;
}

/* A link among its peers, in the whole fabric or at one node. */
typedef struct {
    uint64_t class;
    uint32_t node; /* GRAPH_NONE for the whole fabric */
    uint32_t link;
    int64_t rate_bps;
} Member;

static int
compare_members(const void *a, const void *b)
{
    const Member *x = a;
    const Member *y = b;

    if (x->class != y->class)
        return x->class < y->class ? -1 : 1;
    if (x->node != y->node)
        return x->node < y->node ? -1 : 1;
    return (x->rate_bps > y->rate_bps) - (x->rate_bps < y->rate_bps);
}

/* The cables of real endpoints and of a switch's own adapter have no peers. */
static bool
has_peers(const Scenario *scenario, const GraphLink *link)
{
    for (unsigned end = 0; end < 2; end++)
        if (scenario_is_live(scenario, link->ends[end].node) ||
            scenario->graph->nodes[link->ends[end].node].is_service)
            return false;
    return true;
}

static bool
rates_differ(const Scenario *scenario)
{
    int64_t rates[LINK_INTERNAL + 1] = {0};

    for (uint32_t i = 0; i < scenario->graph->link_count; i++) {
        int64_t *rate = &rates[scenario->graph->links[i].role];
        if (*rate != 0 && *rate != scenario->links[i].rate_bps)
            return true;
        *rate = scenario->links[i].rate_bps;
    }
    return false;
}

static GArray *
list_members(const Scenario *scenario, const uint32_t *tiers)
{
    GArray *members = g_array_new(FALSE, FALSE, sizeof(Member));

    for (uint32_t i = 0; i < scenario->graph->link_count; i++) {
        const GraphLink *link = &scenario->graph->links[i];
        uint64_t tier_sum = (uint64_t)tiers[link->ends[0].node] + tiers[link->ends[1].node];
        const uint32_t nodes[] = {link->ends[0].node, link->ends[1].node, GRAPH_NONE};
        for (size_t k = 0; has_peers(scenario, link) && k < G_N_ELEMENTS(nodes); k++)
            g_array_append_val(members, ((Member){tier_sum << 2 | link->role, nodes[k], i,
                                                  scenario->links[i].rate_bps}));
    }
    g_array_sort(members, compare_members);
    return members;
}

enum {
    HAS_NEIGHBOURS = 1 << 0,
    SLOWER_THAN_NEIGHBOURS = 1 << 1,
};

/* A link is slow if most of its tier is faster, and so are most of its peers at one of its ends. A
 * whole rack of slower hosts is then a design, and so are two equal halves. The whole fabric's
 * group is the last of its class, so the verdicts of the nodes are in by then. */
static void
judge_group(const Member *group, uint32_t count, uint8_t *verdicts, int64_t *usual)
{
    int64_t median = group[count > 2 ? (count - 1) / 2 : count - 1].rate_bps;

    for (const Member *member = group; count > 1 && member < group + count; member++) {
        uint8_t *verdict = &verdicts[member->link];
        if (member->node != GRAPH_NONE)
            *verdict |= HAS_NEIGHBOURS;
        if ((double)member->rate_bps >= SAME_RATE * (double)median)
            continue;
        if (member->node != GRAPH_NONE)
            *verdict |= SLOWER_THAN_NEIGHBOURS;
        else if (*verdict != HAS_NEIGHBOURS)
            usual[member->link] = median;
    }
}

int64_t *
peers_usual_rates(const Scenario *scenario, const uint32_t *tiers)
{
    int64_t *usual = g_new(int64_t, scenario->graph->link_count + 1);

    for (uint32_t i = 0; i < scenario->graph->link_count; i++)
        usual[i] = scenario->links[i].rate_bps;
    if (!rates_differ(scenario))
        return usual;

    g_autoptr(GArray) list = list_members(scenario, tiers);
    g_autofree uint8_t *verdicts = g_new0(uint8_t, scenario->graph->link_count + 1);
    const Member *members = (const Member *)(void *)list->data;
    for (uint32_t first = 0, end = 0; first < list->len; first = end) {
        while (end < list->len && members[end].class == members[first].class &&
               members[end].node == members[first].node)
            end++;
        judge_group(&members[first], end - first, verdicts, usual);
    }
    return usual;
}

void
peers_alternatives(const Graph *graph, const uint32_t *tiers, PortId port, Path *ports)
{
    PortId far = graph_peer(graph, port);
    bool descends = tiers[far.node] < tiers[port.node];
    PortId lower = descends ? far : port;

    ports->count = 0;
    for (PortId other = {lower.node, 0}; other.port < graph->nodes[lower.node].port_count;
         other.port++) {
        PortId peer = graph_peer(graph, other);
        if (peer.node == GRAPH_NONE || other.port == lower.port)
            continue;
        if (tiers[far.node] == tiers[port.node] ? peer.node == far.node
                                                : tiers[peer.node] > tiers[lower.node])
            *vector_add(ports) = descends ? peer : other;
    }
}
