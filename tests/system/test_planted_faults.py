"""The first finding names a fault that was planted at random, and the healthy twin does not."""

from collections import Counter

import pytest
from planted_faults import CASES, try_fault


def assert_faults_are_named(hicain, seeds):
    costly, named = Counter(), Counter()
    missed = []
    for fabric, kind in CASES:
        for seed in seeds:
            trial = try_fault(hicain, fabric, kind, seed)
            assert not trial.twin_names_it, trial.scenario
            costly[kind] += trial.is_costly
            named[kind] += trial.is_costly and trial.is_named
            if trial.is_costly and not trial.is_named:
                missed.append((trial.scenario, trial.first))
    for kind in costly:
        print(f"{kind}: {named[kind]} of {costly[kind]}")
    print(f"all: {named.total()} of {costly.total()}, in {len(CASES) * len(seeds)} pairs")
    assert all(named[kind] > 0 for kind in costly)
    assert named.total() >= 0.95 * costly.total(), missed


def test_a_few_faults_of_each_kind(hicain):
    assert_faults_are_named(hicain, range(5))


@pytest.mark.long
def test_many_faults_of_each_kind(hicain):
    assert_faults_are_named(hicain, range(1000, 1100))
