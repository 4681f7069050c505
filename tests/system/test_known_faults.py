"""Kinds of fault that users report in other RDMA simulators, each with a small input."""

import itertools
import re

import pytest
from stories import assert_holds

STAR = {"star": {"hosts": 3}}


def findings(run):
    return "\n".join(run.summary["findings"])


def wide_incast(pfc):
    """1000 flows of 8 packets, from the 125 farthest of 144 hosts."""
    return {
        "topology": {"leaf_spine": {"leaves": 9, "spines": 4, "hosts_per_leaf": 16}},
        "link": {"rate": "10Gbps"},
        "overrides": [{"select": "spine*", "rate": "40Gbps"}],
        "switch": {"buffer": "8MB", "pfc": pfc},
        "host": {"mtu": 1000, "cc": "none"},
        "traffic": [{"from": "h19..h143", "to": "h0", "size": "8KB"}] * 8,
    }


def test_a_wide_incast_drops_nothing_with_computed_headroom(hicain):
    expect = ["flows_finished == 1000", "pfc_pause_sent > 0", "drops == 0"]
    assert_holds(hicain, {**wide_incast({"headroom": "auto"}), "expect": expect})


def test_every_drop_names_its_switch_port_priority_and_cause(hicain):
    run = hicain.run(wide_incast({"headroom": "1KB"}))
    assert re.search(r"leaf0:\d+ dropped \d+ frames in priority 3 \(headroom_full\)", findings(run))
    sites = [row for row in run.rows("queues.csv") if int(row["drops_headroom_full"]) > 0]
    assert {row["priority"] for row in sites} == {"3"}
    assert sum(int(row["drops_headroom_full"]) for row in sites) == run.summary["drops"]


def test_a_pause_overtakes_the_frames_queued_on_its_link(hicain):
    # Each end of the link between the racks has a backlog to send while it must pause the other.
    assert_holds(
        hicain,
        """
        topology: {two_rack: {hosts_per_rack: 4, isls: 1}}
        switch: {pfc: {xoff: 200KB}}
        host: {cc: none}
        overrides: [{select: [h0, h4], rate: 25Gbps}]
        traffic:
          - {from: h1..h3, to: h4, size: 2MB}
          - {from: h5..h7, to: h0, size: 2MB}
        expect:
          - port(tor_a:4).pfc_pause_sent > 0
          - port(tor_b:4).pfc_pause_sent > 0
          - queue(tor_a:4, 3).peak_bytes > 400KB
          - queue(tor_b:4, 3).peak_bytes > 400KB
          - drops == 0
          - flows_finished == 6
        """,
    )


def test_headroom_beyond_the_buffer_is_refused_with_its_sum(hicain):
    run = hicain.run("""
        topology: {star: {hosts: 64}}
        link: {rate: 400Gbps, length: 300m}
        switch: {buffer: 1MB}
        traffic: [{from: h1, to: h0, size: 1MB}]
    """)
    assert run.status == 2
    assert not run.folder.exists()
    # The round trip of 3 us holds 150 KB at each of 64 ports; a few frames come on top.
    assert "headroom" in run.stderr
    assert any(9.6 < float(size) < 11 for size in re.findall(r"([\d.]+)MB", run.stderr))


def hundred_to_one(pfc):
    return {
        "topology": {"star": {"hosts": 101}},
        "switch": {"buffer": "12MB", "pfc": pfc},
        "host": {"cc": "none"},
        "traffic": [{"from": "h1..h100", "to": "h0", "size": "400KB"}],
    }


def test_static_thresholds_beyond_the_buffer_are_warned_of(hicain):
    run = hicain.run(hundred_to_one({"xoff": "200KB"}))
    assert "add up to 20.2MB" in findings(run)
    assert "cannot keep the class lossless" in findings(run)


def test_dynamic_thresholds_keep_the_same_incast_lossless(hicain):
    expect = ["drops == 0", "pfc_pause_sent > 0", "flows_finished == 100"]
    run = assert_holds(hicain, {**hundred_to_one({"xoff": "auto"}), "expect": expect})
    assert "lossless" not in findings(run)


def test_pausing_a_host_after_its_last_flow_does_nothing(hicain):
    assert_holds(
        hicain,
        """
        topology: {star: {hosts: 2}}
        traffic: [{name: only, from: h0, to: h1, size: 100KB}]
        timeline:
          - {at: 100us, node: s0, cmd: send_pfc, port: 0, priorities: [3]}
          - {at: 200us, node: s0, cmd: send_pfc, port: 0, priorities: [3], quanta: 0}
        expect:
          - outcome == completed
          - queue(h0:0, 3).paused_time ~= 100us +- 1ns
          - port(h0:0).tx_frames == 25
          - flow(only).slowdown == 1
        """,
    )


LOSSES = {
    "last data": [{"node": "h0", "kind": "data", "last": True}],
    "nak": [{"node": "h0", "kind": "data", "psn": 5}, {"node": "h1", "kind": "nak"}],
    "last ack": [{"node": "h1", "kind": "ack", "last": True}],
}


def lossy(losses, mode, expect):
    return {
        "topology": STAR,
        "host": {"recovery": {"mode": mode, "timeout": "1ms", "retries": 3}},
        "traffic": [{"name": "f", "from": "h0", "to": "h1", "size": "100KB"}],
        "timeline": [{"at": "0s", "cmd": "drop_frames", **loss} for loss in losses],
        "expect": expect,
    }


@pytest.mark.parametrize("mode", ["go_back_n", "go_back_0", "selective"])
@pytest.mark.parametrize("loss", LOSSES)
def test_one_lost_frame_is_recovered(hicain, loss, mode):
    # Selective repeat reports every packet out of order, so the next NAK stands in for the timer.
    timeouts = 0 if (loss, mode) == ("nak", "selective") else 1
    expect = [
        f"drops == {len(LOSSES[loss])}",
        f"timeouts == {timeouts}",
        "flow(f).delivered_bytes == 100KB",
        f"flow(f).fct ~= {timeouts}ms +- 50us",
    ]
    assert_holds(hicain, lossy(LOSSES[loss], mode, expect))


@pytest.mark.parametrize("loss", ["last data", "last ack"])
def test_exhausted_retries_fail_the_flow_with_a_reason(hicain, loss):
    forever = {**LOSSES[loss][0], "count": "off"}
    run = hicain.run(lossy([forever], "go_back_n", []))
    assert run.status == 3
    assert run.summary["outcome"] == "failed"
    assert "no progress after 3 retries" in run.rows("flows.csv")[0]["status"]
    assert "no progress after 3 retries" in findings(run)


@pytest.mark.parametrize("cc", ["none", "dcqcn", "dctcp", "hpcc", "timely"])
def test_sparse_acks_and_a_small_window_strand_no_flow(hicain, cc):
    sizes = [1, 1000, 7001, 19000, 21000, 39999, 205000]
    assert_holds(
        hicain,
        {
            "topology": STAR,
            "host": {
                "mtu": 1000,
                "ack": {"interval": 20},
                "cc": {"algorithm": cc, "window": "7KB"},
            },
            "traffic": [{"from": "h1..h2", "to": "h0", "size": f"{size}B"} for size in sizes],
            "expect": ["flows_finished == 14", "timeouts == 0"],
        },
    )


def test_both_ports_of_a_host_carry_traffic(hicain):
    assert_holds(
        hicain,
        """
        topology:
          hosts: [a, b]
          switches: [left, right]
          links: [[a, left], [a, right], [b, left], [b, right]]
        traffic:
          - {name: pair, from: a, to: b, size: 1MB}
          - {name: other, from: a, to: b, size: 1MB}
        expect:
          - port(a:0).tx_bytes > 1MB
          - port(a:1).tx_bytes > 1MB
          - flow(pair).slowdown == 1
        """,
    )


def test_a_pair_whose_only_path_crosses_a_host_is_refused_by_name(hicain):
    run = hicain.run("""
        topology:
          hosts: [west, middle, east]
          switches: [left, right]
          links: [[west, left], [middle, left], [middle, right], [east, right]]
        traffic: [{from: west, to: east, size: 1MB}]
    """)
    assert run.status == 2
    assert re.search(r"scenario.yaml:5:.*west.*east", run.stderr)


@pytest.mark.parametrize("cc", ["dctcp", "hpcc", "timely"])
def test_a_control_that_did_not_act_is_named_only_if_something_went_wrong(hicain, cc):
    flow = {"from": "h0", "to": "h1", "size": "2MB", "cc": cc}
    assert hicain.run({"topology": STAR, "traffic": [flow]}).summary["findings"] == []
    timeline = [{"at": "0s", "node": "h0", "cmd": "drop_frames", "last": True}]
    run = hicain.run({"topology": STAR, "traffic": [flow], "timeline": timeline})
    assert re.search(f"control {cc} .*nothing was marked and no rate was cut", findings(run))


def test_an_incast_without_a_pause_gives_peak_occupancy_against_xoff(hicain):
    run = assert_holds(
        hicain,
        """
        topology: {star: {hosts: 256}}
        switch: {pfc: {xoff: 80KB}}
        host: {mtu: 1000, cc: {algorithm: none, window: 20KB}}
        traffic: [{from: h1..h255, to: h0, size: 100KB}]
        expect: [pfc_pause_sent == 0]
        """,
    )
    # The window is 20 frames of 1058 bytes.
    fullest = run.summary["fullest_ingress"]
    assert (fullest["peak_bytes"], fullest["xoff_bytes"]) == (pytest.approx(21160, abs=50), 80000)


def test_a_rate_that_contradicts_a_topology_file_shows_the_winner(hicain):
    hicain.write("3 1 2\n2\n0 2 25Gbps 1us 0\n1 2 25Gbps 1us 0\n", "topology.txt")
    run = assert_holds(
        hicain,
        """
        topology: {file: topology.txt}
        link: {rate: 400Gbps}
        traffic: [{name: f, from: h0, to: h1, size: 10MB}]
        expect: [flow(f).goodput ~= 24.5Gbps +- 1%]
        """,
    )
    assert re.search(r"link\.rate had no effect: the topology .* wins", findings(run))


def test_pauses_rise_with_the_cnp_delay(hicain):
    outcome = hicain(
        "test",
        hicain.write("""
            topology: {star: {hosts: 2}}
            overrides: [{select: h1, rate: 25Gbps}]
            switch: {pfc: {xoff: 400KB}}
            traffic: [{from: h0, to: h1, size: 10MB}]
            variants:
              prompt: {host.cc: {algorithm: dcqcn, cnp_delay: 0s}}
              late: {host.cc: {algorithm: dcqcn, cnp_delay: 55us}}
            expect:
              - drops == 0
              - variant(late).pfc_pause_sent > variant(prompt).pfc_pause_sent
        """),
    )
    assert outcome.status == 0, outcome.stdout + outcome.stderr


@pytest.mark.parametrize(
    ("balancer", "cc", "recovery"),
    itertools.product(
        ["ecmp", "spray", "flowlet", "adaptive"],
        ["none", "dcqcn", "dctcp", "hpcc", "timely"],
        ["go_back_n", "go_back_0", "selective"],
    ),
)
def test_every_combination_runs_or_is_refused_with_a_reason(hicain, balancer, cc, recovery):
    # Reordering looks like loss, and each loss starts the message again.
    may_livelock = recovery == "go_back_0" and balancer in ("spray", "adaptive")
    run = hicain.run(
        {
            "topology": {"fat_tree": {"k": 4}},
            "switch": {"load_balancing": balancer},
            "host": {"cc": cc, "recovery": recovery},
            "traffic": [{"pattern": "permutation", "size": "200KB"}],
            "duration": "20ms" if may_livelock else "10s",
        }
    )
    if may_livelock and run.summary["outcome"] == "time_limit":
        assert sum(int(flow["retransmits"]) for flow in run.rows("flows.csv")) > 1000
    else:
        assert run.status == 0, run.stdout + run.stderr
        assert run.summary["flows"]["finished"] == 16


def test_flows_that_wait_on_each_other_are_listed(hicain):
    run = hicain.run("""
        topology: {star: {hosts: 3}}
        traffic:
          - {name: rock, from: h0, to: h1, size: 1KB, after: paper}
          - {name: paper, from: h1, to: h2, size: 1KB, after: scissors}
          - {name: scissors, from: h2, to: h0, size: 1KB, after: rock}
    """)
    assert run.status == 2
    assert re.search(
        r"rock.*paper.*scissors|paper.*scissors.*rock|scissors.*rock.*paper", run.stderr
    )


def watched(timeline, expect):
    """h0 sends to h1 in two lossless priorities, and h1 pauses its link."""
    stream = {"from": "h0", "to": "h1", "transport": "udp", "size": "unlimited", "rate": "5Gbps"}
    return {
        "duration": "12ms",
        "topology": STAR,
        "switch": {
            "pfc": {"priorities": [3, 4]},
            "watchdog": {"detection_time": "1ms", "restoration_time": "2ms"},
        },
        "traffic": [{**stream, "priority": 3}, {**stream, "priority": 4}],
        "timeline": [{"node": "h1", **entry} for entry in timeline],
        "expect": expect,
    }


def test_zero_quanta_frames_do_not_keep_a_queue_shut(hicain):
    resume = {"cmd": "send_pfc", "priorities": [3], "quanta": 0}
    timeline = [
        {"at": "1ms", "cmd": "pause_storm", "priorities": [3], "duration": "3ms"},
        {"at": "4ms", **resume, "repeat": {"every": "100us", "times": 70}},
    ]
    # The last pause is asked for up to 0.17 ms before the storm ends.
    expect = [
        "storms_detected == 1 during 1.9ms..2.1ms",
        "storms_restored == 0 during 0s..5.8ms",
        "storms_restored == 1 during 5.8ms..6.1ms",
        "queue(s0:1, 3).tx_rate ~= 5Gbps +- 1% during 6.1ms..12ms",
    ]
    assert_holds(hicain, watched(timeline, expect))


def test_a_lasting_storm_is_detected_once_for_each_queue(hicain):
    timeline = [{"at": "1ms", "cmd": "pause_storm", "priorities": [3, 4], "duration": "8ms"}]
    expect = [
        "storms_detected == 2",
        "storms_restored == 0 during 0s..10.8ms",
        "storms_restored == 2",
        "queue(s0:1, 3).drops > 0",
        "queue(s0:1, 4).drops > 0",
    ]
    assert_holds(hicain, watched(timeline, expect))


def test_a_queue_that_still_sends_is_no_storm(hicain):
    # 17578 quanta of 5.12 ns are 90 us.
    pause = {"cmd": "send_pfc", "priorities": [3], "quanta": 17578}
    timeline = [{"at": "1ms", **pause, "repeat": {"every": "100us", "times": 100}}]
    expect = ["queue(s0:1, 3).paused_time ~= 9ms +- 0.1%", "storms_detected == 0", "drops == 0"]
    assert_holds(hicain, watched(timeline, expect))
