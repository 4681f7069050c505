#include "tests/unit/unit.h"

#include "models/rules/table.h"

#define ADDRESSES 2, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 2
#define IPV4(words, fragment, protocol)                                                            \
    0x40 | (words), 0, 0, 0, 0, 0, 0, fragment, 64, protocol, 0, 0, 10, 0, 0, 1, 10, 0, 0, 2
#define UDP 0xc0, 0, 0x12, 0xb7, 0, 8, 0, 0

/* clang-format off */
static const uint8_t tunnelled[] = {
    ADDRESSES, 0x88, 0xa8, 0, 10, 0x81, 0, 0, 20, 0x88, 0x64, 0x11, 0, 0, 7, 0, 30, 0, 0x21,
    IPV4(6, 0, 17), 1, 1, 1, 1, UDP};
/* clang-format on */

static const char *
describe(const uint8_t *frame, size_t length)
{
    Layers layers = layers_of(frame, length);
    g_autoptr(GString) text = g_string_new(NULL);

    for (unsigned i = 0; i < layers.count; i++)
        g_string_append_printf(text, "%s@%u ", layer_names[layers.found[i].kind],
                               layers.found[i].offset);
    return g_intern_string(g_strchomp(text->str));
}

static void
test_layers_are_found_behind_tags_pppoe_and_options(void)
{
    ASSERT_STRING_EQUAL(describe(tunnelled, sizeof tunnelled),
                        "ETH@0 VLAN@14 VLAN@18 PPPOES@22 PPPOE_PROTO_ID@28 IPV4@30 UDP@54");
}

static void
test_a_header_counts_only_in_full(void)
{
    static const size_t ends[] = {14, 18, 22, 28, 30, 50, 62};

    for (size_t length = 0, whole = 0; length <= sizeof tunnelled; length++) {
        g_autofree uint8_t *frame = g_memdup2(tunnelled, length);
        whole += length == ends[whole];
        ASSERT_INT_EQUAL(layers_of(frame, length).count, whole);
    }
}

static void
test_a_later_fragment_has_no_ports(void)
{
    static const uint8_t frame[] = {ADDRESSES, 8, 0, IPV4(5, 1, 17), UDP};
    ASSERT_STRING_EQUAL(describe(frame, sizeof frame), "ETH@0 IPV4@14");
}

static void
test_ports_are_found_behind_ipv6(void)
{
    uint8_t frame[14 + 40 + 20] = {ADDRESSES, 0x86, 0xdd, 0x60, [14 + 6] = 6};
    ASSERT_STRING_EQUAL(describe(frame, sizeof frame), "ETH@0 TCP@54");
}

/* Each of `vlans` is an item; 0 matches any tag. */
static Rule *
tag_rule(unsigned count, const uint64_t *vlans)
{
    Rule *rule = rule_new();

    rule->ingress = true;
    for (; rule->item_count < count; vlans++)
        rule->items[rule->item_count++] =
            (RuleItem){LAYER_VLAN, *vlans != 0, {{0, 2, 0xfff, *vlans, *vlans}}};
    return rule;
}

static void
test_vlan_items_take_the_tags_in_order(void)
{
    Layers layers = layers_of(tunnelled, sizeof tunnelled);
    g_autoptr(Rule) outer = tag_rule(1, (uint64_t[]){10});
    g_autoptr(Rule) inner = tag_rule(2, (uint64_t[]){0, 20});
    g_autoptr(Rule) inner_as_outer = tag_rule(1, (uint64_t[]){20});
    g_autoptr(Rule) three = tag_rule(3, (uint64_t[]){0, 0, 0});

    CU_ASSERT_TRUE(rule_matches(outer, &layers));
    CU_ASSERT_TRUE(rule_matches(inner, &layers));
    CU_ASSERT_FALSE(rule_matches(inner_as_outer, &layers));
    CU_ASSERT_FALSE(rule_matches(three, &layers));
}

static void
test_an_earlier_decision_stands_and_foresight_counts_nothing(void)
{
    Layers layers = layers_of(tunnelled, sizeof tunnelled);
    RuleTable *table = rule_table_new();
    g_autoptr(Rule) late = tag_rule(0, NULL);
    g_autoptr(Rule) early = tag_rule(0, NULL);

    late->priority = 1;
    late->fate.dscp = 1;
    late->fate.queue = 2;
    early->passes = true;
    early->fate.dscp = 3;
    rule_table_add(table, late, NULL, RULE_UNSET);
    rule_table_add(table, early, NULL, RULE_UNSET);

    ASSERT_INT_EQUAL(rule_table_foresee(table, false, &layers).dscp, 3);
    ASSERT_INT_EQUAL(rule_table_apply(table, true, &layers, 100).dscp, RULE_UNSET);
    ASSERT_INT_EQUAL(rule_table_apply(table, false, &layers, 100).queue, 2);
    ASSERT_INT_EQUAL(table->entries.items[0].hits, 1);
    ASSERT_INT_EQUAL(table->entries.items[1].bytes, 100);
    rule_table_free(table);
}

static void
test_removed_rules_give_up_their_places(void)
{
    RuleTable *table = rule_table_new();
    g_autoptr(Rule) rule = tag_rule(0, NULL);

    for (unsigned i = 0; i < MOST_RULES + 5; i++) {
        rule_table_add(table, rule, NULL, RULE_UNSET);
        table->entries.items[table->entries.count - 1].removed = i > 0;
    }
    ASSERT_INT_EQUAL(table->entries.count, 1 + 5);
    rule_table_free(table);
}

TEST_SUITE(rules, TEST(test_layers_are_found_behind_tags_pppoe_and_options),
           TEST(test_a_header_counts_only_in_full), TEST(test_a_later_fragment_has_no_ports),
           TEST(test_ports_are_found_behind_ipv6), TEST(test_vlan_items_take_the_tags_in_order),
           TEST(test_an_earlier_decision_stands_and_foresight_counts_nothing),
           TEST(test_removed_rules_give_up_their_places));
