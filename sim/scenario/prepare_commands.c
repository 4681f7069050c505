/* The commands that need more checking than their keys give. */
#include "sim/scenario/command.h"

#include "sim/scenario/rule_placement.h"

bool
prepare_tos(Scenario *scenario, CommandArgs *args, PortId target, GError **error)
{
    /* The handlers count on the host having one. */
    inventory_of(scenario, target.node);
    return args->interface == NULL ||
           inventory_check_interface(scenario, target.node, args->interface,
                                     doc_get(args->map, "interface")->place, error);
}

/* A request carries the rules themselves, so that a recording of it needs no file. */
static Source *
source_of(const CommandArgs *args, GError **error)
{
    if (args->rule_file != NULL)
        return source_from_text(args->rule_file->path, args->rule_file->text);
    if (args->text != NULL && args->text->kind == DOC_SCALAR) {
        Source *source = source_from_text("text", args->text->text);
        source->path = args->label != NULL ? args->label : source->path;
        return source;
    }
    error_set_at(error, args->map->place,
                 "rule_add needs the rules' YAML as text, or in a timeline a file");
    return NULL;
}

GArray *
command_read_rules(const Scenario *scenario, const CommandArgs *args, PortId port, Document *owner,
                   GPtrArray *notes, GError **error)
{
    g_autoptr(Source) source = source_of(args, error);
    g_autoptr(GArray) rules = source != NULL ? flow_config_read(owner, source, notes, error) : NULL;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);

    for (unsigned i = 0; rules != NULL && i < rules->len; i++) {
        const ConfiguredRule *configured = &g_array_index(rules, ConfiguredRule, i);
        if (configured->pod_interface != NULL)
            error_set_at(error, configured->place,
                         "to-pod-interface needs pods, so it works only under a scenario's rules; "
                         "on one port use VF");
        else if (!g_hash_table_add(names, configured->rule->name))
            error_set_at(error, configured->place, "two configurations are named \"%s\"",
                         configured->config);
        else if (placement_check(scenario, configured, port.node, error))
            continue;
        return NULL;
    }
    return g_steal_pointer(&rules);
}

bool
prepare_rule_add(Scenario *scenario, CommandArgs *args, PortId target, GError **error)
{
    g_autoptr(Document) document = document_new();

    if (args->file != NULL &&
        (args->rule_file = scenario_input(scenario, args->file, error)) == NULL)
        return false;

    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) rules = command_read_rules(scenario, args, target, document, notes, error);
    for (unsigned i = 0; rules != NULL && i < rules->len; i++)
        placement_announce(scenario, g_array_index(rules, ConfiguredRule, i).rule, target);
    for (unsigned i = 0; i < notes->len; i++)
        scenario_note(scenario, "%s", (char *)notes->pdata[i]);
    return rules != NULL;
}
