/* The tables over time: samples of queues, events, and traces of flows. */
#include "sim/results/files/writers.h"

#include "sim/results/files/merge.h"
#include "sim/results/flow_text.h"

#include <math.h>

static SimTime
sample_time(const void *data, uint32_t node, uint32_t index)
{
    const Results *results = data;
    const NodeSeries *own = &results->series->nodes[node];

    if (index == own->samples.count ||
        own->samples.items[index].time - own->interval >= results->end)
        return TIME_NEVER;
    return MIN(own->samples.items[index].time, results->end);
}

static uint64_t
mean_link_rate(const PortRow *port, SimTime from, SimTime until)
{
    if (port->rates == NULL)
        return (uint64_t)port->nominal_bps;
    return (uint64_t)llround(port_row_capacity(port, from, until) * (double)BYTE_PICOSECONDS /
                             (double)(until - from));
}

static void
write_sample(const void *data, uint32_t node, uint32_t index, void *output)
{
    const Results *results = data;
    const NodeSeries *own = &results->series->nodes[node];
    const Sample *sample = &own->samples.items[index];
    uint32_t ports = results->nodes[node].port_count;
    SimTime time = MIN(sample->time, results->end);
    SimTime span = time - (sample->time - own->interval);

    csv_time(output, time);
    csv_port(output, results, (PortId){node, sample->queue % ports});
    csv_count(output, sample->queue / ports);
    csv_count(output, sample->depth);
    csv_count(output, (uint64_t)llround(MAX(sample->wire_bytes, 0) * (double)BYTE_PICOSECONDS /
                                        (double)span));
    csv_time(output, MIN(sample->paused, span));
    csv_time(output, span);
    csv_count(output, sample->held);
    csv_count(output, mean_link_rate(results_port(results, (PortId){node, sample->queue % ports}),
                                     time - span, time));
    csv_end_row(output);
}

void
write_series(const Results *results, Output *output)
{
    csv_headings(
        output,
        "time_ns,node,port,priority,queue_bytes,tx_rate_bps,paused_ns,interval_ns,ingress_bytes,"
        "link_rate_bps");
    csv_end_row(output);
    merge_by_time(results, results->graph->node_count, sample_time, write_sample, output);
}

static SimTime
event_time(const void *data, uint32_t node, uint32_t index)
{
    const Journal *journal = ((const Results *)data)->nodes[node].journal;
    return index < journal->events.count ? journal->events.items[index].time : TIME_NEVER;
}

static void
write_event(const void *data, uint32_t node, uint32_t index, void *output)
{
    const Results *results = data;
    const Scenario *scenario = results->scenario;
    const Event *event = &results->nodes[node].journal->events.items[index];
    bool of_link = event->kind == EVENT_LINK_DOWN || event->kind == EVENT_LINK_UP ||
                   event->kind == EVENT_LINK_RATE;

    csv_time(output, event->time);
    csv_port(output, results, (PortId){node, event->port});
    if (!of_link)
        csv_count(output, event->priority);
    csv_empty(output, of_link);
    csv_text(output, event_kind_names[event->kind]);
    if (event->kind == EVENT_PAUSE_SENT)
        csv_count(output, event->detail);
    else if (event->kind == EVENT_LINK_RATE)
        csv_count(output, (uint64_t)port_row_rate(
                              results_port(results, (PortId){node, event->port}), event->time));
    else
        csv_text(output, event->kind == EVENT_DROP ? drop_cause_names[event->detail] : "");
    if ((event->kind == EVENT_DROP || event->kind == EVENT_TIMEOUT ||
         event->kind == EVENT_FLOW_FAILED) &&
        event->connection != NO_CONNECTION)
        csv_text(output, connection_name(scenario, event->connection));
    else
        csv_empty(output, 1);
    csv_end_row(output);
}

void
write_events(const Results *results, Output *output)
{
    csv_headings(output, "time_ns,node,port,priority,event,detail,flow");
    csv_end_row(output);
    merge_by_time(results, results->graph->node_count, event_time, write_event, output);
}

typedef struct {
    const Results *results;
    GPtrArray *variables; /* the names of all that any traced sender has */
} Traces;

static SimTime
point_time(const void *data, uint32_t connection, uint32_t index)
{
    const SenderWatch *watch = qp_row(((const Traces *)data)->results->flows, connection).watch;
    return watch != NULL && index < watch->points.count ? watch->points.items[index].time
                                                        : TIME_NEVER;
}

static void
write_point(const void *data, uint32_t index, uint32_t point_index, void *output)
{
    const Traces *traces = data;
    const Scenario *scenario = traces->results->scenario;
    QpRow qp = qp_row(traces->results->flows, index);
    const Connection *connection = qp.connection;
    const CcVariable *own = connection->profile->cc->ops->variables;
    const TracePoint *point = &qp.watch->points.items[point_index];

    csv_time(output, point->time);
    csv_text(output, connection_name(scenario, index));
    csv_text(output, scenario_node_name(scenario, connection->src));
    csv_text(output, scenario_node_name(scenario, connection->dst));
    csv_count(output, index);
    csv_count(output, (uint64_t)llround(point->rate_bps));
    if (point->window_bytes > 0)
        csv_count(output, (uint64_t)llround(point->window_bytes));
    csv_empty(output, point->window_bytes == 0);
    if (point->rtt > 0)
        csv_time(output, point->rtt);
    csv_empty(output, point->rtt == 0);
    for (unsigned column = 0; column < traces->variables->len; column++) {
        unsigned i = 0;
        while (i < CC_MAX_VARIABLES &&
               g_strcmp0(own[i].name, traces->variables->pdata[column]) != 0)
            i++;
        if (i < CC_MAX_VARIABLES)
            csv_real(output, "%.12g", point->variables[i]);
        csv_empty(output, i == CC_MAX_VARIABLES);
    }
    csv_end_row(output);
}

void
write_trace(const Results *results, Output *output)
{
    uint32_t connections = qp_count(results->scenario);
    g_autoptr(GPtrArray) variables = g_ptr_array_new();

    csv_headings(output, "time_ns,flow,src,dst,qp,rate_bps,window_bytes,rtt_ns");
    for (uint32_t index = 0; index < connections; index++) {
        QpRow qp = qp_row(results->flows, index);
        const CcVariable *own = qp.connection->profile->cc->ops->variables;
        bool traced = qp.watch != NULL && qp.watch->point_cap > 0;
        for (unsigned i = 0; traced && i < CC_MAX_VARIABLES && own[i].name != NULL; i++) {
            if (g_ptr_array_find_with_equal_func(variables, own[i].name, g_str_equal, NULL))
                continue;
            g_ptr_array_add(variables, (char *)own[i].name);
            csv_text(output, own[i].name);
        }
    }
    csv_end_row(output);
    merge_by_time(&(Traces){results, variables}, connections, point_time, write_point, output);
}
