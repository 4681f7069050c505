#include "models/workload/instance.h"

static const GateSpan *
span_of(const JobLoop *loop, uint32_t gate_or_id)
{
    return gate_or_id & GATE_TRIGGER ? &loop->triggers : &loop->messages;
}

/* The last loop that starts at or before a gate or an id, or NULL. */
static const JobLoop *
loop_before(const Workload *workload, uint32_t number, bool is_id)
{
    uint32_t low = 0;

    for (uint32_t high = workload->loops.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const GateSpan *span = span_of(&workload->loops.items[middle], number);
        if ((is_id ? span->first_id : span->first) <= (number & ~GATE_TRIGGER))
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? &workload->loops.items[low - 1] : NULL;
}

uint32_t
instance_id(const Workload *workload, Gate gate, uint32_t iteration)
{
    const JobLoop *loop = loop_before(workload, gate, false);
    if (loop == NULL)
        return gate;

    const GateSpan *span = span_of(loop, gate);
    bool is_inside = (gate & ~GATE_TRIGGER) - span->first < span->count;
    return gate + (span->first_id - span->first) +
           span->count * (is_inside ? iteration : loop->iterations - 1);
}

Instance
instance_of(const Workload *workload, uint32_t id)
{
    const JobLoop *loop = loop_before(workload, id, true);
    if (loop == NULL)
        return (Instance){id};

    const GateSpan *span = span_of(loop, id);
    uint32_t iteration = ((id & ~GATE_TRIGGER) - span->first_id) / span->count;
    Gate gate =
        id - (span->first_id - span->first) - span->count * MIN(iteration, loop->iterations - 1);
    return iteration < loop->iterations ? (Instance){gate, iteration, loop} : (Instance){gate};
}

uint32_t
instance_message_count(const Workload *workload)
{
    return instance_id(workload, workload->messages.count, 0);
}

uint32_t
instance_trigger_count(const Workload *workload)
{
    return instance_id(workload, GATE_TRIGGER | workload->triggers.count, 0) & ~GATE_TRIGGER;
}

static uint32_t
iterations_of(const Workload *workload, const Chain *chain)
{
    const JobLoop *loop = instance_of(workload, instance_id(workload, chain->first, 0)).loop;
    return loop != NULL ? loop->iterations : 1;
}

uint32_t
instance_message_at(const Workload *workload, uint32_t connection, uint32_t serial)
{
    const PlannedMessage *messages = workload->messages.items;
    const Chain *chain = &workload->chains.items[connection];
    uint32_t count = messages[chain->last].serial + 1;
    uint32_t message = chain->first;

    while (messages[message].serial < serial % count)
        message = messages[message].next;
    return instance_id(workload, message, serial / count);
}

uint32_t
instance_next_message(const Workload *workload, Instance message)
{
    const PlannedMessage *planned = &workload->messages.items[message.gate];

    if (planned->next != NO_MESSAGE)
        return instance_id(workload, planned->next, message.iteration);
    if (instance_is_last(message))
        return NO_MESSAGE;
    return instance_id(workload, workload->chains.items[planned->connection].first,
                       message.iteration + 1);
}

uint32_t
instance_connection_messages(const Workload *workload, uint32_t connection)
{
    const Chain *chain = &workload->chains.items[connection];
    return (workload->messages.items[chain->last].serial + 1) * iterations_of(workload, chain);
}

double
instance_connection_bytes(const Workload *workload, uint32_t connection)
{
    const Chain *chain = &workload->chains.items[connection];
    double bytes = 0;

    for (uint32_t i = chain->first; i != NO_MESSAGE; i = workload->messages.items[i].next)
        bytes += (double)workload->messages.items[i].bytes;
    return bytes * iterations_of(workload, chain);
}

PacketPlace
instance_locate_packet(const Workload *workload, uint32_t connection, uint32_t psn)
{
    const FlowProfile *profile = workload->connections.items[connection].profile;
    const Chain *chain = &workload->chains.items[connection];
    const PlannedMessage *message = &workload->messages.items[chain->first];
    const PlannedMessage *last = &workload->messages.items[chain->last];
    uint32_t iteration = MIN(psn / chain->packets, iterations_of(workload, chain) - 1);
    int64_t packet = psn - iteration * chain->packets;

    for (; message != last && packet >= message_packets(profile, message->bytes);
         message = &workload->messages.items[message->next])
        packet -= message_packets(profile, message->bytes);

    bool is_beyond = packet >= message_packets(profile, message->bytes);
    return (PacketPlace){
        iteration * (last->serial + 1) + message->serial + is_beyond, message->bytes,
        is_beyond ? 0 : message_payload(profile, message->bytes, (uint32_t)packet)};
}
