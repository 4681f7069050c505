"""Variants and seeds: a folder for each run, and expectations that span them."""

import pytest
from samples import INCAST, expecting, sets, tables

TWO = INCAST + "variants: {fast: {}, slow: {link.rate: 50Gbps}}\n"
LOSSY = INCAST + "link: {loss: 5%}\n"


def folders(run):
    return [item["folder"] for item in run.summary["runs"]]


def test_each_run_has_a_folder_and_equals_a_plain_run(hicain):
    study = hicain.run(LOSSY + "variants: {fast: {}, slow: {link: {rate: 50G}}}\nseeds: [1, 7]\n")
    assert folders(study) == ["fast/seed-1", "fast/seed-7", "slow/seed-1", "slow/seed-7"]
    plain = tables(hicain.run(LOSSY, "--seed", 7, *sets("link.rate=50G")))
    # The page of a variant names it.
    plain.pop("report.html", None)
    assert {name: study.files()[f"slow/seed-7/{name}"] for name in plain} == plain


@pytest.mark.parametrize(
    "variants",
    [
        "{fast: null, slow: {link: {rate: 50Gbps}}}",
        "[{name: fast}, {name: slow, link.rate: 50Gbps}]",
        "[{name: fast}, {name: slow, set: {link.rate: 50Gbps}}]",
    ],
)
def test_ways_to_write_variants(hicain, variants):
    assert tables(hicain.run(INCAST + f"variants: {variants}\n")) == tables(hicain.run(TWO))


def test_a_variant_changes_only_the_keys_that_it_names(hicain):
    run = hicain.run("""
        topology: {star: {hosts: 4}}
        host: {cc: {algorithm: dcqcn, profile: paper}}
        jobs: [{name: j, ranks: h0..h3, collective: all_reduce, size: 4KB}]
        variants: {v: {jobs: {j: {algorithm: tree}}, host: {cc: {algorithm: hpcc}}}}
    """)
    (job,) = run.rows("v/jobs.csv")
    assert (job["algorithm"], job["bytes"]) == ("tree", "4000")


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("variant(fast).flow(burst).fct.p99 < variant(slow).flow(burst).fct.p99", 0),
        ("variant(slow).flow(burst).fct.p99 < variant(fast).flow(burst).fct.p99", 1),
        ("variant(slow).end < 2 * variant(fast).end", 0),
        ("variant(fast).end < 30us", 0),
        ("variant(slow).end < 30us", 1),
        ("end < 30us", 1),
    ],
)
def test_expectations_about_variants(hicain, line, status):
    path = hicain.write(expecting(line, scenario=TWO))
    assert hicain.run(path).status == status
    assert hicain("test", path).status == status


def test_statistics_over_seeds(hicain):
    drops = [hicain.run(LOSSY, "--seed", seed).summary["drops"] for seed in (1, 2, 3)]
    assert min(drops) < max(drops)
    lines = [f"{stat.__name__}(drops) == {stat(drops)}" for stat in (min, max, sum)]
    run = hicain.run(expecting(*lines, scenario=LOSSY + "seeds: 1..3\n"))
    assert [verdict["passed"] for verdict in run.summary["expectations"]] == [True] * 3


def test_an_unfinished_flow_in_one_run_fails_a_comparison(hicain):
    study = INCAST + "variants: {whole: {}, cut: {duration: 5us}}\n"
    line = "variant(cut).flow(burst).fct.max < variant(whole).flow(burst).fct.max"
    run = hicain.run(expecting(line, scenario=study))
    assert run.status == 1
    assert "in cut, burst (h1 to h0) has no fct" in run.stdout


def test_the_seed_option_picks_one_of_the_seeds(hicain):
    assert folders(hicain.run(INCAST + "seeds: 1..9\n", "--seed", 4)) == ["seed-4"]


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("variants: {a: {}, b: {link.rate: 5}}", [], "(in variant b)"),
        ("variants: {../a: {}}", [], "cannot name a variant's folder"),
        ("variants: {flows.csv: {}}", [], "is taken"),
        ("variants: [{name: a}, {name: a}]", [], "is taken"),
        ("variants: []", [], "write variants as"),
        ("variants: {a: {seeds: 1..2}}", [], "cannot change seeds"),
        ("variants: {a: {set: {expect: [drops > 0]}}}", [], "cannot change expect"),
        ("variants: {a: {link.rate: }}", [], "to remove"),
        ("seeds: [1, 1]", [], "distinct"),
        ("seeds: 1..2\nseed: 3", [], "seed does nothing beside seeds"),
        ("seeds: 1..2\nvariants: {a: {seed: 3}}", [], "seed does nothing beside seeds"),
        ("variants: {a: {link.rate: 1G}}", sets("link.rate=2G"), "every run sets this itself"),
        ("variants: {a: {seed: 3}}", ["--seed", "2"], "every run sets this itself"),
    ],
)
def test_every_run_is_checked_before_the_first(hicain, text, arguments, message):
    run = hicain.run(INCAST + text, *arguments)
    assert (run.status, run.stdout) == (2, "")
    assert message in run.stderr
    assert not run.folder.exists()
