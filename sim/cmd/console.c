#include "sim/cmd/console.h"

#include "sim/cmd/cmd.h"
#include "sim/report/report.h"
#include "sim/results/files/folder.h"
#include "sim/results/flow_result.h"

#include <stdio.h>

enum {
    DIGITS = 4,
    MOST_JOBS = 10,
};

static void
print_spread(const char *title, Unit unit, GArray *values)
{
    static const struct {
        const char *name;
        Stat stat;
    } stats[] = {{"mean", {STAT_MEAN}},
                 {"p50", {STAT_PERCENTILE, 50}},
                 {"p99", {STAT_PERCENTILE, 99}},
                 {"max", {STAT_MAX}}};

    if (values->len == 0)
        return;
    printf("  %-10s", title);
    for (size_t i = 0; i < (values->len > 1 ? G_N_ELEMENTS(stats) : 1); i++) {
        double value = stat_of(stats[i].stat, &g_array_index(values, double, 0), values->len);
        printf("%s%s%s%s", i > 0 ? ", " : "", values->len > 1 ? stats[i].name : "",
               values->len > 1 ? " " : "", units_round(unit, value, DIGITS).text);
    }
    putchar('\n');
}

static void
print_flows(const Run *run)
{
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) slowdowns = g_array_new(FALSE, FALSE, sizeof(double));

    for (uint32_t i = 0; i < run->scenario->flows.count; i++) {
        FlowResult result = flow_result(run, &run->scenario->flows.items[i]);
        double time = (double)result.elapsed;
        double slowdown = time / (double)MAX(result.ideal, 1);
        if (result.status == FLOW_FINISHED)
            g_array_append_val(times, time);
        if (result.status == FLOW_FINISHED && result.ideal > 0)
            g_array_append_val(slowdowns, slowdown);
    }
    printf("  flows     %u of %u finished\n", times->len, run->scenario->flows.count);
    print_spread("fct", UNIT_TIME, times);
    print_spread("slowdown", UNIT_COUNT, slowdowns);
}

static void
print_job(const Run *run, const Job *job)
{
    JobResult result = job_result(run, job);

    printf("  job       %s %s%s", job->name, result.finished ? "took " : "did not finish",
           result.finished ? units_round(UNIT_TIME, (double)result.time, DIGITS).text : "");
    if (result.finished && job->collective != NULL)
        printf(", algbw %s GB/s, busbw %s GB/s",
               units_round(UNIT_COUNT, result.algorithm_bps / 8e9, DIGITS).text,
               units_round(UNIT_COUNT, result.bus_bps / 8e9, DIGITS).text);
    putchar('\n');
}

static long long
count_of(const json_t *summary, const char *key)
{
    return json_integer_value(json_object_get(summary, key));
}

void
console_summary(const Trial *trial, const json_t *summary)
{
    const Run *run = trial->run;
    g_autofree char *label = point_label(trial->point);

    printf("%s%s%s: %s at %s\n", run->scenario->top.name, *label != '\0' ? " " : "", label,
           outcome_names[run->outcome], units_round(UNIT_TIME, (double)run->end, DIGITS + 2).text);
    print_flows(run);
    for (uint32_t i = 0; i < MIN(run->scenario->jobs.count, MOST_JOBS); i++)
        print_job(run, &run->scenario->jobs.items[i]);
    printf("  fabric    %lld drops, %lld pauses, %lld ECN marks, %lld retransmits\n",
           count_of(summary, "drops"), count_of(summary, "pfc_pause_sent"),
           count_of(summary, "ecn_marked"), count_of(summary, "retransmits"));
    if (trial->findings->len > 0)
        puts("Findings:");
    console_findings(trial->findings);
    if (trial->verdicts->len > 0)
        puts("Expectations:");
    console_verdicts(trial->verdicts);
    cmd_flush();
}

void
console_findings(const GPtrArray *findings)
{
    for (unsigned i = 0; i < findings->len; i++)
        printf("  - %s\n", (const char *)findings->pdata[i]);
}

void
console_verdicts(const GPtrArray *verdicts)
{
    for (unsigned i = 0; i < verdicts->len; i++) {
        const Verdict *verdict = verdicts->pdata[i];
        if (verdict->passed)
            printf("  ok    %s  (%s)\n", verdict->text, verdict->actual);
        else
            printf("  FAIL  %s  (expected %s, actual %s)\n", verdict->text, verdict->expected,
                   verdict->actual);
    }
}

void
console_where(const char *folder, gint64 began)
{
    g_autofree char *report = g_build_filename(folder, REPORT_FILE, NULL);
    g_autofree char *scenario = folder_scenario(folder);

    cmd_flush();
    (void)fprintf(stderr, "Results are in %s, after %.2f s.\n", folder,
                  (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC);
    if (g_str_has_suffix(scenario, AS_RUN_FILE))
        (void)fprintf(stderr, "Its " SCENARIO_FILE " was kept; the run's settings are in %s.\n",
                      scenario);
    if (report_pages_are_on())
        (void)fprintf(stderr, "Report: %s\n", report);
}
