#include "sim/results/files/draft_folder.h"

#include "topo/memory.h"
#include "topo/text/files_read.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define PREFIX ".partial-hicain-"

static int
open_folder(int parent, const char *name)
{
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* Unlike nftw(), it allocates nothing. */
static void
remove_tree(int parent, const char *name)
{
    _Alignas(struct dirent64) char entries[1024];
    int folder = open_folder(parent, name);

    for (ssize_t size = 0; folder >= 0 && (size = getdents64(folder, entries, sizeof entries)) > 0;)
        for (ssize_t at = 0; at < size;) {
            const char *child = entries + at + offsetof(struct dirent64, d_name);
            if (strcmp(child, ".") != 0 && strcmp(child, "..") != 0)
                remove_tree(folder, child);
            at += ((const struct dirent64 *)(void *)(entries + at))->d_reclen;
        }
    if (folder >= 0)
        close(folder);
    (void)unlinkat(parent, name, folder >= 0 ? AT_REMOVEDIR : 0);
}

static void
remove_at_exit(void *path)
{
    remove_tree(AT_FDCWD, path);
}

bool
draft_folder_make(DraftFolder *drafts, const char *parent, GError **error)
{
    g_autofree char *path = g_build_filename(parent, PREFIX "XXXXXX", NULL);

    if (g_mkdtemp(path) == NULL)
        return error_from_errno(error, "write into", parent);
    drafts->lock = open_folder(AT_FDCWD, path);
    drafts->path = g_steal_pointer(&path);
    (void)flock(drafts->lock, LOCK_EX);
    memory_on_exhaustion(remove_at_exit, drafts->path);
    return true;
}

void
draft_folder_close(DraftFolder *drafts, bool keeps_files)
{
    if (drafts->path == NULL)
        return;
    memory_on_exhaustion(NULL, NULL);
    if (!keeps_files)
        remove_tree(AT_FDCWD, drafts->path);
    if (drafts->lock >= 0)
        close(drafts->lock);
    g_clear_pointer(&drafts->path, g_free);
}

void
draft_folder_remove_abandoned(const char *parent)
{
    g_autoptr(GDir) listing = g_dir_open(parent, 0, NULL);

    for (const char *name = NULL; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *path = g_build_filename(parent, name, NULL);
        int lock = g_pattern_match_simple(PREFIX "??????", name) ? open_folder(AT_FDCWD, path) : -1;
        if (lock < 0)
            continue;
        if (flock(lock, LOCK_EX | LOCK_NB) == 0 && !files_read_any_within(path))
            remove_tree(AT_FDCWD, path);
        close(lock);
    }
}
