#include "sim/results/results.h"

#include "sim/results/episodes.h"
#include "sim/results/stat.h"

Results *
results_new(const Run *run)
{
    Results *results = g_new(Results, 1);
    *results = (Results){run->scenario, run->network, flow_rows_new(run), run->network->updates};
    return results;
}

void
results_free(Results *results)
{
    if (results == NULL)
        return;
    g_clear_pointer(&results->episodes, g_array_unref);
    spool_free(results->times);
    spool_free(results->slowdowns);
    flow_rows_free(results->flows);
    g_free(results);
}

static void
sort_finished_flows(Results *results)
{
    g_auto(FlowCursor) cursor = flow_cursor(results->flows);

    results->times = spool_new(sizeof(FlowTime), flows_kept_in_memory(results->scenario));
    results->slowdowns = spool_new(sizeof(FlowSlowdown), flows_kept_in_memory(results->scenario));
    for (const FlowRow *flow; (flow = flow_cursor_next(&cursor)) != NULL;) {
        if (flow->status != FLOW_FINISHED)
            continue;
        spool_append(results->times, &(FlowTime){(double)flow->elapsed, flow->plan.group});
        if (flow->ideal > 0)
            spool_append(results->slowdowns,
                         &(FlowSlowdown){(double)flow->elapsed / (double)flow->ideal, flow->bytes});
    }
    stat_sort(results->times);
    stat_sort(results->slowdowns);
}

void
results_collect(Results *results, const Run *run)
{
    results->end = run->end;
    results->outcome = run->outcome;
    results->stall_after = run->stall_after;
    results->series = run->series;
    results->trails = &run->trails;
    results->deadlocks = run->deadlocks;
    results->replies = run->replies;
    results->notes = run->notes;
    flow_rows_collect(results->flows);
    sort_finished_flows(results);
    results->episodes = episodes_find(results);
}
