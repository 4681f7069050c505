#include "sim/network/inspection.h"

static void
inspect_port(Network *network, PortId port)
{
    network->inspects = true;
    inspect_arrivals(network->nodes[port.node], network_port(network, port),
                     network_host(network, port.node) != NULL);
}

void
inspection_distrust(Network *network, uint32_t node)
{
    for (PortId id = {node, 0}; id.port < network->nodes[node]->port_count; id.port++) {
        Port *port = network_port(network, id);
        if (port->peer == NULL)
            continue;
        inspect_port(network, network_peer(network, id));
        /* A NIC's packets get their own PCP only as they leave. */
        if (network_host(network, node) != NULL) {
            inspect_port(network, id);
            port->special |= PORT_SCREENED;
        }
    }
}

void
inspection_follow_maps(Network *network, uint32_t node)
{
    uint32_t port_count = network->nodes[node]->port_count;
    bool has_map = false;

    for (PortId id = {node, 0}; id.port < port_count; id.port++) {
        const PortConfig *config = network_port(network, id)->config;
        has_map = has_map || config->qos != NULL || config->policies != NULL;
    }
    if (!has_map)
        return;
    /* A frame's class comes from its ingress port, and its queue from its egress port. */
    for (PortId id = {node, 0}; id.port < port_count; id.port++)
        inspect_port(network, id);
    inspection_distrust(network, node);
}

void
inspection_follow_table(Network *network, PortId port)
{
    inspect_port(network, port);
    network_port(network, port)->special |= PORT_SCREENED;
}

void
inspection_follow_rule(Network *network, uint32_t node, const Rule *rule)
{
    /* A NIC's receive queues have nothing to do with priorities. */
    bool requeues = rule->fate.queue != RULE_UNSET && network_host(network, node) == NULL;

    if (requeues || rule->fate.dscp != RULE_UNSET || rule->fate.pcp != RULE_UNSET)
        inspection_distrust(network, node);
}
