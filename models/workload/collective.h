/* Collectives, as dependent messages on lasting queue pairs.
 *
 * Sizes are those of nccl-tests: the whole buffer that a rank has afterwards (all-reduce,
 * all-gather) or before (reduce-scatter, all-to-all). Reducing takes no time. With several queue
 * pairs a rank, the data is split and each part runs the whole algorithm, as NCCL's channels do. */
#pragma once

#include "models/workload/workload.h"

typedef enum {
    COLLECTIVE_ALL_REDUCE,
    COLLECTIVE_ALL_GATHER,
    COLLECTIVE_REDUCE_SCATTER,
    COLLECTIVE_ALL_TO_ALL,
    COLLECTIVE_SEND, /* from the first of two ranks to the second */
} CollectiveKind;

typedef enum {
    ALGORITHM_RING,
    ALGORITHM_TREE, /* two complementary binary trees, each with half the data, in chunks */
} CollectiveAlgorithm;

typedef struct {
    uint32_t host;
    const FlowProfile *profile;
    Gate begin; /* a trigger that lets it start */
    Gate end;   /* a trigger that waits for all that it sends and receives */
} Rank;

typedef struct {
    CollectiveKind kind;
    CollectiveAlgorithm algorithm;
    int64_t bytes;
    int64_t chunk_bytes;
    uint32_t channels;
    Rank *ranks;
    uint32_t rank_count;
    GHashTable *connections; /* by lane and pair of ranks */
} Collective;

double collective_message_count(const Collective *collective);

/* Bus bandwidth over algorithm bandwidth, as nccl-tests defines it. */
double collective_bus_factor(const Collective *collective);

/* Adds its messages. False if a queue pair runs out of sequence numbers. */
bool collective_add(Collective *collective, Workload *workload);
void collective_clear(Collective *collective);
