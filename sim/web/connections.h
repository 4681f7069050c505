/* The server's open connections, and which to close when there are too many.
 *
 * CivetWeb gives each connection one of a fixed number of threads, for as long as the client likes.
 * So when threads run short, or unread responses take too much memory, the connections that have
 * waited longest for their clients are closed. One that waits for a switch, or is a stream, stays.
 */
#pragma once

#include "sim/web/http.h"

enum {
    MOST_CONNECTIONS = 256
};

/* Each kind has its own queue, so that short questions pass those for whole tables. */
typedef enum {
    QUESTION_SHORT,
    QUESTION_TABLE,
    QUESTION_KINDS,
} QuestionKind;

typedef struct Connections Connections;

/* NULL if it is out of threads. */
Connections *connections_new(void);

/* Only after the server has stopped. */
void connections_free(Connections *connections);

/* Returns what CivetWeb must keep as the connection's data. */
void *connection_open(Connections *connections);
void connection_close(const Http *http);

/* Call it when a request's headers are in, before any of those below. */
void connection_begin_request(const Http *http);

/* Put these around questions to switches. The first waits until few enough are under way. */
void connection_begin_asking(const Http *http, QuestionKind kind);
void connection_end_asking(const Http *http, QuestionKind kind);

/* From now on it may be closed to make room. `held_bytes` is the size of a response to be read. */
void connection_wait_for_client(const Http *http, size_t held_bytes);
