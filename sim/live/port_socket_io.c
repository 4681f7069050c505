#include "sim/live/port_socket.h"

#include <errno.h>
#include <sys/ioctl.h>

/* A port is read a little ahead of its rate, so that the loop need not wake for each frame. */
#define READ_AHEAD MS(1)

/* How long the frames that an endpoint left behind may wait for room. */
#define LEFTOVER_PATIENCE_NS NANOSECONDS_PER_SECOND

enum {
    READ_AHEAD_BYTES = 64 << 10
};

FrameBatch *
frame_batch_new(void)
{
    FrameBatch *batch = g_new0(FrameBatch, 1);

    for (unsigned i = 0; i < BATCH_FRAMES; i++) {
        batch->parts[i] = (struct iovec){batch->bytes[i], LARGEST_FRAME_BYTES};
        batch->messages[i].msg_hdr = (struct msghdr){.msg_iov = &batch->parts[i], .msg_iovlen = 1};
    }
    return batch;
}

static bool
is_open(const PortSocket *sock)
{
    return sock->state == PORT_SOCKET_GREETING || sock->state == PORT_SOCKET_JOINED;
}

static SimTime
read_ahead(const Edge *edge)
{
    return MIN(time_of_bytes(edge->port->byte_time, READ_AHEAD_BYTES), READ_AHEAD);
}

/* How many frames may be read now, if all were of the largest size. */
static unsigned
allowance(const PortSocket *sock)
{
    const Edge *edge = sock->edge;
    if (!edge->port->detail->up)
        return BATCH_FRAMES;

    SimTime credit = read_ahead(edge) - edge_pace_debt(edge, session_now(sock->session));
    int64_t room = edge_room(edge);
    if (credit < read_ahead(edge) / 2 || room == 0)
        return 0;
    if (edge->port->detail->rate_bps != UNPACED_BPS)
        room = MIN(room, (int64_t)bytes_in_time((double)edge->port->detail->rate_bps, credit));
    return (unsigned)MIN(room / LARGEST_FRAME_BYTES + 1, BATCH_FRAMES);
}

/* The end of a connection reads as empty messages, for ever. Returns how many came before it. */
static int
count_before_end(PortSocket *sock, const FrameBatch *batch, int count)
{
    int unread = 0;

    if (batch->messages[count - 1].msg_len > 0 || !port_socket_check_hang_up(sock) ||
        (ioctl(sock->fd, FIONREAD, &unread) == 0 && unread > 0))
        return count;
    while (count > 0 && batch->messages[count - 1].msg_len == 0)
        count--;
    return count;
}

static void
read_batch(PortSocket *sock, FrameBatch *batch, unsigned most)
{
    int count = recvmmsg(sock->fd, batch->messages, most, MSG_DONTWAIT | MSG_TRUNC, NULL);
    Hello hello;

    sock->is_readable = false;
    /* A reset means that the endpoint left frames unread. Those it sent can still be read. */
    if (count < 0 && errno != EAGAIN && errno != ECONNRESET)
        port_socket_close(sock);
    if (count <= 0)
        return;

    int frames = count_before_end(sock, batch, count);
    for (int i = 0; i < frames; i++) {
        size_t length = batch->messages[i].msg_len;
        if (length <= LARGEST_FRAME_BYTES && hello_decode(batch->bytes[i], length, &hello))
            port_socket_hear_hello(sock, &hello);
        else
            port_socket_apply(sock, ENTRY_FRAME, batch->bytes[i], length);
    }
    if (frames < count)
        port_socket_close(sock);
}

void
port_socket_read(PortSocket *sock, FrameBatch *batch)
{
    if (!is_open(sock) || !(sock->is_readable || sock->has_hung_up))
        return;

    unsigned most = allowance(sock);
    if (most > 0 && sock->has_hung_up) {
        loop_stop_timer(sock->loop, &sock->timer);
        sock->has_timed_out = false;
    }
    if (most > 0)
        read_batch(sock, batch, most);
}

/* With the link down, they are counted as they are dropped. */
void
port_socket_abandon(PortSocket *sock, FrameBatch *batch)
{
    while (is_open(sock))
        read_batch(sock, batch, BATCH_FRAMES);
}

/* False if the socket is full. */
static bool
write_batch(PortSocket *sock)
{
    Edge *edge = sock->edge;
    unsigned count = MIN(edge->outbox.count, BATCH_FRAMES);
    struct mmsghdr messages[BATCH_FRAMES];
    struct iovec parts[BATCH_FRAMES];

    for (unsigned i = 0; i < count; i++) {
        Frame *frame = frames_get(&edge->outside->frames, edge->outbox.items[i]);
        parts[i] = (struct iovec){frame->bytes, frame->length};
        messages[i].msg_hdr = (struct msghdr){.msg_iov = &parts[i], .msg_iovlen = 1};
    }
    int sent = sendmmsg(sock->fd, messages, count, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0 && errno == EAGAIN)
        return false;
    /* Any other failure means that the endpoint no longer reads. */
    edge_empty_outbox(edge, sent < 0 ? count : (unsigned)sent);
    return true;
}

void
port_socket_write(PortSocket *sock)
{
    Edge *edge = sock->edge;
    bool was_blocked = edge->switch_port->detail->blocked;

    if (!is_open(sock) || sock->has_hung_up) {
        edge_empty_outbox(edge, edge->outbox.count);
        sock->is_writable = true;
    } else {
        if (sock->is_writable && sock->owes_hello)
            sock->is_writable = port_socket_send_hello(sock);
        while (sock->is_writable && edge->outbox.count > 0)
            sock->is_writable = write_batch(sock);
    }
    if (was_blocked == sock->is_writable)
        port_socket_apply(sock, was_blocked ? ENTRY_UNBLOCK : ENTRY_BLOCK, NULL, 0);
}

SimTime
port_socket_plan(PortSocket *sock)
{
    const Edge *edge = sock->edge;
    SimTime now = session_now(sock->session);

    if (!is_open(sock))
        return sock->state == PORT_SOCKET_LEAVING ? edge->last_arrival + 1 : TIME_NEVER;

    bool may_read = allowance(sock) > 0;
    bool is_full = !may_read && edge_room(edge) == 0;
    if (!sock->has_hung_up) {
        loop_watch(sock->loop, &sock->watch, sock->fd,
                   EPOLLRDHUP | (may_read ? EPOLLIN : 0) | (sock->is_writable ? 0 : EPOLLOUT));
    } else {
        /* The loop would report the hang-up without end. */
        loop_unwatch(sock->loop, &sock->watch);
        if (is_full && !sock->timer.active)
            loop_set_timer(sock->loop, &sock->timer, LEFTOVER_PATIENCE_NS);
    }
    if (may_read)
        return sock->has_hung_up ? now : TIME_NEVER;
    return is_full ? TIME_NEVER : now + edge_pace_debt(edge, now) - read_ahead(edge) / 2;
}
