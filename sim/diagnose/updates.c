/* Findings about rolling NIC updates. */
#include "sim/diagnose/findings.h"

#include "sim/results/update_tally.h"

enum {
    MOST_LISTED = 5
};

void
find_refused_updates(const Scenario *scenario, GPtrArray *findings)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) firsts = g_ptr_array_new();

    for (uint32_t i = 0; i < scenario->updates.count; i++) {
        UpdateStep *step = &scenario->updates.items[i];
        if (step->fault == NULL)
            continue;
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, step->fault));
        if (g_hash_table_insert(counts, (char *)step->fault, GUINT_TO_POINTER(count + 1)))
            g_ptr_array_add(firsts, step);
    }
    for (unsigned i = 0; i < MIN(firsts->len, MOST_LISTED); i++) {
        const UpdateStep *step = firsts->pdata[i];
        unsigned more = GPOINTER_TO_UINT(g_hash_table_lookup(counts, step->fault)) - 1;
        g_autofree char *others =
            more > 0 ? g_strdup_printf(" and %u more host%s as they were", more, notes_plural(more))
                     : g_strdup(" as it was");
        Finding *finding = findings_add(
            findings, FINDING_NIC_UPDATE, "The update \"%s\" leaves %s%s: %s.", step->config,
            scenario_node_name(scenario, step->host), others, step->fault);
        finding_at_node(finding, scenario, step->host);
        finding_count(finding, "hosts", more + 1);
    }
    if (firsts->len > MOST_LISTED)
        findings_add(findings, FINDING_NIC_UPDATE,
                     "Updates fail for more reasons; updates.csv gives each.");
}

void
find_update_cost(const Results *results, GPtrArray *findings)
{
    UpdateTally tally = updates_tally(results, GRAPH_NONE);
    const UpdateCost *cost = &tally.cost;

    if (tally.began != TIME_NEVER)
        findings_add(
            findings, FINDING_NIC_UPDATE,
            "NIC updates took %s for %u host%s. Cordons put off %" G_GUINT64_FORMAT
            " message%s by %s in all. Reboots interrupted %" G_GUINT64_FORMAT
            " connection%s, and %" G_GUINT64_FORMAT " frame%s dropped meanwhile.%s",
            ABOUT(UNIT_TIME, tally.ended - tally.began), tally.done, notes_plural(tally.done),
            cost->held.messages, notes_plural(cost->held.messages),
            ABOUT(UNIT_TIME, cost->held.time), cost->interrupted, notes_plural(cost->interrupted),
            cost->drops, cost->drops == 1 ? " was" : "s were",
            cost->interrupted > 0 ? " A longer drain lets more of them finish first." : "");
    if (tally.unfinished > 0)
        findings_add(findings, FINDING_NIC_UPDATE,
                     "The run ended before the update of %u host%s did.", tally.unfinished,
                     notes_plural(tally.unfinished));
}
