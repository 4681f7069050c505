#include "sim/results/files/output.h"

#include "topo/memory.h"
#include "topo/text/digits.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    FLUSH_BYTES = 1 << 16
};

Output *
output_open(const char *path, const char *name)
{
    Output *output = g_new0(Output, 1);

    output->name = g_strdup(name);
    output->pending = g_string_sized_new(2 * (gsize)FLUSH_BYTES);
    output->file = fopen(path, "ab");
    output->failure = output->file == NULL ? errno : 0;
    return output;
}

static void
flush(Output *output, size_t from_bytes)
{
    GString *pending = output->pending;

    if (pending->len < from_bytes)
        return;
    if (output->failure == 0 && fwrite(pending->str, 1, pending->len, output->file) != pending->len)
        output->failure = errno;
    g_string_truncate(pending, 0);
}

void
output_bytes(Output *output, const void *bytes, size_t size)
{
    g_string_append_len(output->pending, bytes, (gssize)size);
    flush(output, FLUSH_BYTES);
}

void
output_printf(Output *output, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(output->pending, format, arguments);
    va_end(arguments);
    flush(output, FLUSH_BYTES);
}

bool
output_close(Output *output, GError **error)
{
    flush(output, 0);
    if (output->file != NULL && fclose(output->file) != 0 && output->failure == 0)
        output->failure = errno;

    g_autofree char *name = output->name;
    int failure = output->failure;
    g_string_free(output->pending, TRUE);
    g_free(output);
    errno = failure;
    return failure == 0 || error_from_errno(error, "write", name);
}

static void
remove_at_exit(void *draft)
{
    (void)unlink(draft);
}

char *
output_draft_beside(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    /* A process's number would not do, as two machines may use the same. */
    g_autofree char *unique = g_uuid_string_random();
    char *draft = g_strdup_printf("%s/.partial-%s", folder, unique);

    memory_on_exhaustion(remove_at_exit, draft);
    return draft;
}

void
output_draft_remove(const char *draft)
{
    memory_on_exhaustion(NULL, NULL);
    (void)unlink(draft);
}

static GString *
next_cell(Output *output)
{
    if (output->row_begun)
        g_string_append_c(output->pending, ',');
    output->row_begun = true;
    return output->pending;
}

/* Some spreadsheets trim a cell first, and some take full-width signs for the plain ones. */
bool
csv_looks_like_formula(const char *text)
{
    const char *first = text + strspn(text, " \t\r\n");

    if ((unsigned char)*first < 0x80)
        return *first != '\0' && strchr("=+-@", *first) != NULL;
    for (const char *const *sign = WORDS("＝", "＋", "－", "＠"); *sign != NULL; sign++)
        if (g_str_has_prefix(first, *sign))
            return true;
    return false;
}

void
csv_text(Output *output, const char *text)
{
    GString *row = next_cell(output);
    size_t plain = 0;

    while (g_ascii_isalnum(text[plain]) || text[plain] == '_' || text[plain] == ':')
        plain++;
    if (text[plain] == '\0') {
        text_written_to(row, mempcpy(text_room(row, plain), text, plain));
        return;
    }

    /* A spreadsheet may also cut rows at semicolons and tabs. */
    bool quoted = strpbrk(text, ",\"\r\n;\t") != NULL;
    if (quoted)
        g_string_append_c(row, '"');
    if (csv_looks_like_formula(text))
        g_string_append_c(row, '\'');
    for (; *text != '\0'; text++) {
        g_string_append_c(row, *text);
        if (*text == '"')
            g_string_append_c(row, '"');
    }
    if (quoted)
        g_string_append_c(row, '"');
}

static inline char *
next_number(Output *output)
{
    char *at = text_room(output->pending, sizeof ",-.000" + MOST_DIGITS);

    *at = ',';
    at += output->row_begun;
    output->row_begun = true;
    return at;
}

void
csv_count(Output *output, uint64_t count)
{
    text_written_to(output->pending, digits_put(next_number(output), count));
}

void
csv_time(Output *output, SimTime time)
{
    char *at = next_number(output);
    unsigned fraction = (unsigned)(ABS(time) % 1000);

    *at = '-';
    at = digits_put(at + (time < 0), (uint64_t)ABS(time) / 1000);
    *at++ = '.';
    *at++ = (char)('0' + fraction / 100);
    *at++ = (char)('0' + fraction / 10 % 10);
    *at++ = (char)('0' + fraction % 10);
    text_written_to(output->pending, at);
}

void
csv_real(Output *output, const char *format, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(next_cell(output), g_ascii_formatd(text, sizeof text, format, value));
}

void
csv_empty(Output *output, unsigned cells)
{
    for (; cells > 0; cells--)
        next_cell(output);
}

void
csv_end_row(Output *output)
{
    output->row_begun = false;
    g_string_append_c(output->pending, '\n');
    flush(output, FLUSH_BYTES);
}

void
csv_headings(Output *output, const char *names)
{
    g_string_append(next_cell(output), names);
}
