#include "sim/document/settings.h"

#include "sim/document/doc_yaml.h"
#include "sim/document/unknown_key.h"
#include "sim/document/values.h"

#include <string.h>

const Setting *
settings_find(const Setting *table, const char *name)
{
    for (; table->name != NULL; table++)
        if (strcmp(table->name, name) == 0)
            return table;
    return NULL;
}

Doc *
settings_first_given(const Doc *map, const Setting *table)
{
    for (unsigned i = 0; i < map->count; i++)
        if (settings_find(table, map->items[i]->key->text) != NULL)
            return map->items[i];
    return NULL;
}

bool
settings_check_keys(Doc *map, const char *what, const Setting *const *tables, GError **error)
{
    if (map->kind == DOC_NULL)
        map->kind = DOC_MAP;
    if (!doc_require(map, DOC_MAP, what, error))
        return false;

    for (unsigned i = 0; i < map->count; i++) {
        const Setting *const *table = tables;
        while (*table != NULL && settings_find(*table, map->items[i]->key->text) == NULL)
            table++;
        if (*table == NULL)
            return refuse_unknown_key(map->items[i], what, tables, error);
    }
    return true;
}

void
settings_expand_shorthand(Doc *value, const char *key)
{
    Doc *lone = doc_get(value, DOC_SHORTHAND_KEY);

    if (lone != NULL)
        doc_remove(value, lone);
    else if (value->kind == DOC_SCALAR)
        lone = doc_copy(value->owner, value);
    if (value->kind != DOC_LIST) {
        value->kind = DOC_MAP;
        value->text = "";
    }
    if (lone != NULL && doc_get(value, key) == NULL)
        doc_put(value, key, lone);
}

/* A section that is off still has its defaults, for an override that turns it on. */
static bool
read_switchable(Doc *value, const Setting *setting, ReadMode mode, bool *enabled, GError **error)
{
    bool on = true;

    /* Setting a key inside a section that was off turns it on. */
    if (value->kind == DOC_MAP)
        doc_remove(value, doc_get(value, DOC_SHORTHAND_KEY));
    if (value->kind == DOC_SCALAR && !value_parse_flag(value->text, &on))
        return fail_at(error, value->place, "%s must be off, on or a mapping, not \"%s\"",
                       setting->name, value->text);
    if (on && value->kind == DOC_SCALAR)
        *value = (Doc){DOC_MAP, value->place, "", value->key, .owner = value->owner};
    if (!on && mode == READ_AND_FILL)
        settings_set_defaults(setting->section->settings, enabled);
    *enabled = on;
    return !on || settings_read_all(value, setting->name, setting->section->settings, mode, enabled,
                                    error);
}

bool
setting_read(Doc *value, const Setting *setting, ReadMode mode, void *target, GError **error)
{
    void *field = (char *)target + setting->offset;
    const SettingTable *section = setting->section;

    if (setting->type != SETTING_SECTION)
        return value_read(value, setting, field, error);
    if (section->switchable)
        return read_switchable(value, setting, mode, field, error);
    if (section->shorthand != NULL)
        settings_expand_shorthand(value, section->shorthand);
    return settings_read_all(value, setting->name, section->settings, mode, field, error);
}

static Doc *
default_value(const Doc *map, const Setting *setting)
{
    if (setting->fallback == NULL)
        return doc_new(map->owner, DOC_MAP, map->place);
    if (strchr("[{", setting->fallback[0]) == NULL)
        return doc_new_scalar(map->owner, setting->fallback, map->place);

    g_autoptr(Source) source = source_from_text("default", setting->fallback);
    return doc_parse(map->owner, source, &map->place, NULL);
}

bool
settings_read(Doc *map, const Setting *table, ReadMode mode, void *target, GError **error)
{
    for (const Setting *row = table; row->name != NULL; row++) {
        Doc *value = doc_get(map, row->name);
        const Doc *rival = row->excludes != NULL ? doc_get(map, row->excludes) : NULL;

        if (value != NULL && rival != NULL)
            return fail_at(error, rival->key->place, "give either %s or %s, not both", row->name,
                           row->excludes);
        if (value == NULL && (row->flags & REQUIRED))
            return fail_at(error, map->place, "the key \"%s\" is missing. %s", row->name,
                           row->help);
        if (value == NULL && rival == NULL && mode == READ_AND_FILL &&
            (row->fallback != NULL || row->type == SETTING_SECTION)) {
            value = default_value(map, row);
            doc_put(map, row->name, value);
        }
        if (value != NULL && !setting_read(value, row, mode, target, error))
            return false;
    }
    return true;
}

bool
settings_read_all(Doc *map, const char *what, const Setting *table, ReadMode mode, void *target,
                  GError **error)
{
    return settings_check_keys(map, what, TABLES(table), error) &&
           settings_read(map, table, mode, target, error);
}

void
settings_set_defaults(const Setting *table, void *target)
{
    g_autoptr(Document) scratch = document_new();
    bool read =
        settings_read(doc_new(scratch, DOC_MAP, (Place){0}), table, READ_AND_FILL, target, NULL);
    g_assert(read);
}
