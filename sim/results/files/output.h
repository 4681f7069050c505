/* A file that is being written. Errors are remembered and reported once, as it is closed. */
#pragma once

#include "models/core/simtime.h"
#include "topo/text/error.h"

#include <stdio.h>

typedef struct {
    char *name; /* what an error calls the file */
    FILE *file;
    int failure; /* the first errno */
    GString *pending;
    bool row_begun;
} Output;

/* For a new file, a device or a pipe. It never truncates. */
Output *output_open(const char *path, const char *name);
void output_bytes(Output *output, const void *bytes, size_t size);
void output_printf(Output *output, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Frees it. */
bool output_close(Output *output, GError **error);

/* A new name in the same folder, under which a file can be written until it is whole. One is in use
 * at a time, and the second call must follow even if it was renamed. */
char *output_draft_beside(const char *path);
void output_draft_remove(const char *draft);

/* Cells of CSV (RFC 4180, with \n). Text that a spreadsheet would evaluate gets a leading '. */
void csv_text(Output *output, const char *text);
void csv_count(Output *output, uint64_t count);
void csv_time(Output *output, SimTime time); /* nanoseconds, with three decimals */
void csv_real(Output *output, const char *format, double value);
void csv_empty(Output *output, unsigned cells);
void csv_end_row(Output *output);

bool csv_looks_like_formula(const char *text);

/* Adds the names in a list with commas, as they are. */
void csv_headings(Output *output, const char *names);
