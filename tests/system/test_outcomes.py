"""A run is called stalled only if it can never get further, and no flow beats its ideal."""

import pytest
from stories import assert_holds, column, command, star, stream, write


@pytest.mark.parametrize("seed", range(1, 9))
def test_go_back_0_gets_through_random_loss_in_the_end(hicain, seed):
    """A try of 367 packets over two links that lose 1% succeeds once in 1,600."""
    traffic = [write("h1", "h0", "1500KB", recovery="go_back_0")]
    run = hicain.run(star(2, seed=seed, link={"loss": "1%"}, traffic=traffic))
    assert run.summary["outcome"] == "completed"


@pytest.mark.parametrize(
    "trouble",
    [
        {"timeline": [command("0s", "s0:0", "drop_frames", skip=255, every=256, count="off")]},
        {"timeline": [command("0s", "s0:0", "drop_frames", last=True, count="off")]},
        {"link": {"loss": "5%"}},
    ],
    ids=["periodic", "always_the_last", "hopeless_odds"],
)
def test_a_livelock_is_a_stall(hicain, trouble):
    run = hicain.run(star(2, traffic=[write("h1", "h0", "4MB", recovery="go_back_0")], **trouble))
    assert (run.status, run.summary["outcome"]) == (3, "stalled")
    assert "gets no further" in column(run, "status")[0]


@pytest.mark.parametrize("stall_after", ["auto", "1us"])
def test_duplicates_that_drain_after_the_last_flow_are_no_stall(hicain, stall_after):
    traffic = [write("h1..h32", "h0", "300KB", recovery={"timeout": "4ms", "retries": 100})]
    scenario = star(33, stall_after=stall_after, link={"rate": "200Mbps"}, traffic=traffic)
    run = assert_holds(hicain, scenario, "flows_finished == 32", "retransmits > 100")
    assert run.summary["outcome"] == "completed"


@pytest.mark.parametrize(
    "keys",
    [
        {"link": {"delay": "1ms"}, "switch": {"pfc": "off"}},
        {"timeline": [command("0s", "h0:0", "send_pfc", priorities=[3], quanta=65535)]},
        {"host": {"receive": "1Mbps"}},
        {"traffic": [write("h1", "h0", "20KB", rate="1Mbps")]},
    ],
    ids=["long_cable", "pause_that_lapses", "slow_receiver", "slow_pace"],
)
def test_waiting_is_no_stall_however_short_the_patience(hicain, keys):
    traffic = [write("h1", "h0", "20KB", recovery={"timeout": "off"})]
    run = hicain.run(star(2, stall_after="1us", traffic=traffic) | keys)
    assert run.summary["outcome"] == "completed"


def test_a_long_stream_into_a_black_hole_ends_by_itself(hicain):
    timeline = [command("0s", "s0:0", "set_link_state", state="DOWN")]
    run = hicain.run(star(2, traffic=[stream("h1", "h0", 300_000)], timeline=timeline))
    assert (run.summary["outcome"], column(run, "status")) == ("completed", ["lost datagrams"])


def test_a_bridge_does_not_learn_from_the_frames_of_an_old_tree(hicain):
    scenario = {
        "seed": 3,
        "topology": {"leaf_spine": {"leaves": 2, "spines": 2, "hosts_per_leaf": 2}},
        "switch": {"forwarding": "bridged"},
        "traffic": [{"name": "p", "pattern": "permutation", "size": "2MB"}],
        "timeline": [command("50us", "spine0:0", "flap_link", duration="50us")],
    }
    assert_holds(hicain, scenario, "flow(p).fct.max < 1ms")


@pytest.mark.parametrize("size", ["8KB", "100KB", "3MB"])
@pytest.mark.parametrize(("qps", "balancing"), [(8, "ecmp"), (1, "spray"), (3, "adaptive")])
def test_a_lone_spread_flow_is_within_a_few_packets_of_its_ideal(hicain, size, qps, balancing):
    recovery = {"mode": "selective", "reorder": "unlimited", "cap": "off"}
    scenario = {
        "topology": {"fat_tree": {"k": 4}},
        "link": {"delay": "100ns"},
        "switch": {"load_balancing": balancing},
        "traffic": [write("h0", "h15", size, qps=qps, recovery=recovery)],
    }
    (flow,) = hicain.run(scenario).rows("flows.csv")
    assert 0 <= float(flow["fct_ns"]) - float(flow["ideal_ns"]) < 3 * 335


def test_a_flow_that_is_moved_to_a_faster_path_is_measured_against_that(hicain):
    slow = {"ends": ["a:1", "b:1"], "rate": "1Gbps"}
    links = [["h0", "a:0"], ["h1", "b:0"], slow, ["a", "c"], ["c", "b"]]
    scenario = {
        "topology": {"hosts": ["h0", "h1"], "switches": ["a", "b", "c"], "links": links},
        "traffic": [write("h0", "h1", "10MB", name="f", start="1ms")],
        "timeline": [command("0s", "a:1", "set_link_state", state="DOWN")],
    }
    assert_holds(hicain, scenario, "flow(f).slowdown ~= 1.005 +- 0.005")
