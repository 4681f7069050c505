"""A recording costs no file, and ends cleanly when it runs out of room."""

import json
import resource
import signal
import subprocess

import pytest
from endpoints import plug_all, receive
from frames import ethernet, mac
from vswitch import PATIENCE_SECONDS, built, clean_environment

LIVE = {
    "topology": {"star": {"hosts": 4}},
    "link": {"rate": "10Mbps"},
    "live": {"hosts": ["h0", "h1"]},
}
LONG_FLOW = [{"from": "h2", "to": "h3", "size": "10GB"}]
IDENTICAL = "are identical to the live run's.\n"


def forward(switch, count):
    first, second = plug_all(switch, [0, 1])
    for number in range(count):
        frame = ethernet(mac(1), mac(0), number.to_bytes(1000, "big"))
        first.send(frame)
        assert receive(second) == frame


def limited_daemon(lab, recording, size):
    """Its log is a file too, and must stay below the limit."""
    limit = ["prlimit", f"--fsize={size}"]
    daemon = [built("hicain-vswitchd"), "--otel-endpoint", "none", "--record", recording]
    return lab.start([*limit, *daemon])


@pytest.mark.parametrize("name", ["notes.txt", "link", "switch.yaml"])
def test_the_daemon_refuses_a_file_that_is_no_recording(lab, hicain, name):
    hicain.write("mine", "notes.txt")
    hicain.write("version: 1\n", "switch.yaml")
    (hicain.folder / "link").symlink_to("notes.txt")
    before = (hicain.folder / name).read_text()
    options = ["--config", "switch.yaml", "--record", name, "--otel-endpoint", "none"]
    outcome = subprocess.run(
        [built("hicain-vswitchd"), "--run-dir", lab.folder / "run", *options],
        cwd=hicain.folder,
        env=clean_environment(),
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )

    assert (outcome.returncode, f"{name}: this file is no recording" in outcome.stderr) == (2, True)
    assert (hicain.folder / name).read_text() == before


def test_live_refuses_to_record_over_its_scenario(lab, hicain):
    scenario = hicain.write(LIVE)
    before = scenario.read_text()

    assert hicain("live", scenario, "--run-dir", lab.folder, "--record", scenario).status == 2
    assert scenario.read_text() == before


def test_each_restart_keeps_the_earlier_recordings(lab, hicain):
    recording = hicain.write("", "run.rec")
    mine = hicain.write("mine", "run.rec.1")
    for count in (1, 2, 3):
        switch = lab.daemon("--record", recording, name="a")
        forward(switch, count)
        assert switch.stop() == 0

    assert mine.read_text() == "mine"
    assert f"kept as {recording}.3" in switch.log
    for name, count in [("run.rec.2", 1), ("run.rec.3", 2), ("run.rec", 3)]:
        assert f"Replayed {count + 2} frames in" in hicain("replay", name).stdout


@pytest.mark.parametrize(("way", "status"), [("option", 0), ("rlimit", 4), ("rlimit later", 4)])
def test_a_recording_ends_whole_at_its_limit_and_frames_go_on(lab, hicain, way, status):
    recording = hicain.folder / "run.rec"
    limit = 50_000
    if way == "rlimit":
        switch = limited_daemon(lab, recording, limit)
    else:
        switch = lab.daemon(
            "--record", recording, "--record-limit", limit if way == "option" else "off"
        )
    if way == "rlimit later":
        resource.prlimit(switch.process.pid, resource.RLIMIT_FSIZE, (limit, limit))
    forward(switch, 100)

    assert (switch.stop(), switch.log.count("the recording ends here")) == (status, 1)
    assert limit - 2000 < recording.stat().st_size <= limit
    outcome = hicain("replay", recording)
    assert (outcome.status, "ends early" in outcome.stdout) == (0, True)
    assert way == "rlimit later" or IDENTICAL in outcome.stdout


def test_a_daemon_with_no_room_to_record_still_starts(lab, hicain):
    recording = hicain.folder / "run.rec"
    assert lab.daemon("--record", recording).stop() == 0
    earlier = recording.read_bytes()

    switch = limited_daemon(lab, recording, len(earlier) // 2)
    forward(switch, 1)
    assert (switch.stop(), "nothing is recorded" in switch.log) == (4, True)
    assert [path.read_bytes() for path in hicain.folder.glob("run.rec*")] == [earlier]


def test_a_file_that_took_a_sockets_place_outlasts_the_daemon(lab):
    switch = lab.daemon()
    (switch.folder / "port_3.sock").unlink()
    (switch.folder / "port_3.sock").write_text("mine")

    assert switch.stop() == 0
    assert [path.read_text() for path in switch.folder.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("ending", "traffic", "status", "outcome"),
    [
        (signal.SIGINT, [], 130, "interrupted"),
        (signal.SIGINT, LONG_FLOW, 130, "interrupted"),
        (signal.SIGTERM, LONG_FLOW, 0, "interrupted"),
        (signal.SIGTERM, [], 0, "completed"),
    ],
)
def test_a_signal_ends_live_and_its_replay_alike(lab, hicain, ending, traffic, status, outcome):
    scenario = hicain.write({**LIVE, **({"traffic": traffic} if traffic else {})})
    network = lab.live(
        scenario, "--record", hicain.folder / "run.rec", "-o", hicain.folder / "live"
    )
    network.process.send_signal(ending)

    assert network.process.wait(PATIENCE_SECONDS) == status
    summary = (hicain.folder / "live/summary.json").read_text()
    assert json.loads(summary)["outcome"] == outcome
    assert hicain("replay", "run.rec", "-o", "again").status == 0
    assert (hicain.folder / "again/summary.json").read_text() == summary
