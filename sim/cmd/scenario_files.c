#include "sim/cmd/scenario_files.h"

#include "sim/study/folder/folder.h"
#include "topo/text/listing.h"

bool
is_scenario_name(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    return g_str_has_suffix(lower, ".yaml") || g_str_has_suffix(lower, ".yml");
}

/* Passes over hidden entries, folders of results, and links to folders, which could loop. */
static bool
collect(const char *folder, GPtrArray *files, GError **error)
{
    g_autoptr(GPtrArray) paths = listing_of(folder, error);

    if (paths == NULL)
        return false;
    for (unsigned i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (is_scenario_name(path))
                g_ptr_array_add(files, g_strdup(path));
        } else if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK) && !folder_holds_results(path) &&
                   !collect(path, files, error)) {
            return false;
        }
    }
    return true;
}

GPtrArray *
find_scenarios(char **operands, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);

    for (; *operands != NULL; operands++) {
        unsigned before = files->len;
        if (!g_file_test(*operands, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(files, g_strdup(*operands));
        else if (!collect(*operands, files, error))
            return NULL;
        if (files->len == before) {
            error_set_at(error, (Place){g_intern_string(*operands)}, "holds no .yaml file to test");
            return NULL;
        }
    }
    return g_steal_pointer(&files);
}
