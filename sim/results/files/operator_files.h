/* The result files of flow rules and NIC updates, which only some runs have. */
#pragma once

#include "sim/results/files/writers.h"

typedef struct {
    const char *name;
    Writer *write;
    /* Whether the run has this file. It is also asked before the run, when no rows have been
     * collected. Never NULL. */
    bool (*is_wanted)(const Results *results);
} OperatorFile;

/* Ended by a row with no name. */
extern const OperatorFile operator_files[];
