"""Rolling NIC updates, and where their packages come from."""

import hashlib
import http.server
import shutil
import threading

import pytest
from manifests import (
    action,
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
from stories import assert_holds

FIRMWARE = b'version: "4.40"\ntos: 74\n'
DDP = b"name: comms\nversion: 1.3.45.0\nprotocols: [ETH, IPV4, UDP]\n"
TIMES = {"cordon": "1ms", "drain": "2ms", "update": "3ms", "reboot": "4ms", "uncordon": "5ms"}
ONLY_H1 = {"nodeSelectors": {"kubernetes.io/hostname": "h1"}}
DIRECT = {"no_proxy": "*"}


def sha1(content):
    return hashlib.sha1(content, usedforsecurity=False).hexdigest()


def config(hicain, name="c", fw=FIRMWARE, ddp=None, wanted=None, **spec):
    packages = {}
    for kind, content in (("fw", fw), ("ddp", ddp)):
        if content:
            hicain.write(content, f"deploy/{name}.{kind}")
            packages |= {f"{kind}URL": f"{name}.{kind}", f"{kind}Checksum": sha1(content)}
    spec["deviceConfig"] = packages | (wanted or {})
    return resource("EthernetClusterConfig", name, spec)


def update(hicain, *configs, at="1ms", **keys):
    name = f"deploy/{configs[0]['metadata']['name']}.yaml"
    hicain.write(stream(*configs), name)
    return {"at": at, "cmd": "update_nics", "file": name, **TIMES, **keys}


def history(run, node):
    rows = [row for row in run.rows("updates.csv") if row["node"] == node]
    return [(float(row["time_ns"]) / 1e6, row["phase"], row["reason"]) for row in rows]


def last(run, name):
    return {row["node"]: row[name] for row in run.rows("updates.csv")}


def test_hosts_take_turns_through_the_phases(hicain):
    entry = update(hicain, config(hicain, nodeSelectors={"role": "oss"}))
    overrides = [{"select": "h1..h2", "labels": {"role": "oss"}}]
    run = assert_holds(hicain, star(overrides=overrides, timeline=[entry]))

    assert history(run, "h0") == [(0, "idle", "NotRequested")]
    assert history(run, "h2")[1:] == [
        (1, "waiting", "InProgress"),
        (16, "cordon", "InProgress"),
        (17, "drain", "InProgress"),
        (19, "update", "InProgress"),
        (22, "reboot", "PostUpdateReboot"),
        (26, "uncordon", "PostUpdateReboot"),
        (31, "done", "Succeeded"),
    ]
    assert history(run, "h1")[-1] == (16, "done", "Succeeded")
    assert last(run, "firmware") == {"h0": "unknown", "h1": "4.40", "h2": "4.40"}
    assert [
        (row["node"], row["event"], float(row["time_ns"]) / 1e6)
        for row in run.rows("events.csv")
        if row["node"] != "s0"
    ] == [
        ("h1", "link_down", 7),
        ("h1", "link_up", 11),
        ("h2", "link_down", 22),
        ("h2", "link_up", 26),
    ]


def test_a_cordon_holds_messages_to_and_from_the_host(hicain):
    traffic = [
        flow(start="0.5ms"),
        flow(start="2ms"),
        flow("h0", to="h1", start="6ms"),
        flow("h2", start="6ms"),
        flow(start="20ms", tos=34),
    ]
    scenario = star(traffic=traffic, timeline=[update(hicain, config(hicain, **ONLY_H1))])
    run = assert_holds(hicain, scenario)

    assert [float(ns) / 1e6 for ns in column(run, "flows.csv", "start_ns")] == [0.5, 16, 16, 6, 20]
    assert [float(ns) / 1e6 for ns in column(run, "flows.csv", "cordon_ns")] == [0, 14, 10, 0, 0]
    assert column(run, "flows.csv", "tos") == ["106", "74", "106", "106", "34"]
    assert (last(run, "held_messages")["h1"], last(run, "held_ns")["h1"]) == ("2", "24000000.000")
    assert run.summary["drops"] == 0

    cut_short = hicain.run({**scenario, "duration": "10ms"})
    assert column(cut_short, "flows.csv", "status")[1] == "not started: a cordon held it back"
    assert "ended before the update of 1 host did" in findings(cut_short)


@pytest.mark.parametrize(("reboot", "outcome"), [("4ms", "completed"), ("60s", "failed")])
def test_a_flow_that_outlasts_the_drain_is_interrupted(hicain, reboot, outcome):
    entry = update(hicain, config(hicain, **ONLY_H1), reboot=reboot)
    run = hicain.run(
        star(traffic=[flow("h0", to="h1", size="1MB", rate="1Gbps")], timeline=[entry])
    )

    assert run.summary["outcome"] == outcome
    assert last(run, "interrupted")["h1"] == "1"
    assert int(last(run, "drops")["h1"]) == run.summary["drops"] > 0


@pytest.mark.parametrize("cc", ["{algorithm: dcqcn, notify: cnp}", "hpcc"])
def test_new_congestion_control_starts_on_running_connections(hicain, cc):
    firmware = f"version: 2\ncc: {cc}\n".encode()
    brief = {phase: "10us" for phase in TIMES}
    entry = update(hicain, config(hicain, fw=firmware), at="300us", node="h1..h2", **brief)
    scenario = star(
        duration="3ms",
        host={"cc": "none", "recovery": {"timeout": "100us"}},
        switch={"pfc": {"xoff": "1MB"}},
        traffic=[flow("h1..h2", size="unlimited")],
        timeline=[entry],
        record={"flows": ["flow0"]},
        expect=["pfc_pause_sent > 0 during 0s..300us", "pfc_pause_sent == 0 during 2.5ms..3ms"],
    )
    assert_holds(hicain, scenario)


def test_a_job_goes_on_after_each_host_is_updated(hicain):
    job = {"ranks": "h0..h2", "collective": "all_reduce", "size": "300KB", "iterations": 20}
    entry = update(hicain, config(hicain, fw=b"version: 2\ncc: hpcc\n"), at="100us")
    expect = ["job(*).time > 45ms", "drops == 0", "host(*).updates == 1"]
    scenario = star(jobs=[job], timeline=[entry], expect=expect)

    assert hicain.run(scenario, "--shuffle", 3).files() == assert_holds(hicain, scenario).files()


@pytest.mark.parametrize("corrupted", [b"version: 9\n", b"\x1f\x8b\x08\x00\xff"])
def test_a_bad_checksum_leaves_the_host_as_it_was(hicain, corrupted):
    entry = update(hicain, config(hicain, ddp=DDP))
    hicain.write(corrupted, "deploy/c.fw")
    run = assert_holds(hicain, star(traffic=[flow(start="2ms")], timeline=[entry]))

    assert history(run, "h1")[1:] == [(1, "refused", "Failed")]
    assert sha1(corrupted) in last(run, "message")["h1"]
    assert set(last(run, "ddp").values()) == {"unknown"}
    assert column(run, "flows.csv", "tos") == ["106"]
    assert "leaves h0 and 2 more hosts as they were: checksum mismatch" in findings(run)
    assert hicain("check", "scenario.yaml").status == 1


def test_the_map_judges_the_pair_that_the_device_would_have(hicain):
    compatibility = {
        "old": {"Firmware": "4.20", "DDP": ["1.3.30.0", "comms-1.3.45.0"], "Driver": "1.9.*"},
        "new": {"VendorID": "0x8086", "Firmware": "4.40", "DDP": "1.3.45.0"},
    }
    timeline = [
        update(hicain, config(hicain, "early"), compatibility=compatibility),
        update(hicain, config(hicain, "ddp", None, DDP), at="2ms", compatibility=compatibility),
        update(hicain, config(hicain, "late"), at="3ms", compatibility=compatibility),
        update(hicain, config(hicain, "again", **ONLY_H1), at="4ms"),
    ]
    overrides = [{"select": "h1", "devices": {"firmware": "4.20", "driver": "1.9.11"}}]
    run = assert_holds(hicain, star(2, overrides=overrides, timeline=timeline[::-1]))

    def endings(node):
        return [step[:2] for step in history(run, node) if step[2] in ("Failed", "Succeeded")]

    assert endings("h0") == [(1, "refused"), (2, "refused"), (17, "refused")]
    assert endings("h1") == [(1, "refused"), (17, "done"), (32, "done"), (32, "unchanged")]
    assert "allows firmware 4.40 with DDP unknown" in findings(run)


def test_a_device_selector_updates_one_of_two_adapters(hicain):
    devices = [{"ports": [0]}, {"pci_address": "0000:5e:00.0", "device_id": "159b", "ports": [1]}]
    configs = [
        config(hicain, "urgent", deviceSelector={"pciAddress": "5E:00.1"}, priority=1),
        config(hicain, "loser", b"version: 1\ntos: 2\n", deviceSelector={"deviceId": "159b"}),
    ]
    links = [["h0", "s"], ["h1", "s"], ["h1", "s"]]
    scenario = {
        "topology": {"hosts": ["h0", "h1"], "switches": ["s"], "links": links},
        "overrides": [{"select": "h1", "devices": devices}],
        "traffic": [flow(port=port, start="20ms") for port in (0, 1)],
        "timeline": [update(hicain, *configs)],
    }
    run = assert_holds(hicain, scenario)

    assert column(run, "flows.csv", "tos") == ["106", "74"]
    assert last(run, "firmware") == {"h0": "unknown", "h1": "unknown; 4.40"}
    assert '"loser" had no effect' in findings(run)


def test_a_ddp_package_lets_a_rule_match(hicain):
    hicain.write("version: 1\nprotocols: [ETH, IPV4]\n", "basic.ddp")
    hicain.write(stream(node_rules("h0", rule([item("UDP")], action("DROP")))), "rules.yaml")
    scenario = star(
        host={"devices": {"ddp": "basic.ddp"}},
        rules=["rules.yaml"],
        traffic=[flow(transport="udp", repeat={"every": "20ms", "times": 2})],
    )
    assert "DDP package has no UDP" in findings(hicain.run(scenario))

    scenario["timeline"] = [update(hicain, config(hicain, fw=None, ddp=DDP), node="h0")]
    assert column(hicain.run(scenario), "flows.csv", "delivered_bytes") == ["10000", "0"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"fw": b"version: 1\nmtu: 1024\n"}, 'c.fw:2:1: firmware cannot set "mtu"'),
        ({"fw": b"tos: 2\n"}, '"version" is missing'),
        ({"fw": b"format: 2\nversion: 1\n"}, "format"),
        ({"fw": b"\x1f\x8b\x08\x00\xff"}, "a vendor's archive cannot be read"),
        ({"ddp": b"version: 1\nprotocols: [GTP]\n"}, 'unknown protocol "GTP"'),
        ({"wanted": {"fwURL": "absent.fw"}}, "cannot be read"),
        ({"wanted": {"fwURL": "ftp://127.0.0.1/fw"}}, "is no path"),
        ({"wanted": {"ddpChecksum": "00"}}, "needs a ddpURL"),
        ({"fw": None}, "needs deviceConfig"),
        ({"nodeSelector": {}}, 'did you mean "nodeSelectors"'),
        ({"deviceSelector": {"pciAddress": "<pci-address>"}}, "no PCI address"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused(hicain, keys, message):
    assert message in refusal(hicain, star(timeline=[update(hicain, config(hicain, **keys))]))


class Packages(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        redirects = {"/moved": "/fw.tar.gz?v=1", "/loop": "/loop", "/local": self.server.local}
        bodies = {"/fw.tar.gz?v=1": FIRMWARE, "/large": b"#" * (2**20 + 1)}
        if self.path in redirects:
            self.send_response(302)
            self.send_header("Location", redirects[self.path])
        else:
            self.send_response(200 if self.path in bodies else 404)
        self.end_headers()
        self.wfile.write(bodies.get(self.path, b""))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(hicain):
    with http.server.HTTPServer(("127.0.0.1", 0), Packages) as own:
        own.requests = []
        own.url = f"http://127.0.0.1:{own.server_port}"
        own.local = (hicain.folder / "deploy/c.fw").as_uri()
        thread = threading.Thread(target=own.serve_forever, args=(0.01,))
        thread.start()
        yield own
        own.shutdown()
        thread.join()


def fetching(hicain, url, **keys):
    return star(timeline=[update(hicain, config(hicain, wanted={"fwURL": url}), **keys)])


def test_nothing_is_fetched_unless_allowed(hicain, server):
    url = f"{server.url}/moved"

    assert "--allow-fetch" in refusal(hicain, fetching(hicain, url))
    run = assert_holds(hicain, fetching(hicain, url, packages={url: "deploy/c.fw"}))
    assert last(run, "firmware")["h1"] == "4.40"
    assert server.requests == []


@pytest.mark.parametrize(
    "study", [{}, {"seeds": "1..2"}, {"variants": {"a": {}, "b": {"seed": 2}}}]
)
def test_a_package_is_fetched_once_and_the_results_rerun_without_it(hicain, server, study):
    scenario = {**fetching(hicain, f"{server.url}/moved"), **study}
    run = assert_holds(hicain, scenario, options=["--allow-fetch"], env=DIRECT)
    before = run.files()
    moved = run.folder.rename(hicain.folder / "moved")
    shutil.rmtree(hicain.folder / "deploy")

    assert any(b"Succeeded" in data for name, data in before.items() if "updates.csv" in name)
    assert assert_holds(hicain, moved / "scenario.yaml").files() == before
    assert server.requests == ["/moved", "/fw.tar.gz?v=1"]


def test_a_sweep_fetches_as_it_starts_and_not_for_each_point(hicain, server):
    scenario = hicain.write(fetching(hicain, f"{server.url}/fw.tar.gz?v=1"))
    command = ["sweep", scenario, "--seeds=1..5", "--keep", "-o", "out"]

    assert "--allow-fetch" in hicain(*command, env=DIRECT).stderr
    assert server.requests == []
    assert hicain(*command, "--allow-fetch", env=DIRECT).status == 0
    assert "4.40" in (hicain.folder / "out/runs/4/updates.csv").read_text()
    assert len(server.requests) == 2  # for the check of the input, and for the points


@pytest.mark.parametrize(
    ("path", "message"),
    [("large", "limit of 1 MiB"), ("absent", "404"), ("loop", "redirects"), ("local", "file")],
)
def test_a_fetch_that_fails_is_bad_input(hicain, server, path, message):
    run = hicain.run(fetching(hicain, f"{server.url}/{path}"), "--allow-fetch", env=DIRECT)

    assert run.status == 2
    assert message in run.stderr.split(f"/{path}")[-1]
