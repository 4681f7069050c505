#include "topo/text/source.h"

#include "topo/text/files_read.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    CTRL_Z = 0x1a
};

static GBytes *
read_bytes(Place place, size_t max_bytes, GError **error)
{
    FILE *file = fopen(place.file, "rb");
    if (file == NULL) {
        error_set_at(error, place, "cannot be read: %s", g_strerror(errno));
        return NULL;
    }

    /* A pipe or a device has no size to ask for, so the loop checks as well. */
    struct stat status;
    bool too_large = fstat(fileno(file), &status) == 0 && (size_t)status.st_size > max_bytes;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    guint8 block[1 << 16];
    size_t got = 0;
    while (!too_large && (got = fread(block, 1, sizeof block, file)) > 0) {
        g_byte_array_append(bytes, block, (guint)got);
        too_large = bytes->len > max_bytes;
    }
    int failure = ferror(file) ? errno : 0;
    (void)fclose(file);

    if (too_large)
        error_set_at(error, place, "is larger than the limit of %zu MiB", max_bytes >> 20);
    else if (failure != 0)
        error_set_at(error, place, "cannot be read: %s", g_strerror(failure));
    else
        return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
    return NULL;
}

static bool
has_utf16_mark(const char *bytes, size_t size)
{
    return size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
}

static void
set_text(Source *source, const char *text, size_t size)
{
    size_t length = 0;
    char *clean = g_malloc(size + 1);

    for (size_t from = 0; from < size; from++) {
        /* Files that were joined have a byte-order mark where each began. */
        if (text[from] == '\xef' && (length == 0 || clean[length - 1] == '\n') &&
            size - from >= 3 && memcmp(text + from, "\xef\xbb\xbf", 3) == 0)
            from += 2;
        else if (text[from] != '\r')
            clean[length++] = text[from];
        else if (from + 1 == size || text[from + 1] != '\n')
            clean[length++] = '\n';
    }
    clean[length] = '\0';
    source->text = clean;
    source->length = length;
}

/* For the message alone: what kind of binary file starts with these bytes, or NULL. */
static const char *
name_binary(const char *text)
{
    static const char *const kinds[][2] = {
        {"PK\x03\x04", "a workbook or a ZIP archive; save the sheet as CSV, or unpack it"},
        {"\xd0\xcf\x11\xe0", "a workbook; save the sheet as CSV"},
        {"\x1f\x8b", "compressed with gzip; unpack it"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_has_prefix(text, kinds[i][0]))
            return kinds[i][1];
    return NULL;
}

static bool
check_text(const Source *source, GError **error)
{
    const char *bad = NULL;
    if (g_utf8_validate_len(source->text, source->length, &bad) &&
        (bad = strchr(source->text, CTRL_Z)) == NULL)
        return true;

    const char *kind = name_binary(source->text);
    if (kind != NULL)
        return fail_at(error, (Place){source->path}, "is %s", kind);

    Place place = {source->path, 1, 1};
    for (const char *c = source->text; c < bad; c = g_utf8_next_char(c)) {
        place.line += *c == '\n';
        place.column = *c == '\n' ? 1 : place.column + 1;
    }
    if (*bad == CTRL_Z)
        return fail_at(error, place, "byte 0x1a is Ctrl-Z, with which DOS ends a file; delete it");
    if (*bad == '\0')
        return fail_at(error, place,
                       "byte 0x00 is not text. The file may be UTF-32, or UTF-16 with no "
                       "byte-order mark; save it as UTF-8");
    return fail_at(error, place, "byte 0x%02x is not UTF-8 text; save the file as UTF-8",
                   (unsigned)(guint8)*bad);
}

Source *
source_peek(const char *path, size_t max_bytes, GError **error)
{
    Place place = {g_intern_string(path), 0, 0};
    g_autoptr(Source) source = g_new0(Source, 1);
    source->path = place.file;
    source->raw = read_bytes(place, max_bytes, error);
    if (source->raw == NULL)
        return NULL;

    gsize size = 0;
    const char *bytes = g_bytes_get_data(source->raw, &size);
    g_autofree char *converted = NULL;
    if (has_utf16_mark(bytes, size)) {
        converted = g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL);
        if (converted == NULL) {
            error_set_at(error, place, "starts as UTF-16 but is not; save it as UTF-8");
            return NULL;
        }
        bytes = converted;
    }
    set_text(source, bytes, size);
    return check_text(source, error) ? g_steal_pointer(&source) : NULL;
}

Source *
source_read(const char *path, size_t max_bytes, GError **error)
{
    files_read_add(path);
    return source_peek(path, max_bytes, error);
}

Source *
source_from_text(const char *name, const char *text)
{
    Source *source = g_new0(Source, 1);
    source->path = g_intern_string(name);
    source->raw = g_bytes_new(text, strlen(text));
    set_text(source, text, strlen(text));
    return source;
}

void
source_free(Source *source)
{
    if (source == NULL)
        return;
    g_clear_pointer(&source->raw, g_bytes_unref);
    g_free(source->text);
    g_free(source);
}
