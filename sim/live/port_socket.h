/* The socket of one live host: who is plugged in (jack.c), and the frames that pass (jack_io.c).
 *
 * The loop's callbacks only take notes. The driver then has all jacks see to their connections
 * before any reads, so a frame finds up every link that was made before it was sent. */
#pragma once

#include "sim/live/hello.h"
#include "sim/live/listener.h"
#include "sim/live/session.h"

#include <sys/socket.h>

enum {
    BATCH_FRAMES = 64
};

/* Room for one read, which all jacks share. */
typedef struct {
    struct mmsghdr messages[BATCH_FRAMES];
    struct iovec parts[BATCH_FRAMES];
    uint8_t bytes[BATCH_FRAMES][LARGEST_FRAME_BYTES];
} Batch;

typedef enum {
    PORT_SOCKET_EMPTY,
    PORT_SOCKET_GREETING, /* has dialled, and drops all until the answer, as that could loop */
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
    bool is_out_of_patience;
    bool has_complained;

    bool has_peer; /* a switch that has said hello */
    bool said_up;  /* what it was last told of this port */
    bool owes_hello;
} PortSocket;

Batch *batch_new(void);

/* The Jack must stay where it is. Then have it listen, dial or both. */
void port_socket_init(PortSocket *sock, Loop *loop, Session *session, Edge *edge);
void port_socket_dial(PortSocket *sock, const char *path);
void port_socket_clear(PortSocket *sock);

void port_socket_manage(PortSocket *sock, Batch *batch);
void port_socket_read(PortSocket *sock, Batch *batch);
void port_socket_write(PortSocket *sock);

/* Sets what the loop watches. Returns the virtual time at which the jack next needs a turn. */
SimTime port_socket_plan(PortSocket *sock);

/* Between jack.c and jack_io.c. */
void port_socket_apply(PortSocket *sock, EntryKind kind, const void *bytes, size_t length);
void port_socket_hear_hello(PortSocket *sock, const Hello *hello);
bool port_socket_check_hang_up(PortSocket *sock);
void port_socket_close(PortSocket *sock);
void port_socket_abandon(PortSocket *sock, Batch *batch);

/* False if the socket is full. */
bool port_socket_send_hello(PortSocket *sock);
