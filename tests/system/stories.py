"""Short ways to write a scenario and to ask what happened in it."""

from pcap import captured


def star(hosts, **keys):
    return {"topology": {"star": {"hosts": hosts}}, **keys}


def write(source, target, size, **keys):
    return {"from": source, "to": target, "size": size, "cc": "none", **keys}


def stream(source, target, packets, **keys):
    """Each datagram is 1250 bytes on the wire, which is 100 ns at 100 Gb/s."""
    size = f"{packets * 1184}B"
    return {"from": source, "to": target, "size": size, "mtu": 1184, "transport": "udp", **keys}


def command(at, place, cmd, **keys):
    node, _, port = place.partition(":")
    return {"at": at, "node": node, "cmd": cmd, **({"port": int(port)} if port else {}), **keys}


def counter(run, name):
    """The ports at which a counter is not 0."""
    rows = run.rows("ports.csv")
    return {f"{row['node']}:{row['port']}": int(row[name]) for row in rows if row[name] != "0"}


def column(run, name):
    return [flow[name] for flow in run.rows("flows.csv")]


def sent(run, port):
    return [frame for frame in captured(run) if frame.port == port and frame.outbound]


def assert_holds(hicain, scenario, *expectations, options=(), **keywords):
    """Runs a scenario, whose own expectations and those given must all hold."""
    if expectations:
        scenario = scenario | {"expect": [*scenario.get("expect", []), *expectations]}
    run = hicain.run(scenario, *options, **keywords)
    assert run.status == 0, run.stdout + run.stderr
    assert len(run.summary["expectations"]) >= len(expectations)
    return run
