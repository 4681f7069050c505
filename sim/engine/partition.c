#include "sim/engine/partition.h"

enum {
    GROUPED_TIERS = 3 /* above these, nodes keep the order of their numbers */
};

typedef struct {
    uint32_t tier;
    uint32_t groups[GROUPED_TIERS]; /* its pod and then its rack, each named by its lowest node */
    uint32_t node;
} Seat;

static uint32_t
neighbour(const Network *network, uint32_t node, uint32_t port)
{
    return network_peer(network, (PortId){node, port}).node;
}

/* By distance from the nearest host. */
static void
find_tiers(const Network *network, Seat *seats)
{
    g_autofree uint32_t *queue = g_new(uint32_t, network->node_count);
    uint32_t found = 0;

    for (uint32_t id = 0; id < network->node_count; id++) {
        seats[id] = (Seat){network_host(network, id) != NULL ? 0 : GRAPH_NONE, .node = id};
        if (seats[id].tier == 0)
            queue[found++] = id;
    }
    for (uint32_t turn = 0; turn < found; turn++) {
        for (uint32_t port = 0; port < network->nodes[queue[turn]]->port_count; port++) {
            uint32_t next = neighbour(network, queue[turn], port);
            if (next != GRAPH_NONE && seats[next].tier == GRAPH_NONE) {
                seats[next].tier = seats[queue[turn]].tier + 1;
                queue[found++] = next;
            }
        }
    }
}

static uint32_t
leader_of(uint32_t *leaders, uint32_t node)
{
    while (leaders[node] != node)
        node = leaders[node] = leaders[leaders[node]];
    return node;
}

/* A rack is what hangs together below the second tier, and a pod what does below the third. */
static void
find_groups(const Network *network, Seat *seats)
{
    const Graph *graph = network->scenario->graph;
    g_autofree uint32_t *leaders = g_new(uint32_t, network->node_count);

    for (uint32_t id = 0; id < network->node_count; id++)
        leaders[id] = id;
    for (uint32_t tier = 1; tier <= GROUPED_TIERS; tier++) {
        for (const GraphLink *link = graph->links; link < graph->links + graph->link_count;
             link++) {
            if (MAX(seats[link->ends[0].node].tier, seats[link->ends[1].node].tier) > tier)
                continue;
            uint32_t first = leader_of(leaders, link->ends[0].node);
            uint32_t second = leader_of(leaders, link->ends[1].node);
            leaders[MAX(first, second)] = MIN(first, second);
        }
        for (uint32_t id = 0; id < network->node_count; id++)
            seats[id].groups[GROUPED_TIERS - tier] = leader_of(leaders, id);
    }
}

static int
compare_seats(const void *a, const void *b)
{
    const Seat *first = a;
    const Seat *second = b;

    if (first->tier != second->tier)
        return first->tier < second->tier ? -1 : 1;
    for (unsigned i = 0; i < GROUPED_TIERS; i++)
        if (first->groups[i] != second->groups[i])
            return first->groups[i] < second->groups[i] ? -1 : 1;
    return first->node < second->node ? -1 : 1;
}

uint16_t *
partition_by_load(const Network *network, const uint64_t *loads, unsigned parts)
{
    g_autofree Seat *seats = g_new0(Seat, network->node_count);
    uint16_t *part_of = g_new(uint16_t, network->node_count);

    find_tiers(network, seats);
    find_groups(network, seats);
    qsort(seats, network->node_count, sizeof *seats, compare_seats);
    for (uint32_t first = 0, end = 0; first < network->node_count; first = end) {
        double total = 0;
        double before = 0;
        for (; end < network->node_count && seats[end].tier == seats[first].tier; end++)
            total += (double)loads[seats[end].node];
        for (const Seat *seat = seats + first; seat < seats + end; seat++) {
            double load = (double)loads[seat->node];
            part_of[seat->node] = (uint16_t)MIN((before + load / 2) / total * parts, parts - 1);
            before += load;
        }
    }
    return part_of;
}

uint16_t *
partition_at_random(const Network *network, uint64_t seed, unsigned parts)
{
    Random random = random_stream(seed, 1, RANDOM_NODE_ORDER);
    uint16_t *part_of = g_new(uint16_t, network->node_count);

    for (uint32_t id = 0; id < network->node_count; id++)
        part_of[id] = (uint16_t)random_below(&random, parts);
    return part_of;
}

uint64_t *
partition_guess_loads(const Network *network)
{
    uint64_t *loads = g_new(uint64_t, network->node_count);

    for (uint32_t id = 0; id < network->node_count; id++)
        loads[id] = network->nodes[id]->port_count + 1;
    return loads;
}
