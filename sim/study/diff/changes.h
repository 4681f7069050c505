/* The list of what moved between two sets of results. */
#pragma once

#include "sim/study/diff/measures.h"

typedef enum {
    CHANGE_WORSE,
    CHANGE_BETTER,
    CHANGE_OTHER, /* such as flows that are new */
    CHANGE_KINDS,
} ChangeKind;

typedef struct {
    Tolerances tolerances;
    bool lists_all;  /* single flows, and not just those that moved most */
    const char *run; /* the label of the run being compared */
    unsigned runs;
    GPtrArray *lines[CHANGE_KINDS];
} Changes;

Changes *changes_new(void);
void changes_free(Changes *changes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Changes, changes_free)

void changes_add(Changes *changes, ChangeKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Adds "SUBJECT: OLD -> NEW (CHANGE)" if the value moved by more than its tolerance. */
void changes_compare(Changes *changes, Measure measure, double old, double new, const char *subject,
                     ...) G_GNUC_PRINTF(5, 6);
