/* Enhanced transmission selection (IEEE 802.1Qaz; 802.1Q clauses 8.6.8 and 37).
 *
 * Strict classes go first, highest number first. The other classes share what is left by deficit
 * round robin in wire bytes: a class is charged after it sends, and all that wait are topped up by
 * their weights when none has credit left. Priorities of one class share it equally in the same
 * way. */
#pragma once

#include "models/core/port.h"

/* These are FlowControl.select and FlowControl.charge on Ethernet. */
unsigned ets_select(Port *port, unsigned ready);
void ets_charge(Port *port, unsigned ready, unsigned priority, uint32_t wire_bytes);
