#include "sim/report/page.h"

#include "sim/results/files/single_file.h"
#include "sim/web/ui/pages.h"

#include <string.h>

bool
report_pages_are_on(void)
{
    size_t size = 0;
    return page_html(PAGE_REPORT, &size) != NULL;
}

GString *
page_begin(const char *kind)
{
    GString *data = g_string_new("{");

    json_write_member(data, "kind", text, kind);
    return data;
}

char *
page_finish(GString *data)
{
    size_t size = 0;
    const char *bundle = page_html(PAGE_REPORT, &size);
    GString *page = g_string_sized_new(size + data->len + 1024);

    json_write_close(data, '}');
    g_string_append_len(page, bundle, (gssize)size);
    g_string_append(page, "<script type=\"application/json\" id=\"data\">");
    /* No name can then end the element. In JSON a < stands only inside strings. */
    for (const char *rest = data->str; *rest != '\0';) {
        size_t plain = strcspn(rest, "<");
        g_string_append_len(page, rest, (gssize)plain);
        g_string_append(page, rest[plain] == '<' ? "\\u003c" : "");
        rest += plain + (rest[plain] == '<');
    }
    g_string_append(page, "</script>\n</body>\n</html>\n");
    g_string_free(data, TRUE);
    return single_file_seal(g_string_free(page, FALSE), FILE_PAGE);
}

bool
page_source_exists(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static Place
place_of(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return (Place){g_intern_string(path)};
}

json_t *
page_source_read(const char *folder, const char *name, int format, char **text, GError **error)
{
    Place place = place_of(folder, name);
    json_error_t fault;

    if (!page_source_exists(folder, name)) {
        error_set_at(error, (Place){g_intern_string(folder)},
                     "these results are incomplete, with no %s; run the scenario again", name);
        return NULL;
    }
    g_autoptr(Source) source = source_read(place.file, SOURCE_MAX_BYTES, error);
    if (source == NULL)
        return NULL;

    g_autoptr(json_t) object =
        json_loadb(source->text, source->length, JSON_REJECT_DUPLICATES, &fault);
    json_int_t found = json_integer_value(json_object_get(object, "format"));
    if (object == NULL)
        error_set_at(error, (Place){place.file, MAX(fault.line, 1), MAX(fault.column, 1)},
                     "not valid JSON: %s; run the scenario again", fault.text);
    else if (found < 1)
        error_set_at(error, place, "\"format\" is missing or malformed; run the scenario again");
    else if (found > format)
        error_set_at(error, place, "this program reads format %d, not %lld; use a newer hicain-sim",
                     format, (long long)found);
    if (found < 1 || found > format)
        return NULL;
    if (text != NULL)
        *text = g_strdup(source->text);
    return g_steal_pointer(&object);
}

bool
page_source_require(const json_t *object, const char *const *keys, json_type type,
                    const char *folder, const char *name, GError **error)
{
    for (; *keys != NULL; keys++) {
        const json_t *value = json_object_get(object, *keys);
        if (value == NULL || json_typeof(value) != type)
            return fail_at(error, place_of(folder, name),
                           "\"%s\" is missing or malformed; run the scenario again", *keys);
    }
    return true;
}
