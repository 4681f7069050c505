"""What release 0.1.0 wrote, as kept in stored-0.1.0 without its pages. Never make it anew."""

import csv
import os
import shutil
from pathlib import Path

STORED = Path(__file__).with_name("stored-0.1.0")
SWEEP = ("sweep", "pair.yaml", "--vary", "host.cc=dcqcn,none", "--seeds", "1..2", "-o", "sweep")
WRITTEN_AT = 1_700_000_000


def unpack(folder):
    """Copies it all, as of one time: a checkout does not keep the files' times."""
    shutil.copytree(STORED, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o755 if path.is_dir() else 0o644)
        os.utime(path, (WRITTEN_AT, WRITTEN_AT))


def column(path, name):
    with path.open(encoding="utf-8", newline="") as file:
        return [row[name] for row in csv.DictReader(file)]
