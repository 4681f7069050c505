"""The subnet manager: what it installs, what that costs, and how it gets over failures."""

import re

import pytest
from ib_scenarios import command, fabric, findings, star, tree, write
from ibsim import simulated_fabric
from stories import assert_holds

EVERY_PAIR = [{"pattern": "all_to_all", "size": "8KB"}]


def later(start):
    return [EVERY_PAIR[0] | {"start": start}]


def link(at, node, port, state):
    return command(at, node, "set_link_state", port=port, state=state)


def installed(run):
    return {
        reply["node"]: {entry["dlid"]: entry["port"] for entry in reply["entries"]}
        for reply in run.summary["replies"]
    }


def dumped(path):
    """By switch, from a file in the format of opensm-lfts.dump."""
    return {
        re.search(r"\('(.*)'\)", part)[1]: {
            int(lid, 16): int(port)
            for lid, port in re.findall(r"^(0x\w+) (\d+)", part, re.MULTILINE)
        }
        for part in path.read_text().split("Unicast lids")[1:]
    }


def causes(run):
    return list({row["sweep"]: row["cause"] for row in run.rows("subnet.csv")}.values())


def total(run, column):
    return sum(int(row[column]) for row in run.rows("subnet.csv"))


@pytest.mark.parametrize("manager", ["static", "h0", "h11"])
@pytest.mark.parametrize("engine", ["minhop", "updn", "ftree", "mlid"])
def test_the_tables_are_those_that_route_computes(hicain, engine, manager):
    subnet = {"routing": engine, "manager": manager}
    scenario = tree(
        3, subnet=subnet, traffic=EVERY_PAIR, timeline=[command("0s", "sw*", "lft_dump")]
    )
    run = assert_holds(hicain, scenario, "flows_finished == 240", "drops == 0")
    assert hicain("route", "scenario.yaml", "--engine", engine, "--dump", "dump").status == 0
    assert installed(run) == dumped(hicain.folder / "dump/opensm-lfts.dump")


def test_smps_are_as_many_as_the_subnet_needs(hicain):
    """70 hosts and a switch have 71 LIDs, in two blocks, and 140 ports on cables."""
    run = assert_holds(hicain, star(70, traffic=[write("h0", "h1", "1B")]), "sweeps == 1")
    assert {phase["phase"]: phase["smps"] for phase in run.summary["subnet"]["phases"]} == {
        # NodeInfo of each node, SwitchInfo, and PortInfo of each port and of the switch's port 0.
        "discovery": 71 + 1 + 141,
        "path_computation": 0,
        "lid_assignment": 71,
        "distribution": 2 + 1,
        "arming": 140,
        "activation": 140,
    }


def test_one_smp_at_a_time_takes_the_sum_of_the_round_trips(hicain):
    """Of the four ports one is the manager's, two are one link away and one is two away."""
    scenario = star(2, subnet={"outstanding": 1}, traffic=[write("h0", "h1", "1B")])
    phases = {
        p["phase"]: p["duration_ns"] for p in hicain.run(scenario).summary["subnet"]["phases"]
    }
    assert phases["arming"] == pytest.approx(4 * 2000 + 2 * 4 * (100 + 290 * 0.08))
    assert phases["path_computation"] == 3 * 10


@pytest.mark.parametrize("seed", range(4))
def test_the_subnet_comes_up_over_lossy_links(hicain, seed):
    scenario = tree(seed=seed, traffic=later("1us"))
    scenario["link"] |= {"loss": "4%"}
    scenario["timeline"] = [command("0s", "sw*", "set_link_loss", port="all", loss="0%")]
    run = assert_holds(hicain, scenario, "flows_finished == 56", "drops == 0", "smps_lost > 0")
    assert total(run, "timeouts") == sum(int(port["smps_lost"]) for port in run.rows("ports.csv"))


@pytest.mark.parametrize(("lost", "sweeps"), [(3, ["trap"]), (4, ["trap", "no_answer"])])
def test_an_smp_is_sent_again_three_times(hicain, lost, sweeps):
    timeline = [
        command("0s", "sw1_3", "drop_frames", port=2, kind="smp", count=lost),
        link("1us", "h1", 1, "DOWN"),
    ]
    traffic = [write("h2", "h7", "1MB", start="8ms")]
    run = assert_holds(
        hicain, tree(traffic=traffic, timeline=timeline), "flows_finished == 1", "drops == 0"
    )
    assert total(run, "timeouts") == lost
    assert causes(run) == ["power_on", *sweeps]


@pytest.mark.parametrize("lost", [0, 1])
def test_a_trap_repeats_until_it_is_repressed(hicain, lost):
    timeline = [link("1us", "h2", 1, "DOWN")]
    timeline += [command("0s", "h0", "drop_frames", kind="smp")] * lost
    scenario = star(3, traffic=[write("h0", "h1", "1B", start="9ms")], timeline=timeline)
    assert_holds(hicain, scenario, f"traps == {1 + lost}")


def test_without_traps_the_next_sweep_finds_the_failure(hicain):
    scenario = tree(
        subnet={"traps": False, "sweep_interval": "1ms"},
        traffic=later("2500us"),
        timeline=[link("1500us", "sw1_1", 4, "DOWN")],
    )
    run = assert_holds(hicain, scenario, "traps == 0", "flows_finished == 56", "drops == 0")
    assert causes(run) == ["power_on", "periodic", "periodic", "periodic"]
    polls = [row for row in run.rows("subnet.csv") if row["phase"] == "poll"]
    assert [(float(row["start_ns"]), row["smps"]) for row in polls] == [(1e6, "6"), (2e6, "6")]


OUTAGES = {
    "uplink": [command("1us", "sw1_1", "flap_link", port=4, duration="1ms")],
    "root": [command("1us", "sw0_0", "reboot", duration="1ms")],
    "leaf": [command("1us", "sw1_2", "reboot", duration="1ms")],
    "brief_reboot": [command("1us", "sw1_2", "reboot", duration="1us")],
    "managers_leaf": [command("1us", "sw1_0", "reboot", duration="1ms")],
    "managers_link": [command("1us", "h0", "flap_link", duration="1ms")],
    "all_switches": [command("1us", "sw*", "reboot", duration="1ms")],
    "hosts_return_out_of_order": [
        command("1us", "h2", "flap_link", duration="2ms"),
        command("1us", "h5", "flap_link", duration="1ms"),
    ],
    "leaves_return_out_of_order": [
        command("1us", "sw1_1", "reboot", duration="2ms"),
        command("1us", "sw1_3", "reboot", duration="1ms"),
    ],
}


@pytest.mark.parametrize("outage", OUTAGES)
@pytest.mark.parametrize("engine", ["minhop", "updn", "ftree", "mlid"])
@pytest.mark.parametrize("how", [{}, {"halt_data": True}, {"manager": "static"}], ids=str)
def test_all_hosts_reach_each_other_after_an_outage(hicain, how, engine, outage):
    scenario = tree(
        subnet={"routing": engine, **how}, traffic=later("9ms"), timeline=OUTAGES[outage]
    )
    assert_holds(hicain, scenario, "flows_finished == 56", "drops == 0")


def test_a_link_that_comes_back_is_used_again(hicain):
    scenario = tree(traffic=later("2ms"), timeline=OUTAGES["uplink"])
    assert_holds(hicain, scenario, "port(sw1_1:4).tx_frames > 0", "drops == 0")


def test_opensms_tables_carry_traffic(hicain, require_program):
    hicain.write(tree(), "tree.yaml")
    net = hicain.write(
        hicain("topo", "export", "tree.yaml", "--format", "ibsim").stdout, "tree.net"
    )
    with simulated_fabric(require_program, net, hicain.folder) as tool:
        tool(
            "opensm",
            "-F",
            "/dev/null",
            "-o",
            "-R",
            "ftree",
            "-D",
            "0x43",
            "-f",
            "osm.log",
            "--dump_files_dir",
            ".",
        )
    timeline = [command("0s", "sw*", "lft_dump")]
    scenario = tree(subnet={"tables": "opensm-lfts.dump"}, traffic=EVERY_PAIR, timeline=timeline)
    run = assert_holds(hicain, scenario, "flows_finished == 56", "drops == 0")
    assert installed(run) == dumped(hicain.folder / "opensm-lfts.dump")


def test_two_planes_are_two_subnets(hicain):
    links = [[f"{host}:{port}", plane] for host in "xy" for port, plane in ((1, "a"), (2, "b"))]
    planes = {"hosts": ["x", "y"], "switches": ["a", "b"], "links": links}
    run = assert_holds(
        hicain, fabric(planes, traffic=[write("x", "y", "1MB", qps=2)]), "flows_finished == 1"
    )
    assert "2 subnets" in findings(run)
    assert "The manager on x:1 cannot reach x:2, y:2, b," in findings(run)


@pytest.mark.parametrize("interval", ["10us", "10s", "off"])
@pytest.mark.parametrize("timeout", ["4ms", "off"])
@pytest.mark.parametrize(
    "trouble",
    [
        {"link": {"loss": "100%"}},
        {"timeline": [link("1us", "h0", 1, "DOWN"), link("2us", "sw1_1", [3, 4], "DOWN")]},
        {"timeline": [link("2us", "sw1_1", [3, 4], "DOWN")]},
        {
            "timeline": [
                command("0s", "h0", "drop_frames", kind="smp", count="off"),
                link("2us", "sw1_1", [3, 4], "DOWN"),
            ]
        },
    ],
    ids=["all_lost", "manager_cut_off", "leaf_cut_off", "manager_unheard"],
)
def test_a_hopeless_run_ends(hicain, trouble, timeout, interval):
    """It would reach its time limit if the manager's efforts counted as hope."""
    traffic = [write("h2", "h5", "1MB", recovery={"timeout": timeout, "retries": 7})]
    scenario = tree(duration="2s", subnet={"sweep_interval": interval}, traffic=traffic)
    assert hicain.run(scenario | trouble).summary["outcome"] in ("stalled", "failed")


def test_a_sweep_that_will_help_is_waited_for(hicain):
    """The sweep at 50 ms finds a tree that mlid refuses, and the one at 100 ms finds it whole."""
    scenario = tree(
        subnet={"routing": "mlid", "traps": False, "sweep_interval": "50ms"},
        traffic=[write("h2", "h5", "1MB", start="61ms")],
        timeline=[command("1us", "h2", "flap_link", duration="60ms")],
    )
    run = assert_holds(hicain, scenario, "flows_finished == 1", "end > 100ms")
    assert "but sw1_1 has 1 links down" in findings(run)


def test_a_subnet_that_never_came_up_says_so(hicain):
    run = hicain.run(star(2, traffic=[write("h0", "h1", "1KB")]) | {"link": {"loss": "100%"}})
    assert "The subnet failed to come up" in findings(run)


@pytest.mark.parametrize(("switches", "whole"), [(123, True), (124, False)])
def test_discovery_ends_at_63_hops(hicain, switches, whole):
    """The furthest host is half the ring and two links away."""
    ring = {"ring": {"switches": switches}}
    run = hicain.run(fabric(ring, traffic=[write("h0", f"h{switches // 2}", "1KB")]))
    assert (run.summary["outcome"] == "completed") == whole
    assert ("at most 63 hops" in findings(run)) != whole
