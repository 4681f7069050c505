/* The reader of each kind of flow list. The scanner stands on the first line that has a number. */
#pragma once

#include "sim/import/flow_file.h"
#include "topo/graph.h"
#include "topo/text/scanner.h"

#define FLOW_SIZE_FIELD ((Field){"size", UNIT_BYTES, 1, INT64_MAX})

bool ns3_flows_read(Scanner *scanner, FlowFile *file, GPtrArray *notes, GError **error);

bool htsim_matrix_recognise(const Scanner *scanner);
bool htsim_matrix_read(Scanner *scanner, FlowFile *file, GPtrArray *notes, GError **error);

/* Starts the current line's flow: at time 0, with no priority and no triggers. */
bool flow_file_begin_flow(const Scanner *scanner, int64_t src, int64_t dst, FileFlow *flow,
                          GError **error);
