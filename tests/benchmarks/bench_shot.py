"""A minute's shot of a 65-joint biped with an idle and three cycles, on terrain."""

from dataclasses import replace
from itertools import count

import numpy as np

from gaitstudio.controller.controller import Controller
from gaitstudio.edits import layers
from gaitstudio.edits.gaits import add_gait, set_idle
from gaitstudio.edits.terrains import BuiltIn, lay_terrain
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.follow_through import FULL_FOLLOW_THROUGH
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.pipeline.run import preview_walk
from tests.benchmarks.bench_unpack import with_fingers
from tests.benchmarks.measure import Row, best_of, tenfold
from tests.support.small_projects import with_gestures

SPEEDS = (1.3, 1.3, 2.4, 3.4, 3.4, 2.4, 1.3, 1.3)


def minutes_long(minutes):
    project = with_gestures(with_fingers(open_biped()))
    run = project.clip("Run")
    project = project.with_clip(replace(run, name="Jog", fps=run.fps * 3 / 4))
    points = [
        Waypoint((2 * np.sin(at * 0.9), -4.6 * at, 0.0), SPEEDS[at % 8], 1.0 * (at % 8 == 0))
        for at in range(24 * minutes)
    ]
    points[-1] = replace(points[-1], arrival=60.0 * minutes - 1, pause=1.0)
    project, walk = add_unpack_walk(project.with_path(RootPath("Path", tuple(points))), "Walk", "Path")
    project = set_idle(add_gait(add_gait(project, walk, "Run")[0], walk, "Jog")[0], walk, "Idle")
    project = project.with_walk(replace(project.walk(walk), follow_through=FULL_FOLLOW_THROUGH))
    return lay_terrain(project, walk, BuiltIn.BUMPS), walk


def run():
    (short, walk), (long, _) = minutes_long(1), minutes_long(10)
    full = best_of(lambda: preview_walk(short, walk), 9)
    yield Row("A 60 s shot on terrain", f"{1000 * full:.0f} ms, {60 / full:.0f} times real time", "300 times")
    light = short.with_walk(replace(short.walk(walk), follow_through=replace(FULL_FOLLOW_THROUGH, weight=0.0)))
    yield Row("Weight adds to it", f"{full / best_of(lambda: preview_walk(light, walk), 9) - 1:.0%}", "a quarter")
    yield tenfold("A shot ten times as long", lambda: preview_walk(short, walk), lambda: preview_walk(long, walk))

    waving, wave = layers.add_overlay(short, walk, "Wave", 300, 420)
    controller, weights = Controller(waving), (0.99**step for step in count(1))
    controller.wait()

    def reweigh(project):
        return layers.set_layer(project, walk, wave, weight=next(weights))

    seconds = best_of(lambda: (controller.edit("Weight", reweigh), controller.wait()), 9)
    yield Row("A layer edit in it", f"{1000 * seconds:.0f} ms, {seconds / full:.2f} of a full solve", "a third")
