/* The report pages that are made from folders of results. Those that return a page need pages to be
 * on. */
#pragma once

#include "sim/report/page.h"

enum {
    /* So many runs bring the distributions of their flows to one page. */
    MOST_POOLED_RUNS = 960
};

/* Reads the folders of the study's runs. */
char *report_page_of_study(const char *folder, const json_t *summary, GError **error);

/* The page that belongs in the folder of a run, a study, or all that `test -o` wrote. `path` is
 * where it will be written; only in the folder itself does it link to other pages. */
char *report_page_of_folder(const char *folder, const char *path, GError **error);

/* Compares all the runs in these folders, a list that is ended by NULL. */
char *report_page_comparing(const char *const *folders, GError **error);

/* Adds "differences": the keys that are not the same in the scenarios of all these folders. */
bool page_add_differences(GString *out, const GPtrArray *folders, GError **error);
