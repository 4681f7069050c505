"""InfiniBand scenarios for tests to build on, and random ones made from a seed."""

from random_scenarios import Dice, Fabric, names, random_graph, ring

BYTE_NS = 0.08  # at 100 Gb/s
PAYLOAD_GBPS = 100 * 4096 / (4096 + 26)


def fabric(topology, **keys):
    link = {"rate": "4xEDR", "delay": "100ns"}
    return {"fabric": "infiniband", "topology": topology, "link": link, **keys}


def star(hosts, **keys):
    """Host hN has LID N + 1, and is on port N + 1 of s0."""
    return fabric({"star": {"hosts": hosts}}, **keys)


def tree(levels=2, **keys):
    """With two levels, h0 and h1 are on sw1_0, whose ports 3 and 4 lead to sw0_0 and sw0_1."""
    return fabric({"mport_ntree": {"m": 4, "n": levels}}, **keys)


def write(source, target, size="unlimited", **keys):
    return {"from": source, "to": target, "size": size, **keys}


def command(at, node, cmd, **keys):
    return {"at": at, "node": node, "cmd": cmd, **keys}


def findings(run):
    return "\n".join(run.summary["findings"])


def random_lanes(dice):
    def table():
        return [[dice.randrange(4), dice.pick(0, 1, 64, 255)] for _ in range(dice.randint(0, 4))]

    return dice.some(
        2,
        buffer=["4160B", "9000B", "32KiB", "1MiB"],
        sl_to_vl=[[dice.randrange(4) for _ in range(16)]],
        high=[table()],
        low=[table()],
        high_limit=[0, 2, 255],
    )


def random_fault(dice, shape):
    host, switch = dice.choice(shape.hosts), dice.choice(shape.switches)
    port = {"node": dice.pick(host, switch, switch), "port": 1}
    lasting = {"duration": dice.pick("50ns", dice.micros(1, 600))}
    kind = dice.pick("data", "ack", "smp", "any")
    fault = dice.pick(
        {"cmd": "flap_link", **port, **lasting},
        {"cmd": "flap_link", **port, **lasting},
        {"cmd": "reboot", "node": switch, **lasting},
        {"cmd": "set_link_state", **port, "state": "DOWN"},
        {"cmd": "set_link_loss", **port, "loss": "2%"},
        {"cmd": "set_link_rate", **port, "rate": "7Gbps"},
        {"cmd": "drop_frames", **port, "kind": kind, "every": dice.randint(1, 9), "count": 5},
        {"cmd": "set_receive_rate", "node": host, "rate": "9Gbps"},
    )
    return {"at": dice.micros(0, 200), **fault}


def random_scenario(seed):
    dice = Dice(seed)
    leaves = [f"sw1_{n}" for n in range(4)]
    fat = Fabric({"mport_ntree": {"m": 4, "n": 2}}, names("h", 8), [*leaves, "sw0_0", "sw0_1"])
    shape = dice.pick(fat, fat, ring(dice.randint(3, 6), 1), random_graph(dice), random_graph(dice))
    engines = ["minhop", "updn", *(["ftree", "mlid"] if shape is fat else [])]
    subnet = dice.some(
        3,
        manager=["static", dice.choice(shape.hosts) + ":1"],
        halt_data=[True],
        traps=[False],
        outstanding=[1, 32],
    )
    flows = [
        write(
            *dice.sample(shape.hosts, 2),
            f"{dice.randint(1, dice.pick(9000, 900_000))}B",
            start=dice.micros(0, 150),
            sl=dice.randrange(16),
            **dice.some(3, mtu=[256, 1024], cc=["timely"], qps=[2], recovery=["selective"]),
        )
        for _ in range(dice.randint(2, 9))
    ]
    return fabric(
        shape.topology,
        seed=seed,
        duration="20s",
        link=dice.link(),
        subnet={"routing": dice.choice(engines), "sweep_interval": "700us", **subnet},
        switch={"lanes": random_lanes(dice), **dice.some(3, cut_through=[True], latency=["90ns"])},
        host={"lanes": random_lanes(dice)},
        traffic=flows,
        timeline=[random_fault(dice, shape) for _ in range(dice.randint(0, 3))],
        record={"pcap": [shape.switches[0]], "pcap_bytes": "64B", "pcap_frames": 300},
    )
