"""Endpoints and clients at their worst leave the daemon forwarding, and no larger."""

import json
import os
import random
import socket
import time
from pathlib import Path

import pytest
from endpoints import fill, plug_all, queue, receive, try_send, wait_for_count, waiting
from frames import ethernet, mac, pfc_quanta, roce
from vswitch import connect, wait_until


class Victim:
    def __init__(self, lab, *arguments):
        # A sanitizer would keep freed memory aside, and so seem to grow.
        sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=1"
        self.switch = lab.daemon(
            "--port-rate", "unlimited", *arguments, env={"ASAN_OPTIONS": sanitizer}
        )
        self.ends = plug_all(self.switch, [0, 1])
        self.proc = Path(f"/proc/{self.switch.process.pid}")
        self.kilobytes = self.status("VmRSS")

    def status(self, name):
        return int((self.proc / "status").read_text().partition(f"\n{name}:")[2].split()[0])

    def sockets(self):
        return len(os.listdir(self.proc / "fd"))

    def check(self, grown_megabytes=8):
        frame = ethernet(mac(1), mac(0), b"still forwarding")
        self.ends[0].send(frame)
        while receive(self.ends[1]) != frame:
            pass
        assert self.status("VmRSS") - self.kilobytes < grown_megabytes * 1024


def test_runts_oversize_and_empty_messages_are_counted(lab):
    victim = Victim(lab)
    sizes = [0, 0, 1, 7, 8, 13, 9217, 100000, 0]
    for size in sizes:
        victim.ends[0].send(b"\x02" * size)
    wait_for_count(victim.switch, 0, "drops_malformed", len(sizes))
    assert victim.switch.manage.stats(0)["classify_errors"] == len(sizes)
    assert not waiting(victim.ends[1])
    victim.check()


@pytest.mark.parametrize("mode", ["AUTO", "STRICT_IB"])
def test_random_bytes_are_all_accounted_for(lab, mode):
    victim = Victim(lab, "--port-mode", f"2={mode}")
    noisy, draw = victim.switch.plug(2), random.Random(1)
    starts = [
        b"",
        bytes(12) + b"\x08\x00\x45",
        bytes(12) + b"\x81\x00",
        bytes(12) + b"\x86\xdd\x60",
    ]
    victim.switch.manage("set_pfc", port=2, priorities=[3], enabled=False)
    for _ in range(5000):
        noisy.send(draw.choice(starts) + draw.randbytes(draw.randrange(70)))

    def accounted():
        stats = victim.switch.manage.stats(2)
        return stats["rx_frames"] + stats["classify_errors"] == 5000

    wait_until(accounted)
    victim.check()


def test_a_flood_of_addresses_fills_the_table_and_no_more(lab):
    victim = Victim(lab, "--fdb-size", 1000, "--lossy-limit", "100KB")
    flooder = victim.switch.plug(2)
    for number in range(30000):
        flooder.send(ethernet(mac(0), mac(100 + number)))
    wait_for_count(victim.switch, 2, "rx_frames", 30000)
    assert victim.switch.manage("switch_status")["fdb_entries"] == 1000
    victim.check()


def test_a_thousand_reconnects_leak_nothing(lab):
    victim = Victim(lab)
    before = victim.sockets()
    for _ in range(1000):
        with connect(victim.switch.folder / "port_2.sock") as endpoint:
            endpoint.send(ethernet(mac(2), mac(2)))
        connect(victim.switch.manage.path, socket.SOCK_STREAM).close()

    wait_for_count(victim.switch, 2, "rx_frames", 1000)
    wait_until(lambda: victim.sockets() <= before, "the descriptors to close")
    victim.check()


def test_an_endless_line_is_refused_once_and_not_kept(lab):
    victim = Victim(lab)
    with connect(victim.switch.manage.path, socket.SOCK_STREAM) as client:
        client.sendall(b'{"cmd": "' + b"x" * (32 << 20))
        victim.check()
        client.sendall(b'\n{"cmd": "lft_dump"}\n')
        with client.makefile("rb") as replies:
            assert "longer than" in json.loads(replies.readline())["error"]
            assert json.loads(replies.readline()) == {"status": "ok", "entries": []}


def test_clients_that_never_read_or_never_leave_lock_nobody_out(lab):
    victim = Victim(lab)
    before = victim.sockets()
    clients = [connect(victim.switch.manage.path, socket.SOCK_STREAM) for _ in range(200)]
    while try_send(clients[-1], b'{"cmd": "telemetry_dump"}\n' * 100):
        pass
    assert victim.switch.manage("switch_status")["fdb_entries"] == 2
    assert victim.sockets() <= before + 64
    victim.check(grown_megabytes=16)
    for client in clients:
        client.close()


def test_pauses_for_a_stuck_endpoint_do_not_pile_up(lab):
    switch = lab.daemon("--port-rate", "100Gbps")
    stuck, other = plug_all(switch, [0, 1])
    for _ in range(300):
        other.send(ethernet(mac(0), mac(1), bytes(1000)))
    wait_until(lambda: switch.manage("port_status", port=0)["blocked"])
    switch.manage("pause_storm", port=0, priorities=[3], duration="200ms")
    # It is refreshed every 32768 quanta, which is 168 us.
    wait_for_count(switch, 0, "pfc_pause_sent", 1193)
    assert queue(switch, 0, 0)["occupancy"] > 0

    frames = []
    while sum(pfc_quanta(frame) is None for frame in frames) < 300:
        frames.append(stuck.recv(2000))
    assert len(frames) == 301


def test_an_endpoint_that_left_with_its_frames_stuck_frees_its_port(lab):
    switch = lab.daemon("--port-rate", "unlimited", "--xoff", "10KB")
    sender, _ = plug_all(switch, [0, 1])
    fill(sender, roce(mac(1), mac(0)), lambda: queue(switch, 0, 3)["pause_sent"])
    sender.close()
    switch.manage.wait_for_link(0, "DOWN")
    assert switch.manage.stats(0)["drops_link_down"] > 0


def test_an_idle_daemon_never_wakes(lab):
    victim = Victim(lab)

    def sleeps_through():
        before = victim.status("voluntary_ctxt_switches")
        time.sleep(0.3)
        return "(sleeping)" in (victim.proc / "status").read_text() and before == victim.status(
            "voluntary_ctxt_switches"
        )

    wait_until(sleeps_through, "the daemon to sleep")


def test_ever_new_settings_take_no_more_memory(lab):
    # AddressSanitizer would otherwise keep what is freed.
    options = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"
    switch = lab.daemon(env={"ASAN_OPTIONS": options})

    def resident_pages_after(thresholds):
        with (
            connect(switch.manage.path, socket.SOCK_STREAM) as client,
            client.makefile("rb") as replies,
        ):
            for threshold in thresholds:
                client.sendall(
                    b'{"cmd": "set_ecn", "port": 0, "marking_threshold": %d}\n' % threshold
                )
                assert json.loads(replies.readline()) == {"status": "ok"}
        return int(Path(f"/proc/{switch.process.pid}/statm").read_text().split()[1])

    before = resident_pages_after(range(1000, 3000))
    # A port's settings have several hundred bytes, so keeping them all would take megabytes.
    assert resident_pages_after(range(3000, 11000)) - before < (1 << 20) / os.sysconf("SC_PAGESIZE")
