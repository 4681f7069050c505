/* The steps of a job: who takes part in each, and which come before it. */
#include "sim/scenario/job_reader.h"

#include "sim/scenario/selector.h"

static void
step_clear(void *data)
{
    Step *step = data;
    collective_clear(&step->collective);
    g_clear_pointer(&step->before, g_array_unref);
}

typedef struct {
    const JobReader *job;
    GArray *hosts;
} Members;

static bool
add_member(const char *name, Place place, void *data, GError **error)
{
    const Members *members = data;
    const JobReader *job = members->job;
    guint64 rank = 0;
    uint32_t host = graph_find(job->scenario->graph, name);

    if (g_ascii_string_to_unsigned(name, 10, 0, job->hosts->len - 1, &rank, NULL))
        host = g_array_index(job->hosts, uint32_t, rank);
    if (host == GRAPH_NONE || job->rank_of[host] == 0)
        return fail_at(error, place, "\"%s\" is none of this job's ranks, which are 0 to %u", name,
                       job->hosts->len - 1);
    for (unsigned i = 0; i < members->hosts->len; i++)
        if (g_array_index(members->hosts, uint32_t, i) == host)
            return fail_at(error, place, "rank %s takes part in this step twice", name);
    g_array_append_val(members->hosts, host);
    return true;
}

static bool
add_members(Members *members, Doc *names, GError **error)
{
    for (unsigned i = 0; i < doc_length(names); i++) {
        const Doc *name = doc_item(names, i);
        if (!doc_require(name, DOC_SCALAR, "a rank", error) ||
            !selector_each_name(name->text, name->place, add_member, members, error))
            return false;
    }
    return true;
}

static bool
check_step(const Step *step, unsigned members, GError **error)
{
    const JobEntry *entry = &step->entry;
    Place place = step->map->place;
    bool sends = entry->kind == COLLECTIVE_SEND;

    if (sends && (entry->from == NULL || entry->to == NULL || members != 2 || entry->ranks != NULL))
        return fail_at(error, place,
                       "give a collective, such as all_reduce; or, in a step, one rank each in "
                       "\"from\" and \"to\"");
    if (!sends && entry->to != NULL)
        return fail_at(error, entry->to->key->place, "give either collective or to, not both");
    if (members < 2)
        return fail_at(error, place, "a collective needs at least two ranks");
    if (doc_get(step->map, "size") == NULL)
        return fail_at(error, place, "the key \"size\" is missing");
    if (doc_get(step->map, "algorithm") != NULL &&
        (sends || entry->kind == COLLECTIVE_ALL_TO_ALL ||
         (entry->algorithm == ALGORITHM_TREE && entry->kind != COLLECTIVE_ALL_REDUCE)))
        return fail_at(error, doc_get(step->map, "algorithm")->place, "%s has no algorithm %s",
                       sends ? "a send" : collective_names[entry->kind],
                       algorithm_names[entry->algorithm]);
    if (doc_get(step->map, "chunk") != NULL && entry->algorithm != ALGORITHM_TREE)
        return fail_at(error, doc_get(step->map, "chunk")->place, "chunk is for algorithm: tree");
    return true;
}

static bool
plan_step(JobReader *job, Step *step, const char *name, GError **error)
{
    const JobEntry *entry = &step->entry;
    g_autoptr(GArray) hosts = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Members members = {job, hosts};

    if (entry->ranks == NULL && entry->kind != COLLECTIVE_SEND)
        g_array_append_vals(hosts, job->hosts->data, job->hosts->len);
    if (!add_members(&members, entry->ranks, error) || !add_members(&members, entry->from, error) ||
        (entry->kind == COLLECTIVE_SEND && !add_members(&members, entry->to, error)) ||
        !check_step(step, hosts->len, error))
        return false;

    step->collective =
        (Collective){entry->kind, entry->algorithm,         entry->bytes, entry->chunk_bytes,
                     1,           g_new0(Rank, hosts->len), hosts->len};
    for (unsigned i = 0; i < hosts->len; i++) {
        uint32_t host = g_array_index(hosts, uint32_t, i);
        const HostSettings *settings =
            stage_settings(job->scenario, job->map, job->cache, host, -1, error);
        if (settings == NULL)
            return false;
        if (!profile_is_reliable(&settings->profile))
            return fail_at(error, job->map->place, "a job needs transport rc");
        step->collective.ranks[i] = (Rank){host, &settings->profile};
        step->collective.channels = MAX(step->collective.channels, (uint32_t)settings->qps);
    }
    step->group = job->scenario->groups.count;
    *vector_add(&job->scenario->groups) =
        (Group){name, step->map->place, job->scenario->jobs.count};
    return true;
}

static bool
read_step(JobReader *job, Step *step, unsigned index, GError **error)
{
    step->entry = BLANK_JOB_ENTRY;
    step->map = doc_item(job->entry.steps, index);
    stage_fill_name(step->map, "step", index);
    if (!settings_read_all(step->map, "a step", step_keys, READ_AND_FILL, &step->entry, error))
        return false;

    g_autofree char *name = g_strconcat(job->entry.name, ".", step->entry.name, NULL);
    return plan_step(job, step, doc_keep_text(job->map->owner, name), error);
}

static bool
link_steps(const JobReader *job, GError **error)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);

    for (unsigned i = 0; i < job->steps->len; i++) {
        const Step *step = &g_array_index(job->steps, Step, i);
        if (!g_hash_table_insert(by_name, (char *)step->entry.name, GUINT_TO_POINTER(i + 1)))
            return fail_at(error, step->map->place, "two steps are named \"%s\"", step->entry.name);
    }
    for (unsigned i = 0; i < job->steps->len; i++) {
        Step *step = &g_array_index(job->steps, Step, i);
        step->before = g_array_new(FALSE, FALSE, sizeof(unsigned));
        for (unsigned k = 0; k < doc_length(step->entry.after); k++) {
            const Doc *name = doc_item(step->entry.after, k);
            unsigned other = GPOINTER_TO_UINT(g_hash_table_lookup(by_name, name->text));
            if (other-- == 0)
                return fail_at(error, name->place, "this job has no step \"%s\"", name->text);
            g_array_append_val(step->before, other);
        }
    }
    return true;
}

bool
read_steps(JobReader *job, GError **error)
{
    Doc *steps = job->entry.steps;

    job->steps = g_array_new(FALSE, TRUE, sizeof(Step));
    g_array_set_clear_func(job->steps, step_clear);
    g_array_set_size(job->steps, MAX(doc_length(steps), 1));
    if (doc_length(steps) == 0) {
        Step *only = &g_array_index(job->steps, Step, 0);
        *only = (Step){job->entry, job->map};
        only->entry.ranks = only->entry.after = NULL;
        only->entry.compute = 0;
        return plan_step(job, only, job->entry.name, error) && link_steps(job, error);
    }

    for (const char *const *key = WORDS("algorithm", "size", "chunk"); *key; key++)
        if (doc_get(job->map, *key) != NULL)
            return fail_at(error, doc_get(job->map, *key)->key->place,
                           "%s does nothing beside steps; put it in a step", *key);
    for (unsigned i = 0; i < job->steps->len; i++)
        if (!read_step(job, &g_array_index(job->steps, Step, i), i, error))
            return false;
    return link_steps(job, error);
}
