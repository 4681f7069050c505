/* The gates of a plan in each iteration, and their ids. */
#pragma once

#include "models/workload/workload.h"

typedef struct {
    Gate gate;
    uint32_t iteration;  /* 0 outside a loop */
    const JobLoop *loop; /* or NULL */
} Instance;

/* An id has GATE_TRIGGER set as its gate does. The iteration counts only within a loop. */
uint32_t instance_id(const Workload *workload, Gate gate, uint32_t iteration);
Instance instance_of(const Workload *workload, uint32_t id);

/* Of all iterations. */
uint32_t instance_message_count(const Workload *workload);
uint32_t instance_trigger_count(const Workload *workload);

/* The id of a connection's message with that serial number. It searches one iteration. */
uint32_t instance_message_at(const Workload *workload, uint32_t connection, uint32_t serial);

/* The id of the message that follows on its connection, or NO_MESSAGE. */
uint32_t instance_next_message(const Workload *workload, Instance message);

/* The number of all a connection's messages, and their payload. */
uint32_t instance_connection_messages(const Workload *workload, uint32_t connection);
double instance_connection_bytes(const Workload *workload, uint32_t connection);

/* Where a packet lies among the messages of its connection. */
typedef struct {
    uint32_t completed;    /* the messages before its own */
    int64_t message_bytes; /* of its own, or of the last if it is beyond them all */
    uint32_t payload;
} PacketPlace;

PacketPlace instance_locate_packet(const Workload *workload, uint32_t connection, uint32_t psn);

static inline bool
instance_is_last(Instance instance)
{
    return instance.loop == NULL || instance.iteration + 1 == instance.loop->iterations;
}
