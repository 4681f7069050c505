/* The `variants` and `seeds` of a study. */
#include "sim/study/study_parts.h"

#include "sim/document/doc_edit.h"
#include "sim/document/values.h"

#include <string.h>

enum {
    MOST_POINTS = 10000
};

bool
study_has_variant(const Study *study, const char *name)
{
    for (unsigned i = 0; i < study->points->len; i += study->seed_count)
        if (g_strcmp0(study_point(study, i)->variant, name) == 0)
            return true;
    return false;
}

static bool
add_variant(Study *study, const Doc *name, Doc *changes, const GArray *seeds, GError **error)
{
    if (name != NULL && !g_regex_match_simple("^[\\w][\\w.+-]{0,99}$", name->text, 0, 0))
        return fail_at(error, name->place,
                       "\"%s\" cannot name a variant's folder; use letters, digits, _ . + and -",
                       name->text);
    if (name != NULL &&
        (study_has_variant(study, name->text) || strcmp(name->text, INPUTS_FOLDER) == 0 ||
         g_regex_match_simple("\\.(json|yaml|csv|txt|pcapng)$", name->text, 0, 0)))
        return fail_at(error, name->place, "the name \"%s\" is taken; choose another", name->text);
    if (changes != NULL && changes->kind != DOC_NULL &&
        !doc_require(changes, DOC_MAP, "a variant", error))
        return false;
    if (study->points->len + study->seed_count > MOST_POINTS)
        return fail_at(error, study->document->root->place,
                       "variants times seeds exceed the limit of %d runs", MOST_POINTS);

    for (unsigned i = 0; i < study->seed_count; i++)
        g_array_append_val(study->points,
                           ((Point){name != NULL ? name->text : NULL, changes,
                                    seeds != NULL ? g_array_index(seeds, int64_t, i) : -1}));
    return true;
}

static GArray *
read_seeds(Doc *value, GError **error)
{
    g_autoptr(GArray) seeds =
        value_read_numbers(value, "seed", INT64_C(1) << 53, MOST_POINTS, error);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);

    for (unsigned i = 0; seeds != NULL && i < seeds->len; i++)
        g_hash_table_add(seen, &g_array_index(seeds, int64_t, i));
    if (seeds != NULL && (seeds->len == 0 || g_hash_table_size(seen) < seeds->len)) {
        error_set_at(error, value->place, "seeds must be distinct numbers, such as 1..10");
        return NULL;
    }
    return g_steal_pointer(&seeds);
}

/* Variants are a mapping from names to changes, or a list of changes that each have a `name`. */
bool
study_read_points(Study *study, GError **error)
{
    Doc *variants = doc_get(study->document->root, "variants");
    Doc *listed = doc_get(study->document->root, "seeds");
    g_autoptr(GArray) seeds = listed != NULL ? read_seeds(listed, error) : NULL;

    if (listed != NULL && seeds == NULL)
        return false;
    study->seed_count = seeds != NULL ? seeds->len : 1;
    study->is_plural = variants != NULL || seeds != NULL;
    if (variants == NULL)
        return add_variant(study, NULL, NULL, seeds, error);
    if (variants->count == 0)
        return fail_at(error, variants->place,
                       "write variants as {a: {host.cc: dcqcn}, b: {host.cc: hpcc}}");

    for (unsigned i = 0; i < variants->count; i++) {
        Doc *item = variants->items[i];
        const Doc *name = variants->kind == DOC_MAP ? item->key : doc_get(item, "name");
        if (name == NULL)
            return fail_at(error, item->place, "a variant in a list needs a name");
        if (!add_variant(study, name, item, seeds, error))
            return false;
    }
    return true;
}

static bool
is_or_lies_in(const char *path, const char *key)
{
    return g_str_has_prefix(path, key) && strchr(".[", path[strlen(key)]) != NULL;
}

/* A variant's changes stand in it directly, or under `set`. */
static bool
apply_changes(Doc *root, Doc *changes, bool nested, GError **error)
{
    for (unsigned i = 0; changes != NULL && i < changes->count; i++) {
        Doc *value = changes->items[i];
        const char *key = value->key->text;
        if (!nested &&
            (strcmp(key, "expect") == 0 || (strcmp(key, "name") == 0 && changes->key == NULL)))
            continue;
        if (is_or_lies_in(key, "variants") || is_or_lies_in(key, "seeds") ||
            is_or_lies_in(key, "expect"))
            return fail_at(error, value->key->place,
                           "a variant cannot change %s; it may add an expect of its own", key);
        if (strcmp(key, "set") == 0
                ? !doc_require(value, DOC_MAP, key, error) ||
                      !apply_changes(root, value, true, error)
                : !doc_merge_path(root, key, doc_copy(root->owner, value), error))
            return false;
    }
    return true;
}

bool
point_apply(const Point *point, Doc *root, GError **error)
{
    doc_remove(root, doc_get(root, "variants"));
    doc_remove(root, doc_get(root, "seeds"));
    if (!apply_changes(root, point->changes, false, error))
        return false;
    if (point->seed < 0)
        return true;

    const Doc *own = doc_get(root, "seed");
    if (own != NULL)
        return fail_at(error, own->place, "seed does nothing beside seeds; keep one of the two");
    g_autofree char *seed = g_strdup_printf("%" G_GINT64_FORMAT, point->seed);
    doc_put(root, "seed", doc_new_scalar(root->owner, seed, root->place));
    return true;
}
