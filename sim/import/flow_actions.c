/* The actions of a flow rule. */
#include "sim/import/flow_config.h"

#include <string.h>

#define ACTION_PREFIX "RTE_FLOW_ACTION_TYPE_"

typedef enum {
    ACTION_DROP,
    ACTION_VF,
    ACTION_PF,
    ACTION_TO_POD,
    ACTION_QUEUE,
    ACTION_MARK,
    ACTION_COUNT,
    ACTION_PASSTHRU,
    ACTION_SET_DSCP,
    ACTION_SET_PCP,
    ACTION_END,
    ACTION_KINDS,
} ActionKind;

#define KEYS(...)                                                                                  \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }

static const struct {
    const char *name;
    const char *keys[4]; /* of its conf */
    int64_t max;         /* of the first key, if that is a number that must be given */
    const char *alias;
} actions[ACTION_KINDS] = {
    [ACTION_DROP] = {"DROP"},
    [ACTION_VF] = {"VF", KEYS("id", "original", "reserved"), 255},
    [ACTION_PF] = {"PF"},
    [ACTION_TO_POD] = {"to-pod-interface", KEYS("podInterface")},
    [ACTION_QUEUE] = {"QUEUE", KEYS("index"), UINT16_MAX},
    [ACTION_MARK] = {"MARK", KEYS("id"), UINT32_MAX},
    [ACTION_COUNT] = {"COUNT", KEYS("id")},
    [ACTION_PASSTHRU] = {"PASSTHRU"},
    [ACTION_SET_DSCP] = {"SET_IPV4_DSCP", KEYS("dscp"), 63, "set-dscp"},
    [ACTION_SET_PCP] = {"OF_SET_VLAN_PCP", KEYS("vlan_pcp"), 7, "set-pcp"},
    [ACTION_END] = {"END"},
};

enum {
    TO_A_FUNCTION = 1 << ACTION_VF | 1 << ACTION_PF | 1 << ACTION_TO_POD,
    STEERING = TO_A_FUNCTION | 1 << ACTION_QUEUE,
};

typedef struct {
    ConfiguredRule *configured;
    GString *text;
    unsigned seen; /* a mask of ActionKind */
} Reader;

static bool
find_action(const Doc *entry, ActionKind *kind, GError **error)
{
    const char *type = flow_type_of(entry, "an action", ACTION_PREFIX, error);
    g_autoptr(GString) known = g_string_new(NULL);

    if (type == NULL)
        return false;
    for (*kind = 0; *kind < ACTION_KINDS; (*kind)++) {
        const char *alias = actions[*kind].alias;
        if (g_ascii_strcasecmp(type, actions[*kind].name) == 0 ||
            (alias != NULL && g_ascii_strcasecmp(type, alias) == 0))
            return true;
        g_string_append_printf(known, "%s%s", *kind > 0 ? ", " : "", actions[*kind].name);
    }

    const Doc *written = manifest_get(entry, "type");
    return fail_at(error, written->place, "the action %s is not supported; the actions are %s",
                   written->text, known->str);
}

/* The actions that cannot stand in one rule with this one. */
static unsigned
rivals_of(ActionKind kind)
{
    unsigned rivals = 1U << kind | 1U << ACTION_END;

    if (kind == ACTION_DROP)
        rivals |= STEERING | 1U << ACTION_PASSTHRU;
    if ((STEERING | 1U << ACTION_PASSTHRU) >> kind & 1)
        rivals |= 1U << ACTION_DROP;
    return rivals | (TO_A_FUNCTION >> kind & 1 ? TO_A_FUNCTION : 0);
}

static bool
check_company(const Reader *reader, ActionKind kind, Place place, GError **error)
{
    unsigned clash = reader->seen & rivals_of(kind);

    if (clash != 0)
        return fail_at(error, place, "%s cannot follow %s in one rule", actions[kind].name,
                       actions[__builtin_ctz(clash)].name);
    if (reader->configured->rule->egress && ((STEERING | 1U << ACTION_MARK) >> kind & 1))
        return fail_at(error, place, "%s is for frames that come in; remove egress from attr",
                       actions[kind].name);
    return kind != ACTION_TO_POD || reader->configured->of_cluster ||
           fail_at(error, place, "to-pod-interface needs a ClusterFlowConfig; here use VF");
}

/* The operator's sample has `interface`, where its manual has `conf: {podInterface}`. */
static bool
read_pod_interface(Reader *reader, const Doc *entry, GError **error)
{
    const char *beside = NULL;
    const char **name = &reader->configured->pod_interface;

    if (!manifest_text(entry, "interface", &beside, error) ||
        !manifest_text(manifest_get(entry, "conf"), "podInterface", name, error))
        return false;
    if ((*name == NULL) == (beside == NULL))
        return fail_at(error, entry->place,
                       "to-pod-interface needs one interface, as in conf: {podInterface: net1}");
    *name = *name != NULL ? *name : beside;
    g_string_append_printf(reader->text, " %s", *name);
    return true;
}

static bool
read_argument(Reader *reader, const Doc *entry, ActionKind kind, int64_t *value, GError **error)
{
    const Doc *conf = manifest_get(entry, "conf");
    const char *key = actions[kind].keys[0];
    int64_t original = 0;

    if (!manifest_number(conf, "original", 0, 1, &original, error))
        return false;
    if (original != 0)
        return fail_at(error, manifest_get(conf, "original")->place,
                       "original: 1 is not modelled; name the function by its id");
    if (manifest_get(conf, key) == NULL)
        return fail_at(error, entry->place, "%s needs conf: {%s: ...}", actions[kind].name, key);
    if (!manifest_number(conf, key, 0, actions[kind].max, value, error))
        return false;
    g_string_append_printf(reader->text, " %" G_GINT64_FORMAT, *value);
    return true;
}

static void
decide(Rule *rule, ActionKind kind, int64_t value)
{
    rule->fate.drops |= kind == ACTION_DROP;
    rule->passes |= kind == ACTION_PASSTHRU;
    if (kind == ACTION_VF || kind == ACTION_PF)
        rule->fate.function = kind == ACTION_VF ? (int)value : FUNCTION_PF;
    else if (kind == ACTION_QUEUE)
        rule->fate.queue = (int)value;
    else if (kind == ACTION_MARK)
        rule->fate.mark = value;
    else if (kind == ACTION_SET_DSCP)
        rule->fate.dscp = (int)value;
    else if (kind == ACTION_SET_PCP)
        rule->fate.pcp = (int)value;
}

static bool
read_action(Reader *reader, const Doc *entry, GError **error)
{
    const char *const *keys = WORDS("interface", "type", "conf");
    ActionKind kind = ACTION_END;
    int64_t value = 0;

    if (!find_action(entry, &kind, error) || !check_company(reader, kind, entry->place, error) ||
        !manifest_check_keys(entry, "an action", keys + (kind != ACTION_TO_POD), error) ||
        !manifest_check_keys(manifest_get(entry, "conf"), "this action's conf", actions[kind].keys,
                             error))
        return false;
    reader->seen |= 1U << kind;
    if (kind != ACTION_END)
        g_string_append_printf(reader->text, "%s%s", reader->text->len > 0 ? " / " : "",
                               actions[kind].name);
    if ((kind == ACTION_TO_POD && !read_pod_interface(reader, entry, error)) ||
        (actions[kind].max > 0 && !read_argument(reader, entry, kind, &value, error)))
        return false;
    decide(reader->configured->rule, kind, value);
    return true;
}

bool
flow_actions_read(Doc *list, ConfiguredRule *configured, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Reader reader = {configured, text};

    for (unsigned i = 0; i < doc_length(list); i++)
        if (!read_action(&reader, doc_item(list, i), error))
            return false;
    configured->rule->actions_text = g_strdup(text->str);
    return text->len > 0 || fail_at(error, list->place, "this rule has no action; add one");
}
