#include "sim/import/ns3_config.h"

#include "topo/graph.h"
#include "topo/text/notes.h"
#include "topo/text/scanner.h"

#include <inttypes.h>

enum {
    MOST_UNKNOWN_KEYS = 200,
    MOST_MAP_ENTRIES = 10000,
};

typedef enum {
    VALUE_NUMBER,
    VALUE_SHARE,
    VALUE_WORD,
    VALUE_SIZE_MAP,
    VALUE_SHARE_MAP,
    VALUE_LINK,
} ValueKind;

typedef struct {
    ValueKind kind;
    Field field;
    const char *fallback; /* NULL where ns-3 has no default that works */
} KeyInfo;

#define KEY(name, kind, fallback, ...) [NS3_##name] = {kind, {#name, __VA_ARGS__}, fallback}
#define COUNT(name, least, most, fallback)                                                         \
    KEY(name, VALUE_NUMBER, fallback, UNIT_COUNT, least, most)
#define FLAG(name, fallback) COUNT(name, 0, 1, fallback)
#define RATE(name, fallback) KEY(name, VALUE_NUMBER, fallback, UNIT_RATE, 0, INT64_MAX, "bps")
#define TIME(name, unit, fallback) KEY(name, VALUE_NUMBER, fallback, UNIT_TIME, 0, INT64_MAX, unit)
#define WORD(name) KEY(name, VALUE_WORD, NULL)

static const KeyInfo keys[NS3_KEY_COUNT] = {
    WORD(TOPOLOGY_FILE),
    WORD(FLOW_FILE),
    KEY(SIMULATOR_STOP_TIME, VALUE_NUMBER, "3.01", UNIT_TIME, 1, INT64_MAX, "s"),
    KEY(ERROR_RATE_PER_LINK, VALUE_SHARE, "0"),
    KEY(LINK_DOWN, VALUE_LINK, "0 0 0", UNIT_TIME, 0, INT64_MAX / 2, "us"),

    COUNT(BUFFER_SIZE, 1, 4095, "16"),
    TIME(PAUSE_TIME, "us", "5"),
    FLAG(ENABLE_QCN, "1"),
    KEY(KMIN_MAP, VALUE_SIZE_MAP, "0", UNIT_COUNT, 0, UINT32_MAX),
    KEY(KMAX_MAP, VALUE_SIZE_MAP, "0", UNIT_COUNT, 0, UINT32_MAX),
    KEY(PMAX_MAP, VALUE_SHARE_MAP, "0"),

    COUNT(PACKET_PAYLOAD_SIZE, 1, UINT32_MAX, "1000"),
    COUNT(L2_ACK_INTERVAL, 0, UINT32_MAX, "0"),
    FLAG(L2_BACK_TO_ZERO, "0"),
    COUNT(L2_CHUNK_SIZE, 0, UINT32_MAX, "0"),
    FLAG(ACK_HIGH_PRIO, "0"),

    COUNT(CC_MODE, 0, UINT32_MAX, "1"),
    FLAG(HAS_WIN, "1"),
    FLAG(VAR_WIN, "0"),
    FLAG(GLOBAL_T, "1"),
    FLAG(RATE_BOUND, "1"),
    RATE(MIN_RATE, "100Mb/s"),
    RATE(RATE_AI, NULL),
    RATE(RATE_HAI, NULL),
    RATE(DCTCP_RATE_AI, "1000Mb/s"),
    KEY(EWMA_GAIN, VALUE_SHARE, "1/16"),
    TIME(ALPHA_RESUME_INTERVAL, "us", "55"),
    TIME(RATE_DECREASE_INTERVAL, "us", "4"),
    TIME(RP_TIMER, "us", NULL),
    COUNT(FAST_RECOVERY_TIMES, 0, UINT32_MAX, "5"),
    FLAG(CLAMP_TARGET_RATE, "0"),
    KEY(U_TARGET, VALUE_SHARE, "0.95"),
    COUNT(MI_THRESH, 0, UINT32_MAX, "5"),
    FLAG(FAST_REACT, "1"),
    COUNT(INT_MULTI, 1, UINT16_MAX, "1"),
    FLAG(MULTI_RATE, "1"),
    FLAG(SAMPLE_FEEDBACK, "0"),

    WORD(USE_DYNAMIC_PFC_THRESHOLD),
    WORD(DATA_RATE),
    WORD(LINK_DELAY),
    WORD(PINT_LOG_BASE),
    WORD(PINT_PROB),

    WORD(FCT_OUTPUT_FILE),
    WORD(PFC_OUTPUT_FILE),
    WORD(ENABLE_TRACE),
    WORD(TRACE_FILE),
    WORD(TRACE_OUTPUT_FILE),
    WORD(QLEN_MON_FILE),
    WORD(QLEN_MON_START),
    WORD(QLEN_MON_END),
};

const char *
ns3_key_name(Ns3Key key)
{
    return keys[key].field.what;
}

static bool
expect_values(const Scanner *scanner, unsigned count, const char *form, GError **error)
{
    /* The simulator's own sample explains each key in braces after its values. */
    if (scanner_word(scanner, count + 1)[0] == '{')
        return true;
    g_autofree char *line = g_strconcat(scanner_word(scanner, 0), " ", form, NULL);
    return scanner_expect(scanner, count + 1, line, error);
}

static bool
read_map_entry(const Scanner *scanner, unsigned index, const KeyInfo *key, GHashTable *map,
               GError **error)
{
    const Field rate = {"rate", UNIT_RATE, 1, INT64_MAX, "bps"};
    Ns3MapEntry entry = {0};

    if (!scanner_read(scanner, index, rate, &entry.rate_bps, error))
        return false;
    if (g_hash_table_contains(map, &entry.rate_bps))
        return fail_at(error, scanner_place(scanner, index),
                       "%s lists this rate twice; keep one of the two", key->field.what);
    if (key->kind == VALUE_SIZE_MAP
            ? !scanner_read(scanner, index + 1, key->field, &entry.kilobytes, error)
            : !scanner_read_share(scanner, index + 1, key->field.what, &entry.share, error))
        return false;

    Ns3MapEntry *kept = g_memdup2(&entry, sizeof entry);
    g_hash_table_insert(map, &kept->rate_bps, kept);
    return true;
}

static bool
read_map(const Scanner *scanner, const KeyInfo *key, Ns3Value *value, GError **error)
{
    const Field count_field = {"the count of rates", UNIT_COUNT, 0, MOST_MAP_ENTRIES};
    int64_t count = 0;
    if (!scanner_read(scanner, 1, count_field, &count, error) ||
        !expect_values(scanner, 1 + 2 * (unsigned)count, "count rate value rate value...", error))
        return false;

    value->by_rate = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    for (unsigned i = 0; i < count; i++)
        if (!read_map_entry(scanner, 2 + 2 * i, key, value->by_rate, error))
            return false;
    return true;
}

static bool
read_value(const Scanner *scanner, const KeyInfo *key, Ns3Value *value, GError **error)
{
    const Field node = {"node id", UNIT_COUNT, 0, GRAPH_MAX_NODES - 1};

    switch (key->kind) {
    case VALUE_NUMBER:
        return expect_values(scanner, 1, "number", error) &&
               scanner_read(scanner, 1, key->field, &value->number, error);
    case VALUE_SHARE:
        return expect_values(scanner, 1, "number", error) &&
               scanner_read_share(scanner, 1, key->field.what, &value->share, error);
    case VALUE_WORD:
        value->text = g_strdup(scanner_word(scanner, 1));
        return expect_values(scanner, 1, "value", error);
    case VALUE_LINK:
        return expect_values(scanner, 3, "microseconds node node", error) &&
               scanner_read(scanner, 1, key->field, &value->number, error) &&
               scanner_read(scanner, 2, node, &value->ends[0], error) &&
               scanner_read(scanner, 3, node, &value->ends[1], error);
    default:
        return read_map(scanner, key, value, error);
    }
}

/* Case counts, as it does in ns-3. */
static Ns3Key
find_key(const char *word)
{
    Ns3Key key = 0;
    while (key < NS3_KEY_COUNT && !g_str_equal(word, ns3_key_name(key)))
        key++;
    return key;
}

static void
note_unknown(const Scanner *scanner, GPtrArray *notes)
{
    const char *names[NS3_KEY_COUNT + 1] = {NULL};
    for (Ns3Key key = 0; key < NS3_KEY_COUNT; key++)
        names[key] = ns3_key_name(key);

    const char *word = scanner_word(scanner, 0);
    const char *closest = error_closest(word, names);
    g_autofree char *advice = closest != NULL ? error_suggest(word, names) : NULL;
    notes_add(notes, "unknown key \"%.60s\" on line %u has no effect%s%s", word, scanner->line,
              advice != NULL ? "; " : "", advice != NULL ? advice : "");
}

static bool
read_setting(const Scanner *scanner, Ns3Key key, Ns3Config *config, GError **error)
{
    Ns3Value *value = &config->values[key];
    if (!scanner_check_once(scanner, 0, value->place, error))
        return false;
    value->given = true;
    value->place = scanner_place(scanner, 1);
    return read_value(scanner, &keys[key], value, error);
}

static bool
read_lines(const Source *source, Ns3Config *config, GPtrArray *notes, GError **error)
{
    g_autoptr(Scanner) scanner = scanner_new(source, SCAN_WORDS);
    unsigned known = 0;
    unsigned unknown = 0;

    while (unknown <= MOST_UNKNOWN_KEYS && scanner_next(scanner)) {
        Ns3Key key = find_key(scanner_word(scanner, 0));
        if (key == NS3_KEY_COUNT) {
            note_unknown(scanner, notes);
            unknown++;
        } else if (read_setting(scanner, key, config, error)) {
            known++;
        } else {
            return false;
        }
    }
    return (known > 0 && unknown <= MOST_UNKNOWN_KEYS) ||
           fail_at(error, (Place){source->path},
                   "is neither an ns-3 RDMA configuration, with lines such as \"TOPOLOGY_FILE "
                   "topology.txt\", nor an htsim connection matrix, which starts with \"Nodes N\"");
}

static void
take_default(Ns3Key key, const char *path, Ns3Value *value)
{
    value->place = (Place){path};
    if (keys[key].fallback == NULL)
        return;

    g_autofree char *line = g_strconcat(ns3_key_name(key), " ", keys[key].fallback, NULL);
    g_autoptr(Source) source = source_from_text(path, line);
    g_autoptr(Scanner) scanner = scanner_new(source, SCAN_WORDS);
    bool valid = scanner_next(scanner) && read_value(scanner, &keys[key], value, NULL);
    g_assert(valid);
}

static void
note_recording(const Ns3Config *config, GPtrArray *notes)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (Ns3Key key = NS3_FCT_OUTPUT_FILE; key < NS3_KEY_COUNT; key++)
        if (config->values[key].given)
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", ns3_key_name(key));
    if (names->len > 0)
        notes_add(notes,
                  "ns-3's output files and traces are not written (%s); see the run's result "
                  "folder, and the scenario key \"record\"",
                  names->str);
}

Ns3Config *
ns3_config_read(const Source *source, GPtrArray *notes, GError **error)
{
    g_autoptr(Ns3Config) config = g_new0(Ns3Config, 1);
    if (!read_lines(source, config, notes, error))
        return NULL;

    for (Ns3Key key = 0; key < NS3_KEY_COUNT; key++)
        if (!config->values[key].given)
            take_default(key, source->path, &config->values[key]);
    note_recording(config, notes);
    return g_steal_pointer(&config);
}

void
ns3_config_free(Ns3Config *config)
{
    if (config == NULL)
        return;
    for (Ns3Key key = 0; key < NS3_KEY_COUNT; key++) {
        g_free(config->values[key].text);
        g_clear_pointer(&config->values[key].by_rate, g_hash_table_unref);
    }
    g_free(config);
}

const Ns3MapEntry *
ns3_config_look_up(const Ns3Config *config, Ns3Key map, int64_t rate_bps, GError **error)
{
    const Ns3MapEntry *entry = g_hash_table_lookup(config->values[map].by_rate, &rate_bps);
    if (entry == NULL)
        error_set_at(error, config->values[map].place,
                     "%s has no entry for the topology's %s links; add one for %" PRId64,
                     ns3_key_name(map), units_format(UNIT_RATE, rate_bps).text, rate_bps);
    return entry;
}

bool
ns3_config_require(const Ns3Config *config, Ns3Key key, GError **error)
{
    return config->values[key].given ||
           fail_at(error, config->values[key].place,
                   "%s is missing, and ns-3 has no default for it; add a line that gives it",
                   ns3_key_name(key));
}
