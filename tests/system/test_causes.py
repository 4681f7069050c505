"""Findings name the cause before its symptoms, say what it cost, and leave a healthy run alone."""

import re

import pytest

FLOW = {"name": "f", "from": "h1", "to": "h0", "size": "10MB"}
LONE = {"topology": {"star": {"hosts": 4}}, "host": {"cc": "none"}, "traffic": [FLOW]}
INCAST = LONE | {"topology": {"star": {"hosts": 9}}}
INCAST |= {"traffic": [FLOW | {"from": "h1..h8", "size": "1MB"}]}
INFINIBAND = {"fabric": "infiniband", "topology": {"star": {"hosts": 4}}, "traffic": [FLOW]}
CLOS = {"topology": {"leaf_spine": {"leaves": 4, "spines": 8, "hosts_per_leaf": 8}}}
CLOS |= {"link": {"rate": "400Gbps"}}
TWO_LEAVES = LONE | {"topology": {"leaf_spine": {"leaves": 2, "spines": 2, "hosts_per_leaf": 2}}}
SPRAYED = {"topology": {"fat_tree": {"k": 4}}, "switch": {"load_balancing": "spray"}}
SPRAYED |= {"traffic": [{"pattern": "permutation", "size": "1MB"}]}


def job(collective, ranks, size, **keys):
    entry = {"name": "j", "ranks": f"h0..h{ranks - 1}", "collective": collective, "size": size}
    return {"jobs": [entry | keys]}


def at(time, node, cmd, **keys):
    return {"timeline": [{"at": time, "node": node, "cmd": cmd, **keys}]}


def override(select, **keys):
    return {"overrides": [{"select": select, **keys}]}


def details(run):
    found = run.summary["finding_details"]
    assert [finding["text"] for finding in found] == run.summary["findings"]
    return found


def kinds(run):
    return [finding["kind"] for finding in details(run)]


def longest_ns(run):
    return max(float(row["fct_ns"]) for row in run.rows("flows.csv"))


# The healthy scenario, the fault, and the kind and place of its first finding.
FAULTS = {
    "slow link": (LONE, override("h1", rate="25Gbps"), "slow_link", ["h1:0", "s0:1"]),
    "degraded": (
        LONE,
        at("200us", "h0", "set_link_rate", rate="50Gbps"),
        "degraded_link",
        ["h0:0", "s0:0"],
    ),
    "slow receiver": (LONE, override("h0", receive="40Gbps"), "slow_receiver", ["h0:0", "s0:0"]),
    "flap": (
        LONE,
        at("100us", "h1", "flap_link", duration="1ms"),
        "flapping_link",
        ["h1:0", "s0:1"],
    ),
    "reboot": (LONE, at("100us", "s0", "reboot", duration="1ms"), "switch_down", ["s0"]),
    "loss": (LONE, override("h1", loss="2%"), "lossy_link", ["h1:0", "s0:1"]),
    "window": (
        LONE,
        {"host": {"cc": {"algorithm": "none", "window": "16KB"}}},
        "window_limit",
        ["h1", "h0"],
    ),
    "credits": (
        INFINIBAND,
        override("s0:2", lanes={"buffer": "16KB"}),
        "credit_limit",
        ["h1:1", "s0:2"],
    ),
    "storm": (
        LONE,
        at("0s", "h0", "pause_storm", priorities=[3], duration="2ms"),
        "pause_root",
        ["h0:0"],
    ),
    "saturation": (
        LONE,
        {"traffic": [FLOW, FLOW | {"from": "h2"}], "host": {"cc": "dctcp"}},
        "saturated_port",
        ["s0:0", "h0:0"],
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_cause_comes_first_and_costs_what_its_twin_saves(hicain, fault):
    healthy, change, kind, place = FAULTS[fault]
    twin, run = hicain.run(healthy), hicain.run(healthy | change)
    first = details(run)[0]
    lost = longest_ns(run) - longest_ns(twin)

    assert details(twin) == []
    assert (first["kind"], first["place"]) == (kind, place)
    assert first["cost"]["time_ns"] == pytest.approx(lost, rel=0.1)
    assert first["cost"]["share"] == pytest.approx(lost / longest_ns(run), rel=0.1)


def test_the_docs_list_every_kind_that_a_run_can_give(source_root):
    listed = re.findall(r"X\(\w+, (\w+), ", (source_root / "sim/diagnose/finding.h").read_text())
    page = (source_root / "docs/findings.md").read_text()
    undocumented = {kind for kind in listed if f"`{kind}`" not in page}
    assert undocumented == {"route_cycle", "oversubscription"}  # only `check` has these


HARMLESS = {
    "an unused slow link": LONE | override("h3", rate="10Gbps"),
    "an unused link that flaps": LONE | at("10us", "h3", "flap_link", duration="100us"),
    "a slow receiver that only sends": LONE | override("h1", receive="10Gbps"),
    "a slow link under a slower flow": LONE
    | override("h1", rate="50Gbps")
    | {"traffic": [FLOW | {"rate": "10Gbps", "size": "1MB"}]},
    "a link degraded after its flow": LONE
    | {"traffic": [FLOW | {"size": "1MB"}, FLOW | {"from": "h2", "to": "h3"}]}
    | at("300us", "h1", "set_link_rate", rate="1Gbps"),
    "a slower tier": TWO_LEAVES
    | override("spine*:*", rate="50Gbps")
    | {"traffic": [FLOW | {"to": "h2"}]},
}


@pytest.mark.parametrize("case", HARMLESS)
def test_a_fault_that_cost_nothing_is_not_told(hicain, case):
    assert details(hicain.run(HARMLESS[case])) == []


@pytest.mark.parametrize("cc", ["none", "dcqcn"])
def test_a_slow_sender_in_an_incast_is_not_the_bottleneck(hicain, cc):
    run = hicain.run(INCAST | override("h3", rate="50Gbps") | {"host": {"cc": cc}})
    assert details(run)[0]["place"][0] == "s0:0"
    assert "slow_link" not in kinds(run)


def test_the_costlier_of_two_faults_comes_first(hicain):
    slow = [{"select": "h1", "rate": "50Gbps"}, {"select": "h3", "receive": "10Gbps"}]
    run = hicain.run(
        LONE | {"overrides": slow, "traffic": [FLOW, FLOW | {"from": "h2", "to": "h3"}]}
    )
    assert kinds(run)[:2] == ["slow_receiver", "slow_link"]


LOSSY = {"switch": {"pfc": "off", "buffer": "1MB"}}


@pytest.mark.parametrize("fault", ["slow receiver", "flap", "loss"])
def test_datagrams_that_a_fault_lost_have_no_cost_in_time(hicain, fault):
    _, change, kind, place = FAULTS[fault]
    if fault == "flap":
        change = at("100us", "h0", "flap_link", duration="100us")
        place = ["h0:0", "s0:0"]
    run = hicain.run(LONE | LOSSY | change | {"traffic": [FLOW | {"transport": "udp"}]})
    first = details(run)[0]
    assert (first["kind"], first["place"], first["cost"]) == (kind, place, None)


def test_a_slow_link_that_overflows_is_blamed_for_the_recovery_too(hicain):
    small = LONE | LOSSY | {"traffic": [FLOW | {"size": "1MB"}]}
    run = hicain.run(small | override("h0", rate="25Gbps"))
    lost = longest_ns(run) - longest_ns(hicain.run(small))
    assert kinds(run)[:2] == ["slow_link", "drops"]
    assert details(run)[0]["cost"]["time_ns"] == pytest.approx(lost, rel=0.1)


def test_a_lossy_incast_names_its_egress_before_the_ports_that_count_the_drops(hicain):
    found = details(hicain.run(INCAST | LOSSY))
    assert (found[0]["kind"], found[0]["place"][0]) == ("saturated_port", "s0:0")
    assert found[1]["kind"] == "drops"


def test_a_dead_link_comes_before_the_flow_that_it_failed(hicain):
    dead = at("10us", "h0", "set_link_state", state="DOWN")
    run = hicain.run(LONE | dead | {"host": {"recovery": {"timeout": "100us", "retries": 2}}})
    assert kinds(run)[:2] == ["dead_link", "unfinished_flow"]


def test_a_dead_uplink_is_blamed_for_the_crowding_of_the_other(hicain):
    across = {"traffic": [FLOW | {"from": "h0..h1", "to": "h2..h3", "size": "2MB"}]}
    spread = {"switch": {"load_balancing": "spray"}}
    spread |= {"host": {"cc": "none", "recovery": {"mode": "selective", "reorder": 1000}}}
    dead = at("0s", "leaf0", "set_link_state", port=2, state="DOWN") | {"reroute_delay": "0s"}
    first = details(hicain.run(TWO_LEAVES | across | spread | dead))[0]
    assert (first["kind"], set(first["place"])) == ("dead_link", {"leaf0:2", "spine0:0"})
    assert first["cost"]["share"] == pytest.approx(0.5, abs=0.05)


def test_a_flap_is_not_put_down_to_its_neighbour(hicain):
    flaps = at("300us", "h13", "flap_link", duration="100us", repeat={"every": "1ms", "times": 3})
    run = hicain.run(CLOS | job("all_reduce", 32, "32MiB", iterations=2) | flaps)
    first = details(run)[0]
    assert (first["kind"], first["place"]) == ("flapping_link", ["h13:0", "leaf1:5"])
    assert (first["evidence"]["outages"], first["evidence"]["down_ns"]) == (3, 300000)
    assert "leaf1:4" not in run.stdout


def test_a_degraded_uplink_is_named_among_the_collisions_of_an_all_to_all(hicain):
    slow = at("0s", "leaf1", "set_link_rate", port=10, rate="100Gbps")
    found = details(hicain.run(CLOS | job("all_to_all", 32, "8MiB") | slow))
    assert (found[0]["kind"], set(found[0]["place"])) == ("degraded_link", {"leaf1:10", "spine2:1"})
    ports = {place for finding in found for place in finding["place"] if ":" in place}
    assert ports == {"leaf1:10", "spine2:1"}


def test_the_slow_link_of_a_gpu_is_given_with_its_rank(hicain):
    rail = {"topology": {"rail": {"servers": 4, "rails": 8}}, "link": {"rate": "400Gbps"}}
    slow = at("0s", "leaf7", "set_link_rate", port=2, rate="25Gbps")
    first = details(hicain.run(rail | job("all_reduce", 32, "4MiB") | slow))[0]
    assert first["place"] == ["h23:0", "leaf7:2"]
    assert "h23:0 (rank 23 of job j)" in first["text"]


def test_a_rank_is_a_place_in_the_job_and_not_a_number_of_a_host(hicain):
    ring = {
        "jobs": [
            {
                "name": "j",
                "ranks": ["h3", "h2", "h0", "h1"],
                "collective": "all_reduce",
                "size": "4MiB",
            }
        ]
    }
    run = hicain.run({"topology": LONE["topology"]} | ring | override("h1", rate="25Gbps"))
    assert "h1:0 (rank 3 of job j) and s0:1 is slow" in run.summary["findings"][0]


def test_spraying_with_go_back_n_is_told_as_reordering(hicain):
    run = hicain.run(SPRAYED)
    first = details(run)[0]
    assert (first["kind"], run.summary["drops"]) == ("reordering", 0)
    assert first["evidence"]["retransmitted_packets"] == run.summary["retransmits"]


@pytest.mark.parametrize("link", [{"rate": "4xXDR"}, {"rate": "4xNDR", "length": "500m"}], ids=str)
def test_the_rate_that_credits_allow_is_the_one_that_the_flow_had(hicain, link):
    run = hicain.run(INFINIBAND | {"link": link})
    evidence = details(run)[0]["evidence"]
    slowdown = float(run.rows("flows.csv")[0]["slowdown"])
    assert kinds(run) == ["credit_limit", "delayed_flow"]
    assert evidence["full_rate_bps"] / evidence["rate_bps"] == pytest.approx(slowdown, rel=0.03)


def test_control_that_leaves_the_bottleneck_idle_is_told(hicain):
    timid = {"host": {"cc": {"algorithm": "dcqcn", "profile": "paper"}}}
    timid |= {"switch": {"ecn": {"kmin": "5KB", "kmax": "20KB"}}}
    run = hicain.run(INCAST | timid)
    first = details(run)[0]
    assert (first["kind"], first["place"][0]) == ("idle_bottleneck", "s0:0")
    assert first["cost"]["time_ns"] == pytest.approx(
        longest_ns(run) - longest_ns(hicain.run(INCAST)), rel=0.1
    )


def test_waiting_for_credit_is_never_called_a_pause(hicain):
    run = hicain.run(INFINIBAND | {"traffic": [FLOW | {"from": "h1..h3", "size": "1MB"}]})
    assert kinds(run) == ["credit_root", "delayed_flow"]
    assert "paus" not in run.stdout.lower()


def test_data_that_a_map_moves_to_another_priority_is_still_data(hicain):
    ports = [f"Ethernet{4 * number}" for number in range(4)]
    maps = {"dscp_to_tc_map": "M", "tc_to_queue_map": "M", "tc_to_pg_map": "M", "pfc_enable": "3"}
    database = {
        "PORT": {port: {"speed": "100000", "admin_status": "up"} for port in ports},
        "DSCP_TO_TC_MAP": {"M": {"26": "3", "3": "3"}},
        "TC_TO_QUEUE_MAP": {"M": {"3": "3"}},
        "TC_TO_PRIORITY_GROUP_MAP": {"M": {"3": "3"}},
        "PORT_QOS_MAP": dict.fromkeys(ports[1:], maps),
        "CABLE_LENGTH": {"C": dict.fromkeys(ports[1:], "300m")},
    }
    hicain.write(database, "db.json")
    run = hicain.run(
        LONE
        | {"duration": "1ms", "switch": {"sonic": ["db.json"], "buffer": "4MB"}}
        | {"host": {"tos": 14, "cc": "none"}, "traffic": [FLOW | {"from": "h1..h3", "size": "3MB"}]}
    )
    assert run.summary["findings"][0].startswith("Pauses miss the traffic that causes them")
    assert "was s0:0, congested by f (3 flows)" in run.stdout
    assert {row["culprits"] for row in run.rows("pauses.csv")} == {"f (3 flows)"}


RAIL = {"topology": {"rail": {"servers": 2, "rails": 8}}, "link": {"rate": "200Gbps"}}
STAR = {"topology": {"star": {"hosts": 8}}}
HEALTHY = {
    "no traffic": STAR,
    "a lone flow": STAR | {"traffic": [FLOW]},
    "a flow on four queue pairs": STAR | {"traffic": [FLOW | {"qps": 4}]},
    "a permutation": STAR | {"traffic": [{"pattern": "permutation", "size": "1MB"}]},
    "a ring": CLOS | job("all_reduce", 32, "4MiB"),
    "a tree": STAR | job("all_reduce", 8, "4MiB", algorithm="tree"),
    "an all-to-all": STAR | job("all_to_all", 8, "4MiB"),
    "one server": RAIL | job("all_reduce", 8, "4MiB"),
}


@pytest.mark.parametrize("fabric", ["ethernet", "infiniband"])
@pytest.mark.parametrize("case", HEALTHY)
def test_a_healthy_run_has_no_findings(hicain, case, fabric):
    run = hicain.run(HEALTHY[case] | {"fabric": fabric})
    assert (run.summary["findings"], "Findings" in run.stdout) == ([], False)
    outcome = hicain("check", "scenario.yaml")
    assert (outcome.status, "Warnings" in outcome.stdout) == (0, False)


def test_a_healthy_rail_on_infiniband_keeps_its_figures_out_of_the_findings(hicain):
    run = hicain.run(RAIL | job("all_reduce", 16, "16MiB") | {"fabric": "infiniband"})
    assert run.summary["findings"] == []
    assert "subnet    came up in" in run.stdout


def test_flowlets_that_stay_on_one_link_are_a_collision(hicain):
    run = hicain.run("""
        topology: {leaf_spine: {leaves: 4, spines: 4, hosts_per_leaf: 4}}
        switch: {load_balancing: flowlet}
        traffic: [{pattern: permutation, size: 4MB}]
    """)
    first = run.summary["finding_details"][0]
    assert first["kind"] == "path_collision"
    assert "flowlet_gap" in first["text"]


def test_the_port_of_a_victim_is_no_root_of_waits_for_credit(hicain):
    run = hicain.run("""
        fabric: infiniband
        topology: {leaf_spine: {leaves: 2, spines: 1, hosts_per_leaf: 4}}
        traffic:
          - {name: in, from: h1..h6, to: h0, size: 2MB}
          - {name: victim, from: h7, to: h1, size: 2MB}
    """)
    places = [finding["place"] for finding in run.summary["finding_details"]]
    assert places[0] == ["leaf0:1"]
    assert ["leaf0:2"] not in places


@pytest.mark.parametrize("manager", ["auto", "static"])
@pytest.mark.parametrize("flaps", [False, True])
def test_traffic_within_a_server_stays_inside_it_on_infiniband(hicain, manager, flaps):
    flap = {"at": "5us", "node": "h0", "port": 2, "cmd": "flap_link", "duration": "10us"}
    run = hicain.run(
        {
            "fabric": "infiniband",
            "topology": {"rail": {"servers": 2, "rails": 4}},
            "subnet": {"manager": manager},
            "traffic": [{"from": "h0", "to": "h1..h4", "size": "400KiB"}],
            "timeline": [flap] if flaps else [],
        }
    )
    assert run.summary["flows"]["finished"] == 4
    sent = {p["peer"]: int(p["tx_bytes"]) for p in run.rows("ports.csv") if p["node"] == "h0"}
    assert sent["server0:1"] // (400 * 1024) == 3
    assert sent["leaf0:1"] // (400 * 1024) == 1


WARNINGS = {
    "slow link": (LONE | override("h1", rate="25Gbps"), "h1:0 and s0:1 is slow: it runs at 25Gbps"),
    "slow uplink": (CLOS | override("leaf1:10", rate="100Gbps"), "leaf1:10 and spine2:1 is slow"),
    "lossy link": (
        LONE | override("h1", loss="1%"),
        "h1:0 and s0:1 is lossy: it loses 1 frame in 100.",
    ),
    "slow receiver": (LONE | override("h0", receive="10Gbps"), "h0 is a slow receiver"),
    "spraying": (SPRAYED, "reorder packets, with load_balancing: spray, and go-back-N"),
    "credits": (INFINIBAND | {"link": {"rate": "4xXDR"}}, "cover 131KB, less than the 208KB"),
    "window": (LONE | FAULTS["window"][1], "The window of f (h1 to h0) covers 16.4KB"),
}


@pytest.mark.parametrize("case", WARNINGS)
def test_check_warns_without_failing(hicain, case):
    scenario, words = WARNINGS[case]
    outcome = hicain("check", hicain.write(scenario).name)
    assert outcome.status == 0
    assert words in outcome.stdout.partition("Warnings:")[2].partition("Worth knowing:")[0]


DESIGNS = {
    "a slower tier": HARMLESS["a slower tier"],
    "a slower rack": CLOS | override("h0..h7", rate="100Gbps"),
    "one faster host": LONE | override("h0", rate="400Gbps"),
    "spraying with selective repeat": SPRAYED | {"host": {"recovery": {"mode": "selective"}}},
    "spraying with one path": LONE | {"switch": {"load_balancing": "spray"}},
}


@pytest.mark.parametrize("case", DESIGNS)
def test_check_does_not_warn_of_a_design(hicain, case):
    outcome = hicain("check", hicain.write(DESIGNS[case]).name)
    assert (outcome.status, "Warnings" in outcome.stdout) == (0, False)
