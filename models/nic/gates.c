#include "models/nic/gates.h"

#include "models/nic/sender.h"

/* A local gate goes through the agenda too. That bounds recursion, and puts signals that arrive
 * together into an order that does not depend on who sent first. */
void
gates_fire(Host *host, Gate gate, SimTime now)
{
    const World *world = host->node.world;
    if (gate == NO_GATE)
        return;

    uint32_t owner = workload_gate_host(world->workload, gate);
    if (owner == host->node.id)
        agenda_add_timer(&host->node.agenda, now, TIMER_GATE, gate);
    else
        mailbox_post(mailbox_toward(&world->mailboxes[host->node.id], &world->mailboxes[owner]),
                     &(Packet){.kind = PACKET_SIGNAL, .gate = gate}, now + world->signal_delay, 0);
}

bool
gates_are_pending(const Host *host)
{
    const Heap *timers = &host->node.agenda.timers;

    for (uint32_t i = 0; i < timers->count; i++) {
        TimerKind kind = (TimerKind)(timers->items[i].tag >> 32);
        if (kind == TIMER_START || kind == TIMER_GATE || kind == TIMER_TRIGGER)
            return true;
    }
    return false;
}

void
gates_plan_start(Host *host)
{
    const Workload *workload = host->node.world->workload;

    if (host->next_start < workload->first_start[host->node.id + 1])
        agenda_add_timer(&host->node.agenda, workload->starts.items[host->next_start].time,
                         TIMER_START, 0);
}

void
gates_start_due(Host *host, SimTime now)
{
    Gate gate = host->node.world->workload->starts.items[host->next_start++].gate;

    gates_count_firing(host, gate, now);
    gates_plan_start(host);
}

void
gates_count_firing(Host *host, Gate gate, SimTime now)
{
    const Workload *workload = host->node.world->workload;

    if (!(gate & GATE_TRIGGER)) {
        if (++host->qp_table->messages[gate].fired == workload->messages.items[gate].needs)
            sender_release(host, gate, now);
        return;
    }

    const Trigger *trigger = workload_trigger(workload, gate);
    uint32_t firings = ++host->qp_table->trigger_firings[gate & ~GATE_TRIGGER];
    if (trigger->one_by_one && firings <= trigger->targets.count) {
        gates_fire(host, trigger->targets.items[firings - 1], now);
    } else if (!trigger->one_by_one && firings == trigger->needs) {
        host->busy_until = MAX(host->busy_until, now + trigger->delay);
        agenda_add_timer(&host->node.agenda, now + trigger->delay, TIMER_TRIGGER, gate);
    }
}

void
gates_fire_targets(Host *host, Gate trigger, SimTime now)
{
    const Trigger *spec = workload_trigger(host->node.world->workload, trigger);

    for (uint32_t i = 0; i < spec->targets.count; i++)
        gates_fire(host, spec->targets.items[i], now);
}
