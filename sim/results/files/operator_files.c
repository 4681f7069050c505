#include "sim/results/files/operator_files.h"

#include "sim/results/update_tally.h"

static bool
has_rules(const Results *results)
{
    return results->network->has_rule_tables;
}

static void
write_rule(Output *output, const RuleTable *table, const RuleEntry *entry)
{
    const Rule *rule = entry->rule;
    const char *status = rule_table_can_match(table, rule) ? "active" : "unsupported";

    csv_text(output, rule->name);
    csv_text(output, entry->pod != NULL ? entry->pod : "");
    csv_count(output, rule->priority);
    csv_text(output, rule_direction(rule));
    csv_text(output, rule->pattern_text);
    csv_text(output, rule->actions_text);
    csv_text(output, entry->function != RULE_UNSET ? function_name(entry->function).text : "");
    csv_text(output, entry->removed ? "removed" : status);
    csv_count(output, entry->hits);
    csv_count(output, entry->bytes);
    csv_end_row(output);
}

static void
write_rules(const Results *results, Output *output)
{
    csv_headings(
        output, "node,port,rule,pod,priority,direction,pattern,actions,function,status,hits,bytes");
    csv_end_row(output);
    for (PortId port = NETWORK_FIRST_PORT; results_next_port(results, &port);) {
        const RuleTable *table = results_port(results, port)->rules;
        for (uint32_t i = 0; table != NULL && i < table->entries.count; i++) {
            csv_port(output, results, port);
            write_rule(output, table, &table->entries.items[i]);
        }
    }
}

static const char *
interface_on(const Inventory *inventory, uint32_t port, int function)
{
    for (uint32_t i = 0; inventory != NULL && i < inventory->interfaces.count; i++) {
        const Interface *interface = &inventory->interfaces.items[i];
        if (interface->pod != NULL && interface->port == port && interface->vf == function)
            return interface->name;
    }
    return "";
}

static void
write_delivery(Output *output, const Results *results, PortId port, const Delivery *delivery)
{
    csv_port(output, results, port);
    csv_text(output, function_name(delivery->function).text);
    csv_text(output, interface_on(inventory_peek(results->scenario, port.node), port.port,
                                  delivery->function));
    csv_count(output, (uint64_t)delivery->queue);
    if (delivery->mark != RULE_UNSET)
        csv_count(output, (uint64_t)delivery->mark);
    else
        csv_empty(output, 1);
    csv_count(output, delivery->frames);
    csv_count(output, delivery->bytes);
    csv_end_row(output);
}

static void
write_functions(const Results *results, Output *output)
{
    csv_headings(output, "node,port,function,interface,queue,mark,frames,bytes");
    csv_end_row(output);
    for (PortId port = NETWORK_FIRST_PORT; results_next_port(results, &port);) {
        const RuleTable *table = results_port(results, port)->rules;
        for (uint32_t i = 0; table != NULL && i < table->deliveries.count; i++)
            write_delivery(output, results, port, &table->deliveries.items[i]);
    }
}

static bool
has_updates(const Results *results)
{
    return results->scenario->updates.count > 0;
}

/* Each cell lists all of the host's devices. */
static void
write_devices(Output *output, const Device *devices, uint32_t count)
{
    for (unsigned column = 0; column < 3; column++) {
        g_autoptr(GString) cell = g_string_new(NULL);
        for (const Device *device = devices; device < devices + count; device++) {
            const char *texts[] = {device->pci_address, device->firmware.version,
                                   device->ddp.version};
            g_string_append_printf(cell, "%s%s", device > devices ? "; " : "", texts[column]);
        }
        csv_text(output, cell->str);
    }
}

static void
write_updates(const Results *results, Output *output)
{
    const Scenario *scenario = results->scenario;

    csv_headings(output,
                 "time_ns,node,config,phase,updated,reason,message,pci_address,firmware,ddp,"
                 "held_messages,held_ns,interrupted,drops");
    csv_end_row(output);
    for (uint32_t i = 0; i < scenario->updates.count; i++) {
        const UpdateStep *step = &scenario->updates.items[i];
        const Condition *condition = &update_conditions[step->phase];
        const UpdateProgress *progress = &results->updates[i];
        if (!progress->reached)
            continue;
        csv_time(output, step->time);
        csv_text(output, scenario_node_name(scenario, step->host));
        csv_text(output, step->config);
        csv_text(output, condition->phase);
        csv_text(output, condition->holds ? "True" : "False");
        csv_text(output, condition->reason);
        csv_text(output, step->fault != NULL ? step->fault : condition->message);
        write_devices(output, step->devices, inventory_peek(scenario, step->host)->devices.count);
        csv_count(output, progress->cost.held.messages);
        csv_time(output, progress->cost.held.time);
        csv_count(output, progress->cost.interrupted);
        csv_count(output, progress->cost.drops);
        csv_end_row(output);
    }
}

const OperatorFile operator_files[] = {
    {"rules.csv", write_rules, has_rules},
    {"functions.csv", write_functions, has_rules},
    {"updates.csv", write_updates, has_updates},
    {NULL},
};
