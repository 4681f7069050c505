/* Commands that set and read the ToS of a host's interfaces. */
#include "sim/control/handlers.h"

#include "models/wire/address.h"
#include "sim/network/adapters.h"

static bool
is_meant(const Call *call, const Interface *interface)
{
    return call->args->interface == NULL || interface_is_named(interface, call->args->interface);
}

bool
command_set_tos(const Call *call, GError **error G_GNUC_UNUSED)
{
    uint32_t host = call->target.node;
    Inventory *inventory = adapters_inventory(call->network, host);

    if (call->args->interface == NULL)
        inventory->tos = call->args->tos;
    for (uint32_t i = 0; i < inventory->interfaces.count; i++)
        if (is_meant(call, &inventory->interfaces.items[i]))
            inventory->interfaces.items[i].tos = call->args->tos;
    if (adapters_settle(call->network, host) == 0 &&
        outgoing_count(&call->network->workload.outgoing, host) > 0)
        json_object_set_new(call->reply, "no_effect",
                            json_string("all of the host's connections had been made"));
    return true;
}

static json_t *
describe(const Call *call, const Interface *interface)
{
    uint32_t host = call->target.node;
    uint32_t ip = interface->address != 0 ? interface->address : address_ipv4(host);

    return json_pack("{ss ss? sI sI so sI sI}", "name", interface->name, "net", interface->net,
                     "port", (json_int_t)interface->port, "vlan", (json_int_t)interface->vlan,
                     "address",
                     json_sprintf("%u.%u.%u.%u", ip >> 24, ip >> 16 & 255, ip >> 8 & 255, ip & 255),
                     "tos", (json_int_t)interface->tos, "effective_tos",
                     (json_int_t)adapters_tos(call->network, host, interface));
}

bool
command_get_tos(const Call *call, GError **error G_GNUC_UNUSED)
{
    const Inventory *inventory = adapters_inventory(call->network, call->target.node);
    json_t *interfaces = json_array();

    for (uint32_t i = 0; i < inventory->interfaces.count; i++)
        if (is_meant(call, &inventory->interfaces.items[i]))
            json_array_append_new(interfaces, describe(call, &inventory->interfaces.items[i]));
    if (call->args->interface == NULL)
        json_object_set_new(call->reply, "tos",
                            json_integer(adapters_tos(call->network, call->target.node, NULL)));
    json_object_set_new(call->reply, "interfaces", interfaces);
    return true;
}
