#include "sim/document/doc_yaml.h"
#include "topo/memory.h"

#include <string.h>
#include <yaml.h>

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    Document *document;
    const Source *source;
    const Place *label;
    GHashTable *anchors;
    size_t aliased;
    GError **error;
} Reader;

static Place
place_of(const Reader *reader, yaml_mark_t mark)
{
    if (reader->label != NULL)
        return *reader->label;
    return (Place){reader->source->path, (unsigned)mark.line + 1, (unsigned)mark.column + 1};
}

/* libyaml gives only a byte offset for a character that it cannot take. */
static yaml_mark_t
mark_at(const Source *source, size_t offset)
{
    yaml_mark_t mark = {0};
    for (size_t i = 0; i < MIN(offset, source->length); i++) {
        mark.line += source->text[i] == '\n';
        mark.column = source->text[i] == '\n' ? 0 : mark.column + 1;
    }
    return mark;
}

static const char *
hint_for(const Reader *reader, yaml_mark_t mark)
{
    const char *at = reader->source->text;
    for (size_t i = 0; i < mark.index && *at != '\0'; i++)
        at = g_utf8_next_char(at);
    if (*at == '\t')
        return "; indent with spaces, not tabs";
    if (at > reader->source->text && at[-1] == '*')
        return "; put a pattern that starts with * in quotes";
    /* JSON writers escape an emoji as two halves, which YAML does not join. */
    if (at > reader->source->text + 1 && g_ascii_strncasecmp(at - 2, "\\ud", 3) == 0)
        return "; write the character itself, and not its two \\u escapes";
    if (g_str_has_prefix(reader->source->text, "//"))
        return "; a comment starts with #";
    /* These two come with text that was copied from a web page. */
    if (*at == '`')
        return "; remove the ``` lines around the scenario";
    if (strstr(reader->source->text, "\u00a0") != NULL)
        return "; replace the file's no-break spaces (U+00A0) with plain ones";
    return "";
}

static bool
next_event(Reader *reader)
{
    yaml_parser_t *parser = &reader->parser;

    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(parser, &reader->event))
        return true;

    yaml_mark_t mark = parser->error == YAML_READER_ERROR
                           ? mark_at(reader->source, parser->problem_offset)
                           : parser->problem_mark;
    g_autofree char *context =
        parser->context == NULL
            ? g_strdup("")
            : g_strdup_printf(" %s from line %zu", parser->context, parser->context_mark.line + 1);
    return fail_at(reader->error, place_of(reader, mark), "not valid YAML: %s%s%s",
                   parser->problem != NULL ? parser->problem : "out of memory", context,
                   hint_for(reader, mark));
}

/* Long text weighs more, as it is written out again for each copy. */
static size_t
weigh(const Doc *doc, unsigned depth, unsigned *deepest)
{
    size_t weight = 1 + strlen(doc->text) / 32;

    *deepest = MAX(*deepest, depth);
    for (unsigned i = 0; i < doc->count; i++)
        weight += weigh(doc->items[i], depth + 1, deepest);
    return weight;
}

static Doc *
read_alias(Reader *reader, Place place, unsigned depth)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    Doc *anchored = g_hash_table_lookup(reader->anchors, name);
    unsigned deepest = 0;

    if (anchored == NULL) {
        error_set_at(reader->error, place, "alias *%s has no complete anchor &%s before it", name,
                     name);
        return NULL;
    }
    reader->aliased += weigh(anchored, depth, &deepest);
    if (reader->aliased > DOC_MAX_ALIASED)
        error_set_at(reader->error, place, "aliases expand to more than the limit of %d values",
                     DOC_MAX_ALIASED);
    else if (deepest > DOC_MAX_DEPTH)
        error_set_at(reader->error, place, "this alias nests deeper than the limit of %d levels",
                     DOC_MAX_DEPTH);
    else
        return doc_copy(reader->document, anchored);
    return NULL;
}

static Doc *
read_scalar(Reader *reader, Place place)
{
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL", NULL};
    const char *text = (const char *)reader->event.data.scalar.value;
    size_t length = reader->event.data.scalar.length;

    if (length > DOC_MAX_SCALAR || strlen(text) != length) {
        error_set_at(reader->error, place, "a value must be text within the limit of %d bytes",
                     DOC_MAX_SCALAR);
        return NULL;
    }
    if (reader->event.data.scalar.plain_implicit && g_strv_contains(nulls, text))
        return doc_new(reader->document, DOC_NULL, place);
    return doc_new_scalar(reader->document, g_strstrip((char *)text), place);
}

static Doc *read_node(Reader *reader, unsigned depth);

static bool
read_items(Reader *reader, Doc *list, unsigned depth)
{
    while (next_event(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        Doc *item = read_node(reader, depth + 1);
        if (item == NULL)
            return false;
        doc_append(list, item);
    }
    return false;
}

static bool
add_pair(Reader *reader, Doc *map, Doc *value)
{
    if (map->count == DOC_MAX_KEYS)
        return fail_at(reader->error, value->key->place,
                       "a mapping has more than the limit of %d keys", DOC_MAX_KEYS);
    doc_append(map, value);
    return true;
}

/* A mapping's own keys win, and then the earlier of what it merges. */
static bool
merge(Reader *reader, Doc *map)
{
    Doc *sources = doc_get(map, "<<");
    if (sources == NULL)
        return true;

    doc_remove(map, sources);
    for (unsigned i = 0; i < doc_length(sources); i++) {
        Doc *source = doc_item(sources, i);
        if (!doc_require(source, DOC_MAP, "what << merges", reader->error))
            return false;
        for (unsigned k = 0; k < source->count; k++)
            if (doc_get(map, source->items[k]->key->text) == NULL &&
                !add_pair(reader, map, source->items[k]))
                return false;
    }
    return true;
}

static bool
read_pairs(Reader *reader, Doc *map, unsigned depth)
{
    while (next_event(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return merge(reader, map);

        Doc *key = read_node(reader, depth + 1);
        if (key == NULL || !doc_require(key, DOC_SCALAR, "a key", reader->error))
            return false;
        const Doc *earlier = doc_get(map, key->text);
        if (earlier != NULL)
            return fail_at(reader->error, key->place,
                           "duplicate key \"%s\", first given on line %u; keep one of the two",
                           key->text, earlier->key->place.line);

        Doc *value = next_event(reader) ? read_node(reader, depth + 1) : NULL;
        if (value == NULL)
            return false;
        value->key = key;
        if (value->kind == DOC_NULL)
            value->place = key->place;
        if (!add_pair(reader, map, value))
            return false;
    }
    return false;
}

static Doc *
read_node(Reader *reader, unsigned depth)
{
    const yaml_event_t *event = &reader->event;
    Place place = place_of(reader, event->start_mark);

    if (depth > DOC_MAX_DEPTH) {
        error_set_at(reader->error, place, "nesting is deeper than the limit of %d levels",
                     DOC_MAX_DEPTH);
        return NULL;
    }
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, place, depth);

    /* Scalars, sequences and mappings all start with their anchor and tag. */
    const char *tag = (const char *)event->data.scalar.tag;
    g_autofree char *anchor = g_strdup((const char *)event->data.scalar.anchor);
    if (tag != NULL && !g_str_has_prefix(tag, "tag:yaml.org,2002:")) {
        error_set_at(reader->error, place, "the tag %s means nothing here; remove it", tag);
        return NULL;
    }

    Doc *doc = NULL;
    if (event->type == YAML_SCALAR_EVENT) {
        doc = read_scalar(reader, place);
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        doc = doc_new(reader->document, DOC_LIST, place);
        doc = read_items(reader, doc, depth) ? doc : NULL;
    } else {
        doc = doc_new(reader->document, DOC_MAP, place);
        doc = read_pairs(reader, doc, depth) ? doc : NULL;
    }
    if (doc != NULL && anchor != NULL)
        g_hash_table_insert(reader->anchors, g_steal_pointer(&anchor), doc);
    return doc;
}

/* A stray `---` at the end makes an empty document, which is harmless. */
static Doc *
read_stream(Reader *reader)
{
    Doc *documents = doc_new(reader->document, DOC_LIST, place_of(reader, (yaml_mark_t){0}));

    while (next_event(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return documents;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;

        Doc *doc = next_event(reader) ? read_node(reader, 0) : NULL;
        if (doc == NULL)
            return NULL;
        if (doc->kind != DOC_NULL)
            doc_append(documents, doc);
    }
    return NULL;
}

/* Editors leave tabs on empty lines and before comments, which libyaml takes for indentation. */
static char *
without_idle_tabs(const Source *source)
{
    char *text = g_strndup(source->text, source->length);

    for (char *line = text; *line != '\0'; line += *line == '\n') {
        size_t blanks = strspn(line, " \t");
        if (strchr("#\n", line[blanks]) != NULL)
            memset(line, ' ', blanks);
        line += strcspn(line, "\n");
    }
    return text;
}

static Doc *
parse_documents(Document *owner, const Source *source, const Place *label, GError **error)
{
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *text = without_idle_tabs(source);
    Reader reader = {
        .document = owner, .source = source, .label = label, .anchors = anchors, .error = error};

    if (!yaml_parser_initialize(&reader.parser))
        memory_exhausted();
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, source->length);
    Doc *documents = read_stream(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return documents;
}

Doc *
doc_parse_all(Document *owner, const Source *source, GError **error)
{
    return parse_documents(owner, source, NULL, error);
}

Doc *
doc_parse(Document *owner, const Source *source, const Place *label, GError **error)
{
    Doc *documents = parse_documents(owner, source, label, error);

    if (documents == NULL)
        return NULL;
    if (documents->count <= 1)
        return documents->count == 1 ? documents->items[0]
                                     : doc_new(owner, DOC_NULL, documents->place);
    error_set_at(error, documents->items[1]->place,
                 "a second document starts here; keep one scenario in each file");
    return NULL;
}

/* Takes over the source, which may be NULL. */
static Document *
document_of(Source *taken, GError **error)
{
    g_autoptr(Source) source = taken;
    if (source == NULL)
        return NULL;

    g_autoptr(Document) document = document_new();
    document->root = doc_parse(document, source, NULL, error);
    return document->root != NULL ? g_steal_pointer(&document) : NULL;
}

Document *
document_read(const char *path, GError **error)
{
    return document_of(source_read(path, DOC_MAX_BYTES, error), error);
}

Document *
document_peek(const char *path, GError **error)
{
    return document_of(source_peek(path, DOC_MAX_BYTES, error), error);
}
