"""The linter's check that folders include each other in one direction only."""

import subprocess
import sys

import pytest


@pytest.fixture
def check_layers(source_root, tmp_path):
    """Takes the header that each file includes, and gives the exit status and the complaints."""

    def check(includes):
        for source, header in includes.items():
            (tmp_path / source).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / source).write_text(f'#pragma once\n#include "{header}"\n')
        command = [sys.executable, source_root / ".ci/layers.py", tmp_path]
        process = subprocess.run(command, capture_output=True, text=True, check=False)
        return process.returncode, process.stderr

    return check


def test_includes_of_earlier_layers_and_of_subfolders_pass(check_layers):
    includes = {"sim/cmd/a.c": "topo/b.h", "topo/b.h": "topo/text/c.h"}
    assert check_layers(includes | {"sim/web/d.c": "sim/web/ui/e.h"}) == (0, "")


def test_a_cycle_of_layers_fails(check_layers):
    includes = {"models/core/a.c": "models/nic/b.h", "models/nic/b.h": "models/core/a.h"}
    complaint = "models/core/a.c:2: includes models/nic/b.h, which is in a later layer\n"
    assert check_layers(includes) == (1, complaint)


def test_a_cycle_of_subfolders_fails_with_each_of_its_steps(check_layers):
    includes = {
        "sim/study/a.c": "sim/study/diff/b.h",
        "sim/study/diff/b.c": "sim/study/sweep/c.h",
        "sim/study/sweep/c.c": "sim/study/a.h",
    }
    status, complaints = check_layers(includes)
    assert (status, complaints.count("a cycle of folders")) == (1, 1)
    for source, header in includes.items():
        assert f"{source}:2: includes {header}" in complaints


def test_a_folder_with_no_place_in_the_order_fails(check_layers):
    status, complaints = check_layers({"sim/new/a.c": "topo/b.h"})
    assert (status, "add its folder to LAYERS" in complaints) == (1, True)


@pytest.mark.parametrize(("name", "status"), [("node_rows.c", 0), ("tables.c", 1)])
def test_only_the_collectors_of_rows_read_nodes(check_layers, tmp_path, name, status):
    (tmp_path / "sim/results").mkdir(parents=True)
    (tmp_path / "sim/results" / name).write_text("Port *port = network_port(network, id);\n")
    found, complaints = check_layers({})
    assert (found, complaints.count("reads live state")) == (status, status)
