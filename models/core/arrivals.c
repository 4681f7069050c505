#include "models/core/arrivals.h"

#include <string.h>

/* A key is (time since `from`, is forwarded, port, index), from the top bit down. */
enum {
    PORT_SHIFT = ARRIVAL_INDEX_BITS,
    PORT_BITS = 15,
    CLASS_SHIFT = PORT_SHIFT + PORT_BITS,
    TIME_SHIFT = CLASS_SHIFT + 1,
    FEW = 6,
    MOST_BUCKETS = 512,
};

static void
insertion_sort(uint64_t *keys, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        uint64_t key = keys[i];
        uint32_t at = i;
        for (; at > 0 && keys[at - 1] > key; at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
}

static int
compare_keys(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a;
    uint64_t second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* Arrivals are spread over the span, so dealing them into buckets of time nearly sorts them. */
static void
bucket_sort(const uint64_t *keys, uint64_t *sorted, uint32_t count, SimTime span)
{
    uint16_t starts[MOST_BUCKETS + 1];
    unsigned bucket_bits = 33 - __builtin_clz(count);
    unsigned span_bits = 64 - __builtin_clzll(span);
    unsigned shift = TIME_SHIFT + span_bits - MIN(MIN(bucket_bits, 9), span_bits);
    unsigned buckets = (unsigned)(((uint64_t)(span - 1) << TIME_SHIFT) >> shift) + 1;

    memset(starts, 0, (buckets + 1) * sizeof *starts);
    for (uint32_t i = 0; i < count; i++)
        starts[(keys[i] >> shift) + 1]++;
    for (unsigned i = 1; i < buckets; i++)
        starts[i] += starts[i - 1];
    for (uint32_t i = 0; i < count; i++)
        sorted[starts[keys[i] >> shift]++] = keys[i];
    insertion_sort(sorted, count);
}

static uint64_t *
sort_keys(Sorter *sorter, uint32_t count, SimTime span)
{
    uint64_t *keys = sorter->keys.items;

    if (count <= FEW) {
        insertion_sort(keys, count);
    } else if (count <= 2 * MOST_BUCKETS) {
        bucket_sort(keys, sorter->sorted.items, count, span);
        return sorter->sorted.items;
    } else {
        qsort(keys, count, sizeof *keys, compare_keys);
    }
    return keys;
}

static void
reverse(uint64_t *keys, uint32_t count)
{
    for (uint32_t i = 0; i < count / 2; i++) {
        uint64_t key = keys[i];
        keys[i] = keys[count - 1 - i];
        keys[count - 1 - i] = key;
    }
}

static Port *
port_of(const Node *node, uint64_t key)
{
    return &node->ports[(key >> PORT_SHIFT) % (1U << PORT_BITS)];
}

static void
give_turn(Node *node, uint64_t *tied, uint32_t count)
{
    uint32_t first = 0;
    uint32_t longest = 0;

    for (uint32_t i = 0; i < count; i++) {
        uint32_t waited = node->turns - port_of(node, tied[i])->turn;
        first = waited > longest ? i : first;
        longest = MAX(longest, waited);
    }
    port_of(node, tied[first])->turn = ++node->turns;
    reverse(tied, first);
    reverse(tied + first, count - first);
    reverse(tied, count);
}

static void
take_turns(Node *node, uint64_t *keys, uint32_t count)
{
    for (uint32_t i = 0; i + 1 < count; i++) {
        uint64_t instant = keys[i] >> CLASS_SHIFT;
        if (keys[i + 1] >> CLASS_SHIFT != instant || !(instant & 1))
            continue;
        uint32_t tied = 2;
        while (i + tied < count && keys[i + tied] >> CLASS_SHIFT == instant)
            tied++;
        give_turn(node, keys + i, tied);
        i += tied - 1;
    }
}

Arrivals
arrivals_take(Sorter *sorter, Node *node, Mailbox *mailbox, SimTime from, SimTime until,
              SimTime far_from)
{
    SimTime next = G_UNLIKELY(mailbox->far) ? mailbox_recall_far(mailbox, until) : TIME_NEVER;
    Packet *mail = mailbox->packets.items;
    uint32_t total = mailbox->packets.count;

    if (G_UNLIKELY(total > sorter->later.capacity)) {
        g_assert(total <= 1U << ARRIVAL_INDEX_BITS);
        vector_reserve(&sorter->later, total);
        vector_reserve(&sorter->keys, sorter->later.capacity);
        vector_reserve(&sorter->sorted, sorter->later.capacity);
    }

    uint32_t *later = sorter->later.items;
    uint64_t *keys = sorter->keys.items;
    uint32_t count = 0;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < total; i++) {
        const Packet *packet = &mail[i];
        SimTime time = packet->time;
        bool is_due = time < until;

        next = MIN(next, time | (SimTime)is_due << 62);
        if (G_UNLIKELY(time >= far_from)) {
            mailbox_put_far(mailbox, packet);
            continue;
        }
        /* Whether a frame is due cannot be predicted, so it is written to both lists with no
         * branch. */
        keys[count] = (uint64_t)(time - from) << TIME_SHIFT |
                      (uint64_t)packet_is_forwarded(packet) << CLASS_SHIFT |
                      (uint64_t)packet->port << PORT_SHIFT | i;
        later[kept] = i;
        count += is_due;
        kept += !is_due;
    }
    sorter->later.count = kept;
    mailbox->due = next;
    if (count > 1) {
        keys = sort_keys(sorter, count, until - from);
        take_turns(node, keys, count);
    }
    return (Arrivals){mail, keys, count};
}

void
sorter_clear(Sorter *sorter)
{
    g_free(sorter->later.items);
    g_free(sorter->keys.items);
    g_free(sorter->sorted.items);
}
