/* Up/down routing: switches are ordered by a search from a root, and no path goes up after down.
 *
 * Each part has one root. Every other switch then has a way up to it, and it has a way down to
 * every switch, so the tables are complete on any graph. The root is a switch with hosts: seen
 * from a leaf, all the shortest paths of a fat tree are allowed, while a root at the top would
 * leave the other top switches idle. */
#include "topo/routing/engines.h"
#include "topo/routing/ways.h"

static uint64_t
total_distance(Ways *ways, uint32_t from)
{
    uint64_t total = 0;

    ways_find(ways, from);
    for (uint32_t i = 0; i < ways->count; i++)
        total += ways->distance[ways->order[i]];
    return total;
}

/* The most central switch with hosts, which in a damaged tree is one that has lost no way up. */
static uint32_t
choose_root(Ways *ways, uint32_t part)
{
    uint32_t root = part;
    uint64_t least = UINT64_MAX;

    for (uint32_t i = part; i < ways->map->switch_count; i++) {
        const MappedSwitch *candidate = &ways->map->switches[i];
        if (candidate->part != part || candidate->host_count == 0)
            continue;
        uint64_t total = total_distance(ways, i);
        if (total < least) {
            least = total;
            root = i;
        }
    }
    return root;
}

Lfts *
updn_route(SwitchMap *map, const Lfts *previous, GError **error)
{
    g_autoptr(Ways) ways = ways_new(map, NULL);
    g_autofree uint32_t *height = switch_map_blank(map);

    for (uint32_t part = 0; part < map->switch_count; part++) {
        if (map->switches[part].part != part)
            continue;
        ways_find(ways, choose_root(ways, part));
        for (uint32_t i = 0; i < ways->count; i++)
            height[ways->order[i]] = ways->count - i;
    }
    return minhop_route_within(map, height, previous, error);
}
