/* Commands that add, remove and list the flow rules of one port. */
#include "sim/control/handlers.h"

#include "sim/network/adapters.h"
#include "sim/scenario/rule_placement.h"

#include <string.h>

static const RuleTable *
table_of(const Call *call)
{
    static const RuleTable empty;
    const RuleTable *table = network_port(call->network, call->target)->detail->rules;
    return table != NULL ? table : &empty;
}

/* A configuration replaces the one of its name, as with kubectl apply. */
static bool
is_replaced(const RuleEntry *entry, GHashTable *configs)
{
    g_autofree char *config = g_strndup(entry->rule->name, strcspn(entry->rule->name, "/"));
    return g_hash_table_contains(configs, config);
}

static bool
make_room(const Call *call, const GArray *rules, GError **error)
{
    const RuleTable *table = table_of(call);
    g_autoptr(GHashTable) configs = g_hash_table_new(g_str_hash, g_str_equal);
    uint32_t total = rules->len;

    for (unsigned i = 0; i < rules->len; i++)
        g_hash_table_add(configs, (char *)g_array_index(rules, ConfiguredRule, i).config);
    for (uint32_t i = 0; i < table->entries.count; i++)
        total +=
            !table->entries.items[i].removed && !is_replaced(&table->entries.items[i], configs);
    if (total > MOST_RULES)
        return fail_at(error, call->args->map->place,
                       "the port would have %u rules, and the limit is %d", total, MOST_RULES);
    for (uint32_t i = 0; i < table->entries.count; i++)
        table->entries.items[i].removed |= is_replaced(&table->entries.items[i], configs);
    return true;
}

static void
follow_rules(const Call *call)
{
    if (network_host(call->network, call->target.node) != NULL)
        adapters_settle(call->network, call->target.node);
}

bool
command_rule_add(const Call *call, GError **error)
{
    g_autoptr(Document) document = document_new();
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) rules = command_read_rules(call->network->scenario, call->args, call->target,
                                                 document, notes, error);

    if (rules == NULL || !make_room(call, rules, error))
        return false;

    json_t *added = json_array();
    json_t *remarks = json_array();
    bool steers = false;
    for (unsigned i = 0; i < rules->len; i++) {
        Rule *rule = g_array_index(rules, ConfiguredRule, i).rule;
        adapters_add_rule(call->network, call->target, rule, NULL, rule->fate.function);
        json_array_append_new(added, json_string(rule->name));
        steers |= rule->fate.function != RULE_UNSET;
    }
    if (steers && network_switch(call->network, call->target.node) != NULL)
        g_ptr_array_add(notes, g_strdup("On a switch, VF and PF count a frame for that function, "
                                        "and it is forwarded as usual."));
    for (unsigned i = 0; i < notes->len; i++)
        json_array_append_new(remarks, json_string(notes->pdata[i]));
    follow_rules(call);
    json_object_set_new(call->reply, "added", added);
    json_object_set_new(call->reply, "notes", remarks);
    return true;
}

bool
command_rule_del(const Call *call, GError **error G_GNUC_UNUSED)
{
    const RuleTable *table = table_of(call);
    const char *name = call->args->label != NULL ? call->args->label : "*";
    json_t *removed = json_array();

    for (uint32_t i = 0; i < table->entries.count; i++) {
        RuleEntry *entry = &table->entries.items[i];
        if (entry->removed || !rule_is_named(entry->rule, name))
            continue;
        entry->removed = true;
        json_array_append_new(removed, json_string(entry->rule->name));
    }
    if (json_array_size(removed) == 0)
        json_object_set_new(call->reply, "no_effect", json_string("the port has no such rule"));
    else
        follow_rules(call);
    json_object_set_new(call->reply, "removed", removed);
    return true;
}

static json_t *
describe_rule(const RuleEntry *entry)
{
    const Rule *rule = entry->rule;
    return json_pack("{ss sI ss ss ss sI sI}", "name", rule->name, "priority",
                     (json_int_t)rule->priority, "direction", rule_direction(rule), "pattern",
                     rule->pattern_text, "actions", rule->actions_text, "hits",
                     (json_int_t)entry->hits, "bytes", (json_int_t)entry->bytes);
}

static json_t *
describe_delivery(const Delivery *delivery)
{
    return json_pack("{ss si so sI sI}", "function", function_name(delivery->function).text,
                     "queue", delivery->queue, "mark",
                     delivery->mark != RULE_UNSET ? json_integer(delivery->mark) : json_null(),
                     "frames", (json_int_t)delivery->frames, "bytes", (json_int_t)delivery->bytes);
}

bool
command_rule_dump(const Call *call, GError **error G_GNUC_UNUSED)
{
    const RuleTable *table = table_of(call);
    json_t *rules = json_array();
    json_t *functions = json_array();

    for (uint32_t i = 0; i < table->entries.count; i++)
        if (!table->entries.items[i].removed)
            json_array_append_new(rules, describe_rule(&table->entries.items[i]));
    for (uint32_t i = 0; i < table->deliveries.count; i++)
        json_array_append_new(functions, describe_delivery(&table->deliveries.items[i]));
    json_object_set_new(call->reply, "port", json_integer(call->target.port));
    json_object_set_new(call->reply, "rules", rules);
    json_object_set_new(call->reply, "functions", functions);
    return true;
}
