/* InfiniBand's virtual lanes: which one a service level takes, and which one sends next (IBA volume
 * 1, 7.6.6 and 7.6.9).
 *
 * Data lanes 0 to 7 are a port's eight queues. The map depends on the egress port only. Each of the
 * two tables is served round robin by weight; the high one goes first, until it has sent its limit.
 * A lane that is in neither table sends when no other can. */
#pragma once

#include "models/core/port.h"

enum {
    SERVICE_LEVELS = 16,
    LANE_DROP = 15,
    ARBITRATION_ENTRIES = 64,
    HIGH_LIMIT_UNIT_BYTES = 4096,
    HIGH_LIMIT_NONE = 255,
    BLOCK_BYTES = 64,
};

typedef struct {
    uint8_t count;
    uint8_t lanes[ARBITRATION_ENTRIES];
    uint8_t weights[ARBITRATION_ENTRIES]; /* blocks */
} ArbitrationTable;

typedef struct LaneConfig {
    int64_t buffer_bytes; /* for each lane; auto: enough for the link's round trip */
    int64_t high_limit;
    ArbitrationTable high;
    ArbitrationTable low;
    uint8_t sl_to_vl[SERVICE_LEVELS];
} LaneConfig;

typedef struct {
    uint8_t entry;
    int32_t used_blocks; /* of that entry's weight */
} TableTurn;

typedef struct {
    TableTurn high;
    TableTurn low;
    TableTurn *chosen;   /* the table that the last pick came from, or NULL */
    uint32_t high_bytes; /* since the low table last had a turn */
} Arbiter;

/* `ready` is a mask of lanes, and not empty. */
unsigned arbiter_pick(Arbiter *arbiter, const LaneConfig *lanes, unsigned ready);
void arbiter_charge(Arbiter *arbiter, uint32_t packet_bytes);

static inline uint32_t
blocks_of(uint32_t bytes)
{
    return (bytes + BLOCK_BYTES - 1) / BLOCK_BYTES;
}
