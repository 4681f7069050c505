"""A full disk, an unwritable folder, a closed pipe or a kill, for each command that writes.

Each leaves the earlier result or the new one, or something that no command takes for a result.
"""

import contextlib
import itertools
import os
import resource
import shutil
import signal
import subprocess
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest
from samples import INCAST, expecting
from simulator import HANG_SECONDS
from vswitch import clean_environment

FLOWS = "topology: {star: {hosts: 3}}\ntraffic: [{file: %s}]\n"
INPUTS = {
    "a.csv": "from,to,size\nh1,h0,1KB\n",
    "b.csv": "from,to,size\nh2,h0,9KB\n",
    "a.yaml": FLOWS % "a.csv" + "record: {flows: '*'}\n",
    "b.yaml": FLOWS % "b.csv",
    "a-study.yaml": FLOWS % "a.csv" + "variants: {both: {}, old: {}}\n",
    "b-study.yaml": FLOWS % "b.csv" + "variants: {new: {}, both: {}}\n",
    "a-test.yaml": expecting("drops == 0"),
    "b-test.yaml": expecting("drops == 0", "retransmits == 0"),
    "a.cm": "Nodes 16\nConnections 1\n0->1 start 0 size 9\n",
    "b.cm": "Nodes 16\nConnections 1\n2->1 start 0 size 9\n",
    "a-ib.yaml": "topology: {star: {hosts: 3}}\n",
    "b-ib.yaml": "topology: {star: {hosts: 4}}\n",
    "live.yaml": "topology: {star: {hosts: 3}}\nlive: {hosts: h0}\nduration: 1ms\n",
}
LIVE = "live live.yaml --run-dir sockets"

# What is run once beforehand, what writes the earlier result, and what writes the new one.
COMMANDS = {
    "run": ("", "run a.yaml -o out", "run b.yaml -o out"),
    "study": ("", "run a-study.yaml -o out", "run b-study.yaml -o out"),
    "junit": ("", "test a-test.yaml --junit out/j.xml", "test b-test.yaml --junit out/j.xml"),
    "report": ("run a-study.yaml -o r", "report r/old -o out/p.html", "report r -o out/p.html"),
    "import": ("", "import a.cm -o out/s.yaml", "import b.cm -o out/s.yaml"),
    "route": (
        "",
        "route a-ib.yaml --engine minhop --dump out",
        "route b-ib.yaml --engine minhop --dump out",
    ),
    "live": ("", "run a.yaml -o out", f"{LIVE} -o out"),
    "replay": (f"{LIVE} --record recording", "run a.yaml -o out", "replay recording -o out"),
}
# These add whole files to what is there, and go on from it.
GROWING = {
    "examples": ("", "examples lone-flow -o out", "examples operator -o out"),
    "sweep": (
        "",
        "sweep b.yaml --seeds 1..3 --jobs 1 --shard 1/2 -o out",
        "sweep b.yaml --seeds 1..3 --jobs 1 -o out",
    ),
}


def visible(folder):
    """Drafts have "partial" in their names."""
    paths = {str(path.relative_to(folder)): path for path in folder.rglob("*") if path.is_file()}
    return {
        name: path.read_bytes()
        for name, path in paths.items()
        if "partial" not in name and name != ".incomplete"
    }


def attempt(hicain, command, wrapper=(), env=None, **options):
    return subprocess.run(
        [*wrapper, hicain.path, *command.split()],
        cwd=hicain.folder,
        env=clean_environment(**(env or {})),
        stderr=subprocess.PIPE,
        encoding="utf-8",
        timeout=HANG_SECONDS,
        check=False,
        **{"stdout": subprocess.DEVNULL, **options},
    )


@dataclass
class Scene:
    name: str
    command: str
    out: Path
    old: dict
    new: dict

    def restore(self):
        shutil.rmtree(self.out)
        shutil.copytree(self.out.with_name("earlier"), self.out)

    def assert_unharmed(self):
        left = visible(self.out)
        if self.name in GROWING:
            assert self.old.items() <= left.items() <= self.new.items()
        else:
            assert left == self.old


@pytest.fixture(params=[*COMMANDS, *GROWING])
def scene(request, hicain):
    """With the earlier result in place."""
    for name, text in INPUTS.items():
        hicain.write(text, name)
    setup, earlier, later = {**COMMANDS, **GROWING}[request.param]
    out = hicain.folder / "out"
    for command in filter(None, [setup, earlier]):
        outcome = attempt(hicain, command)
        if "pages are off" in outcome.stderr:
            pytest.skip("pages are off")
        assert outcome.returncode == 0, outcome.stderr
    shutil.copytree(out, out.with_name("earlier"))
    old = visible(out)
    assert attempt(hicain, later).returncode == 0
    scene = Scene(request.param, later, out, old, visible(out))
    assert scene.old != scene.new
    scene.restore()
    return scene


def mishaps(hicain, scene, preload, kind, every_step):
    """The outcome with each step gone wrong in turn, or with steps that lie ever further apart."""
    sign = hicain.folder / "sign"
    env = preload("files/mishap.c") | {"MISHAP": kind, "MISHAP_SIGN": str(sign)}
    for count in itertools.count(1):
        step = count if every_step else count * (count - 1) // 2 + 1
        outcome = attempt(hicain, scene.command, env={**env, "MISHAP_STEP": str(step)})
        if not sign.exists():
            assert count > 1, "nothing went wrong"
            return
        yield outcome
        sign.unlink()
        scene.restore()


THOROUGHNESS = pytest.mark.parametrize(
    "every_step", [pytest.param(False, id="some"), pytest.param(True, marks=pytest.mark.long)]
)


@THOROUGHNESS
def test_a_disk_that_fills_at_any_step(hicain, scene, preload, every_step):
    for outcome in mishaps(hicain, scene, preload, "full", every_step):
        assert outcome.returncode == 4
        assert "No space left on device" in outcome.stderr
        scene.assert_unharmed()
        assert not list(scene.out.rglob("*partial*"))


@THOROUGHNESS
def test_a_kill_at_any_step(hicain, scene, preload, every_step):
    for outcome in mishaps(hicain, scene, preload, "kill", every_step):
        assert outcome.returncode == -signal.SIGKILL or scene.name == "sweep"
        left = visible(scene.out)
        if scene.name in GROWING:
            assert scene.old.items() <= left.items()
            assert all(scene.new[name] == data or b"crashed" in data for name, data in left.items())
        elif left != scene.old:
            # It was moving whole files, and those that it moved aside are still to be had.
            assert left.items() < scene.old.items() or left.items() < scene.new.items()
            assert "summary.json" not in left
            kept = {path.read_bytes() for path in scene.out.rglob("*") if path.is_file()}
            assert set(scene.old.values()) <= kept
        assert attempt(hicain, scene.command).returncode == 0
        assert visible(scene.out) == scene.new


def test_a_limit_on_the_size_of_files(hicain, scene):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    outcome = attempt(hicain, scene.command, preexec_fn=limit_files)
    assert outcome.returncode == 4
    assert "cannot write out/" in outcome.stderr
    scene.assert_unharmed()


def test_an_unwritable_folder(hicain, scene):
    folders = [scene.out, *(path for path in scene.out.rglob("*") if path.is_dir())]
    for folder in folders:
        folder.chmod(0o555)
    # Root may write anywhere, until it gives up its capabilities.
    humble = ["setpriv", "--inh-caps=-all", "--bounding-set=-all"] if os.geteuid() == 0 else []
    outcome = attempt(hicain, scene.command, humble)
    for folder in folders:
        folder.chmod(0o755)
    assert outcome.returncode == 4
    assert "Permission denied" in outcome.stderr
    assert visible(scene.out) == scene.old


@contextlib.contextmanager
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        yield pipe


def test_a_closed_pipe_costs_no_result(hicain, scene):
    with closed_pipe() as pipe:
        outcome = attempt(hicain, scene.command, stdout=pipe)
    assert outcome.returncode == (0 if scene.name == "import" else 4)
    assert visible(scene.out) == scene.new


@pytest.mark.parametrize("command", ["topo export a-ib.yaml --format ibdm", "import a.cm"])
@pytest.mark.parametrize("sink", [closed_pipe, partial(open, "/dev/full", "w")])
def test_output_that_is_cut_short_is_a_failure(hicain, command, sink):
    for name, text in INPUTS.items():
        hicain.write(text, name)
    with sink() as stream:
        outcome = attempt(hicain, command, stdout=stream)
    assert outcome.returncode == 4
    assert "cannot write to standard output" in outcome.stderr


def no_room():
    resource.setrlimit(resource.RLIMIT_FSIZE, (30, 30))


def test_a_file_behind_a_link_is_replaced_whole_or_not_at_all(hicain):
    hicain.write(INPUTS["a.cm"], "a.cm")
    hicain.write(INPUTS["b.cm"], "b.cm")
    assert attempt(hicain, "import b.cm -o kept.yaml").returncode == 0
    earlier = hicain.folder / "kept.yaml"
    text = earlier.read_text()
    (hicain.folder / "link.yaml").symlink_to("kept.yaml")
    assert attempt(hicain, "import a.cm -o link.yaml", preexec_fn=no_room).returncode == 4
    assert earlier.read_text() == text
    assert attempt(hicain, "import a.cm -o link.yaml").returncode == 0
    assert "a.cm" in earlier.read_text()


def test_a_recording_that_cannot_start_spares_the_earlier_one(hicain):
    hicain.write(INPUTS["live.yaml"], "live.yaml")
    assert attempt(hicain, f"{LIVE} --record recording").returncode == 0
    earlier = (hicain.folder / "recording").read_bytes()
    assert attempt(hicain, f"{LIVE} --record recording", preexec_fn=no_room).returncode == 4
    assert [path.read_bytes() for path in hicain.folder.glob("recording*")] == [earlier]


@pytest.mark.parametrize("earlier", ["a.yaml", "a-study.yaml", "a-study.yaml --set seeds=1..2"])
@pytest.mark.parametrize("later", ["b.yaml", "b-study.yaml"])
def test_a_rerun_leaves_nothing_of_the_earlier_results(hicain, earlier, later):
    def tree(name):
        return sorted(
            path.relative_to(hicain.folder / name) for path in hicain.folder.glob(f"{name}/**/*")
        )

    for name, text in INPUTS.items():
        hicain.write(text, name)
    for command in (f"{earlier} -o out", f"{later} -o out", f"{later} -o fresh"):
        assert attempt(hicain, f"run {command}").returncode == 0
    assert tree("out") == tree("fresh")


def test_a_rerun_removes_only_what_the_earlier_one_wrote(hicain):
    for name, text in INPUTS.items():
        hicain.write(text, name)
    study = hicain.run(hicain.folder / "a-study.yaml", out="out")
    others = [hicain.run(INCAST, out=name) for name in ("out/mine", "beside")]
    before = [run.files() for run in others]
    notes = [hicain.write("mine", f"out/{name}/notes") for name in (".", "old", "inputs")]

    assert hicain.run(hicain.folder / "b.yaml", out="out").status == 0
    assert [run.files() for run in others] == before
    assert all(path.exists() for path in notes)
    assert [path.name for path in (study.folder / "old").iterdir()] == ["notes"]
