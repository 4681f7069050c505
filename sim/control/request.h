/* A line from a management socket: one JSON object that names a command for one switch. */
#pragma once

#include "sim/control/open_run.h"

enum {
    REQUEST_MAX_BYTES = 64 << 10
};

/* Always returns a reply. `changed` tells whether it was a command, other than a query, that ran.
 * Unless `cursor` is NULL, a query may leave its long list there, and out of the reply. */
json_t *request_serve(OpenRun *open, uint32_t node, const char *line, size_t length, bool *changed,
                      RowCursor **cursor);

json_t *request_refusal(const GError *error);
