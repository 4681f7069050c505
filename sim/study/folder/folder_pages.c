/* Pages from folders of results: one run's again, or a comparison of several. */
#include "sim/study/folder/folder_pages.h"

#include "sim/study/folder/folder.h"
#include "sim/study/folder/part.h"
#include "sim/study/folder/summary.h"
#include "sim/study/shortfall.h"
#include "topo/text/files_read.h"
#include "topo/text/listing.h"
#include "topo/text/strings.h"

enum {
    /* The runs beyond these give their figures, but no findings or settings. */
    MOST_FULL_RUNS = 64,
    /* As many variants as a chart has lines share these equally, so that each has its curves. */
    MOST_CHARTED = 24,
    MOST_TIMELINES = 96,
};

typedef struct {
    char *folder;
    char *label;
    json_t *variant;     /* borrowed from a summary in `studies`, or NULL */
    unsigned seed_index; /* among the runs that differ only in their seed */
} Member;

typedef struct {
    GArray *members;
    json_t *studies; /* the label and summary of each */
} Comparison;

static void
member_clear(void *data)
{
    g_free(((Member *)data)->folder);
    g_free(((Member *)data)->label);
}

static Comparison
comparison_new(void)
{
    Comparison comparison = {g_array_new(FALSE, FALSE, sizeof(Member)), json_array()};

    g_array_set_clear_func(comparison.members, member_clear);
    return comparison;
}

static void
comparison_clear(Comparison *comparison)
{
    g_array_unref(comparison->members);
    json_decref(comparison->studies);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Comparison, comparison_clear)

static json_t *
read_overview(const char *folder, char **text, GError **error)
{
    g_autoptr(json_t) overview =
        page_source_read(folder, OVERVIEW_FILE, REPORT_FORMAT, text, error);

    return overview != NULL &&
                   page_source_require(overview, WORDS("summary", "curves", "bySize", "overTime"),
                                       JSON_OBJECT, folder, OVERVIEW_FILE, error)
               ? g_steal_pointer(&overview)
               : NULL;
}

static bool
add_study(Comparison *comparison, const char *folder, const char *label, const json_t *summary,
          GError **error)
{
    json_t *runs = json_object_get(summary, "runs");
    unsigned seed_index = 0;

    if (!page_source_require(summary, WORDS("runs", "expectations"), JSON_ARRAY, folder,
                             SUMMARY_FILE, error))
        return false;
    if (json_array_size(runs) == 0)
        return fail_at(error, (Place){g_intern_string(folder)},
                       "its %s lists no runs; run the scenario again", SUMMARY_FILE);
    json_array_append_new(comparison->studies,
                          json_pack("{ss sO}", "label", label, "summary", summary));
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        const char *name = json_string_value(json_object_get(run, "folder"));
        if (!page_source_require(run, WORDS("folder"), JSON_STRING, folder, SUMMARY_FILE, error))
            return false;

        Member member = {g_build_filename(folder, name, NULL), g_build_filename(label, name, NULL),
                         json_object_get(run, "variant")};
        const json_t *before = json_object_get(json_array_get(runs, i - 1), "variant");
        seed_index = json_equal(before, member.variant) ? seed_index + 1 : 0;
        member.seed_index = seed_index;
        g_array_append_val(comparison->members, member);
    }
    return true;
}

/* A run, or a study with the runs that it lists. */
static bool
add_results(Comparison *comparison, const char *folder, const char *label, GError **error)
{
    g_autoptr(json_t) summary = page_source_read(folder, SUMMARY_FILE, RESULTS_FORMAT, NULL, error);

    if (summary == NULL)
        return false;
    if (json_object_get(summary, "runs") != NULL)
        return add_study(comparison, folder, label, summary, error);

    Member member = {g_strdup(folder), g_strdup(label)};
    g_array_append_val(comparison->members, member);
    return true;
}

/* Even damaged ones, which must be refused and not passed over. */
static bool
has_results(const char *folder)
{
    return page_source_exists(folder, SUMMARY_FILE) || page_source_exists(folder, OVERVIEW_FILE) ||
           folder_holds_results(folder);
}

static bool
add_folder(Comparison *comparison, const char *folder, const char *label, GError **error)
{
    const Place place = {g_intern_string(folder)};
    unsigned before = comparison->members->len;

    if (page_source_exists(folder, SWEEP_MANIFEST))
        return fail_at(error, place, "a sweep has a page of its own; name it alone");
    if (has_results(folder))
        return add_results(comparison, folder, label, error);

    g_autoptr(GPtrArray) paths = listing_of(folder, error);
    if (paths != NULL)
        g_ptr_array_sort(paths, strings_compare_numbered);
    for (unsigned i = 0; paths != NULL && i < paths->len; i++) {
        g_autofree char *name = g_filename_display_basename(paths->pdata[i]);
        g_autofree char *inner = g_build_filename(label, name, NULL);
        if (has_results(paths->pdata[i]) && !add_results(comparison, paths->pdata[i], inner, error))
            return false;
    }
    return paths != NULL &&
           (comparison->members->len > before ||
            fail_at(error, place, "holds no results; name a folder that run, test or sweep wrote"));
}

/* NULL if the run did all its work. */
static char *
stored_shortfall(const char *folder, const json_t *overview)
{
    const json_t *stated = json_object_get(overview, "shortfall");
    g_autofree char *path = folder_scenario(folder);
    g_autofree char *scenario = NULL;
    const char *outcome = "";
    int flows = 0;
    int finished = 0;

    if (stated != NULL)
        return g_strdup(json_string_value(stated));
    json_unpack(json_object_get(overview, "summary"), "{ss s{si si}}", "outcome", &outcome, "flows",
                "total", &flows, "finished", &finished);
    bool is_read = g_file_get_contents(path, &scenario, NULL, NULL);
    return shortfall_of_totals(outcome, (unsigned)flows, (unsigned)finished,
                               is_read ? scenario : "");
}

/* What a run brings to the page, beside its figures. */
typedef struct {
    bool findings;
    bool distributions;
    bool timeline;
} Share;

static void
keep_rows(const json_t *overview, const char *table, size_t most)
{
    json_t *rows = json_object_get(json_object_get(overview, table), "rows");

    while (json_array_size(rows) > most)
        json_array_remove(rows, json_array_size(rows) - 1);
}

static bool
write_member(GString *out, const Member *member, Share share, GError **error)
{
    g_autoptr(json_t) overview = read_overview(member->folder, NULL, error);

    if (overview == NULL)
        return false;

    g_autofree char *shortfall = stored_shortfall(member->folder, overview);
    g_autoptr(json_t) part = part_read(member->folder);
    keep_rows(overview, "curves", share.distributions ? 1 : 0);
    keep_rows(overview, "bySize", share.distributions ? SIZE_MAX : 0);
    keep_rows(overview, "overTime", share.timeline ? SIZE_MAX : 0);
    for (const char *const *key = WORDS("findings", "finding_details"); !share.findings && *key;
         key++)
        json_array_clear(json_object_get(json_object_get(overview, "summary"), *key));
    json_write_open(out, NULL, '{');
    json_write_member(out, "label", text, member->label);
    json_write_member(out, "variant", json, member->variant);
    json_write_member(out, "part", json, part);
    json_write_member(out, "shortfall", text, shortfall);
    json_write_member(out, "overview", json, overview);
    json_write_close(out, '}');
    return true;
}

static void
write_studies(GString *out, const json_t *studies)
{
    json_write_open(out, "studies", '[');
    for (size_t i = 0; i < json_array_size(studies); i++) {
        const json_t *study = json_array_get(studies, i);
        const json_t *summary = json_object_get(study, "summary");
        json_write_open(out, NULL, '{');
        json_write_member(out, "label", json, json_object_get(study, "label"));
        json_write_member(out, "name", json, json_object_get(summary, "name"));
        json_write_member(out, "expectations", json, json_object_get(summary, "expectations"));
        json_write_close(out, '}');
    }
    json_write_close(out, ']');
}

static unsigned
count_charted(const GArray *members)
{
    unsigned variants = 0;

    for (unsigned i = 0; i < members->len; i++)
        variants += g_array_index(members, Member, i).seed_index == 0;
    return CLAMP(variants, 1, MOST_CHARTED);
}

/* If it is `linked`, each run's label is also the way to its folder from the page's. */
static char *
page_of_comparison(const Comparison *comparison, bool linked, GError **error)
{
    g_autoptr(GString) out = page_begin("comparison");
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    unsigned charted = count_charted(comparison->members);

    json_write_member(out, "linked", flag, linked);
    json_write_member(out, "fullRuns", int, MOST_FULL_RUNS);
    write_studies(out, comparison->studies);
    json_write_open(out, "runs", '[');
    for (unsigned i = 0, variants = 0; i < comparison->members->len; i++) {
        const Member *member = &g_array_index(comparison->members, Member, i);
        variants += member->seed_index == 0;
        bool is_charted = variants <= MOST_CHARTED;
        Share share = {
            i < MOST_FULL_RUNS,
            i < MOST_FULL_RUNS || (is_charted && member->seed_index < MOST_POOLED_RUNS / charted),
            i < MOST_FULL_RUNS || (is_charted && member->seed_index < MOST_TIMELINES / charted)};
        if (!write_member(out, member, share, error))
            return NULL;
        if (i < MOST_FULL_RUNS)
            g_ptr_array_add(folders, member->folder);
    }
    json_write_close(out, ']');
    return page_add_differences(out, folders, error) ? page_finish(g_steal_pointer(&out)) : NULL;
}

static char *
page_of_stored_run(const char *folder, bool is_inside, GError **error)
{
    g_auto(ReportData) data = {0};
    g_autoptr(json_t) overview = read_overview(folder, &data.overview, error);
    g_autoptr(json_t) detail =
        overview != NULL ? page_source_read(folder, DETAIL_FILE, REPORT_FORMAT, &data.detail, error)
                         : NULL;

    if (detail == NULL ||
        !page_source_require(detail, WORDS("nodes", "ports", "queues", "flows", "pairs"),
                             JSON_OBJECT, folder, DETAIL_FILE, error))
        return NULL;

    /* A folder that was taken out of its study still knows what it is. One of 0.1.0 does not. */
    g_autoptr(json_t) found = part_find(folder);
    g_autoptr(json_t) stated = part_read(folder);
    const json_t *part = stated != NULL ? stated : found;
    return report_page_of_run(
        &data, part, is_inside && json_equal(part, found) && part_has_whole_page(found, folder));
}

char *
report_page_of_study(const char *folder, const json_t *summary, GError **error)
{
    g_auto(Comparison) comparison = comparison_new();

    return add_study(&comparison, folder, "", summary, error)
               ? page_of_comparison(&comparison, true, error)
               : NULL;
}

char *
report_page_of_folder(const char *folder, const char *path, GError **error)
{
    g_auto(Comparison) comparison = comparison_new();
    g_autofree char *parent = g_path_get_dirname(path);
    bool is_inside = is_same_file(parent, folder);

    if (!add_folder(&comparison, folder, "", error))
        return NULL;
    if (has_results(folder) && json_array_size(comparison.studies) == 0)
        return page_of_stored_run(folder, is_inside, error);
    return page_of_comparison(&comparison, is_inside, error);
}

char *
report_page_comparing(const char *const *folders, GError **error)
{
    g_auto(Comparison) comparison = comparison_new();

    for (; *folders != NULL; folders++) {
        g_autofree char *label = g_utf8_make_valid(*folders, -1);
        if (!add_folder(&comparison, *folders, label, error))
            return NULL;
    }
    return page_of_comparison(&comparison, false, error);
}
