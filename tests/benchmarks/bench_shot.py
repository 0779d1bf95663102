"""A minute's shot of a 65-joint biped with an idle and three cycles, on terrain."""

import time
from dataclasses import replace
from itertools import count

import numpy as np

from gaitstudio.controller.controller import Controller
from gaitstudio.edits import footprints, layers, paths
from gaitstudio.edits.gaits import add_gait, set_idle
from gaitstudio.edits.terrains import BuiltIn, lay_terrain
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.follow_through import FULL_FOLLOW_THROUGH
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.pipeline.run import preview_walk
from tests.benchmarks.bench_unpack import with_fingers
from tests.benchmarks.measure import Row, best_of, has_display, tenfold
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
    if has_display():
        yield from holds(waving, walk, reweigh)


def holds(project, walk, reweigh):
    """The longest that the window's thread is busy between events: with the edit, its result, or a repaint."""
    from PySide6.QtWidgets import QApplication

    from gaitstudio.ui.main_window import MainWindow
    from gaitstudio.ui.runtime import finish_startup

    app, controller = QApplication.instance() or QApplication([]), Controller(project)
    window = MainWindow(controller)
    window.show()
    finish_startup()
    window.viewport.hide()  # GL is in software here
    plants = controller.current_preview().footprints
    arrivals, landings = (20 + step / 30 for step in count()), (plants[40].start + 1 + step % 2 for step in count())
    edits = {
        "a layer's weight": reweigh,
        "a waypoint's frame": paths.on_path("Path", lambda path: paths.set_arrival(path, 8, next(arrivals))),
        "a landing": lambda _: footprints.move_plant_edge(project, walk, plants, 40, 0, next(landings)),
    }

    def hold(edit):
        steps = lambda: controller.edit("Edit", edit), app.processEvents, controller.wait, app.processEvents
        return np.diff([time.thread_time(), *((step(), time.thread_time())[1] for step in steps)]).max()

    for name, edit in edits.items():
        median = np.median([hold(edit) for _ in range(9)])
        yield Row(f"The window is held by changing {name}", f"{1000 * median:.1f} ms", "under 16 ms")
    window.shut_down()
