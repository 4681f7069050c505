/* The result files of flow rules and NIC updates, which only some runs have. */
#pragma once

#include "sim/results/files/writers.h"

typedef struct {
    const char *name;
    Writer *write;
    bool (*is_wanted)(const Results *results);
} OperatorFile;

/* Ended by a row with no name. */
extern const OperatorFile operator_files[];
