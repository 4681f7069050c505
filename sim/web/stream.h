/* The telemetry WebSocket: `telemetry_dump`, asked at an interval and passed on as it comes.
 *
 * While the switch is gone its error replies are passed on instead, so a stream outlives a restart.
 * Each stream keeps the thread of its request: a slow reader or a silent switch holds up no other.
 */
#pragma once

#include "sim/web/api.h"

#define STREAM_PATH "/ws/telemetry"

/* Each also occupies one of the server's threads. */
enum {
    MOST_STREAMS = 32
};

typedef struct Streams Streams;

/* NULL if it is out of descriptors. */
Streams *streams_new(const Switches *switches);

/* Only after the server has stopped. */
void streams_free(Streams *streams);

/* Refuses the request, or else streams until the connection ends. Returns the status. */
int streams_serve(Streams *streams, Http *http);

/* Tells every client that the server is going away, and gives them a moment to hang up. */
void streams_say_goodbye(Streams *streams);
