/* Numbers as text. Result files are mostly counts, and printf is slow. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

enum {
    MOST_DIGITS = 20
};

/* Where up to `bytes` more can be written; text_written_to() then sets the length. */
static inline char *
text_room(GString *text, size_t bytes)
{
    size_t length = text->len;

    if (G_UNLIKELY(length + bytes >= text->allocated_len))
        g_string_truncate(g_string_set_size(text, length + bytes), length);
    return text->str + length;
}

static inline void
text_written_to(GString *text, char *end)
{
    *end = '\0';
    text->len = (size_t)(end - text->str);
}

/* Needs room for MOST_DIGITS, however few it writes. Returns what follows them. */
static inline char *
digits_put(char *at, uint64_t number)
{
    char digits[2 * MOST_DIGITS];
    char *first = digits + MOST_DIGITS;

    if (number < 10) {
        *at = (char)('0' + number);
        return at + 1;
    }
    for (; number > 0; number /= 100) {
        unsigned pair = number % 100;
        *--first = (char)('0' + pair % 10);
        *--first = (char)('0' + pair / 10);
    }
    first += *first == '0';
    memcpy(at, first, MOST_DIGITS);
    return at + (digits + MOST_DIGITS - first);
}
