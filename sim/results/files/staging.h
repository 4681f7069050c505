/* Files that replace others together, or not at all.
 *
 * They are written in a hidden folder inside their own, and moved in once all are whole, with a
 * manifest for each label. All that was ours there goes, but for inputs; see ownership.h. The file
 * that was opened last marks the set as complete: its old version is removed first, and the new one
 * moves in last. A failure puts everything back. Only a kill during the moves leaves the set short,
 * and never a mix of old and new; the rest of both is then in the hidden folder, which the next
 * commit clears away. */
#pragma once

#include "sim/results/files/output.h"
#include "sim/results/files/ownership.h"

typedef struct Staging Staging;

/* The folder must exist, and the kind must have a journal. */
Staging *staging_begin(const char *folder, const FolderKind *kind, GError **error);
void staging_free(Staging *staging);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Staging, staging_free)

const char *staging_folder(const Staging *staging);

/* Where the files lie until the commit. */
const char *staging_drafts(const Staging *staging);

/* `file` is a path from the label's folder. Several may be open, and all must be closed before the
 * commit. */
Output *staging_open(Staging *staging, const char *label, const char *file);

/* An error of input means that a file which is not ours is in the way. `origin`, which may be NULL,
 * is the file that named the other inputs. Unless it is ours, inputs in the folder stop being ours,
 * as the user now depends on them. */
bool staging_commit(Staging *staging, const char *origin, GError **error);

/* After a commit that was refused: moves the drafts to a new visible folder. Its path, or NULL. */
char *staging_set_aside(Staging *staging);
