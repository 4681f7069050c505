"""A live run, replayed in virtual time."""

import contextlib
import csv
import random
import struct
import zlib

import pytest
from endpoints import plug_all, receive, try_send, wait_for_count, waiting
from frames import BROADCAST, ethernet, infiniband, mac, pfc, roce
from vswitch import Management, wait_until

HEADING_BYTES = 20
FRAME = 3


def chaos(network, manage, names, steps=1500):
    """Endpoints that burst, stall, pause and reconnect, among commands."""
    draw = random.Random(5)
    ends = [network.connect(name) for name in names]
    for step in range(steps):
        n = draw.randrange(len(ends))
        dst = draw.choice([BROADCAST, *map(mac, range(len(ends)))])
        frame = draw.choice(
            [
                roce(dst, mac(n), draw.randbytes(draw.randrange(9000)), tos=draw.choice([2, 106])),
                roce(mac(0), mac(n), bytes(8000)),
                pfc(mac(n), {3: draw.randrange(300)}),
                infiniband(2, 1, vl=draw.choice([0, 15])),
                bytes(draw.choice([0, 5, 10000])),
            ]
        )
        with contextlib.suppress(ConnectionError):
            try_send(ends[n], frame)
            if n > 0 or step % 500 == 499:
                waiting(ends[n])
        if step % 100 == 50:
            manage("set_ecn", port=0, marking_threshold=step * 10, marking_probability=30)
            manage("lft_add", dlid=2, port=0)
            manage("flap_link", port=1, duration="300us")
        if step % 400 == 399 and n > 0:
            ends[n].close()
            ends[n] = network.connect(names[n])


def entries(recording):
    """By the documented format: each is its kind, its head's place and its bytes."""
    data, at = recording.read_bytes(), HEADING_BYTES
    assert data[:at] == b"hicain recording\0\0\0\1"
    while at < len(data):
        kind, _, length, _, crc = struct.unpack_from("!BIIQI", data, at)
        body = data[at + 21 : at + 21 + (0 if kind == FRAME and length > 9216 else length)]
        assert zlib.crc32(data[at : at + 17] + body) == crc
        yield kind, at, body
        at += 21 + len(body)


@pytest.mark.parametrize("rate", ["unlimited", "300Mbps"])
def test_a_daemons_run_replays_to_the_same_counters(lab, hicain, rate):
    recording = hicain.folder / "run.rec"
    switch = lab.daemon("--record", recording, "--port-rate", rate, "--xoff", "100KB")
    chaos(switch, switch.manage, [f"port_{n}" for n in range(4)])
    for endpoint in switch.sockets:
        endpoint.close()
    for port in range(4):
        switch.manage.wait_for_link(port, "DOWN")
    ports = wait_until(
        lambda: (
            (now := switch.manage("port_status")["ports"]) == switch.manage("port_status")["ports"]
            and not any(port["connected"] for port in now)
            and now
        )
    )
    assert switch.stop() == 0

    outcome = hicain("replay", recording, "-o", "out")
    assert (outcome.status, "are identical" in outcome.stdout) == (0, True), outcome.stdout
    with (hicain.folder / "out/ports.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if row["node"] == "s0"]
    for port, row in zip(ports, rows, strict=False):
        assert {name: int(row[name]) for name in port["stats"]} == port["stats"]
    assert {kind for kind, _, _ in entries(recording)} >= {1, 3, 4, 5, 6, 7, 9, 11}
    assert all(ports[0]["stats"][name] > 0 for name in ("ecn_marked", "pfc_pause_received"))


@pytest.mark.parametrize("forwarding", ["bridged", "routed"])
def test_a_scenarios_run_replays_to_the_same_files_without_its_inputs(lab, hicain, forwarding):
    flows = hicain.write("Nodes 12\nConnections 1\n2->8 id 1 start 0 size 90000000\n", "flows.cm")
    scenario = hicain.write(
        {
            "topology": {"two_rack": {"hosts_per_rack": 6, "isls": 1}},
            "link": {"rate": "200Mbps"},
            "switch": {"forwarding": forwarding, "pfc": {"xoff": "50KB"}},
            "host": {"recovery": {"timeout": "1s"}},
            "live": {"hosts": ["h0", "h1", "h6"]},
            "traffic": [{"file": "flows.cm"}],
            "timeline": [
                {"at": "1ms", "node": "tor_a", "cmd": "flap_link", "port": 6, "duration": "1ms"}
            ],
            "record": {"pcap": ["tor_a:0", "tor_b:0"]},
        }
    )
    live, replayed, recording = (hicain.folder / name for name in ("live", "replayed", "run.rec"))
    network = lab.live(scenario, "--record", recording, "-o", live)
    chaos(network, Management(network.folder / "tor_a.mgmt.sock"), ["h0", "h1", "h6"])
    assert network.stop() == 0
    flows.unlink()
    scenario.unlink()

    assert hicain("replay", recording, "-o", replayed).status == 0
    names = [path.relative_to(live) for path in live.rglob("*") if path.is_file()]
    assert len(names) > 8
    for name in names:
        assert (replayed / name).read_bytes() == (live / name).read_bytes(), name


@pytest.fixture
def recording(lab, hicain):
    switch = lab.daemon("--record", hicain.folder / "run.rec")
    first, second = plug_all(switch, [0, 1])
    first.send(ethernet(mac(1), mac(0), b"payload"))
    receive(second)
    assert switch.stop() == 0
    return hicain.folder / "run.rec"


def test_a_replay_notices_one_changed_byte_of_a_frame(hicain, recording):
    data = bytearray(recording.read_bytes())
    _, at, body = [entry for entry in entries(recording) if entry[0] == FRAME][-1]
    data[at + 21 + len(body) - 1] ^= 1
    outcome = hicain("replay", hicain.write(bytes(data), "damaged.rec"))
    assert (outcome.status, f"damaged at byte {at}" in outcome.stderr) == (2, True)

    struct.pack_into(
        "!I", data, at + 17, zlib.crc32(data[at : at + 17] + data[at + 21 :][: len(body)])
    )
    outcome = hicain("replay", hicain.write(bytes(data), "changed.rec"))
    assert (outcome.status, "differ" in outcome.stdout) == (1, True)


def test_a_replay_can_try_other_settings(hicain, recording):
    outcome = hicain("replay", recording, "--set", "link.rate=1Mbps")
    assert (outcome.status, "scenario was changed" in outcome.stdout) == (1, True)


def test_a_killed_daemon_leaves_a_recording_that_replays(lab, hicain):
    switch = lab.daemon("--record", hicain.folder / "run.rec")
    plug_all(switch, [0, 1])
    wait_for_count(switch, 0, "tx_frames", 1)
    switch.process.kill()
    switch.process.wait()
    outcome = hicain("replay", "run.rec")
    assert outcome.status == 0
    assert "2 frames in" in outcome.stdout
    assert "ends early" in outcome.stdout


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "no recording"),
        (b"topology: {star: {hosts: 2}}\n", "no recording"),
        (b"hicain recording\0\0\0\2", "newer"),
        (b"hicain recording\0\0\0\1", "scenario is missing"),
    ],
)
def test_other_files_are_refused(hicain, content, words):
    outcome = hicain("replay", hicain.write(content, "other"))
    assert (outcome.status, words in outcome.stderr) == (2, True)


def test_a_quiet_daemon_has_no_findings_and_no_advice_about_its_uplink(lab, hicain):
    switch = lab.daemon("--record", hicain.folder / "run.rec")
    ends = plug_all(switch, [0, 1])
    ends[0].send(roce(mac(1), mac(0)))
    receive(ends[1])
    assert switch.stop() == 0

    outcome = hicain("replay", "run.rec")
    assert (outcome.status, "Findings" in outcome.stdout) == (0, False), outcome.stdout
