/* The phases that bring the subnet to the state that the manager has computed. Each sends only what
 * differs from what it has found, or from what it set last time. */
#include "models/infiniband/phases.h"

#include <string.h>

static Mad *
set_port(Manager *manager, const KnownPort *port)
{
    return manager_ask(manager, &port->route, port->id, METHOD_SET, ATTRIBUTE_PORT_INFO,
                       port->id.port);
}

static bool
is_host(const SubnetView *view, const KnownPort *port)
{
    return view->graph->nodes[port->id.node].kind == NODE_HOST;
}

/* A port whose far end never answered has no cable in the view, and is left alone. */
static bool
is_cabled(const SubnetView *view, const KnownPort *port)
{
    return graph_peer(view->graph, port->id).node != GRAPH_NONE;
}

static uint16_t
lid_of(const SubnetView *view, const KnownPort *port)
{
    bool has_one = is_host(view, port) ? is_cabled(view, port) : port->id.port == 0;
    return has_one ? view->lfts->lids[port->id.node][port->id.port] : 0;
}

void
configure_poll(Manager *manager)
{
    const SubnetView *view = &manager->installed;

    for (const KnownPort *port = view->ports.items; port < view->ports.items + view->ports.count;
         port++)
        if (port->id.port == 0)
            manager_ask(manager, &port->route, port->id, METHOD_GET, ATTRIBUTE_SWITCH_INFO, 0);
}

void
configure_lids(Manager *manager)
{
    const SubnetView *view = &manager->found;
    const KnownPort *ports = view->ports.items;

    for (const KnownPort *port = ports; port < ports + view->ports.count; port++) {
        unsigned lmc = is_host(view, port) ? view->lfts->lmc : 0;
        if (lid_of(view, port) == 0 || (port->lid == lid_of(view, port) && port->lmc == lmc))
            continue;
        Mad *mad = set_port(manager, port);
        mad_set(mad, PORT_INFO_LID, lid_of(view, port));
        /* The manager's own port was the first to answer. */
        mad_set(mad, PORT_INFO_MANAGER_LID, lid_of(view, ports));
        mad_set(mad, PORT_INFO_LMC, lmc);
    }
}

static void
fill_block(const Lfts *lfts, uint32_t node, uint32_t block, uint8_t *entries)
{
    for (uint32_t i = 0, lid = block * LFT_BLOCK_LIDS; i < LFT_BLOCK_LIDS; i++, lid++)
        entries[i] = lid <= lfts->top_lid ? lfts->tables[node][lid] : LFT_NO_PORT;
}

/* Returns how many blocks differ, and sends them if asked to. A switch that had lost its LID has
 * lost its table too. */
static unsigned
update_switch(Manager *manager, const KnownPort *sw, bool sends)
{
    const Lfts *lfts = manager->found.lfts;
    const Lfts *before = manager->installed.lfts;
    uint32_t known =
        manager->tables_in_doubt || sw->lid == 0
            ? GRAPH_NONE
            : subnet_view_find(&manager->installed, graph_guid(lfts->graph, sw->id.node));
    unsigned differing = 0;

    for (uint32_t block = 0; block <= lfts->top_lid / LFT_BLOCK_LIDS; block++) {
        uint8_t wanted[LFT_BLOCK_LIDS];
        uint8_t present[LFT_BLOCK_LIDS];
        fill_block(lfts, sw->id.node, block, wanted);
        if (known != GRAPH_NONE)
            fill_block(before, known, block, present);
        if (known != GRAPH_NONE && memcmp(wanted, present, sizeof wanted) == 0)
            continue;

        differing++;
        Mad *mad = sends
                       ? manager_ask(manager, &sw->route, sw->id, METHOD_SET, ATTRIBUTE_LFT, block)
                       : NULL;
        for (unsigned i = 0; mad != NULL && i < LFT_BLOCK_LIDS; i++)
            mad_set(mad, LFT_ENTRY(i), wanted[i]);
    }
    if (sends && (known == GRAPH_NONE || before->top_lid != lfts->top_lid))
        mad_set(manager_ask(manager, &sw->route, sw->id, METHOD_SET, ATTRIBUTE_SWITCH_INFO, 0),
                SWITCH_INFO_LFT_TOP, lfts->top_lid);
    return differing;
}

static unsigned
update_switches(Manager *manager, bool sends)
{
    unsigned differing = 0;

    for (uint32_t i = 0; i < manager->found.ports.count; i++)
        if (manager->found.ports.items[i].id.port == 0)
            differing += update_switch(manager, &manager->found.ports.items[i], sends);
    return differing;
}

void
configure_halt(Manager *manager)
{
    SubnetView *view = &manager->found;

    if (!manager->config.halts || update_switches(manager, false) == 0)
        return;
    for (KnownPort *port = view->ports.items; port < view->ports.items + view->ports.count;
         port++) {
        if (is_host(view, port) && port->state == PORT_ACTIVE) {
            mad_set(set_port(manager, port), PORT_INFO_STATE, PORT_DOWN);
            port->state = PORT_INIT;
        }
    }
}

void
configure_tables(Manager *manager)
{
    update_switches(manager, true);
}

static void
raise_ports(Manager *manager, bool hosts, PortState state)
{
    SubnetView *view = &manager->found;

    for (uint32_t i = 0; i < view->ports.count; i++) {
        KnownPort *port = &view->ports.items[i];
        if (is_host(view, port) == hosts && is_cabled(view, port) && port->state + 1 == state) {
            mad_set(set_port(manager, port), PORT_INFO_STATE, state);
            port->state = state;
        }
    }
}

/* Hosts come last, so that none sends into a switch port that is not yet active. */
void
configure_states(Manager *manager, PortState state)
{
    raise_ports(manager, false, state);
    raise_ports(manager, true, state);
}
