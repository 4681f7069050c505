/* Result folders.
 *
 * The files of a run, or of a whole study, are staged with summary.json last. So a folder that has
 * a summary.json is complete, and a failure leaves earlier results as they were. New results take
 * the place of all the earlier ones that are unedited, and of nothing else. */
#pragma once

#include "sim/study/folder/contents.h"

/* The file that marks a folder as a sweep's. */
#define SWEEP_MANIFEST "sweep.json"
/* Where a sweep keeps the result folders of its points. */
#define SWEEP_RUNS "runs"

bool folder_holds_results(const char *folder);

/* NULL unless it has a summary.json of ours. That does not become an input by this. */
json_t *folder_read_summary(const char *folder);

/* The path of the scenario that the folder's results were run with. */
char *folder_scenario(const char *folder);

/* Fails if the planned files could not, or must not, be written there. Makes the folder. */
bool folder_prepare_plan(const char *path, const GArray *plan, GError **error);

/* The same for a single run that exports nothing. */
bool folder_prepare(const char *path, const Trial *trial, GError **error);

bool folder_write_trial(const char *path, const Trial *trial, const json_t *summary,
                        const ContentOptions *options, GError **error);

/* A study has a folder for each run, named by its label, and nothing shows until it is finished. */
Staging *folder_begin_study(const char *path, GError **error);
bool folder_finish_study(Staging *staging, const Study *study, const json_t *summary,
                         GError **error);
