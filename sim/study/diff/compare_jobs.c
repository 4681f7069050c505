/* Compares two jobs.csv, job by job. */
#include "sim/study/diff/compare.h"

#include "sim/document/json_writer.h"
#include "sim/study/folder/folder.h"
#include "sim/study/table.h"

#include <math.h>

/* Each job's time by its name, in the order of the file; null if it did not finish. */
static json_t *
read_times(const ArchiveEntry *run, GError **error)
{
    static const char *const columns[] = {"name", "time_ns", NULL};
    g_autofree char *path = g_build_filename(run->path, JOBS_FILE, NULL);
    g_autoptr(json_t) times = json_object();

    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&times);

    g_autoptr(Table) table = table_open(path, columns, error);
    while (table != NULL && !table_at_end(table)) {
        double time = 0;
        if (!table_next_row(table, error) || !table_number(table, 1, &time, error))
            return NULL;
        json_object_set_new(times, table_text(table, 0),
                            isnan(time) ? json_null() : json_real(round(time * NS(1))));
    }
    return table != NULL ? g_steal_pointer(&times) : NULL;
}

static void
compare_job(const char *name, const json_t *old, const json_t *new, Changes *changes)
{
    if (new == NULL)
        changes_add(changes, CHANGE_WORSE, "job(%s) is missing", name);
    else if (json_is_real(old) && json_is_real(new))
        changes_compare(changes, MEASURE_JOB_TIME, json_real_value(old), json_real_value(new),
                        "job(%s).time", name);
    else if (json_is_real(old))
        changes_add(changes, CHANGE_WORSE, "job(%s) no longer finishes", name);
    else if (json_is_real(new))
        changes_add(changes, CHANGE_BETTER, "job(%s) now finishes", name);
}

bool
compare_jobs(const ArchiveEntry *old, const ArchiveEntry *new, Changes *changes, GError **error)
{
    g_autoptr(json_t) before = read_times(old, error);
    g_autoptr(json_t) after = before != NULL ? read_times(new, error) : NULL;

    if (after == NULL)
        return false;
    for (void *at = json_object_iter(before); at != NULL; at = json_object_iter_next(before, at))
        compare_job(json_object_iter_key(at), json_object_iter_value(at),
                    json_object_get(after, json_object_iter_key(at)), changes);
    return true;
}
