"""Prints the benchmarks as a table: `python -m tests.benchmarks [AREA...]`. They gate nothing."""

import importlib
import subprocess
import sys
from pathlib import Path


def main(areas):
    if areas[:1] == ["--here"]:
        for row in importlib.import_module(f"tests.benchmarks.bench_{areas[1]}").run():
            print(f"| {row.work} | {row.result} | {row.target} |", flush=True)
        return 0
    areas = areas or sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    print("| Work | Result | Target |\n|---|---|---|", flush=True)
    # A process for each area, so that one's memory and caches do not colour the next.
    return max(subprocess.call([sys.executable, "-m", "tests.benchmarks", "--here", area]) for area in areas)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
