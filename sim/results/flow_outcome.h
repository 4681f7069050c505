/* Works out a flow's row from the records of its messages. `messages` reads those of
 * network_message_records(). */
#pragma once

#include "sim/results/flow_rows.h"

FlowRow flow_outcome_so_far(const Network *network, SpoolCursor *messages, uint32_t id);

/* Also sets `lost_time_to_pauses`, which is by connection, for those of the flow's that did. */
FlowRow flow_outcome_at_end(const Run *run, SpoolCursor *messages, uint32_t id,
                            bool *lost_time_to_pauses);
