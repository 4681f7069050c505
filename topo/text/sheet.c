#include "topo/text/sheet.h"

#include <csv.h>
#include <string.h>

enum {
    MOST_TITLE_LINES = 50,
    CELL_BLOCK_BYTES = 1 << 16, /* by which libcsv grows its buffer */
};

Sheet *
sheet_new(const char *path, char *text, unsigned line, char divider)
{
    Sheet *sheet = g_new(Sheet, 1);

    *sheet = (Sheet){
        .divider = divider,
        .place = {path, line, 1},
        .cells = g_ptr_array_new(),
        .columns = g_array_new(FALSE, FALSE, sizeof(unsigned)),
        .parser = g_new(struct csv_parser, 1),
        .next_line = line,
    };
    csv_init(sheet->parser, 0);
    csv_set_delim(sheet->parser, (unsigned char)divider);
    csv_set_blk_size(sheet->parser, CELL_BLOCK_BYTES);
    csv_set_realloc_func(sheet->parser, g_realloc);
    csv_set_free_func(sheet->parser, g_free);
    sheet->unread = text;
    return sheet;
}

void
sheet_free(Sheet *sheet)
{
    if (sheet == NULL)
        return;
    g_ptr_array_unref(sheet->cells);
    g_array_unref(sheet->columns);
    csv_free(sheet->parser);
    g_free(sheet->parser);
    g_free(sheet);
}

static bool
is_blank(const char *letter)
{
    return (guchar)*letter < 0x80 ? g_ascii_isspace(*letter)
                                  : g_unichar_isspace(g_utf8_get_char(letter));
}

static char *
trim(char *text, char *end)
{
    while (text < end && is_blank(text))
        text = g_utf8_next_char(text);
    while (end > text && is_blank(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    *end = '\0';
    return text;
}

/* What libcsv has reported of one cell. */
typedef struct {
    const char *text; /* in libcsv's buffer */
    size_t length;
    bool is_complete;
    bool ends_row;
} Cell;

static void
on_cell_end(void *text, size_t length, void *cell)
{
    *(Cell *)cell = (Cell){text, length, .is_complete = true};
}

static void
on_row_end(int terminator G_GNUC_UNUSED, void *data)
{
    Cell *cell = data;

    cell->is_complete = cell->ends_row = true;
}

static void
move_past(Place *place, const char *text, const char *end)
{
    for (; text < end; text++) {
        place->line += *text == '\n';
        place->column = *text == '\n' ? 1 : place->column + ((*text & 0xc0) != 0x80);
    }
}

/* libcsv reports no places. So it is given the text up to one possible end of the cell at a time,
 * and `place` follows. */
static bool
parse_cell(Sheet *sheet, Place *place, Cell *cell, GError **error)
{
    const char ends[] = {sheet->divider, '\n', '\0'};
    const Place start = *place;
    /* A quote inside a bare cell, as in 19" rack, is a letter like any other. */
    bool is_quoted = sheet->unread[strspn(sheet->unread, " ")] == '"';

    csv_set_opts(sheet->parser, CSV_REPALL_NL | CSV_STRICT_FINI | (is_quoted ? CSV_STRICT : 0));
    while (!cell->is_complete && *sheet->unread != '\0') {
        char *piece = sheet->unread;
        size_t length = strcspn(piece, ends);
        length += piece[length] != '\0';
        sheet->unread += csv_parse(sheet->parser, piece, length, on_cell_end, on_row_end, cell);
        move_past(place, piece, sheet->unread);
        if (sheet->unread < piece + length)
            return fail_at(error, start,
                           "this cell goes on after its closing quote, at line %u, column %u; "
                           "end it with a quote, and write each quote inside it twice",
                           place->line, place->column);
    }
    if (cell->is_complete)
        return true;
    if (csv_fini(sheet->parser, on_cell_end, NULL, cell) != 0)
        return fail_at(error, start, "this quote is never closed; end the cell with another");
    cell->ends_row = true;
    return true;
}

bool
sheet_next_row(Sheet *sheet, GError **error)
{
    Place place = {sheet->place.file, sheet->next_line, 1};

    sheet->place = place;
    g_ptr_array_set_size(sheet->cells, 0);
    g_array_set_size(sheet->columns, 0);
    for (bool has_ended = false; !has_ended;) {
        char *start = sheet->unread;
        Cell cell = {.text = ""};
        g_array_append_val(sheet->columns, place.column);
        if (!parse_cell(sheet, &place, &cell, error))
            return false;
        /* Without its quotes and its divider, a cell fits where it stood. */
        if (cell.length > 0)
            memcpy(start, cell.text, cell.length);
        g_ptr_array_add(sheet->cells, trim(start, start + cell.length));
        has_ended = cell.ends_row;
    }
    sheet->next_line = place.line;
    return true;
}

bool
sheet_at_end(Sheet *sheet)
{
    for (char *c = sheet->unread; *c != '\0'; c = g_utf8_next_char(c)) {
        if (c[0] == '"' && c[1] == '"') {
            c++;
        } else if (*c == '\n') {
            sheet->unread = c + 1;
            sheet->next_line++;
        } else if (*c != sheet->divider && !is_blank(c)) {
            return false;
        }
    }
    return true;
}

static char
divider_of_heading(const char *line, size_t length, SheetHeadingTest *test, const void *data)
{
    for (const char *divider = ",;\t|"; *divider != '\0'; divider++) {
        g_autofree char *copy = g_strndup(line, length);
        g_autoptr(Sheet) sheet = sheet_new(NULL, copy, 1, *divider);
        if (sheet_next_row(sheet, NULL) && test(sheet->cells, data))
            return *divider;
    }
    return '\0';
}

Sheet *
sheet_find(const char *path, char *text, SheetHeadingTest *test, const void *data)
{
    for (unsigned line = 1; line <= MOST_TITLE_LINES + 1 && *text != '\0'; line++) {
        size_t length = strcspn(text, "\n");
        char divider = divider_of_heading(text, length, test, data);
        if (divider != '\0') {
            Sheet *sheet = sheet_new(path, text, line, divider);
            sheet_next_row(sheet, NULL);
            return sheet;
        }
        text += length + (text[length] == '\n');
    }
    return NULL;
}

const char *
sheet_cell(const Sheet *sheet, unsigned index)
{
    return index < sheet->cells->len ? sheet->cells->pdata[index] : "";
}

Place
sheet_place(const Sheet *sheet, unsigned index)
{
    Place place = sheet->place;

    place.column = g_array_index(sheet->columns, unsigned, MIN(index, sheet->columns->len - 1));
    return place;
}

static const char *
skip_digits(const char *text)
{
    return text + strspn(text, "0123456789");
}

/* Reads the number that opens the cell as having that decimal mark, and appends the cell to
 * `plain`, if there is one. False if the number cannot be read so. */
static bool
read_with_mark(const char *cell, char mark, GString *plain)
{
    const char *end = skip_digits(cell);
    bool may_group = end > cell && end - cell <= 3 && *cell != '0';

    if (plain != NULL)
        g_string_append_len(plain, cell, end - cell);
    while (may_group && *end != '\0' && *end != mark) {
        const char *group = g_utf8_next_char(end);
        bool separates = strchr(".,'", *end) != NULL || is_blank(end) || g_str_has_prefix(end, "’");
        if (!separates || skip_digits(group) != group + 3)
            break;
        if (plain != NULL)
            g_string_append_len(plain, group, 3);
        end = group + 3;
    }
    const char *rest = *end == mark ? skip_digits(end + 1) : end;
    if (plain != NULL) {
        g_string_append(plain, *end == mark ? "." : "");
        g_string_append(plain, end + (*end == mark));
    }
    return *rest != '.' && *rest != ',';
}

void
decimal_marks_learn(DecimalMarks *marks, const char *cell)
{
    bool point = read_with_mark(cell, '.', NULL);
    bool comma = read_with_mark(cell, ',', NULL);

    marks->point |= point && !comma;
    marks->comma |= comma && !point;
}

char *
decimal_marks_apply(DecimalMarks marks, const char *what, const char *cell, GError **error)
{
    g_autoptr(GString) by_point = g_string_new(NULL);
    g_autoptr(GString) by_comma = g_string_new(NULL);
    bool point = read_with_mark(cell, '.', by_point);
    bool comma = read_with_mark(cell, ',', by_comma);

    if (point && comma && !g_string_equal(by_point, by_comma)) {
        if (marks.point == marks.comma) {
            error_set_at(error, (Place){0},
                         "%s \"%s\" may mean %s or %s; write it with no thousands separator, and "
                         "with more or fewer than three decimals",
                         what, cell, by_point->str, by_comma->str);
            return NULL;
        }
        point = marks.point;
    }
    return g_strdup(point ? by_point->str : (comma ? by_comma->str : cell));
}
