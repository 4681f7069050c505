/* Findings about an InfiniBand subnet: its parts, its manager, and loops in its routes. */
#include "sim/diagnose/findings.h"

#include "sim/network/subnet.h"

enum {
    MOST_NAMED = 6
};

/* Marks the ports that are joined to `first` by cables and switches. Returns how many were new. */
static uint32_t
mark_subnet(const Network *network, PortId first, bool *marked)
{
    const Scenario *scenario = network->scenario;
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(PortId));
    uint32_t count = 0;

    g_array_append_val(queue, first);
    for (unsigned turn = 0; turn < queue->len; turn++) {
        PortId port = g_array_index(queue, PortId, turn);
        bool whole = network_switch(network, port.node) != NULL;
        if (marked[scenario->first_port[port.node] + port.port])
            continue;
        for (PortId each = {port.node, whole ? 0 : port.port};
             each.port < (whole ? network->nodes[port.node]->port_count : port.port + 1);
             each.port++) {
            PortId peer = network_peer(network, each);
            marked[scenario->first_port[each.node] + each.port] = true;
            if (peer.node != GRAPH_NONE)
                g_array_append_val(queue, peer);
            count++;
        }
    }
    return count;
}

static char *
name_unmarked(const Network *network, const bool *marked)
{
    GString *text = g_string_new(NULL);
    unsigned count = 0;

    for (PortId port = NETWORK_FIRST_PORT; network_next_port(network, &port);) {
        bool is_switch = network_switch(network, port.node) != NULL;
        if (marked[network->scenario->first_port[port.node] + port.port] ||
            (is_switch && port.port + 1 < network->nodes[port.node]->port_count) ||
            count++ >= MOST_NAMED)
            continue;
        g_string_append_printf(text, "%s%s", count > 1 ? ", " : "",
                               scenario_node_name(network->scenario, port.node));
        if (!is_switch)
            g_string_append_printf(text, ":%u", port.port);
    }
    if (count > MOST_NAMED)
        g_string_append_printf(text, " and %u more", count - MOST_NAMED);
    return g_string_free(text, FALSE);
}

void
find_subnets(const Network *network, GPtrArray *findings)
{
    PortId manager = network->scenario->subnet.manager_port;
    g_autofree bool *marked = g_new0(bool, network->scenario->graph->port_total + 1);
    unsigned subnets = manager.node != GRAPH_NONE && mark_subnet(network, manager, marked) > 0;
    g_autofree char *unreached = name_unmarked(network, marked);

    for (PortId port = NETWORK_FIRST_PORT; network_next_port(network, &port);)
        if (!marked[network->scenario->first_port[port.node] + port.port])
            subnets += mark_subnet(network, port, marked) > 0;
    if (subnets > 1 && manager.node == GRAPH_NONE)
        notes_add(findings,
                  "The fabric is %u subnets, which no switch joins; each has static tables.",
                  subnets);
    else if (subnets > 1)
        notes_add(
            findings,
            "The fabric is %u subnets, which no switch joins. The manager on %s:%u cannot reach "
            "%s, so "
            "those ports stay inactive. Cable the subnets together, or use subnet.manager: static.",
            subnets, PORT_NAME(network, manager), unreached);
}

void
find_credit_loop(const Network *network, GPtrArray *findings)
{
    g_autoptr(GArray) ports = lfts_find_credit_loop(network->subnet->plan);
    g_autofree char *cycle = ports != NULL ? cycle_label(network, ports) : NULL;

    if (cycle != NULL)
        notes_add(findings,
                  "The routes have a credit loop, which can deadlock: %s. Use subnet.routing: "
                  "updn, or ftree on a fat tree.",
                  cycle);
}

static void
describe_sweeps(const Subnet *subnet, uint32_t first, uint32_t end, GString *text)
{
    SimTime times[PHASE_IDLE] = {0};
    uint64_t smps[PHASE_IDLE] = {0};
    const char *comma = "";

    for (uint32_t i = first; i < end; i++) {
        const PhaseRecord *record = &subnet->manager->records.items[i];
        times[record->phase] += record->end - record->start;
        smps[record->phase] += record->smps;
    }
    for (Phase phase = PHASE_POLL; phase < PHASE_IDLE; phase++) {
        if (times[phase] == 0)
            continue;
        g_autofree char *name = g_strdelimit(g_strdup(phase_names[phase]), "_", ' ');
        g_string_append_printf(text, "%s%s %s", comma, name, ABOUT(UNIT_TIME, times[phase]));
        if (smps[phase] > 0)
            g_string_append_printf(text, " (%" G_GUINT64_FORMAT " SMP%s)", smps[phase],
                                   notes_plural(smps[phase]));
        comma = ", ";
    }
}

/* The manager knows nodes only by their GUIDs. */
static char *
with_names(const Graph *graph, const char *message)
{
    GString *text = g_string_new(message);

    for (uint32_t id = 0; id < graph->node_count; id++) {
        g_autofree char *guid =
            g_strdup_printf("%016" G_GINT64_MODIFIER "x", graph_guid(graph, id));
        g_string_replace(text, guid, graph->nodes[id].name, 0);
    }
    return g_string_free(text, FALSE);
}

static bool
came_up(const Subnet *subnet)
{
    for (uint32_t i = 0; i < subnet->bring_up_records; i++)
        if (subnet->manager->records.items[i].phase == PHASE_ACTIVATION)
            return true;
    return false;
}

static void
find_horizon(const Manager *manager, GPtrArray *findings)
{
    const Picture *picture = &manager->installed;

    for (uint32_t i = 0; i < picture->ports.count; i++) {
        const KnownPort *port = &picture->ports.items[i];
        if (port->route.hops == SMP_MAX_HOPS && port->id.port != 0 &&
            graph_peer(picture->graph, port->id).node == GRAPH_NONE) {
            notes_add(findings,
                      "A directed route has at most %d hops, so the manager never found "
                      "what lies further away.",
                      SMP_MAX_HOPS);
            return;
        }
    }
}

void
find_management(const Network *network, GPtrArray *findings)
{
    const Subnet *subnet = network->subnet;
    const Manager *manager = subnet->manager;
    const char *refusal = manager != NULL ? manager->refusal : subnet->refusal;
    g_autoptr(GString) text = g_string_new(NULL);

    find_subnets(network, findings);
    g_autofree char *reason =
        refusal != NULL ? with_names(network->scenario->graph, refusal) : NULL;
    if (reason != NULL)
        notes_add(
            findings,
            "The routing engine refused what was left of the subnet, so the old tables stayed: %s.",
            reason);
    if (manager == NULL)
        return;
    if (manager->spoilt_sweeps > 0)
        notes_add(findings, "Some SMPs of the manager's last sweep were never answered, so the "
                            "subnet may be partly set up.");
    find_horizon(manager, findings);
    describe_sweeps(subnet, 0, subnet->bring_up_records, text);
    notes_add(findings, "The subnet %s in %s, before time 0: %s.",
              came_up(subnet) ? "came up" : "failed to come up", ABOUT(UNIT_TIME, subnet->up_time),
              text->str);
    if (manager->records.count == subnet->bring_up_records)
        return;

    uint32_t later = manager->records.items[manager->records.count - 1].sweep + 1 -
                     manager->records.items[subnet->bring_up_records].sweep;
    g_string_truncate(text, 0);
    describe_sweeps(subnet, subnet->bring_up_records, manager->records.count, text);
    notes_add(findings,
              "The manager heard %" G_GUINT64_FORMAT " trap%s and made %u more sweep%s: %s.",
              manager->traps, notes_plural(manager->traps), later, notes_plural(later), text->str);
}
