#include "topo/text/files_read.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

G_LOCK_DEFINE_STATIC(paths);
static GHashTable *paths; /* interned */

void
files_read_add(const char *path)
{
    G_LOCK(paths);
    if (paths == NULL)
        paths = g_hash_table_new(NULL, NULL);
    g_hash_table_add(paths, (char *)g_intern_string(path));
    G_UNLOCK(paths);
}

static GList *
list_paths(void)
{
    G_LOCK(paths);
    GList *list = paths != NULL ? g_hash_table_get_keys(paths) : NULL;
    G_UNLOCK(paths);
    return list;
}

/* NULL if there is no such file. */
static char *
identity_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0
               ? g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino)
               : NULL;
}

GHashTable *
files_read_identify(void)
{
    GHashTable *identities = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GList) list = list_paths();

    for (const GList *each = list; each != NULL; each = each->next) {
        char *identity = identity_of(each->data);
        if (identity != NULL)
            g_hash_table_add(identities, identity);
    }
    return identities;
}

bool
files_read_include(GHashTable *identities, const char *path)
{
    g_autofree char *identity = identity_of(path);
    return identity != NULL && g_hash_table_contains(identities, identity);
}

bool
files_read_any_within(const char *folder)
{
    g_autofree char *top = realpath(folder, NULL);
    g_autoptr(GList) list = list_paths();

    for (const GList *each = list; top != NULL && each != NULL; each = each->next) {
        g_autofree char *real = realpath(each->data, NULL);
        if (real != NULL && g_str_has_prefix(real, top) && real[strlen(top)] == '/')
            return true;
    }
    return false;
}

bool
is_same_file(const char *a, const char *b)
{
    g_autofree char *first = identity_of(a);
    g_autofree char *second = identity_of(b);
    return first != NULL && g_strcmp0(first, second) == 0;
}
