#include "sim/import/kubernetes.h"

#include "sim/document/doc_yaml.h"
#include "sim/document/values.h"
#include "topo/text/notes.h"

#include <string.h>

bool
manifest_same_key(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "_");
        b += strspn(b, "_");
        if (*a == '\0' || g_ascii_tolower(*a) != g_ascii_tolower(*b))
            return *a == *b;
    }
}

static Doc *
find_key(const Doc *map, const char *key)
{
    for (unsigned i = 0; map != NULL && map->kind == DOC_MAP && i < map->count; i++)
        if (manifest_same_key(map->items[i]->key->text, key))
            return map->items[i];
    return NULL;
}

Doc *
manifest_get(const Doc *map, const char *key)
{
    Doc *value = find_key(map, key);
    return value != NULL && value->kind != DOC_NULL ? value : NULL;
}

bool
manifest_check_keys(const Doc *map, const char *what, const char *const *keys, GError **error)
{
    if (map == NULL)
        return true;
    if (!doc_require(map, DOC_MAP, what, error))
        return false;

    for (unsigned i = 0; i < map->count; i++) {
        const Doc *key = map->items[i]->key;
        const char *const *known = keys;
        while (*known != NULL && !manifest_same_key(key->text, *known))
            known++;
        if (find_key(map, key->text) != map->items[i])
            return fail_at(error, key->place, "%s is given twice in %s; keep one of the two",
                           key->text, what);
        if (*known != NULL)
            continue;
        g_autofree char *hint =
            keys[0] != NULL ? error_suggest(key->text, keys) : g_strdup("it takes none");
        return fail_at(error, key->place, "unknown key \"%s\" in %s; %s", key->text, what, hint);
    }
    return true;
}

bool
manifest_number(const Doc *map, const char *key, int64_t min, int64_t max, int64_t *value,
                GError **error)
{
    Doc *given = manifest_get(map, key);
    return given == NULL ||
           value_read(given, &(Setting){key, SETTING_COUNT, .min = min, .max = max}, value, error);
}

bool
manifest_text(const Doc *map, const char *key, const char **value, GError **error)
{
    Doc *given = manifest_get(map, key);

    /* Go writes a field that is not set as an empty string. */
    if (given == NULL || (given->kind == DOC_SCALAR && given->text[0] == '\0'))
        return true;
    return value_read(given, &(Setting){key, SETTING_TEXT}, value, error);
}

typedef struct {
    const char *const *kinds;
    GArray *resources;
    GPtrArray *notes;
} Collector;

static bool
add_resource(Collector *collector, Doc *root, Resource resource, GError **error)
{
    if (!manifest_check_keys(root, resource.kind,
                             WORDS("apiVersion", "kind", "metadata", "spec", "status"), error) ||
        !manifest_text(manifest_get(root, "metadata"), "name", &resource.name, error))
        return false;
    if (resource.name == NULL || strpbrk(resource.name, "/:*?") != NULL)
        return fail_at(error, root->place,
                       "this %s needs metadata: {name: ...}, without any of /:*?", resource.kind);
    resource.spec = manifest_get(root, "spec");
    if (resource.spec == NULL)
        return fail_at(error, root->place, "the %s \"%s\" has no spec", resource.kind,
                       resource.name);
    g_array_append_val(collector->resources, resource);
    return true;
}

static bool
collect(Collector *collector, Doc *root, GError **error)
{
    Resource resource = {.place = root->place};

    if (!manifest_text(root, "kind", &resource.kind, error))
        return false;
    if (resource.kind == NULL)
        return fail_at(error, root->place, "this document has no kind; expected kind: %s",
                       collector->kinds[0]);
    if (g_strv_contains(collector->kinds, resource.kind))
        return add_resource(collector, root, resource, error);

    Doc *items = manifest_get(root, "items");
    if (g_str_has_suffix(resource.kind, "List")) {
        for (unsigned i = 0; i < doc_length(items); i++)
            if (!collect(collector, doc_item(items, i), error))
                return false;
        return true;
    }

    const char *meant = error_closest(resource.kind, collector->kinds);
    if (meant != NULL)
        return fail_at(error, manifest_get(root, "kind")->place,
                       "unknown kind \"%s\"; did you mean \"%s\"?", resource.kind, meant);
    notes_add(collector->notes, "A resource of kind %s among the %ss had no effect.", resource.kind,
              collector->kinds[0]);
    return true;
}

GArray *
manifest_read(Document *owner, const Source *source, const char *const *kinds, GPtrArray *notes,
              GError **error)
{
    g_autoptr(GArray) resources = g_array_new(FALSE, FALSE, sizeof(Resource));
    Collector collector = {kinds, resources, notes};
    Doc *documents = doc_parse_all(owner, source, error);

    if (documents == NULL)
        return NULL;
    for (unsigned i = 0; i < documents->count; i++)
        if (!collect(&collector, documents->items[i], error))
            return NULL;
    if (resources->len > 0)
        return g_steal_pointer(&resources);

    g_autofree char *wanted = g_strjoinv(" or ", (char **)kinds);
    error_set_at(error, (Place){source->path}, "has no document of kind %s", wanted);
    return NULL;
}

bool
labels_check(const Doc *labels, const char *what, GError **error)
{
    if (labels == NULL || labels->kind == DOC_NULL)
        return true;
    if (!doc_require(labels, DOC_MAP, what, error))
        return false;
    for (unsigned i = 0; i < labels->count; i++)
        if (labels->items[i]->kind != DOC_NULL &&
            !doc_require(labels->items[i], DOC_SCALAR, "a label's value", error))
            return false;
    return true;
}

bool
labels_include(const Doc *labels, const Doc *wanted)
{
    for (unsigned i = 0; wanted != NULL && i < wanted->count; i++) {
        const Doc *value = doc_get(labels, wanted->items[i]->key->text);
        if (value == NULL || strcmp(value->text, wanted->items[i]->text) != 0)
            return false;
    }
    return true;
}

static bool
check_expression(const Doc *expression, GError **error)
{
    const char *const *operators = WORDS("In", "NotIn", "Exists", "DoesNotExist");
    const char *key = NULL;
    const char *test = NULL;

    if (!manifest_check_keys(expression, "a match expression", WORDS("key", "operator", "values"),
                             error) ||
        !manifest_text(expression, "key", &key, error) ||
        !manifest_text(expression, "operator", &test, error))
        return false;
    if (key == NULL || test == NULL || !g_strv_contains(operators, test))
        return fail_at(error, expression->place,
                       "a match expression needs a key, and an operator: In, NotIn, Exists or "
                       "DoesNotExist");

    bool takes_values = g_str_has_suffix(test, "In");
    return takes_values == (doc_length(manifest_get(expression, "values")) > 0) ||
           fail_at(error, expression->place, "the operator %s %s values", test,
                   takes_values ? "needs" : "takes no");
}

bool
label_selector_check(const Doc *selector, GError **error)
{
    Doc *expressions = manifest_get(selector, "matchExpressions");

    if (!manifest_check_keys(selector, "a selector", WORDS("matchLabels", "matchExpressions"),
                             error) ||
        !labels_check(manifest_get(selector, "matchLabels"), "matchLabels", error))
        return false;
    for (unsigned i = 0; i < doc_length(expressions); i++)
        if (!check_expression(doc_item(expressions, i), error))
            return false;
    return true;
}

static bool
expression_holds(const Doc *expression, const Doc *labels)
{
    const Doc *label = doc_get(labels, manifest_get(expression, "key")->text);
    Doc *values = manifest_get(expression, "values");
    bool found = label != NULL && doc_length(values) == 0;

    for (unsigned i = 0; label != NULL && i < doc_length(values); i++)
        found = found || strcmp(doc_item(values, i)->text, label->text) == 0;
    return found != (strstr(manifest_get(expression, "operator")->text, "Not") != NULL);
}

bool
label_selector_matches(const Doc *selector, const Doc *labels)
{
    Doc *expressions = manifest_get(selector, "matchExpressions");

    for (unsigned i = 0; i < doc_length(expressions); i++)
        if (!expression_holds(doc_item(expressions, i), labels))
            return false;
    return labels_include(labels, manifest_get(selector, "matchLabels"));
}
