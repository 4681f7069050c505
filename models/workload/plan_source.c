#include "models/workload/plan_source.h"

#include "models/nic/receiver.h"
#include "models/workload/cordon.h"
#include "models/workload/instance.h"
#include "models/workload/tally.h"

typedef struct {
    CordonedSource base;
    const Workload *workload;
    uint32_t next_start;
    Tally firings;
} PlanSource;

static PlanSource *
source_of(const Host *host)
{
    return (PlanSource *)host->source;
}

/* A gate of its own goes through the agenda too. That bounds recursion, and puts signals that
 * arrive together into an order that does not depend on who sent first. */
static void
plan_on_signal(Host *host, uint32_t id, SimTime now)
{
    agenda_add_timer(&host->node.agenda, now, TIMER_GATE, id);
}

/* The gate may be on any host, or be NO_GATE. */
static void
fire(Host *host, Gate gate, uint32_t iteration, SimTime now)
{
    const Workload *workload = source_of(host)->workload;
    if (gate == NO_GATE)
        return;

    uint32_t owner = workload_gate_host(workload, gate);
    uint32_t id = instance_id(workload, gate, iteration);
    if (owner == host->node.id)
        plan_on_signal(host, id, now);
    else
        host_signal(host, owner, id, now);
}

static void
release(Host *host, uint32_t id, Instance instance, SimTime now)
{
    const Workload *workload = source_of(host)->workload;
    const PlannedMessage *message = &workload->messages.items[instance.gate];
    uint32_t last = workload->chains.items[message->connection].last;
    WorkRequest request = {
        .id = id,
        .connection = message->connection,
        .serial =
            instance.iteration * (workload->messages.items[last].serial + 1) + message->serial,
        .is_last = instance.gate == last && instance_is_last(instance),
        .bytes = message->bytes,
        .stop = message->stop,
    };

    cordon_release(host, &request, now);
}

/* Whether the trigger ends an iteration that another follows. */
static bool
leads_on(Instance trigger)
{
    return !instance_is_last(trigger) &&
           (trigger.gate & ~GATE_TRIGGER) - trigger.loop->triggers.first < trigger.loop->ranks;
}

static void
count_trigger(Host *host, uint32_t id, Instance instance, SimTime now)
{
    PlanSource *source = source_of(host);
    const Trigger *trigger = workload_trigger(source->workload, instance.gate);
    /* A flow file may fire a trigger more often than it needs, and only the first time counts. */
    uint32_t firings = tally_add(&source->firings, id, instance.loop != NULL ? trigger->needs : 0);

    if (trigger->one_by_one && firings <= trigger->targets.count) {
        fire(host, trigger->targets.items[firings - 1], instance.iteration, now);
    } else if (!trigger->one_by_one && firings == trigger->needs) {
        SimTime end = now + (leads_on(instance) ? instance.loop->gap : trigger->delay);
        host->source->busy_until = MAX(host->source->busy_until, end);
        agenda_add_timer(&host->node.agenda, end, TIMER_TRIGGER, id);
    }
}

static void
count_firing(Host *host, uint32_t id, SimTime now)
{
    PlanSource *source = source_of(host);
    Instance instance = instance_of(source->workload, id);

    if (id & GATE_TRIGGER) {
        count_trigger(host, id, instance, now);
        return;
    }

    uint32_t needs = source->workload->messages.items[instance.gate].needs;
    if (tally_add(&source->firings, id, needs) == needs)
        release(host, id, instance, now);
}

static void
fire_targets(Host *host, uint32_t id, SimTime now)
{
    const Workload *workload = source_of(host)->workload;
    Instance instance = instance_of(workload, id);
    bool again = leads_on(instance);
    const Trigger *trigger =
        workload_trigger(workload, again ? instance.gate - instance.loop->ranks : instance.gate);

    for (uint32_t i = 0; i < trigger->targets.count; i++)
        fire(host, trigger->targets.items[i], instance.iteration + again, now);
}

static void
plan_next_start(Host *host)
{
    const PlanSource *source = source_of(host);

    if (source->next_start < source->workload->first_start[host->node.id + 1])
        agenda_add_timer(&host->node.agenda,
                         source->workload->starts.items[source->next_start].time, TIMER_START, 0);
}

static void
plan_start(Host *host)
{
    source_of(host)->next_start = source_of(host)->workload->first_start[host->node.id];
    plan_next_start(host);
}

static void
plan_on_timer(Host *host, TimerKind kind, uint32_t index, SimTime now)
{
    PlanSource *source = source_of(host);

    if (kind == TIMER_START) {
        Gate gate = source->workload->starts.items[source->next_start++].gate;
        count_firing(host, instance_id(source->workload, gate, 0), now);
        plan_next_start(host);
    } else if (kind == TIMER_GATE) {
        count_firing(host, index, now);
    } else {
        fire_targets(host, index, now);
    }
}

static void
plan_on_sent(Host *host, uint32_t id, SimTime now)
{
    const Workload *workload = source_of(host)->workload;
    Instance instance = instance_of(workload, id);

    fire(host, workload->messages.items[instance.gate].when_sent, instance.iteration, now);
}

static void
post_receive(const Workload *workload, const QpTable *qp_table, uint32_t id)
{
    const PlannedMessage *message = &workload->messages.items[instance_of(workload, id).gate];

    receiver_post(qp_receiver(qp_table, message->connection), id, message->bytes);
}

static void
plan_on_received(Host *host, uint32_t id, SimTime now)
{
    const Workload *workload = source_of(host)->workload;
    Instance instance = instance_of(workload, id);
    uint32_t next = instance_next_message(workload, instance);

    fire(host, workload->messages.items[instance.gate].when_received, instance.iteration, now);
    if (next != NO_MESSAGE)
        post_receive(workload, host->qp_table, next);
}

static void
plan_transfer(StateStream *stream, Host *host)
{
    cordon_transfer(stream, &source_of(host)->base);
}

static void
plan_free(Host *host)
{
    PlanSource *source = source_of(host);

    g_free(source->base.held.items);
    tally_clear(&source->firings);
    g_free(source);
}

static const WorkSourceOps plan_source_ops = {
    .start = plan_start,
    .on_timer = plan_on_timer,
    .on_signal = plan_on_signal,
    .on_sent = plan_on_sent,
    .on_received = plan_on_received,
    .transfer = plan_transfer,
    .free = plan_free,
};

WorkSource *
plan_source_new(const Workload *workload)
{
    PlanSource *source = g_new0(PlanSource, 1);

    source->base.base.ops = &plan_source_ops;
    source->workload = workload;
    return &source->base.base;
}

void
plan_source_post_receives(const Workload *workload, const QpTable *qp_table)
{
    for (uint32_t i = 0; i < workload->chains.count; i++)
        post_receive(workload, qp_table, instance_id(workload, workload->chains.items[i].first, 0));
}
