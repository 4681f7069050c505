#include "sim/diagnose/findings.h"

#include "sim/results/flow_text.h"

#define NOTABLE_SLOWDOWN 1.1
#define NOTABLE_SHARE 0.005

/* The time that a flow lost against its user's will. Keeping to its own `rate` is no loss, and
 * datagrams that never arrive were not delayed. */
static SimTime
unwanted_delay(const Results *results, FlowRow *flow)
{
    QpRow qp = qp_row(results->flows, flow->plan.connection);
    SimTime delay = 0;

    if (qp.has_own_rate_only)
        flow->delays[DELAY_RATE_LIMIT] = 0;
    if (!profile_is_reliable(qp.connection->profile) && flow->status != FLOW_FINISHED)
        flow->delays[DELAY_QUEUEING] = 0;
    for (unsigned kind = 0; kind < DELAY_KINDS; kind++)
        delay += flow->delays[kind];
    return delay;
}

static void
find_slowest_flow(const Results *results, GPtrArray *findings)
{
    static const char *const causes[DELAY_KINDS] = {"queueing", "pauses",
                                                    "its rate limit or window", "loss recovery"};
    static const char *const keys[DELAY_KINDS] = {"queueing_ns", "pause_ns", "rate_limit_ns",
                                                  "recovery_ns"};
    g_auto(FlowCursor) cursor = flow_cursor(results->flows);
    FlowRow worst = {0};
    SimTime most = 0;

    for (const FlowRow *row; (row = flow_cursor_next(&cursor)) != NULL;) {
        FlowRow flow = *row;
        SimTime delay = unwanted_delay(results, &flow);
        if (delay > most &&
            (double)flow.elapsed > NOTABLE_SLOWDOWN * (double)(flow.elapsed - delay)) {
            worst = flow;
            most = delay;
        }
    }
    if (most == 0)
        return;

    g_autofree char *label = flow_label(results->scenario, worst.plan.id);
    g_autoptr(GString) parts = g_string_new(NULL);
    for (unsigned kind = 0; kind < DELAY_KINDS; kind++)
        if ((double)worst.delays[kind] >= NOTABLE_SHARE * (double)most)
            g_string_append_printf(parts, "%s%s to %s", parts->len > 0 ? ", " : "",
                                   ABOUT(UNIT_TIME, worst.delays[kind]), causes[kind]);
    Finding *finding = findings_add(findings, FINDING_DELAYED_FLOW,
                                    "The most delayed flow, %s, %s %s. It lost %s.", label,
                                    worst.status == FLOW_FINISHED ? "took" : "ran for",
                                    ABOUT(UNIT_TIME, worst.elapsed), parts->str);
    finding_at_node(finding, results->scenario, worst.plan.src);
    finding_at_node(finding, results->scenario, worst.plan.dst);
    finding_time(finding, "elapsed_ns", worst.elapsed);
    for (unsigned kind = 0; kind < DELAY_KINDS; kind++)
        finding_time(finding, keys[kind], worst.delays[kind]);
    finding->cost = (Cost){most, (double)most / (double)worst.elapsed};
}

static void
find_no_pause(const Results *results, GPtrArray *findings)
{
    PortId fullest = {GRAPH_NONE};
    unsigned its_priority = 0;
    uint32_t peak = 0;

    if (results_counter(results, COUNTER_PFC_PAUSE_SENT) > 0)
        return;
    for (PortId port = NETWORK_FIRST_PORT; results_next_port(results, &port);) {
        FOR_EACH_PRIORITY (priority, results_port(results, port)->config->lossless) {
            uint32_t held = results_queue(results, port, priority)->peak_held_bytes;
            if (results_is_switch(results, port.node) && held > peak) {
                fullest = port;
                its_priority = priority;
                peak = held;
            }
        }
    }
    if (fullest.node == GRAPH_NONE)
        return;

    const PortConfig *config = results_port(results, fullest)->config;
    findings_add(findings, FINDING_NOTE,
                 "PFC never paused: the peak occupancy of an ingress port was %s (%s:%u, priority "
                 "%u), and its XOFF is %s%s.",
                 ABOUT(UNIT_SIZE, peak), PORT_NAME(results, fullest), its_priority,
                 config->pfc.xoff != SETTING_AUTO ? "" : "dynamic, at most ",
                 ABOUT(UNIT_SIZE, lone_pause_level(&results->nodes[fullest.node], config)));
}

static void
find_idle_control(const Results *results, const CcOps *ops, GPtrArray *findings)
{
    bool used = false;
    bool slowed = false;
    bool capable = false;
    bool windowed = false;

    for (uint32_t i = 0; i < qp_count(results->scenario); i++) {
        QpRow qp = qp_row(results->flows, i);
        if (!qp.started || qp.connection->profile->cc->ops != ops)
            continue;
        used = true;
        slowed = slowed || qp.was_slowed;
        windowed = windowed || qp.has_cc_window;
        capable = capable || (qp.connection->profile->tos & ECN_MASK) != ECN_NOT_ECT;
    }
    if (!used || (ops->on_ack == NULL && ops->on_cnp == NULL))
        return;

    bool marked = results_counter(results, COUNTER_ECN_MARKED) > 0;
    if (!slowed)
        findings_add(findings, FINDING_NO_EFFECT, "Congestion control %s %s: %sno rate was cut%s.",
                     ops->name, windowed ? "did no more than keep its window" : "had no effect",
                     marked ? "" : "nothing was marked and ",
                     ops->uses_marks && !capable ? "; the flows' ToS is not ECN-capable" : "");
    else if (!marked &&
             results_peak_queue_bytes(results) <= 2 * results->scenario->largest_frame_bytes)
        findings_add(
            findings, FINDING_NO_EFFECT,
            "Congestion control %s met no queue: nothing was marked and no rate was cut for "
            "congestion. It held its flows below line rate to meet its own target.",
            ops->name);
}

static void
find_cut_recordings(const Results *results, GPtrArray *findings)
{
    uint64_t events = 0;
    uint64_t frames = 0;
    SimTime interval = 0;

    for (uint32_t id = 0; id < results->graph->node_count; id++) {
        events += results->nodes[id].journal->left_out;
        interval = MAX(interval, results->series->nodes[id].interval);
    }
    for (unsigned i = 0; i < results->scenario->captured->len; i++)
        frames += results->captures[i].left_out;
    if (events > 0)
        findings_add(findings, FINDING_RECORDING_CUT,
                     "events.csv leaves out %" G_GUINT64_FORMAT
                     " later events; raise record.event_rows "
                     "to keep them. The counters are whole.",
                     events);
    if (frames > 0)
        findings_add(findings, FINDING_RECORDING_CUT,
                     "capture.pcapng leaves out %" G_GUINT64_FORMAT " later frames; raise "
                     "record.pcap_frames to keep them.",
                     frames);
    if (results->scenario->top.record.interval != SETTING_AUTO &&
        interval > results->series->first_interval)
        findings_add(
            findings, FINDING_RECORDING_CUT,
            "series.csv has intervals of up to %s, not %s; raise record.series_rows to keep all.",
            units_format(UNIT_TIME, interval).text,
            units_format(UNIT_TIME, results->series->first_interval).text);
}

GPtrArray *
findings_of(const Results *results)
{
    GPtrArray *findings = findings_new();

    find_trouble(results, findings);
    find_pause_roots(results, findings);
    find_slowest_flow(results, findings);
    if (results->subnet != NULL)
        find_management(results, findings);
    else
        find_markings(results->network, findings, NULL);
    find_refused_updates(results->scenario, findings);
    find_update_cost(results, findings);
    find_unsupported_rules(results, findings);
    find_unused_rules(results, findings);
    find_buffer_faults(results, findings);
    find_no_pause(results, findings);
    for (const CcOps *const *ops = cc_algorithms; *ops != NULL; ops++)
        find_idle_control(results, *ops, findings);
    findings_add_notes(findings, results->scenario->notes);
    findings_add_notes(findings, results->notes);
    find_idle_settings(results, findings);
    find_cut_recordings(results, findings);
    findings_sort(findings);
    return findings;
}
