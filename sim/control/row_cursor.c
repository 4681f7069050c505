#include "sim/control/row_cursor.h"

void
call_list_rows(const Call *call, RowCursor cursor)
{
    if (call->args->cursor != NULL) {
        *call->args->cursor = g_memdup2(&cursor, sizeof cursor);
        return;
    }

    g_autoptr(GString) row = g_string_new(NULL);
    json_t *list = json_array();
    for (size_t i = 0; i < cursor.count; i++) {
        cursor.write_row(cursor.rows, i, g_string_truncate(row, 0));
        json_array_append_new(list, json_loadb(row->str, row->len, 0, NULL));
    }
    json_object_set_new(call->reply, cursor.key, list);
    cursor.free_rows(cursor.rows);
}

bool
row_cursor_write(RowCursor *cursor, GString *text, size_t length)
{
    while (cursor->written < cursor->count && text->len < length) {
        /* The writer cannot put this comma in, as the row before may have been sent already. */
        if (cursor->written > 0)
            g_string_append(text, ", ");
        cursor->write_row(cursor->rows, cursor->written++, text);
    }
    return cursor->written < cursor->count;
}

void
row_cursor_free(RowCursor *cursor)
{
    if (cursor == NULL)
        return;
    cursor->free_rows(cursor->rows);
    g_free(cursor);
}
