/* A cordon: no message starts to or from one host, while those under way go on.
 *
 * It stands between each host's work source and its NIC, and holds such messages back until it is
 * lifted. It is set and lifted only while all nodes are stopped. */
#pragma once

#include "models/nic/host.h"

typedef struct {
    WorkRequest request;
    SimTime since;
} HeldMessage;

/* What every work source's structure starts with. */
typedef struct {
    WorkSource base;
    bool is_cordoned;
    uint32_t cordoned_host;
    VECTOR(HeldMessage) held;
} CordonedSource;

typedef struct {
    uint64_t messages;
    SimTime time; /* that they waited, in all */
} CordonCost;

/* A source calls this in place of sender_release(). */
void cordon_release(Host *host, const WorkRequest *request, SimTime now);

/* Tells one host's source. */
void cordon_set(Host *host, uint32_t cordoned_host);

/* Starts all that the host has held back, and adds that to the cost. */
void cordon_lift(Host *host, CordonCost *cost, SimTime now);

void cordon_transfer(StateStream *stream, CordonedSource *source);

static inline CordonedSource *
cordon_of(const Host *host)
{
    return (CordonedSource *)host->source;
}
