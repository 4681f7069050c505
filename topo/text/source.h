/* Text files: UTF-8, or UTF-16 with its byte-order mark.
 *
 * Every reader gets its input from here, so that byte-order marks, UTF-16, CRLF and size limits
 * are dealt with once. A Source keeps the bytes as they were, for copying beside results. */
#pragma once

#include "topo/text/error.h"

enum {
    SOURCE_MAX_BYTES = 512 << 20
};

typedef struct {
    const char *path; /* interned */
    GBytes *raw;
    char *text; /* valid UTF-8, no byte-order mark, lines ended by \n alone */
    size_t length;
} Source;

Source *source_read(const char *path, size_t max_bytes, GError **error);

/* The same, but the file does not count among the inputs; see files_read.h. */
Source *source_peek(const char *path, size_t max_bytes, GError **error);

Source *source_from_text(const char *name, const char *text);
void source_free(Source *source);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)
