"""Reading and writing FBX."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from gaitstudio.curves.curve import dense_curve
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.formats.fbx import reader, writer
from gaitstudio.formats.types import ExportSettings, ReadOptions
from gaitstudio.jobs.samples import open_biped
from tests.benchmarks.measure import Row, best_of


def run() -> Iterator[Row]:
    project = open_biped()
    for count in (100, 10_000):
        yield from _both_ways(project, count)


def _both_ways(project, count):
    walk, frames = project.clip("Walk"), np.arange(float(count))
    curves = {name: dense_curve(frames, evaluate(curve, frames % walk.end)) for name, curve in walk.curves.items()}
    clips = [replace(walk, curves=curves, start=0, end=count - 1)]
    content = writer.write(project, clips, ExportSettings())
    size = f"{len(project.rig.skeleton)} joints x {count:,} frames, with skin"
    yield Row(f"Write FBX, {size}", f"{best_of(lambda: writer.write(project, clips, ExportSettings()), 3):.2f} s")
    yield Row(f"Read FBX, {size}", f"{best_of(lambda: reader.read(Path('walk.fbx'), content, ReadOptions()), 3):.2f} s")
