#include "sim/study/diff/changes.h"

#include "topo/text/notes.h"

#include <math.h>

enum {
    DIGITS = 5,
    MOST_DIGITS = 15,
    SHARE_DIGITS = 3,
};

Changes *
changes_new(void)
{
    Changes *changes = g_new0(Changes, 1);

    changes->run = "";
    for (ChangeKind kind = 0; kind < CHANGE_KINDS; kind++)
        changes->lines[kind] = g_ptr_array_new_with_free_func(g_free);
    return changes;
}

void
changes_free(Changes *changes)
{
    for (ChangeKind kind = 0; kind < CHANGE_KINDS; kind++)
        g_ptr_array_unref(changes->lines[kind]);
    g_free(changes);
}

void
changes_add(Changes *changes, ChangeKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    notes_add(changes->lines[kind], "%s%s%s", changes->run, *changes->run != '\0' ? ": " : "",
              text);
}

/* Counts are shown whole, and other values with enough digits to tell them apart. */
static int
digits_for(Unit unit, double old, double new)
{
    int digits =
        unit == UNIT_COUNT && old == floor(old) && new == floor(new) ? MOST_DIGITS : DIGITS;

    while (digits < MOST_DIGITS &&
           g_str_equal(units_round(unit, old, digits).text, units_round(unit, new, digits).text))
        digits++;
    return digits;
}

void
changes_compare(Changes *changes, Measure measure, double old, double new, const char *subject, ...)
{
    if (!tolerances_exceeded(&changes->tolerances, measure, old, new))
        return;

    va_list arguments;
    va_start(arguments, subject);
    g_autofree char *what = g_strdup_vprintf(subject, arguments);
    va_end(arguments);

    Unit unit = measures[measure].unit;
    int digits = digits_for(unit, old, new);
    Formatted change = old > 0 ? units_round(UNIT_COUNT, fabs(new - old) / old * 100, SHARE_DIGITS)
                               : units_round(unit, new, digits);
    changes_add(changes,
                (new > old) == measures[measure].more_is_better ? CHANGE_BETTER : CHANGE_WORSE,
                "%s: %s -> %s (%c%s%s)", what, units_round(unit, old, digits).text,
                units_round(unit, new, digits).text, new > old ? '+' : '-', change.text,
                old > 0 ? "%" : "");
}
