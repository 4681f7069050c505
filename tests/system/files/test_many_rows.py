"""A job's flows beyond those kept in memory go through a temporary file, and lose nothing there."""

import json
import math

import pytest

# Each iteration has 2 x 3 steps on 4 connections.
ITERATIONS = 120
FLOWS = 24 * ITERATIONS + 1
JOB = {
    "topology": {"star": {"hosts": 4}},
    "traffic": [{"name": "rival", "from": "h0", "to": "h1", "size": "3MB"}],
    "jobs": [
        {
            "name": "ring",
            "ranks": "h*",
            "collective": "all_reduce",
            "size": "40KB",
            "iterations": ITERATIONS,
        }
    ],
}


def test_statistics_are_exact_and_the_export_is_in_order(hicain):
    expect = [
        "flow(*).fct.p95 > 0ns",
        "flow(ring).fct < 1ns",
        "flow(*).delivered_bytes.sum > 0B during 100us..2ms",
        "delivered_bytes > 0B during 100us..2ms",
    ]
    run = hicain.run(JOB | {"expect": expect}, "--export", "ns3")
    flows = run.rows("flows.csv")
    assert [int(flow["id"]) for flow in flows] == list(range(FLOWS))

    times = sorted(float(flow["fct_ns"]) for flow in flows)
    p95, each, by_flow, in_all = (verdict["actual"] for verdict in run.summary["expectations"])
    assert float(p95.removesuffix("us")) * 1000 == pytest.approx(times[math.ceil(FLOWS * 0.95) - 1])
    assert each.endswith(f"; {FLOWS - 1} of {FLOWS - 1} fail")
    assert by_flow == in_all != "0B"

    spread = json.loads(run.read("report-overview.json"))["fct"]
    wanted = {"mean": sum(times) / FLOWS, "p50": times[FLOWS // 2], "max": times[-1]}
    assert {key: spread[key] for key in wanted} == pytest.approx(wanted, rel=1e-5)

    flows.sort(key=lambda flow: round(1000 * (float(flow["start_ns"]) + float(flow["fct_ns"]))))
    exported = [line.split()[5:7] for line in run.read("fct.txt").splitlines()]
    assert exported == [[f[key].split(".")[0] for key in ("start_ns", "fct_ns")] for f in flows]


def test_the_file_leaves_no_trace(hicain):
    scratch = hicain.folder / "scratch"
    scratch.mkdir()
    assert hicain.run(JOB, env={"TMPDIR": str(scratch)}).status == 0
    assert not list(scratch.iterdir())


def test_a_folder_that_cannot_be_written_is_status_4_and_costs_no_earlier_result(hicain):
    missing = {"TMPDIR": str(hicain.folder / "missing")}
    earlier = hicain.run(JOB | {"jobs": []}, out="out", env=missing)
    assert earlier.status == 0
    before = earlier.files()
    run = hicain.run(JOB, out="out", env=missing)
    assert run.status == 4
    assert f"temporary file in {missing['TMPDIR']}: No such file or directory" in run.stderr
    assert run.files() == before
