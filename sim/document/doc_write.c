#include "sim/document/doc_yaml.h"
#include "topo/memory.h"

#include <string.h>
#include <yaml.h>

enum {
    LONGEST_INLINE = 80
};

static int
append_text(void *text, unsigned char *bytes, size_t size)
{
    g_string_append_len(text, (const char *)bytes, (gssize)size);
    return 1;
}

static void
emit(yaml_emitter_t *emitter, yaml_event_t *event, int made)
{
    if (!made || !yaml_emitter_emit(emitter, event))
        g_error("cannot write YAML: %s", emitter->problem);
}

static const char *
text_of(const Doc *doc)
{
    return doc->saved_text != NULL ? doc->saved_text : doc->text;
}

/* Roughly how wide it would be on one line. */
static size_t
width_of(const Doc *doc)
{
    size_t width = strlen(text_of(doc)) + 2;
    for (unsigned i = 0; i < doc->count && width <= LONGEST_INLINE; i++)
        width +=
            width_of(doc->items[i]) + (doc->kind == DOC_MAP ? width_of(doc->items[i]->key) : 0);
    return width;
}

static void
emit_scalar(yaml_emitter_t *emitter, const Doc *doc)
{
    const char *text = doc->kind == DOC_NULL ? "null" : text_of(doc);
    bool looks_null = *text == '\0' || strcmp(text, "~") == 0 || !g_ascii_strcasecmp(text, "null");
    yaml_scalar_style_t style = doc->kind == DOC_SCALAR && looks_null
                                    ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                    : YAML_ANY_SCALAR_STYLE;
    yaml_event_t event;

    emit(emitter, &event,
         yaml_scalar_event_initialize(&event, NULL, NULL, (yaml_char_t *)text, -1, 1, 1, style));
}

static void
emit_node(yaml_emitter_t *emitter, const Doc *doc, unsigned depth)
{
    bool inline_style = depth > 1 && width_of(doc) <= LONGEST_INLINE;
    yaml_event_t event;

    if (doc->kind == DOC_LIST) {
        yaml_sequence_style_t style =
            inline_style ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE;
        emit(emitter, &event, yaml_sequence_start_event_initialize(&event, NULL, NULL, 1, style));
        for (unsigned i = 0; i < doc->count; i++)
            emit_node(emitter, doc->items[i], depth + 1);
        emit(emitter, &event, yaml_sequence_end_event_initialize(&event));
    } else if (doc->kind == DOC_MAP) {
        yaml_mapping_style_t style =
            inline_style ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE;
        emit(emitter, &event, yaml_mapping_start_event_initialize(&event, NULL, NULL, 1, style));
        for (unsigned i = 0; i < doc->count; i++) {
            emit_scalar(emitter, doc->items[i]->key);
            emit_node(emitter, doc->items[i], depth + 1);
        }
        emit(emitter, &event, yaml_mapping_end_event_initialize(&event));
    } else {
        emit_scalar(emitter, doc);
    }
}

char *
doc_to_yaml(const Doc *root)
{
    GString *text = g_string_new(NULL);
    yaml_emitter_t emitter;
    yaml_event_t event;

    if (!yaml_emitter_initialize(&emitter))
        memory_exhausted();
    yaml_emitter_set_output(&emitter, append_text, text);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    emit(&emitter, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
    emit(&emitter, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1));
    emit_node(&emitter, root, 0);
    emit(&emitter, &event, yaml_document_end_event_initialize(&event, 1));
    emit(&emitter, &event, yaml_stream_end_event_initialize(&event));
    yaml_emitter_delete(&emitter);
    return g_string_free(text, FALSE);
}
