/* All the traffic of a run, fixed before it starts.
 *
 * A connection is a queue pair (or a UDP stream) and carries its messages in order. A message is
 * released when its gate has been fired `needs` times: by the clock, by another message being sent
 * or received, or by a trigger. A trigger is a gate that fires other gates. Every gate lives on one
 * host, and firing it from another takes the world's signal delay. */
#pragma once

#include "models/core/vector.h"
#include "models/transport/profile.h"
#include "topo/graph.h"

#define NO_MESSAGE UINT32_MAX
#define UNLIMITED_BYTES SETTING_OFF
#define MAX_CONNECTION_PACKETS (UINT32_MAX - (UINT32_C(1) << 20))

/* A message's index, or a trigger's with GATE_TRIGGER set. */
typedef uint32_t Gate;

#define GATE_TRIGGER (UINT32_C(1) << 31)
#define NO_GATE UINT32_MAX

typedef struct {
    const FlowProfile *profile;
    uint32_t src;
    uint32_t dst;
    uint32_t first_message;
    uint32_t last_message;
    uint32_t ordinal;     /* among its sender's connections; spreads them over its ports */
    uint16_t source_port; /* of UDP, which is what switches hash; on InfiniBand, the DLID */
    uint16_t reply_lid;
    uint16_t base_lids[2]; /* of its two ports */
    /* Of its path as the run starts. */
    uint16_t first_port;
    SimTime base_rtt; /* of a full packet on the idle path */
    int64_t bottleneck_bps;
} Connection;

typedef struct {
    int64_t bytes;
    SimTime stop;
    uint32_t connection;
    uint32_t next; /* on its connection */
    uint32_t first_psn;
    uint32_t packets;
    uint32_t needs;
    Gate when_sent; /* fired when the sender has the last ACK */
    Gate when_received;
} Message;

typedef struct {
    SimTime delay;
    uint32_t host;
    uint32_t needs;
    bool one_by_one; /* each firing goes on to the next of its targets, whatever it needs */
    bool is_relay;
    VECTOR(Gate) targets;
} Trigger;

typedef struct {
    SimTime time;
    uint32_t host;
    Gate gate;
} Start;

typedef struct Workload {
    VECTOR(Connection) connections;
    VECTOR(Message) messages;
    VECTOR(Trigger) triggers;
    VECTOR(Start) starts;
    size_t least_cc_state; /* room for the algorithms that firmware may bring */
    /* Made by workload_finish(); each is indexed by node, with one more for the end. */
    uint32_t *first_start;
    uint32_t *first_outgoing;
    uint32_t *outgoing; /* connections, by sender */
} Workload;

void workload_clear(Workload *workload);

uint32_t workload_connect(Workload *workload, uint32_t src, uint32_t dst,
                          const FlowProfile *profile);

/* Returns NO_MESSAGE if the connection would run out of sequence numbers. */
uint32_t workload_add_message(Workload *workload, uint32_t connection, int64_t bytes);
Gate workload_add_trigger(Workload *workload, uint32_t host, SimTime delay);

/* Each of these makes `gate` wait for one more thing. */
void workload_start_at(Workload *workload, Gate gate, SimTime time);
void workload_after_trigger(Workload *workload, Gate gate, Gate trigger);
void workload_after_sent(Workload *workload, Gate gate, uint32_t message);
void workload_after_received(Workload *workload, Gate gate, uint32_t message);

void workload_finish(Workload *workload, uint32_t node_count, uint64_t seed);

/* Whether any gate is fired from another host than its own. */
bool workload_has_signals(const Workload *workload);

static inline Trigger *
workload_trigger(const Workload *workload, Gate gate)
{
    return &workload->triggers.items[gate & ~GATE_TRIGGER];
}

static inline const Connection *
workload_connection_of(const Workload *workload, uint32_t message)
{
    return &workload->connections.items[workload->messages.items[message].connection];
}

static inline uint32_t
workload_gate_host(const Workload *workload, Gate gate)
{
    return gate & GATE_TRIGGER ? workload_trigger(workload, gate)->host
                               : workload_connection_of(workload, gate)->src;
}

static inline uint32_t
message_payload(const Message *message, const FlowProfile *profile, uint32_t psn)
{
    return (uint32_t)MIN(message->bytes - (psn - message->first_psn) * profile->mtu, profile->mtu);
}

/* One of several nearly equal parts. */
static inline int64_t
part_of(int64_t bytes, int64_t parts, int64_t index)
{
    return bytes / parts + (index < bytes % parts);
}
