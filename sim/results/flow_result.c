#include "sim/results/flow_result.h"

#include "sim/control/stall.h"
#include "sim/network/ideal.h"
#include "sim/network/spread.h"

enum {
    MOST_GROUPS_NAMED = 6
};

static void
add_rtt(RttSummary *sum, RttSummary more)
{
    sum->count += more.count;
    sum->sum += more.sum;
    sum->max = MAX(sum->max, more.max);
}

static int64_t
message_bytes(const QpTable *qp_table, uint32_t message)
{
    int64_t bytes = qp_table->workload->messages.items[message].bytes;
    return bytes == UNLIMITED_BYTES ? qp_table_sent_bytes(qp_table, message) : bytes;
}

FlowResult
flow_counts(const Network *network, const Flow *flow)
{
    const QpTable *qp_table = &network->qp_table;
    FlowResult result = {.start = TIME_NEVER};

    for (uint32_t i = flow->first_message; i < flow->first_message + flow->message_count; i++) {
        const Message *message = &qp_table->workload->messages.items[i];
        const MessageState *state = &qp_table->messages[i];
        const Sender *sender = &qp_table->senders[message->connection];

        result.bytes += message_bytes(qp_table, i);
        result.delivered_bytes += qp_table_delivered_bytes(qp_table, i);
        result.retransmits += state->retransmits;
        result.timeouts += state->timeouts;
        result.cordoned = MAX(result.cordoned, state->cordoned);
        result.notifications += state->notifications;
        add_rtt(&result.rtt, sender->oldest == i ? sender->rtt : state->rtt);
        if (state->status != MESSAGE_WAITING)
            result.start = MIN(result.start, state->released_at);
    }
    return result;
}

/* Whether missing datagrams could yet arrive. Once a run has stalled, only a pause can hold any. */
static bool
may_be_under_way(const Run *run, uint32_t index)
{
    const Network *network = run->network;
    const Connection *connection = &network->qp_table.workload->connections.items[index];
    Path path = {0};
    bool paused = false;

    if (run->outcome != OUTCOME_STALLED)
        return run->outcome != OUTCOME_COMPLETED && run->outcome != OUTCOME_FAILED;
    path_trace(network, connection, PATH_DATA,
               (PortId){connection->src, network->qp_table.senders[index].port}, &path);
    for (uint32_t i = 0; i < path.count; i++) {
        const Port *hop = network_port(network, path.items[i]);
        unsigned priority = path_priority_at(hop, connection->profile);
        paused |= priority != LANE_DROP && port_timer(hop, priority)->until > run->end;
    }
    g_free(path.items);
    return paused;
}

/* Also gives the time at which it ended, or the run's end. */
static FlowStatus
message_status(const Run *run, uint32_t index, SimTime *ended)
{
    const QpTable *qp_table = &run->network->qp_table;
    const Message *message = &qp_table->workload->messages.items[index];
    const MessageState *state = &qp_table->messages[index];
    const Receiver *receiver = &qp_table->receivers[message->connection];

    *ended = state->status >= MESSAGE_DONE ? state->ended_at : run->end;
    if (state->status == MESSAGE_WAITING)
        return FLOW_NOT_STARTED;
    if (state->status != MESSAGE_DONE)
        return qp_table->senders[message->connection].failed ? FLOW_FAILED : FLOW_UNFINISHED;

    if (receiver->profile->transport == TRANSPORT_UDP) {
        bool whole = receiver->expected_psn >= state->end_psn;
        if (!whole && may_be_under_way(run, message->connection)) {
            *ended = run->end;
            return FLOW_UNFINISHED;
        }
        *ended = MAX(receiver->last_arrival, receiver->expected_psn > 0 && whole ? 0 : *ended);
        if (!whole)
            return FLOW_LOST_DATA;
    }
    bool cut = state->end_psn < message->first_psn + message->packets;
    return cut && (message->bytes != UNLIMITED_BYTES || state->end_psn == 0) ? FLOW_STOPPED
                                                                             : FLOW_FINISHED;
}

/* The ideal time for the bytes that `bytes_of` gives each message. A flow that took less than that
 * was moved to a better path than its first. */
static SimTime
ideal_for(const Network *network, const Flow *flow, int64_t (*bytes_of)(const QpTable *, uint32_t),
          SimTime took)
{
    int64_t bytes[MOST_QPS];

    for (uint32_t i = 0; i < flow->message_count; i++)
        bytes[i] = bytes_of(&network->qp_table, flow->first_message + i);

    SimTime ideal = ideal_time(network, flow, bytes);
    return took >= ideal ? ideal : spread_least_time_anywhere(network, flow, bytes);
}

/* The sender saw all its own waits, so what remains of the excess was spent in the network by the
 * last packet and its ACK. Where the path is slower than the sender, some of those waits are part
 * of the ideal time, and all are scaled down alike. */
static void
split_delay(const Run *run, uint32_t message, SimTime excess, SimTime *delays)
{
    const QpTable *qp_table = &run->network->qp_table;
    const MessageState *state = &qp_table->messages[message];
    const Receiver *receiver =
        &qp_table->receivers[qp_table->workload->messages.items[message].connection];
    SimTime seen = 0;
    SimTime left = excess;

    for (unsigned kind = 0; kind < DELAY_KINDS; kind++)
        seen += state->waits[kind];
    for (unsigned kind = 0; kind < DELAY_KINDS; kind++) {
        delays[kind] = seen > excess ? (SimTime)((__int128)state->waits[kind] * excess / seen)
                                     : state->waits[kind];
        left -= delays[kind];
    }
    SimTime paused = MIN(state->last_packet_paused + NS(receiver->last_paused_ns), left);
    delays[DELAY_PAUSE] += paused;
    delays[DELAY_QUEUEING] += left - paused;
}

FlowResult
flow_result(const Run *run, const Flow *flow)
{
    FlowResult result = flow_counts(run->network, flow);
    uint32_t slowest = flow->first_message;
    SimTime ended = 0;

    for (uint32_t i = flow->first_message; i < flow->first_message + flow->message_count; i++) {
        SimTime time = 0;
        FlowStatus status = message_status(run, i, &time);
        result.status = result.status == FLOW_FAILED || status == FLOW_FAILED
                            ? FLOW_FAILED
                            : MAX(result.status, status);
        slowest = time > ended ? i : slowest;
        ended = MAX(ended, time);
    }
    bool finished = result.status == FLOW_FINISHED;
    result.ideal =
        ideal_for(run->network, flow, message_bytes, finished ? ended - result.start : TIME_NEVER);
    if (result.start == TIME_NEVER) {
        result.start = flow->start;
        return result;
    }

    result.elapsed = ended - result.start;
    SimTime due = finished ? result.ideal
                           : ideal_for(run->network, flow, qp_table_delivered_bytes, TIME_NEVER);
    split_delay(run, slowest, MAX(result.elapsed - due, 0), result.delays);
    return result;
}

static char *
obstacle_at_port(const Run *run, PortId port, unsigned priority, PathKind kind)
{
    const Network *network = run->network;
    const PortDetail *hop = network_port(network, port)->detail;

    if (!hop->up)
        return g_strdup_printf("the link of %s:%u is down", PORT_NAME(network, port));
    if (hop->inactive)
        return g_strdup_printf("no subnet manager has activated %s:%u", PORT_NAME(network, port));
    if (priority == LANE_DROP)
        return g_strdup_printf("sl_to_vl of %s:%u drops its service level",
                               PORT_NAME(network, port));
    if (port_timer(network_port(network, port), priority)->until <= run->end)
        return NULL;
    return g_strdup_printf(network->subnet != NULL ? "%s:%u has no credit in lane %u from %s:%u%s"
                                                   : "%s:%u is paused in priority %u by %s:%u%s",
                           PORT_NAME(network, port), priority,
                           PORT_NAME(network, network_peer(network, port)),
                           kind == PATH_DATA ? "" : " on the way back");
}

/* Why a path that has come as far as `node` does not arrive. */
static char *
obstacle_in_routes(const Run *run, const Connection *connection, PathKind kind, uint32_t node)
{
    const Switch *sw = network_switch(run->network, node);
    uint32_t dst = kind == PATH_DATA ? connection->dst : connection->src;
    bool dead_end = false;

    if (sw == NULL)
        return g_strdup_printf("%s gets the packets for %s",
                               scenario_node_name(run->scenario, node),
                               scenario_node_name(run->scenario, dst));
    if (run->network->subnet != NULL) {
        uint16_t lid = kind == PATH_DATA ? connection->source_port : connection->reply_lid;
        dead_end = agent_port(&sw->node, agent_lookup(sw->node.agent, lid)) == NULL;
    } else {
        dead_end = router_group(&sw->router, dst).count == 0;
    }
    return g_strdup_printf(dead_end ? "%s has no route to %s" : "the route from %s to %s loops",
                           scenario_node_name(run->scenario, node),
                           scenario_node_name(run->scenario, dst));
}

/* The first thing in the way of a connection's data, or of its ACKs. */
static char *
find_obstacle(const Run *run, uint32_t index)
{
    const Network *network = run->network;
    const Connection *connection = &network->qp_table.workload->connections.items[index];
    const FlowProfile *profile = connection->profile;
    PortId port = {connection->src, network->qp_table.senders[index].port};
    unsigned priority = (unsigned)profile->priority;
    char *obstacle = NULL;
    Path path = {0};

    for (PathKind kind = PATH_DATA; obstacle == NULL && kind <= PATH_REPLIES; kind++) {
        bool whole = path_trace(network, connection, kind, port, &path);
        for (uint32_t i = 0; obstacle == NULL && i < path.count; i++) {
            port = path.items[i];
            if (network->subnet != NULL)
                priority = path_priority_at(network_port(network, port), profile);
            obstacle = obstacle_at_port(run, port, priority, kind);
        }
        port = network_peer(network, port);
        if (obstacle == NULL && !whole)
            obstacle = obstacle_in_routes(run, connection, kind, port.node);
        if (profile->transport == TRANSPORT_UDP)
            break;
        priority =
            profile->ack.priority != SETTING_AUTO ? (unsigned)profile->ack.priority : priority;
    }
    g_free(path.items);
    return obstacle;
}

/* A port on the connection's way that is busy with a strict priority above its own. */
static char *
find_starvation(const Run *run, uint32_t index)
{
    const Network *network = run->network;
    const Connection *connection = &network->qp_table.workload->connections.items[index];
    unsigned priority = (unsigned)connection->profile->priority;
    char *reason = NULL;
    Path path = {0};

    path_trace(network, connection, PATH_DATA,
               (PortId){connection->src, network->qp_table.senders[index].port}, &path);
    for (uint32_t i = 0; reason == NULL && i < path.count; i++) {
        const Port *hop = network_port(network, path.items[i]);
        const EtsConfig *ets = &hop->config->ets;
        if (hop->free_at >= run->end && hop->sending < PRIORITIES && hop->sending != priority &&
            (hop->backlog & 1U << priority) &&
            ets->tc_tsa[ets->prio_to_tc[hop->sending]] != TSA_ETS)
            reason = g_strdup_printf("blocked: %s:%u is taken up by priority %u",
                                     PORT_NAME(network, path.items[i]), (unsigned)hop->sending);
    }
    g_free(path.items);
    return reason;
}

static char *
explain_unfinished(const Run *run, const Flow *flow, bool failed)
{
    const QpTable *qp_table = &run->network->qp_table;
    uint32_t message = flow->first_message;

    while (message + 1 < flow->first_message + flow->message_count &&
           qp_table->messages[message].status == MESSAGE_DONE)
        message++;
    uint32_t connection = qp_table->workload->messages.items[message].connection;
    const Sender *sender = &qp_table->senders[connection];
    const RecoveryConfig *recovery = &sender->profile->recovery;
    if (!failed && (run->outcome == OUTCOME_TIME_LIMIT || run->outcome == OUTCOME_INTERRUPTED))
        return g_strdup(run->outcome == OUTCOME_TIME_LIMIT ? "still running at the time limit"
                                                           : "still running when interrupted");

    g_autofree char *obstacle = find_obstacle(run, connection);
    if (failed)
        return g_strdup_printf("failed: no progress after %d retries%s%s", (int)sender->retries,
                               obstacle != NULL ? "; " : "", obstacle != NULL ? obstacle : "");
    if (obstacle != NULL)
        return g_strconcat("blocked: ", obstacle, NULL);
    if (stall_is_livelocked(run->network, connection))
        return g_strdup("blocked: it is sent back after each loss and gets no further");

    char *starvation = find_starvation(run, connection);
    if (starvation != NULL)
        return starvation;
    if (recovery->timeout == SETTING_OFF && sender->acked_psn < sender->fresh_psn)
        return g_strdup("blocked: it waits for an ACK and has no retransmission timer");
    return g_strdup("still running when the run ended");
}

static bool
is_held(const Run *run, const Flow *flow)
{
    const QpTable *qp_table = &run->network->qp_table;
    return qp_table->messages[flow->first_message].fired > 0 &&
           qp_table->messages[flow->first_message].fired ==
               qp_table->workload->messages.items[flow->first_message].needs;
}

char *
flow_status_text(const Run *run, const Flow *flow, const FlowResult *result)
{
    switch (result->status) {
    case FLOW_FINISHED:
        return g_strdup("finished");
    case FLOW_STOPPED:
        return g_strdup("stopped before its last byte");
    case FLOW_LOST_DATA:
        return g_strdup("lost datagrams");
    case FLOW_NOT_STARTED:
        if (is_held(run, flow))
            return g_strdup("not started: a cordon held it back");
        return g_strdup(flow->start != TIME_NEVER && flow->start >= run->end
                            ? "not started: the run ended first"
                            : "not started: it waits on flows that did not finish");
    default:
        return explain_unfinished(run, flow, result->status == FLOW_FAILED);
    }
}

char *
flow_label(const Scenario *scenario, const Flow *flow)
{
    const Connection *connection = scenario_flow_connection(scenario, flow);
    return g_strdup_printf("%s (%s to %s)", scenario_flow_name(scenario, flow),
                           scenario_node_name(scenario, connection->src),
                           scenario_node_name(scenario, connection->dst));
}

char *
connections_label(const Scenario *scenario, const uint32_t *connections, size_t count)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GString *text = g_string_new(NULL);
    const Flow *firsts[MOST_GROUPS_NAMED];
    unsigned counts[MOST_GROUPS_NAMED + 1] = {0};
    unsigned groups = 0;

    for (size_t i = 0; i < count; i++) {
        const Flow *flow = scenario_connection_flow(scenario, connections[i]);
        unsigned slot = 0;
        while (slot < groups && firsts[slot]->group != flow->group)
            slot++;
        if (slot == groups && groups < MOST_GROUPS_NAMED)
            firsts[groups++] = flow;
        counts[slot] += g_hash_table_add(seen, (void *)flow);
    }
    for (unsigned slot = 0; slot < groups; slot++) {
        g_autofree char *one = flow_label(scenario, firsts[slot]);
        g_string_append(text, slot > 0 ? ", " : "");
        if (counts[slot] == 1)
            g_string_append(text, one);
        else
            g_string_append_printf(text, "%s (%u flows)",
                                   scenario_flow_name(scenario, firsts[slot]), counts[slot]);
    }
    if (counts[MOST_GROUPS_NAMED] > 0)
        g_string_append_printf(text, " and %u more", counts[MOST_GROUPS_NAMED]);
    return g_string_free(text, FALSE);
}

JobResult
job_result(const Run *run, const Job *job)
{
    JobResult result = {.finished = true, .start = TIME_NEVER};
    SimTime end = 0;

    for (uint32_t i = job->first_flow; i < job->first_flow + job->flow_count; i++) {
        const MessageState *state =
            &run->network->qp_table.messages[run->scenario->flows.items[i].first_message];
        result.finished = result.finished && state->status == MESSAGE_DONE;
        end = MAX(end, state->ended_at);
        if (state->status != MESSAGE_WAITING)
            result.start = MIN(result.start, state->released_at);
    }
    if (!result.finished)
        return result;

    result.time = end - result.start;
    result.iteration_time =
        MAX((result.time - (job->iterations - 1) * job->compute) / job->iterations, 1);
    result.algorithm_bps =
        (double)job->bytes * (double)BYTE_PICOSECONDS / (double)result.iteration_time;
    result.bus_bps = result.algorithm_bps * job->bus_factor;
    return result;
}
