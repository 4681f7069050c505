#include "sim/engine/part.h"

#include "models/core/prefetch.h"

enum {
    NEAR_WINDOWS = 8, /* a frame that is due later than this is put aside */
    PORTS_BEYOND_CACHE = 2048,
};

void
part_init(Part *part, const PartShared *setting)
{
    *part = (Part){
        .setting = *setting,
        .order = random_stream(setting->windows.shuffle_seed, 0, RANDOM_NODE_ORDER),
        .prefetches = setting->network->scenario->graph->port_total >= PORTS_BEYOND_CACHE,
    };
    for (SideNodes *side = part->sides; side < part->sides + WINDOW_SIDES; side++)
        timer_wheel_init(&side->wheel, setting->network->node_count, setting->windows.longest);
}

void
part_clear(Part *part)
{
    proxy_set_clear(&part->proxies);
    sorter_clear(&part->sorter);
    g_free(part->due.items);
    for (SideNodes *side = part->sides; side < part->sides + WINDOW_SIDES; side++) {
        g_free(side->active.items);
        timer_wheel_clear(&side->wheel);
    }
}

void
part_adopt(Part *part, uint32_t node, ProxySet *proxies)
{
    mailbox_assign(&part->setting.network->world.mailboxes[node],
                   &part->sides[part->setting.windows.side_of[node]].active, proxies);
}

static SimTime
first_due(const SideNodes *side, const Mailbox *mailboxes)
{
    SimTime next = side->wheel.next;

    for (uint32_t i = 0; i < side->active.count; i++)
        next = MIN(next, mailboxes[side->active.items[i]].due);
    return next;
}

NextDue
part_next_due(const Part *part)
{
    const Mailbox *mailboxes = part->setting.network->world.mailboxes;
    return (NextDue){
        {first_due(&part->sides[0], mailboxes), first_due(&part->sides[1], mailboxes)}};
}

/* Stops at each time at which a sample is due. */
static void
run_sampled(Series *series, Node *node, Arrivals arrivals, SimTime until)
{
    for (;;) {
        SimTime first = agenda_next(&node->agenda);
        if (arrivals.count > 0)
            first = MIN(first, arrivals_at(arrivals, 0)->time);
        if (first >= until)
            return;

        series_catch_up(series, node, first);
        SimTime stop = MIN(until, node->sample_at);
        Arrivals some = arrivals;
        while (some.count > 0 && arrivals_at(some, some.count - 1)->time >= stop)
            some.count--;
        node->ops->run(node, some, stop);
        arrivals.keys += some.count;
        arrivals.count -= some.count;
    }
}

static inline void
run_node(Part *part, Mailbox *mailbox, SimTime from, SimTime until, SimTime far)
{
    Node *node = part->setting.network->nodes[mailbox->node];
    Arrivals arrivals = arrivals_take(&part->sorter, node, mailbox, from, until, far);

    part->work += arrivals.count;
    if (G_LIKELY(node->sample_at >= until))
        node->ops->run(node, arrivals, until);
    else
        run_sampled(part->setting.series, node, arrivals, until);
    arrivals_discard(&part->sorter, mailbox);
    mailbox->due = MIN(mailbox->due, agenda_next(&node->agenda));
}

static void
find_due(Part *part, SideNodes *side, SimTime until)
{
    Mailbox *mailboxes = part->setting.network->world.mailboxes;
    const NodeIds *active = &side->active;

    if (side->wheel.next < until)
        timer_wheel_wake(&side->wheel, mailboxes, until);
    vector_reserve(&part->due, active->count);
    part->due.count = 0;
    for (uint32_t i = 0; i < active->count; i++) {
        part->due.items[part->due.count] = active->items[i];
        part->due.count += mailboxes[active->items[i]].due < until;
    }
    if (part->setting.windows.shuffle_seed != 0)
        random_shuffle(&part->order, part->due.items, part->due.count);
    part->work += active->count + 1;
}

static void
run_due(Part *part, SimTime from, SimTime until, SimTime far)
{
    Node *const *nodes = part->setting.network->nodes;
    Mailbox *mailboxes = part->setting.network->world.mailboxes;
    const uint32_t *due = part->due.items;
    int64_t count = part->due.count;
    bool prefetches = part->prefetches;

    for (int64_t i = prefetches ? -PREFETCH_STEPS : 0; i < count; i++) {
        if (prefetches && i + 3 < count)
            prefetch_first(nodes[due[i + 3]], &mailboxes[due[i + 3]]);
        if (prefetches && i + 2 >= 0 && i + 2 < count)
            prefetch_second(nodes[due[i + 2]], &mailboxes[due[i + 2]]);
        if (prefetches && i + 1 >= 0 && i + 1 < count)
            prefetch_third(nodes[due[i + 1]], &mailboxes[due[i + 1]], until);
        if (i >= 0)
            run_node(part, &mailboxes[due[i]], from, until, far);
    }
}

/* Moves the nodes that are not due before `soon` to the timer wheel. Returns what first_due() then
 * does. */
static SimTime
review_active(SideNodes *side, Mailbox *mailboxes, SimTime now, SimTime soon)
{
    NodeIds *active = &side->active;
    SimTime next = TIME_NEVER;
    uint32_t kept = 0;

    for (uint32_t i = 0; i < active->count; i++) {
        Mailbox *mailbox = &mailboxes[active->items[i]];
        next = MIN(next, mailbox->due);
        if (mailbox->due < soon)
            active->items[kept++] = mailbox->node;
        else
            timer_wheel_add(&side->wheel, mailbox, now);
    }
    active->count = kept;
    return MIN(next, side->wheel.next);
}

NextDue
part_run_window(Part *part, Window window)
{
    SideNodes *side = &part->sides[window.side];
    Mailbox *mailboxes = part->setting.network->world.mailboxes;
    SimTime longest = part->setting.windows.longest;
    NextDue next_due;

    find_due(part, side, window.until);
    run_due(part, window.from, window.until, window.until + NEAR_WINDOWS * longest);
    next_due.next[window.side] =
        review_active(side, mailboxes, window.until, window.until + 2 * longest);
    next_due.next[!window.side] = first_due(&part->sides[!window.side], mailboxes);
    return next_due;
}
