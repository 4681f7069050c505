#include "config.h"

#include "sim/document/json_writer.h"

#include "sim/live/otlp/payload.h"

#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    TEMPORALITY_CUMULATIVE = 2,
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
};

typedef enum {
    OF_SWITCH,
    OF_PORT,
    OF_QUEUE,
} Subject;

typedef enum {
    COUNTER,
    GAUGE,
} Instrument;

typedef struct {
    const char *name;
    Instrument instrument;
    const char *unit;
    const char *description;
    Subject subject;
    /* Gives a data point's value, from its subject's part of the reply. Never NULL. */
    int64_t (*read)(const json_t *subject, const char *key);
    const char *key;
} Metric;

/* Times have fractions of a nanosecond. */
static int64_t
field(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_real(value) ? (int64_t)json_real_value(value) : json_integer_value(value);
}

static int64_t
port_counter(const json_t *port, const char *key)
{
    return field(json_object_get(port, "stats"), key);
}

static int64_t
is_up(const json_t *port, const char *key)
{
    return g_strcmp0(json_string_value(json_object_get(port, key)), "UP") == 0;
}

static int64_t
is_paused(const json_t *queue, const char *key G_GNUC_UNUSED)
{
    return json_is_true(json_object_get(queue, "paused_by_peer")) ||
           json_is_true(json_object_get(queue, "pause_sent"));
}

static const Metric metrics[] = {
    {"port.rx_frames", COUNTER, "{frames}", "Frames in", OF_PORT, port_counter, "rx_frames"},
    {"port.tx_frames", COUNTER, "{frames}", "Frames out", OF_PORT, port_counter, "tx_frames"},
    {"port.rx_bytes", COUNTER, "By", "Bytes in", OF_PORT, port_counter, "rx_bytes"},
    {"port.tx_bytes", COUNTER, "By", "Bytes out", OF_PORT, port_counter, "tx_bytes"},
    {"port.rx_drops", COUNTER, "{frames}", "Drops on the way in", OF_PORT, port_counter,
     "rx_drops"},
    {"port.tx_drops", COUNTER, "{frames}", "Drops on the way out", OF_PORT, port_counter,
     "tx_drops"},
    {"port.link_state", GAUGE, "", "1 while the link is up", OF_PORT, is_up, "link_state"},
    {"port.pfc.pause_sent", COUNTER, "{frames}", "PFC frames that paused the peer", OF_PORT,
     port_counter, "pfc_pause_sent"},
    {"port.pfc.pause_received", COUNTER, "{frames}", "PFC frames that paused this port", OF_PORT,
     port_counter, "pfc_pause_received"},
    {"port.pfc.paused", GAUGE, "", "1 while either end of the link keeps the priority paused",
     OF_QUEUE, is_paused},
    {"port.ecn.marked", COUNTER, "{packets}", "Packets that left with a new CE mark", OF_PORT,
     port_counter, "ecn_marked"},
    {"port.queue.occupancy", GAUGE, "By", "Bytes that wait to leave by the port", OF_QUEUE, field,
     "occupancy"},
    {"port.queue.buffer_size", GAUGE, "By", "The most that the switch will hold from the port",
     OF_QUEUE, field, "buffer_size"},
    {"fdb.entries", GAUGE, "{entries}", "MAC addresses known", OF_SWITCH, field, "fdb_entries"},
    {"lft.entries", GAUGE, "{entries}", "LIDs known", OF_SWITCH, field, "lft_entries"},
    {"classify_errors", COUNTER, "{frames}", "Frames that fitted no protocol of their port",
     OF_SWITCH, field, "classify_errors"},
};

/* Something that has data points. */
typedef struct {
    Subject subject;
    const json_t *state;
    char *opening; /* what all its points start with: attributes and time */
    int64_t start;
} Source;

static void
source_clear(void *source)
{
    g_free(((Source *)source)->opening);
}

static void
open_attribute(GString *out, const char *key)
{
    json_write_open(out, NULL, '{');
    json_write_member(out, "key", text, key);
    json_write_open(out, "value", '{');
}

static void
write_number_attribute(GString *out, const char *key, int64_t number)
{
    open_attribute(out, key);
    json_write_member(out, "intValue", int_as_text, number);
    json_write_close_all(out, "}}");
}

static void
write_text_attribute(GString *out, const char *key, const char *text)
{
    open_attribute(out, key);
    json_write_member(out, "stringValue", text, text);
    json_write_close_all(out, "}}");
}

/* `port` is the one that the source is or belongs to, or NULL for the whole switch. */
static void
add_source(GArray *sources, Source source, const json_t *port, ExportTimes times)
{
    GString *out = g_string_new(NULL);

    json_write_open(out, "attributes", '[');
    if (port != NULL) {
        g_autofree char *role =
            g_ascii_strdown(json_string_value(json_object_get(port, "role")), -1);
        write_number_attribute(out, "port.id", field(port, "port"));
        write_text_attribute(out, "port.role", role);
        write_text_attribute(out, "port.mode", json_string_value(json_object_get(port, "mode")));
    }
    if (source.subject == OF_QUEUE)
        write_number_attribute(out, "priority", field(source.state, "priority"));
    json_write_close(out, ']');
    /* The wall clock may have been set back. */
    json_write_member(out, "timeUnixNano", int_as_text, MAX(times.now, source.start));
    source.opening = g_string_free(out, false);
    g_array_append_val(sources, source);
}

static void
add_port(GArray *sources, const json_t *port, ExportTimes times)
{
    const json_t *queues = json_object_get(port, "queues");
    int64_t start = times.switch_started + field(port, "cleared_ns");

    add_source(sources, (Source){OF_PORT, port, .start = start}, port, times);
    for (size_t i = 0; i < json_array_size(queues); i++)
        add_source(sources, (Source){OF_QUEUE, json_array_get(queues, i), .start = start}, port,
                   times);
}

static GArray *
find_sources(const json_t *telemetry, ExportTimes times)
{
    GArray *sources = g_array_new(false, false, sizeof(Source));
    const json_t *ports = json_object_get(telemetry, "ports");
    Source whole = {OF_SWITCH, telemetry};

    g_array_set_clear_func(sources, source_clear);
    for (size_t i = 0; i < json_array_size(ports); i++) {
        const json_t *port = json_array_get(ports, i);
        /* The console has no data plane. */
        if (json_is_string(json_object_get(port, "mode")))
            add_port(sources, port, times);
        /* A sum over the ports starts anew when any of them does. */
        whole.start = MAX(whole.start, times.switch_started + field(port, "cleared_ns"));
    }
    add_source(sources, whole, NULL, times);
    return sources;
}

static void
write_point(GString *out, const Metric *metric, const Source *source)
{
    json_write_open(out, NULL, '{');
    g_string_append(out, source->opening);
    if (metric->instrument == COUNTER)
        json_write_member(out, "startTimeUnixNano", int_as_text, source->start);
    json_write_member(out, "asInt", int_as_text, metric->read(source->state, metric->key));
    json_write_close(out, '}');
}

static void
write_metric(GString *out, const Metric *metric, const GArray *sources)
{
    g_autofree char *name = g_strconcat("hicain.switch.", metric->name, NULL);

    json_write_open(out, NULL, '{');
    json_write_member(out, "name", text, name);
    json_write_member(out, "description", text, metric->description);
    json_write_member(out, "unit", text, metric->unit);
    json_write_open(out, metric->instrument == COUNTER ? "sum" : "gauge", '{');
    if (metric->instrument == COUNTER) {
        json_write_member(out, "aggregationTemporality", int, TEMPORALITY_CUMULATIVE);
        json_write_member(out, "isMonotonic", flag, true);
    }
    json_write_open(out, "dataPoints", '[');
    for (unsigned i = 0; i < sources->len; i++)
        if (g_array_index(sources, Source, i).subject == metric->subject)
            write_point(out, metric, &g_array_index(sources, Source, i));
    json_write_close_all(out, "]}}");
}

static void
write_resource(GString *out, json_t *resource)
{
    json_write_open(out, "resource", '{');
    json_write_open(out, "attributes", '[');
    for (void *at = json_object_iter(resource); at != NULL;
         at = json_object_iter_next(resource, at))
        write_text_attribute(out, json_object_iter_key(at),
                             json_string_value(json_object_iter_value(at)));
    json_write_close_all(out, "]}");
}

static char *
encode_request(const json_t *telemetry, json_t *resource, ExportTimes times)
{
    g_autoptr(GArray) sources = find_sources(telemetry, times);
    GString *out = g_string_new(NULL);

    json_write_open(out, NULL, '{');
    json_write_open(out, "resourceMetrics", '[');
    json_write_open(out, NULL, '{');
    write_resource(out, resource);
    json_write_open(out, "scopeMetrics", '[');
    json_write_open(out, NULL, '{');
    json_write_open(out, "scope", '{');
    json_write_member(out, "name", text, "hicain.switch");
    json_write_member(out, "version", text, PACKAGE_VERSION);
    json_write_close(out, '}');
    json_write_open(out, "metrics", '[');
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++)
        write_metric(out, &metrics[i], sources);
    json_write_close_all(out, "]}]}]}");
    return g_string_free(out, false);
}

static GBytes *
gzip_text(const char *text)
{
    z_stream stream = {.next_in = (const Bytef *)text, .avail_in = (uInt)strlen(text)};

    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        g_error("cannot start zlib");
    stream.avail_out = (uInt)deflateBound(&stream, stream.avail_in);
    Bytef *packed = g_malloc(stream.avail_out);
    stream.next_out = packed;
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return g_bytes_new_take(packed, stream.total_out);
}

GBytes *
payload_encode(json_t *telemetry, json_t *resource, ExportTimes times, bool gzip)
{
    g_autofree char *text = encode_request(telemetry, resource, times);

    return gzip ? gzip_text(text) : g_bytes_new(text, strlen(text));
}
