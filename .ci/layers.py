#!/usr/bin/env python3
"""Fails if a file includes a header of a later folder, which rules out cycles between folders."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# A folder may include itself, its subfolders and the folders before it.
LAYERS = """
    topo/text topo/graph topo/generate topo/formats topo/routing topo/analysis
    models/core models/wire models/port models/switch models/cc models/transport models/nic
    models/workload models/infiniband models/rules models/live
    sim/document sim/import sim/scenario sim/network sim/engine sim/control sim/results
    sim/diagnose sim/report sim/study sim/live sim/web sim/cmd
""".split()


def layer_of(path: str) -> str:
    top, second, *rest = path.split("/")
    return f"{top}/{second}" if rest else f"{top}/graph"


def complaints() -> Iterator[str]:
    sources = (path for top in ("topo", "models", "sim") for path in (ROOT / top).rglob("*.[ch]"))
    for source in sorted(sources):
        name = str(source.relative_to(ROOT))
        if "node_modules" in source.parts:
            continue
        if layer_of(name) not in LAYERS:
            yield f"{name}: add its folder to LAYERS in .ci/layers.py"
            continue
        allowed = LAYERS[: LAYERS.index(layer_of(name)) + 1]
        for number, line in enumerate(source.read_text(encoding="utf-8").splitlines(), 1):
            header = re.match(r'\s*#\s*include\s+"([^"]*/[^"]*\.h)"', line)
            if header and layer_of(header[1]) not in allowed:
                yield f"{name}:{number}: includes {header[1]}, which is in a later folder"


def main() -> int:
    found = list(complaints())
    for complaint in found:
        print(complaint, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
