/* A run's flows.csv, read back and sorted so that two can be walked side by side. */
#pragma once

#include "sim/study/diff/archive.h"
#include "sim/study/diff/table.h"

typedef struct {
    const char *name;
    const char *src;
    const char *dst;
    unsigned id; /* its row, from 0 */
    double fct;  /* in picoseconds; NAN if it did not finish */
    double slowdown;
    double delivered_bytes;
} FlowRow;

typedef struct {
    Table *table;
    GArray *rows; /* by name, sender, receiver and then row */
    bool all_finished;
} FlowRows;

FlowRows *flow_rows_read(const ArchiveEntry *run, GError **error);
void flow_rows_free(FlowRows *flows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FlowRows, flow_rows_free)

/* Like strcmp(), by name, sender and receiver. */
int flow_row_order(const FlowRow *a, const FlowRow *b);
