#include "sim/study/junit.h"

#include <string.h>

void
junit_init(Junit *junit)
{
    *junit = (Junit){g_string_new(NULL), g_string_new(NULL)};
}

void
junit_clear(Junit *junit)
{
    g_string_free(junit->suites, TRUE);
    g_string_free(junit->cases, TRUE);
}

/* XML 1.0 has no way to write most control characters, or U+FFFE and U+FFFF. */
static char *
escape(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (char *c = valid; *c != '\0'; c = g_utf8_next_char(c)) {
        gunichar code = g_utf8_get_char(c);
        if (code < ' ' || code == 0xfffe || code == 0xffff)
            memset(c, ' ', (size_t)g_unichar_to_utf8(code, NULL));
    }
    return g_markup_escape_text(valid, -1);
}

static char *
attributes_of(const unsigned *counts)
{
    return g_strdup_printf("tests=\"%u\" failures=\"%u\" errors=\"%u\"",
                           counts[CASE_PASSED] + counts[CASE_FAILED] + counts[CASE_ERROR],
                           counts[CASE_FAILED], counts[CASE_ERROR]);
}

void
junit_add_case(Junit *junit, const char *suite, const char *name, CaseKind kind,
               const char *message)
{
    g_autofree char *safe_suite = escape(suite);
    g_autofree char *safe_name = escape(name);
    g_autofree char *safe_message = message != NULL ? escape(message) : NULL;
    const char *element = kind == CASE_ERROR ? "error" : "failure";

    junit->in_suite[kind]++;
    junit->in_all[kind]++;
    g_string_append_printf(junit->cases, "    <testcase classname=\"%s\" name=\"%s\"", safe_suite,
                           safe_name);
    if (safe_message == NULL)
        g_string_append(junit->cases, "/>\n");
    else
        g_string_append_printf(junit->cases,
                               ">\n      <%s message=\"%s\">%s</%s>\n    </testcase>\n", element,
                               safe_message, safe_message, element);
}

void
junit_end_suite(Junit *junit, const char *suite)
{
    g_autofree char *name = escape(suite);
    g_autofree char *attributes = attributes_of(junit->in_suite);

    g_string_append_printf(junit->suites, "  <testsuite name=\"%s\" %s>\n%s  </testsuite>\n", name,
                           attributes, junit->cases->str);
    g_string_truncate(junit->cases, 0);
    for (unsigned kind = 0; kind < CASE_KINDS; kind++)
        junit->in_suite[kind] = 0;
}

char *
junit_text(const Junit *junit)
{
    g_autofree char *attributes = attributes_of(junit->in_all);
    return g_strdup_printf(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n%s</testsuites>\n",
        attributes, junit->suites->str);
}
