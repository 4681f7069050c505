"""Runs hicain-cli and hicain-webui as a user would, and plays a switch that misbehaves."""

import base64
import contextlib
import http.client
import json
import re
import shlex
import socket
import struct
import subprocess
import threading
from typing import NamedTuple

from vswitch import PATIENCE_SECONDS, LiveProgram, built, clean_environment, wait_until

TEXT, CLOSE, PING, PONG = 1, 8, 9, 10

# The key and its answer in RFC 6455, 1.3.
HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
}
HANDSHAKE_ANSWER = "s3pPLMBiTxaQ9kYGzzhZRbK+xOo="


def run(program, *arguments, **variables):
    return subprocess.run(
        [built(program), *map(str, arguments)],
        env=clean_environment(**variables),
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE_SECONDS,
    )


def login(credentials):
    return {"Authorization": "Basic " + base64.b64encode(credentials.encode()).decode()}


class Cli:
    """hicain-cli, which finds the switch by HICAIN_RUN_DIR."""

    def __init__(self, folder):
        self.folder = folder

    def attempt(self, line):
        return run("hicain-cli", *shlex.split(line), HICAIN_RUN_DIR=str(self.folder))

    def __call__(self, line):
        """The output of a command that must succeed."""
        outcome = self.attempt(line)
        assert (outcome.returncode, outcome.stderr) == (0, "")
        return outcome.stdout

    def rows(self, line):
        """The cells of the last table."""
        return [row.split() for row in self(line).rpartition("─\n")[2].splitlines()]

    def record(self, line):
        return dict(re.findall(r"^(\S+(?: \S+)*)  +(.*)$", self(line), re.M))


@contextlib.contextmanager
def impostor(path, answer):
    """Listens like a switch, and gives every request these bytes. With None it stays silent."""

    def serve():
        with contextlib.suppress(OSError):
            while True:
                with listener.accept()[0] as client, client.makefile("rb") as requests:
                    requests.readline()
                    client.sendall(answer)

    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        listener.listen()
        if answer is not None:
            threading.Thread(target=serve, daemon=True).start()
        yield path
        listener.shutdown(socket.SHUT_RDWR)


class Response(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        assert self.headers["Content-Type"] == "application/json"
        return json.loads(self.body)


class WebUi(LiveProgram):
    """hicain-webui on a free loopback port. The lab ends it, as it does a switch."""

    def __init__(self, lab, sockets, *arguments, wrapper=(), **variables):
        command = [*wrapper, built("hicain-webui"), *arguments]
        command += ["--socket", *sockets]
        environment = clean_environment(**{"HICAIN_WEBUI_LISTEN": "127.0.0.1:0", **variables})
        super().__init__(command, lab.folder / f"web{len(lab.programs)}", environment)
        lab.programs.append(self)
        self.port = int(wait_until(self.announcement, "hicain-webui to listen")[1])

    def stop(self):
        """Hangs up first, or the server would wait a moment for that."""
        for connection in self.sockets:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        return super().stop()

    def announcement(self):
        assert self.process.poll() is None, self.log
        return re.search(r"listening on http://[\d.]+:(\d+)/\n", self.log)

    def request(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        with contextlib.closing(connection):
            payload = json.dumps(body) if isinstance(body, (dict, list)) else body
            connection.request(method, path, payload, headers or {})
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read())

    def __call__(self, method, path, body=None):
        """The JSON of a request that must succeed."""
        response = self.request(method, path, body)
        assert response.status == 200, response.body
        return response.json

    def dial(self):
        self.sockets.append(socket.create_connection(("127.0.0.1", self.port), PATIENCE_SECONDS))
        return self.sockets[-1]

    def stream(self, query="interval=50ms"):
        return WebSocket(self.dial(), f"/ws/telemetry?{query}")


class WebSocket:
    """The client's side of RFC 6455, for whole messages of under 64 KiB."""

    def __init__(self, connection, path):
        self.connection = connection
        self.incoming = connection.makefile("rb")
        headers = "".join(f"{name}: {value}\r\n" for name, value in HANDSHAKE.items())
        connection.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n".encode())
        assert self.incoming.readline().split()[1] == b"101"
        assert http.client.parse_headers(self.incoming)["Sec-WebSocket-Accept"] == HANDSHAKE_ANSWER

    def send(self, opcode, payload):
        size = len(payload)
        length = bytes([0x80 | size]) if size < 126 else struct.pack("!BH", 0x80 | 126, size)
        self.connection.sendall(bytes([0x80 | opcode]) + length + bytes(4) + payload)

    def frame(self):
        first, size = self.incoming.read(2)
        if size == 126:
            (size,) = struct.unpack("!H", self.incoming.read(2))
        return first & 0x0F, self.incoming.read(size)

    def next(self, wanted):
        """The payload of the next frame with that opcode."""
        frames = iter(self.frame, None)
        return next(payload for opcode, payload in frames if opcode == wanted)

    def until(self, condition):
        """The first message that meets the condition."""
        return wait_until(lambda: condition(reply := json.loads(self.next(TEXT))) and reply)

    def close_code(self):
        return int.from_bytes(self.next(CLOSE), "big")
