#include "sim/web/connections.h"

#include "sim/web/client_sockets.h"

#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* Even in a crowd, a client has this long to send or read before it may be closed. */
#define GRACE_US (150 * G_TIME_SPAN_MILLISECOND)
#define SCAN_PERIOD_US (10 * G_TIME_SPAN_MILLISECOND)
#define NOT_WAITING INT64_MAX

/* With all streams, these stay below the 64 clients that a switch takes, so that hicain-cli still
 * gets through. */
static const unsigned most_asking[QUESTION_KINDS] = {[QUESTION_SHORT] = 20, [QUESTION_TABLE] = 4};

enum {
    CROWD = MOST_CONNECTIONS * 3 / 4,
    MOST_HELD_BYTES = 64 << 20,
};

struct Connections {
    GThread *closer;
    GMutex lock; /* for the rest, and for each connection */
    GCond crowded;
    GCond may_ask[QUESTION_KINDS];
    GHashTable *requests; /* PeerKey to Connection, of those whose headers are in */
    unsigned count;
    unsigned asking[QUESTION_KINDS];
    size_t held_bytes;
    bool leaving;
};

typedef struct {
    Connections *all;
    PeerKey peer;        /* 0 until its headers are in */
    int64_t waits_since; /* for its client */
    size_t held_bytes;
} Connection;

/* A connection that waits for its client, as a scan finds it. */
typedef struct {
    ClientSocket socket;
    int64_t since;
    size_t held_bytes;
} Waiter;

#define LOCKED(connections)                                                                        \
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(connections)->lock)

static bool
is_crowded(const Connections *all)
{
    return all->count > CROWD || all->held_bytes > MOST_HELD_BYTES;
}

static int
compare_waits(const void *a, const void *b)
{
    const Waiter *first = a;
    const Waiter *second = b;

    return (first->since > second->since) - (first->since < second->since);
}

/* Until a client's headers are in, its wait is known only from earlier scans. A client with
 * unread input does not count as silent, since the delay is the server's. */
static int64_t
silent_since(ClientSocket socket, const GArray *last_scan, int64_t now)
{
    int unread = 0;

    if (ioctl(socket.fd, FIONREAD, &unread) != 0 || unread > 0)
        return NOT_WAITING;
    for (unsigned i = 0; i < last_scan->len; i++)
        if (g_array_index(last_scan, Waiter, i).socket.peer == socket.peer)
            return g_array_index(last_scan, Waiter, i).since;
    return now;
}

/* The longest wait comes first. */
static GArray *
find_waiters(Connections *all, const GArray *last_scan, int64_t now)
{
    g_autoptr(GArray) sockets = client_sockets_list();
    GArray *waiters = g_array_new(FALSE, FALSE, sizeof(Waiter));

    for (unsigned i = 0; i < sockets->len; i++) {
        ClientSocket socket = g_array_index(sockets, ClientSocket, i);
        const Connection *known = g_hash_table_lookup(all->requests, &socket.peer);
        Waiter waiter = known != NULL ? (Waiter){socket, known->waits_since, known->held_bytes}
                                      : (Waiter){socket, silent_since(socket, last_scan, now)};
        if (waiter.since != NOT_WAITING)
            g_array_append_val(waiters, waiter);
    }
    g_array_sort(waiters, compare_waits);
    return waiters;
}

/* A response is dropped to save memory only if the others exceed the limit without it. So a
 * single response of any size can be read. */
static void
close_longest_waiters(const Connections *all, const GArray *waiters, int64_t now)
{
    unsigned count = all->count;
    size_t held_bytes = all->held_bytes;

    for (unsigned i = 0; i < waiters->len; i++) {
        const Waiter *waiter = &g_array_index(waiters, Waiter, i);
        bool frees_memory =
            waiter->held_bytes > 0 && held_bytes > MOST_HELD_BYTES + waiter->held_bytes;
        if (now - waiter->since < GRACE_US || (count <= CROWD && !frees_memory))
            continue;

        int fd = client_socket_open(waiter->socket);
        if (fd < 0)
            continue;
        shutdown(fd, SHUT_RDWR);
        close(fd);
        count--;
        held_bytes -= waiter->held_bytes;
    }
}

static void *
scan_while_crowded(void *data)
{
    Connections *all = data;
    g_autoptr(GArray) waiters = g_array_new(FALSE, FALSE, sizeof(Waiter));

    g_mutex_lock(&all->lock);
    while (!all->leaving) {
        if (!is_crowded(all)) {
            g_cond_wait(&all->crowded, &all->lock);
            continue;
        }
        int64_t now = g_get_monotonic_time();
        g_autoptr(GArray) last_scan = waiters;
        waiters = find_waiters(all, last_scan, now);
        close_longest_waiters(all, waiters, now);

        g_mutex_unlock(&all->lock);
        g_usleep(SCAN_PERIOD_US);
        g_mutex_lock(&all->lock);
    }
    g_mutex_unlock(&all->lock);
    return NULL;
}

Connections *
connections_new(void)
{
    Connections *all = g_new0(Connections, 1);

    g_mutex_init(&all->lock);
    g_cond_init(&all->crowded);
    for (QuestionKind kind = 0; kind < QUESTION_KINDS; kind++)
        g_cond_init(&all->may_ask[kind]);
    all->requests = g_hash_table_new(g_int64_hash, g_int64_equal);
    all->closer = g_thread_try_new("closer", scan_while_crowded, all, NULL);
    if (all->closer == NULL)
        g_clear_pointer(&all, connections_free);
    return all;
}

void
connections_free(Connections *connections)
{
    if (connections == NULL)
        return;
    g_mutex_lock(&connections->lock);
    connections->leaving = true;
    g_cond_signal(&connections->crowded);
    g_mutex_unlock(&connections->lock);
    if (connections->closer != NULL)
        g_thread_join(connections->closer);
    g_hash_table_unref(connections->requests);
    g_mutex_clear(&connections->lock);
    g_cond_clear(&connections->crowded);
    for (QuestionKind kind = 0; kind < QUESTION_KINDS; kind++)
        g_cond_clear(&connections->may_ask[kind]);
    g_free(connections);
}

void *
connection_open(Connections *connections)
{
    LOCKED(connections);

    connections->count++;
    if (is_crowded(connections))
        g_cond_signal(&connections->crowded);
    return g_memdup2(&(Connection){connections}, sizeof(Connection));
}

void
connection_close(const Http *http)
{
    g_autofree Connection *connection = mg_get_user_connection_data(http);

    if (connection == NULL)
        return;
    mg_set_user_connection_data(http, NULL);

    Connections *all = connection->all;
    LOCKED(all);
    all->count--;
    all->held_bytes -= connection->held_bytes;
    /* A new connection from the same port may have taken its place. */
    if (g_hash_table_lookup(all->requests, &connection->peer) == connection)
        g_hash_table_remove(all->requests, &connection->peer);
}

void
connection_begin_request(const Http *http)
{
    Connection *connection = mg_get_user_connection_data(http);
    LOCKED(connection->all);

    connection->peer = client_key(http);
    connection->waits_since = NOT_WAITING;
    g_hash_table_replace(connection->all->requests, &connection->peer, connection);
}

void
connection_begin_asking(const Http *http, QuestionKind kind)
{
    Connection *connection = mg_get_user_connection_data(http);
    Connections *all = connection->all;
    LOCKED(all);

    connection->waits_since = NOT_WAITING;
    while (all->asking[kind] == most_asking[kind])
        g_cond_wait(&all->may_ask[kind], &all->lock);
    all->asking[kind]++;
}

void
connection_end_asking(const Http *http, QuestionKind kind)
{
    const Connection *connection = mg_get_user_connection_data(http);
    LOCKED(connection->all);

    connection->all->asking[kind]--;
    g_cond_signal(&connection->all->may_ask[kind]);
}

void
connection_wait_for_client(const Http *http, size_t held_bytes)
{
    Connection *connection = mg_get_user_connection_data(http);
    Connections *all = connection->all;
    LOCKED(all);

    all->held_bytes += held_bytes - connection->held_bytes;
    connection->held_bytes = held_bytes;
    connection->waits_since = g_get_monotonic_time();
    if (is_crowded(all))
        g_cond_signal(&all->crowded);
}
