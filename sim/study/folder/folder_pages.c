/* Pages from folders of results: one run's again, or a comparison of several. */
#include "sim/study/folder/folder_pages.h"

#include "sim/study/folder/folder.h"
#include "sim/study/folder/summary.h"
#include "topo/text/listing.h"

enum {
    /* The runs beyond these give their figures, but no curves, findings or settings. */
    MOST_FULL_RUNS = 64
};

typedef struct {
    char *folder;
    char *label;
    json_t *variant; /* borrowed from a summary in `studies`, or NULL */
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

static bool
write_member(GString *out, const Member *member, bool in_full, GError **error)
{
    g_autoptr(json_t) overview = read_overview(member->folder, NULL, error);

    if (overview == NULL)
        return false;
    for (const char *const *key = WORDS("curves", "bySize", "overTime"); !in_full && *key; key++)
        json_array_clear(json_object_get(json_object_get(overview, *key), "rows"));
    for (const char *const *key = WORDS("findings", "finding_details"); !in_full && *key; key++)
        json_array_clear(json_object_get(json_object_get(overview, "summary"), *key));
    json_write_open(out, NULL, '{');
    json_write_member(out, "label", text, member->label);
    json_write_member(out, "variant", json, member->variant);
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

/* If it is `linked`, each run's label is also the way to its folder from the page's. */
static char *
page_of_comparison(const Comparison *comparison, bool linked, GError **error)
{
    g_autoptr(GString) out = page_begin("comparison");
    g_autoptr(GPtrArray) folders = g_ptr_array_new();

    json_write_member(out, "linked", flag, linked);
    json_write_member(out, "fullRuns", int, MOST_FULL_RUNS);
    write_studies(out, comparison->studies);
    json_write_open(out, "runs", '[');
    for (unsigned i = 0; i < comparison->members->len; i++) {
        const Member *member = &g_array_index(comparison->members, Member, i);
        if (!write_member(out, member, i < MOST_FULL_RUNS, error))
            return NULL;
        if (i < MOST_FULL_RUNS)
            g_ptr_array_add(folders, member->folder);
    }
    json_write_close(out, ']');
    return page_add_differences(out, folders, error) ? page_finish(g_steal_pointer(&out)) : NULL;
}

static char *
page_of_stored_run(const char *folder, GError **error)
{
    g_auto(ReportData) data = {0};
    g_autoptr(json_t) overview = read_overview(folder, &data.overview, error);
    g_autoptr(json_t) detail =
        overview != NULL ? page_source_read(folder, DETAIL_FILE, REPORT_FORMAT, &data.detail, error)
                         : NULL;

    return detail != NULL &&
                   page_source_require(detail, WORDS("nodes", "ports", "queues", "flows", "pairs"),
                                       JSON_OBJECT, folder, DETAIL_FILE, error)
               ? report_page_of_run(&data)
               : NULL;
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
report_page_of_folder(const char *folder, GError **error)
{
    g_auto(Comparison) comparison = comparison_new();

    if (!add_folder(&comparison, folder, "", error))
        return NULL;
    if (has_results(folder) && json_array_size(comparison.studies) == 0)
        return page_of_stored_run(folder, error);
    return page_of_comparison(&comparison, true, error);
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
