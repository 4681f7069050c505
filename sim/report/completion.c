/* How long all the finished flows took, whether the page lists them or not; and the jobs. */
#include "sim/report/parts.h"

#include "sim/results/flow_result.h"

enum {
    CURVE_STEPS = 128,
    MOST_CURVES_BY_NAME = 7,
    MOST_JOBS = 100,
    OCTAVES = 65,
};

/* The value that has the nearest rank, in a ranking that is sorted. */
static double
percentile(const Ranking *values, uint64_t percent)
{
    return values->items[values->count - (values->count * percent + 99) / 100].score;
}

static double
mean(const Ranking *values)
{
    double sum = 0;

    for (uint32_t i = values->count; i > 0; i--)
        sum += values->items[i - 1].score;
    return sum / values->count;
}

static void
write_spread(GString *out, const char *key, const Ranking *values)
{
    json_write_key(out, key);
    if (values->count == 0) {
        json_write_null(out);
        return;
    }
    json_write_open(out, NULL, '{');
    json_write_member(out, "mean", real, mean(values));
    json_write_member(out, "p50", real, percentile(values, 50));
    json_write_member(out, "p99", real, percentile(values, 99));
    json_write_member(out, "max", real, percentile(values, 100));
    json_write_close(out, '}');
}

/* NULL stands for any name. */
static bool
has_name(const Scenario *scenario, uint32_t flow, const char *name)
{
    return name == NULL ||
           g_str_equal(scenario_flow_name(scenario, &scenario->flows.items[flow]), name);
}

/* Empty unless there are several, and few enough to tell apart in a chart. */
static GPtrArray *
names_of(const Scenario *scenario)
{
    GPtrArray *names = g_ptr_array_new();

    for (uint32_t i = 0; i < scenario->groups.count && names->len <= MOST_CURVES_BY_NAME; i++)
        if (!g_ptr_array_find_with_equal_func(names, scenario->groups.items[i].name, g_str_equal,
                                              NULL))
            g_ptr_array_add(names, (char *)scenario->groups.items[i].name);
    if (names->len == 1 || names->len > MOST_CURVES_BY_NAME)
        g_ptr_array_set_size(names, 0);
    return names;
}

/* Pairs of a time and the number of flows that took no longer. They lie closer in the tail. */
static void
write_curve(GString *out, const Focus *focus, const Ranking *times, const char *name)
{
    const Scenario *scenario = focus->run->scenario;
    uint32_t count = 0;

    for (uint32_t i = 0; i < times->count; i++)
        count += has_name(scenario, times->items[i].id, name);
    if (count == 0)
        return;
    json_write_open(out, NULL, '[');
    if (name == NULL)
        json_write_null(out);
    else
        json_write_name(out, name);
    json_write_open(out, NULL, '[');
    for (uint32_t i = times->count, rank = 0, due = 1; i > 0; i--) {
        const Ranked *time = &times->items[i - 1];
        if (!has_name(scenario, time->id, name) || ++rank < due)
            continue;
        json_write_real(out, time->score);
        json_write_int(out, rank);
        due = rank + MAX(MIN(count / CURVE_STEPS, (count - rank) / 4), 1);
    }
    json_write_close(out, ']');
    json_write_close(out, ']');
}

static void
write_times(GString *out, const Focus *focus)
{
    const Scenario *scenario = focus->run->scenario;
    g_autoptr(GPtrArray) names = names_of(scenario);
    g_auto(Ranking) times = {0};

    for (uint32_t i = 0; i < scenario->flows.count; i++)
        if (focus->briefs[i].finished)
            ranking_add(&times, i, (double)focus->briefs[i].elapsed / (double)NS(1));
    ranking_keep(&times, times.count);
    write_spread(out, "fct", &times);
    json_write_table(out, "curves", "name,points");
    write_curve(out, focus, &times, NULL);
    for (unsigned i = 0; i < names->len; i++)
        write_curve(out, focus, &times, names->pdata[i]);
    json_write_table_end(out);
}

static void
write_size(GString *out, const Focus *focus, const Ranking *slowdowns)
{
    double bytes = 0;

    for (uint32_t i = 0; i < slowdowns->count; i++)
        bytes += (double)focus->briefs[slowdowns->items[i].id].bytes;
    json_write_open(out, NULL, '[');
    json_write_real(out, bytes / slowdowns->count);
    json_write_int(out, slowdowns->count);
    json_write_real(out, percentile(slowdowns, 50));
    json_write_real(out, percentile(slowdowns, 99));
    json_write_close(out, ']');
}

/* Sizes are put together by powers of two. */
static void
write_slowdowns(GString *out, const Focus *focus)
{
    Ranking by_size[OCTAVES] = {0};
    g_auto(Ranking) all = {0};

    for (uint32_t i = 0; i < focus->run->scenario->flows.count; i++)
        if (focus->briefs[i].slowdown > 0)
            ranking_add(&all, i, focus->briefs[i].slowdown);
    ranking_keep(&all, all.count);
    write_spread(out, "slowdown", &all);

    for (uint32_t i = 0; i < all.count; i++)
        *vector_add(&by_size[g_bit_storage((gulong)focus->briefs[all.items[i].id].bytes)]) =
            all.items[i];
    json_write_table(out, "bySize", "bytes,count,p50,p99");
    for (unsigned octave = 0; octave < OCTAVES; octave++) {
        if (by_size[octave].count > 0)
            write_size(out, focus, &by_size[octave]);
        ranking_clear(&by_size[octave]);
    }
    json_write_table_end(out);
}

static void
write_jobs(GString *out, const Run *run)
{
    json_write_member(out, "jobCount", int, run->scenario->jobs.count);
    json_write_table(out, "jobs", "name,collective,ranks,time,busRate");
    for (uint32_t i = 0; i < MIN(run->scenario->jobs.count, MOST_JOBS); i++) {
        const Job *job = &run->scenario->jobs.items[i];
        JobResult result = job_result(run, job);
        json_write_open(out, NULL, '[');
        json_write_name(out, job->name);
        json_write_text(out, job->collective);
        json_write_int(out, job->ranks);
        json_write_time(out, result.finished ? result.time : TIME_NEVER);
        json_write_real(out, result.bus_bps);
        json_write_close(out, ']');
    }
    json_write_table_end(out);
}

void
report_completion(GString *out, const Focus *focus)
{
    write_times(out, focus);
    write_slowdowns(out, focus);
    write_jobs(out, focus->run);
}
