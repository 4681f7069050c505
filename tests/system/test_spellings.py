"""The ways in which people save and write a scenario all mean the same."""

import pytest
from samples import INCAST, expecting, sets, tables

# No value here is a default, so a spelling that was ignored would show.
PLAIN = INCAST + "link: {rate: 25Gbps, delay: 2us}\n"


@pytest.fixture
def plain(hicain):
    return tables(hicain.run(PLAIN))


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_encodings_and_line_ends(hicain, plain, encoding, newline):
    text = "\ufeff" + PLAIN.replace("2us", "2µs").replace("\n", newline)
    assert tables(hicain.run(text.encode(encoding))) == plain


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        *[("25Gbps", rate) for rate in ("25 Gb/s", "25G", "25gbps", "25000Mbps", "'25Gbit/s'")],
        *[("2us", time) for time in ("2µs", "2μs", "2 us", "2000ns", "0.002ms", "2e-6s")],
        *[("100KB", size) for size in ("100 kB", "0.1MB", "100000B", "97.65625KiB")],
        ("delay: 2us", "length: 400m"),
        *[("h1..h2", hosts) for hosts in ("[h1, h2]", "h1..2", "'h1, h2'")],
        ("name: incast", "%YAML 1.1\n---\nname: incast # a comment"),
        ("traffic:\n", "\t\ntraffic: \t\n\t# after a tab\n \t\n"),
        ("link:", "\ufefflink:"),
        ("{rate: 25Gbps,", "{<<: [{rate: 25Gbps}, {rate: 1Gbps, delay: 9us}],"),
        (
            "{name: burst, from: h1..h2, to: h0, size: 100KB}",
            "&one {name: burst, from: h1, to: h0, size: 100KB}\n  - {<<: *one, from: h2}",
        ),
        (
            "star: {hosts: 3}",
            "{hosts: [h0..h2], switches: [s0], links: [[h0, s0], [h1, s0], [h2, s0:2]]}",
        ),
    ],
)
def test_spellings(hicain, plain, usual, other):
    assert usual in PLAIN
    assert tables(hicain.run(PLAIN.replace(usual, other))) == plain


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("host: {mtu: 1.000}", "a decimal point or a thousands separator"),
        ("host: {qps: 1.000}", "a decimal point or a thousands separator"),
        ("host: {mtu: 1,000}", 'a comma before "000" ends a value'),
        ("link: {delay: 1,5us}", 'a comma before "5us" ends a value'),
        ("link:\n  delay: 1,5us", "has a comma; write a decimal point"),
        ("link:\n\tdelay: 1us", "indent with spaces, not tabs"),
        ("Link: {delay: 1us}", 'did you mean "link"'),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(hicain, line, words):
    run = hicain.run(f"{INCAST}{line}\n".encode())
    assert run.status == 2
    assert words in run.stderr


def test_an_expectations_own_words_may_be_in_any_case(hicain):
    lines = ["flow(burst, size > 1KB).fct.p99 < 1us", "port(s0:0).tx_rate > 1Gbps during 0s..9us"]
    other = ["FLOW(burst, Size > 1kB).FCT.P99 < 1US", "Port(s0:0).TX_rate > 1gbps During 0S..9US"]
    verdicts = hicain.run(expecting(*lines, *other)).summary["expectations"]
    assert [verdict["passed"] for verdict in verdicts] == [False, True] * 2


@pytest.mark.parametrize("path", ["traffic.burst.size", "traffic.0.size", "traffic[0].size"])
def test_set_reaches_an_item_by_name_or_index(hicain, plain, path):
    assert tables(hicain.run(PLAIN.replace("100KB", "1KB"), *sets(f"{path}=100KB"))) == plain


def test_set_reaches_an_item_by_the_name_in_its_results(hicain):
    run = hicain.run(INCAST.replace("name: burst, ", ""), *sets("traffic.flow0.size=7B"))
    assert [(row["name"], row["bytes"]) for row in run.rows("flows.csv")] == [("flow0", "7")] * 2


def test_set_removes_a_key_and_the_last_wins(hicain, plain):
    changes = sets("duration=null", "link.rate=1G", "link.rate=25G")
    assert tables(hicain.run(PLAIN + "duration: 1us\n", *changes)) == plain


def test_set_keeps_what_a_shorthand_said(hicain):
    run = hicain.run(INCAST + "host: {cc: hpcc}\n", *sets("host.cc.eta=0.5"))
    assert "algorithm: hpcc" in run.read("scenario.yaml")
    assert "eta: 0.5" in run.read("scenario.yaml")


@pytest.mark.parametrize(
    ("overrides", "slow"),
    [
        ("{select: 's0:1', rate: 10G}", "h1"),
        ("{select: 's0:1..2', rate: 10G}", "h1 h2"),
        ("{select: [h0, h2], link: {rate: 10G}}", "h0 h2"),
        ("{select: 'h*', rate: 10G}", "h0 h1 h2"),
        ("{select: 's?:*', rate: 10G}, {select: h1, rate: 40G}", "h0 h2"),
        ("{select: h1, rate: 40G}, {select: s0, port_rate: 100G, rate: 10G}", "h0 h2"),
    ],
)
def test_overrides_select_and_the_later_wins(hicain, overrides, slow):
    rows = hicain.run(INCAST + f"overrides: [{overrides}]\n").rows("ports.csv")
    nodes = [row["node"] for row in rows if int(row["rate_bps"]) == 10**10]
    assert [node for node in nodes if node != "s0"] == slow.split()
