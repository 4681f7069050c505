/* Reads a result table back, row by row. Columns are found by name, so that a later version may add
 * more. */
#pragma once

#include "topo/text/source.h"

typedef struct Table Table;

/* Fails unless the heading has all the `columns`, a list that is ended by NULL. Cells are then
 * asked for by their index in that list. */
Table *table_open(const char *path, const char *const *columns, GError **error);

/* The same, but only the first `required` columns must be there. The others then have empty cells.
 */
Table *table_open_some(const char *path, const char *const *columns, unsigned required,
                       GError **error);
bool table_has(const Table *table, unsigned column);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

bool table_at_end(const Table *table);
bool table_next_row(Table *table, GError **error);

/* Lasts as long as the table. */
const char *table_text(const Table *table, unsigned column);

/* An empty cell gives NAN. */
bool table_number(const Table *table, unsigned column, double *number, GError **error);
