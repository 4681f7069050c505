/* A hidden folder in which files are written before they take their places.
 *
 * Its process holds a lock on it, which tells it from one that a killed process left. Its name
 * tells it from the user's own. A process that runs out of memory removes it as it ends. */
#pragma once

#include "topo/text/error.h"

typedef struct {
    char *path;
    int lock;
} DraftFolder;

/* A process has one at a time. */
bool draft_folder_make(DraftFolder *drafts, const char *parent, GError **error);
void draft_folder_close(DraftFolder *drafts, bool keeps_files);

void draft_folder_remove_abandoned(const char *parent);
