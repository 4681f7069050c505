#include "sim/web/server.h"

#include "sim/live/log.h"
#include "sim/live/unix_socket.h"
#include "sim/web/connections.h"
#include "sim/web/stream.h"
#include "sim/web/ui/pages.h"

#include <string.h>

struct Server {
    const Switches *switches;
    const Guard *guard;
    Streams *streams;
    Connections *connections;
    struct mg_context *context;
    Site site;
};

/* The log is not thread-safe. */
G_LOCK_DEFINE_STATIC(logging);

static int
send_dashboard(Http *http)
{
    static const char excuse[] = PAGES_ARE_OFF ". The REST routes work: try /api/ports.\n";
    size_t size = 0;
    const char *page = page_html(PAGE_DASHBOARD, &size);

    if (page == NULL)
        return http_send(http, 404, NULL, "text/plain", excuse, strlen(excuse));
    return http_send(http, HTTP_OK, NULL, "text/html; charset=utf-8", page, size);
}

/* Returns the status. */
static int
serve(Http *http)
{
    const Server *server = mg_get_user_context_data(http);
    const char *path = mg_get_request_info(http)->local_uri;
    bool is_page = strcmp(path, "/") == 0;

    json_t *refusal = guard_check(server->guard, http);
    if (refusal != NULL)
        return http_refuse(http, refusal);
    if (!is_page && strcmp(path, STREAM_PATH) != 0)
        return api_serve(http, server->switches);
    if (strcmp(http_method(http), "GET") != 0)
        return http_refuse_method(http, "GET");
    return is_page ? send_dashboard(http) : streams_serve(server->streams, http);
}

static void *
serve_in_thread(void *http)
{
    return GINT_TO_POINTER(serve(http));
}

/* CivetWeb's own threads have about 100 KB of stack, which deeply nested JSON would overrun. */
static int
on_request(Http *http)
{
    connection_begin_request(http);

    GThread *thread = g_thread_try_new("request", serve_in_thread, http, NULL);
    if (thread == NULL)
        return http_refuse(http, reply_new_error(CODE_BUSY, "the server is out of threads"));
    return GPOINTER_TO_INT(g_thread_join(thread));
}

static void
on_request_done(const Http *http, int status)
{
    const struct mg_request_info *request = mg_get_request_info(http);

    G_LOCK(logging);
    log_line(LOG_DEBUG, "%s %s %s: %d", request->remote_addr, request->request_method,
             request->local_uri, status);
    G_UNLOCK(logging);
}

/* Mostly about clients that misbehave, which must not be able to fill a log. */
static int
on_complaint(const Http *http G_GNUC_UNUSED, const char *message)
{
    G_LOCK(logging);
    log_line(LOG_DEBUG, "%s", message);
    G_UNLOCK(logging);
    return 1;
}

static int
on_connection(const Http *http, void **data)
{
    const Server *server = mg_get_user_context_data(http);

    *data = connection_open(server->connections);
    return 0;
}

static struct mg_context *
start_civetweb(Server *server, const char *address)
{
    const struct mg_callbacks callbacks = {.begin_request = on_request,
                                           .end_request = on_request_done,
                                           .log_message = on_complaint,
                                           .init_connection = on_connection,
                                           .connection_close = connection_close};
    g_autofree char *threads = g_strdup_printf("%d", MOST_CONNECTIONS);
    /* clang-format off */
    const char *options[] = {
        "listening_ports", address,
        "num_threads", threads,
        "max_request_size", "16384", /* of the headers */
        "request_timeout_ms", "10000",
        "listen_backlog", "4096",
        "enable_auth_domain_check", "no", /* the guard knows better */
        "tcp_nodelay", "1",
        NULL,
    };
    /* clang-format on */

    return mg_start(&callbacks, server, options);
}

Server *
server_start(Site *site, const Switches *switches, const Guard *guard, GError **error)
{
    g_autofree char *address = site_text(site);
    Server *server = g_new(Server, 1);
    struct mg_server_port bound = {0};

    /* Jansson would otherwise seed itself in whichever thread comes first. */
    json_object_seed(0);
    allow_many_sockets();
    mg_init_library(MG_FEATURES_WEBSOCKET);
    *server = (Server){switches, guard, streams_new(switches), connections_new()};
    if (server->streams != NULL && server->connections != NULL)
        server->context = start_civetweb(server, address);
    if (server->context == NULL) {
        site_explain_failure(site, error);
        server_stop(server);
        return NULL;
    }
    mg_get_server_ports(server->context, 1, &bound);
    site->port = (uint16_t)bound.port;
    server->site = *site;
    return server;
}

static void *
knock_until_closed(void *site)
{
    while (site_knock(site))
        g_usleep(5 * G_TIME_SPAN_MILLISECOND);
    return NULL;
}

/* Left alone, CivetWeb takes up to two seconds to notice that it should stop. */
static void
stop_civetweb(Server *server)
{
    GThread *knocker = g_thread_try_new("knock", knock_until_closed, &server->site, NULL);

    mg_stop(server->context);
    if (knocker != NULL)
        g_thread_join(knocker);
}

void
server_stop(Server *server)
{
    if (server->context != NULL) {
        streams_say_goodbye(server->streams);
        stop_civetweb(server);
    }
    mg_exit_library();
    connections_free(server->connections);
    streams_free(server->streams);
    g_free(server);
}
