/* Runs numbered tasks side by side, each in a process of its own, so that one may crash or run out
 * of memory and the others go on. A task sees the caller's memory as it was, may change it freely,
 * and answers in JSON. The caller must have no other threads. */
#pragma once

#include "topo/text/error.h"

#include <jansson.h>

#define POOL_OUT_OF_MEMORY "its process ran out of memory"

/* None of these may be NULL. */
typedef struct {
    /* Called whenever a worker is free. Returns false if there is no task to start. */
    bool (*next)(void *data, unsigned *task);
    /* Called in the task's process. Returns a new reference, or NULL with an error, which ends the
     * whole pool, as a failure of the system. */
    json_t *(*work)(void *data, unsigned task, GError **error);
    /* Called in the caller's process as each task ends, in any order, with either the answer or
     * why there is none. Both are borrowed. False, with an error, ends the pool. */
    bool (*finish)(void *data, unsigned task, json_t *answer, const char *crash, GError **error);
} PoolOps;

/* Called several times a second while tasks run. False stops them. Never NULL. */
typedef struct {
    bool (*should_continue)(void *data);
    void *data;
} Watcher;

/* Returns false on an error, and with none if the watcher said stop. No process outlives it. */
bool pool_run(unsigned most_workers, const PoolOps *ops, void *data, const Watcher *watcher,
              GError **error);
