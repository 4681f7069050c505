#include "sim/study/folder/folder.h"

#include "sim/document/json_writer.h"
#include "sim/study/folder/unlisted.h"

#include <unistd.h>

static const FolderKind results = {".hicain-results.json", ".incomplete", "-o",
                                   unlisted_claim_results};

static bool
exists(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

json_t *
folder_read_summary(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, SUMMARY_FILE, NULL);
    g_autoptr(Source) source =
        exists(folder, SUMMARY_FILE) ? source_peek(path, SOURCE_MAX_BYTES, NULL) : NULL;
    g_autoptr(json_t) summary =
        source != NULL ? json_loadb(source->text, source->length, 0, NULL) : NULL;

    return json_object_get(summary, "format") != NULL &&
                   json_object_get(summary, "program_version") != NULL
               ? g_steal_pointer(&summary)
               : NULL;
}

bool
folder_holds_results(const char *folder)
{
    g_autoptr(json_t) summary = folder_read_summary(folder);
    return summary != NULL || exists(folder, results.journal);
}

char *
folder_scenario(const char *folder)
{
    return g_build_filename(folder, exists(folder, AS_RUN_FILE) ? AS_RUN_FILE : SCENARIO_FILE,
                            NULL);
}

static bool
check_writable(const char *path, GError **error)
{
    return !g_file_test(path, G_FILE_TEST_IS_DIR) || access(path, W_OK | X_OK) == 0 ||
           error_from_errno(error, "write into", path);
}

bool
folder_prepare_plan(const char *path, const GArray *plan, GError **error)
{
    if (g_mkdir_with_parents(path, 0777) != 0)
        return error_from_errno(error, "make the folder", path);

    g_autoptr(Ownership) ownership = ownership_read(path, &results);
    for (unsigned i = 0; i < plan->len; i++) {
        const PlannedFile *file = &g_array_index(plan, PlannedFile, i);
        g_autofree char *run = ownership_path(ownership, file->label);
        ownership_add_run(ownership, file->label);
        if (ownership_examine(ownership, file->name, file->is_known ? &file->content : NULL,
                              error) == PLACE_FORBIDDEN ||
            !check_writable(run, error))
            return false;
    }
    return ownership_examine(ownership, results.journal, NULL, error) != PLACE_FORBIDDEN;
}

bool
folder_prepare(const char *path, const Trial *trial, GError **error)
{
    g_autoptr(GArray) plan = contents_plan_new();

    contents_plan_trial(plan, path, "", trial, false);
    return folder_prepare_plan(path, plan, error);
}

/* A file that came in the way during the run must not cost its results. */
static bool
commit(Staging *staging, const Study *study, GError **error)
{
    g_autoptr(GError) fault = NULL;

    if (staging_commit(staging, study->path, &fault))
        return true;

    g_autofree char *aside = fault->code == HICAIN_ERROR_INPUT ? staging_set_aside(staging) : NULL;
    g_set_error(error, HICAIN_ERROR, HICAIN_ERROR_SYSTEM, "%s%s%s", fault->message,
                aside != NULL ? ". Meanwhile the new results are in " : "",
                aside != NULL ? aside : "");
    return false;
}

bool
folder_write_trial(const char *path, const Trial *trial, const json_t *summary,
                   const ContentOptions *options, GError **error)
{
    g_autoptr(Staging) staging = staging_begin(path, &results, error);

    return staging != NULL && contents_add_trial(staging, "", trial, summary, options, error) &&
           commit(staging, trial->study, error);
}

Staging *
folder_begin_study(const char *path, GError **error)
{
    return staging_begin(path, &results, error);
}

bool
folder_finish_study(Staging *staging, const Study *study, const json_t *summary, GError **error)
{
    return contents_add_study(staging, study, summary, error) && commit(staging, study, error);
}
