#include "sim/import/flow_config.h"

#include "topo/graph.h"
#include "topo/text/notes.h"

#include <string.h>

const char *
flow_type_of(const Doc *entry, const char *what, const char *prefix, GError **error)
{
    const char *type = NULL;

    if (!doc_require(entry, DOC_MAP, what, error) || !manifest_text(entry, "type", &type, error))
        return NULL;
    if (type == NULL) {
        error_set_at(error, entry->place, "%s needs a type, such as %sEND", what, prefix);
        return NULL;
    }
    return g_ascii_strncasecmp(type, prefix, strlen(prefix)) == 0 ? type + strlen(prefix) : type;
}

static bool
refuse_attribute(const Doc *attr, const char *key, const char *reason, GError **error)
{
    int64_t value = 0;

    return manifest_number(attr, key, 0, UINT32_MAX, &value, error) &&
           (value == 0 ||
            fail_at(error, manifest_get(attr, key)->place, "%s %s is not modelled; %s", key,
                    manifest_get(attr, key)->text, reason));
}

/* The operator's cluster sample has `priority` beside `attr`, and its manual has it inside. */
static bool
read_attributes(const Doc *map, Rule *rule, GError **error)
{
    const Doc *attr = manifest_get(map, "attr");
    int64_t priority = 0;
    int64_t ingress = RULE_UNSET;
    int64_t egress = 0;

    if (manifest_get(map, "priority") != NULL && manifest_get(attr, "priority") != NULL)
        return fail_at(error, manifest_get(map, "priority")->key->place,
                       "priority is given both here and under attr; keep the one under attr");
    if (!manifest_check_keys(
            attr, "attr", WORDS("priority", "ingress", "egress", "group", "transfer", "reserved"),
            error) ||
        !manifest_number(map, "priority", 0, UINT32_MAX, &priority, error) ||
        !manifest_number(attr, "priority", 0, UINT32_MAX, &priority, error) ||
        !manifest_number(attr, "ingress", 0, 1, &ingress, error) ||
        !manifest_number(attr, "egress", 0, 1, &egress, error) ||
        !refuse_attribute(attr, "group", "only JUMP leads there, so use group 0", error) ||
        !refuse_attribute(attr, "transfer", "use ingress or egress", error) ||
        !refuse_attribute(attr, "reserved", "it must be 0", error))
        return false;
    rule->priority = (uint32_t)priority;
    rule->egress = egress == 1;
    rule->ingress = ingress == RULE_UNSET ? !rule->egress : ingress == 1;
    return rule->ingress || rule->egress ||
           fail_at(error, attr->place, "this rule has no direction; set ingress or egress to 1");
}

static bool
read_rule(Doc *map, ConfiguredRule *configured, GPtrArray *notes, GError **error)
{
    const char *const *keys = WORDS("portId", "pattern", "action", "attr", "priority");

    if (!manifest_check_keys(map, "a rule", keys + configured->of_cluster, error))
        return false;

    Doc *pattern = manifest_get(map, "pattern");
    Doc *actions = manifest_get(map, "action");
    if (pattern == NULL || actions == NULL)
        return fail_at(error, map->place, "a rule needs a pattern and an action");
    return manifest_number(map, "portId", 0, GRAPH_MAX_PORTS - 1, &configured->port, error) &&
           read_attributes(map, configured->rule, error) &&
           flow_pattern_read(pattern, configured->rule, notes, error) &&
           flow_actions_read(actions, configured, error);
}

static bool
read_resource(const Resource *resource, GArray *rules, GPtrArray *notes, GError **error)
{
    const char *const *keys = WORDS("podSelector", "rules");
    bool of_cluster = strcmp(resource->kind, "ClusterFlowConfig") == 0;
    Doc *list = manifest_get(resource->spec, "rules");
    const Doc *selector = manifest_get(resource->spec, "podSelector");

    if (!manifest_check_keys(resource->spec, "spec", keys + !of_cluster, error) ||
        !label_selector_check(selector, error))
        return false;
    for (unsigned i = 0; i < doc_length(list); i++) {
        ConfiguredRule configured = {rule_new(), doc_item(list, i)->place, resource->name,
                                     of_cluster, .pod_selector = selector};
        configured.rule->name = g_strdup_printf("%s/%u", resource->name, i);
        g_array_append_val(rules, configured);
        if (!read_rule(doc_item(list, i), &g_array_index(rules, ConfiguredRule, rules->len - 1),
                       notes, error))
            return false;
    }
    if (doc_length(list) == 0)
        notes_add(notes, "The %s \"%s\" had no effect: it has no rules.", resource->kind,
                  resource->name);
    return true;
}

static void
configured_rule_clear(void *data)
{
    rule_unref(((ConfiguredRule *)data)->rule);
}

GArray *
flow_config_read(Document *owner, const Source *source, GPtrArray *notes, GError **error)
{
    g_autoptr(GArray) resources =
        manifest_read(owner, source, WORDS("NodeFlowConfig", "ClusterFlowConfig"), notes, error);
    g_autoptr(GArray) rules = g_array_new(FALSE, FALSE, sizeof(ConfiguredRule));

    g_array_set_clear_func(rules, configured_rule_clear);
    for (unsigned i = 0; resources != NULL && i < resources->len; i++)
        if (!read_resource(&g_array_index(resources, Resource, i), rules, notes, error))
            return NULL;
    return resources != NULL ? g_steal_pointer(&rules) : NULL;
}
