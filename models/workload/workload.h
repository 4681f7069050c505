/* The plan of a run's traffic, which no run changes.
 *
 * A message is due when its gate has been fired `needs` times: by the clock, by another message
 * being sent or received, or by a trigger. A trigger is a gate that fires other gates. Every gate
 * lives on one host, and firing it from another takes the world's signal delay.
 *
 * A job that repeats has one iteration here, as a loop. So a gate has two numbers: its index in the
 * plan, and an id for each iteration. Ids count as if all the iterations had been written out. */
#pragma once

#include "models/transport/transport.h"
#include "topo/graph.h"

#define NO_MESSAGE UINT32_MAX

/* A message's index, or a trigger's with GATE_TRIGGER set. */
typedef uint32_t Gate;

#define GATE_TRIGGER (UINT32_C(1) << 31)
#define NO_GATE UINT32_MAX

typedef struct {
    int64_t bytes;
    SimTime stop;
    uint32_t connection;
    uint32_t serial; /* its place on its connection, within an iteration */
    uint32_t next;   /* on its connection */
    uint32_t needs;
    Gate when_sent; /* fired when the sender has the last ACK */
    Gate when_received;
} PlannedMessage;

/* The messages of one connection, in one iteration. */
typedef struct {
    uint32_t first;
    uint32_t last;
    uint32_t packets;
} Chain;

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

/* Consecutive messages, or triggers, of the plan. */
typedef struct {
    uint32_t first;
    uint32_t count;
    uint32_t first_id;
} GateSpan;

/* Its first `ranks` triggers end an iteration, one for each rank, and the `ranks` before them start
 * the first. Until the last iteration, such an end waits `gap` and then fires what its rank's start
 * does. */
typedef struct {
    GateSpan messages;
    GateSpan triggers;
    uint32_t ranks;
    uint32_t iterations;
    SimTime gap;
} JobLoop;

typedef struct Workload {
    VECTOR(Connection) connections;
    VECTOR(Chain) chains; /* by connection */
    VECTOR(PlannedMessage) messages;
    VECTOR(Trigger) triggers;
    VECTOR(Start) starts;
    VECTOR(JobLoop) loops;
    size_t least_cc_state; /* room for the algorithms that firmware may bring */
    /* Made by workload_finish(). */
    uint32_t *first_start; /* by node, with one more for the end */
    Outgoing outgoing;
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

/* Makes a loop of all that has been added from `messages.first` and `triggers.first` on, which must
 * be some of each. False if a connection would run out of sequence numbers. */
bool workload_add_loop(Workload *workload, JobLoop loop);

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

/* One of several nearly equal parts. */
static inline int64_t
part_of(int64_t bytes, int64_t parts, int64_t index)
{
    return bytes / parts + (index < bytes % parts);
}
