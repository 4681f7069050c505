#include "config.h"

#include "sim/live/otlp/http_poster.h"

#include <curl/curl.h>

enum {
    LARGEST_RESPONSE_BYTES = 4 << 20
};

struct HttpPoster {
    Loop *loop;
    HttpPosterDone *done;
    void *data;
    CURLM *multi;
    CURL *request;
    struct curl_slist *headers;
    GHashTable *sockets; /* by descriptor */
    Timer timer;
    GBytes *body; /* NULL unless a request is under way */
    GString *answer;
    char fault[CURL_ERROR_SIZE];
};

typedef struct {
    HttpPoster *poster;
    Watch watch;
} Socket;

static void
finish(HttpPoster *poster, CURLcode result)
{
    Response response = {.body = poster->answer};
    curl_off_t retry_after = 0;

    if (result == CURLE_WRITE_ERROR)
        response.fault = "the response is larger than 4 MiB";
    else if (result != CURLE_OK)
        response.fault = *poster->fault != '\0' ? poster->fault : curl_easy_strerror(result);
    curl_easy_getinfo(poster->request, CURLINFO_RESPONSE_CODE, &response.status);
    curl_easy_getinfo(poster->request, CURLINFO_RETRY_AFTER, &retry_after);
    response.retry_after_s = retry_after;
    curl_multi_remove_handle(poster->multi, poster->request);
    g_clear_pointer(&poster->body, g_bytes_unref);
    poster->done(poster->data, &response);
}

static void
advance(HttpPoster *poster, curl_socket_t fd, int events)
{
    int count = 0;

    curl_multi_socket_action(poster->multi, fd, events, &count);
    const CURLMsg *message = curl_multi_info_read(poster->multi, &count);
    if (message != NULL && message->msg == CURLMSG_DONE)
        finish(poster, message->data.result);
}

static void
on_ready(void *data, uint32_t events)
{
    const Socket *socket = data;

    advance(socket->poster, socket->watch.fd,
            (events & (EPOLLIN | EPOLLHUP) ? CURL_CSELECT_IN : 0) |
                (events & EPOLLOUT ? CURL_CSELECT_OUT : 0) |
                (events & EPOLLERR ? CURL_CSELECT_ERR : 0));
}

static void
on_timer(void *poster)
{
    advance(poster, CURL_SOCKET_TIMEOUT, 0);
}

static void
socket_free(void *data)
{
    Socket *socket = data;

    loop_unwatch(socket->poster->loop, &socket->watch);
    g_free(socket);
}

/* Always watches afresh, since libcurl may have opened another socket under the same number. */
static int
watch_socket(CURL *request G_GNUC_UNUSED, curl_socket_t fd, int wanted, void *data,
             void *socket_data G_GNUC_UNUSED)
{
    HttpPoster *poster = data;

    g_hash_table_remove(poster->sockets, GINT_TO_POINTER(fd));
    if (wanted == CURL_POLL_REMOVE)
        return 0;

    Socket *socket = g_new(Socket, 1);
    *socket = (Socket){poster, {on_ready, socket}};
    g_hash_table_insert(poster->sockets, GINT_TO_POINTER(fd), socket);
    loop_watch(poster->loop, &socket->watch, fd,
               (wanted & CURL_POLL_IN ? EPOLLIN : 0) | (wanted & CURL_POLL_OUT ? EPOLLOUT : 0));
    return 0;
}

static int
set_timer(CURLM *multi G_GNUC_UNUSED, long after_ms, void *data)
{
    HttpPoster *poster = data;

    if (after_ms < 0)
        loop_stop_timer(poster->loop, &poster->timer);
    else
        loop_set_timer(poster->loop, &poster->timer, after_ms * NANOSECONDS_PER_MILLISECOND);
    return 0;
}

static size_t
take_answer(char *bytes, size_t size, size_t count, void *data)
{
    GString *answer = data;

    if (answer->len + size * count > LARGEST_RESPONSE_BYTES)
        return 0;
    g_string_append_len(answer, bytes, (gssize)(size * count));
    return size * count;
}

static struct curl_slist *
list_headers(const ExportConfig *config)
{
    struct curl_slist *list = curl_slist_append(NULL, "Content-Type: application/json");

    /* Saves a round trip, or a second's wait for a server that does not answer it. */
    list = curl_slist_append(list, "Expect:");
    if (config->gzip)
        list = curl_slist_append(list, "Content-Encoding: gzip");
    for (unsigned i = 0; i < config->headers->len; i++)
        list = curl_slist_append(list, config->headers->pdata[i]);
    return list;
}

static void
prepare_request(HttpPoster *poster, const ExportConfig *config)
{
    CURL *request = poster->request;

    curl_easy_setopt(request, CURLOPT_URL, config->url);
    curl_easy_setopt(request, CURLOPT_HTTPHEADER, poster->headers);
    curl_easy_setopt(request, CURLOPT_USERAGENT, "hicain-vswitchd/" PACKAGE_VERSION);
    curl_easy_setopt(request, CURLOPT_TIMEOUT_MS,
                     (long)(config->timeout_ns / NANOSECONDS_PER_MILLISECOND));
    curl_easy_setopt(request, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(request, CURLOPT_WRITEFUNCTION, take_answer);
    curl_easy_setopt(request, CURLOPT_WRITEDATA, poster->answer);
    curl_easy_setopt(request, CURLOPT_ERRORBUFFER, poster->fault);
    curl_easy_setopt(request, CURLOPT_SSLCERT, config->client_certificate);
    curl_easy_setopt(request, CURLOPT_SSLKEY, config->client_key);
    /* Otherwise OpenSSL would ask for an encrypted key's password on the terminal. */
    curl_easy_setopt(request, CURLOPT_KEYPASSWD, "");
    if (config->certificate != NULL) {
        curl_easy_setopt(request, CURLOPT_CAINFO, config->certificate);
        curl_easy_setopt(request, CURLOPT_CAPATH, NULL);
    }
    /* A proxy would take localhost to mean its own machine. */
    if (config->loopback)
        curl_easy_setopt(request, CURLOPT_PROXY, "");
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Otherwise a request that times out would wait for its resolver's thread, and the loop with
     * it. */
    curl_easy_setopt(request, CURLOPT_QUICK_EXIT, 1L);
#endif
}

HttpPoster *
http_poster_new(Loop *loop, const ExportConfig *config, HttpPosterDone *done, void *data)
{
    HttpPoster *poster = g_new(HttpPoster, 1);

    *poster = (HttpPoster){
        .loop = loop,
        .done = done,
        .data = data,
        .multi = curl_multi_init(),
        .request = curl_easy_init(),
        .headers = list_headers(config),
        .sockets = g_hash_table_new_full(NULL, NULL, NULL, socket_free),
        .timer = {on_timer, poster},
        .answer = g_string_new(NULL),
    };
    if (poster->multi == NULL || poster->request == NULL)
        g_error("libcurl is out of memory");
    curl_multi_setopt(poster->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(poster->multi, CURLMOPT_SOCKETDATA, poster);
    curl_multi_setopt(poster->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(poster->multi, CURLMOPT_TIMERDATA, poster);
    prepare_request(poster, config);
    return poster;
}

void
http_poster_free(HttpPoster *poster)
{
    if (http_poster_is_busy(poster))
        curl_multi_remove_handle(poster->multi, poster->request);
    curl_easy_cleanup(poster->request);
    curl_multi_cleanup(poster->multi);
    curl_slist_free_all(poster->headers);
    g_hash_table_unref(poster->sockets);
    loop_stop_timer(poster->loop, &poster->timer);
    g_clear_pointer(&poster->body, g_bytes_unref);
    g_string_free(poster->answer, true);
    g_free(poster);
}

bool
http_poster_is_busy(const HttpPoster *poster)
{
    return poster->body != NULL;
}

void
http_poster_post(HttpPoster *poster, GBytes *body)
{
    g_assert(!http_poster_is_busy(poster));
    poster->body = g_bytes_ref(body);
    g_string_truncate(poster->answer, 0);
    curl_easy_setopt(poster->request, CURLOPT_POSTFIELDSIZE, (long)g_bytes_get_size(body));
    curl_easy_setopt(poster->request, CURLOPT_POSTFIELDS, g_bytes_get_data(body, NULL));
    curl_multi_add_handle(poster->multi, poster->request);
}
