/* What happened at certain times: pause episodes, a deadlock, links going down, first drops. */
#include "sim/report/parts.h"

#include "sim/results/episodes.h"
#include "sim/results/flow_text.h"

enum {
    MOST_EPISODES = 100,
    ALL_EPISODE_PORTS = 40000,
    MOST_EVENTS = 4000,
};

static void
json_write_port_name(GString *out, const Results *results, PortId port)
{
    g_autofree char *name = g_strdup_printf("%s:%u", PORT_NAME(results, port));
    json_write_text(out, name);
}

static void
json_write_connections(GString *out, const Focus *focus, const uint32_t *connections, size_t count)
{
    g_autofree char *label = connections_label(focus->results->scenario, connections, count);
    json_write_name(out, label);
}

static void
write_episode(GString *out, const Focus *focus, const Episode *episode, uint32_t *ports_left)
{
    json_write_open(out, NULL, '[');
    json_write_port_name(out, focus->results, episode_root(episode));
    json_write_int(out, focus_port(focus, episode_root(episode)));
    json_write_int(out, episode->priority);
    json_write_time(out, episode->first);
    json_write_time(out, episode->last);
    json_write_time(out, episode->paused);
    json_write_int(out, episode->root.hops);
    json_write_connections(out, focus, episode->culprits.items, episode->culprits.count);
    json_write_connections(out, focus, episode->victims.items, episode->victims.count);
    json_write_int(out, episode->ports.count);
    json_write_open(out, NULL, '[');
    for (uint32_t i = 0; i < episode->ports.count && *ports_left != 0; i++) {
        int32_t port = focus_port(focus, episode->ports.items[i]);
        if (port == LEFT_OUT)
            continue;
        json_write_int(out, port);
        --*ports_left;
    }
    json_write_close(out, ']');
    json_write_close(out, ']');
}

static void
write_episodes(GString *out, const Focus *focus)
{
    const GArray *episodes = focus->results->episodes;
    uint32_t ports_left = ALL_EPISODE_PORTS;
    g_auto(Ranking) worst = {0};

    for (unsigned i = 0; i < episodes->len; i++)
        ranking_add(&worst, i, (double)g_array_index(episodes, Episode, i).paused);
    ranking_keep(&worst, MOST_EPISODES);
    json_write_member(out, "episodeCount", int, episodes->len);
    json_write_table(
        out, "episodes",
        "rootName,root,priority,start,end,paused,hops,culprits,victims,portCount,ports");
    for (uint32_t i = 0; i < worst.count; i++)
        write_episode(out, focus, &g_array_index(episodes, Episode, worst.items[i].id),
                      &ports_left);
    json_write_table_end(out);
}

static void
write_deadlock(GString *out, const Focus *focus)
{
    const Deadlock *deadlock = focus_deadlock(focus);

    json_write_key(out, "deadlock");
    if (deadlock == NULL) {
        json_write_null(out);
        return;
    }
    json_write_open(out, NULL, '{');
    json_write_member(out, "formed", time, deadlock->formed);
    json_write_member(out, "priority", int, deadlock->priority);
    json_write_open(out, "ports", '[');
    for (unsigned i = 0; i < deadlock->ports->len; i++)
        if (focus_port(focus, g_array_index(deadlock->ports, PortId, i)) != LEFT_OUT)
            json_write_int(out, focus_port(focus, g_array_index(deadlock->ports, PortId, i)));
    json_write_close(out, ']');
    json_write_close(out, '}');
}

typedef struct {
    uint32_t node;
    const Event *event;
} Noted;

typedef VECTOR(Noted) Notes;

/* The rare kinds, and each port's first drop of each cause. */
static void
note_events(const NodeRow *node, uint32_t id, Notes *notes)
{
    g_autofree uint32_t *causes_seen = g_new0(uint32_t, node->port_count);

    for (uint32_t i = 0; i < node->journal->events.count; i++) {
        const Event *event = &node->journal->events.items[i];
        if (event->kind == EVENT_DROP && !(causes_seen[event->port] >> event->detail & 1))
            causes_seen[event->port] |= 1U << event->detail;
        else if (event->kind < EVENT_FLOW_FAILED)
            continue;
        *vector_add(notes) = (Noted){id, event};
    }
}

static void
write_rare_events(GString *out, const Focus *focus)
{
    g_auto(Ranking) earliest = {0};
    Notes notes = {0};

    for (uint32_t id = 0; id < focus->results->graph->node_count; id++)
        note_events(&focus->results->nodes[id], id, &notes);
    for (uint32_t i = 0; i < notes.count; i++)
        ranking_add(&earliest, i, -(double)notes.items[i].event->time);
    ranking_keep(&earliest, MOST_EVENTS);

    json_write_member(out, "eventCount", int, notes.count);
    json_write_table(out, "events", "time,portName,port,kind,cause");
    for (uint32_t i = 0; i < earliest.count; i++) {
        const Event *event = notes.items[earliest.items[i].id].event;
        PortId port = {notes.items[earliest.items[i].id].node, event->port};
        json_write_open(out, NULL, '[');
        json_write_time(out, event->time);
        json_write_port_name(out, focus->results, port);
        json_write_int(out, focus_port(focus, port));
        json_write_text(out, event_kind_names[event->kind]);
        json_write_text(out, event->kind == EVENT_DROP ? drop_cause_names[event->detail] : NULL);
        json_write_close(out, ']');
    }
    json_write_table_end(out);
    g_free(notes.items);
}

void
report_incidents(GString *out, const Focus *focus)
{
    write_episodes(out, focus);
    write_deadlock(out, focus);
    write_rare_events(out, focus);
}
