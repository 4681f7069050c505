/* Finding and dialling the sockets of a switch. */
#pragma once

#include "topo/text/error.h"

#include <sys/un.h>

#define SYSTEM_RUN_DIR "/var/run/hicain"
#define FALLBACK_RUN_DIR_FORMAT "/tmp/hicain-%u"
#define MANAGEMENT_SOCKET_NAME "mgmt.sock"

/* Where a daemon puts its sockets unless told: HICAIN_RUN_DIR; else SYSTEM_RUN_DIR for whoever may
 * write there; else a folder of the user's own. */
char *default_run_dir(void);

/* Where a client looks unless told: in that folder, or else at a daemon of the whole system. */
char *default_management_socket(void);

/* Fails if the path is too long for a socket. */
bool unix_address(const char *path, struct sockaddr_un *address, GError **error);

/* `type` is as for socket(). Returns the descriptor, or -1 with `errno` kept. */
int unix_connect(const char *path, int type, GError **error);

/* Raises the limit on descriptors as far as it goes. The usual one is less than a large scenario
 * has switches. */
void allow_many_sockets(void);
