"""Long replies are made in slices, between frames."""

import json
import random
import socket

from endpoints import plug_all, receive
from frames import ethernet, mac
from vswitch import connect, wait_until

ADDRESSES = 20_000


def test_a_dump_shows_the_table_as_it_was_asked_for_while_frames_and_commands_go_on(lab):
    switch = lab.daemon("--port-rate", "unlimited")
    first, second = plug_all(switch, [0, 1])
    numbers = list(range(2, ADDRESSES))
    random.Random(1).shuffle(numbers)
    for number in numbers:
        first.send(ethernet(mac(0), mac(number)))
    switch.manage("fdb_add", mac="00:00:00:00:00:01", vlan=7, port=2)
    wait_until(lambda: switch.manage("switch_status")["fdb_entries"] == ADDRESSES + 1)

    with connect(switch.manage.path, socket.SOCK_STREAM) as client, client.makefile("rb") as text:
        client.sendall(b'{"cmd": "fdb_dump"}\n{"cmd": "lft_dump"}\n')
        start = text.read(1)
        frame = ethernet(mac(1), mac(ADDRESSES))
        first.send(frame)
        assert receive(second) == frame
        switch.manage("fdb_del", mac="00:00:00:00:00:01", vlan=7)
        *learned, static = json.loads(start + text.readline())["entries"]
        assert json.loads(text.readline()) == {"status": "ok", "entries": []}

    assert [entry["mac"] for entry in learned] == [mac(n).hex(":") for n in range(ADDRESSES)]
    assert static.pop("age") >= 0
    assert static == {"mac": "00:00:00:00:00:01", "vlan": 7, "port": 2, "static": True}


def test_a_large_switch_lists_every_port_also_after_a_client_that_left(lab, hicain):
    scenario = {
        "topology": {"star": {"hosts": 150}},
        "link": {"rate": "1Gbps"},
        "live": {"hosts": ["h0"]},
    }
    network = lab.live(hicain.write(scenario))
    with connect(network.manage.path, socket.SOCK_STREAM) as client:
        client.sendall(b'{"cmd": "telemetry_dump"}\n')
        client.recv(1)
    ports = network.manage("telemetry_dump")["ports"]

    assert [port["host"] for port in ports] == [f"h{n}" for n in range(150)]
    assert {"status": "ok", **ports[149]} == network.manage("port_status", port=149)
