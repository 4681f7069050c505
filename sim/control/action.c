#include "sim/control/action.h"

#include "sim/control/handlers.h"

/* In the order of `commands`. */
static const struct {
    Handler *begin;
    Handler *end;
} handlers[] = {
#define COMMAND(name, ...) {command_##name, command_##name},
#define LASTING_COMMAND(name, ...) {command_##name, command_end_##name},
#include "sim/scenario/command_list.h"
};

json_t *
action_run(const Action *action, Network *network, GError **error)
{
    Call call = {network, action->args, action->target, action->time, json_object()};
    ptrdiff_t row = action->command - commands;

    if ((action->ends ? handlers[row].end : handlers[row].begin)(&call, error))
        return call.reply;
    json_decref(call.reply);
    return NULL;
}

bool
actions_rehearse(const Scenario *scenario, GError **error)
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
