/* JSON for result files. */
#pragma once

#include "models/core/simtime.h"

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* In nanoseconds. */
static inline json_t *
json_time(SimTime time)
{
    return json_real((double)time / 1000);
}

/* Fifteen digits hold every picosecond of the first 1000 seconds. */
#define JSON_RESULT_STYLE (JSON_INDENT(2) | JSON_REAL_PRECISION(15))
