#include "sim/import/paths.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* An absolute path with no symbolic link in the part that exists, so that ".." is its parent. */
static char *
resolve_folder(const char *folder)
{
    g_autofree char *head = g_strdup(folder);
    g_autoptr(GString) missing = g_string_new(".");
    char *real = NULL;

    while ((real = realpath(head, NULL)) == NULL && strcmp(head, ".") != 0) {
        g_autofree char *child = g_steal_pointer(&head);
        g_autofree char *last = g_path_get_basename(child);
        /* The dirname of "a/b/" is "a/b", so b has its turn next. */
        if (!g_str_has_suffix(child, "/"))
            g_string_prepend(g_string_prepend_c(missing, '/'), last);
        head = g_path_get_dirname(child);
    }
    char *resolved = g_canonicalize_filename(missing->str, real);
    free(real);
    return resolved;
}

static bool
is_file(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_DIR);
}

static char *
find_above(const char *start, const char *name)
{
    g_autofree char *folder = resolve_folder(start);

    for (char *slash = strrchr(folder, '/'); slash != NULL; slash = strrchr(folder, '/')) {
        *slash = '\0';
        g_autofree char *candidate = g_strconcat(folder, "/", name, NULL);
        if (is_file(candidate))
            return g_steal_pointer(&candidate);
    }
    return NULL;
}

char *
path_find_near(const char *referrer, const char *name)
{
    if (!g_path_is_absolute(name)) {
        g_autofree char *folder = g_path_get_dirname(referrer);
        g_autofree char *beside = g_build_filename(folder, name, NULL);
        char *found = is_file(beside) ? g_steal_pointer(&beside) : find_above(folder, name);
        if (found != NULL)
            return found;
    }
    return is_file(name) ? g_strdup(name) : NULL;
}

char *
path_relative_to(const char *folder, const char *path)
{
    g_autofree char *file_folder = g_path_get_dirname(path);
    g_autofree char *file_name = g_path_get_basename(path);
    g_autofree char *real_file_folder = resolve_folder(file_folder);
    g_autofree char *real_folder = resolve_folder(folder);
    g_autofree char *to = g_build_filename(real_file_folder, file_name, NULL);
    g_autofree char *from = g_build_filename(real_folder, "/", NULL);

    size_t shared = 0;
    for (size_t i = 0; from[i] != '\0' && from[i] == to[i]; i++)
        if (from[i] == '/')
            shared = i + 1;

    GString *way = g_string_new(NULL);
    for (const char *c = from + shared; *c != '\0'; c++)
        if (*c == '/')
            g_string_append(way, "../");
    return g_string_free(g_string_append(way, to + shared), FALSE);
}
