/* A flow list from a spreadsheet: a heading, and a flow on each row. See docs/flow-lists.md. */
#pragma once

#include "sim/scenario/traffic_entry.h"

bool sheet_flows_recognise(const Source *source);

/* Adds the flows to the entry's scenario. What is left unread is named in `notes`. */
bool sheet_flows_read(TrafficEntry *entry, const Source *source, GPtrArray *notes, GError **error);
