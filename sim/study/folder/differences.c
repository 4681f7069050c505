/* The settings in which the compared runs differ, from their saved scenarios. */
#include "sim/study/folder/folder_pages.h"

#include "sim/document/doc_yaml.h"
#include "sim/study/folder/folder.h"

enum {
    MOST_DIFFERENCES = 60
};

typedef struct {
    GPtrArray *keys;    /* such as "switch.pfc.xoff", as they were met */
    GHashTable *values; /* key -> GPtrArray of texts, by run; NULL where it has none */
    unsigned runs;
    unsigned run;
} Settings;

static void
set_value(Settings *settings, const char *key, const char *text)
{
    GPtrArray *texts = g_hash_table_lookup(settings->values, key);

    if (texts == NULL) {
        char *own_key = g_strdup(key);
        texts = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_set_size(texts, (int)settings->runs);
        g_ptr_array_add(settings->keys, own_key);
        g_hash_table_insert(settings->values, own_key, texts);
    }
    g_free(texts->pdata[settings->run]);
    texts->pdata[settings->run] = g_strdup(text);
}

/* Such as "[3, 4]"; NULL unless it is a list of lone values. */
static char *
short_list(const Doc *doc)
{
    g_autoptr(GString) text = g_string_new("[");

    for (unsigned i = 0; doc->kind == DOC_LIST && i < doc->count; i++) {
        if (doc->items[i]->kind != DOC_SCALAR)
            return NULL;
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", doc->items[i]->text);
    }
    return doc->kind == DOC_LIST ? g_strconcat(text->str, "]", NULL) : NULL;
}

static void
add_values(Settings *settings, const Doc *doc, GString *key)
{
    g_autofree char *list = short_list(doc);
    size_t length = key->len;

    if (doc->kind == DOC_SCALAR || list != NULL) {
        set_value(settings, key->str, list != NULL ? list : doc->text);
        return;
    }
    for (unsigned i = 0; i < doc->count; i++) {
        g_string_append(key, length > 0 ? "." : "");
        if (doc->kind == DOC_MAP)
            g_string_append(key, doc->items[i]->key->text);
        else
            g_string_append_printf(key, "%u", i);
        if (!g_strv_contains(WORDS("expect", "name"), key->str))
            add_values(settings, doc->items[i], key);
        g_string_truncate(key, length);
    }
}

static bool
differ(const GPtrArray *texts)
{
    for (unsigned i = 1; i < texts->len; i++)
        if (g_strcmp0(texts->pdata[0], texts->pdata[i]) != 0)
            return true;
    return false;
}

static void
write_differences(GString *out, const Settings *settings)
{
    unsigned count = 0;

    json_write_table(out, "differences", "key,values");
    for (unsigned i = 0; i < settings->keys->len; i++) {
        const GPtrArray *texts = g_hash_table_lookup(settings->values, settings->keys->pdata[i]);
        if (!differ(texts) || count++ >= MOST_DIFFERENCES)
            continue;
        json_write_open(out, NULL, '[');
        json_write_name(out, settings->keys->pdata[i]);
        json_write_open(out, NULL, '[');
        for (unsigned run = 0; run < texts->len; run++)
            json_write_name(out, texts->pdata[run] != NULL ? texts->pdata[run] : "");
        json_write_close(out, ']');
        json_write_close(out, ']');
    }
    json_write_table_end(out);
    json_write_member(out, "differenceCount", int, count);
}

bool
page_add_differences(GString *out, const GPtrArray *folders, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) values =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GString) key = g_string_new(NULL);
    Settings settings = {keys, values, folders->len};

    for (; settings.run < settings.runs; settings.run++) {
        g_autofree char *path = folder_scenario(folders->pdata[settings.run]);
        g_autoptr(Document) document = document_read(path, error);
        if (document == NULL)
            return false;
        add_values(&settings, document->root, key);
    }
    write_differences(out, &settings);
    return true;
}
