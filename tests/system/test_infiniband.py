"""InfiniBand's data plane: tables, credits, lanes and what a capture shows."""

import subprocess
from collections import Counter

import pytest
from ib_scenarios import (
    BYTE_NS,
    PAYLOAD_GBPS,
    command,
    fabric,
    findings,
    random_scenario,
    star,
    tree,
    write,
)
from pcap import captured
from stories import assert_holds
from test_properties import check_flows, check_links_conserve, differing, read_ports, seeds

ERF_HEADER_BYTES = 16


def share(name, part):
    return f"flow({name}).goodput ~= {PAYLOAD_GBPS * part:.3f}Gbps +- 2% during 200us..2ms"


def test_a_miss_in_the_table_is_dropped_and_counted(hicain):
    timeline = [
        command("0s", "s0", "lft_del", dlid=2),
        command("1ms", "s0", "lft_add", dlid=2, port=2),
    ]
    scenario = star(3, traffic=[write("h0", ["h1", "h2"], "40KiB")], timeline=timeline)
    assert_holds(
        hicain,
        scenario,
        "port(s0:1).drops_no_route == 10",
        "drops == 10",
        "timeouts == 1",
        "flows_finished == 2",
    )


@pytest.mark.parametrize("buffer", [4160, 10_000, 65_536, 500_000])
def test_credits_fill_a_buffer_and_never_overflow_it(hicain, buffer):
    traffic = [write("h1..h8", "h0", "2MB")]
    scenario = star(9, switch={"lanes": {"buffer": f"{buffer}B"}}, traffic=traffic)
    run = assert_holds(hicain, scenario, "drops == 0", "flows_finished == 8")
    peak = max(int(queue["peak_ingress_bytes"]) for queue in run.rows("queues.csv"))
    assert buffer - 2 * 4160 < peak <= buffer


def test_a_timeout_that_falls_due_during_a_wait_for_credit_still_comes(hicain):
    """The lost packet's timer stands still for the 16 ms that the other flow starves the lane."""
    scenario = star(
        3,
        duration="100ms",
        overrides=[{"select": "h2", "receive": "1Gbps"}],
        traffic=[write("h0", "h1", "1KB", name="lost"), write("h0", "h2", "2MB", start="1us")],
        timeline=[command("0s", "h0", "drop_frames")],
    )
    assert_holds(hicain, scenario, "flow(lost).timeouts == 1", "flows_finished == 2")


def data_lanes(run):
    queues = run.rows("queues.csv")
    return {
        f"{q['node']}:{q['port']}": int(q["priority"])
        for q in queues
        if int(q["tx_bytes"]) > 50_000
    }


def test_each_port_maps_the_service_level_to_its_own_lane(hicain):
    scenario = star(
        3,
        host={"lanes": {"sl_to_vl": [0] * 11 + [5] + [0] * 4}},
        overrides=[{"select": "s0:2", "lanes": {"sl_to_vl": [0] * 11 + [6] + [0] * 4}}],
        traffic=[write("h0", ["h1", "h2"], "1MB", sl=11)],
    )
    run = assert_holds(hicain, scenario, "flows_finished == 2", "drops == 0")
    assert data_lanes(run) == {"h0:1": 5, "s0:2": 6, "s0:3": 3}


def test_lane_15_drops_a_service_level_and_returns_its_credit(hicain):
    scenario = star(
        2,
        duration="1ms",
        switch={"lanes": {"sl_to_vl": [0, 15] + [0] * 14}},
        traffic=[write("h0", "h1", "400KiB", sl=sl) for sl in (0, 1)],
    )
    assert_holds(hicain, scenario, "drops_service_level == 100", "flows_finished == 1")
    run = hicain.run(scenario | {"duration": "60s"})
    assert "sl_to_vl of s0:2 drops its service level" in findings(run)


@pytest.mark.parametrize(
    ("node", "port", "reason"),
    [("sw1_2", 1, "h4 gets the packets for h5"), ("sw0_*", 2, "to h5 loops")],
)
def test_a_wrong_entry_is_explained(hicain, node, port, reason):
    timeline = [command("0s", node, "lft_add", dlid=6, port=port)]
    run = hicain.run(tree(traffic=[write("h2", "h5", "1KB")], timeline=timeline))
    assert reason in findings(run)


@pytest.mark.parametrize("where", ["switch", "host"])
@pytest.mark.parametrize(
    ("lanes", "part"),
    [
        ({}, 1 / 2),
        # A packet is 65 blocks, and one that has started is finished.
        ({"low": [[0, 195], [1, 65]]}, 3 / 4),
        ({"low": [[0, 66], [1, 1]]}, 2 / 3),
        ({"low": [[0, 65], [1, 65], [0, 65], [1, 0]]}, 2 / 3),
        ({"high": [[0, 1]], "low": [[1, 1]], "high_limit": 0}, 1 / 2),
        ({"high": [[0, 1]], "low": [[1, 1]], "high_limit": 4}, 4 / 5),
        ({"high": [[0, 1]], "low": [[1, 1]], "high_limit": 255}, 1),
    ],
)
def test_arbitration_shares_a_link(hicain, where, lanes, part):
    other = "h2" if where == "switch" else "h1"
    traffic = [write("h1", "h0", name="a", sl=0), write(other, "h0", name="b", sl=1)]
    scenario = star(3, duration="2ms", traffic=traffic, **{where: {"lanes": lanes}})
    rest = share("b", 1 - part) if part < 1 else "flow(b).goodput < 1Mbps during 200us..2ms"
    assert_holds(hicain, scenario, share("a", part), rest)


def dumbbell(victim_sl, **keys):
    """The flow to `slow` backs up over the link from a to b, which the victim shares."""
    links = [["x", "a:1"], ["y", "a:2"], ["a:3", "b:3"], ["slow", "b:1"], ["idle", "b:2"]]
    return fabric(
        {"hosts": ["x", "y", "slow", "idle"], "switches": ["a", "b"], "links": links},
        duration="2ms",
        overrides=[{"select": "slow", "receive": "20Gbps"}],
        traffic=[write("x", "slow", name="hog"), write("y", "idle", name="victim", sl=victim_sl)],
        **keys,
    )


@pytest.mark.parametrize("lane", [0, 5])
def test_a_slow_receiver_holds_up_its_lane_and_is_blamed(hicain, lane):
    scenario = dumbbell(0, switch={"lanes": {"sl_to_vl": [lane] * 16}})
    run = assert_holds(hicain, scenario, share("hog", 0.2), share("victim", 0.2), "drops == 0")
    rows = [row for row in run.rows("pauses.csv") if row["root_node"] == "slow"]
    assert {(int(row["priority"]), row["culprits"], row["victims"]) for row in rows} == {
        (each, "hog (x to slow)", "victim (y to idle)") for each in (0, lane)
    }


def test_a_blocked_lane_leaves_the_link_to_another(hicain):
    assert_holds(hicain, dumbbell(1), share("hog", 0.2), share("victim", 0.8), "drops == 0")


def test_a_slow_link_is_the_root_of_its_pauses(hicain):
    scenario = dumbbell(0) | {"overrides": [{"select": "slow:1", "rate": "20Gbps"}]}
    run = assert_holds(hicain, scenario, share("victim", 0.2))
    worst = max(run.rows("pauses.csv"), key=lambda row: float(row["paused_ns"]))
    assert (worst["root_node"], worst["root_port"], worst["victims"]) == (
        "b",
        "1",
        "victim (y to idle)",
    )
    assert "b:1" in findings(run)


def test_smps_pass_a_lane_that_has_no_credit(hicain):
    """At 10 Mb/s the receiver returns a packet's credit every 3.3 ms."""
    scenario = dumbbell(0, subnet={"sweep_interval": "500us"})
    scenario["overrides"] = [{"select": "slow", "receive": "10Mbps"}]
    run = assert_holds(
        hicain, scenario, "sweeps == 4", "port(a:3).tx_frames == 0 during 400us..2ms"
    )
    assert all(float(row["duration_ns"]) < 4000 for row in run.rows("subnet.csv")[-3:])


@pytest.mark.parametrize(("kind", "wire_bytes"), [("infiniband", 4138), ("ethernet", 4194)])
def test_cut_through_saves_all_but_the_head_at_each_switch(hicain, kind, wire_bytes):
    """The packet crosses five switches; its ACK is too short to gain much."""

    def time(size, cut_through):
        scenario = tree(3, switch={"cut_through": cut_through}, host={"cc": "none"})
        run = hicain.run(scenario | {"fabric": kind, "traffic": [write("h0", "h15", size)]})
        (flow,) = run.rows("flows.csv")
        # The ideal leaves out the flow control packet, of 6 bytes, that answers each packet.
        allowed = (kind == "infiniband") * int(flow["bytes"]) // 4096 * 6 * BYTE_NS
        assert 0 <= float(flow["fct_ns"]) - float(flow["ideal_ns"]) <= allowed + 0.001
        return float(flow["fct_ns"])

    ack_bytes = {"infiniband": 30, "ethernet": 86}[kind]
    saved = 5 * (wire_bytes - 64 + max(ack_bytes - 64, 0)) * BYTE_NS
    for size in ("4096B", "400KiB"):
        assert time(size, False) - time(size, True) == pytest.approx(saved, abs=10)


def test_mlid_gives_each_source_its_own_way_up(hicain):
    """Four sources of one pod address one host by its four LIDs, and so cross all four roots."""
    traffic = [write("h0..h3", "h15", "100KB")]
    run = assert_holds(hicain, tree(3, subnet={"routing": "mlid"}, traffic=traffic), "drops == 0")
    assert len([port for port in data_lanes(run) if port.startswith("sw0_")]) == 4


def test_a_ring_all_reduce_runs_at_line_rate(hicain):
    job = {"name": "sum", "ranks": "h*", "collective": "all_reduce", "size": "32MiB"}
    scenario = tree(subnet={"routing": "ftree"}, jobs=[job])
    assert_holds(hicain, scenario, f"job(sum).busbw ~= {PAYLOAD_GBPS:.2f}Gbps +- 2%", "drops == 0")


def test_the_ndr_cluster_runs_an_all_reduce(hicain, shared):
    file = shared / "data/infiniband/ibnetdiscover/ndr-cluster.txt"
    job = {"ranks": "*", "collective": "all_reduce", "algorithm": "tree", "size": "64KiB"}
    run = assert_holds(
        hicain,
        {"topology": {"file": str(file)}, "jobs": [job]},
        "outcome == completed",
        "drops == 0",
    )
    assert len({flow["src"] for flow in run.rows("flows.csv")}) == 582 - 40


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        ({"switch": {"pfc": {"priorities": [3]}}}, "pfc"),
        ({"switch": {"ecn": "off"}}, "ecn"),
        ({"switch": {"buffer": "1MB"}}, "buffer"),
        ({"host": {"tos": 3}}, "tos"),
        ({"host": {"cc": "dcqcn"}}, "cc"),
        ({"overrides": [{"select": "s0", "watchdog": {}}]}, "watchdog"),
        ({"routes": [{"node": "s0", "to": "h1", "port": 2}]}, "routes"),
        ({"traffic": [write("h0", "h1", "1KB", vlan=3)]}, "vlan"),
        ({"traffic": [write("h0", "h1", "1KB", transport="udp")]}, "udp"),
        ({"timeline": [command("0s", "h0", "send_pfc", priorities=[0])]}, "send_pfc"),
        ({"fabric": "ethernet", "subnet": {}}, "subnet"),
        ({"fabric": "ethernet", "switch": {"lanes": {}}}, "lanes"),
        ({"framing": {"header": "200B"}, "switch": {"lanes": {"buffer": "4160B"}}}, "buffer"),
    ],
)
def test_what_cannot_work_is_refused_by_name(hicain, keys, name):
    run = hicain.run(star(2, traffic=[write("h0", "h1", "10KB")]) | keys)
    assert run.status == 2
    assert name in run.stderr


def test_a_moved_folder_reruns_without_the_topology_and_its_netlist(hicain):
    netlist = "TOPSYSTEM Box\nNODE SW 4 MT47396 U1\n  1 -> P1\n  2 -> P2\n"
    cables = "Box box\n  P1 -> MT23108 left P1\n  P2 -> MT23108 right P1\n"
    inputs = [hicain.write(netlist, "site/Box.ibnl"), hicain.write(cables, "site/site.topo")]
    traffic = [{"pattern": "shift", "size": "100KB"}]
    run = assert_holds(
        hicain, {"topology": {"file": "site/site.topo"}, "traffic": traffic}, "flows_finished == 2"
    )
    for path in inputs:
        path.unlink()
    run.folder = run.folder.rename(hicain.folder / "moved")
    assert differing(run, hicain.run(run.folder / "scenario.yaml")) == []


@seeds(30, 400)
def test_a_random_run_keeps_the_laws_and_its_bytes(hicain, seed):
    scenario = random_scenario(seed)
    run = hicain.run(scenario)
    assert run.status in (0, 3), run.stderr
    assert run.summary["outcome"] != "time_limit"
    check_flows(scenario, run)
    if not scenario["timeline"]:
        check_links_conserve(run, read_ports(run))
        assert run.summary["drops"] == 0
        assert run.summary["outcome"] == "completed" or "credit loop" in findings(run)
    assert differing(run, hicain.run(scenario, "--shuffle", seed + 1)) == []
    run.folder = run.folder.rename(hicain.folder / "moved")
    assert differing(run, hicain.run(run.folder / "scenario.yaml")) == []


@seeds(8, 100)
def test_results_do_not_depend_on_optimisation(hicain, hicain_o0, seed):
    scenario = random_scenario(1000 + seed)
    assert differing(hicain.run(scenario), hicain_o0.run(scenario)) == []


@pytest.fixture
def capture(hicain):
    """The manager's port, while it brings up a star, writes to h1 and hears of h2's failure."""
    scenario = star(
        3,
        traffic=[write("h0", "h1", "10KiB", sl=9)],
        timeline=[command("10us", "h2", "set_link_state", state="DOWN")],
        record={"pcap": ["h0"]},
    )
    return assert_holds(hicain, scenario, "outcome == completed")


def test_tshark_decodes_smps_and_data(capture, require_program):
    fields = """mad.method mad.attributeid lrh.vl lrh.sl lrh.slid lrh.dlid lrh.pktlen bth.opcode
        bth.psn nodeinfo.nodetype nodeinfo.numports nodeinfo.localportnum portinfo.lid
        portinfo.mastersmlid portinfo.portstate switchinfo.linearfdbtop switchinfo.portstatechange
        linearforwardingtable.port notice.trapnumberdeviceid notice.issuerlid""".split()
    options = [f"-einfiniband.{field}" for field in fields]
    file = capture.folder / "capture.pcapng"
    arguments = [require_program("tshark"), "-r", file, "-Tfields", "-e_ws.malformed", *options]
    lines = subprocess.run(
        arguments, capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert [line for line in lines if not line.startswith("\t")] == []
    packets = [dict(zip(fields, line.split("\t")[1:], strict=True)) for line in lines]

    def seen(method, attribute, names):
        return {
            tuple(int(value, 0) for name in names.split() for value in packet[name].split(","))
            for packet in packets
            if [packet["mad.method"], packet["mad.attributeid"]] == [method, attribute]
        }

    node = "nodeinfo.nodetype nodeinfo.numports nodeinfo.localportnum lrh.vl lrh.dlid lrh.pktlen"
    assert seen("0x81", "0x0011", node) == {(2, 3, 1, 15, 0xFFFF, 72), (1, 1, 1, 15, 0xFFFF, 72)}
    port = seen("0x02", "0x0015", "portinfo.lid portinfo.mastersmlid portinfo.portstate")
    assert port == {(2, 1, 0), (3, 1, 0), (4, 1, 0), (0, 0, 3), (0, 0, 4)}
    assert seen("0x02", "0x0012", "switchinfo.linearfdbtop switchinfo.portstatechange") == {
        (0, 1),
        (4, 0),
    }
    tables = {table[:6] for table in seen("0x02", "0x0019", "linearforwardingtable.port")}
    assert tables == {(255, 1, 2, 3, 0, 255), (255, 1, 2, 255, 0, 255)}
    notice = "notice.trapnumberdeviceid notice.issuerlid lrh.slid lrh.dlid"
    assert seen("0x05", "0x0002", notice) == {(128, 4, 4, 1)}
    assert seen("0x07", "0x0002", notice) == {(128, 4, 1, 4)}
    # RDMA WRITE first, middle and last, and their ACKs.
    rc = seen("", "", "bth.opcode bth.psn lrh.pktlen lrh.slid lrh.dlid lrh.sl lrh.vl")
    writes = {(6, 0, 1034, 1, 2, 9, 1), (7, 1, 1030, 1, 2, 9, 1), (8, 2, 518, 1, 2, 9, 1)}
    assert rc == writes | {(17, psn, 7, 2, 1, 9, 1) for psn in range(3)}


def crc(data, polynomial, width):
    """By long division, least significant bit first, starting from ones and ending inverted."""
    bits = "".join(f"{byte:08b}"[::-1] for byte in data)
    ones = (1 << width) - 1
    rest = (int(bits, 2) << width) ^ (ones << len(bits))
    while rest > ones:
        rest ^= (1 << width | polynomial) << (rest.bit_length() - width - 1)
    return int(f"{rest ^ ones:0{width}b}"[::-1], 2).to_bytes(width // 8, "little")


def test_packets_carry_their_crcs(capture):
    """With no GRH the ICRC masks only the lane, and the BTH's fifth byte (IBA volume 1, 7.8.1)."""
    packets = [frame.data[ERF_HEADER_BYTES:] for frame in captured(capture)]
    assert Counter(packet[0] >> 4 for packet in packets)[1] == 6
    for packet in packets:
        invariant = bytearray(packet[:-6])
        invariant[0] |= 0xF0
        invariant[12] = 0xFF
        assert packet[-6:-2] == crc(invariant, 0x04C11DB7, 32)
        assert packet[-2:] == crc(packet[:-2], 0x100B, 16)
