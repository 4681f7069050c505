/* Pause episodes: who paused whom.
 *
 * An episode is the pauses that go back to one root port in one priority, with no long gap among
 * them. Its culprits are the connections that crossed the root meanwhile. Its victims never cross
 * the root, yet went through a port that it paused and lost time to pauses. */
#pragma once

#include "sim/results/results.h"

typedef VECTOR(uint32_t) Connections;

typedef struct {
    PauseRoot root; /* `hops` is the farthest that it spread */
    unsigned priority;
    SimTime first;
    SimTime last;
    SimTime paused; /* summed over ports */
    VECTOR(PortId) ports;
    Connections culprits;
    Connections victims;
} Episode;

/* Episode items, by root and then by time. */
GArray *episodes_find(const Results *results);

static inline PortId
episode_root(const Episode *episode)
{
    return (PortId){episode->root.node, episode->root.port};
}

/* The port that a frame leaves by as it crosses the root. */
static inline PortId
episode_crossing(const Results *results, const Episode *episode)
{
    PortId root = episode_root(episode);
    return episode->root.inbound ? graph_peer(results->graph, root) : root;
}
