/* Findings about flow rules that do nothing. */
#include "sim/diagnose/findings.h"

enum {
    MOST_NAMED = 6
};

void
find_unsupported_rules(const Results *results, GPtrArray *findings)
{
    g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);

    for (PortId port = NETWORK_FIRST_PORT; results_next_port(results, &port);) {
        const RuleTable *table = results_port(results, port)->rules;
        for (uint32_t i = 0; table != NULL && i < table->entries.count; i++) {
            const RuleEntry *entry = &table->entries.items[i];
            unsigned unknown = rule_layers(entry->rule) & ~table->known_layers;
            if (unknown != 0 && !entry->removed && g_hash_table_size(told) < MOST_NAMED &&
                g_hash_table_add(told, entry->rule)) {
                Finding *finding = findings_add(
                    findings, FINDING_NO_EFFECT,
                    "The rule %s lies idle at %s:%u: the device's DDP package has no %s.",
                    entry->rule->name, PORT_NAME(results, port),
                    layer_names[__builtin_ctz(unknown)]);
                finding_at_port(finding, results->scenario, port);
            }
        }
    }
}

void
find_unused_rules(const Results *results, GPtrArray *findings)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) hit = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GString) list = g_string_new(NULL);
    unsigned count = 0;

    for (PortId port = NETWORK_FIRST_PORT; results_next_port(results, &port);) {
        const RuleTable *table = results_port(results, port)->rules;
        for (uint32_t i = 0; table != NULL && i < table->entries.count; i++) {
            const RuleEntry *entry = &table->entries.items[i];
            if (entry->hits > 0)
                g_hash_table_add(hit, entry->rule->name);
            if (rule_table_can_match(table, entry->rule) &&
                g_hash_table_add(seen, entry->rule->name))
                g_ptr_array_add(names, entry->rule->name);
        }
    }
    for (unsigned i = 0; i < names->len; i++)
        if (!g_hash_table_contains(hit, names->pdata[i]) && count++ < MOST_NAMED)
            g_string_append_printf(list, "%s%s", count > 1 ? ", " : "", (char *)names->pdata[i]);
    if (count > 0)
        findings_add(findings, FINDING_NO_EFFECT,
                     "%u flow rule%s had no effect, as no frame reached and matched %s: %s%s.",
                     count, notes_plural(count), count > 1 ? "them" : "it", list->str,
                     count > MOST_NAMED ? " and others in rules.csv" : "");
}
