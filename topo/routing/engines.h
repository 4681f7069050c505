/* What the routing engines share. Only files of this folder include it.
 *
 * An engine first decides whether the graph suits it, then calls lfts_assign(), then fills in how
 * each switch reaches the LIDs of the others. */
#pragma once

#include "topo/routing/lfts.h"
#include "topo/routing/switch_map.h"

enum {
    LMC_MOST = 7,
};

/* Returns new tables, or NULL with an error if the graph does not suit the engine. Ports keep the
 * LIDs of `previous`, which may be NULL. An engine may reorder the map's trunks. */
typedef Lfts *RoutingFunction(SwitchMap *map, const Lfts *previous, GError **error);

RoutingFunction minhop_route, updn_route, ftree_route, mlid_route;

/* No LIDs and no tables yet. Fails if a port's number does not fit in a table. */
Lfts *lfts_new(const Graph *graph, GError **error);

/* Makes empty tables that reach `top_lid`. */
void lfts_add_tables(Lfts *lfts);

/* Gives out LIDs, and makes tables in which a switch knows only itself and its own end ports. The
 * LMC of `previous` overrides `lmc`. */
Lfts *lfts_assign(const SwitchMap *map, unsigned lmc, const Lfts *previous, GError **error);

/* Routes along the shortest ways that `height` allows (see ways.h), evening out the load. */
Lfts *minhop_route_within(const SwitchMap *map, const uint32_t *height, const Lfts *previous,
                          GError **error);

/* What a source adds to a destination's base LID. */
unsigned mlid_offset(const Lfts *lfts, uint16_t src_lid, uint16_t dst_lid);

static inline uint16_t
lfts_lid(const Lfts *lfts, PortId port)
{
    return lfts->lids[port.node][port.port];
}
