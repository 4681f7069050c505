"""What a sweep marks as not to be ranked, and the order and units in which it shows the rest."""

import json
import re

import pytest
from sweeping import LONE_FLOW, RING, column, sweep

# 1 MB takes 82 us at 100 Gb/s, and 816 us at 10.
SMALL_AND_LARGE = """
    duration: 200us
    topology: {star: {hosts: 4}}
    host: {cc: none}
    traffic: [{from: h1, to: h0, size: 1KB}, {name: large, from: h3, to: h2, size: 1MB}]
    """

JOB = """
    topology: {star: {hosts: 2}}
    host: {cc: none}
    jobs: [{name: sum, ranks: h0..h1, collective: all_reduce, size: 4MB}]
    """


def table_of(run):
    """The cells of the printed table, by row."""
    lines = [line for line in run.stdout.splitlines() if re.match(r"  \S.*  ", line)]
    return [re.split(r"  +", line.strip()) for line in lines]


def test_a_point_that_runs_out_of_time_is_marked_and_its_status_stays(hicain):
    run = sweep(hicain, SMALL_AND_LARGE, "--vary", "link.rate=100Gbps,10Gbps")
    _, slow, fast = table_of(run)
    missing = "1 of 2 flows did not finish within the duration"

    assert run.status == 0
    assert column(run, "shortfall") == ["", missing]
    assert column(run, "reason") == ["", ""]
    assert (slow[0], slow[-1]) == ("10Gbps", "went wrong")
    assert all(re.fullmatch(r"\(.*\)", cell) for cell in slow[1:-1])
    assert "(" not in "".join(fast)
    assert f"Points that left work undone:\n  1, link.rate=10Gbps: {missing}" in run.stdout


def test_endless_flows_may_run_to_the_duration_but_others_beside_them_must_finish(hicain):
    endless = SMALL_AND_LARGE.replace("1KB", "unlimited")
    run = sweep(hicain, endless, "--vary", "traffic.large.size=unlimited,1MB,10MB")

    assert column(run, "outcome") == ["time_limit"] * 3
    assert column(run, "shortfall") == ["", "", "1 of 1 flows did not finish within the duration"]


def test_a_completed_run_that_cut_a_flow_short_is_marked(hicain):
    run = sweep(hicain, SMALL_AND_LARGE, "--vary", "traffic.large.stop=10us,150us")

    assert column(run, "outcome") == ["completed"] * 2
    assert column(run, "shortfall") == ["1 of 2 flows did not finish", ""]


@pytest.mark.parametrize("size", ["1MB", "unlimited"])
def test_a_deadlock_is_marked_even_if_it_was_expected(hicain, size):
    scenario = RING.replace("1MB", size) + "duration: 2ms\n    expect: outcome == deadlock\n"
    run = sweep(hicain, scenario, "--seeds", "1..2")

    assert run.status == 0
    assert column(run, "shortfall") == ["5 of 5 flows did not finish"] * 2
    assert table_of(run)[1][-1] == "2 of 2 went wrong"


@pytest.mark.parametrize(
    ("key", "typed", "shown"),
    [
        ("traffic.write.size", "1MB,20KB,1MiB,100KB", "20KB 100KB 1MB 1MiB"),
        ("link.rate", "1Tbps,100G,4xQDR,25Gbps,900Mbps", "900Mbps 25Gbps 4xQDR 100G 1Tbps"),
        ("link.delay", "0.1ms,2us,500ns,1.5us", "500ns 1.5us 2us 0.1ms"),
        ("switch.ecn.pmax", "100%,0.5,1/4,5%", "5% 1/4 0.5 100%"),
        ("switch.pfc.xoff", "auto,1MB,50KB", "50KB 1MB auto"),
        ("host.mtu", "4096,512,1024", "512 1024 4096"),
        ("host.cc", "none,hpcc,dcqcn", "none hpcc dcqcn"),
    ],
)
def test_values_are_shown_in_order_and_keep_their_point_numbers(hicain, key, typed, shown):
    run = sweep(hicain, LONE_FLOW, f"--vary={key}={typed}")

    assert [row[0] for row in table_of(run)[1:]] == shown.split()
    assert column(run, key) == typed.split(",")


def test_figures_move_with_their_settings(hicain):
    keys = ("--vary=link.delay=2us,1us", "--vary=link.rate=100Gbps,1Gbps")
    run = sweep(hicain, LONE_FLOW, *keys, "--measure=fct_max")

    # The packet and its ACK cross four cables, and take 189.44 ns to send at 100 Gb/s.
    assert table_of(run)[1:] == [
        ["1us", "1Gbps", "22.94us"],
        ["1us", "100Gbps", "4.189us"],
        ["2us", "1Gbps", "26.94us"],
        ["2us", "100Gbps", "8.189us"],
    ]


@pytest.mark.parametrize("measures", [[], ["--measure=job(sum).time", "--measure=job(sum).busbw"]])
def test_a_job_shows_its_time_and_its_bus_bandwidth_in_bytes(hicain, measures):
    run = sweep(hicain, JOB, *measures)
    heading, row = table_of(run)
    # With two ranks the bus bandwidth is the size over the time.
    gigabytes = 4e6 / float(column(run, "job(sum).time")[0])

    assert heading[:2] == ["job(sum).time", "job(sum).busbw"]
    assert "fct_p99" not in heading
    assert row[1] == f"{gigabytes:.4g}GB/s"
    assert float(column(run, "job(sum).busbw")[0]) == pytest.approx(8e9 * gigabytes)


def test_a_variant_may_do_without_the_job(hicain):
    run = sweep(hicain, JOB + "variants: {busy: {}, idle: {jobs: null}}\n")

    assert run.status == 0, run.stderr
    assert [cell != "" for cell in column(run, "job(sum).busbw")] == [True, False]


@pytest.mark.parametrize("bound", ["20GB/s", "160Gbps"])
@pytest.mark.parametrize("metric", ["algbw", "busbw"])
def test_an_expectation_prints_bandwidth_in_bytes_however_it_was_written(hicain, metric, bound):
    run = hicain.run(JOB + f"expect: job(sum).{metric} > {bound}\n")
    (verdict,) = run.summary["expectations"]
    gigabytes = 4e6 / float(run.rows("jobs.csv")[0]["time_ns"])

    assert (verdict["expected"], verdict["actual"]) == ("above 20GB/s", f"{gigabytes:.6g}GB/s")


def test_a_sweep_of_the_first_release_keeps_the_units_of_its_verdicts(hicain):
    arguments = (JOB + "seeds: 1..2\n    expect: mean(job(sum).busbw) > 1GB/s\n", "--measure=drops")
    out = sweep(hicain, *arguments).folder
    # Make it what 0.1.0 wrote: no shortfalls, no checksums, and bandwidths in bits.
    for path in [out / "sweep.json", *out.glob("points/*")]:
        stored = json.loads(path.read_text())
        path.write_text(
            json.dumps({key: stored[key] for key in stored.keys() - {"shortfall", "defaults"}})
        )
    for name in ("sweep.csv", ".hicain-tables.json"):
        (out / name).unlink()
    verdicts = (out / "expectations.csv").read_text().replace("above 1GB/s", "above 8Gbps")
    (out / "expectations.csv").write_text(verdicts)

    run = sweep(hicain, *arguments)

    assert run.status == 0, run.stderr
    assert column(run, "expected", "expectations.csv") == ["above 8Gbps"]
