/* The socket of one live host: its connection (port_socket.c) and its frames
 * (port_socket_io.c).
 *
 * The loop's callbacks only set flags. The driver then updates every socket's connection before it
 * reads any, so a link that was made before a frame was sent is up when that frame arrives. */
#pragma once

#include "sim/live/hello.h"
#include "sim/live/listener.h"
#include "sim/live/session.h"

#include <sys/socket.h>

enum {
    BATCH_FRAMES = 64
};

/* Room for one read, which all port sockets share. */
typedef struct {
    struct mmsghdr messages[BATCH_FRAMES];
    struct iovec parts[BATCH_FRAMES];
    uint8_t bytes[BATCH_FRAMES][LARGEST_FRAME_BYTES];
} FrameBatch;

typedef enum {
    PORT_SOCKET_EMPTY,
    PORT_SOCKET_GREETING, /* has dialled; drops frames, which could loop, until the answer */
    PORT_SOCKET_JOINED,
    PORT_SOCKET_LEAVING, /* is closed, but its last frames are still on the cable */
} PortSocketState;

typedef struct {
    Loop *loop;
    Session *session;
    Edge *edge;
    char *name; /* for the log */
    Listener listener;
    char *dial_path; /* or NULL */
    int64_t dial_delay_ns;
    Timer timer; /* to dial again, or to give up on an answer or on unread frames */

    PortSocketState state;
    int fd;
    Watch watch;
    bool has_dialled;
    bool is_linked; /* as far as the model knows */
    bool is_readable;
    bool is_writable;
    bool has_hung_up;
    bool has_timed_out;
    bool has_warned;

    bool has_peer;     /* a switch that has said hello */
    bool sent_link_up; /* the link state that the peer was last sent */
    bool owes_hello;
} PortSocket;

FrameBatch *frame_batch_new(void);

/* The PortSocket must not move afterwards. Then have it listen, dial or both. */
void port_socket_init(PortSocket *sock, Loop *loop, Session *session, Edge *edge);
void port_socket_dial(PortSocket *sock, const char *path);
void port_socket_clear(PortSocket *sock);

void port_socket_manage(PortSocket *sock, FrameBatch *batch);
void port_socket_read(PortSocket *sock, FrameBatch *batch);
void port_socket_write(PortSocket *sock);

/* Sets what the loop watches. Returns the virtual time at which the socket next needs a turn. */
SimTime port_socket_plan(PortSocket *sock);

/* Private to port_socket.c and port_socket_io.c. */
void port_socket_apply(PortSocket *sock, EntryKind kind, const void *bytes, size_t length);
void port_socket_hear_hello(PortSocket *sock, const Hello *hello);
bool port_socket_check_hang_up(PortSocket *sock);
void port_socket_close(PortSocket *sock);
void port_socket_abandon(PortSocket *sock, FrameBatch *batch);

/* False if the socket is full. */
bool port_socket_send_hello(PortSocket *sock);
