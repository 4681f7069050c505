"""What a report is made of agrees with the result tables and with arithmetic, and is bounded."""

import base64
import itertools
import math
from collections import Counter, defaultdict

import pytest
from report_files import Report, rows, tuples
from samples import INCAST, sets

PAUSED_INCAST = sets("switch.pfc.xoff=20KB", "traffic.burst.size=1MB", "host.cc=none")
PARTS = 10_000
BUNDLE_BYTES = 500_000


def samples_of(queue):
    """By the end of their intervals: depth, held, load and paused."""
    samples = tuples(queue["samples"], 5)
    frames = itertools.accumulate(sample[0] for sample in samples)
    return {
        frame * queue["interval"]: sample[1:] for frame, sample in zip(frames, samples, strict=True)
    }


def page_bytes(run):
    return BUNDLE_BYTES + sum(path.stat().st_size for path in run.folder.glob("report-*.json"))


def test_samples_are_those_of_the_series(hicain):
    run = hicain.run(INCAST, *PAUSED_INCAST)
    report = Report(run)
    series = run.rows("series.csv")
    assert sum(len(queue["samples"]) // 5 for queue in report["queues"]) == len(series)
    for row in series:
        queue = report.queue(f"{row['node']}:{row['port']}", int(row["priority"]))
        end = math.ceil(float(row["time_ns"]) / 10_000) * 10_000
        depth, held, load, paused = samples_of(queue)[end]
        assert (depth, held) == (int(row["queue_bytes"]), int(row["ingress_bytes"]))
        assert load == pytest.approx(int(row["tx_rate_bps"]) / 100e9 * PARTS, abs=1)
        share = float(row["paused_ns"]) / float(row["interval_ns"])
        assert paused == pytest.approx(share * PARTS, abs=1)


def test_what_ports_hold_adds_up_to_what_waits(hicain):
    report = Report(hicain.run(INCAST, *PAUSED_INCAST, *sets("traffic.burst.transport=udp")))
    waiting, first, second = (samples_of(report.queue(f"s0:{port}", 3)) for port in range(3))
    assert max(sample[0] for sample in waiting.values()) > 40_000
    for time, (depth, *_) in waiting.items():
        assert depth == sum(port.get(time, [0, 0])[1] for port in (first, second))


def test_a_dynamic_threshold_falls_by_an_eighth_of_what_is_held(hicain):
    changes = sets("traffic.burst.size=1MB", "traffic.burst.transport=udp")
    report = Report(hicain.run(INCAST, *changes))
    waiting = samples_of(report.queue("s0:0", 3))
    ingress = report.queue("s0:1", 3)
    empty_levels = [
        threshold + waiting[time][0] / 8
        for time, threshold in zip(samples_of(ingress), ingress["thresholds"], strict=True)
    ]
    assert max(ingress["thresholds"]) - min(ingress["thresholds"]) > 100_000
    assert max(empty_levels) - min(empty_levels) <= 1


def test_thresholds_are_kept_from_before_and_after_a_command(hicain):
    command = "{at: 5us, node: s0, cmd: set_ecn, port: 0, kmin: 7KB, kmax: 70KB, pmax: 5%}"
    report = Report(hicain.run(INCAST, *sets(f"timeline=[{command}]")))
    port = report["ports"][report.ports.index("s0:0")]
    first, last = (report["settings"][port[key]] for key in ("firstSettings", "lastSettings"))
    assert (first["kmax"], last["kmin"], last["kmax"]) == (1_600_000, 7_000, 70_000)


def test_merged_samples_keep_the_totals(hicain):
    changes = sets("traffic.burst.size=30MB", "record.interval=100ns", "switch.pfc.xoff=20KB")
    run = hicain.run(INCAST, *changes)
    report = Report(run)
    assert report.detail["merged"]
    assert sum(len(queue["samples"]) // 5 for queue in report["queues"]) <= 120_000

    queue = report.queue("h1:0", 3)
    assert queue["interval"] > 100
    paused = sum(sample[3] for sample in samples_of(queue).values()) * queue["interval"] / PARTS
    [exact] = (q for q in run.rows("queues.csv") if (q["node"], q["priority"]) == ("h1", "3"))
    assert paused == pytest.approx(float(exact["paused_ns"]), rel=0.001)


@pytest.mark.parametrize("rows_allowed", ["auto", "20"])
def test_a_rate_adds_up_to_the_bytes_of_its_queue_pair(hicain, rows_allowed):
    job = "jobs=[{name: ring, ranks: h0..h2, collective: all_reduce, size: 900KB}]"
    run = hicain.run(INCAST, *sets(job, f"record.series_rows={rows_allowed}"))
    report = Report(run)
    expected = Counter()
    for flow in run.rows("flows.csv"):
        expected[flow["name"], flow["src"], flow["dst"]] += int(flow["bytes"])
    pairs = [(pair["name"], pair["src"], pair["dst"]) for pair in report["pairs"]]
    assert {pairs[rate["pair"]]: sum(rate["samples"][1::2]) for rate in report["rates"]} == expected


def test_a_paced_flow_shows_its_rate(hicain):
    flow = "traffic=[{from: h1, to: h0, size: 1MB, rate: 10Gbps, transport: udp, mtu: 184}]"
    [rate] = Report(hicain.run(INCAST, *sets(flow)))["rates"]
    # With 66 bytes more on the wire, 50 packets take 10 us.
    assert (rate["interval"], set(rate["samples"][1:-2:2])) == (10_000, {50 * 184})


@pytest.mark.parametrize("loss", ["0", "2%"])
def test_a_rate_stays_within_the_link_in_samples_shorter_than_a_packet(hicain, loss):
    flow = "traffic=[{from: h1, to: h0, size: 400KB}]"
    run = hicain.run(INCAST, *sets(flow, "record.interval=200ns", f"link.loss={loss}"))
    [rate] = Report(run)["rates"]
    # At 100 Gbps a byte takes 0.08 ns.
    assert max(rate["samples"][1::2]) == rate["interval"] / 0.08
    assert sum(rate["samples"][1::2]) == 400_000


@pytest.mark.parametrize("record", ["interval=10us", "interval=1ms", "series_rows=20"])
def test_samples_of_any_width_keep_each_peak(hicain, record):
    bursts = [
        f"{{from: h1..h2, to: h0, size: {size}, start: {start}, transport: udp}}"
        for size, start in [("400KB", "0s"), ("100KB", "10ms")]
    ]
    report = Report(hicain.run(INCAST, *sets(f"traffic=[{','.join(bursts)}]", f"record.{record}")))
    queue = report.queue("s0:0", 3)
    peaks = dict(zip(samples_of(queue), queue["peaks"], strict=True))
    # Two links fill the queue and one drains it, so it reaches the size of one flow.
    assert max(peaks.values()) == queue["peak"] == pytest.approx(400_000, rel=0.03)
    assert max(peak for end, peak in peaks.items() if end > 10e6) == pytest.approx(1e5, rel=0.06)
    assert max(frame["deepest"] for frame in rows(report.overview["overTime"])) == queue["peak"]


def test_paths_are_where_the_bytes_went(hicain):
    run = hicain.run(
        {
            "topology": {"fat_tree": {"k": 4}},
            "traffic": [{"pattern": "permutation", "size": "1KB", "transport": "udp"}],
        }
    )
    report = Report(run)
    taken = Counter(port for pair in report["pairs"] for port in report.routes(pair)[0][1])
    sent = {f"{row['node']}:{row['port']}": int(row["tx_frames"]) for row in run.rows("ports.csv")}
    assert taken == +Counter(sent)


def test_a_path_changes_when_its_link_fails(hicain):
    report = Report(
        hicain.run(
            {
                "topology": {"two_rack": {"hosts_per_rack": 6, "isls": 2}},
                "switch": {"pfc": {"xoff": "20KB"}},
                "traffic": [{"from": "h0..h5", "to": "h6..h11", "size": "1MB", "transport": "udp"}],
                "timeline": [
                    {"at": "50us", "node": "tor_a", "cmd": "set_link_state"}
                    | {"port": 6, "state": "DOWN"}
                ],
            }
        )
    )
    isls = {
        tuple((start, ports[1]) for start, ports in report.routes(pair)) for pair in report["pairs"]
    }
    assert isls == {((0, "tor_a:6"), (50_000, "tor_a:7")), ((0, "tor_a:7"),)}
    downs = [(e["time"], e["portName"]) for e in report["events"] if e["kind"] == "link_down"]
    assert downs == [(50_000, "tor_a:6"), (50_000, "tor_b:6")]


def test_tiers_and_racks_of_a_fat_tree(hicain):
    nodes = Report(hicain.run(INCAST, *sets("topology={fat_tree: {k: 4}}"))).nodes
    kinds = {(node["name"].rstrip("0123456789"), node["tier"]) for node in nodes}
    assert kinds == {("h", 0), ("edge", 1), ("agg", 2), ("core", 3)}
    racks = [nodes[node["rack"]]["name"] for node in nodes if node["tier"] == 0]
    assert racks == [f"edge{host // 2}" for host in range(16)]


def test_a_deadlock_keeps_its_cycle(hicain, source_root):
    study = hicain.run(source_root / "scenarios/papers/ring-deadlock.yaml", *sets("duration=1ms"))
    study.folder /= "three_flows"
    report = Report(study)
    cycle = [f"{port['node']}:{port['port']}" for port in study.summary["deadlock"]["cycle"]]
    assert [report.ports[port] for port in report.detail["deadlock"]["ports"]] == cycle


def test_forwarding_tables_lead_to_every_host(hicain):
    run = hicain.run(INCAST, *sets("fabric=infiniband", "topology={mport_ntree: {m: 4, n: 3}}"))
    report = Report(run)
    subnet = report.detail["subnet"]
    tables = {
        report.nodes[table["node"]]["name"]: base64.b64decode(table["ports"])
        for table in rows(subnet["tables"])
    }
    peers = {(row["node"], int(row["port"])): row["peer"] for row in run.rows("ports.csv")}
    lids = {owner["name"]: owner["lid"] for owner in rows(subnet["owners"])}
    assert len(tables) == 20
    for node, host in itertools.product(tables, (f"h{i}" for i in range(16))):
        for _ in range(5):
            if node in tables:
                node = peers[node, tables[node][lids[host]]].partition(":")[0]
        assert node == host
    assert [(row["phase"], row["start"], row["smps"]) for row in rows(subnet["phases"])] == [
        (row["phase"], float(row["start_ns"]), int(row["smps"])) for row in run.rows("subnet.csv")
    ]


def test_distributions_cover_the_flows_that_are_not_listed(hicain):
    sizes = hicain.write("100 0\n3000 100\n", "sizes.txt").name
    traffic = f"traffic=[{{pattern: poisson, sizes: {sizes}, load: 60%, stop: 400us}}]"
    run = hicain.run(INCAST, *sets(traffic))
    report = Report(run)
    flows = run.rows("flows.csv")
    times = sorted(float(flow["fct_ns"]) for flow in flows)
    slowdowns = defaultdict(list)
    for flow in flows:
        slowdowns[int(flow["bytes"]).bit_length()].append(float(flow["slowdown"]))

    listed = {flow["id"] for flow in report["flows"]}
    assert len(listed) == 4000 < len(flows)
    assert min(float(flows[i]["slowdown"]) for i in listed) >= max(
        float(flow["slowdown"]) for i, flow in enumerate(flows) if i not in listed
    )
    [curve] = rows(report.overview["curves"])
    assert curve["points"][-1] == len(flows)
    for time, rank in tuples(curve["points"], 2):
        assert time == pytest.approx(times[rank - 1], rel=1e-5)
    assert [size["p99"] for size in rows(report.overview["bySize"])] == pytest.approx(
        [sorted(own)[math.ceil(0.99 * len(own)) - 1] for _, own in sorted(slowdowns.items())],
        rel=1e-5,
    )


def test_1024_hosts_are_whole_even_with_every_priority(hicain):
    traffic = [{"pattern": "permutation", "size": "20KB", "priority": p} for p in range(8)]
    run = hicain.run(
        {"topology": {"fat_tree": {"k": 16}}, "traffic": traffic, "record": {"interval": "4us"}}
    )
    report = Report(run)
    assert (len(report.nodes), len(report.ports)) == (1024 + 320, 6144)
    assert page_bytes(run) < 10e6


@pytest.mark.parametrize("k", [24, pytest.param(64, marks=pytest.mark.long)])
def test_a_larger_fabric_keeps_its_hottest_ports(hicain, k):
    traffic = [
        {"pattern": "permutation", "size": "4KB"},
        {"from": "h100..h131", "to": "h3000", "size": "200KB"},
    ]
    run = hicain.run({"topology": {"fat_tree": {"k": k}}, "traffic": traffic})
    report = Report(run)
    deepest = max(run.rows("queues.csv"), key=lambda row: int(row["peak_bytes"]))
    assert report.ports[report.detail["hottest"][0]] == f"{deepest['node']}:{deepest['port']}"
    assert report.detail["linkCount"] == 3 * k**3 // 4 > 10 * len(report.ports) // 2
    assert -1 not in report["pairs"][report["flows"][0]["pairs"][0]]["routes"][0][1:]
    assert page_bytes(run) < 3e6
