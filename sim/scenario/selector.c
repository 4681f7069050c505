#include "sim/scenario/selector.h"

#include <string.h>

enum {
    MOST_SUGGESTED = 20000, /* names to compare a mistyped one with */
    MOST_SELECTED = 2 * GRAPH_MAX_LINKS,
};

typedef struct {
    const Graph *graph;
    const char *ports; /* what follows the colon, or NULL */
    bool hosts_only;
    GArray *found;
} Selection;

/* Such as "the hosts run from h0 to h7". */
static void
describe_kind(GString *text, const Graph *graph, NodeKind kind)
{
    const char *first = NULL;
    const char *last = NULL;

    for (const GraphNode *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        last = node->kind == kind ? node->name : last;
        first = first != NULL ? first : last;
    }
    if (first == NULL)
        return;
    g_string_append_printf(text, "%sthe %s", text->len > 0 ? ", and " : "",
                           kind == NODE_HOST ? "host" : "switch");
    if (first == last)
        g_string_append_printf(text, " is %s", first);
    else
        g_string_append_printf(text, "%s run from %s to %s", kind == NODE_HOST ? "s" : "es", first,
                               last);
}

static char *
suggest_node(const Graph *graph, const char *name)
{
    g_auto(GStrv) ends = g_regex_split_simple("(?<=\\d)(?:-|\u2013|\u2026)", name, G_REGEX_RAW, 0);
    if (g_strv_length(ends) == 2 && graph_find(graph, ends[0]) != GRAPH_NONE)
        return g_strdup_printf("a range is written %s..%s", ends[0], ends[1]);

    g_autofree const char **names = g_new0(const char *, MOST_SUGGESTED + 1);
    for (uint32_t i = 0; i < MIN(graph->node_count, MOST_SUGGESTED); i++)
        names[i] = graph->nodes[i].name;
    if (error_closest(name, names) != NULL)
        return error_suggest(name, names);

    GString *text = g_string_new(graph->node_count == 0 ? "the topology has none" : "");
    describe_kind(text, graph, NODE_HOST);
    describe_kind(text, graph, NODE_SWITCH);
    return g_string_free(text, FALSE);
}

uint32_t
selector_find_node(const Graph *graph, const char *name, Place place, GError **error)
{
    uint32_t node = graph_find(graph, name);
    if (node != GRAPH_NONE)
        return node;

    g_autofree char *hint = suggest_node(graph, name);
    error_set_at(error, place, "there is no node \"%s\"; %s", name, hint);
    return GRAPH_NONE;
}

bool
selector_check_port(const Graph *graph, PortId port, Place place, GError **error)
{
    const GraphNode *node = &graph->nodes[port.node];

    if (graph_peer(graph, port).node != GRAPH_NONE)
        return true;
    if (port.port < node->port_count || node->port_count == 0)
        return fail_at(error, place, "port %s:%u has no cable", node->name, port.port);
    return fail_at(error, place, "there is no port %s:%u; its ports are 0 to %u", node->name,
                   port.port, node->port_count - 1);
}

/* Splits "h12" into its stem's length and 12. */
static bool
split_number(const char *text, size_t *stem, guint64 *number)
{
    *stem = strlen(text);
    while (*stem > 0 && g_ascii_isdigit(text[*stem - 1]))
        (*stem)--;
    return g_ascii_string_to_unsigned(text + *stem, 10, 0, G_MAXINT32, number, NULL);
}

bool
selector_each_name(const char *text, Place place,
                   bool (*visit)(const char *name, Place place, void *data, GError **error),
                   void *data, GError **error)
{
    if (strstr(text, "..") == NULL)
        return visit(text, place, data, error);

    g_auto(GStrv) ends = g_strsplit(text, "..", 2);
    size_t stems[2];
    guint64 first = 0;
    guint64 last = 0;
    if (!split_number(g_strstrip(ends[0]), &stems[0], &first) ||
        !split_number(g_strstrip(ends[1]), &stems[1], &last) ||
        (stems[1] > 0 && (stems[0] != stems[1] || strncmp(ends[0], ends[1], stems[0]) != 0)))
        return fail_at(error, place, "\"%s\" is no range; write one such as h1..h8", text);
    if (MAX(first, last) - MIN(first, last) >= GRAPH_MAX_NODES)
        return fail_at(error, place, "the range \"%s\" exceeds the limit of %d nodes", text,
                       GRAPH_MAX_NODES);

    /* node01..node12 keeps its zeros. */
    int width = ends[0][stems[0]] == '0' ? (int)(strlen(ends[0]) - stems[0]) : 0;
    for (guint64 number = first;; number += first < last ? 1 : -1) {
        g_autofree char *name =
            g_strdup_printf("%.*s%0*u", (int)stems[0], ends[0], width, (unsigned)number);
        if (!visit(name, place, data, error))
            return false;
        if (number == last)
            return true;
    }
}

static bool
add_found(const Selection *selection, PortId port, Place place, GError **error)
{
    g_array_append_val(selection->found, port);
    return selection->found->len <= MOST_SELECTED ||
           fail_at(error, place, "this selects more than the limit of %d items", MOST_SELECTED);
}

typedef struct {
    const Selection *selection;
    uint32_t node;
    bool strict;
} PortSelection;

static bool
take_port(const char *text, Place place, void *data, GError **error)
{
    const PortSelection *ports = data;
    const Graph *graph = ports->selection->graph;
    guint64 number = 0;

    if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT32, &number, NULL))
        return fail_at(error, place, "\"%s\" is no port; write a number, a range or *", text);

    PortId port = {ports->node, (uint32_t)number};
    if (!ports->strict && graph_peer(graph, port).node == GRAPH_NONE)
        return true;
    return selector_check_port(graph, port, place, error) &&
           add_found(ports->selection, port, place, error);
}

static bool
take_node(const Selection *selection, uint32_t node, bool strict, Place place, GError **error)
{
    if (selection->ports == NULL)
        return add_found(selection, (PortId){node, GRAPH_NONE}, place, error);

    uint32_t count = selection->graph->nodes[node].port_count;
    bool all = strcmp(selection->ports, "*") == 0;
    g_autofree char *range = g_strdup_printf("0..%u", MAX(count, 1) - 1);
    PortSelection ports = {selection, node, strict && !all};
    return selector_each_name(all ? range : selection->ports, place, take_port, &ports, error);
}

static bool
take_name(const char *name, Place place, void *data, GError **error)
{
    const Selection *selection = data;
    const Graph *graph = selection->graph;

    if (strpbrk(name, "*?") == NULL) {
        uint32_t node = selector_find_node(graph, name, place, error);
        if (node != GRAPH_NONE && selection->hosts_only && graph->nodes[node].kind != NODE_HOST)
            return fail_at(error, place, "%s is a switch; name a host", name);
        return node != GRAPH_NONE && take_node(selection, node, true, place, error);
    }

    /* An adapter inside a switch runs no application, so it takes traffic only by its full name. */
    g_autoptr(GPatternSpec) pattern = g_pattern_spec_new(name);
    for (uint32_t node = 0; node < graph->node_count; node++)
        if ((!selection->hosts_only ||
             (graph->nodes[node].kind == NODE_HOST && !graph->nodes[node].is_service)) &&
            g_pattern_spec_match_string(pattern, graph->nodes[node].name) &&
            !take_node(selection, node, false, place, error))
            return false;
    return true;
}

static bool
add_parts(Selection *selection, const char *text, Place place, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(*text != '\0' ? text : " ", ",", -1);

    for (char **part = parts; *part != NULL; part++) {
        unsigned before = selection->found->len;
        char *colon = strchr(*part, ':');
        if (colon != NULL && selection->hosts_only)
            return fail_at(error, place, "\"%s\" is a port; name a host, and use the key \"port\"",
                           text);
        if (colon != NULL)
            *colon = '\0';
        selection->ports = colon != NULL ? g_strstrip(colon + 1) : NULL;
        if (!selector_each_name(g_strstrip(*part), place, take_name, selection, error))
            return false;
        if (selection->found->len == before)
            return fail_at(error, place, "\"%s\" matches nothing", text);
    }
    return true;
}

bool
selector_add(const Graph *graph, const char *text, Place place, GArray *found, GError **error)
{
    return add_parts(&(Selection){.graph = graph, .found = found}, text, place, error);
}

static GArray *
read_all(const Graph *graph, Doc *selector, bool hosts_only, GError **error)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(PortId));
    Selection selection = {.graph = graph, .hosts_only = hosts_only, .found = found};

    if (doc_length(selector) == 0) {
        error_set_at(error, selector->place, "this selects nothing; name at least one node");
        return NULL;
    }
    for (unsigned i = 0; i < doc_length(selector); i++) {
        const Doc *item = doc_item(selector, i);
        if (!doc_require(item, DOC_SCALAR, "a node's name", error) ||
            !add_parts(&selection, item->text, item->place, error))
            return NULL;
    }
    return g_steal_pointer(&found);
}

GArray *
selector_read(const Graph *graph, Doc *selector, GError **error)
{
    return read_all(graph, selector, false, error);
}

GArray *
selector_read_hosts(const Graph *graph, Doc *selector, GError **error)
{
    g_autoptr(GArray) found = read_all(graph, selector, true, error);
    if (found == NULL)
        return NULL;

    GArray *hosts = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), found->len);
    for (unsigned i = 0; i < found->len; i++)
        g_array_append_val(hosts, g_array_index(found, PortId, i).node);
    return hosts;
}

GArray *
selector_to_ports(const Graph *graph, const GArray *found)
{
    GArray *ports = g_array_new(FALSE, FALSE, sizeof(PortId));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    for (unsigned i = 0; i < found->len; i++) {
        PortId item = g_array_index(found, PortId, i);
        bool whole = item.port == GRAPH_NONE;
        uint32_t end = whole ? graph->nodes[item.node].port_count : item.port + 1;
        for (PortId port = {item.node, whole ? 0 : item.port}; port.port < end; port.port++)
            if (graph_peer(graph, port).node != GRAPH_NONE &&
                g_hash_table_add(seen, &graph->nodes[port.node].link_at[port.port]))
                g_array_append_val(ports, port);
    }
    return ports;
}
