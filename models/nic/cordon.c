#include "models/nic/cordon.h"

#include "models/nic/sender.h"

bool
cordon_holds(Host *host, uint32_t message, SimTime now)
{
    const World *world = host->node.world;
    const Connection *connection = workload_connection_of(world->workload, message);

    if (connection->src != world->cordoned_host && connection->dst != world->cordoned_host)
        return false;
    *vector_add(&host->held) = (HeldMessage){message, now};
    return true;
}

void
cordon_lift(Host *host, CordonCost *cost, SimTime now)
{
    for (uint32_t i = 0; i < host->held.count; i++) {
        HeldMessage held = host->held.items[i];
        host->qp_table->messages[held.message].cordoned = now - held.since;
        cost->messages++;
        cost->time = MIN(cost->time + (now - held.since), TIME_HORIZON);
        sender_release(host, held.message, now);
    }
    host->held.count = 0;
}
