#include "models/workload/tally.h"

#include "models/core/random.h"

enum {
    FEWEST_SLOTS = 8
};

static uint32_t
home_of(const Tally *tally, uint32_t id)
{
    return (uint32_t)random_mix(id) & (tally->slots.count - 1);
}

/* The id's slot, or the empty one that it would take. */
static uint32_t
find(const Tally *tally, uint32_t id)
{
    uint32_t at = home_of(tally, id);

    while (tally->slots.items[at].count != 0 && tally->slots.items[at].id != id)
        at = (at + 1) & (tally->slots.count - 1);
    return at;
}

static void
grow(Tally *tally)
{
    g_autofree TallySlot *old = tally->slots.items;
    uint32_t old_count = tally->slots.count;

    tally->slots.count = tally->slots.capacity = MAX(2 * old_count, FEWEST_SLOTS);
    tally->slots.items = g_new0(TallySlot, tally->slots.count);
    for (uint32_t i = 0; i < old_count; i++)
        if (old[i].count != 0)
            tally->slots.items[find(tally, old[i].id)] = old[i];
}

/* Later entries move up, so that no search stops short at the hole. */
static void
forget(Tally *tally, uint32_t hole)
{
    TallySlot *slots = tally->slots.items;
    uint32_t mask = tally->slots.count - 1;

    for (uint32_t at = (hole + 1) & mask; slots[at].count != 0; at = (at + 1) & mask) {
        if (((at - home_of(tally, slots[at].id)) & mask) >= ((at - hole) & mask)) {
            slots[hole] = slots[at];
            hole = at;
        }
    }
    slots[hole].count = 0;
    tally->used--;
}

uint32_t
tally_add(Tally *tally, uint32_t id, uint32_t full)
{
    if (full == 1)
        return 1;
    if (2 * tally->used >= tally->slots.count)
        grow(tally);

    uint32_t at = find(tally, id);
    TallySlot *slot = &tally->slots.items[at];
    uint32_t count = slot->count + 1;
    *slot = (TallySlot){id, count};
    tally->used += count == 1;
    if (count == full)
        forget(tally, at);
    return count;
}

void
tally_clear(Tally *tally)
{
    g_free(tally->slots.items);
}
