#include "models/workload/collective.h"

#include <math.h>

typedef struct {
    Collective *collective;
    Workload *workload;
    uint32_t lane; /* tells apart queue pairs between the same two ranks */
    bool overflowed;
} Builder;

static uint32_t
connection_between(Builder *builder, uint32_t from, uint32_t to)
{
    Collective *collective = builder->collective;
    int64_t key = ((int64_t)builder->lane * GRAPH_MAX_NODES + from) * GRAPH_MAX_NODES + to;
    uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(collective->connections, &key));

    if (known != 0)
        return known - 1;
    uint32_t connection =
        workload_connect(builder->workload, collective->ranks[from].host,
                         collective->ranks[to].host, collective->ranks[from].profile);
    g_hash_table_insert(collective->connections, g_memdup2(&key, sizeof key),
                        GUINT_TO_POINTER(connection + 1));
    return connection;
}

typedef enum {
    WAITS_FOR_BEGIN = 1 << 0,
    IS_FINAL = 1 << 1, /* on its queue pair, in this iteration */
} Role;

static uint32_t
add_message(Builder *builder, uint32_t from, uint32_t to, int64_t bytes, unsigned role)
{
    Workload *workload = builder->workload;
    const Rank *ranks = builder->collective->ranks;
    uint32_t connection = connection_between(builder, from, to);
    uint32_t message = workload_add_message(workload, connection, bytes);

    if (message == NO_MESSAGE) {
        /* The workload is refused anyway; any message will do for the wiring that follows. */
        builder->overflowed = true;
        message = workload_add_message(
            workload,
            workload_connect(workload, ranks[from].host, ranks[to].host, ranks[from].profile), 0);
    }
    if (role & WAITS_FOR_BEGIN)
        workload_after_trigger(workload, message, ranks[from].begin);
    if (role & IS_FINAL) {
        workload_after_sent(workload, ranks[from].end, message);
        workload_after_received(workload, ranks[to].end, message);
    }
    return message;
}

static uint32_t
ring_steps(const Collective *collective)
{
    return (collective->rank_count - 1) * (collective->kind == COLLECTIVE_ALL_REDUCE ? 2 : 1);
}

/* In each step a rank passes on the piece that it received in the step before. */
static void
add_ring(Builder *builder, int64_t bytes)
{
    uint32_t n = builder->collective->rank_count;
    uint32_t steps = ring_steps(builder->collective);

    for (uint32_t step = 0; step < steps; step++) {
        uint32_t first = builder->workload->messages.count;
        unsigned role = (step == 0 ? WAITS_FOR_BEGIN : 0) | (step + 1 == steps ? IS_FINAL : 0);
        for (uint32_t rank = 0; rank < n; rank++) {
            int64_t piece = part_of(bytes, n, (rank + 2 * n - step) % n);
            uint32_t message = add_message(builder, rank, (rank + 1) % n, piece, role);
            if (step > 0)
                workload_after_received(builder->workload, message, first - n + (rank + n - 1) % n);
        }
    }
}

static void
add_all_to_all(Builder *builder, int64_t bytes)
{
    uint32_t n = builder->collective->rank_count;

    for (uint32_t rank = 0; rank < n; rank++)
        for (uint32_t to = (rank + 1) % n; to != rank; to = (to + 1) % n)
            add_message(builder, rank, to, part_of(bytes, n, to), WAITS_FOR_BEGIN | IS_FINAL);
}

/* Places 1 to n form a search tree in which odd places are leaves, so shifting the ranks by one
 * place gives a second tree whose inner nodes are the first one's leaves. The root's parent is 0.
 */
static uint32_t
parent_place(uint32_t place, uint32_t n)
{
    for (uint32_t bit = place & -place; 2 * bit <= n; bit = place & -place) {
        place = (place & ~bit) | 2 * bit;
        if (place <= n)
            return place;
    }
    return 0;
}

/* One chunk goes up the tree and comes down again. */
static void
add_tree_chunk(Builder *builder, uint32_t shift, int64_t bytes, unsigned final)
{
    uint32_t n = builder->collective->rank_count;
    g_autofree uint32_t *up = g_new0(uint32_t, n + 1);
    g_autofree uint32_t *down = g_new0(uint32_t, n + 1);
    uint32_t root_children[2] = {0};

    for (uint32_t place = 1; place <= n; place++) {
        uint32_t parent = parent_place(place, n);
        if (parent == 0)
            continue;
        uint32_t child_rank = (place - 1 + shift) % n;
        uint32_t parent_rank = (parent - 1 + shift) % n;
        up[place] = add_message(builder, child_rank, parent_rank, bytes, WAITS_FOR_BEGIN | final);
        down[place] = add_message(builder, parent_rank, child_rank, bytes, WAITS_FOR_BEGIN | final);
        if (parent_place(parent, n) == 0)
            root_children[place > parent] = place;
    }
    for (uint32_t place = 1; place <= n; place++) {
        uint32_t parent = parent_place(place, n);
        if (parent != 0 && parent_place(parent, n) != 0) {
            workload_after_received(builder->workload, up[parent], up[place]);
            workload_after_received(builder->workload, down[place], down[parent]);
        } else if (parent != 0) {
            for (unsigned side = 0; side < 2; side++)
                if (root_children[side] != 0)
                    workload_after_received(builder->workload, down[place],
                                            up[root_children[side]]);
        }
    }
}

static void
add_trees(Builder *builder, int64_t bytes)
{
    int64_t chunk = builder->collective->chunk_bytes;

    for (uint32_t tree = 0; tree < 2; tree++) {
        builder->lane = builder->lane / 2 * 2 + tree;
        int64_t left = part_of(bytes, 2, tree);
        do {
            add_tree_chunk(builder, tree, MIN(left, chunk), left <= chunk ? IS_FINAL : 0);
            left -= chunk;
        } while (left > 0);
    }
}

double
collective_message_count(const Collective *collective)
{
    double n = collective->rank_count;
    double channels = collective->channels;

    if (collective->kind == COLLECTIVE_SEND)
        return channels;
    if (collective->algorithm == ALGORITHM_RING)
        return channels * n * ring_steps(collective);
    double chunks =
        ceil((double)collective->bytes / channels / 2 / (double)collective->chunk_bytes);
    return channels * 4 * (n - 1) * MAX(chunks, 1);
}

double
collective_bus_factor(const Collective *collective)
{
    if (collective->kind == COLLECTIVE_SEND)
        return 1;
    return (double)ring_steps(collective) / collective->rank_count;
}

bool
collective_add(Collective *collective, Workload *workload)
{
    Builder builder = {collective, workload};

    if (collective->connections == NULL)
        collective->connections = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (uint32_t channel = 0; channel < collective->channels; channel++) {
        int64_t bytes = part_of(collective->bytes, collective->channels, channel);
        builder.lane = 2 * channel;
        if (collective->kind == COLLECTIVE_SEND)
            add_message(&builder, 0, 1, bytes, WAITS_FOR_BEGIN | IS_FINAL);
        else if (collective->kind == COLLECTIVE_ALL_TO_ALL)
            add_all_to_all(&builder, bytes);
        else if (collective->algorithm == ALGORITHM_TREE)
            add_trees(&builder, bytes);
        else
            add_ring(&builder, bytes);
    }
    return !builder.overflowed;
}

void
collective_clear(Collective *collective)
{
    g_clear_pointer(&collective->connections, g_hash_table_unref);
    g_clear_pointer(&collective->ranks, g_free);
}
