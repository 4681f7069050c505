#include "sim/results/files/ownership.h"

#include "sim/document/json_writer.h"
#include "topo/text/files_read.h"
#include "topo/text/strings.h"

#include <string.h>
#include <sys/stat.h>

enum {
    MANIFEST_FORMAT = 1
};

typedef struct {
    GArray *listed; /* Checksum; a journal has both the old and the new */
    Claim claim;
    bool is_checked;
    bool is_ours;
    Checksum sum;
} Entry;

struct Ownership {
    char *folder;
    const FolderKind *kind;
    GHashTable *entries; /* by name */
    GHashTable *labels;
    GHashTable *inputs; /* as files_read_identify() gives them */
};

static void
entry_free(void *entry)
{
    g_array_unref(((Entry *)entry)->listed);
    g_free(entry);
}

char *
ownership_path(const Ownership *ownership, const char *name)
{
    return g_build_filename(ownership->folder, name, NULL);
}

static bool
leads_down(const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);

    for (char **part = parts; *part != NULL; part++)
        if (g_strv_contains(WORDS("", ".", ".."), *part))
            return false;
    return *name != '\0';
}

/* The path of a link or a file that stands in the place of one of the name's folders, or NULL. */
static char *
false_parent(const Ownership *ownership, const char *name)
{
    for (const char *slash = strchr(name, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        g_autofree char *parent = g_strndup(name, slash - name);
        g_autofree char *path = ownership_path(ownership, parent);
        struct stat status;
        if (lstat(path, &status) == 0 && !S_ISDIR(status.st_mode))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static bool
is_file_within(const Ownership *ownership, const char *name)
{
    g_autofree char *path = ownership_path(ownership, name);
    g_autofree char *detour = false_parent(ownership, name);
    struct stat status;

    return detour == NULL && lstat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static void
add_entry(Ownership *ownership, const char *name, Checksum sum, Claim claim)
{
    Entry *entry = g_hash_table_lookup(ownership->entries, name);

    if (entry == NULL) {
        entry = g_new0(Entry, 1);
        entry->listed = g_array_new(FALSE, FALSE, sizeof(Checksum));
        g_hash_table_insert(ownership->entries, g_strdup(name), entry);
    }
    entry->claim = claim;
    entry->is_checked = false;
    g_array_append_val(entry->listed, sum);
}

void
ownership_claim(Ownership *ownership, const char *name, Claim claim)
{
    g_autofree char *path = ownership_path(ownership, name);
    Checksum sum;

    if (leads_down(name) && checksum_of_file(path, &sum))
        add_entry(ownership, name, sum, claim);
}

/* False if there is none, or it is damaged. Of a newer format, it shows nothing to be ours. */
static bool
read_manifest(Ownership *ownership, const char *label, const char *file)
{
    g_autofree char *own_name = g_build_filename(label, file, NULL);
    g_autofree char *path = ownership_path(ownership, own_name);
    g_autoptr(json_t) manifest =
        is_file_within(ownership, own_name) ? json_load_file(path, 0, NULL) : NULL;
    const json_t *files = json_object_get(manifest, "files");

    if (json_integer_value(json_object_get(manifest, "format")) > MANIFEST_FORMAT)
        return true;
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *listed = NULL;
        json_int_t bytes = 0;
        json_int_t crc = 0;
        if (json_unpack(json_array_get(files, i), "{ss sI sI}", "path", &listed, "bytes", &bytes,
                        "crc32", &crc) != 0 ||
            !leads_down(listed))
            continue;
        g_autofree char *name = g_build_filename(label, listed, NULL);
        add_entry(ownership, name, (Checksum){(uint64_t)bytes, (uint32_t)crc}, CLAIM_WHOLLY);
    }
    if (*label == '\0')
        ownership_add_runs(ownership, json_object_get(manifest, "runs"));
    return files != NULL || json_object_get(manifest, "runs") != NULL;
}

void
ownership_add_run(Ownership *ownership, const char *label)
{
    const FolderKind *kind = ownership->kind;

    if ((*label != '\0' && !leads_down(label)) ||
        !g_hash_table_add(ownership->labels, g_strdup(label)))
        return;

    g_autofree char *manifest = g_build_filename(label, kind->manifest, NULL);
    bool has_manifest = read_manifest(ownership, label, kind->manifest);
    ownership_claim(ownership, manifest, CLAIM_WHOLLY);
    if (kind->recognise != NULL)
        kind->recognise(ownership, label, has_manifest);
}

void
ownership_add_runs(Ownership *ownership, const json_t *runs)
{
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *label = json_object_get(json_array_get(runs, i), "folder");
        if (json_is_string(label))
            ownership_add_run(ownership, json_string_value(label));
    }
}

Ownership *
ownership_read(const char *folder, const FolderKind *kind)
{
    Ownership *ownership = g_new(Ownership, 1);

    *ownership = (Ownership){
        .folder = g_strdup(folder),
        .kind = kind,
        .entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free),
        .labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .inputs = files_read_identify(),
    };
    ownership_add_run(ownership, "");
    if (kind->journal != NULL && read_manifest(ownership, "", kind->journal))
        ownership_claim(ownership, kind->journal, CLAIM_TO_REPLACE);
    return ownership;
}

void
ownership_free(Ownership *ownership)
{
    if (ownership == NULL)
        return;
    g_hash_table_unref(ownership->inputs);
    g_hash_table_unref(ownership->labels);
    g_hash_table_unref(ownership->entries);
    g_free(ownership->folder);
    g_free(ownership);
}

GPtrArray *
ownership_names(const Ownership *ownership)
{
    GPtrArray *names = g_ptr_array_new();
    GHashTableIter each;
    void *name = NULL;

    g_hash_table_iter_init(&each, ownership->entries);
    while (g_hash_table_iter_next(&each, &name, NULL))
        g_ptr_array_add(names, name);
    g_ptr_array_sort(names, strings_compare);
    return names;
}

bool
ownership_is_ours(Ownership *ownership, const char *name, Checksum *sum)
{
    Entry *entry = g_hash_table_lookup(ownership->entries, name);

    if (entry == NULL)
        return false;
    if (!entry->is_checked) {
        g_autofree char *path = ownership_path(ownership, name);
        unsigned count = is_file_within(ownership, name) ? entry->listed->len : 0;
        entry->is_checked = true;
        entry->is_ours = false;
        for (unsigned i = 0; !entry->is_ours && i < count; i++) {
            entry->sum = g_array_index(entry->listed, Checksum, i);
            entry->is_ours = checksum_matches_file(entry->sum, path);
        }
    }
    if (sum != NULL)
        *sum = entry->sum;
    return entry->is_ours;
}

bool
ownership_may_remove(Ownership *ownership, const char *name)
{
    const Entry *entry = g_hash_table_lookup(ownership->entries, name);
    return ownership_is_ours(ownership, name, NULL) && entry->claim == CLAIM_WHOLLY;
}

bool
ownership_is_input(const Ownership *ownership, const char *name)
{
    g_autofree char *path = ownership_path(ownership, name);
    return files_read_include(ownership->inputs, path);
}

static PlaceState
forbid(const Ownership *ownership, const char *path, const char *reason, GError **error)
{
    error_set_at(
        error, (Place){g_intern_string(path)},
        "%s, and it would be replaced; move or remove it, or choose another folder with %s", reason,
        ownership->kind->option);
    return PLACE_FORBIDDEN;
}

PlaceState
ownership_examine(Ownership *ownership, const char *name, const Checksum *content, GError **error)
{
    g_autofree char *path = ownership_path(ownership, name);
    g_autofree char *detour = false_parent(ownership, name);
    bool is_input = ownership_is_input(ownership, name);
    struct stat status;

    if (detour == NULL &&
        (lstat(path, &status) != 0 || (!is_input && ownership_is_ours(ownership, name, NULL))))
        return PLACE_FREE;
    if (content != NULL && checksum_matches_file(*content, path))
        return PLACE_FILLED;
    if (detour != NULL)
        return forbid(ownership, detour, "this is a link or a file where a folder must be", error);
    if (is_input)
        return forbid(ownership, path, "this is an input of the command", error);
    return forbid(ownership, path,
                  g_hash_table_contains(ownership->entries, name)
                      ? "this file has changed since hicain-sim wrote it"
                      : "this is no file that hicain-sim is known to have written here",
                  error);
}

json_t *
ownership_manifest_new(void)
{
    return json_pack("{si s[]}", "format", MANIFEST_FORMAT, "files");
}

void
ownership_manifest_add(json_t *manifest, const char *name, Checksum sum)
{
    json_array_append_new(json_object_get(manifest, "files"),
                          json_pack("{ss sI sI}", "path", name, "bytes", (json_int_t)sum.bytes,
                                    "crc32", (json_int_t)sum.crc));
}
