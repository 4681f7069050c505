"""Running out of memory is status 4 with a sentence, and costs no earlier result."""

import json
import os
import resource
import subprocess

import pytest
from samples import INCAST
from simulator import HANG_SECONDS

MIB = 1 << 20
ALL_TO_ALL = "topology: {fat_tree: {k: %d}}\ntraffic: [{pattern: all_to_all, size: 1KB}]\n"
DUMPS = """
topology: {star: {hosts: 8}}
timeline: [{at: 0s, node: s0, cmd: telemetry_dump, repeat: {every: 1us, times: %d}}]
"""


def attempt(hicain, command, cap=None, kind=resource.RLIMIT_AS, env=None):
    return subprocess.run(
        [hicain.path, *command.split()],
        cwd=hicain.folder,
        env={**os.environ, **(env or {})},
        preexec_fn=cap and (lambda: resource.setrlimit(kind, (cap, cap))),
        capture_output=True,
        encoding="utf-8",
        timeout=HANG_SECONDS,
        check=False,
    )


@pytest.fixture
def plain(hicain, hicain_o0):
    """A sanitizer needs terabytes of addresses, and has its own allocator."""
    return hicain_o0 if "-fsanitize" in os.environ["HICAIN_COMPILE"] else hicain


def least_cap(hicain, command, kind=resource.RLIMIT_AS):
    low, high = 0, 1024 * MIB
    while high - low > MIB // 16:
        middle = (low + high) // 2
        fits = attempt(hicain, command, middle, kind).returncode == 0
        low, high = (low, middle) if fits else (middle, high)
    return high


@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA], ids=["v", "d"])
@pytest.mark.parametrize("options", ["--threads 1", "--threads 2 --shuffle 1 --set seeds=1..2"])
def test_at_any_cap(plain, kind, options):
    plain.write(ALL_TO_ALL % 6, "big.yaml")
    whole = plain.run(plain.folder / "big.yaml", *options.split()).files()
    earlier = plain.run(INCAST, out="out")
    before = earlier.files()
    least = least_cap(plain, "--version", kind)
    for failures, cap in enumerate(range(least, least + 100 * MIB, MIB // 4)):
        outcome = attempt(plain, f"run big.yaml -o out {options}", cap, kind)
        if outcome.returncode == 0:
            assert failures > 5
            break
        assert outcome.returncode == 4, outcome.stderr
        assert "ran out of memory, of which ulimit" in outcome.stderr
        left = {name: data for name, data in earlier.files().items() if "partial" not in name}
        assert left in (before, whole)
    assert earlier.files() == whole


def test_what_plainly_cannot_fit_is_refused(plain):
    plain.write(ALL_TO_ALL % 22, "big.yaml")
    outcome = attempt(plain, "run big.yaml -o out", 300 * MIB)
    assert outcome.returncode == 4
    assert outcome.stderr.startswith("big.yaml:2:11: not enough memory: ")
    assert "ulimit -v allows 300 MiB" in outcome.stderr
    assert not (plain.folder / "out").exists()


def test_a_sweep_goes_on_without_the_points_that_do_not_fit(plain):
    plain.write(ALL_TO_ALL % 4, "a.yaml")
    cap = least_cap(plain, "--version") + 12 * MIB
    outcome = attempt(plain, "sweep a.yaml --vary topology.fat_tree.k=22,8,4 -o out", cap)
    assert outcome.returncode == 4
    points = [json.loads((plain.folder / f"out/points/{n}.json").read_text()) for n in range(3)]
    assert [point["outcome"] for point in points] == ["crashed", "crashed", "completed"]
    assert "not enough memory" in points[0]["reason"]
    assert "ran out of memory" in points[1]["reason"]


CGROUPS = {
    "v1": ("4:memory:/a/b\n0::/\n", "memory/a/memory.memsw.limit_in_bytes"),
    "v2": ("0::/a/b\n", "a/memory.max"),
}


def in_cgroup(hicain, preload, version, limit, command):
    membership, file = CGROUPS[version]
    hicain.write(membership, "root/proc/self/cgroup")
    hicain.write("max\n", "root/sys/fs/cgroup/a/b/memory.max")
    hicain.write("0\n", "root/sys/fs/cgroup/a/memory.swap.max")
    hicain.write(f"{limit}\n", f"root/sys/fs/cgroup/{file}")
    env = preload("files/scarcity.c") | {"SCARCITY_ROOT": str(hicain.folder / "root")}
    return attempt(hicain, command, env=env)


@pytest.mark.parametrize("version", CGROUPS)
def test_the_limit_of_a_cgroup_above_counts(hicain, preload, version):
    hicain.write(ALL_TO_ALL % 22, "big.yaml")
    outcome = in_cgroup(hicain, preload, version, 300 * MIB, "run big.yaml")
    assert outcome.returncode == 4
    assert "not enough memory: " in outcome.stderr
    assert "its cgroup allows 300 MiB" in outcome.stderr


def test_a_run_that_grows_ends_before_the_kernel_would_end_it(plain, preload):
    plain.write(DUMPS % 5000 + "record: {reply_bytes: unlimited}\n", "big.yaml")
    outcome = in_cgroup(plain, preload, "v2", 64 * MIB, "run big.yaml")
    assert outcome.returncode == 4
    assert "ran out of memory, of which its cgroup allows 64 MiB" in outcome.stderr


def test_a_point_that_others_crowd_out_is_run_again_alone(plain, preload):
    plain.write(ALL_TO_ALL % 4, "a.yaml")
    # Other processes have filled the cgroup, and go on doing so.
    plain.write(f"anon {500 * MIB}\n", "root/sys/fs/cgroup/a/memory.stat")
    command = "sweep a.yaml --vary topology.fat_tree.k=12,4 -o out%d --jobs %d"
    endings = []
    for jobs in (1, 2):
        outcome = in_cgroup(plain, preload, "v2", 512 * MIB, command % (jobs, jobs))
        assert outcome.returncode == 4
        assert "1 completed" in outcome.stdout
        endings.append(outcome.stderr.count("ran out of memory, of which its cgroup"))
    assert endings[1] == endings[0] + 1


def test_replies_stop_at_their_limit(hicain):
    every = hicain.run(DUMPS % 20).summary["replies"]
    summary = hicain.run(DUMPS % 20, "--set", "record.reply_bytes=100KB").summary
    kept = len(summary["replies"])
    sizes = [len(json.dumps(reply, separators=(",", ":"))) for reply in every]
    assert len(every) == 20
    assert summary["replies"] == every[:kept]
    assert sum(sizes[:kept]) <= 100_000 < sum(sizes[: kept + 1])
    note = f"leaves out the last {20 - kept} of the timeline's replies, from {kept}us on"
    assert any(note in finding for finding in summary["findings"])
