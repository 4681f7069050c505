/* Entries under `jobs`.
 *
 * Ranks go on as soon as they can, with no barrier: a rank starts a step when it has done its own
 * part in the steps that come before it, or, if it has no part in one, when all have done theirs.
 */
#include "sim/scenario/job_reader.h"

#include "sim/scenario/selector.h"

const char *const collective_names[] = {"all_reduce", "all_gather", "reduce_scatter", "all_to_all",
                                        NULL};
const char *const algorithm_names[] = {"ring", "tree", NULL};

/* clang-format off */
#define AT(field) offsetof(JobEntry, field)
#define COLLECTIVE_KEYS(rival) \
    {"collective", SETTING_CHOICE, AT(kind), NULL, "What the ranks do.", \
     .choices = collective_names, .excludes = (rival)}, \
    {"algorithm", SETTING_CHOICE, AT(algorithm), NULL, \
     "By default `ring`; `tree` is for `all_reduce` only.", .choices = algorithm_names}, \
    {"size", SETTING_SIZE, AT(bytes), NULL, \
     "The size of a send, or of a collective's whole buffer as nccl-tests counts it.", \
     .max = INT64_C(1) << 50}, \
    {"chunk", SETTING_SIZE, AT(chunk_bytes), NULL, \
     "The pieces that a tree passes on; by default 256KiB.", .min = 1}

const Setting job_keys[] = {
    {"name", SETTING_TEXT, AT(name), NULL, "By default `jobN`, by its place in the list."},
    {"ranks", SETTING_TREE, AT(ranks), NULL, "The hosts, in the order of their ranks.", REQUIRED},
    COLLECTIVE_KEYS("steps"),
    {"steps", SETTING_TREE, AT(steps), NULL, "Sends and collectives, instead of one collective."},
    {"iterations", SETTING_COUNT, AT(iterations), "1", "How often it all runs.", .min = 1},
    {"compute", SETTING_TIME, AT(compute), "0s", "A rank's gap between two iterations."},
    {"start", SETTING_TIME, AT(start), "0s", "The earliest time at which it starts."},
    {"after", SETTING_TREE, AT(after), NULL, "Flows or jobs that must finish first, by name."},
    {NULL},
};

const Setting step_keys[] = {
    {"name", SETTING_TEXT, AT(name), NULL, "By default `stepN`. Its flows are named `JOB.STEP`."},
    {"from", SETTING_TREE, AT(from), NULL, "A send's sender, by rank or by name."},
    {"to", SETTING_TREE, AT(to), NULL, "A send's receiver."},
    COLLECTIVE_KEYS("from"),
    {"ranks", SETTING_TREE, AT(ranks), NULL,
     "Those who take part in a collective, by rank or by name; by default all."},
    {"compute", SETTING_TIME, AT(compute), "0s", "A rank's gap before it starts the step."},
    {"after", SETTING_TREE, AT(after), NULL,
     "Steps that come first. Without it, the step starts with the iteration."},
    {NULL},
};
/* clang-format on */

static void
job_reader_clear(JobReader *job)
{
    g_clear_pointer(&job->hosts, g_array_unref);
    g_clear_pointer(&job->steps, g_array_unref);
    g_clear_pointer(&job->cache, g_hash_table_unref);
    g_free(job->rank_of);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JobReader, job_reader_clear)

/* One trigger for each of the job's ranks. */
static GateRange
add_rank_triggers(const JobReader *job)
{
    Workload *workload = &job->scenario->workload;
    GateRange gates = {GATE_TRIGGER | workload->triggers.count, job->hosts->len};

    for (unsigned i = 0; i < gates.count; i++)
        workload_add_trigger(workload, g_array_index(job->hosts, uint32_t, i), 0);
    return gates;
}

static void
wait_for_step(Workload *workload, const Rank *rank, const Collective *earlier)
{
    for (uint32_t i = 0; i < earlier->rank_count; i++) {
        if (earlier->ranks[i].host == rank->host) {
            workload_after_trigger(workload, rank->begin, earlier->ranks[i].end);
            return;
        }
    }
    for (uint32_t i = 0; i < earlier->rank_count; i++)
        workload_after_trigger(workload, rank->begin, earlier->ranks[i].end);
}

static bool
add_iteration(const JobReader *job, GateRange from, GateRange to, GError **error)
{
    Scenario *scenario = job->scenario;
    Workload *workload = &scenario->workload;
    Step *steps = &g_array_index(job->steps, Step, 0);

    for (uint32_t rank = 0; rank < from.count; rank++)
        workload_after_trigger(workload, to.first + rank, from.first + rank);
    for (Step *step = steps; step < steps + job->steps->len; step++) {
        for (uint32_t i = 0; i < step->collective.rank_count; i++) {
            Rank *rank = &step->collective.ranks[i];
            rank->begin = workload_add_trigger(workload, rank->host, step->entry.compute);
            rank->end = workload_add_trigger(workload, rank->host, 0);
            workload_after_trigger(workload, rank->begin,
                                   from.first + job->rank_of[rank->host] - 1);
            workload_after_trigger(workload, to.first + job->rank_of[rank->host] - 1, rank->end);
        }
    }
    for (Step *step = steps; step < steps + job->steps->len; step++) {
        uint32_t message = workload->messages.count;
        for (uint32_t i = 0; i < step->collective.rank_count; i++)
            for (unsigned k = 0; k < step->before->len; k++)
                wait_for_step(workload, &step->collective.ranks[i],
                              &steps[g_array_index(step->before, unsigned, k)].collective);
        if (!collective_add(&step->collective, workload))
            return stage_fail_too_long(step->map->place, error);
        for (; message < workload->messages.count; message++)
            *vector_add(&scenario->flows) = (Flow){step->group, message, 1, .start = TIME_NEVER};
    }
    return true;
}

static bool
read_ranks(JobReader *job, GError **error)
{
    const Scenario *scenario = job->scenario;

    for (uint32_t i = 0; i < scenario->groups.count; i++)
        if (scenario_group_matches(scenario, i, job->entry.name))
            return fail_at(error, job->map->place, "the name \"%s\" is taken", job->entry.name);
    job->hosts = selector_read_hosts(scenario->graph, job->entry.ranks, error);
    job->rank_of = g_new0(uint32_t, scenario->graph->node_count);
    for (unsigned i = 0; job->hosts != NULL && i < job->hosts->len; i++) {
        uint32_t host = g_array_index(job->hosts, uint32_t, i);
        if (job->rank_of[host] != 0)
            return fail_at(error, job->entry.ranks->place, "%s has two ranks",
                           scenario_node_name(scenario, host));
        job->rank_of[host] = i + 1;
    }
    return job->hosts != NULL;
}

static Job
describe(const JobReader *job)
{
    const JobEntry *entry = &job->entry;
    Job result = {entry->name, .ranks = job->hosts->len, .iterations = entry->iterations,
                  .compute = entry->compute, .first_flow = job->scenario->flows.count};

    if (entry->kind != COLLECTIVE_SEND) {
        result.collective = collective_names[entry->kind];
        result.algorithm =
            entry->kind == COLLECTIVE_ALL_TO_ALL ? "direct" : algorithm_names[entry->algorithm];
        result.bytes = entry->bytes;
        result.bus_factor = collective_bus_factor(&g_array_index(job->steps, Step, 0).collective);
    }
    return result;
}

bool
read_job(Scenario *scenario, Doc *map, unsigned index, Stage *stage, GError **error)
{
    g_auto(JobReader) job = {scenario, map, BLANK_JOB_ENTRY, .cache = stage_cache_new()};
    double messages = 0;

    if (!settings_check_keys(map, "a job", TABLES(job_keys, header_keys, transport_keys), error))
        return false;
    stage_fill_name(map, "job", index);
    if (!settings_read(map, job_keys, READ_AND_FILL, &job.entry, error) ||
        !read_ranks(&job, error) || !read_steps(&job, error))
        return false;
    for (unsigned i = 0; i < job.steps->len; i++)
        messages += collective_message_count(&g_array_index(job.steps, Step, i).collective);
    messages = MAX(messages, job.hosts->len);
    if (!stage_check_room(scenario, messages, map->place, error) ||
        !stage_check_iterations(scenario, messages * (double)job.entry.iterations, map->place,
                                error))
        return false;
    if (job.entry.compute > 0 && job.entry.iterations == 1)
        scenario_note(scenario, "The compute of \"%s\" had no effect: it lies between iterations.",
                      job.entry.name);

    Job result = describe(&job);
    GateRange gates = add_rank_triggers(&job);
    result.first_rank = gates.first;
    *stage = (Stage){job.entry.name, job.entry.after, gates, .done = NO_GATE};
    for (uint32_t rank = 0; rank < gates.count; rank++)
        workload_start_at(&scenario->workload, gates.first + rank, job.entry.start);

    Workload *workload = &scenario->workload;
    JobLoop loop = {{workload->messages.count},
                    {workload->triggers.count},
                    gates.count,
                    (uint32_t)job.entry.iterations,
                    job.entry.compute};
    stage->exits = add_rank_triggers(&job);
    if (!add_iteration(&job, gates, stage->exits, error))
        return false;
    if (loop.iterations > 1 && !workload_add_loop(workload, loop))
        return stage_fail_too_long(map->place, error);
    *vector_add(&scenario->jobs) = result;
    return true;
}
