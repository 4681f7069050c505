"""What a run writes, and what happens when it cannot."""

import os
import re
import resource
import signal
import subprocess

import pytest
from samples import INCAST, expecting, sets
from simulator import HANG_SECONDS, Run

EVERYTHING = """\
topology: {file: ../net/topology.txt}
host: {cc: {profile: paper}}
overrides: [{select: h1, host: {mtu: 1024}}, {select: 's3:0', pfc: off}]
traffic:
  - {name: listed, file: ../net/data.txt}
  - {pattern: poisson, sizes: data.txt, load: 20%, stop: 50us}
  - {from: h0, to: h2, size: 9KB, transport: udp, priority: 1, after: listed}
jobs: [{ranks: h0..h2, collective: all_gather, size: 30KB}]
timeline: [{at: 20us, node: s3, cmd: set_link_state, port: 1, state: UP}]
record: {pcap: 's3:0', flows: listed}
expect: [drops == 0]
"""


@pytest.mark.parametrize(
    ("name", "heading"),
    [
        (
            "flows.csv",
            "name,src,dst,priority,bytes,start_ns,fct_ns,ideal_ns,slowdown,delivered_bytes,status",
        ),
        ("ports.csv", "node,port,peer,rx_frames,tx_frames,rx_bytes,tx_bytes,rx_drops,tx_drops"),
        ("queues.csv", "node,port,priority,tx_frames,tx_bytes,peak_bytes,paused_ns"),
    ],
)
def test_columns(hicain, name, heading):
    assert hicain.run(INCAST).read(name).startswith(heading + ",")


def test_rows_are_whole_and_times_have_three_decimals(hicain):
    run = hicain.run(INCAST, *sets("switch.pfc.xoff=20KB"))
    for name in ("flows", "ports", "queues", "pauses", "series", "events"):
        rows = run.rows(f"{name}.csv")
        assert rows, name
        for column, cell in (item for row in rows for item in row.items()):
            assert None not in (column, cell)
            assert not column.endswith("_ns") or re.fullmatch(r"(\d+\.\d{3})?", cell)


@pytest.mark.parametrize(
    ("name", "cell"),
    [(sign + "SUM", f"'{sign}SUM") for sign in "=+-@＝＋－＠"] + [("a=b", "a=b"), ("a;b", "a;b")],
)
def test_no_name_becomes_a_formula(hicain, name, cell):
    run = hicain.run(
        {
            "topology": {
                "hosts": [name, "b", "c"],
                "switches": [name + "s"],
                "links": [[host, name + "s"] for host in (name, "b", "c")],
            },
            "switch": {"pfc": {"xoff": "20KB"}},
            "traffic": [{"name": name, "from": ["b", "c"], "to": name, "size": "200KB"}],
            "jobs": [{"name": name + "j", "ranks": "*", "collective": "all_gather", "size": "3KB"}],
            "record": {"flows": "*"},
        }
    )
    assert run.status == 0, run.stderr
    tables = {path.name: run.rows(path.name) for path in run.folder.glob("*.csv")}
    assert (tables["flows.csv"][0]["name"], tables["flows.csv"][0]["dst"]) == (cell, cell)
    for table, rows in tables.items():
        cells = {text for row in rows for text in row.values()}
        assert any(text.startswith(cell) for text in cells), table
        assert not any(re.match("[=+@＝＋－＠]|-[^0-9]", text) for text in cells), table


def test_the_summary(hicain):
    run = hicain.run(expecting("drops == 1"))
    summary = run.summary
    assert hicain("--version").stdout.split()[-1] == summary["program_version"]
    assert (summary["format"], summary["outcome"]) == (1, "completed")
    assert (summary["flows"]["total"], summary["flows"]["finished"]) == (2, 2)
    assert summary["end_ns"] == max(float(row["fct_ns"]) for row in run.rows("flows.csv"))
    assert {"drops", "pfc_pause_sent", "ecn_marked", "retransmits", "findings"} <= summary.keys()
    assert summary["expectations"] == [
        {"text": "drops == 1", "passed": False, "expected": "1", "actual": "0"}
    ]


def test_the_saved_scenario_has_the_defaults(hicain):
    saved = hicain.run(INCAST).read("scenario.yaml")
    defaults = "version: 1,rate: 100Gbps,delay: 1us,kmax: auto,profile: scaled,mtu: 4096,ttl: 64"
    assert [pair for pair in defaults.split(",") if pair not in saved] == []


@pytest.mark.parametrize(
    "study", ["", "seeds: 1..2\nvariants: {a: {}, b: {traffic.listed.file: other.cm}}\n"]
)
def test_a_moved_folder_reruns_to_the_same_bytes(hicain, study):
    links = "".join(f"{host} 3 100Gbps 1us 0\n" for host in range(3))
    hicain.write("4 1 3\n3\n" + links, "in/net/topology.txt")
    hicain.write("1\n0 1 3 100 5000 0\n", "in/net/data.txt")
    hicain.write("0 0\n9000 100\n", "in/work/data.txt")
    hicain.write("Nodes 3\nConnections 1\n2->1 start 0 size 900\n", "in/work/other.cm")
    first = hicain.run(hicain.write(EVERYTHING + study, "in/work/mixed.yaml"))
    assert first.status == 0, first.stderr
    written = first.files()

    (hicain.folder / "in").rename(hicain.folder / "gone")
    moved = first.folder.rename(hicain.folder / "moved")
    assert hicain.run(moved / "scenario.yaml").files() == written
    assert hicain.run(moved / "scenario.yaml", out="moved").files() == written


@pytest.mark.parametrize("locale", ["C.UTF-8", "de_DE.UTF-8", "tr_TR.ISO-8859-9"])
def test_the_locale_plays_no_part(hicain, locale):
    changes = sets("name=Größe", "link.delay=1.5µs")
    plain = hicain.run(INCAST, *changes, env={"LC_ALL": "C"})
    other = hicain.run(INCAST, *changes, env={"LC_ALL": locale, "TZ": "Asia/Tokyo"})
    assert plain.stdout.startswith("Größe: completed")
    assert (other.stdout, other.files()) == (plain.stdout, plain.files())


@pytest.mark.parametrize(
    ("changes", "key"),
    [
        (["switch.flowlet_gap=1us"], "flowlet_gap"),
        (["switch.fdb.ageing=1s"], "fdb"),
        (["traffic=[{pattern: shift, size: 1KB, stop: 1ms}]"], "stop"),
        (["jobs=[{ranks: h0..h1, collective: all_gather, size: 1KB, compute: 1us}]"], "compute"),
    ],
)
def test_a_setting_without_effect_is_a_finding(hicain, changes, key):
    findings = hicain.run(INCAST, *sets(*changes)).summary["findings"]
    assert any(key in text and "no effect" in text for text in findings), findings


def test_a_later_run_leaves_no_table_of_an_earlier_one(hicain):
    hicain.run(INCAST, "--export", "ns3", *sets("record.flows=burst"), out="out")
    assert hicain.run(INCAST, out="out").files() == hicain.run(INCAST).files()


def test_files_that_no_run_wrote_are_not_replaced(hicain):
    outcome = hicain("run", hicain.write(INCAST), "-o", ".")
    assert outcome.status == 2
    assert (hicain.folder / "scenario.yaml").read_text() == INCAST


def test_a_folder_that_cannot_be_made_is_found_before_the_run(hicain):
    run = hicain.run(INCAST, out="scenario.yaml/out")
    assert (run.status, run.stdout) == (4, "")
    assert "cannot make the folder" in run.stderr


def test_an_unwritable_folder_is_found_before_the_run(hicain):
    (hicain.folder / "out").mkdir(mode=0o555)
    # Root may write anywhere, until it gives up its capabilities.
    humble = ["setpriv", "--inh-caps=-all", "--bounding-set=-all"] if os.geteuid() == 0 else []
    command = [*humble, hicain.path, "run", hicain.write(INCAST), "-o", "out"]
    run = subprocess.run(command, cwd=hicain.folder, capture_output=True, check=False)
    assert (run.returncode, run.stdout) == (4, b"")


def start(hicain, *arguments, **options):
    command = [hicain.path, "run", "scenario.yaml", "-o", "out", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen(command, cwd=hicain.folder, **pipes, **options)


def finish(hicain, process):
    try:
        stdout, stderr = process.communicate(timeout=HANG_SECONDS)
    finally:
        process.kill()
    return Run(process.returncode, stdout, stderr, hicain.folder / "out")


def test_running_out_of_room_leaves_earlier_results(hicain):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    before = hicain.run(INCAST, out="out").files()
    run = finish(hicain, start(hicain, *sets("link.rate=50G"), preexec_fn=limit_files))
    assert run.status == 4
    assert "cannot write out/" in run.stderr
    assert run.files() == before


def test_ctrl_c_writes_what_there_is_and_passes_no_gate(hicain):
    variants = "variants: {short: {}, long: {traffic.burst.size: 1TB}, never: {}}\n"
    hicain.write(expecting("drops == 0") + variants)
    process = start(hicain)
    # The handler is in place once the first run has been reported.
    assert process.stdout.readline().startswith("incast short: completed")
    process.send_signal(signal.SIGINT)
    run = finish(hicain, process)
    assert run.status == 128 + signal.SIGINT
    assert run.summary["outcome"] == "interrupted"
    last = run.summary["runs"][-1]
    assert (last["folder"], last["expectations"][0]["passed"]) == ("long", False)
    assert [row["fct_ns"] for row in run.rows("long/flows.csv")] == ["", ""]


def test_lost_datagrams_are_lost_even_if_another_flow_stalls_the_run(hicain):
    run = hicain.run("""
        topology: {star: {hosts: 3}}
        overrides: [{select: h0, loss: 100%}]
        traffic:
          - {from: h1, to: h0, size: 9KB, transport: udp}
          - {from: h2, to: h0, size: 9KB, recovery: {timeout: off}}
    """)
    assert run.summary["outcome"] == "stalled"
    assert run.rows("flows.csv")[0]["status"] == "lost datagrams"


def test_a_flow_that_a_livelock_starves_is_told_so(hicain):
    run = hicain.run("""
        topology: {star: {hosts: 3}}
        host: {cc: none}
        timeline: [{at: 0s, node: "s0:0", cmd: drop_frames, skip: 99, every: 100, count: off}]
        traffic:
          - from: h1
            to: h0
            size: 1GB
            priority: 7
            recovery: {mode: go_back_0, nak_interval: 5us}
          - {from: h1, to: h2, size: 1MB}
    """)
    assert run.summary["outcome"] == "stalled"
    assert run.rows("flows.csv")[1]["status"] == "blocked: h1:0 is taken up by priority 7"


def test_the_ns3_export(hicain):
    run = hicain.run(INCAST, "--export", "ns3", *sets("switch.pfc.xoff=20KB"))
    lines = sorted(line.split() for line in run.read("fct.txt").splitlines())
    times = [row["fct_ns"].split(".")[0] for row in run.rows("flows.csv")]
    # Alone: 4 us, 4096 bytes on two links, and 25 packets with 82 bytes each.
    alone = str(4000 + 2 * (4096 * 8 // 100) + (100_000 + 25 * 82) * 8 // 100)
    assert lines == [
        [source, "0b000001", "10000", "100", "100000", "0", time, alone]
        for source, time in zip(("0b000101", "0b000201"), times)
    ]
    pauses = [line for line in run.read("pfc.txt").splitlines() if line.endswith(" 1")]
    assert len(pauses) == run.summary["pfc_pause_sent"] > 0
