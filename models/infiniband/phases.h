/* What the manager's phases ask, and what they make of the answers. */
#pragma once

#include "models/infiniband/manager.h"

/* Queues a request, and returns its MAD to be filled in. */
Mad *manager_ask(Manager *manager, const DirectedRoute *route, PortId subject, unsigned method,
                 unsigned attribute, uint32_t modifier);

/* discovery.c */
void discovery_begin(Manager *manager);
void discovery_hear(Manager *manager, const Request *request, const Mad *answer);
void subnet_view_clear(SubnetView *view);

/* The node with that GUID, or GRAPH_NONE. */
uint32_t subnet_view_find(const SubnetView *view, uint64_t guid);

/* configuration.c: each queues the requests of one phase. */
void configure_poll(Manager *manager);
void configure_lids(Manager *manager);
void configure_halt(Manager *manager);
void configure_tables(Manager *manager);
void configure_states(Manager *manager, PortState state);
