/* The sockets that CivetWeb has accepted.
 *
 * It does not expose a connection's descriptor, nor its peer until a request's headers are in. So
 * they are found among this process's descriptors, where they are the only connected IPv4 sockets.
 */
#pragma once

#include "sim/web/http.h"

/* A peer's address and port in one number; never 0. */
typedef gint64 PeerKey;

/* Only once its request has come. */
PeerKey client_key(const Http *http);

typedef struct {
    PeerKey peer;
    int fd; /* CivetWeb's, which may close it at any time */
} ClientSocket;

/* Of ClientSocket. */
GArray *client_sockets_list(void);

/* Returns a descriptor of the caller's own, or -1 if the connection has gone. */
int client_socket_open(ClientSocket socket);
int client_socket_find(const Http *http);
