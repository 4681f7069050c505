#include "sim/study/table.h"

#include "topo/text/sheet.h"

#include <math.h>

/* The flows.csv of the largest run that is allowed. */
#define MOST_BYTES ((size_t)3 << 30)
#define ABSENT UINT_MAX

struct Table {
    Source *source; /* its text is cut into cells in place */
    Sheet *sheet;
    const char *const *columns;
    unsigned *positions; /* by column */
    unsigned width;
};

void
table_free(Table *table)
{
    source_free(table->source);
    g_free(table->positions);
    sheet_free(table->sheet);
    g_free(table);
}

static bool
has_first_column(const GPtrArray *cells, const void *columns)
{
    return cells->len > 1 && g_ptr_array_find_with_equal_func(
                                 (GPtrArray *)cells, *(char *const *)columns, g_str_equal, NULL);
}

Table *
table_open(const char *path, const char *const *columns, GError **error)
{
    return table_open_some(path, columns, UINT_MAX, error);
}

Table *
table_open_some(const char *path, const char *const *columns, unsigned required, GError **error)
{
    g_autoptr(Table) table = g_new0(Table, 1);

    table->source = source_read(path, MOST_BYTES, error);
    if (table->source == NULL)
        return NULL;
    table->sheet = sheet_find(table->source->path, table->source->text, has_first_column, columns);
    table->columns = columns;
    table->positions = g_new0(unsigned, g_strv_length((char **)columns));
    for (unsigned i = 0; columns[i] != NULL; i++) {
        if (table->sheet == NULL ||
            !g_ptr_array_find_with_equal_func(table->sheet->cells, columns[i], g_str_equal,
                                              &table->positions[i])) {
            table->positions[i] = ABSENT;
            if (i >= required)
                continue;
            error_set_at(error, (Place){table->source->path, 1, 1},
                         "the column \"%s\" is missing; run the scenario again", columns[i]);
            return NULL;
        }
    }
    table->width = table->sheet->cells->len;
    return g_steal_pointer(&table);
}

bool
table_has(const Table *table, unsigned column)
{
    return table->positions[column] != ABSENT;
}

bool
table_at_end(const Table *table)
{
    return sheet_at_end(table->sheet);
}

bool
table_next_row(Table *table, GError **error)
{
    if (!sheet_next_row(table->sheet, error))
        return false;
    return table->sheet->cells->len == table->width ||
           fail_at(error, table->sheet->place,
                   "this row has %u cells, not %u; run the scenario again",
                   table->sheet->cells->len, table->width);
}

const char *
table_text(const Table *table, unsigned column)
{
    return table_has(table, column) ? table->sheet->cells->pdata[table->positions[column]] : "";
}

bool
table_number(const Table *table, unsigned column, double *number, GError **error)
{
    const char *text = table_text(table, column);
    char *end = NULL;

    *number = *text != '\0' ? g_ascii_strtod(text, &end) : NAN;
    return end == NULL || (*end == '\0' && *number >= 0 && *number < 1e19) ||
           fail_at(error, table->sheet->place, "%s \"%s\" is no number; run the scenario again",
                   table->columns[column], text);
}
