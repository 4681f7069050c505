/* One entry under `jobs`, while it is being read. */
#pragma once

#include "models/workload/collective.h"
#include "sim/scenario/stage.h"

typedef struct {
    const char *name;
    Doc *ranks;
    int64_t kind;
    int64_t algorithm;
    int64_t bytes;
    int64_t chunk_bytes;
    SimTime compute;
    Doc *after;
    /* Of a job only. */
    Doc *steps;
    int64_t iterations;
    SimTime start;
    /* Of a step only. */
    Doc *from;
    Doc *to;
} JobEntry;

typedef struct {
    JobEntry entry;
    Doc *map;
    Collective collective;
    uint32_t group;
    GArray *before; /* steps, as unsigned */
} Step;

typedef struct {
    Scenario *scenario;
    Doc *map;
    JobEntry entry;
    GArray *hosts;
    uint32_t *rank_of; /* by node, plus one */
    GArray *steps;
    GHashTable *cache;
} JobReader;

#define BLANK_JOB_ENTRY ((JobEntry){.kind = COLLECTIVE_SEND, .chunk_bytes = 256 << 10})

/* Each is ended by NULL. */
extern const char *const collective_names[];
extern const char *const algorithm_names[];

/* A job that is one collective gets one step. */
bool read_steps(JobReader *job, GError **error);
