#include "sim/document/json_writer.h"

#include "topo/text/digits.h"

#include <math.h>
#include <string.h>

enum {
    LONGEST_NAME = 100 /* characters */
};

static bool
needs_comma(const GString *out)
{
    char last = out->len > 0 ? out->str[out->len - 1] : '[';

    return last != '[' && last != '{' && last != ':' && last != ' ';
}

static void
separate(GString *out)
{
    if (needs_comma(out))
        g_string_append_c(out, ',');
}

static void
put(GString *out, const char *token)
{
    separate(out);
    g_string_append(out, token);
}

void
json_write_key(GString *out, const char *key)
{
    json_write_text(out, key);
    g_string_append_c(out, ':');
}

void
json_write_open(GString *out, const char *key, char bracket)
{
    if (key != NULL)
        json_write_key(out, key);
    separate(out);
    g_string_append_c(out, bracket);
}

void
json_write_close(GString *out, char bracket)
{
    g_string_append_c(out, bracket);
}

void
json_write_close_all(GString *out, const char *brackets)
{
    g_string_append(out, brackets);
}

void
json_write_table(GString *out, const char *key, const char *columns)
{
    json_write_open(out, key, '{');
    json_write_member(out, "columns", text, columns);
    json_write_open(out, "rows", '[');
}

void
json_write_table_end(GString *out)
{
    json_write_close_all(out, "]}");
}

void
json_write_null(GString *out)
{
    put(out, "null");
}

void
json_write_flag(GString *out, bool flag)
{
    put(out, flag ? "true" : "false");
}

static void
append_int(GString *out, int64_t number)
{
    char *at = text_room(out, 1 + MOST_DIGITS);
    *at = '-';
    text_written_to(
        out, digits_put(at + (number < 0), number < 0 ? -(uint64_t)number : (uint64_t)number));
}

void
json_write_int(GString *out, int64_t number)
{
    separate(out);
    append_int(out, number);
}

void
json_write_real(GString *out, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    put(out, isfinite(number) ? g_ascii_formatd(text, sizeof text, "%.6g", number) : "null");
}

void
json_write_time(GString *out, SimTime time)
{
    if (time == TIME_NEVER) {
        json_write_null(out);
    } else if (time % NS(1) == 0) {
        json_write_int(out, time / NS(1));
    } else {
        json_write_int(out, time);
        g_string_append(out, "e-3");
    }
}

void
json_write_text(GString *out, const char *text)
{
    put(out, text != NULL ? "\"" : "null");
    if (text == NULL)
        return;
    for (; *text != '\0'; text++) {
        if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
            g_string_append_printf(out, "\\u%04x", (unsigned)*text);
        else
            g_string_append_c(out, *text);
    }
    g_string_append_c(out, '"');
}

void
json_write_name(GString *out, const char *name)
{
    if (strlen(name) <= LONGEST_NAME || g_utf8_strlen(name, -1) <= LONGEST_NAME) {
        json_write_text(out, name);
        return;
    }
    g_autofree char *start = g_utf8_substring(name, 0, LONGEST_NAME);
    g_autofree char *shortened = g_strconcat(start, "…", NULL);
    json_write_text(out, shortened);
}

static void
put_tree(GString *out, const json_t *value, size_t style)
{
    char *text = json_dumps(value, style | JSON_ENCODE_ANY);

    put(out, text != NULL ? text : "null");
    free(text);
}

void
json_write_json(GString *out, const json_t *value)
{
    put_tree(out, value, JSON_REPLY_STYLE | JSON_COMPACT);
}

void
json_write_int_as_text(GString *out, int64_t number)
{
    put(out, "\"");
    append_int(out, number);
    g_string_append_c(out, '"');
}

void
json_write_spaced_key(GString *out, const char *key)
{
    if (needs_comma(out))
        g_string_append(out, ", ");
    json_write_key(out, key);
    g_string_append_c(out, ' ');
}

void
json_write_spaced_json(GString *out, const json_t *value)
{
    put_tree(out, value, JSON_REPLY_STYLE);
}
