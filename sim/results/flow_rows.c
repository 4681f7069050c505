#include "sim/results/flow_rows.h"

#include "sim/control/stall.h"
#include "sim/network/ideal.h"
#include "sim/network/spread.h"

enum {
    LEAST_FLOWS_IN_MEMORY = 1024
};

struct FlowRows {
    const Run *run;
    Spool *collected; /* NULL during the run */
    FlowTotals totals;
    JobRow *jobs;
};

uint32_t
flow_count(const Scenario *scenario)
{
    return scenario->flows.count;
}

FlowPlan
flow_plan(const Scenario *scenario, uint32_t id)
{
    const Flow *flow = &scenario->flows.items[id];
    const Connection *connection = scenario_flow_connection(scenario, flow);

    return (FlowPlan){
        .id = id,
        .group = flow->group,
        .src = connection->src,
        .dst = connection->dst,
        .connection = flow_connection(scenario, id, 0),
        .connection_count = (uint16_t)flow->message_count,
        .tag = flow->tag,
        .bytes = scenario_flow_bytes(scenario, flow),
        .start = flow->start,
    };
}

uint32_t
flow_group(const Scenario *scenario, uint32_t id)
{
    return scenario->flows.items[id].group;
}

uint32_t
flow_connection(const Scenario *scenario, uint32_t id, uint32_t part)
{
    return scenario->workload.messages.items[scenario->flows.items[id].first_message + part]
        .connection;
}

uint32_t
connection_first_flow(const Scenario *scenario, uint32_t connection)
{
    return (uint32_t)(scenario_connection_flow(scenario, connection) - scenario->flows.items);
}

bool
flows_have_dependencies(const Scenario *scenario)
{
    return scenario->workload.triggers.count > 0;
}

uint32_t
flows_planned_from(const Scenario *scenario, SimTime time)
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < scenario->flows.count; i++)
        count +=
            scenario->flows.items[i].start != TIME_NEVER && scenario->flows.items[i].start >= time;
    return count;
}

uint32_t
flows_done(const Network *network)
{
    const Scenario *scenario = network->scenario;
    uint32_t done = 0;

    for (uint32_t i = 0; i < scenario->flows.count; i++)
        done += network->qp_table.messages[scenario->flows.items[i].first_message].status ==
                MESSAGE_DONE;
    return done;
}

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

static FlowRow
row_so_far(const Network *network, uint32_t id)
{
    const QpTable *qp_table = &network->qp_table;
    const Flow *flow = &network->scenario->flows.items[id];
    FlowRow row = {flow_plan(network->scenario, id), .start = TIME_NEVER};

    for (uint32_t i = flow->first_message; i < flow->first_message + flow->message_count; i++) {
        const Message *message = &qp_table->workload->messages.items[i];
        const MessageState *state = &qp_table->messages[i];
        const Sender *sender = &qp_table->senders[message->connection];

        row.bytes += message_bytes(qp_table, i);
        row.delivered_bytes += qp_table_delivered_bytes(qp_table, i);
        row.retransmits += state->retransmits;
        row.timeouts += state->timeouts;
        row.cordoned = MAX(row.cordoned, state->cordoned);
        row.notifications += state->notifications;
        add_rtt(&row.rtt, sender->oldest == i ? sender->rtt : state->rtt);
        if (state->status != MESSAGE_WAITING)
            row.start = MIN(row.start, state->released_at);
    }
    return row;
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
        unsigned priority = path_priority_at(hop->config, connection->profile);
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

/* Fills in what explains a flow that did not finish. */
static void
note_hindrances(const QpTable *qp_table, const Flow *flow, FlowRow *row)
{
    const Message *messages = qp_table->workload->messages.items;
    uint32_t message = flow->first_message;
    uint32_t fired = qp_table->messages[message].fired;

    row->is_cordoned =
        row->status == FLOW_NOT_STARTED && fired > 0 && fired == messages[message].needs;
    while (message + 1 < flow->first_message + flow->message_count &&
           qp_table->messages[message].status == MESSAGE_DONE)
        message++;
    row->unfinished_connection = messages[message].connection;
}

static FlowRow
row_at_end(const Run *run, uint32_t id)
{
    const Flow *flow = &run->scenario->flows.items[id];
    FlowRow row = row_so_far(run->network, id);
    uint32_t slowest = flow->first_message;
    SimTime ended = 0;

    for (uint32_t i = flow->first_message; i < flow->first_message + flow->message_count; i++) {
        SimTime time = 0;
        FlowStatus status = message_status(run, i, &time);
        row.status = row.status == FLOW_FAILED || status == FLOW_FAILED ? FLOW_FAILED
                                                                        : MAX(row.status, status);
        slowest = time > ended ? i : slowest;
        ended = MAX(ended, time);
    }
    note_hindrances(&run->network->qp_table, flow, &row);

    bool finished = row.status == FLOW_FINISHED;
    row.ideal =
        ideal_for(run->network, flow, message_bytes, finished ? ended - row.start : TIME_NEVER);
    if (row.start == TIME_NEVER) {
        row.start = flow->start;
        return row;
    }

    row.elapsed = ended - row.start;
    SimTime due =
        finished ? row.ideal : ideal_for(run->network, flow, qp_table_delivered_bytes, TIME_NEVER);
    split_delay(run, slowest, MAX(row.elapsed - due, 0), row.delays);
    return row;
}

static JobRow
job_at_end(const Run *run, const Job *job)
{
    JobRow row = {.finished = true, .start = TIME_NEVER};
    SimTime end = 0;

    for (uint32_t i = job->first_flow; i < job->first_flow + job->flow_count; i++) {
        const MessageState *state =
            &run->network->qp_table.messages[run->scenario->flows.items[i].first_message];
        row.finished = row.finished && state->status == MESSAGE_DONE;
        end = MAX(end, state->ended_at);
        if (state->status != MESSAGE_WAITING)
            row.start = MIN(row.start, state->released_at);
    }
    if (!row.finished)
        return row;

    row.time = end - row.start;
    row.iteration_time =
        MAX((row.time - (job->iterations - 1) * job->compute) / job->iterations, 1);
    row.algorithm_bps = (double)job->bytes * (double)BYTE_PICOSECONDS / (double)row.iteration_time;
    row.bus_bps = row.algorithm_bps * job->bus_factor;
    return row;
}

FlowRows *
flow_rows_new(const Run *run)
{
    FlowRows *rows = g_new(FlowRows, 1);
    *rows = (FlowRows){run};
    return rows;
}

void
flow_rows_free(FlowRows *rows)
{
    spool_free(rows->collected);
    g_free(rows->jobs);
    g_free(rows);
}

uint64_t
flows_kept_in_memory(const Scenario *scenario)
{
    return (uint64_t)qp_count(scenario) + LEAST_FLOWS_IN_MEMORY;
}

static void
add_to_totals(FlowTotals *totals, const FlowRow *row)
{
    totals->by_status[row->status]++;
    totals->delivered_bytes += row->delivered_bytes;
    totals->retransmits += row->retransmits;
    totals->timeouts += row->timeouts;
    totals->notifications += row->notifications;
}

void
flow_rows_collect(FlowRows *rows)
{
    const Scenario *scenario = rows->run->scenario;

    rows->collected = spool_new(sizeof(FlowRow), flows_kept_in_memory(scenario));
    for (uint32_t id = 0; id < flow_count(scenario); id++) {
        FlowRow row = row_at_end(rows->run, id);
        add_to_totals(&rows->totals, &row);
        spool_append(rows->collected, &row);
    }
    rows->jobs = g_new(JobRow, scenario->jobs.count);
    for (uint32_t i = 0; i < scenario->jobs.count; i++)
        rows->jobs[i] = job_at_end(rows->run, &scenario->jobs.items[i]);
}

FlowTotals
flow_rows_totals(const FlowRows *rows)
{
    g_auto(FlowCursor) cursor = flow_cursor(rows);
    FlowTotals totals = {0};

    if (rows->collected != NULL)
        return rows->totals;
    for (const FlowRow *row; (row = flow_cursor_next(&cursor)) != NULL;)
        add_to_totals(&totals, row);
    return totals;
}

FlowCursor
flow_cursor(const FlowRows *rows)
{
    return (FlowCursor){rows, {rows->collected}};
}

void
flow_cursor_clear(FlowCursor *cursor)
{
    spool_cursor_clear(&cursor->collected);
}

const FlowRow *
flow_cursor_at(FlowCursor *cursor, uint32_t id)
{
    cursor->next = id + 1;
    if (cursor->collected.spool != NULL)
        return spool_cursor_at(&cursor->collected, id);
    cursor->row = row_so_far(cursor->rows->run->network, id);
    return &cursor->row;
}

const FlowRow *
flow_cursor_next(FlowCursor *cursor)
{
    return cursor->next < flow_count(cursor->rows->run->scenario)
               ? flow_cursor_at(cursor, cursor->next)
               : NULL;
}

uint32_t
qp_count(const Scenario *scenario)
{
    return scenario->workload.connections.count;
}

QpRow
qp_row(const FlowRows *rows, uint32_t connection)
{
    const QpTable *qp_table = &rows->run->network->qp_table;
    const Sender *sender = &qp_table->senders[connection];

    return (QpRow){
        .connection = &qp_table->workload->connections.items[connection],
        .watch = sender->watch,
        .port = sender->port,
        .retries = sender->retries,
        .started = sender->started,
        .was_slowed = sender->was_slowed,
        .has_cc_window = sender->started && sender->cc->window_bytes > 0,
        .has_own_rate_only =
            sender->is_capped && !sender->was_slowed && sender->window == UINT32_MAX,
        .awaits_ack = sender->acked_psn < sender->fresh_psn,
    };
}

bool
qp_lost_time_to_pauses(const FlowRows *rows, uint32_t connection)
{
    const QpTable *qp_table = &rows->run->network->qp_table;
    const Workload *workload = qp_table->workload;

    for (uint32_t i = workload->connections.items[connection].first_message; i != NO_MESSAGE;
         i = workload->messages.items[i].next)
        if (qp_table->messages[i].waits[DELAY_PAUSE] + qp_table->messages[i].last_packet_paused >
                0 ||
            qp_table->messages[i].status == MESSAGE_RELEASED)
            return true;
    return qp_table->receivers[connection].last_paused_ns > 0;
}

bool
qp_is_livelocked(const FlowRows *rows, uint32_t connection)
{
    return stall_is_livelocked(rows->run->network, connection);
}

JobRow
job_row(const FlowRows *rows, uint32_t job)
{
    return rows->jobs[job];
}
