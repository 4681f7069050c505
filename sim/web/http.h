/* Reads requests and writes responses.
 *
 * Whatever goes wrong, here or in the switch, is told in the shape of a management reply, whose
 * code decides the HTTP status. Functions that can refuse return that reply, and otherwise NULL. */
#pragma once

#include "sim/live/client.h"

#include <civetweb.h>

#define CODE_UNAUTHORIZED "unauthorized"
#define CODE_FORBIDDEN "forbidden"
#define CODE_WRONG_METHOD "method_not_allowed"
#define CODE_TOO_LARGE "too_large"
#define CODE_NEEDS_UPGRADE "upgrade_required"
#define CODE_BUSY "busy"

#define JSON_TYPE "application/json"

typedef struct mg_connection Http;

enum {
    HTTP_SWITCHING_PROTOCOLS = 101,
    HTTP_OK = 200,
    HTTP_CREATED = 201,
};

/* HEAD counts as GET: only the response differs. */
const char *http_method(const Http *http);

/* These add to an object, and refuse a key that it has already. */
json_t *http_read_query(const Http *http, json_t *arguments);
json_t *http_read_body(Http *http, json_t *arguments);

/* `headers` is whole lines, or NULL. These return the status. */
int http_send(Http *http, int status, const char *headers, const char *type, const char *body,
              size_t size);
int http_send_json(Http *http, int status, const json_t *body);

/* Takes the reply over. */
int http_refuse(Http *http, json_t *reply);

/* `allowed` is such as "GET, PUT". */
int http_refuse_method(Http *http, const char *allowed);
