/* Notes: sentences about input that was accepted but is not acted on. */
#pragma once

#include <glib.h>

/* A newly allocated sentence. It is one printable line, whatever input it quotes. */
char *notes_line(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);

/* Appends such a sentence. */
void notes_add(GPtrArray *notes, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "s" unless the count is 1. */
static inline const char *
notes_plural(guint64 count)
{
    return count == 1 ? "" : "s";
}
