"""Prints the benchmarks as a table: `python -m tests.benchmarks [AREA...]`. They gate nothing.

Without a display it starts Xvfb. Blender is the one that `python tests/interop/install_tools.py` installs.
"""

import importlib
import os
import shutil
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

from tests.benchmarks.measure import has_display

AREAS = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))


def main(areas):
    if areas[:1] == ["--here"]:
        for row in importlib.import_module(f"tests.benchmarks.bench_{areas[1]}").run():
            print(f"| {row.work} | {row.result} | {row.target} |", flush=True)
        return 0
    if not set(areas) <= set(AREAS):
        print(f"{__doc__}\nThe areas are {', '.join(AREAS)}.", file=sys.stderr)
        return 2
    print("| Work | Result | Target |\n|---|---|---|", flush=True)
    with display():
        return max(run_area(area) for area in areas or AREAS)


def display():
    if has_display() or not shutil.which("Xvfb"):
        return nullcontext()
    from pyvirtualdisplay import Display

    return Display(size=(1920, 1080), color_depth=24)


def run_area(area):
    """In a process of its own, so that one area's memory and caches do not colour the next."""
    environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}  # as the program sets it
    failed = subprocess.call([sys.executable, "-m", "tests.benchmarks", "--here", area], env=environment) != 0
    if failed:
        print(f"| {area} | failed: see the error above | |", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
