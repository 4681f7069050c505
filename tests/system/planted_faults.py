"""Random fabrics and workloads, each with a twin that differs by one planted fault."""

import copy
import random
from dataclasses import dataclass

ETHERNET_KINDS = ("reordering", "idle_bottleneck")
COMMON_KINDS = (
    "slow_link",
    "degraded_link",
    "flapping_link",
    "dead_link",
    "lossy_link",
    "slow_receiver",
    "window_limit",
    "saturated_port",
    "path_collision",
)
CASES = [("ethernet", kind) for kind in COMMON_KINDS + ETHERNET_KINDS]
CASES += [("infiniband", kind) for kind in (*COMMON_KINDS, "credit_limit")]
# The root of a saturated port's pauses, or of its waits for credit, is told in its place.
ALSO_NAMED_BY = {"saturated_port": {"pause_root", "credit_root"}}
FLOW_STYLES = ["pairs", "permutation", "incast", "scattered", "poisson"]
JOB_STYLES = ["ring", "tree", "all_to_all", "steps"]
TOLERANT = {"mode": "selective", "reorder": 4096}


@dataclass
class Fabric:
    scenario: dict
    hosts: list
    gbps: int
    bytes: int  # about what each host sends


def topology_of(rng, several_paths):
    """A topology and its number of hosts."""
    shape = rng.choice(["leaf_spine", "fat_tree", "rail"] + ([] if several_paths else ["star"]))
    if shape == "star":
        hosts = rng.randint(3, 12)
        return {"star": {"hosts": hosts}}, hosts
    if shape == "fat_tree":
        return {"fat_tree": {"k": 4}}, 16
    if shape == "rail":
        servers, rails = rng.randint(2, 4), rng.choice([2, 4])
        return {"rail": {"servers": servers, "rails": rails, "spines": servers}}, servers * rails
    leaves, each = rng.randint(2, 4), rng.randint(2, 4)
    spines = rng.randint(2, 4)
    return {
        "leaf_spine": {"leaves": leaves, "spines": spines, "hosts_per_leaf": each}
    }, leaves * each


def workload_of(rng, hosts, size, gbps):
    style = rng.choice(FLOW_STYLES + JOB_STYLES)
    some = rng.sample(hosts, rng.randint(2, len(hosts)))
    if style == "pairs":
        flows = [
            {"from": src, "to": dst, "size": f"{rng.randint(size // 2, size)}B"}
            for src, dst in zip(some[::2], some[1::2], strict=False)
        ]
        return {"traffic": flows}
    if style == "permutation":
        return {"traffic": [{"pattern": "permutation", "size": f"{size}B"}]}
    if style == "incast":
        senders = some[1:6]
        return {"traffic": [{"from": senders, "to": some[0], "size": f"{size // len(senders)}B"}]}
    if style == "poisson":
        load = {"load": f"{rng.randint(10, 50)}%", "stop": f"{size * 16 // gbps}ns"}
        return {"traffic": [{"pattern": "poisson", "size": f"{size // 10}B", **load}]}
    if style == "scattered":
        flows = [
            {"from": src, "to": dst, "size": f"{rng.randint(size // 20, size // 2)}B"}
            | {"start": f"{rng.randint(0, 100)}us"}
            for src, dst in (rng.sample(hosts, 2) for _ in range(2 * len(hosts)))
        ]
        return {"traffic": flows}
    iterations = rng.randint(1, 2)
    job = {"name": "job", "ranks": rng.choice([hosts, some]), "iterations": iterations}
    job["compute"] = f"{rng.randint(0, 50) * (iterations - 1)}us"
    if style == "steps":
        steps = [
            {"name": "pass", "from": 0, "to": 1, "size": f"{size // 2}B"},
            {"name": "sum", "collective": "all_reduce", "size": f"{size // 4}B", "after": "pass"},
        ]
        return {"jobs": [job | {"steps": steps}]}
    job["size"] = f"{size // iterations}B"
    if style == "all_to_all":
        return {"jobs": [job | {"collective": "all_to_all"}]}
    collective = rng.choice(["all_reduce", "all_gather"]) if style == "ring" else "all_reduce"
    return {"jobs": [job | {"collective": collective, "algorithm": style}]}


def fabric_of(rng, fabric, kind):
    topology, count = topology_of(rng, kind in ("reordering", "path_collision"))
    hosts = [f"h{number}" for number in range(count)]
    gbps = rng.choice([25, 100, 200, 400])
    size = rng.choice([rng.randint(200_000, 1_000_000), *[rng.randint(1_000_000, 4_000_000)] * 3])
    scenario = {"fabric": fabric, "seed": rng.randint(1, 1000), "topology": topology}
    scenario |= {"link": {"rate": f"{gbps}Gbps"}, "duration": "40ms"}
    scenario["host"] = {"qps": rng.choice([1, 1, 1, 2])}
    if fabric == "ethernet":
        scenario["host"]["cc"] = rng.choice(["none", "dcqcn"] * 2 + ["hpcc", "dctcp", "timely"])
    if fabric == "ethernet" and kind not in ("reordering", "path_collision", "window_limit"):
        variation = rng.choice([None, None, None, "spray", "adaptive", "selective", "lossy"])
        if variation == "lossy":
            scenario["switch"] = {"pfc": "off", "buffer": "4MB"}
        if variation is not None:
            scenario["host"]["recovery"] = {"mode": "selective"}
        if variation in ("spray", "adaptive"):
            scenario["host"]["recovery"] = TOLERANT
            scenario["switch"] = {"load_balancing": variation}
    return Fabric(scenario | workload_of(rng, hosts, size, gbps), hosts, gbps, size)


def make_twin(rng, fabric_name, kind):
    """The healthy scenario. The causes that are no fault of one place need traffic of their own."""
    fabric = fabric_of(rng, fabric_name, kind)
    scenario, size = fabric.scenario, f"{fabric.bytes}B"
    if kind in ("saturated_port", "path_collision", "idle_bottleneck"):
        scenario.pop("jobs", None)
        scenario["host"]["qps"] = 1
    if kind == "window_limit" and scenario["host"].get("cc") != "dcqcn":
        scenario["host"]["cc"] = "none"
    elif kind == "saturated_port":
        scenario["topology"] = {"star": {"hosts": len(fabric.hosts)}}
        scenario["traffic"] = [{"name": "f", "from": "h1", "to": "h0", "size": size}]
    elif kind == "idle_bottleneck":
        senders = rng.sample(fabric.hosts[1:], min(rng.randint(2, 6), len(fabric.hosts) - 1))
        scenario["traffic"] = [{"from": senders, "to": "h0", "size": size}]
        scenario["host"] = {"cc": "none"}
        scenario.pop("switch", None)
    elif kind == "path_collision":
        each = rng.randint(2, 4)
        shape = {"leaves": each + 1, "spines": each, "hosts_per_leaf": each}
        scenario["topology"] = {"leaf_spine": shape}
        scenario["traffic"] = [
            {"from": f"h{number}", "to": f"h{each + number}", "size": size}
            for number in range(each)
        ]
        if fabric_name == "ethernet":
            scenario["switch"] = {"load_balancing": "spray"}
            scenario["host"]["recovery"] = TOLERANT
    return fabric


def busy_port(rng, ports, of_host):
    """A random row of the twin's ports.csv, among those that carried data."""
    most = max(int(row["rx_bytes"]) for row in ports)
    rows = [row for row in ports if int(row["rx_bytes"]) > most / 20]
    return rng.choice([row for row in rows if row["node"].startswith("h") or not of_host])


def plant(rng, fabric, kind, ports, end_us):
    """The scenario with the fault, and the ports that a finding must name."""
    scenario = copy.deepcopy(fabric.scenario)
    row = busy_port(rng, ports, kind == "slow_receiver")
    port = f"{row['node']}:{row['port']}"
    ends = [port, row["peer"]]
    target = {"node": row["node"], "port": int(row["port"])}
    rate = f"{int(int(row['rate_bps']) * rng.uniform(0.05, 0.8))}bps"
    at = rng.choice([0, rng.uniform(0, end_us / 2)])
    span = end_us * rng.uniform(0.1, 1)

    def command(time_us, name, **keys):
        entry = {"at": f"{time_us:.3f}us", "cmd": name, **target, **keys}
        scenario.setdefault("timeline", []).append(entry)

    if kind == "slow_link":
        scenario["overrides"] = [{"select": port, "rate": rate}]
    elif kind == "degraded_link":
        command(at, "set_link_rate", rate=rate)
        if rng.random() < 0.3:
            command(at + span, "set_link_rate", rate=f"{row['rate_bps']}bps")
    elif kind == "flapping_link":
        repeat = {"every": f"{span:.3f}us", "times": rng.randint(1, 4)}
        command(at, "flap_link", duration=f"{span * rng.uniform(0.1, 0.8):.3f}us", repeat=repeat)
    elif kind == "dead_link":
        command(at, "set_link_state", state="DOWN")
    elif kind == "lossy_link":
        command(at, "set_link_loss", loss=f"{10 ** rng.uniform(-3, -1.3):.5f}")
    elif kind == "slow_receiver":
        target.pop("port")
        if rng.random() < 0.5:
            command(at, "set_receive_rate", rate=rate)
        else:
            scenario["overrides"] = [{"select": row["node"], "receive": rate}]
        return scenario, [row["node"]]
    elif kind == "credit_limit" and rng.random() < 0.5:
        scenario["overrides"] = [{"select": port, "length": f"{rng.randint(300, 5000)}m"}]
    elif kind == "credit_limit":
        scenario["overrides"] = [{"select": port, "lanes": {"buffer": f"{rng.randint(5, 40)}KB"}}]
    elif kind == "saturated_port":
        others = rng.sample(fabric.hosts[2:], rng.randint(1, len(fabric.hosts) - 2))
        size = f"{rng.randint(fabric.bytes // 4, fabric.bytes)}B"
        scenario["traffic"].append({"name": "more", "from": others, "to": "h0", "size": size})
        return scenario, [next(row["peer"] for row in ports if row["node"] == "h0")]
    else:
        plant_everywhere(rng, fabric, kind, scenario)
        ends = []
    return scenario, ends


def plant_everywhere(rng, fabric, kind, scenario):
    host = scenario.setdefault("host", {})
    if kind == "reordering":
        scenario["switch"] = {"load_balancing": rng.choice(["spray", "adaptive"])}
    elif kind == "window_limit":
        window = fabric.gbps * 500 * rng.uniform(0.1, 0.8)  # a round trip takes at least 4 us
        host["cc"] = {"algorithm": host["cc"], "window": f"{int(window)}B"}
    elif kind == "idle_bottleneck":
        host["cc"] = {"algorithm": "dcqcn", "profile": "paper"}
        scenario["switch"] = {"ecn": {"kmin": "5KB", "kmax": f"{rng.randint(10, 100)}KB"}}
    elif scenario["fabric"] == "ethernet":
        del scenario["switch"], host["recovery"]
    else:
        # The tables spread destinations by their place on a leaf, so these share an uplink.
        each = len(scenario["traffic"])
        for number, flow in enumerate(scenario["traffic"]):
            flow["to"] = f"h{each * (number + 1)}"


def times_of(run):
    """What a user would compare: a job's time, or the flows' mean and their end."""
    if run.summary["flows"]["finished"] < run.summary["flows"]["total"]:
        return [float("inf")] * 2
    if (run.folder / "jobs.csv").is_file() and run.rows("jobs.csv"):
        return [float(run.rows("jobs.csv")[0]["time_ns"])] * 2
    flows = [(float(row["start_ns"]), float(row["fct_ns"])) for row in run.rows("flows.csv")]
    return [sum(time for _, time in flows) / len(flows), max(map(sum, flows))]


def names(finding, kind, places):
    named = {*finding["place"], *(place.partition(":")[0] for place in finding["place"])}
    return finding["kind"] in {kind, *ALSO_NAMED_BY.get(kind, ())} and named.issuperset(places)


@dataclass
class Trial:
    scenario: dict
    slowdown: float
    first: dict | None
    is_named: bool
    twin_names_it: bool

    @property
    def is_costly(self):
        return self.slowdown > 1.1


def try_fault(hicain, fabric_name, kind, seed):
    rng = random.Random(f"{fabric_name} {kind} {seed}")
    fabric = make_twin(rng, fabric_name, kind)
    twin = hicain.run(fabric.scenario, out="twin")
    assert twin.status == 0, twin.stdout + twin.stderr
    scenario, places = plant(
        rng, fabric, kind, twin.rows("ports.csv"), twin.summary["end_ns"] / 1000
    )
    run = hicain.run(scenario, out="fault")
    first = next(iter(run.summary["finding_details"]), None)
    return Trial(
        scenario,
        max(after / before for after, before in zip(times_of(run), times_of(twin), strict=True)),
        first,
        first is not None and names(first, kind, places),
        any(names(finding, kind, places) for finding in twin.summary["finding_details"]),
    )
