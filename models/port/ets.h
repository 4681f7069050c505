/* Enhanced transmission selection (IEEE 802.1Qaz; 802.1Q clauses 8.6.8 and 37).
 *
 * Strict classes go first, highest number first. The other classes share what is left by deficit
 * round robin in wire bytes: a class is charged after it sends, and all that wait are topped up by
 * their weights when none has credit left. Priorities of one class share it equally in the same
 * way. A priority that has the port to itself is not charged. An InfiniBand port has its lane
 * arbiter choose instead. */
#pragma once

#include "models/core/port.h"

unsigned ets_select_among(Port *port, unsigned ready);
void ets_charge_contended(Port *port, unsigned ready, unsigned priority, uint32_t wire_bytes);

/* `ready` is a mask of priorities, and not empty. */
static inline unsigned
ets_select(Port *port, unsigned ready)
{
    if (G_LIKELY((ready & (ready - 1)) == 0))
        return (unsigned)__builtin_ctz(ready);
    return ets_select_among(port, ready);
}

static inline void
ets_charge(Port *port, unsigned ready, unsigned priority, uint32_t wire_bytes)
{
    if (G_UNLIKELY(ready & (ready - 1)))
        ets_charge_contended(port, ready, priority, wire_bytes);
}
