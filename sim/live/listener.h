/* A UNIX socket that listens, and tells the loop when it has callers. */
#pragma once

#include "sim/live/loop.h"
#include "sim/live/socket_folder.h"

#include <sys/stat.h>

typedef struct {
    Loop *loop;
    char *path; /* NULL unless it is open */
    int fd;
    Watch watch;
    Timer rest;
    bool is_held;
    bool has_callers;
    struct stat file; /* of the socket, as it was made */
} Listener;

/* Replaces a stale socket. The Listener must stay where it is. */
bool listener_open(Listener *listener, Loop *loop, const char *path, int type, Access access,
                   GError **error);
void listener_close(Listener *listener);

/* A new non-blocking connection, or -1, which also clears `has_callers`. */
int listener_accept(Listener *listener);

/* While it is held, callers wait in the backlog and wake nobody. */
void listener_hold(Listener *listener, bool held);
