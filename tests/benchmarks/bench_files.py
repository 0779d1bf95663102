"""Starting up, opening and saving."""

import os
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gaitstudio.formats.project_file import load_project, save_project
from gaitstudio.jobs.export import render
from gaitstudio.jobs.opening import import_file, open_file
from tests.benchmarks.measure import Row, best_of
from tests.support.sample_files import BVH, put

JOINTS = 31


def capture(frames):
    """The small biped with a tail that brings it to 31 joints, all of them moving."""
    extra = JOINTS - 7
    tail = "".join(f"JOINT Tail{n}\n{{\nOFFSET 0 3 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n" for n in range(extra))
    head = BVH.partition("}\nMOTION")[0] + tail + "}\n" * (extra + 1)
    chance = np.random.default_rng(0)
    values = 10 * np.sin(np.arange(frames)[:, None] / 20 + chance.uniform(0, 6, 3 + 3 * JOINTS))
    values[:, 1] += 95
    rows = "\n".join(" ".join(f"{value:.4f}" for value in row) for row in values.tolist())
    return f"{head}MOTION\nFrames: {frames}\nFrame Time: 0.0083333\n{rows}\n"


def python(folder, *words):
    """With compiled modules kept, as they are in an installed copy."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "compiled")}
    return best_of(
        lambda: subprocess.run([sys.executable, *words], check=True, capture_output=True, env=environment), 9
    )


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small, short, long = (put(folder, f"{n}.bvh", capture(n)) for n in (100, 1000, 10_000))
        numpy, info = python(folder, "-c", "import numpy"), python(folder, "-m", "gaitstudio", "info", small)
        yield Row("`gaitstudio info`, 100 frames", f"{info:.2f} s, {info / numpy:.1f} x `import numpy`", "2 x")
        reading, tenth = best_of(lambda: import_file(long)), best_of(lambda: import_file(short))
        yield Row("read a BVH of 31 joints x 10,000 frames", f"{reading:.2f} s", "0.2 s")
        yield Row("  against a tenth of the frames", f"{reading / tenth:.1f} x", "10 x")
        tracemalloc.start()
        project = open_file(long).project
        yield Row("  peak memory allocated", f"{tracemalloc.get_traced_memory()[1] / 2**20:.0f} MB", "300 MB")
        tracemalloc.stop()
        for suffix in ("glb", "bvh", "csv"):
            seconds = best_of(lambda suffix=suffix: render(project, list(project.clips.values()), f"a.{suffix}"), 2)
            yield Row(f"  write it as {suffix.upper()}", f"{seconds:.2f} s")
        saving = best_of(lambda: save_project(project, folder / "a.gait"), 3)
        yield Row(
            "  save and load it", f"{saving:.2f} s and {best_of(lambda: load_project(folder / 'a.gait'), 3):.2f} s"
        )
