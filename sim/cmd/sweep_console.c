#include "sim/cmd/sweep_console.h"

#include "sim/study/sweep/store.h"
#include "topo/text/notes.h"

#include <math.h>
#include <string.h>

enum {
    DIGITS = 4,
    MOST_SETTINGS = 40,
    MOST_FAILURES = 10,
};

static void
print_outcomes(const SweepResults *results)
{
    const GPtrArray *records = results->records;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    for (const char *const *name = outcome_names; *name != NULL; name++)
        g_strv_builder_add(builder, *name);
    g_strv_builder_add(builder, RECORD_INVALID);
    g_strv_builder_add(builder, RECORD_CRASHED);
    g_auto(GStrv) names = g_strv_builder_end(builder);

    printf("%s: %u point%s", results->sweep->grid->study->name, records->len,
           notes_plural(records->len));
    for (char **name = names; *name != NULL; name++) {
        unsigned count = 0;
        for (unsigned i = 0; i < records->len; i++)
            count += strcmp(((const Record *)records->pdata[i])->outcome, *name) == 0;
        if (count > 0)
            printf(", %u %s", count, *name);
    }
    putchar('\n');
}

static char *
describe_mean(const SweepResults *results, unsigned setting, unsigned index)
{
    Interval interval = sweep_results_interval(results, setting, index);
    Unit unit = column_at(results->sweep->columns, index)->unit;
    double scale = unit == UNIT_TIME ? 1000 : 1;

    if (interval.count == 0)
        return g_strdup("-");
    return g_strconcat(units_round(unit, interval.mean * scale, DIGITS).text,
                       interval.margin > 0 ? " +- " : NULL,
                       units_round(unit, fmax(interval.margin * scale, 0), 2).text, NULL);
}

/* Adds a column of the table to its lines, of which the first is the heading. */
static void
add_column(GPtrArray *lines, const GPtrArray *cells)
{
    glong width = 0;

    for (unsigned i = 0; i < cells->len; i++)
        width = MAX(width, g_utf8_strlen(cells->pdata[i], -1));
    for (unsigned i = 0; i < cells->len; i++) {
        g_autofree char *line = lines->pdata[i];
        lines->pdata[i] =
            g_strdup_printf("%s  %s%*s", line != NULL ? line : "", (const char *)cells->pdata[i],
                            (int)(width - g_utf8_strlen(cells->pdata[i], -1)), "");
    }
}

/* The variants count as one more axis, after those of --vary. */
static void
add_axis(GPtrArray *lines, const Grid *grid, unsigned index)
{
    const Axis *axis = index < grid->axes->len ? grid_axis(grid, index) : NULL;
    g_autoptr(GPtrArray) cells = g_ptr_array_new();

    g_ptr_array_add(cells, axis != NULL ? axis->key : "variant");
    for (unsigned point = 0; cells->len < lines->len; point += grid->study->seed_count)
        g_ptr_array_add(cells, axis != NULL ? axis->texts->pdata[grid_choice(grid, axis, point)]
                                            : (char *)grid_run(grid, point)->variant);
    add_column(lines, cells);
}

static void
add_means(GPtrArray *lines, const SweepResults *results, unsigned column)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);

    g_ptr_array_add(cells, column_caption(column_at(results->sweep->columns, column)));
    for (unsigned setting = 0; cells->len < lines->len; setting++)
        g_ptr_array_add(cells, describe_mean(results, setting, column));
    add_column(lines, cells);
}

/* Those that --measure names, in its order, or else the usual ones. */
static void
add_figures(GPtrArray *lines, const SweepResults *results)
{
    static const FixedColumn usual[] = {COLUMN_FCT_MEAN, COLUMN_FCT_P99, COLUMN_GOODPUT,
                                        COLUMN_DROPS, COLUMN_PAUSES};
    const GArray *columns = results->sweep->columns;
    unsigned added = 0;

    for (unsigned measure_order = 1; measure_order == added + 1; measure_order++)
        for (unsigned i = 0; i < columns->len; i++)
            if (column_at(columns, i)->measure_order == measure_order) {
                add_means(lines, results, i);
                added++;
            }
    for (size_t i = 0; added == 0 && i < G_N_ELEMENTS(usual); i++)
        add_means(lines, results, usual[i]);
}

static void
print_means(const SweepResults *results)
{
    const Grid *grid = results->sweep->grid;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);

    g_ptr_array_set_size(lines, 1 + MIN(grid->setting_count, MOST_SETTINGS));
    for (unsigned i = 0; i < grid->axes->len + (grid_run(grid, 0)->variant != NULL); i++)
        add_axis(lines, grid, i);
    add_figures(lines, results);

    if (grid->study->seed_count > 1)
        printf("Means over %u seeds, with 95%% confidence intervals:\n", grid->study->seed_count);
    for (unsigned i = 0; i < lines->len; i++)
        puts(g_strchomp(lines->pdata[i]));
    if (grid->setting_count > MOST_SETTINGS)
        printf("  and %u more in " SWEEP_MEANS "\n", grid->setting_count - MOST_SETTINGS);
}

static void
print_idle_axes(const SweepResults *results)
{
    const Grid *grid = results->sweep->grid;

    for (unsigned i = 0; i < grid->axes->len; i++)
        if (sweep_results_axis_is_idle(results, grid_axis(grid, i)))
            printf("Varying %s changed no figure in " SWEEP_TABLE ".\n", grid_axis(grid, i)->key);
}

static void
print_failed_points(const SweepResults *results)
{
    unsigned failed = 0;

    for (unsigned point = 0; point < results->records->len; point++) {
        const Record *record = results->records->pdata[point];
        if (record->grade == GRADE_GOOD || ++failed > MOST_FAILURES)
            continue;
        g_autofree char *label = grid_label(results->sweep->grid, point, LABEL_POINT);
        printf("%s  %u%s%s: %s\n", failed == 1 ? "Points that failed:\n" : "", point,
               *label != '\0' ? ", " : "", label, record->reason);
    }
    if (failed > MOST_FAILURES)
        printf("  and %u more in " SWEEP_TABLE "\n", failed - MOST_FAILURES);
}

static void
print_failed_verdicts(const SweepResults *results)
{
    const Grid *grid = results->sweep->grid;
    unsigned failed = 0;

    for (unsigned cell = 0; cell < grid->cell_count; cell++) {
        const GPtrArray *verdicts = results->verdicts->pdata[cell];
        g_autofree char *label = grid_label(grid, cell * grid->study->points->len, LABEL_CELL);
        for (unsigned i = 0; i < verdicts->len; i++) {
            const Verdict *verdict = verdicts->pdata[i];
            if (!verdict->passed && ++failed <= MOST_FAILURES)
                printf("%s  %s%s%s (expected %s, actual %s)\n",
                       failed == 1 ? "Expectations over several runs that failed:\n" : "", label,
                       *label != '\0' ? ": " : "", verdict->text, verdict->expected,
                       verdict->actual);
        }
    }
    if (failed > MOST_FAILURES)
        printf("  and %u more in " SWEEP_VERDICTS "\n", failed - MOST_FAILURES);
}

void
sweep_console_summary(const SweepResults *results)
{
    print_outcomes(results);
    print_means(results);
    print_idle_axes(results);
    print_failed_points(results);
    print_failed_verdicts(results);
}
