/* Breadth-first discovery: NodeInfo down every live port, and PortInfo of each port found. */
#include "models/infiniband/phases.h"

#include <inttypes.h>

typedef struct {
    char text[20];
} GuidName;

static GuidName
name_of(uint64_t guid)
{
    GuidName name;
    g_snprintf(name.text, sizeof name.text, "%016" PRIx64, guid);
    return name;
}

uint32_t
subnet_view_find(const SubnetView *view, uint64_t guid)
{
    return view->graph != NULL ? graph_find(view->graph, name_of(guid).text) : GRAPH_NONE;
}

void
subnet_view_clear(SubnetView *view)
{
    lfts_free(view->lfts);
    graph_free(view->graph);
    g_free(view->ports.items);
    *view = (SubnetView){0};
}

void
discovery_begin(Manager *manager)
{
    subnet_view_clear(&manager->found);
    manager->found.graph = graph_new();
    manager->found.graph->infiniband = true;
    manager_ask(manager, &(DirectedRoute){0}, (PortId){GRAPH_NONE}, METHOD_GET, ATTRIBUTE_NODE_INFO,
                0);
}

static DirectedRoute
route_of(const Mad *mad)
{
    DirectedRoute route = {(uint8_t)mad_get(mad, MAD_HOP_COUNT)};
    for (unsigned hop = 1; hop <= route.hops; hop++)
        route.ports[hop] = (uint8_t)mad_get(mad, MAD_INITIAL_PATH(hop));
    return route;
}

/* The bit for a change is cleared before the ports are read, so that no change is missed. */
static void
explore_switch(Manager *manager, const DirectedRoute *route, uint32_t node)
{
    Mad *clear =
        manager_ask(manager, route, (PortId){node, 0}, METHOD_SET, ATTRIBUTE_SWITCH_INFO, 0);

    mad_set(clear, SWITCH_INFO_STATE_CHANGED, 1);
    for (PortId port = {node, 0}; port.port <= manager->found.graph->nodes[node].port_limit;
         port.port++)
        manager_ask(manager, route, port, METHOD_GET, ATTRIBUTE_PORT_INFO, port.port);
}

static void
hear_node(Manager *manager, PortId from, const DirectedRoute *route, const Mad *answer)
{
    Graph *graph = manager->found.graph;
    uint64_t guid = mad_get(answer, NODE_INFO_GUID);
    bool is_switch = mad_get(answer, NODE_INFO_TYPE) == NODE_TYPE_SWITCH;
    PortId here = {subnet_view_find(&manager->found, guid),
                   (uint32_t)mad_get(answer, NODE_INFO_LOCAL_PORT)};

    if (here.node == GRAPH_NONE) {
        here.node =
            graph_add_node(graph, is_switch ? NODE_SWITCH : NODE_HOST, name_of(guid).text, NULL);
        graph->nodes[here.node].guid = guid;
        graph->nodes[here.node].port_limit = (uint32_t)mad_get(answer, NODE_INFO_PORTS);
        graph->nodes[here.node].is_service =
            mad_get(answer, NODE_INFO_DEVICE) == DEVICE_AGGREGATION_NODE;
        if (is_switch)
            explore_switch(manager, route, here.node);
    }
    /* A cable between switches may have been probed from both ends at once. */
    bool new_cable = from.node == GRAPH_NONE || graph_connect(graph, from, here, NULL) != NULL;
    if (new_cable && !is_switch)
        manager_ask(manager, route, here, METHOD_GET, ATTRIBUTE_PORT_INFO, here.port);
}

static void
hear_port(Manager *manager, PortId id, const DirectedRoute *route, const Mad *answer)
{
    const Graph *graph = manager->found.graph;
    KnownPort port = {id, *route, (PortState)mad_get(answer, PORT_INFO_STATE),
                      (uint16_t)mad_get(answer, PORT_INFO_LID),
                      (uint8_t)mad_get(answer, PORT_INFO_LMC)};
    bool leads_on = graph->nodes[id.node].kind == NODE_SWITCH ? id.port != 0 : route->hops == 0;

    if (port.state == PORT_DOWN)
        return;
    *vector_add(&manager->found.ports) = port;
    if (leads_on && route->hops < SMP_MAX_HOPS && graph_peer(graph, id).node == GRAPH_NONE) {
        port.route.ports[++port.route.hops] = (uint8_t)id.port;
        manager_ask(manager, &port.route, id, METHOD_GET, ATTRIBUTE_NODE_INFO, 0);
    }
}

void
discovery_hear(Manager *manager, const Request *request, const Mad *answer)
{
    DirectedRoute route = route_of(&request->mad);

    if (mad_get(answer, MAD_ATTRIBUTE) == ATTRIBUTE_NODE_INFO)
        hear_node(manager, request->subject, &route, answer);
    else if (mad_get(answer, MAD_ATTRIBUTE) == ATTRIBUTE_PORT_INFO)
        hear_port(manager, request->subject, &route, answer);
}
