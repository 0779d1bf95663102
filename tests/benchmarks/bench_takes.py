"""The minute's shot of `bench_shot`, with ten minutes of takes."""

import os
import tempfile
import time
from itertools import count
from unittest.mock import patch

from gaitstudio.edits import paths
from gaitstudio.edits.takes import add_takes
from gaitstudio.folders import HOME_VARIABLE
from gaitstudio.model.clip import Clip
from gaitstudio.model.sampling import motion_curves
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.pipeline.stages import StageCache
from tests.benchmarks.bench_shot import minutes_long
from tests.benchmarks.measure import Row, best_of

SHORT_FRAMES = 150


def library(project, walk, minutes, frames):
    """Fresh clips of that length each, of a shot that has the same starts, stops and gaits."""
    motion = preview_walk(*minutes_long(minutes)).motion
    for first in range(0, len(motion) - 60, frames):
        part = motion.take(slice(first, first + frames))
        curves = motion_curves(project.rig.skeleton, part)
        project = project.with_clip(Clip(f"Take {first}", curves, part.frames[0], part.frames[-1], part.fps))
    return project, [name for name in project.clips if name.startswith("Take ")]


def indexing(project, walk, names):
    start = time.perf_counter()
    project = add_takes(project, walk, names)[0]
    return project, time.perf_counter() - start


def run():
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, {HOME_VARIABLE: home}):
        yield from rows()


def rows():
    shot, walk = minutes_long(1)
    for kind, frames in (("5 s captures", SHORT_FRAMES), ("one capture", 10**6)):
        small, large = (library(shot, walk, minutes, frames) for minutes in (1, 10))
        (_, one), (project, ten) = (indexing(each, walk, names) for each, names in (small, large))
        yield Row(f"Indexing ten minutes of takes, as {kind}", f"{ten:.1f} s, {ten / one:.1f} times one minute", "5 s")
        reopened, names = library(shot, walk, 10, frames)
        yield Row("The same index, in a project that is opened again", f"{indexing(reopened, walk, names)[1]:.1f} s")
        first = best_of(lambda project=project: preview_walk(project, walk), 1)
        again = best_of(lambda project=project: preview_walk(project, walk), 3)
        played = len(preview_walk(project, walk).takes.played)
        yield Row(f"A 60 s shot that plays {played} of them", f"{again:.2f} s; the first time {first:.2f} s", "1.5 s")

    cache, path = StageCache(), project.path("Path")
    preview_walk(project, walk, cache=cache)
    cache.hurried, speeds = True, count(1.0, 0.01)

    def drag():
        preview_walk(project.with_path(paths.set_points(path, [1], speed=next(speeds))), walk, cache=cache)

    yield Row("A drag of its path, which shows the cycles", f"{1000 * best_of(drag):.0f} ms", "as without takes")
