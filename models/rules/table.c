#include "models/rules/table.h"

#include <string.h>

RuleTable *
rule_table_new(void)
{
    RuleTable *table = g_new0(RuleTable, 1);
    table->known_layers = ALL_LAYERS;
    return table;
}

void
rule_table_free(RuleTable *table)
{
    if (table == NULL)
        return;
    for (uint32_t i = 0; i < table->entries.count; i++)
        rule_unref(table->entries.items[i].rule);
    g_free(table->entries.items);
    g_free(table->deliveries.items);
    g_free(table);
}

static void
forget_removed(RuleTable *table)
{
    uint32_t kept = 0;

    for (uint32_t i = 0; i < table->entries.count; i++) {
        if (table->entries.items[i].removed)
            rule_unref(table->entries.items[i].rule);
        else
            table->entries.items[kept++] = table->entries.items[i];
    }
    table->entries.count = kept;
}

void
rule_table_add(RuleTable *table, Rule *rule, const char *pod, int function)
{
    if (table->entries.count == MOST_RULES)
        forget_removed(table);
    g_assert(table->entries.count < MOST_RULES);

    RuleEntry *place = vector_add(&table->entries);
    for (; place > table->entries.items && place[-1].rule->priority > rule->priority; place--)
        *place = place[-1];
    *place = (RuleEntry){rule_ref(rule), pod, function};
}

static int64_t
first_set(int64_t earlier, int64_t later)
{
    return earlier != RULE_UNSET ? earlier : later;
}

/* Finds the next rule that applies, from `*next` on, and adds what it decides to the fate. */
static RuleEntry *
next_hit(const RuleTable *table, bool egress, const Layers *layers, uint32_t *next, Fate *fate)
{
    while (*next < table->entries.count) {
        RuleEntry *entry = &table->entries.items[(*next)++];
        const Rule *rule = entry->rule;
        if (entry->removed || !(egress ? rule->egress : rule->ingress) ||
            !rule_matches(rule, layers) || !rule_table_can_match(table, rule))
            continue;

        *fate = (Fate){rule->fate.drops,
                       (int)first_set(fate->function, entry->function),
                       (int)first_set(fate->queue, rule->fate.queue),
                       (int)first_set(fate->dscp, rule->fate.dscp),
                       (int)first_set(fate->pcp, rule->fate.pcp),
                       first_set(fate->mark, rule->fate.mark)};
        if (!rule->passes)
            *next = table->entries.count;
        return entry;
    }
    return NULL;
}

Fate
rule_table_apply(RuleTable *table, bool egress, const Layers *layers, uint32_t bytes)
{
    Fate fate = FATE_UNSET;
    uint32_t next = 0;

    for (RuleEntry *entry; (entry = next_hit(table, egress, layers, &next, &fate)) != NULL;) {
        entry->hits++;
        entry->bytes += bytes;
    }
    return fate;
}

Fate
rule_table_foresee(const RuleTable *table, bool egress, const Layers *layers)
{
    Fate fate = FATE_UNSET;

    for (uint32_t next = 0; next < table->entries.count;)
        next_hit(table, egress, layers, &next, &fate);
    return fate;
}

static int64_t
compare_deliveries(const Delivery *a, const Delivery *b)
{
    if (a->function != b->function)
        return a->function - b->function;
    return a->queue != b->queue ? a->queue - b->queue : a->mark - b->mark;
}

void
rule_table_deliver(RuleTable *table, const Fate *fate, int function, uint32_t bytes)
{
    Delivery wanted = {(int)first_set(fate->function, function), (int)first_set(fate->queue, 0),
                       fate->mark};
    uint32_t count = table->deliveries.count;
    uint32_t at = 0;

    while (at < count && compare_deliveries(&table->deliveries.items[at], &wanted) < 0)
        at++;
    if (at == count || compare_deliveries(&table->deliveries.items[at], &wanted) != 0) {
        (void)vector_add(&table->deliveries);
        Delivery *place = &table->deliveries.items[at];
        memmove(place + 1, place, (count - at) * sizeof *place);
        *place = wanted;
    }
    table->deliveries.items[at].frames++;
    table->deliveries.items[at].bytes += bytes;
}

FunctionName
function_name(int function)
{
    FunctionName name = {"pf"};

    if (function != FUNCTION_PF)
        g_snprintf(name.text, sizeof name.text, "vf%d", function);
    return name;
}

STATE_ASSERT_SIZE(Delivery, 32);

static void
delivery_transfer(StateStream *stream, Delivery *delivery)
{
    state_fields(stream, delivery->function, delivery->queue, delivery->mark, delivery->frames,
                 delivery->bytes);
}

STATE_ASSERT_SIZE(RuleTable, 40);
STATE_ASSERT_SIZE(RuleEntry, 40);

void
rule_table_transfer(StateStream *stream, RuleTable *table)
{
    for (uint32_t i = 0; i < table->entries.count; i++)
        state_fields(stream, table->entries.items[i].hits, table->entries.items[i].bytes);
    state_vector(stream, &table->deliveries, delivery_transfer);
}
