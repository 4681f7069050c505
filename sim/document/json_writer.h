/* The one JSON writer. Nothing else spells JSON by hand.
 *
 * It appends to a string as it goes, and puts in the commas. Long output is written this way, as a
 * Jansson tree of a large run's half million numbers would be slow and large. A small value may be
 * built as a tree, which Jansson prints in one of the styles below. */
#pragma once

#include "models/core/simtime.h"

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Fifteen digits hold every picosecond of the first 1000 seconds. */
#define JSON_REPLY_STYLE JSON_REAL_PRECISION(15)
#define JSON_RESULT_STYLE (JSON_REPLY_STYLE | JSON_INDENT(2))
/* One line of ASCII, so that nothing in it can steer a terminal. */
#define JSON_LINE_STYLE (JSON_REPLY_STYLE | JSON_ENSURE_ASCII)

/* In nanoseconds. */
static inline json_t *
json_time(SimTime time)
{
    return json_real((double)time / 1000);
}

void json_write_key(GString *out, const char *key);

/* `bracket` is one of [ and {. `key` is NULL within a list. */
void json_write_open(GString *out, const char *key, char bracket);
void json_write_close(GString *out, char bracket);
void json_write_close_all(GString *out, const char *brackets);

/* A table is {"columns": "a,b", "rows": [[1, 2], ...]}. Each row is a list of its own. */
void json_write_table(GString *out, const char *key, const char *columns);
void json_write_table_end(GString *out);

void json_write_null(GString *out);
void json_write_flag(GString *out, bool flag);
void json_write_int(GString *out, int64_t number);
void json_write_real(GString *out, double number);    /* to six digits; null unless it is finite */
void json_write_time(GString *out, SimTime time);     /* in nanoseconds; null for TIME_NEVER */
void json_write_text(GString *out, const char *text); /* null for NULL */
void json_write_name(GString *out, const char *name); /* cut short if it is absurdly long */
void json_write_json(GString *out, const json_t *value);
void json_write_int_as_text(GString *out, int64_t number); /* as Protocol Buffers' JSON has it */

/* Such as json_write_member(out, "end", time, run->end). */
#define json_write_member(out, key, kind, value)                                                   \
    (json_write_key(out, key), json_write_##kind(out, value))

/* Replies on the management socket have a space after each comma and colon. */
void json_write_spaced_key(GString *out, const char *key);
void json_write_spaced_json(GString *out, const json_t *value);
#define json_write_spaced_member(out, key, kind, value)                                            \
    (json_write_spaced_key(out, key), json_write_##kind(out, value))
