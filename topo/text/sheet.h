/* CSV (RFC 4180) as spreadsheets save it: with commas, semicolons or tabs, titles above the
 * heading, empty rows, and numbers in the manner of any country.
 *
 * libcsv splits the rows. Cells are stored over the text, so they last as long as it does. */
#pragma once

#include "topo/text/error.h"

typedef struct {
    char divider;
    Place place;      /* of the present row */
    GPtrArray *cells; /* its texts, without quotes and without blanks at their ends */

    GArray *columns; /* where each cell starts */
    struct csv_parser *parser;
    char *unread;
    unsigned next_line;
} Sheet;

/* Whether a row is the heading. It is called for each top row with each divider, and must not keep
 * the cells. */
typedef bool SheetHeadingTest(const GPtrArray *cells, const void *data);

/* Returns a sheet that stands on its heading: the first of its top rows that passes the test, with
 * some divider. NULL if none does, and then the text is unchanged. `path` is interned. */
Sheet *sheet_find(const char *path, char *text, SheetHeadingTest *test, const void *data);

/* For text with no heading, whose first row is on that line. */
Sheet *sheet_new(const char *path, char *text, unsigned line, char divider);

void sheet_free(Sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)

/* Passes over empty rows, and returns whether nothing else is left. */
bool sheet_at_end(Sheet *sheet);
bool sheet_next_row(Sheet *sheet, GError **error);

/* Beyond the last cell lies "". */
const char *sheet_cell(const Sheet *sheet, unsigned index);
Place sheet_place(const Sheet *sheet, unsigned index);

/* Which of `.` and `,` a sheet's numbers have shown to be its decimal mark. */
typedef struct {
    bool point;
    bool comma;
} DecimalMarks;

void decimal_marks_learn(DecimalMarks *marks, const char *cell);

/* The cell with a decimal point and no thousands separator, and whatever follows its number. Fails,
 * with no place, on one such as 1,500 unless the marks decide it. */
char *decimal_marks_apply(DecimalMarks marks, const char *what, const char *cell, GError **error);
