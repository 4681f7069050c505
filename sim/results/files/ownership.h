/* Which files in a folder are ours to replace or remove.
 *
 * A manifest lists each file that a command wrote, with its size and checksum, and the folders of a
 * study's runs, which have manifests of their own. A file is ours while it matches. A manifest is
 * only a file, so no name in it counts that leads out of the folder or through a symbolic link.
 * Whatever this process has read is an input, and is never touched, by whichever path it was read.
 *
 * A name is a path from the folder. A label is the name of a run's folder, or empty for the top. */
#pragma once

#include "sim/results/files/checksum.h"
#include "topo/text/error.h"

#include <jansson.h>

typedef struct Ownership Ownership;

/* The files of one command. Several kinds may share a folder. */
typedef struct {
    const char *manifest;
    const char *journal; /* lists the old files and the new while they change places; or NULL */
    const char *option;  /* that names the folder */
    /* Called once for each label, after its manifest has been read. It calls ownership_claim() for
     * files that are ours although no manifest lists them. If it is NULL, only listed files are
     * ours. */
    void (*recognise)(Ownership *ownership, const char *label, bool has_manifest);
} FolderKind;

typedef enum {
    CLAIM_WHOLLY,
    CLAIM_TO_REPLACE, /* it stays unless a new file takes its place */
} Claim;

Ownership *ownership_read(const char *folder, const FolderKind *kind);
void ownership_free(Ownership *ownership);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ownership, ownership_free)

char *ownership_path(const Ownership *ownership, const char *name);

/* Takes in a run's folder; or those that a list of {"folder": LABEL} names. */
void ownership_add_run(Ownership *ownership, const char *label);
void ownership_add_runs(Ownership *ownership, const json_t *runs);

/* Makes a file ours as it is now. */
void ownership_claim(Ownership *ownership, const char *name, Claim claim);

/* All that were listed or claimed, sorted. Not all are still ours. */
GPtrArray *ownership_names(const Ownership *ownership);

/* `sum` may be NULL. */
bool ownership_is_ours(Ownership *ownership, const char *name, Checksum *sum);
bool ownership_may_remove(Ownership *ownership, const char *name);
bool ownership_is_input(const Ownership *ownership, const char *name);

typedef enum {
    PLACE_FREE,      /* nothing is there, or a file that we may replace */
    PLACE_FILLED,    /* by a file that we may not touch, but that has the wanted content */
    PLACE_FORBIDDEN, /* the error says by what */
} PlaceState;

/* `content` is NULL if it is not known yet. */
PlaceState ownership_examine(Ownership *ownership, const char *name, const Checksum *content,
                             GError **error);

/* An empty manifest, and a file's entry in it. */
json_t *ownership_manifest_new(void);
void ownership_manifest_add(json_t *manifest, const char *name, Checksum sum);
