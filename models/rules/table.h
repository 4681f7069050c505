/* The flow rules of one port, with their counters and what the port has delivered.
 *
 * Rules are tried by priority, and within one in the order in which they were added. The first that
 * matches ends the search, unless it passes the frame on; what an earlier rule has decided then
 * stands. All rules see the frame as it came. A rule whose pattern has a protocol that the device
 * does not know lies idle. */
#pragma once

#include "models/core/state.h"
#include "models/rules/rule.h"

enum {
    MOST_RULES = 4096 /* of one port */
};

typedef struct {
    Rule *rule;
    const char *pod; /* for which a cluster rule was broken down to this, or NULL */
    int function;    /* the rule's own, or that of the pod's interface */
    bool removed;    /* it stays for its counters' sake, until its place is needed */
    uint64_t hits;
    uint64_t bytes;
} RuleEntry;

typedef struct {
    int function;
    int queue;
    int64_t mark;
    uint64_t frames;
    uint64_t bytes;
} Delivery;

typedef struct RuleTable {
    VECTOR(RuleEntry) entries;
    VECTOR(Delivery) deliveries; /* by function, queue and mark */
    unsigned known_layers;
} RuleTable;

RuleTable *rule_table_new(void);
void rule_table_free(RuleTable *table);

/* Only its counters cross; both sides must have the same rules. */
void rule_table_transfer(StateStream *stream, RuleTable *table);

/* Fewer than MOST_RULES may be in force. `pod` must outlast the table. */
void rule_table_add(RuleTable *table, Rule *rule, const char *pod, int function);

static inline bool
rule_table_can_match(const RuleTable *table, const Rule *rule)
{
    return (rule_layers(rule) & ~table->known_layers) == 0;
}

/* Counts a hit, of `bytes`, for each rule that applies. */
Fate rule_table_apply(RuleTable *table, bool egress, const Layers *layers, uint32_t bytes);

/* What that would give, with nothing counted. */
Fate rule_table_foresee(const RuleTable *table, bool egress, const Layers *layers);

/* What no rule has steered goes to queue 0 of `function`. */
void rule_table_deliver(RuleTable *table, const Fate *fate, int function, uint32_t bytes);

typedef struct {
    char text[16];
} FunctionName;

/* Such as "pf" or "vf3". */
FunctionName function_name(int function);
