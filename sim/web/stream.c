#include "sim/web/stream.h"

#include "sim/web/client_sockets.h"
#include "sim/web/websocket.h"
#include "topo/text/units.h"

#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#define DEFAULT_INTERVAL_US (500 * G_TIME_SPAN_MILLISECOND)
#define SHORTEST_INTERVAL_US (50 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_INTERVAL_US G_TIME_SPAN_MINUTE
#define GOODBYE_PATIENCE_US G_TIME_SPAN_SECOND
#define PING_PERIOD_US (10 * G_TIME_SPAN_SECOND)
/* A client that answers no ping for this long has gone, and gives its place up. */
#define LONGEST_SILENCE_US G_TIME_SPAN_MINUTE

struct Streams {
    const Switches *switches;
    int leaving; /* an eventfd, which stays readable once the server is going away */
    GMutex lock; /* for the count */
    GCond changed;
    unsigned count;
};

typedef struct {
    Streams *all;
    const Client *client;
    int64_t interval_us;
    WebSocket websocket;
} Stream;

Streams *
streams_new(const Switches *switches)
{
    int leaving = eventfd(0, EFD_CLOEXEC);
    if (leaving < 0)
        return NULL;

    Streams *streams = g_new(Streams, 1);
    *streams = (Streams){switches, leaving};
    g_mutex_init(&streams->lock);
    g_cond_init(&streams->changed);
    return streams;
}

void
streams_free(Streams *streams)
{
    if (streams == NULL)
        return;
    close(streams->leaving);
    g_mutex_clear(&streams->lock);
    g_cond_clear(&streams->changed);
    g_free(streams);
}

/* Listens to the client until that time at most. Returns the code to close with, or 0. */
static unsigned
listen_until(Stream *stream, int64_t time)
{
    struct pollfd ready[] = {{stream->all->leaving, POLLIN}, {stream->websocket.socket, POLLIN}};
    int64_t left_us = MAX(time - g_get_monotonic_time(), 0);

    poll(ready, G_N_ELEMENTS(ready), (int)(left_us / G_TIME_SPAN_MILLISECOND) + 1);
    if (ready[0].revents != 0)
        return CLOSE_GOING_AWAY;
    if (ready[1].revents != 0)
        return websocket_receive(&stream->websocket);
    return g_get_monotonic_time() - stream->websocket.heard_at > LONGEST_SILENCE_US ? CLOSE_NORMAL
                                                                                    : 0;
}

static bool
send_telemetry(Stream *stream)
{
    g_autoptr(json_t) request = json_pack("{ss}", "cmd", "telemetry_dump");
    g_autoptr(json_t) reply = client_ask(stream->client, request);
    g_autofree char *text = json_dumps(reply, JSON_LINE_STYLE | JSON_COMPACT);

    return websocket_send(&stream->websocket, MG_WEBSOCKET_OPCODE_TEXT, text, strlen(text));
}

static void
run(Stream *stream)
{
    int64_t next_reading = 0;
    int64_t next_ping = g_get_monotonic_time() + PING_PERIOD_US;
    unsigned code = 0;

    while (code == 0) {
        int64_t now = g_get_monotonic_time();
        if (now >= next_reading) {
            next_reading = now + stream->interval_us;
            if (!send_telemetry(stream))
                return;
        }
        if (now >= next_ping) {
            next_ping = now + PING_PERIOD_US;
            if (!websocket_send(&stream->websocket, MG_WEBSOCKET_OPCODE_PING, "", 0))
                return;
        }
        code = listen_until(stream, MIN(next_reading, next_ping));
    }
    websocket_close(&stream->websocket, code);
}

static json_t *
take_interval(json_t *arguments, int64_t *interval_us)
{
    const json_t *given = json_object_get(arguments, "interval");
    int64_t time = 0;

    if (given == NULL)
        return NULL;
    if (!json_is_string(given) ||
        !units_parse(UNIT_TIME, "interval", json_string_value(given), &time, NULL) ||
        (*interval_us = time / US(1)) < SHORTEST_INTERVAL_US || *interval_us > LONGEST_INTERVAL_US)
        return reply_new_error(CODE_BAD_REQUEST, "interval must be a time from 50ms to 60s");
    json_object_del(arguments, "interval");
    return NULL;
}

static json_t *
read_wishes(const Http *http, Stream *stream)
{
    g_autoptr(json_t) arguments = json_object();
    json_t *refusal = NULL;

    if ((refusal = websocket_check_request(http)) != NULL ||
        (refusal = http_read_query(http, arguments)) != NULL ||
        (refusal = api_choose_switch(stream->all->switches, arguments, &stream->client)) != NULL ||
        (refusal = take_interval(arguments, &stream->interval_us)) != NULL)
        return refusal;
    if (json_object_size(arguments) > 0)
        return reply_new_error(CODE_BAD_REQUEST, "unknown key \"%s\"; use switch or interval",
                               json_object_iter_key(json_object_iter(arguments)));
    return NULL;
}

static json_t *
take_place(Streams *streams)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&streams->lock);

    if (streams->count == MOST_STREAMS)
        return reply_new_error(CODE_BUSY, "%d streams are open already", MOST_STREAMS);
    streams->count++;
    return NULL;
}

int
streams_serve(Streams *streams, Http *http)
{
    Stream stream = {streams, .interval_us = DEFAULT_INTERVAL_US};
    json_t *refusal = NULL;

    if ((refusal = read_wishes(http, &stream)) != NULL || (refusal = take_place(streams)) != NULL)
        return http_refuse(http, refusal);

    int socket = client_socket_find(http);
    if (socket >= 0) {
        websocket_accept(&stream.websocket, http, socket);
        run(&stream);
        /* Whatever CivetWeb would still read or write must not keep the thread. */
        shutdown(socket, SHUT_RDWR);
        close(socket);
    }

    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&streams->lock);
    streams->count--;
    g_cond_broadcast(&streams->changed);
    return HTTP_SWITCHING_PROTOCOLS;
}

void
streams_say_goodbye(Streams *streams)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&streams->lock);
    int64_t deadline = g_get_monotonic_time() + GOODBYE_PATIENCE_US;

    eventfd_write(streams->leaving, 1);
    while (streams->count > 0 && g_cond_wait_until(&streams->changed, &streams->lock, deadline))
        ;
}
