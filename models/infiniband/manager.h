/* The subnet manager (IBA volume 1, 14.4). It runs on one port of a host, and knows only what SMPs
 * tell it.
 *
 * A heavy subnet sweep goes through the phases below in order; it follows power-on, a trap, or a
 * light one that found a change. A light one only asks each switch whether a port has changed. A
 * few SMPs are outstanding at a time, and each is sent again after a timeout. If one is never
 * answered, the subnet sweep goes on without it and another follows. */
#pragma once

#include "models/infiniband/agent.h"

typedef struct {
    int64_t engine;
    int64_t window;
    SimTime timeout;
    int64_t retries;
    SimTime entry_time; /* to compute one entry of one table */
    bool halts;         /* hosts' ports while tables are being changed */
} ManagerConfig;

typedef enum {
    PHASE_POLL,
    PHASE_DISCOVERY,
    PHASE_COMPUTATION,
    PHASE_LIDS,
    PHASE_HALT,
    PHASE_DISTRIBUTION,
    PHASE_ARMING,
    PHASE_ACTIVATION,
    PHASE_IDLE,
} Phase;

typedef enum {
    CAUSE_POWER_ON,
    CAUSE_TRAP,
    CAUSE_PERIODIC,
    CAUSE_LINK_UP,
    CAUSE_NO_ANSWER,
} SubnetSweepCause;

extern const char *const phase_names[];
extern const char *const subnet_sweep_cause_names[];

typedef struct {
    uint32_t subnet_sweep;
    SubnetSweepCause cause;
    Phase phase;
    SimTime start;
    SimTime end;
    uint64_t smps; /* requests, with those sent again */
    uint64_t timeouts;
} PhaseRecord;

/* A directed route from the manager. */
typedef struct {
    uint8_t hops;
    uint8_t ports[SMP_MAX_HOPS + 1];
} DirectedRoute;

/* A port that has answered, and was not down; port 0 stands for its switch. */
typedef struct {
    PortId id;
    DirectedRoute route;
    PortState state;
    uint16_t lid;
    uint8_t lmc;
} KnownPort;

/* The subnet as one subnet sweep found it. */
typedef struct {
    Graph *graph; /* its nodes are named by their GUIDs */
    VECTOR(KnownPort) ports;
    Lfts *lfts;
} SubnetView;

typedef struct {
    Mad mad;
    PortId subject; /* the port asked about, or for NodeInfo the one that leads there */
    SimTime deadline;
    int64_t retries_left;
} Request;

typedef struct Manager {
    ManagerConfig config;
    Node *node;
    unsigned port;
    SubnetView found;     /* by the subnet sweep that is going on */
    SubnetView installed; /* by the last that got as far as routes */
    bool tables_in_doubt;
    GQueue waiting; /* Request */
    GPtrArray *outstanding;
    uint64_t transactions;
    Alarm alarm;
    SimTime explored_at; /* when discovery last began */
    SimTime computed_at;
    Phase phase;
    SubnetSweepCause cause;
    uint32_t subnet_sweeps;
    bool subnet_sweep_wanted;
    SubnetSweepCause next_cause;
    unsigned incomplete_in_a_row;
    bool is_incomplete; /* an SMP of this subnet sweep went unanswered */
    uint64_t traps;
    VECTOR(PhaseRecord) records;
    char *refusal; /* why the engine last gave no routes */
} Manager;

/* Its first subnet sweep starts at time 0. */
Manager *manager_new(Node *node, unsigned port, const ManagerConfig *config);
void manager_free(Manager *manager);

void manager_hear(Manager *manager, const Mad *mad, SimTime now);
void manager_timer(Manager *manager, SimTime now);
void manager_link_came_up(Manager *manager, SimTime now);
void manager_poll(Manager *manager, SimTime now);

/* Whether the subnet sweep that is going on may change anything. Periodic ones never cease, so they
 * must not keep a stalled run going. */
bool manager_is_repairing(const Manager *manager);
