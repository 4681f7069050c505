#include "sim/engine/timer_wheel.h"

void
timer_wheel_init(TimerWheel *wheel, uint32_t node_count, SimTime window)
{
    *wheel = (TimerWheel){
        .next = TIME_NEVER,
        .next_in_ring = TIME_NEVER,
        .bin_shift = g_bit_storage((gulong)window) - 1,
        .filed_for = g_new0(SimTime, node_count),
    };
}

void
timer_wheel_clear(TimerWheel *wheel)
{
    for (unsigned i = 0; i < WHEEL_SLOTS; i++)
        g_free(wheel->bins[i].nodes.items);
    g_free(wheel->beyond_ring.items);
    g_free(wheel->filed_for);
}

static size_t
bin_of(const TimerWheel *wheel, SimTime time)
{
    return (size_t)(time >> wheel->bin_shift) % WHEEL_SLOTS;
}

void
timer_wheel_add(TimerWheel *wheel, Mailbox *mailbox, SimTime now)
{
    SimTime due = mailbox->due;

    mailbox->is_listed = false;
    if (due >= TIME_NEVER || wheel->filed_for[mailbox->node] == due)
        return;
    wheel->filed_for[mailbox->node] = due;
    wheel->next = MIN(wheel->next, due);
    if ((due >> wheel->bin_shift) - (now >> wheel->bin_shift) >= WHEEL_SLOTS) {
        heap_push(&wheel->beyond_ring, (HeapEntry){due, mailbox->node});
        return;
    }

    size_t index = bin_of(wheel, due);
    WheelSlot *bin = &wheel->bins[index];
    bin->first = bin->nodes.count > 0 ? MIN(bin->first, due) : due;
    *vector_add(&bin->nodes) = mailbox->node;
    wheel->filled[index / 64] |= UINT64_C(1) << index % 64;
    wheel->next_in_ring = MIN(wheel->next_in_ring, due);
}

/* Goes round the ring once. */
static SimTime
first_from(const TimerWheel *wheel, size_t index)
{
    uint64_t wanted = UINT64_MAX << index % 64;

    for (size_t step = 0; step <= G_N_ELEMENTS(wheel->filled); step++, wanted = UINT64_MAX) {
        size_t word = (index / 64 + step) % G_N_ELEMENTS(wheel->filled);
        uint64_t filled = wheel->filled[word] & wanted;
        if (filled != 0)
            return wheel->bins[word * 64 + (size_t)__builtin_ctzll(filled)].first;
    }
    return TIME_NEVER;
}

static void
wake(TimerWheel *wheel, Mailbox *mailboxes, size_t node)
{
    wheel->filed_for[node] = 0;
    mailbox_alert(&mailboxes[node], TIME_NEVER);
}

void
timer_wheel_wake(TimerWheel *wheel, Mailbox *mailboxes, SimTime until)
{
    while (wheel->next_in_ring < until) {
        size_t index = bin_of(wheel, wheel->next_in_ring);
        NodeIds *nodes = &wheel->bins[index].nodes;
        for (uint32_t i = 0; i < nodes->count; i++)
            wake(wheel, mailboxes, nodes->items[i]);
        nodes->count = 0;
        wheel->filled[index / 64] &= ~(UINT64_C(1) << index % 64);
        wheel->next_in_ring = first_from(wheel, index);
    }
    while (heap_first_time(&wheel->beyond_ring) < until)
        wake(wheel, mailboxes, heap_pop(&wheel->beyond_ring).tag);
    wheel->next = MIN(wheel->next_in_ring, heap_first_time(&wheel->beyond_ring));
}
