"""Several actors on one clock."""

import itertools
from functools import partial

import numpy as np

from gaitstudio.pipeline.scene import SceneCache, solve_scene
from tests.benchmarks.measure import Row, best_of, tenfold
from tests.support.scenes import path_of, scene_of

SPEED = 1.2


def street(count, seconds):
    """Pairs who meet head on, 3 m from the next pair, so that any number of them is as dense."""
    half = SPEED * seconds / 2
    ends = [[(3.0 * (at // 2), way * half) for way in ((1, -1), (-1, 1))[at % 2]] for at in range(count)]
    return scene_of(**{f"Actor_{at}": points for at, points in enumerate(ends)})


def ring(count, seconds):
    """Everyone meets in the middle."""
    starts = SPEED * seconds / 2 * np.exp(2j * np.pi * np.arange(count) / count)
    return scene_of(**{f"Actor_{at}": [(z.real, z.imag), (-z.real, -z.imag)] for at, z in enumerate(starts.tolist())})


def run():
    one = best_of(partial(solve_scene, ring(1, 60)), 9)
    for title, crowd in ("meet in pairs", street), ("all meet on one spot", ring):
        twelve = best_of(partial(solve_scene, crowd(12, 60)), 3)
        yield Row(f"12 actors who {title}, 60 s", f"{twelve:.2f} s, {twelve / one:.1f} times one", "at most 15")
    yield tenfold("120 actors against 12, 10 s", *(partial(solve_scene, street(n, 10)) for n in (12, 120)), repeats=1)
    project, cache, ends = ring(12, 60), SceneCache(), itertools.count(1)
    solve_scene(project, cache=cache)

    def edit():
        solve_scene(project.with_path(path_of("Actor_0", [(99, 0), (99 + next(ends) / 10, 60 * SPEED)])), cache=cache)

    yield Row("an edit to one of 12 who meets nobody, 60 s", f"{best_of(edit) * 1000:.0f} ms")
