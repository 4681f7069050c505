/* The pattern of a flow rule: its items, and their `spec`, `last` and `mask`. */
#include "sim/import/flow_config.h"

#include "sim/document/values.h"
#include "topo/text/notes.h"

#include <arpa/inet.h>
#include <string.h>

#define ITEM_PREFIX "RTE_FLOW_ITEM_TYPE_"

typedef enum {
    AS_NUMBER,
    AS_MAC,
    AS_IPV4,
} Notation;

typedef struct {
    const char *name;
    uint8_t offset;
    uint8_t bytes;
    Notation notation;
    const char *alias; /* in newer DPDK, or in an example of the operator's manual */
} Field;

/* clang-format off */
#define PPPOE_FIELDS {{"version_type", 0, 1}, {"code", 1, 1}, {"session_id", 2, 2}, {"length", 4, 2}}
#define PORT_FIELDS {"src_port", 0, 2, .alias = "src"}, {"dst_port", 2, 2, .alias = "dst"}

static const Field fields[LAYER_KINDS][MOST_FIELDS + 1] = {
    [LAYER_ETH] = {{"dst", 0, 6, AS_MAC, "dst_addr"}, {"src", 6, 6, AS_MAC, "src_addr"},
                   {"type", 12, 2, .alias = "ether_type"}},
    [LAYER_VLAN] = {{"tci", 0, 2, .alias = "vlan_tci"}, {"inner_type", 2, 2, .alias = "eth_proto"}},
    [LAYER_PPPOED] = PPPOE_FIELDS,
    [LAYER_PPPOES] = PPPOE_FIELDS,
    [LAYER_PPPOE_PROTO_ID] = {{"proto_id", 0, 2}},
    [LAYER_IPV4] = {{"version_ihl", 0, 1}, {"type_of_service", 1, 1}, {"total_length", 2, 2},
                    {"packet_id", 4, 2}, {"fragment_offset", 6, 2}, {"time_to_live", 8, 1},
                    {"next_proto_id", 9, 1}, {"hdr_checksum", 10, 2},
                    {"src_addr", 12, 4, AS_IPV4}, {"dst_addr", 16, 4, AS_IPV4}},
    [LAYER_UDP] = {PORT_FIELDS, {"dgram_len", 4, 2}, {"dgram_cksum", 6, 2}},
    [LAYER_TCP] = {PORT_FIELDS, {"sent_seq", 4, 4}, {"recv_ack", 8, 4}, {"data_off", 12, 1},
                   {"tcp_flags", 13, 1}, {"rx_win", 14, 2}, {"cksum", 16, 2}, {"tcp_urp", 18, 2}},
};
/* clang-format on */

/* One of an item's `spec`, `last` and `mask`, by field. */
typedef struct {
    const Doc *given[MOST_FIELDS];
    uint64_t values[MOST_FIELDS];
} Part;

typedef struct {
    Rule *rule;
    GString *text;
    GPtrArray *notes;
} Reader;

bool
ipv4_parse(const char *text, uint32_t *address)
{
    struct in_addr parsed = {0};
    bool valid = inet_pton(AF_INET, text, &parsed) == 1;

    *address = ntohl(parsed.s_addr);
    return valid;
}

static bool
read_mac(const Doc *value, uint64_t *mac, GError **error)
{
    if (!g_regex_match_simple("^[[:xdigit:]]{1,2}([:-][[:xdigit:]]{1,2}){5}$", value->text,
                              G_REGEX_DOLLAR_ENDONLY, 0))
        return fail_at(error, value->place, "\"%s\" is no MAC address such as 02:00:00:00:00:01",
                       value->text);

    g_auto(GStrv) octets = g_strsplit_set(value->text, ":-", -1);
    for (char **octet = octets; *octet != NULL; octet++)
        *mac = *mac << 8 | g_ascii_strtoull(*octet, NULL, 16);
    return true;
}

static uint64_t
all_bits(const Field *field)
{
    return (UINT64_C(1) << 8 * field->bytes) - 1;
}

static bool
read_value(Doc *value, const Field *field, uint64_t *number, GError **error)
{
    Setting setting = {field->name, SETTING_COUNT, .max = (int64_t)all_bits(field)};
    uint32_t address = 0;

    if (!doc_require(value, DOC_SCALAR, field->name, error))
        return false;
    if (field->notation == AS_NUMBER)
        return value_read(value, &setting, number, error);
    if (field->notation == AS_MAC)
        return read_mac(value, number, error);
    if (!ipv4_parse(value->text, &address))
        return fail_at(error, value->place,
                       "\"%s\" is no IPv4 address such as 10.0.0.1; a prefix goes under mask, as "
                       "in 255.255.255.0",
                       value->text);
    *number = address;
    return true;
}

static const Field *
find_field(const Doc *key, LayerKind kind, GError **error)
{
    const char *names[MOST_FIELDS + 1] = {NULL};

    for (const Field *field = fields[kind]; field->name != NULL; field++) {
        if (manifest_same_key(key->text, field->name) ||
            (field->alias != NULL && manifest_same_key(key->text, field->alias)))
            return field;
        names[field - fields[kind]] = field->name;
    }
    g_autofree char *hint = error_suggest(key->text, names);
    error_set_at(error, key->place, "%s has no field \"%s\"; %s", layer_names[kind], key->text,
                 hint);
    return NULL;
}

/* Fields may stand under `hdr` or beside it, as they do in a sample that lost its indentation. */
static bool
read_part(const Doc *map, LayerKind kind, Part *part, GError **error)
{
    if (map == NULL || map->kind == DOC_NULL)
        return true;
    if (!doc_require(map, DOC_MAP, map->key->text, error))
        return false;

    for (unsigned i = 0; i < map->count; i++) {
        Doc *value = map->items[i];
        if (manifest_same_key(value->key->text, "hdr")) {
            if (!read_part(value, kind, part, error))
                return false;
            continue;
        }
        const Field *field = find_field(value->key, kind, error);
        if (field == NULL)
            return false;

        size_t index = (size_t)(field - fields[kind]);
        if (part->given[index] != NULL)
            return fail_at(error, value->key->place, "%s is given twice", field->name);
        part->given[index] = value;
        if (!read_value(value, field, &part->values[index], error))
            return false;
    }
    return true;
}

/* As in rte_flow, the mask applies to `spec` and `last` alike, and a `last` of 0 is none. Without a
 * mask, the fields of `spec` count in full. */
static bool
add_test(Reader *reader, RuleItem *item, unsigned index, const Part *spec, const Part *last,
         const Part *mask, GError **error)
{
    const Field *field = &fields[item->kind][index];
    uint64_t bits = spec->given[index] != NULL || last->given[index] != NULL ? all_bits(field) : 0;
    bool is_range = last->values[index] != 0;

    bits = mask != NULL ? mask->values[index] : bits;
    if (bits == 0 && spec->values[index] != 0)
        notes_add(reader->notes,
                  "The %s of the rule %s had no effect: the item's mask leaves it out.",
                  field->name, reader->rule->name);
    if (bits == 0)
        return true;

    FieldTest test = {field->offset, field->bytes, bits, spec->values[index] & bits,
                      (is_range ? last : spec)->values[index] & bits};
    if (test.first > test.last)
        return fail_at(error, last->given[index]->place, "the last %s is below the one in spec",
                       field->name);
    item->tests[item->test_count++] = test;
    g_string_append_printf(reader->text, " %s=%s", field->name,
                           spec->given[index] != NULL ? spec->given[index]->text : "0");
    if (is_range)
        g_string_append_printf(reader->text, "..%s", last->given[index]->text);
    if (bits != all_bits(field))
        g_string_append_printf(reader->text, "&%s", mask->given[index]->text);
    return true;
}

static bool
read_tests(Reader *reader, const Doc *entry, RuleItem *item, GError **error)
{
    bool has_mask = manifest_get(entry, "mask") != NULL;
    Part spec = {0};
    Part last = {0};
    Part mask = {0};

    if (manifest_get(entry, "spec") == NULL && (has_mask || manifest_get(entry, "last") != NULL))
        return fail_at(error, entry->place, "an item with last or mask needs a spec");
    if (!read_part(manifest_get(entry, "spec"), item->kind, &spec, error) ||
        !read_part(manifest_get(entry, "last"), item->kind, &last, error) ||
        !read_part(manifest_get(entry, "mask"), item->kind, &mask, error))
        return false;
    for (unsigned i = 0; fields[item->kind][i].name != NULL; i++)
        if (!add_test(reader, item, i, &spec, &last, has_mask ? &mask : NULL, error))
            return false;
    return true;
}

static bool
check_order(const Rule *rule, LayerKind kind, Place place, GError **error)
{
    unsigned tags = 0;

    if (rule->item_count == 0)
        return true;
    for (unsigned i = 0; i < rule->item_count; i++)
        tags += rule->items[i].kind == LAYER_VLAN;

    LayerKind before = rule->items[rule->item_count - 1].kind;
    if (kind == LAYER_VLAN && before == LAYER_VLAN)
        return tags < MOST_TAGS ||
               fail_at(error, place, "a pattern may have at most %d VLAN tags", MOST_TAGS);
    return (kind > before && before != LAYER_PPPOED && before != LAYER_UDP) ||
           fail_at(error, place,
                   "no frame has %s behind %s; list the items from the outermost header inwards",
                   layer_names[kind], layer_names[before]);
}

static bool
read_item(Reader *reader, const Doc *entry, const char *type, GError **error)
{
    const Doc *written = manifest_get(entry, "type");
    Rule *rule = reader->rule;
    LayerKind kind = LAYER_ETH;

    while (kind < LAYER_KINDS && g_ascii_strcasecmp(type, layer_names[kind]) != 0)
        kind++;
    if (kind == LAYER_KINDS) {
        g_autofree char *known = g_strjoinv(", ", (char **)layer_names);
        return fail_at(error, written->place, "the item %s is not supported; the items are %s",
                       written->text, known);
    }
    if (!check_order(rule, kind, written->place, error))
        return false;

    RuleItem *item = &rule->items[rule->item_count++];
    item->kind = kind;
    g_string_append_printf(reader->text, "%s%s", item > rule->items ? " / " : "",
                           layer_names[kind]);
    return read_tests(reader, entry, item, error);
}

bool
flow_pattern_read(Doc *pattern, Rule *rule, GPtrArray *notes, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Reader reader = {rule, text, notes};
    bool ended = false;

    for (unsigned i = 0; i < doc_length(pattern); i++) {
        const Doc *entry = doc_item(pattern, i);
        const char *type = flow_type_of(entry, "an item", ITEM_PREFIX, error);
        if (type == NULL)
            return false;
        if (ended)
            return fail_at(error, entry->place, "this item comes after END; move END to the end");

        ended = g_ascii_strcasecmp(type, "END") == 0;
        if (!manifest_check_keys(entry, "an item",
                                 ended ? WORDS("type") : WORDS("type", "spec", "last", "mask"),
                                 error) ||
            (!ended && !read_item(&reader, entry, type, error)))
            return false;
    }
    rule->pattern_text = g_strdup(text->len > 0 ? text->str : "any");
    return true;
}
