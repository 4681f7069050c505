/* Runs all the points of a study and writes their results; `run` and `test` differ only in what
 * they tell the user. */
#pragma once

#include "sim/cmd/cmd.h"
#include "sim/study/folder/folder.h"

typedef struct {
    const char *folder; /* NULL to write nothing */
    bool exports_ns3;
    EngineOptions engine;
    /* Called after each run, before its files are written. Both arguments last only for the call.
     * Never NULL. */
    void (*on_trial)(const Trial *trial, const json_t *summary, void *data);
    /* Called after the last run with the verdicts that span runs, unless there are none or the
     * study was interrupted. Never NULL. */
    void (*on_joint)(const Study *study, const GPtrArray *verdicts, void *data);
    void *data;
} StudyRunner;

/* The folder in `parent` that is named after the study. */
char *study_runner_folder_for(const char *parent, const Study *study);

/* The row for --threads, which fills a string. */
#define OPTION_THREADS(text)                                                                       \
    {                                                                                              \
        "threads", 0, 0, G_OPTION_ARG_STRING, text,                                                \
            "Use at most this many threads; by default, as many cores as help", "N"                \
    }

/* `text` is that of --threads, or NULL. */
bool study_runner_read_threads(const char *text, unsigned *threads, GError **error);

/* Every point is checked before the first is run. */
ExitStatus study_runner_run(const Study *study, const StudyRunner *runner, GError **error);
