#include "sim/results/operator_subjects.h"

#include "sim/results/update_tally.h"
#include "sim/scenario/rule_placement.h"
#include "sim/scenario/selector.h"

#include <string.h>

enum {
    FRAMES,
    BYTES,
    MARKED,
    UPDATES,
    REFUSALS,
    CORDONED,
    HELD,
    INTERRUPTED,
};

/* A rule that was replaced or added again has several entries. */
static double
read_rule(const MetricInput *input, unsigned which)
{
    const Results *results = input->results;
    const Placement *placement = &results->scenario->placements.items[input->item.index];
    const RuleTable *table = results_port(results, input->item.port)->rules;
    uint64_t sum = 0;

    for (uint32_t i = 0; i < table->entries.count; i++) {
        const RuleEntry *entry = &table->entries.items[i];
        if (strcmp(entry->rule->name, placement->rule->name) == 0 && entry->pod == placement->pod)
            sum += which == BYTES ? entry->bytes : entry->hits;
    }
    return (double)sum;
}

static double
read_function(const MetricInput *input, unsigned which)
{
    const RuleTable *table = results_port(input->results, input->item.port)->rules;
    uint64_t sum = 0;

    for (uint32_t i = 0; i < table->deliveries.count; i++) {
        const Delivery *delivery = &table->deliveries.items[i];
        if (delivery->function == (int)input->item.index &&
            (which != MARKED || delivery->mark != RULE_UNSET))
            sum += which == BYTES ? delivery->bytes : delivery->frames;
    }
    return (double)sum;
}

static double
read_host(const MetricInput *input, unsigned which)
{
    UpdateTally tally = updates_tally(input->results, input->item.index);
    const double values[] = {
        [UPDATES] = tally.done,
        [REFUSALS] = tally.refused,
        [CORDONED] = (double)tally.cordoned,
        [HELD] = (double)tally.cost.held.messages,
        [INTERRUPTED] = (double)tally.cost.interrupted,
    };
    return values[which];
}

/* clang-format off */
const Metric rule_metrics[] = {
    {"hits", SHAPE_COUNTER, UNIT_COUNT, "Frames that it applied to.", read_rule, FRAMES},
    {"bytes", SHAPE_COUNTER, UNIT_BYTES, "Their bytes, without FCS.", read_rule, BYTES},
    {NULL},
};

const Metric function_metrics[] = {
    {"frames", SHAPE_COUNTER, UNIT_COUNT, "Frames delivered to it, ACKs and CNPs included.",
     read_function, FRAMES},
    {"bytes", SHAPE_COUNTER, UNIT_BYTES, "Their bytes, without FCS.", read_function, BYTES},
    {"marked", SHAPE_COUNTER, UNIT_COUNT, "Those that a MARK action had marked.", read_function, MARKED},
    {NULL},
};

const Metric host_metrics[] = {
    {"updates", SHAPE_COUNTER, UNIT_COUNT, "NIC updates that it has finished.", read_host, UPDATES},
    {"updates_failed", SHAPE_COUNTER, UNIT_COUNT, "Those that left it as it was, for a reason.",
     read_host, REFUSALS},
    {"cordoned_time", SHAPE_COUNTER, UNIT_TIME, "How long it was cordoned.", read_host, CORDONED},
    {"held_messages", SHAPE_COUNTER, UNIT_COUNT, "Messages to or from it that started late for that.",
     read_host, HELD},
    {"interrupted", SHAPE_COUNTER, UNIT_COUNT, "Connections that had data under way as it rebooted.",
     read_host, INTERRUPTED},
    {NULL},
};
/* clang-format on */

static GArray *
select_ports(const Scenario *scenario, const char *selector, Place place, GError **error)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(PortId));
    return selector_add(scenario->graph, selector, place, found, error)
               ? selector_to_ports(scenario->graph, found)
               : NULL;
}

static bool
is_among(const GArray *ports, PortId port)
{
    for (unsigned i = 0; i < ports->len; i++)
        if (port_id_equal(g_array_index(ports, PortId, i), port))
            return true;
    return false;
}

/* NAME, or NAME, PORTS. */
static bool
select_rules(const Scenario *scenario, const char *selector, Place place, GArray *items,
             GError **error)
{
    g_auto(GStrv) parts = g_strsplit(selector, ",", 2);
    g_autoptr(GArray) ports = NULL;

    if (parts[0] != NULL && parts[1] != NULL &&
        (ports = select_ports(scenario, g_strstrip(parts[1]), place, error)) == NULL)
        return false;
    for (uint32_t i = 0; parts[0] != NULL && i < scenario->placements.count; i++) {
        const Placement *placement = &scenario->placements.items[i];
        if (rule_is_named(placement->rule, g_strstrip(parts[0])) &&
            (ports == NULL || is_among(ports, placement->port)))
            g_array_append_val(items, ((Item){i, placement->port}));
    }
    return items->len > 0 ||
           fail_at(error, place,
                   "rule(%s) matches no rule that is on a port; a rule's name is CONFIG or "
                   "CONFIG/INDEX, counted from 0",
                   selector);
}

static bool
has_table(const Scenario *scenario, PortId port)
{
    const Inventory *inventory = inventory_peek(scenario, port.node);

    for (uint32_t i = 0; inventory != NULL && i < inventory->interfaces.count; i++)
        if (inventory->interfaces.items[i].pod != NULL &&
            inventory->interfaces.items[i].port == port.port)
            return true;
    for (uint32_t i = 0; i < scenario->placements.count; i++)
        if (port_id_equal(scenario->placements.items[i].port, port))
            return true;
    return false;
}

static int
find_function(const Scenario *scenario, PortId port, const char *name)
{
    const Inventory *inventory = inventory_peek(scenario, port.node);
    guint64 number = 0;

    for (uint32_t i = 0; inventory != NULL && i < inventory->interfaces.count; i++) {
        const Interface *interface = &inventory->interfaces.items[i];
        if (interface->pod != NULL && interface->port == port.port &&
            strcmp(interface->name, name) == 0)
            return (int)interface->vf;
    }
    if (g_str_has_prefix(name, "vf") &&
        g_ascii_string_to_unsigned(name + 2, 10, 0, 255, &number, NULL))
        return (int)number;
    return strcmp(name, "pf") == 0 ? FUNCTION_PF : RULE_UNSET;
}

/* PORTS, FUNCTION. */
static bool
select_functions(const Scenario *scenario, const char *selector, Place place, GArray *items,
                 GError **error)
{
    g_autofree char *nodes = g_strdup(selector);
    char *comma = strrchr(nodes, ',');

    if (comma == NULL)
        return fail_at(error, place, "a function needs a host and a name, as in function(h0, vf1)");
    *comma = '\0';

    g_autoptr(GArray) ports = select_ports(scenario, g_strstrip(nodes), place, error);
    if (ports == NULL)
        return false;
    for (unsigned i = 0; i < ports->len; i++) {
        PortId port = g_array_index(ports, PortId, i);
        int function = find_function(scenario, port, g_strstrip(comma + 1));
        if (function != RULE_UNSET && has_table(scenario, port))
            g_array_append_val(items, ((Item){(uint32_t)function, port}));
    }
    return items->len > 0 ||
           fail_at(error, place,
                   "function(%s) matches nothing; name pf, vfN or POD/INTERFACE on a port that has "
                   "rules or pods",
                   selector);
}

static bool
select_hosts(const Scenario *scenario, const char *selector, Place place, GArray *items,
             GError **error)
{
    g_autoptr(Document) document = document_new();
    g_autoptr(GArray) hosts =
        selector_read_hosts(scenario->graph, doc_new_scalar(document, selector, place), error);

    for (unsigned i = 0; hosts != NULL && i < hosts->len; i++)
        g_array_append_val(items, ((Item){g_array_index(hosts, uint32_t, i)}));
    return hosts != NULL &&
           (scenario->updates.count > 0 ||
            fail_at(error, place, "a host's metrics need update_nics in the timeline"));
}

bool
operator_select(const Scenario *scenario, const Term *term, Place place, GArray *items,
                GError **error)
{
    if (term->subject == SUBJECT_RULE)
        return select_rules(scenario, term->selector, place, items, error);
    if (term->subject == SUBJECT_FUNCTION)
        return select_functions(scenario, term->selector, place, items, error);
    return select_hosts(scenario, term->selector, place, items, error);
}

char *
operator_item_label(const Scenario *scenario, SubjectKind subject, Item item)
{
    if (subject == SUBJECT_HOST)
        return g_strdup(scenario_node_name(scenario, item.index));
    return g_strdup_printf("%s at %s:%u",
                           subject == SUBJECT_RULE
                               ? scenario->placements.items[item.index].rule->name
                               : function_name((int)item.index).text,
                           scenario_node_name(scenario, item.port.node), item.port.port);
}
