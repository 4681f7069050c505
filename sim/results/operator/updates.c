#include "sim/results/operator/updates.h"

#include "sim/diagnose/findings.h"

enum {
    MOST_LISTED = 5
};

const Condition update_conditions[] = {
    [UPDATE_IDLE] = {"idle", true, "NotRequested", "no update has been asked for"},
    [UPDATE_VERIFIED] = {"waiting", false, "InProgress", "verified, and waiting for its turn"},
    [UPDATE_CORDON] = {"cordon", false, "InProgress", "no new messages start"},
    [UPDATE_DRAIN] = {"drain", false, "InProgress", "messages under way may finish"},
    [UPDATE_FLASH] = {"update", false, "InProgress", "the packages are being written"},
    [UPDATE_REBOOT] = {"reboot", false, "PostUpdateReboot", "its links are down"},
    [UPDATE_UNCORDON] = {"uncordon", false, "PostUpdateReboot", "its links are up again"},
    [UPDATE_DONE] = {"done", true, "Succeeded", "updated, and in service"},
    [UPDATE_UNCHANGED] = {"unchanged", true, "Succeeded", "it has these packages already"},
    [UPDATE_REFUSED] = {"refused", false, "Failed", ""},
};

static void
add_cost(UpdateCost *sum, const UpdateCost *cost)
{
    sum->held.messages += cost->held.messages;
    sum->held.time = MIN(sum->held.time + cost->held.time, TIME_HORIZON);
    sum->interrupted += cost->interrupted;
    sum->drops += cost->drops;
}

UpdateTally
updates_tally(const Scenario *scenario, uint32_t host, SimTime now)
{
    UpdateTally tally = {.began = TIME_NEVER};

    for (uint32_t i = 0; i < scenario->updates.count; i++) {
        const UpdateStep *step = &scenario->updates.items[i];
        if (host != GRAPH_NONE && step->host != host)
            continue;
        tally.unfinished += step->phase == UPDATE_DONE && !step->reached;
        tally.refused += step->phase == UPDATE_REFUSED && step->reached;
        if (step->phase > UPDATE_DONE || !step->reached)
            continue;

        /* The steps of a turn lie together, and each has the cost so far. */
        bool is_latest = step->phase == UPDATE_DONE || !step[1].reached;
        SimTime until = step->phase == UPDATE_DONE ? step->time : MIN(step[1].time, now);
        tally.done += step->phase == UPDATE_DONE;
        tally.began = MIN(tally.began, step->time);
        tally.ended = until;
        tally.cordoned += until - step->time;
        if (is_latest)
            add_cost(&tally.cost, &step->cost);
    }
    return tally;
}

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
        notes_add(findings, "The update \"%s\" leaves %s%s: %s.", step->config,
                  scenario_node_name(scenario, step->host), others, step->fault);
    }
    if (firsts->len > MOST_LISTED)
        notes_add(findings, "Updates fail for more reasons; updates.csv gives each.");
}

void
find_update_cost(const Results *results, GPtrArray *findings)
{
    UpdateTally tally = updates_tally(results->scenario, GRAPH_NONE, results->end);
    const UpdateCost *cost = &tally.cost;

    if (tally.began != TIME_NEVER)
        notes_add(findings,
                  "NIC updates took %s for %u host%s. Cordons put off %" G_GUINT64_FORMAT
                  " message%s by %s in all. Reboots interrupted %" G_GUINT64_FORMAT
                  " connection%s, and %" G_GUINT64_FORMAT " frame%s dropped meanwhile.%s",
                  ABOUT(UNIT_TIME, tally.ended - tally.began), tally.done, notes_plural(tally.done),
                  cost->held.messages, notes_plural(cost->held.messages),
                  ABOUT(UNIT_TIME, cost->held.time), cost->interrupted,
                  notes_plural(cost->interrupted), cost->drops,
                  cost->drops == 1 ? " was" : "s were",
                  cost->interrupted > 0 ? " A longer drain lets more of them finish first." : "");
    if (tally.unfinished > 0)
        notes_add(findings, "The run ended before the update of %u host%s did.", tally.unfinished,
                  notes_plural(tally.unfinished));
}
