#include "models/infiniband/lanes.h"

/* Moves on to an entry that may send, and returns its lane, or -1. An entry that has some weight
 * left may start a whole packet. */
static int
next_lane(TableTurn *turn, const ArbitrationTable *table, unsigned ready)
{
    for (unsigned step = 0; table->count > 0 && step <= table->count; step++) {
        unsigned entry = (turn->entry + step) % table->count;
        int32_t used = step == 0 ? turn->used_blocks : 0;
        if (used < table->weights[entry] && (ready >> table->lanes[entry] & 1)) {
            *turn = (TableTurn){(uint8_t)entry, used};
            return table->lanes[entry];
        }
    }
    return -1;
}

unsigned
arbiter_pick(Arbiter *arbiter, const LaneConfig *lanes, unsigned ready)
{
    bool low_first = lanes->high_limit != HIGH_LIMIT_NONE && arbiter->high_bytes > 0 &&
                     arbiter->high_bytes >= lanes->high_limit * HIGH_LIMIT_UNIT_BYTES;

    for (unsigned attempt = 0; attempt < 2; attempt++) {
        bool low = low_first == (attempt == 0);
        arbiter->chosen = low ? &arbiter->low : &arbiter->high;
        int lane = next_lane(arbiter->chosen, low ? &lanes->low : &lanes->high, ready);
        if (lane >= 0)
            return (unsigned)lane;
    }
    arbiter->chosen = NULL;
    return (unsigned)__builtin_ctz(ready);
}

void
arbiter_charge(Arbiter *arbiter, uint32_t packet_bytes)
{
    if (arbiter->chosen == NULL)
        return;
    arbiter->chosen->used_blocks += (int32_t)blocks_of(packet_bytes);
    arbiter->high_bytes =
        arbiter->chosen == &arbiter->high ? MIN(arbiter->high_bytes + packet_bytes, INT32_MAX) : 0;
}
