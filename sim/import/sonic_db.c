#include "sim/import/sonic_db.h"

#include "models/core/packet.h"

#include <string.h>

enum {
    HIGHEST_INDEX = 255 /* of a queue; those above 7 are for multicast or the CPU */
};

struct SonicDb {
    json_t *tables;
    json_t *port_keys; /* "TABLE|PORT|INDEX" -> the key of the row that covers it */
    GPtrArray *sources;
};

static const char *const indexed_tables[] = {"QUEUE", "BUFFER_PG", "BUFFER_QUEUE", NULL};
static const char *const port_tables[] = {"PORT_QOS_MAP", "PFC_WD", NULL};

SonicDb *
sonic_db_new(void)
{
    SonicDb *db = g_new(SonicDb, 1);
    *db = (SonicDb){json_object(), json_object(), g_ptr_array_new()};
    return db;
}

void
sonic_db_free(SonicDb *db)
{
    if (db == NULL)
        return;
    json_decref(db->tables);
    json_decref(db->port_keys);
    g_ptr_array_unref(db->sources);
    g_free(db);
}

static const char *
find_quoted(const char *from, const char *word)
{
    g_autofree char *quoted = g_strdup_printf("\"%s\"", word);
    return from != NULL ? strstr(from, quoted) : NULL;
}

/* Jansson keeps no positions, so the table, key and field are looked for in turn in the text. */
static Place
place_of(SonicRow row, const char *field)
{
    const GPtrArray *sources = row.db->sources;

    for (unsigned i = sources->len; i-- > 0;) {
        const Source *source = sources->pdata[i];
        const char *at = find_quoted(source->text, row.table);
        at = row.key != NULL ? find_quoted(at, row.key) : at;
        at = field != NULL ? find_quoted(at, field) : at;
        if (at == NULL)
            continue;

        Place place = {source->path, 1, 1};
        for (const char *c = source->text; c < at; c = g_utf8_next_char(c)) {
            place.line += *c == '\n';
            place.column = *c == '\n' ? 1 : place.column + 1;
        }
        return place;
    }
    return (Place){((const Source *)sources->pdata[sources->len - 1])->path};
}

bool
sonic_fail(GError **error, SonicRow row, const char *field, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    return fail_at(error, place_of(row, field), "%s%s%s: %s", row.table, row.key != NULL ? "|" : "",
                   row.key != NULL ? row.key : "", message);
}

/* SONiC keeps every value as text, but tools that write its files do not. */
static void
append_text(GString *text, const json_t *value)
{
    if (json_is_string(value)) {
        g_string_append(text, json_string_value(value));
    } else if (json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++)
            append_text(i > 0 ? g_string_append_c(text, ',') : text, json_array_get(value, i));
    } else if (!json_is_null(value)) {
        char *dump = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
        g_string_append(text, dump);
        free(dump);
    }
}

static json_t *
member(json_t *object, const char *key)
{
    if (json_object_get(object, key) == NULL)
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

static void
merge_fields(json_t *target, json_t *fields)
{
    const char *field = NULL;
    json_t *value = NULL;

    json_object_foreach (fields, field, value) {
        g_autoptr(GString) text = g_string_new(NULL);
        append_text(text, value);
        json_object_set_new(target, field, json_string(g_strstrip(text->str)));
    }
}

/* "3", "3-4" or "0,3-4", as a mask of those below 8. */
static bool
parse_indices(const char *text, guint64 highest, int64_t *mask)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);

    *mask = 0;
    for (char **part = parts; *part != NULL; part++) {
        g_auto(GStrv) ends = g_strsplit(g_strstrip(*part), "-", 2);
        guint64 first = 0;
        guint64 last = 0;
        if (ends[0] == NULL || !g_ascii_string_to_unsigned(ends[0], 10, 0, highest, &first, NULL) ||
            !g_ascii_string_to_unsigned(ends[ends[1] != NULL], 10, first, highest, &last, NULL))
            return false;
        for (; first <= last && first < PRIORITIES; first++)
            *mask |= 1 << first;
    }
    return true;
}

static bool
index_ports(SonicDb *db, SonicRow row, GError **error)
{
    const char *bar = strrchr(row.key, '|');
    int64_t indices = 0;

    if (bar == NULL || !parse_indices(bar + 1, HIGHEST_INDEX, &indices))
        return sonic_fail(error, row, NULL, "the key must be like Ethernet0|3 or Ethernet0|3-4");

    g_autofree char *list = g_strndup(row.key, (size_t)(bar - row.key));
    g_auto(GStrv) ports = g_strsplit(list, ",", -1);
    for (char **port = ports; *port != NULL; port++) {
        FOR_EACH_PRIORITY (index, (unsigned)indices) {
            g_autofree char *name =
                g_strdup_printf("%s|%s|%u", row.table, g_strstrip(*port), index);
            json_object_set_new(db->port_keys, name, json_string(row.key));
        }
    }
    return true;
}

static bool
merge_row(SonicDb *db, SonicRow row, GError **error)
{
    bool indexed = g_strv_contains(indexed_tables, row.table);
    g_auto(GStrv) keys = g_strsplit(row.key, ",", g_strv_contains(port_tables, row.table) ? -1 : 1);

    if (!json_is_object(row.fields))
        return sonic_fail(error, row, NULL, "a row must be an object of fields");
    for (char **key = keys; *key != NULL; key++)
        merge_fields(member(member(db->tables, row.table), indexed ? *key : g_strstrip(*key)),
                     row.fields);
    return !indexed || index_ports(db, row, error);
}

static const char *
hint_for(const char *text)
{
    if (strstr(text, "{%") != NULL)
        return "; render a template with sonic-cfggen first";
    if (g_regex_match_simple("^\\s*(//|/\\*|#|```)", text, G_REGEX_MULTILINE, 0))
        return "; JSON has no comments, and no ``` lines around it";
    if (g_regex_match_simple(",\\s*[]}]", text, 0, 0))
        return "; remove the comma before a closing bracket";
    return "";
}

bool
sonic_db_load(SonicDb *db, const Source *source, GError **error)
{
    json_error_t problem;
    json_auto_t *root = json_loadb(source->text, source->length, JSON_REJECT_DUPLICATES, &problem);
    SonicRow row = {db};
    json_t *rows = NULL;

    if (root == NULL)
        return fail_at(error, ((Place){source->path, MAX(problem.line, 1), MAX(problem.column, 1)}),
                       "not valid JSON: %s%s", problem.text, hint_for(source->text));
    if (!json_is_object(root))
        return fail_at(error, (Place){source->path},
                       "must be an object of tables, as config_db.json is");

    g_ptr_array_add(db->sources, (Source *)source);
    json_object_foreach (root, row.table, rows) {
        row.key = NULL;
        if (!json_is_object(rows))
            return sonic_fail(error, row, NULL, "a table must be an object of rows");
        json_object_foreach (rows, row.key, row.fields) {
            if (!merge_row(db, row, error))
                return false;
        }
    }
    return true;
}

json_t *
sonic_db_tables(const SonicDb *db)
{
    return db->tables;
}

json_t *
sonic_table(const SonicDb *db, const char *table)
{
    return json_object_get(db->tables, table);
}

SonicRow
sonic_row(const SonicDb *db, const char *table, const char *key)
{
    json_t *rows = sonic_table(db, table);
    void *found = key != NULL ? json_object_iter_at(rows, key) : NULL;
    return (SonicRow){db, table, json_object_iter_key(found), json_object_iter_value(found)};
}

SonicRow
sonic_first_row(const SonicDb *db, const char *table)
{
    return sonic_row(db, table, json_object_iter_key(json_object_iter(sonic_table(db, table))));
}

SonicRow
sonic_port_row(const SonicDb *db, const char *table, const char *port, unsigned index)
{
    g_autofree char *name = g_strdup_printf("%s|%s|%u", table, port, index);
    return sonic_row(db, table, json_string_value(json_object_get(db->port_keys, name)));
}

const char *
sonic_text(SonicRow row, const char *field)
{
    const char *text = json_string_value(json_object_get(row.fields, field));
    return text != NULL && *text != '\0' && strcmp(text, "NULL") != 0 ? text : NULL;
}

bool
sonic_says(SonicRow row, const char *field, const char *word)
{
    const char *text = sonic_text(row, field);
    return text != NULL && g_ascii_strcasecmp(text, word) == 0;
}

bool
sonic_number(SonicRow row, const char *field, int64_t min, int64_t max, int64_t *value,
             GError **error)
{
    const char *text = sonic_text(row, field);
    gint64 number = 0;

    if (text == NULL)
        return true;
    if (!g_ascii_string_to_signed(text, 10, min, max, &number, NULL))
        return sonic_fail(error, row, field,
                          "%s \"%s\" must be a whole number from %" G_GINT64_FORMAT
                          " to %" G_GINT64_FORMAT,
                          field, text, min, max);
    *value = number;
    return true;
}

bool
sonic_priorities(SonicRow row, const char *field, int64_t *mask, GError **error)
{
    const char *text = sonic_text(row, field);

    return text == NULL || parse_indices(text, PRIORITIES - 1, mask) ||
           sonic_fail(error, row, field,
                      "%s \"%s\" must list priorities from 0 to 7, as in \"3,4\"", field, text);
}

bool
sonic_choice(SonicRow row, const char *field, const char *const *choices, int64_t *index,
             GError **error)
{
    const char *text = sonic_text(row, field);

    if (text == NULL)
        return true;
    for (*index = 0; choices[*index] != NULL; (*index)++)
        if (g_ascii_strcasecmp(text, choices[*index]) == 0)
            return true;

    g_autofree char *hint = error_suggest(text, choices);
    return sonic_fail(error, row, field, "unknown %s \"%s\"; %s", field, text, hint);
}

/* Older releases write a reference as [TABLE|KEY]. */
bool
sonic_follow(SonicRow row, const char *field, const char *table, SonicRow *target, GError **error)
{
    const char *text = sonic_text(row, field);

    if (text == NULL)
        return true;

    const char *start = text[0] == '[' ? strpbrk(text, "|:") : NULL;
    g_autofree char *key =
        start != NULL ? g_strndup(start + 1, strcspn(start + 1, "]")) : g_strdup(text);
    *target = sonic_row(row.db, table, key);
    return target->fields != NULL ||
           sonic_fail(error, row, field,
                      "%s names \"%s\", which is not in %s; add the file that has it", field, key,
                      table);
}
