#include "sim/study/folder/part.h"

#include "sim/report/page.h"
#include "sim/study/folder/folder.h"
#include "sim/study/value_order.h"

#include <string.h>

enum {
    /* As in "slow/seed-2" and "runs/5". */
    MOST_DEPTH = 2
};

static void
add_phrase(GString *text, const char *name, const char *value)
{
    if (value != NULL)
        g_string_append_printf(text, "%s%s%s", text->len > 0 ? ", " : "", name, value);
}

static void
add_seed(GString *text, int64_t seed)
{
    g_autofree char *number = seed >= 0 ? g_strdup_printf("%" G_GINT64_FORMAT, seed) : NULL;
    add_phrase(text, "seed ", number);
}

json_t *
part_of_study(const Point *point)
{
    g_autoptr(GString) title = g_string_new(NULL);
    g_autofree char *folder = point_label(point);

    add_phrase(title, "variant ", point->variant);
    add_seed(title, point->seed);
    return json_pack("{ss ss ss}", "whole", "study", "title", title->str, "folder", folder);
}

json_t *
part_read(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, PART_FILE, NULL);
    g_autoptr(Source) source = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                   ? source_read(path, SOURCE_MAX_BYTES, NULL)
                                   : NULL;
    g_autoptr(json_t) part =
        source != NULL ? json_loadb(source->text, source->length, 0, NULL) : NULL;
    const char *text = NULL;

    return json_unpack(part, "{ss ss ss}", "whole", &text, "title", &text, "folder", &text) == 0
               ? g_steal_pointer(&part)
               : NULL;
}

static json_t *
find_in_study(const char *top, const char *way)
{
    g_autoptr(json_t) summary = folder_read_summary(top);
    const json_t *runs = json_object_get(summary, "runs");

    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        const char *variant = json_string_value(json_object_get(run, "variant"));
        int64_t seed = json_integer_value(json_object_get(run, "seed"));
        if (g_strcmp0(json_string_value(json_object_get(run, "folder")), way) == 0)
            return part_of_study(&(Point){variant, NULL, g_strcmp0(variant, way) != 0 ? seed : -1});
    }
    return NULL;
}

const json_t *
part_take_choice(const json_t *list, size_t *rest)
{
    size_t count = MAX(json_array_size(list), 1);
    const json_t *choice = json_array_get(list, *rest % count);

    *rest /= count;
    return choice;
}

/* Where the point stands once the values of each key are put in order. */
static size_t
place_of(const json_t *manifest, size_t point)
{
    const json_t *vary = json_object_get(manifest, "vary");
    size_t stride = MAX(json_array_size(json_object_get(manifest, "seeds")), 1) *
                    MAX(json_array_size(json_object_get(manifest, "variants")), 1);
    size_t place = point % stride;

    for (size_t i = json_array_size(vary); i-- > 0 && stride <= UINT_MAX;) {
        g_autoptr(GArray) order =
            value_order_of_list(json_object_get(json_array_get(vary, i), "values"));
        for (unsigned k = 0; k < order->len; k++)
            if (g_array_index(order, unsigned, k) == point / stride % order->len)
                place += k * stride;
        stride *= MAX(order->len, 1);
    }
    return place;
}

static json_t *
part_of_sweep(const json_t *manifest, size_t point, const char *way)
{
    const json_t *vary = json_object_get(manifest, "vary");
    size_t rest = point;
    const json_t *seed = part_take_choice(json_object_get(manifest, "seeds"), &rest);
    const json_t *variant = part_take_choice(json_object_get(manifest, "variants"), &rest);
    g_autoptr(GString) setting = g_string_new(NULL);

    for (size_t i = json_array_size(vary); i-- > 0;) {
        const json_t *axis = json_array_get(vary, i);
        const char *key = json_string_value(json_object_get(axis, "key"));
        const char *value =
            json_string_value(part_take_choice(json_object_get(axis, "values"), &rest));
        g_autofree char *phrase = g_strconcat(key, "=", value, setting->len > 0 ? ", " : "", NULL);
        g_string_prepend(setting, phrase != NULL ? phrase : "");
    }
    add_phrase(setting, "variant ", json_string_value(variant));

    g_autoptr(GString) title = g_string_new(NULL);
    g_string_printf(title, "point %zu", point);
    add_phrase(title, "", setting->len > 0 ? setting->str : NULL);
    add_seed(title, json_is_integer(seed) ? json_integer_value(seed) : -1);
    return rest == 0 ? json_pack("{ss ss ss ss sI}", "whole", "sweep", "title", title->str,
                                 "setting", setting->str, "folder", way, "place",
                                 (json_int_t)place_of(manifest, point))
                     : NULL;
}

static json_t *
find_in_sweep(const char *top, const char *way)
{
    guint64 point = 0;

    if (!g_str_has_prefix(way, SWEEP_RUNS "/") ||
        !g_ascii_string_to_unsigned(way + strlen(SWEEP_RUNS "/"), 10, 0, UINT_MAX, &point, NULL))
        return NULL;

    g_autofree char *path = g_build_filename(top, SWEEP_MANIFEST, NULL);
    g_autoptr(json_t) manifest =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? json_load_file(path, 0, NULL) : NULL;
    return manifest != NULL ? part_of_sweep(manifest, point, way) : NULL;
}

/* Like a browser, this goes up by the names in the path, wherever links among them lead. */
json_t *
part_find(const char *folder)
{
    g_autofree char *path = g_canonicalize_filename(folder, NULL);
    json_t *part = NULL;
    const char *slash = path + strlen(path);

    for (unsigned depth = 0; part == NULL && depth < MOST_DEPTH && slash > path; depth++) {
        slash = g_strrstr_len(path, slash - path, "/");
        g_autofree char *top = g_strndup(path, slash + 1 - path);
        part = find_in_study(top, slash + 1);
        part = part != NULL ? part : find_in_sweep(top, slash + 1);
    }
    return part;
}

bool
part_has_whole_page(const json_t *part, const char *folder)
{
    g_autofree char *top = g_canonicalize_filename(folder, NULL);

    top[strlen(top) - json_string_length(json_object_get(part, "folder"))] = '\0';
    return page_source_exists(top, REPORT_FILE);
}
