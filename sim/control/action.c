/* Reading a command, wherever it comes from, and running it. */
#include "sim/control/command.h"

#include "sim/document/settings.h"
#include "sim/document/values.h"

#include <string.h>

const Command *
command_find(Doc *map, const char *what, GError **error)
{
    if (!doc_require(map, DOC_MAP, what, error))
        return NULL;
    if (doc_get(map, "cmd") == NULL) {
        error_set_at(error, map->place, "the key \"cmd\" is missing; it names the command");
        return NULL;
    }
    return VALUE_CHOOSE_ROW(doc_get(map, "cmd"), "command", commands, error);
}

bool
command_read(const Command *command, Doc *map, const Setting *envelope, CommandArgs *args,
             GError **error)
{
    memset(args, 0, sizeof *args);
    args->map = map;
    if (!settings_check_keys(map, command->name,
                             TABLES(envelope, command->keys, command->more_keys), error) ||
        !settings_read(map, command->keys, READ_AND_FILL, args, error))
        return false;
    return doc_get(map, "priorities") == NULL || args->priorities != 0 ||
           fail_at(error, doc_get(map, "priorities")->place, "name at least one priority");
}

bool
command_check_target(const Scenario *scenario, const Command *command, PortId target, Place place,
                     GError **error)
{
    const SwitchConfig *sw = scenario->switches[target.node];
    const char *wanted = command->flags & FOR_ROUTERS ? "a switch" : "a bridged switch";
    bool infiniband = scenario->graph->infiniband;
    unsigned kind = FOR_HOSTS;

    if (infiniband ? command->flags & ETHERNET_ONLY
                   : (command->flags & NEEDS_LIDS) && scenario->live.is_live == NULL)
        return fail_at(error, place, "%s is for %s", command->name,
                       infiniband ? "Ethernet" : "InfiniBand");
    if ((command->flags & MAY_TAKE_PORT) && scenario->graph->nodes[target.node].port_count == 0)
        return fail_at(error, place, "%s needs a node with a cable, and %s has none", command->name,
                       scenario_node_name(scenario, target.node));
    if (sw != NULL)
        kind = sw->forwarding == FORWARDING_BRIDGED ? FOR_BRIDGES : FOR_ROUTERS;
    return (command->flags & kind) ||
           fail_at(error, place, "%s is for %s, and %s is none", command->name,
                   command->flags & FOR_HOSTS ? "a host" : wanted,
                   scenario_node_name(scenario, target.node));
}

json_t *
action_run(const Action *action, Network *network, GError **error)
{
    Call call = {network, action->args, action->target, action->time, json_object()};

    if ((action->ends ? action->command->end : action->command->run)(&call, error))
        return call.reply;
    json_decref(call.reply);
    return NULL;
}

bool
actions_rehearse(Scenario *scenario, GError **error)
{
    g_autoptr(Network) spare = NULL;

    for (unsigned i = 0; i < scenario->actions->len; i++) {
        const Action *action = &g_array_index(scenario->actions, Action, i);
        if (!(action->command->flags & REHEARSED))
            continue;
        if (spare == NULL && (spare = network_new(scenario, error)) == NULL)
            return false;

        json_t *reply = action_run(action, spare, error);
        if (reply == NULL)
            return false;
        json_decref(reply);
    }
    return true;
}
