/* The long list in a reply, such as a full FDB, written a few rows at a time.
 *
 * A live switch answers between frames, and must not stop for a whole table. So the handler takes a
 * compact copy of what it will list, and the text is made from that as the client reads it. */
#pragma once

#include "sim/control/handlers.h"

struct RowCursor {
    const char *key; /* of the list in the reply */
    /* Appends the next row as JSON, and is called exactly `count` times. The network may have run
     * on since the last call. */
    void (*write_row)(void *rows, size_t index, GString *text);
    GDestroyNotify free_rows; /* called once on `rows`, whether or not all were written */
    void *rows;
    size_t count;
    size_t written;
};

/* Takes the rows over. They go to the caller if it asked for a cursor, and else into the reply. */
void call_list_rows(const Call *call, RowCursor cursor);

/* Appends rows, with commas between, until the text has `length` bytes. False once all are written.
 */
bool row_cursor_write(RowCursor *cursor, GString *text, size_t length);

void row_cursor_free(RowCursor *cursor);
