#include "models/rules/rule.h"

#include <string.h>

Rule *
rule_new(void)
{
    Rule *rule = g_rc_box_new0(Rule);
    rule->fate = FATE_UNSET;
    return rule;
}

Rule *
rule_ref(Rule *rule)
{
    return g_rc_box_acquire(rule);
}

static void
rule_clear(void *data)
{
    Rule *rule = data;

    g_free(rule->name);
    g_free(rule->pattern_text);
    g_free(rule->actions_text);
}

void
rule_unref(Rule *rule)
{
    g_rc_box_release_full(rule, rule_clear);
}

static bool
item_holds(const RuleItem *item, const uint8_t *header)
{
    for (const FieldTest *test = item->tests; test < item->tests + item->test_count; test++) {
        uint64_t value = layers_read(header + test->offset, test->bytes) & test->mask;
        if (value < test->first || value > test->last)
            return false;
    }
    return true;
}

bool
rule_matches(const Rule *rule, const Layers *layers)
{
    unsigned next = 0;

    for (const RuleItem *item = rule->items; item < rule->items + rule->item_count; item++) {
        while (next < layers->count && layers->found[next].kind != item->kind)
            next++;
        if (next == layers->count ||
            !item_holds(item, layers->frame + layers->found[next++].offset))
            return false;
    }
    return true;
}

unsigned
rule_layers(const Rule *rule)
{
    unsigned kinds = 0;

    for (unsigned i = 0; i < rule->item_count; i++)
        kinds |= 1U << rule->items[i].kind;
    return kinds;
}

bool
rule_is_named(const Rule *rule, const char *pattern)
{
    g_autofree char *config = g_strndup(rule->name, strcspn(rule->name, "/"));
    return g_pattern_match_simple(pattern, rule->name) || g_pattern_match_simple(pattern, config);
}
