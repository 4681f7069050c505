/* Kubernetes manifests: files of resources, and the labels and selectors in them.
 *
 * The operator's own samples spell keys in several ways, so a key here matches whatever its case
 * and underscores: `protoId` is `proto_id`, and `portID` is `portId`. */
#pragma once

#include "sim/document/doc.h"

typedef struct {
    const char *kind;
    const char *name;
    Doc *spec;
    Place place;
} Resource;

/* Returns the Resource items of the kinds wanted, from all documents of the file and from any
 * `kind: List` in it. Other kinds get a note. Fails if none is left. */
GArray *manifest_read(Document *owner, const Source *source, const char *const *kinds,
                      GPtrArray *notes, GError **error);

bool manifest_same_key(const char *a, const char *b);

/* NULL if the key is absent or its value empty. */
Doc *manifest_get(const Doc *map, const char *key);

/* Fails unless `map` is absent, or a mapping with only these keys, each of them once. */
bool manifest_check_keys(const Doc *map, const char *what, const char *const *keys, GError **error);

/* Each leaves `value` as it is if the key is absent. */
bool manifest_number(const Doc *map, const char *key, int64_t min, int64_t max, int64_t *value,
                     GError **error);
bool manifest_text(const Doc *map, const char *key, const char **value, GError **error);

/* Labels are a mapping of single values, or absent. */
bool labels_check(const Doc *labels, const char *what, GError **error);

/* Whether `labels` has each of `wanted`. */
bool labels_include(const Doc *labels, const Doc *wanted);

/* A LabelSelector, with matchLabels and matchExpressions. */
bool label_selector_check(const Doc *selector, GError **error);
bool label_selector_matches(const Doc *selector, const Doc *labels);
