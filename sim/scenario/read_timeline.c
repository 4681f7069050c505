/* The `timeline` section. An entry becomes one action for each target, repeat and ending. */
#include "sim/scenario/stage.h"

#include "sim/scenario/command.h"
#include "sim/scenario/selector.h"

#include <string.h>

enum {
    MOST_ACTIONS = 1000000
};

typedef struct {
    SimTime at;
    Doc *cmd;
    Doc *node;
    Doc *port;
    Doc *repeat;
} Entry;

/* A command that rolls out. Each waits for the one before it, so they are planned in order of time.
 */
typedef struct {
    Action action;
    GArray *hosts;
} Rollout;

/* clang-format off */
const Setting timeline_keys[] = {
    {"at", SETTING_TIME, offsetof(Entry, at), NULL,
     "When the command runs, before anything else of that instant.", REQUIRED},
    {"node", SETTING_TREE, offsetof(Entry, node), NULL, "The nodes that it goes to.", REQUIRED},
    {"cmd", SETTING_TREE, offsetof(Entry, cmd), NULL, "The command's name.", REQUIRED},
    {"port", SETTING_TREE, offsetof(Entry, port), NULL,
     "For a command to a port: a number, range or list, or `all`. A node's only port need not be "
     "named."},
    {"repeat", SETTING_TREE, offsetof(Entry, repeat), NULL,
     "`{every: TIME, times: N}` runs it again and again."},
    {NULL},
};
/* clang-format on */

static bool
add_ports(const Scenario *scenario, const Entry *entry, PortId node, GArray *targets,
          GError **error)
{
    const GraphNode *owner = &scenario->graph->nodes[node.node];

    if (node.port != GRAPH_NONE && entry->port != NULL)
        return fail_at(error, entry->port->place, "\"node\" names a port already");
    if (node.port != GRAPH_NONE ||
        (entry->port == NULL && owner->port_count == 1U + scenario->graph->infiniband)) {
        node.port = node.port != GRAPH_NONE ? node.port : scenario->graph->infiniband;
        g_array_append_val(targets, node);
        return true;
    }
    if (doc_length(entry->port) == 0)
        return fail_at(error, entry->cmd->place, "%s needs a port of %s, or port: all",
                       entry->cmd->text, owner->name);

    for (unsigned i = 0; i < doc_length(entry->port); i++) {
        const Doc *port = doc_item(entry->port, i);
        g_autofree char *name = g_strconcat(
            owner->name, ":", g_ascii_strcasecmp(port->text, "all") == 0 ? "*" : port->text, NULL);
        if (!selector_add(scenario->graph, name, port->place, targets, error))
            return false;
    }
    return true;
}

static GArray *
read_targets(const Scenario *scenario, const Command *command, const Entry *entry, GError **error)
{
    g_autoptr(GArray) nodes = selector_read(scenario->graph, entry->node, error);
    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(PortId));

    for (unsigned i = 0; nodes != NULL && i < nodes->len; i++) {
        PortId node = g_array_index(nodes, PortId, i);
        if (!command_check_target(scenario, command, node, entry->node->place, error))
            return NULL;
        bool names_port =
            entry->port != NULL || node.port != GRAPH_NONE ||
            scenario->graph->nodes[node.node].port_count == 1U + scenario->graph->infiniband;
        if ((command->flags & TAKES_PORT) || ((command->flags & MAY_TAKE_PORT) && names_port)) {
            if (!add_ports(scenario, entry, node, targets, error))
                return NULL;
        } else if (entry->port != NULL || node.port != GRAPH_NONE) {
            error_set_at(error, entry->cmd->place, "%s takes no port", command->name);
            return NULL;
        } else {
            g_array_append_val(targets, node);
        }
    }
    return nodes != NULL ? g_steal_pointer(&targets) : NULL;
}

static bool
add_actions(Scenario *scenario, Action action, const GArray *targets, Repeat repeat, GError **error)
{
    const CommandArgs *args = action.args;
    SimTime first = action.time;
    double count = (action.command->lasts ? 2.0 : 1.0) * targets->len * (double)repeat.times;

    if (scenario->actions->len + count > MOST_ACTIONS ||
        (double)repeat.every * (double)repeat.times > (double)TIME_HORIZON / 2)
        return fail_at(error, args->map->place,
                       "the timeline exceeds the limits of %d commands and 20 days", MOST_ACTIONS);
    if (repeat.times > 1 && action.command->lasts && repeat.every <= args->duration)
        return fail_at(error, args->map->place, "it repeats before it has ended; raise \"every\"");

    for (int64_t i = 0; i < repeat.times * targets->len; i++) {
        action.target = g_array_index(targets, PortId, i % targets->len);
        for (int ends = 0; ends <= action.command->lasts; ends++) {
            action.ends = ends;
            action.time = first + i / targets->len * repeat.every + ends * args->duration;
            action.order = scenario->actions->len;
            g_array_append_val(scenario->actions, action);
        }
    }
    return true;
}

static bool
note_rollout(Scenario *scenario, Action action, const Entry *entry, GArray *rollouts,
             GError **error)
{
    const Doc *useless = entry->port != NULL ? entry->port : entry->repeat;

    if (useless != NULL)
        return fail_at(error, useless->key->place, "%s takes no %s", action.command->name,
                       useless->key->text);

    g_autoptr(GArray) hosts = selector_read_hosts(scenario->graph, entry->node, error);
    if (hosts == NULL ||
        !command_check_target(scenario, action.command,
                              (PortId){g_array_index(hosts, uint32_t, 0), GRAPH_NONE},
                              entry->cmd->place, error))
        return false;
    action.order = rollouts->len;
    g_array_append_val(rollouts, ((Rollout){action, g_steal_pointer(&hosts)}));
    return true;
}

static bool
read_entry(Scenario *scenario, Doc *map, GArray *rollouts, GError **error)
{
    const Command *command = command_find(map, "an entry of the timeline", error);
    Entry entry = {0};
    Repeat repeat = {.times = 1};
    CommandArgs args;

    if (command != NULL && (command->flags & ROLLS_OUT))
        doc_fill(map, "node", "*");
    if (command == NULL || !command_read(command, map, timeline_keys, &args, error) ||
        !settings_read(map, timeline_keys, READ_CHANGES, &entry, error) ||
        (entry.repeat != NULL &&
         !settings_read_all(entry.repeat, "repeat", repeat_keys, READ_CHANGES, &repeat, error)))
        return false;

    if (command->flags & ROLLS_OUT)
        return note_rollout(
            scenario, (Action){entry.at, command, scenario_share(scenario, &args, sizeof args)},
            &entry, rollouts, error);

    g_autoptr(GArray) targets = read_targets(scenario, command, &entry, error);
    for (unsigned i = 0; targets != NULL && command->prepare != NULL && i < targets->len; i++)
        if (!command->prepare(scenario, &args, g_array_index(targets, PortId, i), error))
            return false;

    Action action = {entry.at, command, scenario_share(scenario, &args, sizeof args)};
    return targets != NULL && add_actions(scenario, action, targets, repeat, error);
}

static int
compare_actions(const void *a, const void *b)
{
    const Action *first = a;
    const Action *second = b;
    if (first->time != second->time)
        return first->time < second->time ? -1 : 1;
    /* At one instant, commands end before others begin. */
    if (first->ends != second->ends)
        return first->ends ? -1 : 1;
    return first->order < second->order ? -1 : 1;
}

/* Steps count as endings, so that they keep their order and come before what else begins then. */
static bool
add_steps(Scenario *scenario, const Rollout *rollout, GError **error)
{
    Action action = rollout->action;
    CommandArgs args;

    memcpy(&args, action.args, sizeof args);
    args.step = scenario->updates.count;
    if (!rollout_plan(scenario, args.map, &args.rollout, rollout->hosts, action.time, error))
        return false;
    for (; args.step < scenario->updates.count; args.step++) {
        const UpdateStep *step = &scenario->updates.items[args.step];
        if (step->phase == UPDATE_IDLE)
            continue;
        action.time = step->time;
        action.args = scenario_share(scenario, &args, sizeof args);
        action.target = (PortId){step->host, GRAPH_NONE};
        action.ends = true;
        action.order = scenario->actions->len;
        g_array_append_val(scenario->actions, action);
    }
    return true;
}

static void
rollout_clear(void *data)
{
    g_array_unref(((Rollout *)data)->hosts);
}

bool
read_timeline(Scenario *scenario, GError **error)
{
    g_autoptr(GArray) rollouts = g_array_new(FALSE, FALSE, sizeof(Rollout));

    g_array_set_clear_func(rollouts, rollout_clear);
    scenario->actions = g_array_new(FALSE, FALSE, sizeof(Action));
    for (unsigned i = 0; i < doc_length(scenario->top.timeline); i++)
        if (!read_entry(scenario, doc_item(scenario->top.timeline, i), rollouts, error))
            return false;
    g_array_sort(rollouts, compare_actions);
    for (unsigned i = 0; i < rollouts->len; i++)
        if (!add_steps(scenario, &g_array_index(rollouts, Rollout, i), error))
            return false;
    g_array_sort(scenario->actions, compare_actions);
    return true;
}
