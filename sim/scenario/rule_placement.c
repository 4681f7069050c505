#include "sim/scenario/rule_placement.h"

#include "models/rules/table.h"
#include "sim/scenario/inventory.h"
#include "sim/scenario/selector.h"

#include <string.h>

typedef struct {
    Scenario *scenario;
    GHashTable *names; /* of the rules so far */
    uint32_t *counts;  /* by port */
} Placer;

bool
placement_check(const Scenario *scenario, const ConfiguredRule *configured, uint32_t node,
                GError **error)
{
    return scenario->switches[node] == NULL || configured->rule->fate.queue < PRIORITIES ||
           fail_at(error, configured->place, "a switch has queues 0 to 7, and no queue %d",
                   configured->rule->fate.queue);
}

static void
add(Scenario *scenario, Placement placement)
{
    rule_ref(placement.rule);
    *vector_add(&scenario->placements) = placement;
    scenario->inspects = true;
}

void
placement_announce(Scenario *scenario, Rule *rule, PortId port)
{
    for (uint32_t i = 0; i < scenario->placements.count; i++) {
        const Placement *known = &scenario->placements.items[i];
        if (port_id_equal(known->port, port) && known->pod == NULL &&
            strcmp(known->rule->name, rule->name) == 0)
            return;
    }
    add(scenario, (Placement){rule, port, .comes_later = true});
}

void
placements_free(Scenario *scenario)
{
    for (uint32_t i = 0; i < scenario->placements.count; i++)
        rule_unref(scenario->placements.items[i].rule);
    g_free(scenario->placements.items);
}

static bool
place(Placer *placer, const ConfiguredRule *configured, PortId port, const Interface *target,
      GError **error)
{
    Scenario *scenario = placer->scenario;
    Rule *rule = configured->rule;

    if (!selector_check_port(scenario->graph, port, configured->place, error) ||
        !placement_check(scenario, configured, port.node, error))
        return false;
    if (++placer->counts[scenario->first_port[port.node] + port.port] > MOST_RULES)
        return fail_at(error, configured->place, "%s:%u has more than the limit of %d rules",
                       scenario_node_name(scenario, port.node), port.port, MOST_RULES);
    add(scenario, (Placement){rule, port, target != NULL ? target->pod : NULL,
                              target != NULL ? (int)target->vf : rule->fate.function});
    return true;
}

static uint32_t
find_node(const Scenario *scenario, const char *name)
{
    for (uint32_t id = 0; scenario->inventories != NULL && id < scenario->graph->node_count; id++)
        if (scenario->inventories[id] != NULL &&
            strcmp(doc_get(scenario->inventories[id]->labels, HOSTNAME_LABEL)->text, name) == 0)
            return id;
    return graph_find(scenario->graph, name);
}

static bool
place_on_node(Placer *placer, const ConfiguredRule *configured, GError **error)
{
    uint32_t node = find_node(placer->scenario, configured->config);

    if (node != GRAPH_NONE)
        return place(placer, configured, (PortId){node, (uint32_t)configured->port}, NULL, error);
    scenario_note(placer->scenario,
                  "The NodeFlowConfig \"%s\" had no effect: no node has that name. Rename one, or "
                  "give a host the label %s: %s.",
                  configured->config, HOSTNAME_LABEL, configured->config);
    return true;
}

/* A rule that steers to no pod goes once on each port where a selected pod has an interface. */
static bool
place_for_pod(Placer *placer, const ConfiguredRule *configured, uint32_t host, const Pod *pod,
              bool *done, GError **error)
{
    const Inventory *inventory = inventory_peek(placer->scenario, host);
    const char *wanted = configured->pod_interface;
    bool found = false;

    for (uint32_t i = 0; i < inventory->interfaces.count; i++) {
        const Interface *interface = &inventory->interfaces.items[i];
        if (g_strcmp0(interface->pod, pod->name) != 0 ||
            (wanted != NULL && strcmp(interface->name + strlen(pod->name) + 1, wanted) != 0))
            continue;
        found = true;
        if (!done[interface->port] &&
            !place(placer, configured, (PortId){host, (uint32_t)interface->port},
                   wanted != NULL ? interface : NULL, error))
            return false;
        done[interface->port] = wanted == NULL;
    }
    if (!found)
        scenario_note(placer->scenario,
                      "The rule %s had no effect for the pod %s, which has no interface%s%s.",
                      configured->rule->name, pod->name, wanted != NULL ? " " : "",
                      wanted != NULL ? wanted : "");
    return true;
}

static bool
place_for_pods(Placer *placer, const ConfiguredRule *configured, GError **error)
{
    const Graph *graph = placer->scenario->graph;
    bool selects = false;

    for (uint32_t host = 0; configured->pod_selector != NULL && host < graph->node_count; host++) {
        const Inventory *inventory = inventory_peek(placer->scenario, host);
        g_autofree bool *done = g_new0(bool, graph->nodes[host].port_count + 1);
        for (uint32_t i = 0; inventory != NULL && i < inventory->pods.count; i++) {
            const Pod *pod = &inventory->pods.items[i];
            if (!label_selector_matches(configured->pod_selector, pod->labels))
                continue;
            selects = true;
            if (!place_for_pod(placer, configured, host, pod, done, error))
                return false;
        }
    }
    if (!selects)
        scenario_note(placer->scenario,
                      "The ClusterFlowConfig \"%s\" selects no pod, so it had no effect: %s.",
                      configured->config,
                      configured->pod_selector != NULL ? "none has the labels of its podSelector"
                                                       : "it has no podSelector");
    return true;
}

static bool
read_file(Placer *placer, Doc *path, GError **error)
{
    Scenario *scenario = placer->scenario;
    const Source *source = scenario_input(scenario, path, error);
    g_autoptr(GArray) rules =
        source != NULL ? flow_config_read(scenario->document, source, scenario->notes, error)
                       : NULL;

    for (unsigned i = 0; rules != NULL && i < rules->len; i++) {
        const ConfiguredRule *configured = &g_array_index(rules, ConfiguredRule, i);
        if (!g_hash_table_add(placer->names, g_strdup(configured->rule->name)))
            return fail_at(error, configured->place,
                           "there is a configuration named \"%s\" already; put its rules together, "
                           "or rename one",
                           configured->config);
        if (!(configured->of_cluster ? place_for_pods : place_on_node)(placer, configured, error))
            return false;
    }
    return rules != NULL;
}

bool
read_rules(Scenario *scenario, GError **error)
{
    Doc *files = scenario->top.rules;

    if (doc_length(files) == 0)
        return true;
    if (scenario->graph->infiniband)
        return fail_at(error, files->key->place, "rules are for Ethernet");

    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree uint32_t *counts = g_new0(uint32_t, scenario->graph->port_total + 1);
    Placer placer = {scenario, names, counts};
    for (unsigned i = 0; i < doc_length(files); i++)
        if (!read_file(&placer, doc_item(files, i), error))
            return false;
    return true;
}
