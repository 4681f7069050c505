/* JSON, written straight into a string. A tree of Jansson's for the half million numbers of a large
 * run would take longer than a report may add to it. Commas are put in as needed. */
#pragma once

#include "sim/document/json_text.h"

#include <stdbool.h>

void json_write_key(GString *out, const char *key);

/* `bracket` is one of [ and {. `key` is NULL within a list. */
void json_write_open(GString *out, const char *key, char bracket);
void json_write_close(GString *out, char bracket);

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

/* Such as jot_member(out, "end", time, run->end). */
#define json_write_member(out, key, kind, value)                                                   \
    (json_write_key(out, key), json_write_##kind(out, value))
