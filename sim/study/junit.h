/* JUnit XML: a suite for each scenario file, and a case for each expectation. */
#pragma once

#include <glib.h>

typedef enum {
    CASE_PASSED,
    CASE_FAILED,
    CASE_ERROR, /* the file could not be run */
    CASE_KINDS,
} CaseKind;

typedef struct {
    GString *suites;
    GString *cases; /* of the suite that is open */
    unsigned in_suite[CASE_KINDS];
    unsigned in_all[CASE_KINDS];
} Junit;

void junit_init(Junit *junit);
void junit_clear(Junit *junit);

/* `message` is NULL for a case that passed. */
void junit_add_case(Junit *junit, const char *suite, const char *name, CaseKind kind,
                    const char *message);
void junit_end_suite(Junit *junit, const char *suite);
char *junit_text(const Junit *junit);
