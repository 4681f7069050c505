/* Sends a switch's counters to an OpenTelemetry collector, as OTLP/HTTP JSON.
 *
 * Counters are cumulative, so nothing is queued: at most one request is under way, and a later
 * export makes up for any that were lost. Link sim/libotlp.a and $(CURL_LIBS). */
#pragma once

#include "sim/live/loop.h"

#include <jansson.h>

typedef struct Exporter Exporter;

typedef struct {
    const char *endpoint; /* --otel-endpoint, or NULL */
    const char *interval; /* --otel-interval as typed, in seconds, or NULL */
    const char *switch_id;
    /* Called from the loop for each export, and once more at the end. Returns a new reference to a
     * telemetry_dump reply. Never NULL. */
    json_t *(*telemetry)(void *data);
    void *data;
} ExporterOptions;

/* Also reads the environment. Leaves NULL if exporting is off. */
bool exporter_start(Loop *loop, const ExporterOptions *options, Exporter **exporter,
                    GError **error);

/* Spends up to a second on a last export, so `telemetry` must still work. Takes NULL. */
void exporter_stop(Exporter *exporter);
