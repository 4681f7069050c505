/* What a long-running program tells its operator, a line at a time on standard error. */
#pragma once

#include "topo/text/error.h"

typedef enum {
    LOG_DEBUG,
    LOG_INFO,
    LOG_WARN,
    LOG_ERROR,
} LogLevel;

/* `name` is that of the lowest level to log, or NULL to leave it at "info". */
bool log_set_level(const char *name, Place place, GError **error);

/* Never blocks: lines that a full pipe cannot take are counted, and the count is told later. */
void log_line(LogLevel level, const char *format, ...) G_GNUC_PRINTF(2, 3);
