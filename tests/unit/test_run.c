#include "sim/control/run.h"
#include "sim/document/doc_yaml.h"
#include "sim/scenario/inventory.h"
#include "tests/unit/unit.h"

#include <string.h>

static Scenario *
load(const char *yaml)
{
    g_autoptr(Source) source = source_from_text("test.yaml", yaml);
    Document *document = document_new();

    document->root = doc_parse(document, source, NULL, NULL);
    return scenario_load(document, NULL, NULL);
}

/* The runs have no observer. */
static void
assert_runs_twice_unchanged(const Scenario *scenario)
{
    size_t size = scenario->workload.connections.count * sizeof(Connection);
    g_autofree void *connections = g_memdup2(scenario->workload.connections.items, size);
    unsigned shared = g_hash_table_size(scenario->shared);
    SimTime ends[2] = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        g_autoptr(Run) run = run_new(scenario, NULL);
        REQUIRE(run != NULL);
        run_execute(run, &(RunOptions){0});
        ASSERT_INT_EQUAL(run->outcome, OUTCOME_COMPLETED);
        ends[i] = run->end;
    }
    ASSERT_INT_EQUAL(ends[1], ends[0]);
    ASSERT_INT_EQUAL(memcmp(connections, scenario->workload.connections.items, size), 0);
    ASSERT_INT_EQUAL(g_hash_table_size(scenario->shared), shared);
}

static void
test_commands_leave_the_scenario_as_it_was(void)
{
    g_autoptr(Scenario) scenario =
        load("topology: {star: {hosts: 2}}\n"
             "traffic: [{from: h0, to: h1, size: 20KB, start: 2us}]\n"
             "timeline:\n"
             "  - {at: 1us, node: h0, cmd: set_tos, tos: 2}\n"
             "  - {at: 1us, node: s0, port: 1, cmd: set_ecn, marking_threshold: 1000}\n");

    REQUIRE(scenario != NULL);
    assert_runs_twice_unchanged(scenario);
    ASSERT_INT_EQUAL(inventory_peek(scenario, graph_find(scenario->graph, "h0"))->tos, TOS_UNSET);
}

static void
test_a_subnet_manager_leaves_the_scenario_as_it_was(void)
{
    g_autoptr(Scenario) scenario = load("fabric: infiniband\n"
                                        "topology: {star: {hosts: 2}}\n"
                                        "traffic: [{from: h0, to: h1, size: 20KB}]\n");

    REQUIRE(scenario != NULL);
    assert_runs_twice_unchanged(scenario);
}

TEST_SUITE(run, TEST(test_commands_leave_the_scenario_as_it_was),
           TEST(test_a_subnet_manager_leaves_the_scenario_as_it_was));
