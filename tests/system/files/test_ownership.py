"""No command removes or replaces a file unless it wrote it, and nobody has edited or needs it."""

import json
import os
import shutil
import subprocess
import zlib

import pytest
from report.report_files import needs_pages
from samples import expecting
from simulator import HANG_SECONDS
from stored import SWEEP, unpack

STAR = "topology: {star: {hosts: 3}}\n"
PLAIN = STAR + "traffic: [{name: f, from: h1, to: h0, size: 1KB}]\n"
TRACED = PLAIN + "record: {flows: f}\n"
STUDY = PLAIN + "variants: {a: {}, b: {}}\n"
LISTED = STAR + "traffic: [{file: %s}]\n"
LIST = "from,to,size\nh2,h0,5\n"
MATRIX = "Nodes 16\nConnections 1\n%d->1 start 0 size 9\n"
MANIFEST = ".hicain-results.json"


def tree(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def run(hicain, text, *arguments, out="out"):
    return hicain.run(hicain.write(text, "given.yaml"), *arguments, out=out)


def edit(path, old="\n", new="\n\n"):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def assert_refused(hicain, arguments, culprit, reason=""):
    """Before anything is simulated or changed."""
    before = tree(hicain.folder)
    outcome = hicain(*arguments)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert f"{culprit}: " in outcome.stderr
    assert reason in outcome.stderr
    assert tree(hicain.folder) == before


def test_the_users_files_outlast_runs_into_their_folder(hicain):
    assert run(hicain, PLAIN, out=".").status == 0
    names = ["capture.pcapng", "trace.csv", "jobs.csv", "rules.csv", "fct.txt", "inputs/a.ibnl"]
    names += [".partial-backup/new/flows.csv", "inputs/night.csv"]
    mine = [hicain.write(LIST, name) for name in names]
    for text in (LISTED % "inputs/night.csv", PLAIN, STUDY, PLAIN):
        assert run(hicain, text, out=".").status == 0
        assert [path.read_text() for path in mine] == [LIST] * len(mine)


def test_the_manifest_lists_every_file(hicain):
    hicain.write(LIST, "night.csv")
    files = run(hicain, LISTED % "night.csv").files()
    listed = json.loads(files.pop(MANIFEST))["files"]
    assert {entry["path"]: (entry["bytes"], entry["crc32"]) for entry in listed} == {
        name: (len(data), zlib.crc32(data)) for name, data in files.items()
    }


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (PLAIN, "scenario.yaml"),
        (PLAIN, "flows.csv"),
        (PLAIN, "summary.json"),
        (STUDY, "b/ports.csv"),
    ],
)
def test_an_edited_result_is_not_replaced(hicain, text, name):
    edit(run(hicain, text).folder / name, "e", "E")
    assert_refused(hicain, ["run", "given.yaml", "-o", "out"], f"out/{name}", "has changed since")


def test_an_edited_result_that_is_not_in_the_way_stays(hicain):
    trace = run(hicain, TRACED).folder / "trace.csv"
    edit(trace)
    assert run(hicain, PLAIN).status == 0
    assert trace.exists()
    hicain.write(TRACED, "given.yaml")
    assert_refused(hicain, ["run", "given.yaml", "-o", "out"], "out/trace.csv", "move or remove")


@pytest.mark.parametrize("command", ["run", "live --run-dir sockets", "test"])
def test_a_file_of_the_users_is_found_before_the_run(hicain, command):
    live = "live: {hosts: h2}\nduration: 1ms\n" if "live" in command else ""
    hicain.write(PLAIN + live + "expect: [drops == 0]\n", "a.yaml")
    mine = hicain.write("mine", "out/a/ports.csv" if command == "test" else "out/ports.csv")
    outcome = hicain(*command.split(), "a.yaml", "-o", "out")
    assert outcome.status == 2
    assert "ports.csv: this is no file that hicain-sim" in outcome.stderr
    assert tree(hicain.folder / "out") == {mine: b"mine"}


@pytest.mark.parametrize("text", [LISTED % "night.csv", LISTED % "night.csv" + "seeds: 1..2\n"])
def test_a_folder_reruns_in_place(hicain, text):
    hicain.write(LIST, "night.csv")
    before = run(hicain, text).files()
    assert hicain.run(hicain.folder / "out/scenario.yaml", out="out").files() == before
    assert run(hicain, PLAIN).files() == run(hicain, PLAIN, out="fresh").files()


def test_an_edited_scenario_reruns_in_place_and_stays(hicain):
    scenario = run(hicain, PLAIN).folder / "scenario.yaml"
    edit(scenario, "1KB", "2KB # doubled")
    edited = scenario.read_text()
    for size in (2000, 3000):
        again = hicain.run(scenario, "--set", f"traffic.0.size={size}B", out="out")
        assert again.summary["delivered_bytes"] == size
        assert scenario.read_text() == edited
        assert "scenario-as-run.yaml" in again.stderr
    assert hicain.run(again.folder / "scenario-as-run.yaml").summary == again.summary


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_a_result_that_is_an_input_is_not_replaced(hicain, link):
    flows = run(hicain, PLAIN).folder / "flows.csv"
    if link:
        link(flows, hicain.folder / "other.csv")
    hicain.write(LISTED % ("other.csv" if link else "out/flows.csv"), "given.yaml")
    assert_refused(hicain, ["run", "given.yaml", "-o", "out"], "out/flows.csv", "is an input")


def test_a_copy_that_the_user_has_come_to_use_stays(hicain):
    hicain.write(LIST, "night.csv")
    for text in (LISTED % "night.csv", LISTED % "out/inputs/night.csv", PLAIN):
        assert run(hicain, text).status == 0
    assert (hicain.folder / "out/inputs/night.csv").read_text() == LIST


def test_a_manifest_is_not_believed_about_other_folders(hicain):
    out = run(hicain, PLAIN).folder
    beside = run(hicain, PLAIN, out="beside")
    before = beside.files()
    (out / "link").symlink_to("../beside")
    manifest = json.loads((out / MANIFEST).read_text())
    ways = ["../beside", "link", str(beside.folder), "link/../beside"]
    manifest["files"] += [
        {**entry, "path": f"{way}/{entry['path']}"} for entry in manifest["files"] for way in ways
    ]
    manifest["runs"] = [{"folder": way} for way in ways]
    (out / MANIFEST).write_text(json.dumps(manifest))
    assert run(hicain, TRACED).status == 0
    assert beside.files() == before


def test_nothing_is_written_through_a_link(hicain):
    run(hicain, PLAIN)
    hicain.write("mine", "elsewhere/notes")
    (hicain.folder / "out/a").symlink_to("../elsewhere")
    hicain.write(STUDY, "given.yaml")
    assert_refused(hicain, ["run", "given.yaml", "-o", "out"], "out/a", "a link")


def test_a_file_that_appears_during_the_run_costs_neither(hicain, lab):
    scenario = hicain.write(PLAIN + "live: {hosts: h2}\n")
    live = lab.live(scenario, "-o", hicain.folder / "out")
    mine = hicain.write("mine", "out/flows.csv")
    assert live.stop() == 4
    assert mine.read_text() == "mine"
    (aside,) = hicain.folder.glob("out/new-results-*")
    assert str(aside) in live.log
    assert hicain("diff", aside, aside).status == 0


def test_only_what_the_earlier_release_wrote_is_removed(hicain):
    unpack(hicain.folder)
    plain = hicain.folder / "study/plain"
    # This run traced nothing, so even a true trace is not its own.
    mine = [shutil.copy2(hicain.folder / "run/trace.csv", plain)]
    mine += [hicain.write("mine", f"study/{name}") for name in ("plain/jobs.csv", "flows.txt")]
    edit(plain / "flows.csv")
    assert run(hicain, PLAIN, out="study").status == 0
    assert all(map(os.path.exists, mine))
    assert sorted(os.listdir(plain)) == ["flows.csv", "jobs.csv", "trace.csv"]
    assert not (hicain.folder / "study/marked").exists()


@pytest.mark.parametrize("name", ["run", "study"])
def test_a_scenario_edited_in_a_folder_of_the_earlier_release_stays(hicain, name):
    unpack(hicain.folder)
    scenario = hicain.folder / name / "scenario.yaml"
    edit(scenario, "hosts: 3", "hosts: 4")
    assert_refused(hicain, ["run", "pair.yaml", "-o", name], f"{name}/scenario.yaml")
    edited = scenario.read_text()
    assert hicain.run(scenario, out=name).status == 0
    assert scenario.read_text() == edited


WRITERS = [
    pytest.param("import 0.cm -o", "import 2.cm -o", id="import"),
    pytest.param("test a.yaml --junit", "test b.yaml --junit", id="junit"),
    pytest.param("report run -o", "report study -o", id="report", marks=needs_pages),
]


@pytest.fixture
def inputs(hicain):
    unpack(hicain.folder)
    for number in (0, 2):
        hicain.write(MATRIX % number, f"{number}.cm")
    for name in ("a.yaml", "b.yaml"):
        hicain.write(expecting("drops == 0"), name)


@pytest.mark.usefixtures("inputs")
@pytest.mark.parametrize(("first", "second"), WRITERS)
def test_a_file_is_replaced_only_by_its_like_and_unedited(hicain, first, second):
    file = hicain.write("", "file")
    assert hicain(*first.split(), "file").status == 0
    earlier = file.read_text()
    assert hicain(*second.split(), "file").status == 0
    assert file.read_text() != earlier
    for text in ("mine", earlier + "\n", earlier.replace("e", "E", 1)):
        file.write_text(text)
        assert_refused(hicain, [*second.split(), "file"], "file", "would be replaced")


@pytest.mark.usefixtures("inputs")
@pytest.mark.parametrize(("command", "_"), WRITERS)
def test_a_stream_is_written_to(hicain, command, _):
    hicain(*command.split(), "file")
    text = (hicain.folder / "file").read_text()
    assert text in hicain(*command.split(), "/dev/stdout").stdout
    log = hicain.write("earlier\n", "log")
    with log.open("a") as stream:
        words = [hicain.path, *command.split(), "/dev/stdout"]
        subprocess.run(words, cwd=hicain.folder, stdout=stream, timeout=HANG_SECONDS, check=True)
    assert log.read_text().startswith("earlier\n")
    assert log.read_text().endswith(text)


@pytest.mark.usefixtures("inputs")
def test_junit_replaces_the_earlier_releases_report_but_not_another_tools(hicain):
    assert hicain("test", "a.yaml", "--junit", "junit.xml").status == 0
    other = '<?xml version="1.0" encoding="UTF-8"?>\n<testsuites tests="0">\n</testsuites>\n'
    hicain.write(other, "junit.xml")
    assert_refused(hicain, ["test", "a.yaml", "--junit", "junit.xml"], "junit.xml")


@needs_pages
def test_a_page_that_was_made_again_is_still_the_runs(hicain):
    for out in ("out", "other"):
        run(hicain, PLAIN, out=out)
    assert hicain("report", "out", "other", "-o", "out/report.html").status == 0
    assert run(hicain, TRACED).status == 0


def test_dumps_replace_only_dumps_of_ours(hicain):
    unpack(hicain.folder)
    route = ["route", "big.yaml", "--engine", "updn", "--dump", "route"]
    for hosts in (4, 5):
        hicain.write(f"topology: {{star: {{hosts: {hosts}}}}}", "big.yaml")
        assert hicain(*route).status == 0
    tables = hicain.folder / "route/opensm-lfts.dump"
    edit(tables, " 001 ", " 002 ")
    assert_refused(hicain, route, "route/opensm-lfts.dump", "--dump")
    # As OpenSM itself would leave them.
    (hicain.folder / "route/.hicain-dumps.json").unlink()
    edit(hicain.folder / "route/opensm-subnet.lst", "DevID:0000", "DevID:C738")
    assert_refused(hicain, route, "route/opensm-subnet.lst")


@pytest.mark.parametrize("unfinished", [False, True])
def test_a_sweep_keeps_an_edited_table(hicain, unfinished):
    hicain.write(PLAIN, "pair.yaml")
    assert hicain(*SWEEP).status == 0
    edit(hicain.folder / "sweep/means.csv")
    if unfinished:
        (hicain.folder / "sweep/points/1.json").unlink()
    assert_refused(hicain, SWEEP, "sweep/means.csv", "has changed since")
