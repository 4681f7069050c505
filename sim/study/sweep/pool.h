/* Runs numbered tasks side by side, each in a process of its own, so that one may crash or run out
 * of memory and the others go on. A task sees the caller's memory as it was, may change it freely,
 * and answers in JSON. The caller must have no other threads. */
#pragma once

#include "topo/text/error.h"

#include <jansson.h>

#define POOL_OUT_OF_MEMORY "its process ran out of memory"

typedef struct {
    /* Returns false if there are no more tasks. */
    bool (*next)(void *data, unsigned *task);
    /* Called in the task's process. An error ends the whole pool, as a failure of the system. */
    json_t *(*work)(void *data, unsigned task, GError **error);
    /* Gets either the answer or why there is none. */
    bool (*finish)(void *data, unsigned task, json_t *answer, const char *crash, GError **error);
} PoolOps;

/* Asked several times a second whether to go on. */
typedef struct {
    bool (*carry_on)(void *data);
    void *data;
} Watcher;

/* Returns false on an error, and with none if the watcher said stop. No process outlives it. */
bool pool_run(unsigned jobs, const PoolOps *ops, void *data, const Watcher *watcher,
              GError **error);
