#include "sim/live/otlp/exporter.h"

#include "sim/live/log.h"
#include "sim/live/otlp/http_poster.h"
#include "sim/live/otlp/payload.h"

#include <curl/curl.h>
#include <inttypes.h>

#define FIRST_BACKOFF_NS (NANOSECONDS_PER_SECOND / 2)
#define LONGEST_BACKOFF_NS (16 * NANOSECONDS_PER_SECOND)
#define LAST_EXPORT_NS NANOSECONDS_PER_SECOND
#define QUIET_NS (600 * NANOSECONDS_PER_SECOND)

enum {
    LONGEST_RETRY_AFTER_S = 3600,
};

/* Each kind is logged at most once in QUIET_NS, even if it comes and goes. */
typedef enum {
    TROUBLE_UNREACHABLE,
    TROUBLE_BUSY,
    TROUBLE_REFUSED,
    TROUBLE_PARTIAL,
    TROUBLE_KINDS,
} Trouble;

struct Exporter {
    Loop *loop;
    json_t *(*telemetry)(void *data);
    void *data;
    ExportConfig config;
    HttpPoster *poster;
    Timer tick;
    Timer retry;
    GBytes *batch;          /* to send again, unless a newer one is due */
    bool due;               /* the interval has passed since the batch was made */
    int64_t switch_started; /* nanoseconds since 1970; 0 before the first batch */
    int64_t backoff_ns;
    int64_t unwelcome_until_ns; /* from Retry-After */
    int64_t quiet_until_ns[TROUBLE_KINDS];
    bool complained;
};

static void
make_batch(Exporter *exporter)
{
    json_auto_t *telemetry = exporter->telemetry(exporter->data);
    int64_t now = g_get_real_time() * 1000;

    /* Found once, since a start time that moved would read as a reset of every counter. */
    if (exporter->switch_started == 0)
        exporter->switch_started =
            now - (int64_t)json_number_value(json_object_get(telemetry, "time_ns"));
    g_clear_pointer(&exporter->batch, g_bytes_unref);
    exporter->batch =
        payload_encode(telemetry, exporter->config.resource,
                       (ExportTimes){exporter->switch_started, now}, exporter->config.gzip);
    exporter->due = false;
}

static void
send_batch(void *data)
{
    Exporter *exporter = data;

    if (exporter->due)
        make_batch(exporter);
    http_poster_post(exporter->poster, exporter->batch);
}

static void
on_tick(void *data)
{
    Exporter *exporter = data;

    loop_set_timer(exporter->loop, &exporter->tick, exporter->config.interval_ns);
    exporter->due = true;
    if (!http_poster_is_busy(exporter->poster) && !exporter->retry.active)
        send_batch(exporter);
}

/* The jitter keeps switches that lost a collector together from coming back together. */
static void
retry_later(Exporter *exporter, int64_t retry_after_s)
{
    int64_t asked_ns = CLAMP(retry_after_s, 0, LONGEST_RETRY_AFTER_S) * NANOSECONDS_PER_SECOND;
    int64_t wait_ns = (int64_t)(exporter->backoff_ns * g_random_double_range(0.8, 1.2));

    exporter->unwelcome_until_ns = monotonic_ns() + asked_ns;
    exporter->backoff_ns = MIN(2 * exporter->backoff_ns, LONGEST_BACKOFF_NS);
    loop_set_timer(exporter->loop, &exporter->retry, MAX(wait_ns, asked_ns));
}

static void
complain(Exporter *exporter, Trouble trouble, const char *detail)
{
    static const char *const headlines[TROUBLE_KINDS] = {
        [TROUBLE_UNREACHABLE] = "cannot be reached",
        [TROUBLE_BUSY] = "is busy",
        [TROUBLE_REFUSED] = "refused the metrics",
        [TROUBLE_PARTIAL] = "reports partial success",
    };
    int64_t now_ns = monotonic_ns();

    if (now_ns < exporter->quiet_until_ns[trouble])
        return;
    exporter->quiet_until_ns[trouble] = now_ns + QUIET_NS;
    exporter->complained = true;
    log_line(LOG_WARN, "the collector at %s %s: %s", exporter->config.shown_url, headlines[trouble],
             detail);
}

static json_t *
parse_body(const Response *response)
{
    return json_loadb(response->body->str, response->body->len, JSON_REJECT_DUPLICATES, NULL);
}

/* What went wrong, in libcurl's words or in those of the collector's Status message. */
static char *
describe_failure(const Response *response)
{
    if (response->fault != NULL)
        return g_strdup(response->fault);

    json_auto_t *status = parse_body(response);
    const char *message = json_string_value(json_object_get(status, "message"));
    if (message == NULL)
        return g_strdup_printf("HTTP %ld", response->status);
    return g_strdup_printf("HTTP %ld, %.300s", response->status, message);
}

/* NULL after a full success. */
static char *
describe_partial_success(const Response *response)
{
    json_auto_t *reply = parse_body(response);
    const json_t *partial = json_object_get(reply, "partialSuccess");
    const json_t *count = json_object_get(partial, "rejectedDataPoints");
    const char *message = json_string_value(json_object_get(partial, "errorMessage"));
    int64_t rejected = json_is_string(count) ? g_ascii_strtoll(json_string_value(count), NULL, 10)
                                             : json_integer_value(count);

    if (message != NULL && *message != '\0')
        return g_strdup_printf("%" PRId64 " data points rejected, %.300s", rejected, message);
    return rejected > 0 ? g_strdup_printf("%" PRId64 " data points rejected", rejected) : NULL;
}

static void
note_success(Exporter *exporter, const Response *response)
{
    g_autofree char *partial = describe_partial_success(response);

    if (partial != NULL) {
        complain(exporter, TROUBLE_PARTIAL, partial);
    } else if (exporter->complained) {
        exporter->complained = false;
        log_line(LOG_INFO, "the collector at %s takes the metrics again",
                 exporter->config.shown_url);
    }
}

static Trouble
kind_of_failure(long status)
{
    if (status < 200)
        return TROUBLE_UNREACHABLE;
    if (status == 429 || status == 502 || status == 503 || status == 504)
        return TROUBLE_BUSY;
    return TROUBLE_REFUSED;
}

static void
on_response(void *data, const Response *response)
{
    Exporter *exporter = data;

    if (response->fault == NULL && response->status / 100 == 2) {
        note_success(exporter, response);
    } else {
        g_autofree char *detail = describe_failure(response);
        Trouble trouble = kind_of_failure(response->status);
        complain(exporter, trouble, detail);
        if (trouble != TROUBLE_REFUSED) {
            retry_later(exporter, response->retry_after_s);
            return;
        }
    }
    exporter->backoff_ns = FIRST_BACKOFF_NS;
}

bool
exporter_start(Loop *loop, const ExporterOptions *options, Exporter **exporter, GError **error)
{
    ExportConfig config;
    bool valid = export_config_read(&config, options, error);

    *exporter = NULL;
    if (!valid || config.url == NULL) {
        export_config_clear(&config);
        return valid;
    }
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        export_config_clear(&config);
        g_set_error(error, HICAIN_ERROR, HICAIN_ERROR_SYSTEM, "cannot start libcurl");
        return false;
    }

    Exporter *started = g_new(Exporter, 1);
    *started = (Exporter){
        .loop = loop,
        .telemetry = options->telemetry,
        .data = options->data,
        .config = config,
        .tick = {on_tick, started},
        .retry = {send_batch, started},
        .backoff_ns = FIRST_BACKOFF_NS,
    };
    started->poster = http_poster_new(loop, &started->config, on_response, started);
    loop_set_timer(loop, &started->tick, config.interval_ns);
    log_line(LOG_INFO, "exporting metrics to %s every %g s", config.shown_url,
             (double)config.interval_ns / NANOSECONDS_PER_SECOND);
    *exporter = started;
    return true;
}

static void
halt(Exporter *exporter)
{
    loop_stop_timer(exporter->loop, &exporter->tick);
    loop_stop_timer(exporter->loop, &exporter->retry);
    g_clear_pointer(&exporter->poster, http_poster_free);
}

/* It uses a loop of its own, as the owner may already have freed what the main loop calls. */
static void
export_once_more(Exporter *exporter)
{
    int64_t deadline_ns = monotonic_ns() + LAST_EXPORT_NS;

    exporter->loop = loop_new(NULL);
    if (exporter->loop == NULL)
        return;
    exporter->poster = http_poster_new(exporter->loop, &exporter->config, on_response, exporter);
    exporter->due = true;
    send_batch(exporter);
    while (http_poster_is_busy(exporter->poster) && monotonic_ns() < deadline_ns) {
        loop_wait(exporter->loop, deadline_ns);
        loop_dispatch(exporter->loop);
    }
    if (http_poster_is_busy(exporter->poster))
        complain(exporter, TROUBLE_UNREACHABLE, "the last export took too long");
    halt(exporter);
    loop_free(exporter->loop);
}

void
exporter_stop(Exporter *exporter)
{
    if (exporter == NULL)
        return;
    halt(exporter);
    if (monotonic_ns() >= exporter->unwelcome_until_ns)
        export_once_more(exporter);
    export_config_clear(&exporter->config);
    g_clear_pointer(&exporter->batch, g_bytes_unref);
    g_free(exporter);
    curl_global_cleanup();
}
