"""Whom hicain-webui serves when it is given no login."""

import os
import re
import socket
import subprocess

import pytest
from clients import HANDSHAKE, WebUi, login, run
from vswitch import PATIENCE_SECONDS, wait_until

NOBODY = 65534
PATHS = ["/", "/api/ports", "/ws/telemetry"]
CHANGE = (
    b"PUT /api/ports/0/mode?mode=STRICT_IB HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0\r\n\r\n"
)

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can play another user")


@pytest.fixture
def switch(lab):
    return lab.daemon()


def socket_of(user, family=socket.AF_INET):
    """A socket belongs to whoever made it."""
    own = os.geteuid()
    os.seteuid(user)
    try:
        return socket.socket(family)
    finally:
        os.seteuid(own)


def statuses(web, user, family=socket.AF_INET):
    """Of the page, a route and the WebSocket."""
    found = []
    for path in PATHS:
        headers = "".join(f"{name}: {value}\r\n" for name, value in HANDSHAKE.items())
        with socket_of(user, family) as client, client.makefile("rb") as response:
            client.settimeout(PATIENCE_SECONDS)
            client.connect(
                ("127.0.0.1" if family == socket.AF_INET else "::ffff:127.0.0.1", web.port)
            )
            client.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n".encode())
            found.append(int(response.readline().split()[1]))
    return found


def passwords(web):
    return re.findall(r"log in as admin with the password (\w+)\n", web.log)


@needs_root
@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_INET6], ids=lambda f: f.name)
def test_only_its_own_user_is_served(lab, switch, family):
    web = WebUi(lab, [switch.manage.path])

    assert statuses(web, NOBODY, family) == [403, 403, 403]
    assert statuses(web, os.geteuid(), family)[1:] == [200, 101]
    assert passwords(web) == []


@needs_root
def test_a_socket_that_was_closed_does_not_pass_for_roots(lab, switch):
    web = WebUi(lab, [switch.manage.path], "--log-level=debug")
    for _ in range(20):
        with socket_of(NOBODY) as client:
            client.connect(("127.0.0.1", web.port))
            client.sendall(CHANGE)

    wait_until(lambda: web.log.count("PUT /api/ports/0/mode") == 20, "the requests")
    assert switch.manage("port_status", port=0)["mode"] == "AUTO"


@needs_root
@pytest.mark.parametrize(
    ("arguments", "variables"), [(["--no-auth"], {}), ([], {"HICAIN_WEBUI_NO_AUTH": "1"})]
)
def test_no_auth_serves_everyone_and_says_so(lab, switch, arguments, variables):
    web = WebUi(lab, [switch.manage.path], *arguments, **variables)

    assert statuses(web, NOBODY)[1:] == [200, 101]
    assert "no authentication" in web.log


def test_a_made_password_is_new_each_time_and_guards_everything(lab, switch):
    web, other = (WebUi(lab, [switch.manage.path], "--make-password") for _ in range(2))
    (password,), (others,) = passwords(web), passwords(other)

    assert statuses(web, os.geteuid()) == [401, 401, 401]
    assert web.request("GET", "/api/ports", headers=login(f"admin:{others}")).status == 401
    assert web.request("GET", "/api/ports", headers=login(f"admin:{password}")).status == 200
    assert web.log.count(password) == 1


def test_beyond_loopback_it_makes_a_password_unless_told_otherwise(lab, require_program):
    # In a network of its own, so that no other machine can reach it.
    alone = [require_program("unshare"), "--user", "--map-root-user", "--net"]
    if subprocess.run([*alone, "true"], capture_output=True).returncode != 0:
        pytest.skip("this system does not allow network namespaces")

    def start(*arguments):
        sockets = [lab.folder / "none.sock"]
        return WebUi(lab, sockets, "--listen", "0.0.0.0:0", *arguments, wrapper=alone)

    assert len(passwords(start())) == 1
    assert passwords(start("--auth", "a:b")) == passwords(start("--no-auth")) == []


@pytest.mark.parametrize(
    ("arguments", "variables", "words"),
    [
        (["--no-auth", "--auth", "a:b"], {}, "leave one out"),
        (["--no-auth", "--make-password"], {}, "not both"),
        ([], {"HICAIN_WEBUI_NO_AUTH": "perhaps"}, "must be 1 or 0"),
    ],
)
def test_unclear_access_is_refused(lab, arguments, variables, words):
    sockets = ["--socket", lab.folder / "none.sock"]
    outcome = run("hicain-webui", *sockets, "--listen", "0", *arguments, **variables)
    assert (outcome.returncode, words in outcome.stderr) == (2, True)
