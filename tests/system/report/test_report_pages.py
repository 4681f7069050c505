"""Writing and remaking pages. The specs in sim/web/ui/tests open them in a browser."""

import csv
import os
import shlex
import subprocess

import pytest
from report_files import data_of, needs_pages, rows
from samples import INCAST, expecting, sets
from simulator import Simulator

STUDY = expecting("drops == 0") + "seeds: 1..2\nvariants: {fast: {}, slow: {link.rate: 10Gbps}}\n"


@needs_pages
def test_a_run_ends_by_naming_its_page(hicain):
    outcome = hicain("run", hicain.write(INCAST))
    assert outcome.stderr.splitlines()[-1] == "Report: results/incast/report.html"
    data = data_of(hicain.folder / "results/incast/report.html")
    assert data["overview"]["summary"]["flows"]["finished"] == 2


@needs_pages
@pytest.mark.parametrize("scenario", [INCAST, STUDY], ids=["run", "study"])
def test_a_moved_folder_gives_the_same_page_again(hicain, scenario):
    run = hicain.run(scenario)
    written = run.files()
    run.folder = run.folder.rename(hicain.folder / "moved")
    (hicain.folder / "scenario.yaml").unlink()
    (run.folder / "report.html").unlink()
    outcome = hicain("report", "moved")
    assert (outcome.status, outcome.stdout) == (0, "moved/report.html\n")
    assert run.files() == written


def heading_of(page):
    data = data_of(page)
    return data["part"] and data["part"]["title"], data["linked"]


@needs_pages
def test_a_variant_names_itself_and_links_back_only_while_the_study_is_there(hicain):
    out = hicain.run(STUDY, out="out").folder
    title = "variant slow, seed 2"
    assert heading_of(out / "slow/seed-2/report.html") == (title, True)
    assert hicain("report", "out/slow/seed-2", "-o", "apart.html").status == 0
    assert heading_of(hicain.folder / "apart.html") == (title, False)

    (out / "slow").rename(hicain.folder / "slow")
    assert hicain("report", "slow/seed-2").status == 0
    assert heading_of(hicain.folder / "slow/seed-2/report.html") == (title, False)
    (out / "report.html").unlink()
    assert hicain("report", "out/fast/seed-1/").status == 0
    assert heading_of(out / "fast/seed-1/report.html") == ("variant fast, seed 1", False)
    assert heading_of(hicain.run(INCAST, out="out/own").folder / "report.html") == (None, False)


@needs_pages
def test_a_kept_point_has_a_page_to_go_back_to_before_the_sweep_ends(hicain):
    arguments = ["sweep", hicain.write(STUDY), "--vary=host.mtu=512,256", "--keep", "-o", "out"]
    point, whole = hicain.folder / "out/runs/6/report.html", hicain.folder / "out/report.html"
    assert hicain(*arguments, "--shard", "6/8").status == 0
    assert heading_of(point) == ("point 6, host.mtu=256, variant slow, seed 1", True)
    assert "This sweep has not finished" in whole.read_text()

    assert hicain(*arguments).status == 0
    assert data_of(whole)["kind"] == "sweep"
    written = point.read_bytes()
    assert hicain("report", point.parent).status == 0
    assert point.read_bytes() == written


@needs_pages
def test_every_variant_brings_curves_however_many_seeds_come_before_it(hicain):
    run = hicain.run(STUDY, *sets("seeds=1..65", "traffic.0.size=1KB"))
    runs = data_of(run.folder / "report.html")["runs"]
    assert [len(each["overview"]["curves"]["rows"]) for each in runs] == [1] * 130
    assert runs[65]["overview"]["overTime"]["rows"] != []


@needs_pages
def test_a_sweep_has_its_means_in_a_page_that_can_be_remade(hicain):
    arguments = ["--vary", "link.rate=10Gbps,100Gbps", "--seeds", "1..2", "-o", "out"]
    assert hicain("sweep", hicain.write(INCAST), *arguments).status == 0
    page = hicain.folder / "out/report.html"
    with open(hicain.folder / "out/means.csv", encoding="utf-8") as table:
        means = [float(row["mean"]) for row in csv.DictReader(table)]
    assert [row["mean"] for row in rows(data_of(page)["means"])] == pytest.approx(means, rel=1e-5)
    assert hicain("report", "out", "-o", "again.html").status == 0
    assert (hicain.folder / "again.html").read_bytes() == page.read_bytes()

    heading, *lines = (hicain.folder / "out/means.csv").read_text().splitlines(keepends=True)
    half = len(lines) // 2
    hicain.write("".join([heading, *lines[half:], *lines[:half]]), "out/means.csv")
    assert "line 2 of means.csv is not what the sweep wrote" in hicain("report", "out").stderr
    (hicain.folder / "out/means.csv").unlink()
    assert "this sweep has not finished" in hicain("report", "out").stderr
    assert "name it alone" in hicain("report", "out", "out").stderr


@needs_pages
def test_a_checkout_with_crlf_gives_the_same_page(hicain):
    run = hicain.run(INCAST)
    for path in run.folder.glob("*.json"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert hicain("report", run.folder, "-o", "again.html").status == 0
    assert (hicain.folder / "again.html").read_text(encoding="utf-8") == run.read("report.html")


@needs_pages
def test_the_page_carries_the_licences_of_what_it_bundles(hicain):
    page = hicain.run(INCAST).read("report.html")
    notices = page.partition('id="licences">')[2].partition("</script>")[0]
    for package in ("react", "react-dom", "uplot"):
        assert "Permission is hereby granted" in notices.partition(f"== {package} ==")[2]


@needs_pages
@pytest.mark.parametrize("name", ["</script><b>", "<!--<script>", 'a"\\b', "</SCRIPT >"])
def test_no_name_can_end_the_data(hicain, name):
    run = hicain.run({"name": name, "topology": {"star": {"hosts": 2}}, "duration": "1us"})
    assert data_of(run.folder / "report.html")["overview"]["summary"]["name"] == name
    assert "<" not in run.read("report.html").partition('id="data">')[2].rpartition("</script>")[0]


@needs_pages
def test_runs_and_studies_are_compared(hicain):
    hicain.run(INCAST, *sets("switch.pfc.xoff=20KB"), out="one")
    hicain.run(STUDY, out="study")
    assert hicain("report", "one", "study").stdout == "comparison.html\n"
    data = data_of(hicain.folder / "comparison.html")
    labels = ["one", *(f"study/{name}/seed-{seed}" for name in ("fast", "slow") for seed in (1, 2))]
    assert [run["label"] for run in data["runs"]] == labels
    assert {row["key"]: row["values"] for row in rows(data["differences"])} == {
        "seed": ["1", "1", "2", "1", "2"],
        "link.rate": ["100Gbps"] * 3 + ["10Gbps"] * 2,
        "switch.pfc.xoff": ["20KB"] + ["auto"] * 4,
    }


@needs_pages
def test_the_folder_of_a_suite_gets_a_page_of_all_its_runs(hicain):
    for name in ("a", "b"):
        hicain.write(expecting("drops == 0").replace("incast", name), f"suite/{name}.yaml")
    assert hicain("test", "suite", "-o", "out").status == 0
    assert hicain("report", "out").status == 0
    assert [run["label"] for run in data_of(hicain.folder / "out/report.html")["runs"]] == [
        "a",
        "b",
    ]


@needs_pages
@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("summary.json", None, "out: these results are incomplete, with no summary.json"),
        ("report-detail.json", None, "incomplete, with no report-detail.json"),
        ("report-detail.json", '{"format": 1, "nodes": [', "report-detail.json:1:24: not valid"),
        ("report-detail.json", '{"format": 1}', '"nodes" is missing or malformed'),
        ("report-overview.json", "[]", '"format" is missing or malformed'),
        ("report-overview.json", '{"format": 2}', "reads format 1, not 2; use a newer"),
        ("summary.json", '{"format": 1, "runs": [{}], "expectations": []}', '"folder" is missing'),
        ("summary.json", '{"format": 1, "runs": [], "expectations": []}', "lists no runs"),
    ],
)
def test_a_damaged_folder_is_refused_and_keeps_its_page(hicain, name, content, message):
    run = hicain.run(INCAST, out="out")
    page = run.read("report.html")
    (run.folder / name).unlink()
    if content is not None:
        hicain.write(content, f"out/{name}")
    outcome = hicain("report", "out")
    assert outcome.status == 2
    assert message in outcome.stderr
    assert run.read("report.html") == page


@needs_pages
@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["nowhere"], 2, "nowhere: cannot be read as a folder"),
        (["out", "empty"], 2, "empty: holds no results"),
        (["out", "-o", "empty"], 4, "cannot write empty"),
    ],
)
def test_bad_places(hicain, arguments, status, message):
    hicain.run(INCAST, out="out")
    (hicain.folder / "empty").mkdir()
    outcome = hicain("report", *arguments)
    assert (outcome.status, outcome.stdout) == (status, "")
    assert message in outcome.stderr
    assert not (hicain.folder / "comparison.html").exists()


@needs_pages
def test_a_build_without_pages_leaves_the_data_for_one_with_them(hicain, source_root, tmp_path):
    # The linker takes this pages.c, which finds an empty config.h, and leaves the library's alone.
    hicain.write("", "off/config.h")
    source = hicain.write((source_root / "sim/web/ui/pages.c").read_bytes(), "off/pages.c")
    compiler, rest = (shlex.split(os.environ[name]) for name in ("HICAIN_COMPILE", "HICAIN_LINK"))
    command = [*compiler, "-o", tmp_path / "pageless", source, *rest]
    subprocess.run(command, cwd=hicain.path.parent, check=True)
    pageless = Simulator(tmp_path / "pageless", tmp_path)

    with_pages = hicain.run(STUDY, out="out").files()
    run = pageless.run(STUDY, out="out")
    assert (run.status, "Report:" in run.stderr) == (0, False)
    assert list(run.folder.rglob("*.html")) == []
    refusal = pageless("report", "out")
    assert refusal.status == 2
    assert "this build has no pages; install Node.js" in refusal.stderr

    for folder in (run.folder, *run.folder.glob("*/seed-*")):
        assert hicain("report", folder).status == 0
    # The manifests list what the run itself wrote.
    remade = {name: data for name, data in run.files().items() if ".hicain-" not in name}
    assert remade == {name: data for name, data in with_pages.items() if ".hicain-" not in name}
