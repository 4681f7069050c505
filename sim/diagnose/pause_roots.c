/* Findings about who paused whom, for the roots that mattered most. */
#include "sim/diagnose/findings.h"

#include "models/port/pause_root.h"
#include "sim/results/episodes.h"
#include "sim/results/flow_text.h"

enum {
    MOST_ROOTS = 3,
    LEAST_PERCENT = 5, /* of the worst root's paused time */
};

/* The episodes of one root and priority, which lie together. */
typedef struct {
    const Episode *episodes;
    unsigned count;
    SimTime paused;
} Root;

static int
compare_roots(const void *a, const void *b)
{
    SimTime first = ((const Root *)a)->paused;
    SimTime second = ((const Root *)b)->paused;
    return (first < second) - (first > second);
}

static char *
label_all(const Results *results, const Root *root, bool victims)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(uint32_t));

    for (const Episode *episode = root->episodes; episode < root->episodes + root->count;
         episode++) {
        const Connections *list = victims ? &episode->victims : &episode->culprits;
        g_array_append_vals(all, list->items, list->count);
    }
    return all->len > 0
               ? connections_label(results->scenario, &g_array_index(all, uint32_t, 0), all->len)
               : NULL;
}

static FindingKind
root_kind(const Results *results)
{
    return results->subnet != NULL ? FINDING_CREDIT_ROOT : FINDING_PAUSE_ROOT;
}

static void
describe(const Results *results, const Root *root, GPtrArray *findings)
{
    const Episode *first = root->episodes;
    g_autoptr(GHashTable) ports = g_hash_table_new(NULL, NULL);
    g_autofree char *name = g_strdup_printf("%s:%u", PORT_NAME(results, episode_root(first)));
    g_autofree char *culprits = label_all(results, root, false);
    g_autofree char *victims = label_all(results, root, true);
    g_autoptr(GString) text = g_string_new(NULL);
    unsigned hops = 0;

    for (const Episode *episode = first; episode < first + root->count; episode++) {
        hops = MAX(hops, episode->root.hops);
        for (uint32_t i = 0; i < episode->ports.count; i++)
            g_hash_table_add(ports, (void *)results_port(results, episode->ports.items[i]));
    }
    bool credits = results->subnet != NULL;
    g_string_printf(text, "The root of %s %u was %s, ",
                    credits ? "pauses for credit in lane" : "pauses in priority", first->priority,
                    name);
    if (first->root.inbound)
        g_string_append_printf(text, "which %s%s%s",
                               credits ? "gave credit more slowly than its link could use it"
                                       : "paused its link of its own accord",
                               culprits != NULL ? " and so held " : "",
                               culprits != NULL ? culprits : "");
    else
        g_string_append_printf(text, "congested by %s",
                               culprits != NULL ? culprits : "ACKs and CNPs");
    g_string_append_printf(text,
                           ". The pauses spread %u hop%s and held %u port%s for %s in all, in %u "
                           "episode%s between %s and %s.",
                           hops, notes_plural(hops), g_hash_table_size(ports),
                           notes_plural(g_hash_table_size(ports)), ABOUT(UNIT_TIME, root->paused),
                           root->count, notes_plural(root->count),
                           units_round(UNIT_TIME, (double)first->first, 5).text,
                           units_round(UNIT_TIME, (double)first[root->count - 1].last, 5).text);
    if (victims != NULL)
        g_string_append_printf(text, " Victims, held although they never cross %s: %s.", name,
                               victims);
    Finding *finding = findings_add(findings, root_kind(results), "%s", text->str);
    finding_at_port(finding, results->scenario, episode_root(first));
    finding_count(finding, "priority", first->priority);
    finding_time(finding, "held_ns", root->paused);
    finding_count(finding, "held_ports", g_hash_table_size(ports));
    finding_count(finding, "hops", hops);
    finding_count(finding, "episodes", root->count);
}

void
find_pause_roots(const Results *results, GPtrArray *findings)
{
    const GArray *episodes = results->episodes;
    g_autoptr(GArray) roots = g_array_new(FALSE, FALSE, sizeof(Root));
    unsigned told = 0;

    for (unsigned i = 0; i < episodes->len; i++) {
        const Episode *episode = &g_array_index(episodes, Episode, i);
        if (i == 0 || !pause_roots_equal(episode[-1].root, episode->root) ||
            episode[-1].priority != episode->priority)
            g_array_append_val(roots, ((Root){episode}));
        g_array_index(roots, Root, roots->len - 1).count++;
        g_array_index(roots, Root, roots->len - 1).paused += episode->paused;
    }
    g_array_sort(roots, compare_roots);
    for (; told < MIN(roots->len, MOST_ROOTS); told++) {
        const Root *root = &g_array_index(roots, Root, told);
        if (root->paused < g_array_index(roots, Root, 0).paused / 100 * LEAST_PERCENT)
            break;
        describe(results, root, findings);
    }
    if (told < roots->len)
        findings_add(findings, root_kind(results), "pauses.csv lists %u lesser root%s of pauses.",
                     roots->len - told, notes_plural(roots->len - told));
}
