#include "sim/results/stat.h"

#include "models/core/histogram.h"
#include "topo/text/units.h"

#include <string.h>

/* p99, p99.9 and p999 are all percentiles. */
bool
stat_parse(const char *text, Stat *stat)
{
    static const char *const names[] = {"", "min", "max", "mean", "sum"};

    for (StatKind kind = STAT_MIN; kind <= STAT_SUM; kind++) {
        *stat = (Stat){kind};
        if (strcmp(text, names[kind]) == 0)
            return true;
    }
    *stat = (Stat){STAT_PERCENTILE, 50};
    if (strcmp(text, "median") == 0)
        return true;
    if (text[0] != 'p' || strspn(text + 1, "0123456789.") != strlen(text + 1) ||
        !units_parse_ratio("", text + 1, &stat->percent, NULL))
        return false;
    while (stat->percent > 100 && g_str_has_prefix(text, "p99"))
        stat->percent /= 10;
    return stat->percent <= 100;
}

static int
compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void
stat_sort(Spool *values)
{
    spool_sort(values, compare_doubles);
}

/* The sum goes from the least value up, so that it does not depend on their first order. */
double
stat_of_sorted(Stat stat, const Spool *values)
{
    g_auto(SpoolCursor) cursor = {values};
    uint64_t count = spool_count(values);
    uint64_t place = stat.kind == STAT_MAX ? count : 1;
    double sum = 0;

    if (stat.kind == STAT_PERCENTILE)
        place = percentile_position(count, stat.percent);
    if (stat.kind != STAT_MEAN && stat.kind != STAT_SUM)
        return *(const double *)spool_cursor_at(&cursor, place - 1);
    for (uint64_t i = 0; i < count; i++)
        sum += *(const double *)spool_cursor_at(&cursor, i);
    return stat.kind == STAT_MEAN ? sum / (double)count : sum;
}

double
stat_of(Stat stat, const double *values, size_t count)
{
    g_autoptr(Spool) sorted = spool_new(sizeof *values, count);

    for (size_t i = 0; i < count; i++)
        spool_append(sorted, &values[i]);
    stat_sort(sorted);
    return stat_of_sorted(stat, sorted);
}
