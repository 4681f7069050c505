#include "models/infiniband/phases.h"

enum {
    MOST_INCOMPLETE_SUBNET_SWEEPS =
        8 /* in a row; then it waits for a trap or a light subnet sweep */
};

const char *const phase_names[] = {"poll", "discovery",    "path_computation", "lid_assignment",
                                   "halt", "distribution", "arming",           "activation"};
const char *const subnet_sweep_cause_names[] = {"power_on", "trap", "periodic", "link_up",
                                                "no_answer"};

Mad *
manager_ask(Manager *manager, const DirectedRoute *route, PortId subject, unsigned method,
            unsigned attribute, uint32_t modifier)
{
    Request *request = g_new(Request, 1);

    *request = (Request){mad_new(CLASS_DIRECTED_ROUTE, method, attribute, modifier), subject,
                         .retries_left = manager->config.retries};
    mad_set(&request->mad, MAD_TRANSACTION, ++manager->transactions);
    mad_set(&request->mad, MAD_HOP_COUNT, route->hops);
    for (unsigned hop = 1; hop <= route->hops; hop++)
        mad_set(&request->mad, MAD_INITIAL_PATH(hop), route->ports[hop]);
    g_queue_push_tail(&manager->waiting, request);
    return &request->mad;
}

static PhaseRecord *
record_of(const Manager *manager)
{
    return &manager->records.items[manager->records.count - 1];
}

static void
wake_at(Manager *manager, SimTime time)
{
    alarm_set(&manager->alarm, &manager->node->agenda, time, TIMER_MANAGER, 0);
}

static void
send_request(Manager *manager, Request *request, SimTime now)
{
    Mad copy = request->mad;

    request->deadline = now + manager->config.timeout;
    record_of(manager)->smps++;
    agent_send(manager->node, manager->port, &copy, PERMISSIVE_LID, now);
}

/* If the engine refuses what is left of the subnet, the old tables stay. */
static bool
compute_routes(Manager *manager, SimTime now)
{
    g_autoptr(GError) error = NULL;
    SubnetView *found = &manager->found;

    if (found->graph->link_count == 0)
        return false;
    found->lfts = lfts_compute(found->graph, (RoutingEngine)manager->config.engine,
                               manager->installed.lfts, &error);
    if (found->lfts == NULL) {
        g_free(manager->refusal);
        manager->refusal = g_strdup(error->message);
        return false;
    }
    int64_t entries =
        (int64_t)(found->graph->node_count - found->graph->host_count) * found->lfts->top_lid;
    manager->computed_at = now + entries * manager->config.entry_time;
    return true;
}

/* False if the subnet sweep ends here. */
static bool
begin_phase(Manager *manager, Phase phase, SimTime now)
{
    manager->phase = phase;
    *vector_add(&manager->records) =
        (PhaseRecord){manager->subnet_sweeps, manager->cause, phase, now, now};
    switch (phase) {
    case PHASE_POLL:
        configure_poll(manager);
        break;
    case PHASE_DISCOVERY:
        manager->subnet_sweep_wanted = false;
        manager->explored_at = now;
        discovery_begin(manager);
        break;
    case PHASE_COMPUTATION:
        return compute_routes(manager, now);
    case PHASE_LIDS:
        configure_lids(manager);
        break;
    case PHASE_HALT:
        configure_halt(manager);
        manager->records.count -= manager->waiting.length == 0;
        break;
    case PHASE_DISTRIBUTION:
        configure_tables(manager);
        manager->tables_in_doubt = false;
        break;
    default:
        configure_states(manager, phase == PHASE_ARMING ? PORT_ARMED : PORT_ACTIVE);
    }
    return true;
}

static void
want_subnet_sweep(Manager *manager, SubnetSweepCause cause)
{
    manager->next_cause = manager->subnet_sweep_wanted ? manager->next_cause : cause;
    manager->subnet_sweep_wanted = true;
}

static void
end_subnet_sweep(Manager *manager)
{
    if (manager->found.lfts != NULL) {
        subnet_view_clear(&manager->installed);
        manager->installed = manager->found;
        manager->found = (SubnetView){0};
    }
    manager->incomplete_in_a_row = manager->is_incomplete ? manager->incomplete_in_a_row + 1 : 0;
    if (manager->is_incomplete && manager->incomplete_in_a_row < MOST_INCOMPLETE_SUBNET_SWEEPS)
        want_subnet_sweep(manager, CAUSE_NO_ANSWER);
    manager->is_incomplete = false;
    manager->phase = PHASE_IDLE;
    manager->subnet_sweeps++;
}

/* Keeps the window full, and goes on to the next phase whenever one has nothing left. */
static void
proceed(Manager *manager, SimTime now)
{
    while (manager->waiting.length + manager->outstanding->len == 0 &&
           now >= manager->computed_at) {
        if (manager->phase == PHASE_IDLE && !manager->subnet_sweep_wanted)
            return;
        if (manager->phase == PHASE_IDLE) {
            manager->cause = manager->next_cause;
            begin_phase(manager, PHASE_DISCOVERY, now);
            continue;
        }
        record_of(manager)->end = manager->node->last_activity = now;
        if (manager->phase == PHASE_POLL || manager->phase == PHASE_ACTIVATION ||
            !begin_phase(manager, manager->phase + 1, now))
            end_subnet_sweep(manager);
    }
    while (manager->waiting.length > 0 && manager->outstanding->len < manager->config.window) {
        Request *request = g_queue_pop_head(&manager->waiting);
        g_ptr_array_add(manager->outstanding, request);
        send_request(manager, request, now);
    }
    wake_at(manager, now < manager->computed_at ? manager->computed_at : TIME_NEVER);
    for (unsigned i = 0; i < manager->outstanding->len; i++)
        wake_at(manager, ((Request *)manager->outstanding->pdata[i])->deadline);
}

Manager *
manager_new(Node *node, unsigned port, const ManagerConfig *config)
{
    Manager *manager = g_new(Manager, 1);

    *manager = (Manager){*config, node, port, .outstanding = g_ptr_array_new_with_free_func(g_free),
                         .phase = PHASE_IDLE};
    node->agent->manager = manager;
    want_subnet_sweep(manager, CAUSE_POWER_ON);
    proceed(manager, 0);
    return manager;
}

void
manager_free(Manager *manager)
{
    if (manager == NULL)
        return;
    subnet_view_clear(&manager->found);
    subnet_view_clear(&manager->installed);
    g_queue_clear_full(&manager->waiting, g_free);
    g_ptr_array_unref(manager->outstanding);
    g_free(manager->records.items);
    g_free(manager->refusal);
    g_free(manager);
}

static void
hear_trap(Manager *manager, const Mad *trap, SimTime now)
{
    Mad repress = *trap;

    manager->traps++;
    mad_set(&repress, MAD_METHOD, METHOD_TRAP_REPRESS);
    agent_send(manager->node, manager->port, &repress, (uint16_t)mad_get(trap, NOTICE_ISSUER_LID),
               now);
    want_subnet_sweep(manager, CAUSE_TRAP);
}

static void
hear_answer(Manager *manager, const Mad *answer)
{
    for (unsigned i = 0; i < manager->outstanding->len; i++) {
        const Request *request = manager->outstanding->pdata[i];
        if (mad_get(&request->mad, MAD_TRANSACTION) != mad_get(answer, MAD_TRANSACTION))
            continue;
        if (mad_get(answer, MAD_STATUS) != STATUS_RETURNING)
            manager->is_incomplete = true;
        else if (manager->phase == PHASE_DISCOVERY)
            discovery_hear(manager, request, answer);
        else if (manager->phase == PHASE_POLL && mad_get(answer, SWITCH_INFO_STATE_CHANGED))
            want_subnet_sweep(manager, CAUSE_PERIODIC);
        g_ptr_array_remove_index(manager->outstanding, i);
        return;
    }
}

void
manager_hear(Manager *manager, const Mad *mad, SimTime now)
{
    if (mad_get(mad, MAD_METHOD) == METHOD_TRAP)
        hear_trap(manager, mad, now);
    else
        hear_answer(manager, mad);
    proceed(manager, now);
}

void
manager_timer(Manager *manager, SimTime now)
{
    if (!alarm_rings(&manager->alarm, now))
        return;
    for (unsigned i = 0; i < manager->outstanding->len;) {
        Request *request = manager->outstanding->pdata[i];
        record_of(manager)->timeouts += request->deadline <= now;
        if (request->deadline <= now && request->retries_left-- == 0) {
            manager->is_incomplete = true;
            manager->tables_in_doubt |= manager->phase == PHASE_DISTRIBUTION;
            g_ptr_array_remove_index(manager->outstanding, i);
            continue;
        }
        if (request->deadline <= now)
            send_request(manager, request, now);
        i++;
    }
    proceed(manager, now);
}

void
manager_link_came_up(Manager *manager, SimTime now)
{
    want_subnet_sweep(manager, CAUSE_LINK_UP);
    proceed(manager, now);
}

/* With no view of the subnet, or a doubtful one, there is nothing worth polling. */
void
manager_poll(Manager *manager, SimTime now)
{
    if (manager->phase != PHASE_IDLE)
        return;
    manager->cause = CAUSE_PERIODIC;
    if (manager->installed.lfts == NULL || manager->incomplete_in_a_row > 0)
        want_subnet_sweep(manager, CAUSE_PERIODIC);
    else
        begin_phase(manager, PHASE_POLL, now);
    proceed(manager, now);
}

bool
manager_is_repairing(const Manager *manager)
{
    bool prompted = manager->cause != CAUSE_PERIODIC && manager->cause != CAUSE_NO_ANSWER;
    bool in_vain = manager->incomplete_in_a_row >= MOST_INCOMPLETE_SUBNET_SWEEPS ||
                   manager->installed.lfts == NULL;

    if (manager->phase == PHASE_POLL)
        return manager->subnet_sweep_wanted;
    return manager->phase != PHASE_IDLE && (prompted || !in_vain);
}
