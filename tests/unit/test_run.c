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

typedef struct {
    CcState base;
    CcLoss latest;
    unsigned losses;
    unsigned timeouts;
} Listener;

enum {
    WINDOW_PACKETS = 2,
    MTU = 1000,
};

static void
listener_start(CcState *state, SimTime now G_GNUC_UNUSED)
{
    cc_set_window(state, WINDOW_PACKETS * MTU);
}

static void
listener_on_loss(CcState *state, const CcLoss *loss)
{
    ((Listener *)state)->losses++;
    ((Listener *)state)->latest = *loss;
    cc_set_window(state, 0);
}

static void
listener_on_timeout(CcState *state, const CcLoss *loss)
{
    ((Listener *)state)->timeouts++;
    ((Listener *)state)->latest = *loss;
}

/* Runs one flow of 100 packets under an algorithm that no scenario can name. */
static Listener
run_listener(const char *timeline, SimTime *round_trips)
{
    static const CcOps ops = {.name = "listener",
                              .state_size = sizeof(Listener),
                              .start = listener_start,
                              .on_loss = listener_on_loss,
                              .on_timeout = listener_on_timeout};
    static const CcConfig config = {&ops, .window = SETTING_OFF, .scale_window = true};
    g_autofree char *yaml = g_strdup_printf("topology: {star: {hosts: 2}}\n"
                                            "host: {mtu: 1000, ack: {interval: 1}}\n"
                                            "traffic: [{from: h0, to: h1, size: 100KB}]\n"
                                            "timeline: [%s]\n",
                                            timeline);
    g_autoptr(Scenario) scenario = load(yaml);
    REQUIRE(scenario != NULL);
    scenario->workload.least_cc_state = sizeof(Listener);

    g_autoptr(Run) run = run_new(scenario, NULL);
    REQUIRE(run != NULL);
    Sender *sender = qp_sender(&run->network->qp_table, 0);
    FlowProfile profile = *sender->profile;
    profile.cc = &config;
    sender->profile = network_share(run->network, &profile, sizeof profile);
    run_execute(run, &(RunOptions){0});
    ASSERT_INT_EQUAL(run->outcome, OUTCOME_COMPLETED);
    *round_trips = sender->last_end / run->network->qp_table.connections[0].base_rtt;
    return *(const Listener *)sender->cc;
}

static void
test_an_algorithm_sets_a_window_apart_from_its_rate(void)
{
    SimTime round_trips = 0;
    Listener listener = run_listener("", &round_trips);

    ASSERT_INT_EQUAL(round_trips, 100 / WINDOW_PACKETS);
    ASSERT_INT_EQUAL(listener.base.rate_bps, GBPS(100));
    ASSERT_INT_EQUAL(listener.losses + listener.timeouts, 0);
}

static void
test_an_algorithm_hears_of_a_loss(void)
{
    SimTime round_trips = 0;
    Listener listener = run_listener("{at: 0s, node: h0, cmd: drop_frames, psn: 10}", &round_trips);

    ASSERT_INT_EQUAL(listener.losses, 1);
    ASSERT_INT_EQUAL(listener.timeouts, 0);
    ASSERT_INT_EQUAL(listener.latest.acked_psn, 10);
    ASSERT_INT_EQUAL(listener.latest.fresh_psn, 10 + WINDOW_PACKETS);
    /* Six round trips until the NAK; then 90 packets with no window take 1.9, and their ACK one. */
    ASSERT_INT_EQUAL(round_trips, 8);
}

static void
test_an_algorithm_hears_of_a_timeout(void)
{
    SimTime round_trips = 0;
    Listener listener =
        run_listener("{at: 0s, node: h0, cmd: drop_frames, last: true}", &round_trips);

    ASSERT_INT_EQUAL(listener.losses, 0);
    ASSERT_INT_EQUAL(listener.timeouts, 1);
    ASSERT_INT_EQUAL(listener.latest.acked_psn, 99);
}

TEST_SUITE(run, TEST(test_an_algorithm_sets_a_window_apart_from_its_rate),
           TEST(test_an_algorithm_hears_of_a_loss), TEST(test_an_algorithm_hears_of_a_timeout),
           TEST(test_commands_leave_the_scenario_as_it_was),
           TEST(test_a_subnet_manager_leaves_the_scenario_as_it_was));
