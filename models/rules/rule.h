/* One flow rule, after DPDK's rte_flow: a pattern of headers, and what to do with a frame that has
 * them.
 *
 * Each item of the pattern needs a header of its kind, behind the one that the item before it took.
 * So a pattern may leave layers out: ETH / IPV4 matches tagged frames too, and ETH / VLAN looks at
 * the outer tag. A rule is counted by reference, and never changed once it is in a table. */
#pragma once

#include "models/rules/layers.h"

#include <glib.h>

enum {
    MOST_FIELDS = 10,
    RULE_UNSET = -1,
    FUNCTION_PF = -2, /* a virtual function goes by its number */
};

/* Holds if the field, under the mask, is from `first` to `last`. */
typedef struct {
    uint8_t offset;
    uint8_t bytes;
    uint64_t mask;
    uint64_t first;
    uint64_t last;
} FieldTest;

typedef struct {
    LayerKind kind;
    unsigned test_count;
    FieldTest tests[MOST_FIELDS];
} RuleItem;

/* What becomes of a frame. Each number may be RULE_UNSET. */
typedef struct {
    bool drops;
    int function;
    int queue;
    int dscp;
    int pcp;
    int64_t mark;
} Fate;

#define FATE_UNSET ((Fate){false, RULE_UNSET, RULE_UNSET, RULE_UNSET, RULE_UNSET, RULE_UNSET})

typedef struct {
    char *name; /* CONFIG/INDEX */
    char *pattern_text;
    char *actions_text;
    uint32_t priority; /* 0 goes first */
    bool ingress;
    bool egress;
    bool passes; /* on to the rules after it */
    Fate fate;
    unsigned item_count;
    RuleItem items[MOST_LAYERS];
} Rule;

Rule *rule_new(void);
Rule *rule_ref(Rule *rule);
void rule_unref(Rule *rule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rule, rule_unref)

bool rule_matches(const Rule *rule, const Layers *layers);

/* A mask of the kinds in its pattern. */
unsigned rule_layers(const Rule *rule);

/* Whether a name or glob means the rule, or the configuration that it is part of. */
bool rule_is_named(const Rule *rule, const char *pattern);

static inline const char *
rule_direction(const Rule *rule)
{
    if (rule->ingress && rule->egress)
        return "both";
    return rule->egress ? "egress" : "ingress";
}
