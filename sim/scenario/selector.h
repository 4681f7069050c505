/* Nodes and ports by name, range or glob: `h0`, `h1..h8`, `leaf*`, `s0:8`, `s0:0..3`, `spine*:*`.
 *
 * Several go in a list, or in one string with commas. The result keeps their order. A part that
 * matches nothing is an error. */
#pragma once

#include "sim/document/doc.h"
#include "topo/graph.h"

/* Appends PortId items; a whole node has the port GRAPH_NONE. Only ports with a cable match. */
bool selector_add(const Graph *graph, const char *text, Place place, GArray *found, GError **error);
GArray *selector_read(const Graph *graph, Doc *selector, GError **error);

/* Replaces each whole node by its ports, and leaves out repeats. */
GArray *selector_to_ports(const Graph *graph, const GArray *found);

/* Returns the indices of hosts, as uint32_t. A glob passes over switches. */
GArray *selector_read_hosts(const Graph *graph, Doc *selector, GError **error);

/* One node by its exact name, or GRAPH_NONE with a suggestion. */
uint32_t selector_find_node(const Graph *graph, const char *name, Place place, GError **error);
bool selector_check_port(const Graph *graph, PortId port, Place place, GError **error);

/* Calls `visit` with each name of a range such as h1..h8 in order, or once with the text itself if
 * it is no range. The name lasts only during the call. If `visit` sets the error and returns false,
 * so does this, at once. */
bool selector_each_name(const char *text, Place place,
                        bool (*visit)(const char *name, Place place, void *data, GError **error),
                        void *data, GError **error);
