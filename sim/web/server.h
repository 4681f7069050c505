/* The HTTP server of hicain-webui: the dashboard, the REST routes and the telemetry stream.
 *
 * It keeps nothing about the switches, and so cannot disagree with them. CivetWeb gives each
 * connection a thread; what they share is read-only, but for the streams and the connections. */
#pragma once

#include "sim/web/api.h"
#include "sim/web/guard.h"
#include "sim/web/site.h"

typedef struct Server Server;

/* `switches` and `guard` must outlast the server. A port of 0 in `site` is filled in. */
Server *server_start(Site *site, const Switches *switches, const Guard *guard, GError **error);

/* Waits for its threads, and frees it. */
void server_stop(Server *server);
