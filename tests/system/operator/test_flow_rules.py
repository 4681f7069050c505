"""Flow rules on simulated hosts and switches."""

import pytest
from frames import checksum
from manifests import (
    action,
    cluster_rules,
    column,
    findings,
    flow,
    item,
    node_rules,
    refusal,
    resource,
    rule,
    star,
    stream,
)
from pcap import captured
from stories import assert_holds

ANY = [item("ETH")]
DROP = action("DROP")
TO_NET1 = {"type": "to-pod-interface", "conf": {"podInterface": "net1"}}
STREAMS = [flow("h1..h3", transport="udp")]


def ruled(hicain, *documents, traffic=STREAMS, **keys):
    hicain.write(stream(*documents), "rules.yaml")
    return star(4, rules=["rules.yaml"], traffic=traffic, **keys)


def hits(run):
    return {row["rule"]: int(row["hits"]) for row in run.rows("rules.csv")}


def deliveries(run, node="h0"):
    rows = [row for row in run.rows("functions.csv") if row["node"] == node]
    return {(row["function"], row["queue"], row["mark"]): int(row["frames"]) for row in rows}


def source(address, **more):
    parts = {"spec": address, **more}
    return [item("IPV4", **{part: {"hdr": {"src_addr": text}} for part, text in parts.items()})]


def pod(name, vf, address=None, **labels):
    interface = {"name": "net1", "vf": vf, **({"address": address} if address else {})}
    return {"name": name, "labels": labels, "interfaces": [interface]}


@pytest.mark.parametrize(
    ("pattern", "dropped"),
    [
        (source("10.0.0.3"), ["h2"]),
        (source("10.0.0.3", last="10.0.0.9"), ["h2", "h3"]),
        (source("10.0.0.3", mask="255.255.255.254"), ["h1", "h2"]),
        ([item("ETH", spec={"src": "2:0:0:0:0:4"})], ["h3"]),
        ([item("UDP", spec={"hdr": {"dst_port": 9, "dgram_len": 1008}})], ["h1", "h2", "h3"]),
        ([item("VLAN")], []),
        ([item("IPV4"), item("TCP")], []),
    ],
)
def test_a_pattern_picks_its_frames(hicain, pattern, dropped):
    run = hicain.run(ruled(hicain, node_rules("h0", rule(pattern, DROP))))

    assert column(run, "flows.csv", "src", delivered_bytes="0") == dropped
    assert hits(run) == {"h0/0": 10 * len(dropped)}
    assert column(run, "rules.csv", "bytes") == [str(10 * 1042 * len(dropped))]
    assert run.summary["drops"] == 10 * len(dropped)
    assert ("no frame reached and matched" in findings(run)) == (not dropped)


def test_priorities_and_passthru_decide_among_rules(hicain):
    rules = node_rules(
        "h0",
        rule(ANY, action("VF", id=1), action("QUEUE", index=4), priority=5),
        rule(source("10.0.0.2"), action("PF"), priority=1),
        rule(source("10.0.0.3"), action("MARK", id=9), action("PASSTHRU"), priority=1),
        rule(ANY, action("COUNT"), action("PASSTHRU"), priority=0),
        rule(ANY, DROP, priority=5),
    )
    run = assert_holds(hicain, ruled(hicain, rules))

    assert hits(run) == {"h0/3": 30, "h0/1": 10, "h0/2": 10, "h0/0": 20, "h0/4": 0}
    assert deliveries(run) == {("pf", "0", ""): 10, ("vf1", "4", ""): 10, ("vf1", "4", "9"): 10}


@pytest.mark.parametrize(
    ("selector", "pods"),
    [
        ({"matchLabels": {"app": "db"}}, ["a", "c"]),
        ({"matchLabels": {"app": "db", "tier": 1}}, ["a"]),
        ({}, ["a", "b", "c"]),
        ({"matchExpressions": [{"key": "app", "operator": "NotIn", "values": ["db"]}]}, ["b"]),
        ({"matchExpressions": [{"key": "tier", "operator": "DoesNotExist"}]}, ["b", "c"]),
    ],
)
def test_a_cluster_rule_breaks_down_by_its_selector(hicain, selector, pods):
    overrides = [
        {"select": "h0", "pods": [pod("a", 1, app="db", tier=1), pod("b", 2, app="web")]},
        {"select": "h2", "pods": [pod("c", 7, app="db")]},
    ]
    places = {"a": ("h0", "vf1"), "b": ("h0", "vf2"), "c": ("h2", "vf7")}
    config = cluster_rules("steer", selector, rule(ANY, TO_NET1))
    run = assert_holds(hicain, ruled(hicain, config, overrides=overrides))

    assert {row["pod"]: (row["node"], row["function"]) for row in run.rows("rules.csv")} == {
        name: places[name] for name in pods
    }
    assert deliveries(run) == {(places[pods[0]][1], "0", ""): 30}


def test_a_frame_goes_to_the_pod_that_it_is_addressed_to(hicain):
    overrides = [
        {"select": "h0", "pods": [pod("a", 1, "10.9.0.1"), pod("b", 2, "10.9.0.2")]},
        {"select": "h1", "pods": [pod("client", 5)]},
    ]
    traffic = [flow(interface="client/net1", to_interface="b"), flow("h2")]
    expect = ["function(h0, b/net1).frames == 10", "function(h0, vf1).frames == 0"]
    run = assert_holds(hicain, star(overrides=overrides, traffic=traffic, expect=expect))

    assert deliveries(run) == {("pf", "0", ""): 10, ("vf2", "0", ""): 10}
    assert deliveries(run, "h1") == {("vf5", "0", ""): 10}


def test_what_finds_no_place_is_a_finding(hicain):
    scenario = ruled(
        hicain,
        cluster_rules("lonely", {"matchLabels": {"app": "none"}}, rule(ANY, TO_NET1)),
        cluster_rules("astray", {}, rule(ANY, {"type": "to-pod-interface", "interface": "net9"})),
        node_rules("worker-9", rule(ANY, DROP)),
        resource("FlowConfigNodeAgentDeployment", "agent", {}),
        overrides=[{"select": "h0", "pods": [pod("a", 1)]}],
    )
    for text in (findings(hicain.run(scenario)), hicain("check", "scenario.yaml").stdout):
        assert '"lonely" selects no pod' in text
        assert "pod a, which has no interface net9" in text
        assert '"worker-9" had no effect' in text
        assert "kind FlowConfigNodeAgentDeployment" in text


@pytest.mark.parametrize(("node", "port", "direction"), [("h1", 0, "egress"), ("s0", 1, "ingress")])
def test_set_dscp_moves_traffic_into_the_lossless_class(hicain, node, port, direction):
    remark = rule(ANY, action("SET_IPV4_DSCP", dscp=26), **{direction: 1})
    config = node_rules(node, {**remark, "portID": port})
    scenario = ruled(hicain, config, traffic=[flow(tos=2)], record={"pcap": ["h0"]})
    run = assert_holds(hicain, scenario)
    data = [frame.ip for frame in captured(run) if not frame.outbound]

    assert {(ip[1], checksum(ip[:20])) for ip in data} == {(106, 0)}
    assert column(run, "queues.csv", "tx_frames", node="s0", port="0", priority="3") == ["10"]
    assert column(run, "flows.csv", "priority") == ["3" if node == "h1" else "0"]
    assert hicain("check", "scenario.yaml").status == (node == "s0")


def test_a_switch_rule_sets_the_pcp_or_the_queue(hicain):
    config = node_rules(
        "s0",
        {**rule(ANY, {"type": "set-pcp", "conf": {"vlan_pcp": 5}}), "portId": 1},
        {**rule(ANY, action("QUEUE", index=2)), "portId": 2},
    )
    traffic = [flow("h1..h2", transport="udp", vlan=4)]
    run = assert_holds(hicain, ruled(hicain, config, traffic=traffic, record={"pcap": ["h0"]}))

    assert {(frame.data[11], frame.priority) for frame in captured(run)} == {(2, 5), (3, 3)}
    assert column(run, "queues.csv", "priority", node="s0", tx_frames="10") == ["2", "5"]


def test_the_timeline_adds_and_removes_rules(hicain):
    hicain.write(stream(node_rules("block", rule(ANY, DROP))), "block.yaml")
    traffic = [flow(transport="udp", repeat={"every": "1ms", "times": 3})]
    timeline = [
        {"at": "0.5ms", "node": "s0:1", "cmd": "rule_add", "file": "block.yaml"},
        {"at": "1.5ms", "node": "s0:1", "cmd": "rule_del", "name": "block"},
    ]
    expect = ["rule(block, s0).hits == 10 during 1ms..1.5ms", "drops == 10"]
    run = assert_holds(hicain, star(traffic=traffic, timeline=timeline, expect=expect))

    assert column(run, "flows.csv", "delivered_bytes") == ["10000", "0", "10000"]
    assert column(run, "rules.csv", "status") == ["removed"]


def test_the_operators_samples_load(hicain, shared):
    labels = {"app": "vagf", "role": "controlplane", "serverProvider": "vodafone"}
    pods = [{"name": "p", "labels": labels, "interfaces": [{"name": "net0", "vf": 1}]}]
    overrides = [
        {"select": "h0", "labels": {"kubernetes.io/hostname": "sample-node"}, "pods": pods},
        {"select": "h2", "interfaces": [{"name": "eth0", "address": "10.56.217.9"}]},
    ]
    files = sorted(str(path) for path in (shared / "data/formats").glob("ieo_*.yaml"))
    run = hicain.run(star(4, rules=files, overrides=overrides, traffic=STREAMS))

    assert hits(run) == {"pppoesLCP/0": 0, "sample-node/0": 10}
    assert column(run, "rules.csv", "pattern") == [
        "ETH / VLAN / VLAN / PPPOES / PPPOE_PROTO_ID proto_id=0xc023",
        "ETH / IPV4 src_addr=10.56.217.9",
    ]


def test_fields_that_lost_their_indentation_still_count(hicain):
    pattern = [item("IPV4", spec={"hdr": None, "src_addr": "10.0.0.2"})]
    listed = {"kind": "List", "items": [node_rules("h0", rule(pattern, DROP))]}

    assert hits(hicain.run(ruled(hicain, listed))) == {"h0/0": 10}


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (rule([item("IPV6")], DROP), "rules.yaml:13:15: the item RTE_FLOW_ITEM_TYPE_IPV6 is not"),
        (rule(ANY, action("RSS")), "the action RTE_FLOW_ACTION_TYPE_RSS is not supported"),
        (rule([item("UDP"), item("IPV4")], DROP), "no frame has IPV4 behind UDP"),
        (rule([item("END"), item("ETH")], DROP), "after END"),
        (rule([item("UDP", spec={"dst_prt": 1})], DROP), 'did you mean "dst_port"'),
        (rule([item("UDP", spec={"dst_port": 65536})], DROP), "out of range"),
        (rule([item("UDP", mask={"dst_port": 1})], DROP), "needs a spec"),
        (rule(source("10.0.0.9", last="10.0.0.1"), DROP), "below the one in spec"),
        (rule(source("10.0.0.0/8"), DROP), "a prefix goes under mask"),
        (rule(ANY, DROP, action("VF", id=1)), "VF cannot follow DROP"),
        (rule(ANY, action("VF")), "needs conf: {id"),
        (rule(ANY, action("VF", id=1), egress=1), "frames that come in"),
        (rule(ANY, TO_NET1), "needs a ClusterFlowConfig"),
        (rule(ANY, action("END")), "has no action"),
        (rule(ANY, DROP, group=1), "group 1 is not modelled"),
        (rule(ANY, DROP, ingress=0), "no direction"),
        ({**rule(ANY, DROP), "portId": 1}, "no port h0:1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_rule_is_refused_by_name(hicain, bad, message):
    assert message in refusal(hicain, ruled(hicain, node_rules("h0", bad)))


@pytest.mark.parametrize(
    "line", ["rule(h1).hits == 0", "function(h1, pf).frames == 0", "host(h0).updates == 0"]
)
def test_an_expectation_about_nothing_is_refused(hicain, line):
    scenario = ruled(hicain, node_rules("h0", rule(ANY, DROP)), expect=[line])
    assert "scenario.yaml:" in refusal(hicain, scenario)


def test_a_folder_of_tests_may_hold_its_rule_files(hicain):
    hicain.write(ruled(hicain, node_rules("h0", rule(ANY, DROP)), expect=["drops == 30"]))
    hicain.write("apiVersion: v1\nkind: NodeFlowConfig\n", "other.yaml")
    (hicain.folder / "rules.yaml").rename(hicain.folder / "rules.json")
    outcome = hicain("test", ".", "--set", "rules=rules.json")

    assert (outcome.status, outcome.stdout.splitlines()[-1]) == (0, "1 passed, 0 failed")
    assert hicain("test", "other.yaml", "scenario.yaml").status == 2


def test_a_rules_csv_of_the_users_is_found_before_the_run(hicain):
    mine = hicain.write("mine", "out/rules.csv")
    run = hicain.run(ruled(hicain, node_rules("h0", rule(ANY, DROP))), out="out")
    assert (run.status, list(run.folder.iterdir())) == (2, [mine])
    assert "rules.csv: this is no file that hicain-sim" in run.stderr
