/* A folder of results, as its summaries describe it: one run, a study with its runs, or the many of
 * either that `test -o` leaves. Whatever is incomplete or of a newer format is refused. */
#pragma once

#include "sim/control/run.h"

typedef enum {
    ARCHIVE_RUN,
    ARCHIVE_STUDY,
    ARCHIVE_SUITE,
} ArchiveKind;

/* A run, or the top of a study. Its summary has every key that a comparison reads. */
typedef struct {
    char *label; /* its path below the archive's own; empty for that itself */
    char *path;
    json_t *summary;
    bool is_run;
    Outcome outcome;
} ArchiveEntry;

typedef struct {
    const char *path;
    ArchiveKind kind;
    GPtrArray *entries;
    GHashTable *by_label;
} Archive;

Archive *archive_read(const char *path, GError **error);
void archive_free(Archive *archive);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_free)
