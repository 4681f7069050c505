#include "topo/text/notes.h"

#include <stdbool.h>

char *
notes_line(const char *format, va_list arguments)
{
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    g_autofree char *valid = g_utf8_make_valid(raw, -1);
    GString *note = g_string_new(NULL);
    for (const char *c = valid; *c != '\0'; c = g_utf8_next_char(c)) {
        gunichar letter = g_utf8_get_char(c);
        bool visible = g_unichar_isgraph(letter) && !g_unichar_isspace(letter);
        g_string_append_unichar(note, visible ? letter : ' ');
    }
    return g_string_free(note, FALSE);
}

void
notes_add(GPtrArray *notes, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_ptr_array_add(notes, notes_line(format, arguments));
    va_end(arguments);
}
