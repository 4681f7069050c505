#include "sim/network/adapters.h"
#include "sim/study/study.h"
#include "tests/unit/unit.h"

static int
compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The ports of a star of three hosts that inspect their arrivals, with `keys` in its scenario and
 * `fate`, if it is not NULL, as a rule on s0:1. No other node may have a feature. */
static const char *
inspecting_ports(const char *keys, const Fate *fate)
{
    g_autofree char *text = g_strconcat("topology: {star: {hosts: 3}}\n", keys, NULL);
    g_autoptr(Study) study =
        study_load(scratch_file("s.yaml", text, -1), (const char *[]){NULL}, NULL, NULL);
    REQUIRE(study != NULL);
    g_autoptr(Scenario) scenario = study_scenario(study, study_point(study, 0), NULL);
    REQUIRE(scenario != NULL);
    g_autoptr(Network) network = network_new(scenario, NULL);
    REQUIRE(network != NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

    if (fate != NULL) {
        g_autoptr(Rule) rule = rule_new();
        rule->fate = *fate;
        adapters_add_rule(network, (PortId){network->switches[0], 1}, rule, NULL, RULE_UNSET);
    }
    for (uint32_t id = 0; id < network->node_count; id++) {
        const Node *node = network->nodes[id];
        unsigned before = names->len;
        for (uint32_t port = 0; port < node->port_count; port++)
            if (node->details[port].filtered)
                g_ptr_array_add(names,
                                g_strdup_printf("%s:%u", scenario_node_name(scenario, id), port));
        ASSERT_INT_EQUAL(node->features[0] != NULL, names->len > before);
    }
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);

    g_autofree char *joined = g_strjoinv(" ", (char **)names->pdata);
    return g_intern_string(joined);
}

static void
test_a_rule_that_keeps_priorities_concerns_only_its_port(void)
{
    Fate drops = FATE_UNSET;

    drops.drops = true;
    ASSERT_STRING_EQUAL(inspecting_ports("", NULL), "");
    ASSERT_STRING_EQUAL(inspecting_ports("", &drops), "s0:1");
}

static void
test_a_rule_that_remarks_concerns_the_ports_that_face_its_node(void)
{
    Fate remarks = FATE_UNSET;

    remarks.dscp = 8;
    ASSERT_STRING_EQUAL(inspecting_ports("", &remarks), "h0:0 h1:0 h2:0 s0:1");
}

static void
test_a_hosts_map_concerns_only_its_own_cable(void)
{
    ASSERT_STRING_EQUAL(inspecting_ports("overrides: [{select: h2, dscp_to_prio: {26: 5}}]", NULL),
                        "h2:0 s0:2");
}

TEST_SUITE(inspection, TEST(test_a_rule_that_keeps_priorities_concerns_only_its_port),
           TEST(test_a_rule_that_remarks_concerns_the_ports_that_face_its_node),
           TEST(test_a_hosts_map_concerns_only_its_own_cable));
