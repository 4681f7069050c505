/* ns-3's shared buffer, PFC and ECN, as scenario settings.
 *
 * It derives them for each port from the link's rate and delay. The slowest kind of port gives the
 * settings of `switch`, and every other kind gets an override. */
#include "sim/import/ns3_sections.h"
#include "topo/text/notes.h"

#include <inttypes.h>

enum {
    PRIORITY_COUNT = 8,
    STRICT_BY_DEFAULT = 1 << 6 | 1 << 7,
    NEVER_PAUSED = 1 << 0,
};

typedef struct {
    Draft *draft;
    const Ns3Config *config;
    unsigned lossless; /* a bit for each priority */
    int64_t nic_bps;
} Switches;

static int
compare_figures(const void *left, const void *right)
{
    const LinkFigures *a = left;
    const LinkFigures *b = right;
    if (a->rate_bps != b->rate_bps)
        return a->rate_bps < b->rate_bps ? -1 : 1;
    return (a->delay_ps > b->delay_ps) - (a->delay_ps < b->delay_ps);
}

/* The different LinkFigures on switch ports, by rate and then delay. */
static GArray *
port_kinds(const Graph *graph)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(LinkFigures));
    for (const GraphLink *link = graph->links; link < graph->links + graph->link_count; link++)
        if (graph->nodes[link->ends[0].node].kind == NODE_SWITCH ||
            graph->nodes[link->ends[1].node].kind == NODE_SWITCH)
            g_array_append_vals(all, &link->figures, 1);
    g_array_sort(all, compare_figures);

    GArray *kinds = g_array_new(FALSE, FALSE, sizeof(LinkFigures));
    for (guint i = 0; i < all->len; i++) {
        const LinkFigures *figures = &g_array_index(all, LinkFigures, i);
        if (i == 0 || compare_figures(figures - 1, figures) != 0)
            g_array_append_vals(kinds, figures, 1);
    }
    return kinds;
}

static int64_t
first_nic_rate(const Graph *graph)
{
    for (const GraphNode *node = graph->nodes; node < graph->nodes + graph->node_count; node++)
        if (node->kind == NODE_HOST && node->port_count > 0)
            return graph->links[node->link_at[0]].figures.rate_bps;
    return INT64_MAX;
}

/* Alpha is 1/8, doubled for each halving that brings the port down to the first NIC's rate. */
static int
alpha_divisor(const Switches *switches, int64_t rate_bps)
{
    int divisor = 8;
    for (; rate_bps > switches->nic_bps && divisor > 1; rate_bps /= 2)
        divisor /= 2;
    return divisor;
}

static int64_t
headroom_bytes(LinkFigures port)
{
    __int128 on_the_wire = (__int128)port.rate_bps * (port.delay_ps / 1000) / 8 / 1000000000;
    return (int64_t)MIN(3 * on_the_wire, INT64_MAX);
}

static bool
write_ecn(const Switches *switches, const char *indent, int64_t rate_bps, GError **error)
{
    const Ns3MapEntry *entries[3];
    for (int i = 0; i < 3; i++) {
        entries[i] = ns3_config_look_up(switches->config, NS3_KMIN_MAP + i, rate_bps, error);
        if (entries[i] == NULL)
            return false;
    }

    int64_t kmin = entries[0]->kilobytes * 1000;
    int64_t kmax = entries[1]->kilobytes * 1000;
    if (kmin > kmax)
        return fail_at(error, switches->config->values[NS3_KMIN_MAP].place,
                       "at %s, KMIN_MAP gives %s but KMAX_MAP only %s; swap them or lower KMIN_MAP",
                       AS_RATE(rate_bps), AS_SIZE(kmin), AS_SIZE(kmax));
    /* ns-3 marks all above Kmax, whereas here pmax also applies above a single threshold. */
    double pmax = kmin == kmax ? 1 : entries[2]->share;
    draft_line(switches->draft, "%secn: {kmin: %s, kmax: %s, pmax: %s%%, mark_at: dequeue}", indent,
               AS_SIZE(kmin), AS_SIZE(kmax), AS_NUMBER(100 * pmax));
    return true;
}

static void
write_pfc(const Switches *switches, LinkFigures port)
{
    if (switches->lossless == 0) {
        draft_line(switches->draft, "  pfc: off");
        return;
    }
    g_autoptr(GString) list = g_string_new(NULL);
    for (int priority = 0; priority < PRIORITY_COUNT; priority++)
        if (switches->lossless & 1U << priority)
            g_string_append_printf(list, "%s%d", list->len > 0 ? ", " : "", priority);
    draft_line(switches->draft, "  # Headroom is three times the bytes that the link holds.");
    draft_line(switches->draft, "  pfc: {priorities: [%s], headroom: %s, xon_offset: 3072B}",
               list->str, AS_SIZE(headroom_bytes(port)));
}

/* The first classes in use take what is left when 100 does not divide evenly. */
static void
write_equal_shares(Draft *draft, unsigned priorities)
{
    int classes = __builtin_popcount(priorities);
    int spare = 100 % classes;
    g_autoptr(GString) shares = g_string_new(NULL);

    for (int priority = 0; priority < PRIORITY_COUNT; priority++) {
        int share = priorities & 1U << priority ? 100 / classes + (spare-- > 0) : 0;
        g_string_append_printf(shares, "%s%d", priority > 0 ? ", " : "", share);
    }
    draft_line(draft,
               "  ets:  # in ns-3, priorities 6 and 7 take turns with the others\n"
               "    prio_to_tc: [0, 1, 2, 3, 4, 5, 6, 7]\n"
               "    tc_bandwidth: [%s]\n"
               "    tc_tsa: [ets, ets, ets, ets, ets, ets, ets, ets]",
               shares->str);
}

static bool
write_defaults(const Switches *switches, LinkFigures port, GError **error)
{
    Draft *draft = switches->draft;
    draft_line(draft, "\nswitch:\n  buffer: {size: %" PRId64 "MiB, alpha: 1/%d, reserve: 4096B}",
               ns3_number(switches->config, NS3_BUFFER_SIZE),
               alpha_divisor(switches, port.rate_bps));
    write_pfc(switches, port);
    if (ns3_number(switches->config, NS3_ENABLE_QCN))
        return write_ecn(switches, "  ", port.rate_bps, error);
    draft_line(draft, "  ecn: off  # ENABLE_QCN");
    return true;
}

static bool
write_override(const Switches *switches, LinkFigures port, GError **error)
{
    Draft *draft = switches->draft;
    draft_line(draft, "  - select: \"s*\"\n    port_rate: %s\n    port_delay: %s",
               AS_RATE(port.rate_bps), AS_TIME(port.delay_ps));
    draft_line(draft, "    buffer: {alpha: 1/%d}", alpha_divisor(switches, port.rate_bps));
    if (switches->lossless != 0)
        draft_line(draft, "    pfc: {headroom: %s}", AS_SIZE(headroom_bytes(port)));
    return !ns3_number(switches->config, NS3_ENABLE_QCN) ||
           write_ecn(switches, "    ", port.rate_bps, error);
}

static void
note_differences(Draft *draft, const Ns3Config *config, unsigned priorities)
{
    if (priorities & NEVER_PAUSED)
        notes_add(draft->notes, "flows of priority 0 are lossy and share the link, whereas ns-3's "
                                "switches send them first and never drop them");
    if (ns3_number(config, NS3_PAUSE_TIME) < NS3_MICROSECOND)
        notes_add(draft->notes, "a PAUSE_TIME below 1 has no effect; in ns-3 it turns every pause "
                                "into a resume, for which write \"pfc: off\"");
}

bool
ns3_write_switches(Draft *draft, const Ns3Config *config, unsigned priorities, GError **error)
{
    Switches switches = {draft, config, priorities & ~NEVER_PAUSED, first_nic_rate(draft->graph)};
    g_autoptr(GArray) kinds = port_kinds(draft->graph);
    if (kinds->len == 0)
        return true;

    note_differences(draft, config, priorities);
    if (!write_defaults(&switches, g_array_index(kinds, LinkFigures, 0), error))
        return false;
    if ((priorities & STRICT_BY_DEFAULT) != 0 && __builtin_popcount(priorities) > 1)
        write_equal_shares(draft, priorities);

    if (kinds->len > 1)
        draft_line(draft, "\n# ns-3 sets thresholds by each port's rate and delay.\noverrides:");
    for (guint i = 1; i < kinds->len; i++)
        if (!write_override(&switches, g_array_index(kinds, LinkFigures, i), error))
            return false;
    return true;
}
