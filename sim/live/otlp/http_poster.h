/* Posts one request at a time from an event loop, without ever waiting: libcurl's multi-socket
 * interface. Names are resolved by libcurl, on a short-lived thread of its own. */
#pragma once

#include "sim/live/otlp/export_config.h"

typedef struct HttpPoster HttpPoster;

/* Valid only during the callback. */
typedef struct {
    long status;       /* HTTP's, or 0 if none came */
    const char *fault; /* why the exchange broke off, or NULL */
    int64_t retry_after_s;
    const GString *body;
} Response;

/* Called from the loop, once for each request that is not abandoned. Never NULL. */
typedef void HttpPosterDone(void *data, const Response *response);

/* `config` must outlive the poster. */
HttpPoster *http_poster_new(Loop *loop, const ExportConfig *config, HttpPosterDone *done,
                            void *data);

/* Abandons a request that is under way. */
void http_poster_free(HttpPoster *poster);

bool http_poster_is_busy(const HttpPoster *poster);

/* The poster must not be busy. */
void http_poster_post(HttpPoster *poster, GBytes *body);
