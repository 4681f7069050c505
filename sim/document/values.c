#include "sim/document/values.h"

#include "models/core/packet.h"
#include "topo/text/units.h"

#include <string.h>

static bool
is_one_of(const char *text, const char *const *words)
{
    while (*words != NULL && g_ascii_strcasecmp(text, *words) != 0)
        words++;
    return *words != NULL;
}

bool
value_parse_flag(const char *text, bool *flag)
{
    *flag = is_one_of(text, WORDS("true", "on", "yes"));
    return *flag || is_one_of(text, WORDS("false", "off", "no", "none"));
}

static bool
read_special(const char *text, unsigned flags, int64_t *number)
{
    static const char *const automatic[] = {"auto", "bdp", NULL};
    static const char *const off[] = {"off", "none", "unlimited", "never", "false", NULL};

    *number = is_one_of(text, off) ? SETTING_OFF : SETTING_AUTO;
    return ((flags & ALLOW_AUTO) && is_one_of(text, automatic)) ||
           ((flags & ALLOW_OFF) && *number == SETTING_OFF);
}

static bool
read_number(const Doc *value, const Setting *setting, int64_t *number, GError **error)
{
    static const struct {
        Unit unit;
        int64_t max;
    } types[] = {
        [SETTING_COUNT] = {UNIT_COUNT, INT32_MAX},
        [SETTING_BYTES] = {UNIT_BYTES, 4000000000},
        [SETTING_SIZE] = {UNIT_SIZE, 4000000000},
        [SETTING_TIME] = {UNIT_TIME, SECONDS(10 * 86400)},
        [SETTING_RATE] = {UNIT_RATE, GBPS(100000)},
        [SETTING_CABLE] = {UNIT_LENGTH, INT64_C(1000000000000)},
        [SETTING_EIGHT] = {UNIT_COUNT, UINT8_MAX},
    };
    Unit unit = types[setting->type].unit;
    int64_t max = setting->max != 0 ? setting->max : types[setting->type].max;

    if (read_special(value->text, setting->flags, number))
        return true;
    if (!units_parse(unit, setting->name, value->text, number, error))
        return error_locate(error, value->place);
    if (*number < setting->min || *number > max)
        return fail_at(error, value->place, "%s \"%s\" is out of range; the limits are %s to %s",
                       setting->name, value->text, units_format(unit, setting->min).text,
                       units_format(unit, max).text);
    *number *= setting->type == SETTING_CABLE ? CABLE_PS_PER_MM : 1;
    return true;
}

static bool
read_choice(const Doc *value, const Setting *setting, int64_t *index, GError **error)
{
    g_autofree char *word = g_strdelimit(g_strdup(value->text), "-", '_');

    for (*index = 0; setting->choices[*index] != NULL; (*index)++)
        if (g_ascii_strcasecmp(word, setting->choices[*index]) == 0)
            return true;

    g_autofree char *hint = error_suggest(value->text, setting->choices);
    return fail_at(error, value->place, "unknown %s \"%s\"; %s", setting->name, value->text, hint);
}

const void *
value_choose_row(const Doc *value, const char *what, const void *table, size_t row_size,
                 GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    int64_t index = 0;

    for (const char *row = table; names->len == 0 || names->pdata[names->len - 1]; row += row_size)
        g_ptr_array_add(names, *(char *const *)(const void *)row);

    Setting setting = {what, SETTING_CHOICE, .choices = (const char *const *)names->pdata};
    if (!doc_require(value, DOC_SCALAR, what, error) ||
        !read_choice(value, &setting, &index, error))
        return NULL;
    return (const char *)table + (size_t)index * row_size;
}

static bool
read_text(const Doc *value, const Setting *setting, const char **text, GError **error)
{
    *text = value->text;
    for (const char *c = *text; *c != '\0'; c++)
        if (g_ascii_iscntrl(*c))
            return fail_at(error, value->place, "%s must be one line of text", setting->name);
    return **text != '\0' || fail_at(error, value->place, "%s must not be empty", setting->name);
}

static bool
read_ratio(const Doc *value, const Setting *setting, double *ratio, GError **error)
{
    if (!units_parse_ratio(setting->name, value->text, ratio, error))
        return error_locate(error, value->place);
    if (setting->type == SETTING_FRACTION && *ratio > 1)
        return fail_at(error, value->place,
                       "%s \"%s\" is above 100%%; write a share such as 0.2 or 20%%", setting->name,
                       value->text);
    if (setting->type == SETTING_RATIO && (*ratio <= 0 || *ratio > 1e6))
        return fail_at(error, value->place, "%s \"%s\" must be above 0 and at most 1000000",
                       setting->name, value->text);
    return true;
}

static bool
read_range(const Doc *item, const char *what, int64_t max, int64_t range[2], GError **error)
{
    if (!doc_require(item, DOC_SCALAR, what, error))
        return false;

    g_auto(GStrv) ends = g_strsplit(item->text, "..", 2);
    for (unsigned i = 0; i < 2; i++) {
        char *end = ends[0] == NULL ? NULL : ends[i == 1 && ends[1] != NULL];
        if (!units_parse(UNIT_COUNT, what, end != NULL ? g_strstrip(end) : "", &range[i], NULL))
            return fail_at(error, item->place,
                           "%s \"%s\" must be a whole number, a range such as 1..3, or a list "
                           "such as [1, 3]",
                           what, item->text);
    }
    if (range[0] < 0 || range[1] > max || range[0] > range[1])
        return fail_at(error, item->place,
                       "%s \"%s\" must be a number or a rising range within 0..%" G_GINT64_FORMAT,
                       what, item->text, max);
    return true;
}

GArray *
value_read_numbers(Doc *value, const char *what, int64_t max, unsigned most, GError **error)
{
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(int64_t));

    for (unsigned i = 0; i < doc_length(value); i++) {
        int64_t range[2];
        if (!read_range(doc_item(value, i), what, max, range, error))
            return NULL;
        if (range[1] - range[0] >= (int64_t)most - numbers->len) {
            error_set_at(error, value->place, "more values of %s than the limit of %u", what, most);
            return NULL;
        }
        for (int64_t number = range[0]; number <= range[1]; number++)
            g_array_append_val(numbers, number);
    }
    return g_steal_pointer(&numbers);
}

static bool
read_priorities(Doc *value, int64_t *mask, GError **error)
{
    g_autoptr(GArray) priorities = value_read_numbers(value, "priority", PRIORITIES - 1, 64, error);

    *mask = 0;
    for (unsigned i = 0; priorities != NULL && i < priorities->len; i++)
        *mask |= 1 << g_array_index(priorities, int64_t, i);
    return priorities != NULL;
}

static bool
read_eight(const Doc *value, const Setting *setting, uint8_t *items, GError **error)
{
    if (!doc_require(value, DOC_LIST, setting->name, error))
        return false;
    if (value->count != PRIORITIES)
        return fail_at(error, value->place, "%s needs 8 values, not %u", setting->name,
                       value->count);

    for (unsigned i = 0; i < PRIORITIES; i++) {
        const Doc *item = value->items[i];
        int64_t number = 0;
        if (!doc_require(item, DOC_SCALAR, "each of its items", error) ||
            !(setting->choices != NULL ? read_choice : read_number)(item, setting, &number, error))
            return false;
        items[i] = (uint8_t)number;
    }
    return true;
}

static bool
read_scalar(const Doc *value, const Setting *setting, void *field, GError **error)
{
    if (!doc_require(value, DOC_SCALAR, setting->name, error))
        return false;

    switch (setting->type) {
    case SETTING_CHOICE:
        return read_choice(value, setting, field, error);
    case SETTING_FRACTION:
    case SETTING_RATIO:
        return read_ratio(value, setting, field, error);
    case SETTING_FLAG:
        return value_parse_flag(value->text, field) ||
               fail_at(error, value->place, "%s must be true or false, not \"%s\"", setting->name,
                       value->text);
    case SETTING_TEXT:
        return read_text(value, setting, field, error);
    default:
        return read_number(value, setting, field, error);
    }
}

bool
value_read(Doc *value, const Setting *setting, void *field, GError **error)
{
    switch (setting->type) {
    case SETTING_TREE:
        *(Doc **)field = value;
        return true;
    case SETTING_PRIORITIES:
        return read_priorities(value, field, error);
    case SETTING_EIGHT:
        return read_eight(value, setting, field, error);
    default:
        return read_scalar(value, setting, field, error);
    }
}
