#include "sim/document/unknown_key.h"

#include <string.h>

enum {
    DEEPEST_SEARCH = 3
};

static void
add_once(GPtrArray *texts, const char *text)
{
    if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
        g_ptr_array_add(texts, g_strdup(text));
}

/* Adds the path of each row of that name that lies `depth` mappings down. */
static void
find_paths(const Setting *const *tables, const char *prefix, const char *key, unsigned depth,
           GPtrArray *paths)
{
    for (; tables != NULL && *tables != NULL; tables++) {
        for (const Setting *row = *tables; row->name != NULL; row++) {
            g_autofree char *path = g_strconcat(prefix, row->name, depth > 0 ? "." : "", NULL);
            if (depth > 0)
                find_paths(row->section != NULL ? TABLES(row->section->settings) : row->tree_tables,
                           path, key, depth - 1, paths);
            else if (strcmp(row->name, key) == 0)
                add_once(paths, path);
        }
    }
}

/* The nearest places below for a key that was put too high, or written as a path. */
static GPtrArray *
homes_of(const char *key, const Setting *const *tables)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    const char *dot = strrchr(key, '.');

    for (unsigned depth = 1; paths->len == 0 && depth <= DEEPEST_SEARCH; depth++) {
        find_paths(tables, "", dot != NULL ? dot + 1 : key, depth, paths);
        for (unsigned i = paths->len; i-- > 0;)
            if (!g_str_has_suffix(paths->pdata[i], key))
                g_ptr_array_remove_index(paths, i);
    }
    return paths;
}

/* A file nests what the command line joins with dots. */
static void
append_path(GString *text, const char *path, bool in_file)
{
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    g_autofree char *joined = g_strjoinv(in_file ? ": {" : ".", steps);

    g_string_append_printf(text, "%s%s", joined, in_file ? ": ..." : "");
    for (unsigned i = 1; in_file && steps[i] != NULL; i++)
        g_string_append_c(text, '}');
}

static char *
suggest(const Doc *key, const Setting *const *tables)
{
    g_autoptr(GPtrArray) homes = homes_of(key->text, tables);
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);

    for (; *tables != NULL; tables++)
        for (const Setting *row = *tables; row->name != NULL; row++)
            add_once(known, row->name);
    g_ptr_array_add(known, NULL);
    if (homes->len == 0)
        return error_suggest(key->text, (const char *const *)known->pdata);

    const char *closest = error_closest(key->text, (const char *const *)known->pdata);
    GString *hint = g_string_new("did you mean ");
    if (closest != NULL)
        g_string_append_printf(hint, "\"%s\" or ", closest);
    for (unsigned i = 0; i < homes->len; i++)
        append_path(g_string_append(hint, i > 0 ? " or " : ""), homes->pdata[i],
                    key->place.line > 0);
    return g_string_free(g_string_append_c(hint, '?'), FALSE);
}

/* What is wrong with how a key was typed or pasted, whichever was meant; or NULL. */
static char *
explain_typing(const Doc *value)
{
    const char *text = value->key->text;

    for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (letter > 0x7f && (g_unichar_isspace(letter) || g_unichar_iszerowidth(letter)) &&
            !g_unichar_ismark(letter))
            return g_strdup_printf("it holds the invisible character U+%04X, so type it anew",
                                   letter);
    }
    if (g_str_has_prefix(text, "//"))
        return g_strdup("a comment starts with #");
    if (value->kind == DOC_NULL && strchr(text, ':') != NULL)
        return g_strdup("put a space after the colon");
    return NULL;
}

bool
refuse_unknown_key(const Doc *value, const char *what, const Setting *const *tables, GError **error)
{
    const Doc *key = value->key;

    if (strcmp(key->text, DOC_SHORTHAND_KEY) == 0)
        return doc_require(value, DOC_MAP, what, error);
    if (value->kind == DOC_NULL && g_ascii_isdigit(key->text[0]))
        return fail_at(error, key->place,
                       "a comma before \"%s\" ends a value in %s; write a decimal point and no "
                       "thousands separator, or put a list in brackets",
                       key->text, what);

    g_autofree char *hint = explain_typing(value);
    if (hint == NULL)
        hint = suggest(key, tables);
    return fail_at(error, key->place, "unknown key \"%s\" in %s; %s", key->text, what, hint);
}
