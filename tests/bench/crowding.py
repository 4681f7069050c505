"""Usage: crowding.py BUILD...

What greedy clients cost the others: the longest pause in forwarding during dumps, a request's wait
behind idle connections, and the web UI's memory. Each build folder gets a column.
"""

import contextlib
import json
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

REPEATS = 5
HANDSHAKE = (
    b"GET /ws/telemetry?interval=60s HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\n"
    b"Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
    b"Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n"
)
Figures = Iterator[tuple[str, float]]


@contextlib.contextmanager
def running(*command: object) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(
        [*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def dial(path: Path, kind: int = socket.SOCK_SEQPACKET) -> socket.socket:
    while not path.exists():
        time.sleep(0.01)
    connection = socket.socket(socket.AF_UNIX, kind)
    connection.connect(str(path))
    return connection


def ask(folder: Path, lines: list[dict[str, object]]) -> None:
    with dial(folder / "mgmt.sock", socket.SOCK_STREAM) as client:
        for line in lines:
            client.sendall(json.dumps(line).encode() + b"\n")
            while not (chunk := client.recv(1 << 20)).endswith(b"\n"):
                assert chunk, "the switch hung up"


def frame(dst: int, src: int) -> bytes:
    return (
        (2 << 40 | dst).to_bytes(6, "big")
        + (2 << 40 | src).to_bytes(6, "big")
        + b"\x88\xb5"
        + bytes(50)
    )


def joined(first: Path, second: Path) -> tuple[socket.socket, socket.socket]:
    sender, receiver = dial(first), dial(second)
    time.sleep(0.2)
    receiver.send(frame(0, 1))
    sender.recv(100)
    return sender, receiver


def longest_pause_ms(
    ends: tuple[socket.socket, socket.socket], task: Callable[[], None], clients: int
) -> float:
    """The median, over some runs, of the slowest frame while the clients each do the task."""
    pauses = []
    for _ in range(REPEATS):
        threads = [threading.Thread(target=task) for _ in range(clients)]
        longest, last = 0.0, time.perf_counter()
        for thread in threads:
            thread.start()
        while longest == 0 or any(thread.is_alive() for thread in threads):
            ends[0].send(frame(1, 0))
            ends[1].recv(100)
            now = time.perf_counter()
            longest, last = max(longest, now - last), now
        pauses.append(longest * 1000)
    return statistics.median(pauses)


def peak_mib(process: subprocess.Popen[bytes]) -> float:
    return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


@contextlib.contextmanager
def web_ui(
    build: Path, folder: Path
) -> Iterator[tuple[subprocess.Popen[bytes], Callable[[bytes], socket.socket]]]:
    """The server, and a way to open a connection and send it something."""
    command = [build / "hicain-webui", "--socket", folder / "mgmt.sock", "--listen", "0"]
    with running(*command) as process, contextlib.ExitStack() as connections:
        assert process.stderr
        announced = (re.search(rb"listening on .*:(\d+)/", line) for line in process.stderr)
        port = int(next(filter(None, announced))[1])

        def send(request: bytes) -> socket.socket:
            client = connections.enter_context(socket.create_connection(("127.0.0.1", port)))
            client.sendall(request)
            return client

        yield process, send


def get(path: str) -> bytes:
    return f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()


def web_figures(build: Path, folder: Path) -> Figures:
    for count in (70, 200):
        with web_ui(build, folder) as (_, send):
            for _ in range(count):
                send(b"")
            began = time.perf_counter()
            send(get("/api/switch")).recv(1)
            yield (
                f"request behind {count} idle connections, ms",
                (time.perf_counter() - began) * 1000,
            )
    with web_ui(build, folder) as (process, send):
        client = send(HANDSHAKE)
        client.recv(1)
        with contextlib.suppress(ConnectionError):
            client.sendall(b"\x82\xff" + (2**31 - 2**20).to_bytes(8, "big") + bytes(4))
            for _ in range(512):
                client.sendall(bytes(1 << 20))
        yield "web UI after 512 MiB of one frame, MiB", peak_mib(process)
    with web_ui(build, folder) as (process, send):
        for client in [send(get("/api/fdb")) for _ in range(8)]:
            client.recv(1)
        yield "web UI with 8 unread FDBs, MiB", peak_mib(process)


def figures(build: Path, folder: Path) -> Figures:
    def pause(
        ends: tuple[socket.socket, socket.socket], run: Path, cmd: str, clients: int = 1
    ) -> float:
        return longest_pause_ms(ends, lambda: ask(run, [{"cmd": cmd}]), clients)

    run = folder / "daemon"
    options = ["--otel-endpoint", "none", "--port-rate", "unlimited", "--run-dir", run]
    with running(build / "hicain-vswitchd", *options):
        ends = joined(run / "port_0.sock", run / "port_1.sock")
        for number in range(1 << 16):
            ends[0].send(frame(0, number if number != 1 else 0))
        ask(run, [{"cmd": "lft_add", "dlid": lid, "port": 2} for lid in range(1, 0xC000)])
        yield "pause for a full FDB, ms", pause(ends, run, "fdb_dump")
        yield "pause for 8 of them at once, ms", pause(ends, run, "fdb_dump", 8)
        yield "pause for a full LFT, ms", pause(ends, run, "lft_dump")
        yield from web_figures(build, run)

    run, scenario = folder / "live", folder / "star.yaml"
    scenario.write_text(
        "topology: {star: {hosts: 256}}\nlink: {rate: 1Gbps}\nlive: {hosts: [h0, h1]}"
    )
    with running(build / "hicain-sim", "live", scenario, "--run-dir", run):
        ends = joined(run / "h0.sock", run / "h1.sock")
        yield "pause for 256 ports' telemetry, ms", pause(ends, run, "telemetry_dump")


def main() -> None:
    columns = []
    for build in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(dict(figures(Path(build).resolve(), Path(folder))))
    for name in columns[0]:
        print(f"{name:45}", *(f"{column[name]:10.1f}" for column in columns))


if __name__ == "__main__":
    main()
