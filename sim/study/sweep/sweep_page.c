/* The page of a sweep: the means of each setting, and the points that went wrong. */
#include "sim/study/sweep/sweep_page.h"

#include "sim/results/files/output.h"
#include "sim/results/files/single_file.h"
#include "sim/study/sweep/store.h"
#include "sim/study/table.h"

enum {
    MOST_MEANS = 100000,
    MOST_TROUBLES = 1000,
    MOST_VERDICTS = 5000,
};

static Table *
open_table(const char *folder, const char *name, const char *const *columns, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);

    if (page_source_exists(folder, name))
        return table_open(path, columns, error);
    error_set_at(error, (Place){g_intern_string(folder)},
                 "this sweep has not finished, and has no %s; run it again to go on", name);
    return NULL;
}

/* Without the mark that keeps a spreadsheet from evaluating it. */
static const char *
cell_text(const Table *table, unsigned column)
{
    const char *text = table_text(table, column);
    return text + (text[0] == '\'' && csv_looks_like_formula(text + 1));
}

/* Those columns and then one for each varied key, ended by NULL. */
static GPtrArray *
with_keys(const char *const *names, const json_t *manifest)
{
    const json_t *vary = json_object_get(manifest, "vary");
    GPtrArray *columns = g_ptr_array_new();

    for (; *names != NULL; names++)
        g_ptr_array_add(columns, (char *)*names);
    for (size_t i = 0; i < json_array_size(vary); i++) {
        const char *key = json_string_value(json_object_get(json_array_get(vary, i), "key"));
        g_ptr_array_add(columns, (char *)(key != NULL ? key : ""));
    }
    g_ptr_array_add(columns, NULL);
    return columns;
}

/* Takes the next digit off `*rest`, which counts through the combinations of several lists. */
static const json_t *
take_choice(const json_t *list, size_t *rest)
{
    size_t count = MAX(json_array_size(list), 1);
    const json_t *choice = json_array_get(list, *rest % count);

    *rest /= count;
    return choice;
}

static bool
cell_is(const Table *table, unsigned column, const json_t *text)
{
    return g_str_equal(cell_text(table, column),
                       json_is_string(text) ? json_string_value(text) : "");
}

enum {
    MEAN_COUNT,
    MEAN,
    MEAN_HIGH,
    MEAN_METRIC,
    MEAN_VARIANT,
    MEAN_FIRST_KEY,
};

/* The page knows a mean by its place, so a table that was sorted or added to must not pass. */
static bool
is_in_place(const Table *table, const json_t *manifest, size_t row)
{
    const json_t *vary = json_object_get(manifest, "vary");
    const json_t *metric = take_choice(json_object_get(manifest, "metrics"), &row);
    bool fits =
        cell_is(table, MEAN_METRIC, json_object_get(metric, "name")) &&
        cell_is(table, MEAN_VARIANT, take_choice(json_object_get(manifest, "variants"), &row));

    for (size_t i = json_array_size(vary); fits && i > 0; i--)
        fits = cell_is(table, MEAN_FIRST_KEY + i - 1,
                       take_choice(json_object_get(json_array_get(vary, i - 1), "values"), &row));
    return fits && row == 0;
}

/* An interval reaches equally far to both sides, so its upper end is enough. */
static bool
write_means(GString *out, const char *folder, const json_t *manifest, GError **error)
{
    g_autoptr(GPtrArray) columns =
        with_keys(WORDS("n", "mean", "ci95_high", "metric", "variant"), manifest);
    g_autoptr(Table) table =
        open_table(folder, SWEEP_MEANS, (const char *const *)columns->pdata, error);

    if (table == NULL)
        return false;
    json_write_table(out, "means", "n,mean,high");
    for (unsigned row = 0; row < MOST_MEANS && !table_at_end(table); row++) {
        if (!table_next_row(table, error))
            return false;
        if (!is_in_place(table, manifest, row))
            return fail_at(error, (Place){g_intern_string(folder)},
                           "line %u of %s is not what the sweep wrote there; run the sweep again",
                           row + 2, SWEEP_MEANS);
        json_write_open(out, NULL, '[');
        for (unsigned column = MEAN_COUNT; column <= MEAN_HIGH; column++) {
            double number = 0;
            if (!table_number(table, column, &number, error))
                return false;
            json_write_real(out, number);
        }
        json_write_close(out, ']');
    }
    json_write_table_end(out);
    return true;
}

static bool
write_troubles(GString *out, const char *folder, GError **error)
{
    enum {
        POINT,
        SEED,
        OUTCOME,
        REASON
    };
    const char *const *columns = WORDS("point", "seed", "outcome", "reason");
    g_autoptr(Table) table = open_table(folder, SWEEP_TABLE, columns, error);
    unsigned count = 0;

    if (table == NULL)
        return false;
    json_write_table(out, "troubles", "point,seed,outcome,reason");
    while (!table_at_end(table)) {
        double point = 0;
        if (!table_next_row(table, error) || !table_number(table, POINT, &point, error))
            return false;
        if (*table_text(table, REASON) == '\0' || count++ >= MOST_TROUBLES)
            continue;
        json_write_open(out, NULL, '[');
        json_write_real(out, point);
        for (unsigned column = SEED; column <= REASON; column++)
            json_write_text(out, cell_text(table, column));
        json_write_close(out, ']');
    }
    json_write_table_end(out);
    json_write_member(out, "troubleCount", int, count);
    return true;
}

/* Only a scenario with expectations that span runs has this file. */
static bool
write_verdicts(GString *out, const char *folder, const json_t *manifest, GError **error)
{
    enum {
        TEXT,
        EXPECTED,
        ACTUAL,
        PASSED,
        FIRST_KEY
    };
    g_autoptr(GPtrArray) columns =
        with_keys(WORDS("expectation", "expected", "actual", "passed"), manifest);
    g_autoptr(Table) table = NULL;

    if (page_source_exists(folder, SWEEP_VERDICTS)) {
        table = open_table(folder, SWEEP_VERDICTS, (const char *const *)columns->pdata, error);
        if (table == NULL)
            return false;
    }

    json_write_table(out, "expectations", "text,expected,actual,passed,values");
    for (unsigned rows = 0; table != NULL && rows < MOST_VERDICTS && !table_at_end(table); rows++) {
        if (!table_next_row(table, error))
            return false;
        json_write_open(out, NULL, '[');
        for (unsigned column = TEXT; column <= ACTUAL; column++)
            json_write_text(out, cell_text(table, column));
        json_write_flag(out, g_str_equal(table_text(table, PASSED), "true"));
        json_write_open(out, NULL, '[');
        for (unsigned column = FIRST_KEY; columns->pdata[column] != NULL; column++)
            json_write_text(out, cell_text(table, column));
        json_write_close(out, ']');
        json_write_close(out, ']');
    }
    json_write_table_end(out);
    return true;
}

char *
page_of_sweep(const char *folder, GError **error)
{
    g_autoptr(json_t) manifest =
        page_source_read(folder, SWEEP_MANIFEST, SWEEP_FORMAT, NULL, error);
    g_autoptr(GString) out = page_begin("sweep");

    if (manifest == NULL ||
        !page_source_require(manifest, WORDS("vary", "variants", "seeds", "metrics"), JSON_ARRAY,
                             folder, SWEEP_MANIFEST, error))
        return NULL;
    for (const char *const *key =
             WORDS("name", "program_version", "vary", "variants", "points", "metrics");
         *key != NULL; key++)
        json_write_member(out, *key, json, json_object_get(manifest, *key));
    json_write_member(out, "seedCount", int,
                      (int64_t)json_array_size(json_object_get(manifest, "seeds")));
    return write_means(out, folder, manifest, error) && write_troubles(out, folder, error) &&
                   write_verdicts(out, folder, manifest, error)
               ? page_finish(g_steal_pointer(&out))
               : NULL;
}

bool
report_write_sweep(const char *folder, GError **error)
{
    if (!report_pages_are_on())
        return true;

    g_autofree char *path = g_build_filename(folder, REPORT_FILE, NULL);
    g_autofree char *page = page_of_sweep(folder, error);
    return page != NULL && single_file_write(path, page, FILE_PAGE, error);
}
