#include "sim/scenario/qos_keys.h"

#include "sim/document/settings.h"
#include "sim/document/values.h"

typedef struct {
    int64_t trust;
    Doc *dscp_map;
    Doc *pcp_map;
} QosKeys;

/* clang-format off */
const Setting qos_keys[] = {
    {"trust", SETTING_CHOICE, offsetof(QosKeys, trust), NULL,
     "What decides a frame's priority. The default, `auto`, is its PCP if it is tagged, and else "
     "its DSCP.", .choices = WORDS("auto", "dscp", "pcp")},
    {"dscp_to_prio", SETTING_TREE, offsetof(QosKeys, dscp_map), NULL,
     "Changes to the map from DSCP to priority, such as `{26: 3, 40..47: 5}`. It starts as DSCP / 8."},
    {"pcp_to_prio", SETTING_TREE, offsetof(QosKeys, pcp_map), NULL,
     "Likewise from PCP, which starts as the priority itself."},
    {NULL},
};
/* clang-format on */

static bool
read_priority(Doc *value, uint8_t *priority, GError **error)
{
    int64_t number = 0;
    bool read = value_read(value, &(Setting){"priority", SETTING_COUNT, .max = PRIORITIES - 1},
                           &number, error);

    *priority = (uint8_t)number;
    return read;
}

bool
priority_map_read(Doc *value, const char *what, uint8_t *table, unsigned size, GError **error)
{
    if (value->kind != DOC_MAP && (value->kind != DOC_LIST || value->count != size))
        return fail_at(error, value->place,
                       "%s must be a mapping from %s to priority, such as {2: 3}, or a list of %u",
                       value->key->text, what, size);

    for (unsigned i = 0; i < value->count; i++) {
        if (value->kind == DOC_LIST) {
            if (!read_priority(value->items[i], &table[i], error))
                return false;
            continue;
        }
        g_autoptr(GArray) keys =
            value_read_numbers(value->items[i]->key, what, size - 1, size, error);
        if (keys == NULL)
            return false;
        for (unsigned k = 0; k < keys->len; k++)
            if (!read_priority(value->items[i], &table[g_array_index(keys, int64_t, k)], error))
                return false;
    }
    return true;
}

bool
qos_read(Scenario *scenario, Doc *map, const QosMap **qos, GError **error)
{
    QosMap changed = *qos != NULL ? **qos : qos_default;
    QosKeys keys = {changed.trust};

    if (settings_first_given(map, qos_keys) == NULL)
        return true;
    if (!settings_read(map, qos_keys, READ_CHANGES, &keys, error) ||
        (keys.dscp_map != NULL &&
         !priority_map_read(keys.dscp_map, "DSCP", changed.dscp_to_class, DSCP_VALUES, error)) ||
        (keys.pcp_map != NULL &&
         !priority_map_read(keys.pcp_map, "PCP", changed.pcp_to_class, PRIORITIES, error)))
        return false;
    changed.trust = (uint8_t)keys.trust;
    *qos = scenario_share(scenario, &changed, sizeof changed);
    scenario->inspects = true;
    return true;
}
