/* A run's flows.csv, read back and sorted so that two can be walked side by side. */
#pragma once

#include "sim/study/diff/archive.h"
#include "sim/study/table.h"

typedef struct {
    const char *name;
    const char *src;
    const char *dst;
    unsigned id; /* its row, from 0 */
    double fct;  /* in picoseconds; NAN if it did not finish */
    double slowdown;
    double delivered_bytes;
} StoredFlow;

typedef struct {
    Table *table;
    GArray *rows; /* by name, sender, receiver and then row */
    bool all_finished;
} StoredFlows;

StoredFlows *stored_flows_read(const ArchiveEntry *run, GError **error);
void stored_flows_free(StoredFlows *flows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredFlows, stored_flows_free)

/* Like strcmp(), by name, sender and receiver. */
int stored_flow_order(const StoredFlow *a, const StoredFlow *b);
