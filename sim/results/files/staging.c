#include "sim/results/files/staging.h"

#include "sim/document/json_writer.h"
#include "sim/results/files/draft_folder.h"
#include "sim/results/files/moves.h"
#include "topo/text/files_read.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *label; /* interned */
    char *name;
    bool moves_in; /* or else a file with its content is there, and must stay */
} Draft;

struct Staging {
    char *folder;
    const FolderKind *kind;
    DraftFolder hidden; /* the drafts, and during a commit the files that they replace */
    char *draft_path;
    GArray *drafts;
    Moves moves;
};

typedef struct {
    Staging *staging;
    Ownership *ownership;
    bool keeps_inputs_ours;
    json_t *manifests; /* by label */
    json_t *journal;
    GHashTable *placed; /* the names of the drafts */
    GPtrArray *leaving; /* names */
} Commit;

static void
draft_clear(void *draft)
{
    g_free(((Draft *)draft)->name);
}

static Draft *
draft_at(const Staging *staging, unsigned index)
{
    return &g_array_index(staging->drafts, Draft, index);
}

Staging *
staging_begin(const char *folder, const FolderKind *kind, GError **error)
{
    g_autoptr(Staging) staging = g_new0(Staging, 1);

    staging->folder = g_strdup(folder);
    staging->kind = kind;
    staging->drafts = g_array_new(FALSE, FALSE, sizeof(Draft));
    g_array_set_clear_func(staging->drafts, draft_clear);
    moves_init(&staging->moves);
    if (!draft_folder_make(&staging->hidden, folder, error))
        return NULL;
    staging->draft_path = g_build_filename(staging->hidden.path, "new", NULL);
    return g_steal_pointer(&staging);
}

void
staging_free(Staging *staging)
{
    if (staging == NULL)
        return;
    draft_folder_close(&staging->hidden, false);
    moves_clear(&staging->moves);
    g_array_unref(staging->drafts);
    g_free(staging->draft_path);
    g_free(staging->folder);
    g_free(staging);
}

const char *
staging_folder(const Staging *staging)
{
    return staging->folder;
}

const char *
staging_drafts(const Staging *staging)
{
    return staging->draft_path;
}

static bool
make_parent(const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return g_mkdir_with_parents(parent, 0777) == 0;
}

Output *
staging_open(Staging *staging, const char *label, const char *file)
{
    Draft draft = {g_intern_string(label), g_build_filename(label, file, NULL), true};
    g_autofree char *path = g_build_filename(staging->draft_path, draft.name, NULL);
    g_autofree char *name = g_build_filename(staging->folder, draft.name, NULL);
    int failure = make_parent(path) ? 0 : errno;
    Output *output = output_open(path, name);

    g_array_append_val(staging->drafts, draft);
    if (failure != 0)
        output->failure = failure;
    return output;
}

static void
list_file(Commit *commit, const char *label, const char *name, Checksum sum)
{
    ownership_manifest_add(json_object_get(commit->manifests, label),
                           name + (*label != '\0' ? strlen(label) + 1 : 0), sum);
    ownership_manifest_add(commit->journal, name, sum);
}

static void
begin_manifests(Commit *commit)
{
    g_autoptr(json_t) runs = json_array();

    for (unsigned i = 0; i < commit->staging->drafts->len; i++) {
        const char *label = draft_at(commit->staging, i)->label;
        if (json_object_get(commit->manifests, label) != NULL)
            continue;
        json_object_set_new(commit->manifests, label, ownership_manifest_new());
        ownership_add_run(commit->ownership, label);
        if (*label != '\0')
            json_array_append_new(runs, json_pack("{ss}", "folder", label));
    }
    if (json_array_size(runs) > 0)
        json_object_set(json_object_get(commit->manifests, ""), "runs", runs);
}

static bool
place_draft(Commit *commit, Draft *draft, GError **error)
{
    g_autofree char *path = g_build_filename(commit->staging->draft_path, draft->name, NULL);
    Checksum sum;

    if (!checksum_of_file(path, &sum))
        return error_from_errno(error, "read", path);

    PlaceState state = ownership_examine(commit->ownership, draft->name, &sum, error);
    draft->moves_in = state == PLACE_FREE;
    g_hash_table_add(commit->placed, draft->name);
    if (draft->moves_in ||
        (commit->keeps_inputs_ours && ownership_may_remove(commit->ownership, draft->name)))
        list_file(commit, draft->label, draft->name, sum);
    return state != PLACE_FORBIDDEN;
}

/* Lists our earlier files for removal, except those that are inputs. */
static void
list_removals(Commit *commit)
{
    const Staging *staging = commit->staging;
    g_autoptr(GPtrArray) names = ownership_names(commit->ownership);
    g_autofree char *last_name =
        g_path_get_basename(draft_at(staging, staging->drafts->len - 1)->name);

    for (unsigned i = 0; i < names->len; i++) {
        char *name = names->pdata[i];
        bool is_replaced = g_hash_table_contains(commit->placed, name);
        Checksum sum;
        if (!ownership_is_ours(commit->ownership, name, &sum) ||
            !(is_replaced || ownership_may_remove(commit->ownership, name)))
            continue;
        if (!ownership_is_input(commit->ownership, name)) {
            ownership_manifest_add(commit->journal, name, sum);
            int first =
                commit->leaving->len > 0 && strcmp(commit->leaving->pdata[0], last_name) == 0;
            g_ptr_array_insert(commit->leaving, g_str_has_suffix(name, last_name) ? first : -1,
                               name);
        } else if (!is_replaced && commit->keeps_inputs_ours) {
            list_file(commit, "", name, sum);
        }
    }
}

static void
put_json(Output *output, const json_t *json)
{
    g_autofree char *text = json_dumps(json, JSON_INDENT(1));
    output_printf(output, "%s\n", text);
}

static bool
add_manifests(Commit *commit, GError **error)
{
    Staging *staging = commit->staging;
    const char *label = NULL;
    json_t *manifest = NULL;

    json_object_foreach (commit->manifests, label, manifest) {
        Output *output = staging_open(staging, label, staging->kind->manifest);
        put_json(output, manifest);
        if (!output_close(output, error) ||
            ownership_examine(commit->ownership, draft_at(staging, staging->drafts->len - 1)->name,
                              NULL, error) == PLACE_FORBIDDEN)
            return false;
    }
    return true;
}

/* The manifests are the drafts from `first` on. They were written last, but move in first. */
static bool
plan_moves(const Commit *commit, unsigned first, GError **error)
{
    Staging *staging = commit->staging;

    for (unsigned i = 0; i < commit->leaving->len; i++) {
        g_autofree char *from = ownership_path(commit->ownership, commit->leaving->pdata[i]);
        g_autofree char *base = g_path_get_basename(from);
        g_autofree char *to = g_strdup_printf("%s/%u-%.99s", staging->hidden.path, i, base);
        moves_add(&staging->moves, from, to, from);
    }
    for (unsigned i = 0; i < staging->drafts->len; i++) {
        const Draft *draft = draft_at(staging, (first + i) % staging->drafts->len);
        g_autofree char *from = g_build_filename(staging->draft_path, draft->name, NULL);
        g_autofree char *to = ownership_path(commit->ownership, draft->name);
        if (!make_parent(to))
            return error_from_errno(error, "write", to);
        if (draft->moves_in)
            moves_add(&staging->moves, from, to, to);
    }
    return true;
}

/* The journal stands from before the first move until after the last, so that whatever a kill
 * leaves is still known to be ours. */
static bool
move_all(const Commit *commit, GError **error)
{
    Staging *staging = commit->staging;
    g_autofree char *draft = g_build_filename(staging->hidden.path, "journal", NULL);
    g_autofree char *journal = ownership_path(commit->ownership, staging->kind->journal);
    bool was_cut_short = g_file_test(journal, G_FILE_TEST_EXISTS);
    Output *output = output_open(draft, journal);

    put_json(output, commit->journal);
    if (!output_close(output, error))
        return false;
    if (rename(draft, journal) != 0)
        return error_from_errno(error, "write", journal);

    const char *blamed = moves_make(&staging->moves);
    int failure = errno;
    /* Earlier files that could not be put back are kept. */
    if (staging->moves.made > 0)
        draft_folder_close(&staging->hidden, true);
    else if (blamed == NULL || !was_cut_short)
        (void)unlink(journal);
    errno = failure;
    return blamed == NULL || error_from_errno(error, "write", blamed);
}

static void
remove_empty_parents(const char *folder, const char *name)
{
    g_autofree char *parent = g_strdup(name);

    for (char *slash = strrchr(parent, '/'); slash != NULL; slash = strrchr(parent, '/')) {
        *slash = '\0';
        g_autofree char *path = g_build_filename(folder, parent, NULL);
        (void)rmdir(path);
    }
}

static bool
is_our_file(Ownership *ownership, const char *path)
{
    g_autoptr(GPtrArray) names = ownership_names(ownership);

    for (unsigned i = 0; path != NULL && i < names->len; i++) {
        g_autofree char *own = ownership_path(ownership, names->pdata[i]);
        if (is_same_file(own, path))
            return ownership_is_ours(ownership, names->pdata[i], NULL);
    }
    return false;
}

bool
staging_commit(Staging *staging, const char *origin, GError **error)
{
    const unsigned count = staging->drafts->len;
    g_autoptr(Ownership) ownership = ownership_read(staging->folder, staging->kind);
    g_autoptr(json_t) manifests = json_object();
    g_autoptr(json_t) journal = ownership_manifest_new();
    g_autoptr(GHashTable) placed = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) leaving = g_ptr_array_new();
    Commit commit = {staging, ownership, false, manifests, journal, placed, leaving};

    begin_manifests(&commit);
    commit.keeps_inputs_ours = origin == NULL || is_our_file(ownership, origin);
    for (unsigned i = 0; i < count; i++)
        if (!place_draft(&commit, draft_at(staging, i), error))
            return false;
    list_removals(&commit);
    if (ownership_examine(ownership, staging->kind->journal, NULL, error) == PLACE_FORBIDDEN ||
        !add_manifests(&commit, error) || !plan_moves(&commit, count, error) ||
        !move_all(&commit, error))
        return false;

    for (unsigned i = 0; i < leaving->len; i++)
        remove_empty_parents(staging->folder, leaving->pdata[i]);
    draft_folder_remove_abandoned(staging->folder);
    return true;
}

char *
staging_set_aside(Staging *staging)
{
    g_autofree char *path = g_build_filename(staging->folder, "new-results-XXXXXX", NULL);
    return g_mkdtemp(path) != NULL && rename(staging->draft_path, path) == 0
               ? g_steal_pointer(&path)
               : NULL;
}
