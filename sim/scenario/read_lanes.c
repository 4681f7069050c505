/* The `lanes` section of a switch or a host. */
#include "sim/scenario/infiniband.h"

#include "models/infiniband/credits.h"
#include "sim/document/values.h"

#include <string.h>

typedef struct {
    LaneConfig lanes;
    Doc *sl_to_vl;
    Doc *high;
    Doc *low;
} LaneSettings;

/* clang-format off */
#define AT(field) offsetof(LaneSettings, field)
const Setting lane_keys[] = {
    {"buffer", SETTING_SIZE, AT(lanes.buffer_bytes), "auto",
     "A port's receive buffer for each lane. `auto` covers the link's round trip, within 64KiB and "
     "the 128KiB that credits can advertise.", ALLOW_AUTO, .min = 4160, .max = 1 << 30},
    {"sl_to_vl", SETTING_TREE, AT(sl_to_vl), "[0..7, 0..7]",
     "The lane of each of the 16 service levels as it leaves the port: 0 to 7, or 15 to drop."},
    {"high", SETTING_TREE, AT(high), "[]",
     "The high-priority table: up to 64 of `[LANE, WEIGHT]`, with weights in blocks of 64 bytes."},
    {"low", SETTING_TREE, AT(low),
     "[[0, 64], [1, 64], [2, 64], [3, 64], [4, 64], [5, 64], [6, 64], [7, 64]]",
     "The low-priority table."},
    {"high_limit", SETTING_COUNT, AT(lanes.high_limit), "0",
     "The high table sends this many times 4096 bytes for each packet of the low one; 0 is one "
     "packet, and 255 no limit.", .max = HIGH_LIMIT_NONE},
    {NULL},
};
/* clang-format on */

static bool
read_map(Doc *value, LaneConfig *lanes, GError **error)
{
    g_autoptr(GArray) items =
        value_read_numbers(value, "lane", LANE_DROP, 4 * SERVICE_LEVELS, error);

    if (items == NULL)
        return false;
    if (items->len != SERVICE_LEVELS)
        return fail_at(error, value->place, "sl_to_vl needs 16 lanes, not %u", items->len);
    for (unsigned sl = 0; sl < SERVICE_LEVELS; sl++) {
        lanes->sl_to_vl[sl] = (uint8_t)g_array_index(items, int64_t, sl);
        if (lanes->sl_to_vl[sl] >= PRIORITIES && lanes->sl_to_vl[sl] != LANE_DROP)
            return fail_at(error, value->place, "there is no lane %u; use 0 to 7, or 15 to drop",
                           lanes->sl_to_vl[sl]);
    }
    return true;
}

static bool
read_table(Doc *value, ArbitrationTable *table, GError **error)
{
    memset(table, 0, sizeof *table);
    if (doc_length(value) > ARBITRATION_ENTRIES)
        return fail_at(error, value->place, "a table has at most %d entries", ARBITRATION_ENTRIES);

    for (; table->count < doc_length(value); table->count++) {
        Doc *entry = doc_item(value, table->count);
        g_autoptr(GArray) pair = value_read_numbers(entry, "lane or weight", UINT8_MAX, 4, error);
        if (pair == NULL)
            return false;
        if (entry->count != 2 || pair->len != 2 || g_array_index(pair, int64_t, 0) >= PRIORITIES)
            return fail_at(error, entry->place,
                           "an entry is [LANE, WEIGHT], with a lane from 0 to 7");
        table->lanes[table->count] = (uint8_t)g_array_index(pair, int64_t, 0);
        table->weights[table->count] = (uint8_t)g_array_index(pair, int64_t, 1);
    }
    return true;
}

bool
read_lanes(Scenario *scenario, Doc *map, PortConfig *config, GError **error)
{
    LaneSettings settings;

    memset(&settings, 0, sizeof settings);
    if (config->lanes != NULL)
        memcpy(&settings.lanes, config->lanes, sizeof settings.lanes);
    if (!settings_read_all(map, "lanes", lane_keys,
                           config->lanes == NULL ? READ_AND_FILL : READ_CHANGES, &settings,
                           error) ||
        (settings.sl_to_vl != NULL && !read_map(settings.sl_to_vl, &settings.lanes, error)) ||
        (settings.high != NULL && !read_table(settings.high, &settings.lanes.high, error)) ||
        (settings.low != NULL && !read_table(settings.low, &settings.lanes.low, error)))
        return false;
    config->lanes = scenario_share(scenario, &settings.lanes, sizeof settings.lanes);
    return true;
}
