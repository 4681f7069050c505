/* Writes a graph in other tools' formats. What a format cannot carry is named in `notes`. */
#pragma once

#include "topo/graph.h"

/* Appends the whole file to `out`, and newly allocated sentences to `notes`. It cannot fail. */
typedef void TopologyWriter(const Graph *graph, GString *out, GPtrArray *notes);

/* These two take an InfiniBand graph that has passed topology_check_infiniband(). */
TopologyWriter ibdm_topology_write, ibsim_topology_write;

TopologyWriter dot_topology_write;

/* As the `fabric` and `topology` of a scenario. */
TopologyWriter yaml_topology_write;

/* Refuses a node with more ports than InfiniBand can number. */
bool topology_check_infiniband(const Graph *graph, GError **error);
