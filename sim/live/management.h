/* The management sockets of a session's switches, and their clients.
 *
 * A client is read only once its last reply has gone, so one that does not listen holds up nobody
 * else, and takes no more memory than that reply. Clients take turns, and frames go first again
 * after a moment, however many of them ask for however much. */
#pragma once

#include "sim/live/listener.h"
#include "sim/live/session.h"

typedef struct Management Management;

Management *management_new(Loop *loop, Session *session);
void management_free(Management *management);

bool management_listen(Management *management, uint32_t node, const char *path, Access access,
                       GError **error);

/* Gives turns to clients that the loop found ready. True if some have more to do at once. */
bool management_serve(Management *management);
