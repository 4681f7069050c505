/* The points that one invocation runs: those of its share that the folder does not yet have. */
#pragma once

#include "sim/study/sweep/pool.h"
#include "sim/study/sweep/record.h"
#include "sim/study/sweep/share.h"

typedef struct {
    const Sweep *sweep;
    GArray *points;      /* unsigned: those to run */
    const GArray *queue; /* those being handed out, of which so many have started */
    unsigned started;
    GArray *crowded_out; /* unsigned: to run again alone; NULL if that would not help */
    /* These count the whole share, with what was done before. */
    unsigned total;
    unsigned done;
    unsigned grades[GRADES];
} Batch;

/* A point that crashed is tried again, as the machine may have been the cause. */
Batch *batch_plan(const Sweep *sweep, const Share *share);
void batch_free(Batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batch, batch_free)

/* Saves each point's record as it ends. One that runs out of memory beside others is run again
 * alone, after the rest. Returns false with no error if the watcher said stop. */
bool batch_run(Batch *batch, const Watcher *watcher, GError **error);
