/* Errors that say where, what, and what would work.
 *
 * Every layer reports through one GError domain. Its code tells `main` whether the input was bad
 * or the system failed. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define HICAIN_ERROR (hicain_error_quark())

typedef enum {
    HICAIN_ERROR_INPUT,
    HICAIN_ERROR_SYSTEM,
    HICAIN_ERROR_NOT_FOUND, /* bad input, of a kind that a client may want to tell apart */
    HICAIN_ERROR_MEMORY,    /* sound input that is too large for this machine */
} HicainError;

/* A position in an input. `file` is interned, so a Place may outlive what it was read from. Lines
 * and columns count from 1; line 0 means the input as a whole. */
typedef struct {
    const char *file;
    unsigned line;
    unsigned column;
} Place;

GQuark hicain_error_quark(void);

void error_set_at(GError **error, Place place, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Sets "file:line:column: message" and yields false, for `return fail_at(...)`. */
#define fail_at(error, place, ...) (error_set_at(error, place, __VA_ARGS__), false)

/* Puts the place in front of an error from code that does not know it. Returns false. */
bool error_locate(GError **error, Place place);

/* Sets "cannot ACTION PATH: reason" from errno as a system failure. Returns false. */
bool error_from_errno(GError **error, const char *action, const char *path);

/* A list of words, ended by NULL. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The word in the NULL-terminated list that `word` is most likely a slip for, or NULL. */
const char *error_closest(const char *word, const char *const *known);

/* "did you mean X?" if a known word is close, else "use one of A, B, C". */
char *error_suggest(const char *word, const char *const *known);
