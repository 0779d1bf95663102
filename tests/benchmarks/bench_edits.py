"""How long each kind of edit holds the window, with one actor and with twelve, GL aside.

A hold is the edit itself or one pass of the event loop, up to the repaint that shows its result. The figure is the
median over several edits of each one's longest hold, by the clock. In brackets is the CPU time of the window's thread,
which leaves out waiting for the interpreter's lock, and is the one to read on a busy machine.
"""

import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QWidget

import gaitstudio
from gaitstudio.controller import items, set_objects
from gaitstudio.curves.curve import KeyType
from gaitstudio.edits import cameras, footprints, hands, layers, paths, takes
from gaitstudio.edits.actors import add_actor, set_actor
from gaitstudio.edits.key_moves import transform_keys
from gaitstudio.edits.keys import set_key_type
from gaitstudio.edits.set_objects import place_object
from gaitstudio.folders import HOME_VARIABLE
from gaitstudio.model.references import Kind
from gaitstudio.ui.theme import apply_theme
from tests.benchmarks.bench_viewport import close, window_without_gl
from tests.benchmarks.measure import NO_DISPLAY, Row, has_display
from tests.support.house import ON_SHELF, carrying
from tests.support.shots import WALK, one_cycle
from tests.support.takes import take

REPEATS, QUIET_MILLISECONDS = 6, 130  # the wait outlasts the timers of the panels that refresh late


def scene(actors):
    """The first carries a box up a house's stairs, under two cameras. The others walk past it for 20 s."""
    project, wave = layers.add_look_at(carrying().with_clip(take("Start")), WALK, (3.0, 0.0, 1.5), 10, 60)
    lead = project.active
    for at in range(1, actors):
        project = add_actor(project, one_cycle((4 + 2 * at, 12), (5 + 2 * at, 0), (4 + 2 * at, -12)), f"Extra {at}")[0]
    project = gaitstudio.camera(project.as_actor(lead), "Wide", position=(0, -9, 2), look_at=(0, 0, 1), frame=0)
    project = gaitstudio.camera(project, "Close", position=(3, 5, 1.5), follows=lead, aims_at=lead)
    return gaitstudio.cut(project, "Close", 60), wave


@dataclass(frozen=True)
class Case:
    title: str
    panel: str
    step: Callable[[int], object]  # the edit, by its number
    prepare: Callable[[], object] = lambda: None


def cases(controller, look):
    lead, walk, edit = controller.project.active, controller.walk, partial(controller.edit, "Edit")
    channel = f"{controller.preview.feet[0]}.location.y"

    def on_keys(change):
        def step(n):
            curve = controller.clip.curves[channel]
            controller.edit_clip("Edit", lambda clip: change(clip, {channel: curve.ids[2:3]}, n))

        return step

    def each(change):
        return lambda n: edit(lambda project: change(project, n))

    def moved_point(n):
        return paths.on_path(walk.path, lambda path: paths.place_points(path, [0], np.array([[0.01 * n + 0.01, 1, 0]])))

    def drag(n):
        gesture = controller.gesture or controller.begin("Drag")
        gesture.update(moved_point(n))

    def landing(project, n):
        plants = controller.preview.footprints
        return footprints.move_plant_edge(project, WALK, plants, 4, 0, plants[4].start + (-1) ** n)

    def toggle_take(project, n):
        return takes.remove_take(project, WALK, "Start") if n % 2 else takes.add_takes(project, WALK, ["Start"])[0]

    def duplicate(n):
        (items.delete if n % 2 else items.duplicate)(controller, Kind.ACTOR, controller.project.active)

    cycle, kinds = partial(controller.edit_curves_of, walk.clip), (KeyType.KEYFRAME, KeyType.JITTER)
    retype = on_keys(lambda clip, keys, n: set_key_type(clip, keys, kinds[n % 2]))
    move_key = on_keys(lambda clip, keys, n: transform_keys(clip, keys, value_offset=0.001)[0])
    yield Case("Retype a key", "Unpack", retype, cycle)
    yield Case("Move a key", "Key", move_key, cycle)
    yield Case("Scrub a cycle", "Unpack", lambda n: controller.scrub(2.0 + n), cycle)
    yield Case(
        "Go from the shot to its cycle and back",
        "Unpack",
        lambda n: controller.edit_curves_of(None) if n % 2 else cycle(),
    )
    yield Case("Scrub the shot", "Unpack", lambda n: controller.scrub(20.0 + 9 * n))
    yield Case("Move a waypoint", "Path", lambda n: edit(moved_point(n)))
    yield Case(
        "Undo and redo that",
        "History",
        lambda n: controller.redo() if n % 2 else controller.undo(),
        lambda: edit(moved_point(9)),
    )
    yield Case("Drag a waypoint", "Path", drag)
    yield Case("Move a landing", "Unpack", each(landing))
    yield Case(
        "Weigh a layer",
        "Layers",
        each(lambda project, n: layers.set_layer(project, WALK, look, weight=0.9 - n / 20)),
        partial(controller.set_session, layer=look),
    )
    yield Case(
        "Turn a hand's elbow",
        "Layers",
        each(lambda project, n: hands.set_hold(project, WALK, "Carry Box", elbow=0.1 + n / 20)),
        partial(controller.set_session, layer="Carry Box"),
    )
    yield Case(
        "Put a prop elsewhere",
        "Layers",
        each(lambda project, n: hands.move_place(project, WALK, "Carry Box", np.add(ON_SHELF, 0.002 + n / 500))),
        partial(controller.set_session, layer="Carry Box"),
    )
    yield Case(
        "Move a set's object",
        "Terrain",
        each(
            lambda project, n: place_object(
                project,
                walk.terrain,
                "Table",
                location=tuple(np.add(project.terrain(walk.terrain).object("Table").location, (0.002, 0, 0))),
            )
        ),
        partial(set_objects.choose, controller, walk.terrain, ["Table"]),
    )
    yield Case("Add and remove a take", "Gaits", each(toggle_take))
    yield Case(
        "Key a camera",
        "Camera",
        each(lambda project, n: cameras.set_values(project, "Wide", {cameras.LENS: 30.0 + n}, 10.0 * n, key=True)),
        partial(items.pick, controller, Kind.CAMERA, "Wide"),
    )
    yield Case(
        "Move a cut", "Scene", each(lambda project, n: cameras.move_cut(project, len(project.scene.cuts) - 1, 61.0 + n))
    )
    yield Case("Scale an actor", "Scene", each(lambda project, n: set_actor(project, lead, scale=1.01 + n / 100)))
    yield Case("Duplicate and delete an actor", "Scene", duplicate)
    yield Case(
        "Make another actor active", "Unpack", lambda n: controller.run("actor.previous" if n % 2 else "actor.next")
    )


class Canvas(QWidget):
    """In the place of the one that draws with GL. It puts the picture together, and poses every actor."""

    def paintEvent(self, event):
        moment = self.parent().picture().moment
        self.posed = [moment.cut, *(each.hull for each in (moment, *moment.others))]

    def redraw(self):
        self.update()


def longest_hold(controller, step):
    """Seconds by the clock, and of the thread's own."""
    holds, quiet = [], QTimer(singleShot=True, interval=QUIET_MILLISECONDS)

    def timed(work):
        start = time.perf_counter(), time.thread_time()
        work()
        holds.append(np.subtract((time.perf_counter(), time.thread_time()), start))

    timed(step)
    quiet.start()
    while quiet.isActive():
        if controller.busy:
            quiet.start()
        timed(partial(QApplication.processEvents, QEventLoop.ProcessEventsFlag.AllEvents))
        time.sleep(0.002)
    return np.max(holds, axis=0)


def holds(actors, wanted=lambda title: True):
    project, look = scene(actors)
    window = window_without_gl(project)
    controller, view = window.controller, window.viewport
    view.pane.canvas = Canvas(view)
    view.pane.canvas.setGeometry(view.rect())
    view.pane.canvas.show()
    for case in filter(lambda case: wanted(case.title), list(cases(controller, look))):
        longest_hold(controller, lambda case=case: (case.prepare(), window.show_panel(case.panel)))
        yield (
            case.title,
            1000 * np.median([longest_hold(controller, partial(case.step, n)) for n in range(REPEATS)], axis=0),
        )
        controller.go_to_step(0)
        controller.activate(project.active)
        controller.set_session(clip=None, layer=None)
        controller.wait()
    close(window)


def run():
    if not has_display():
        yield Row("How long an edit holds the window", NO_DISPLAY)
        return
    with tempfile.TemporaryDirectory() as home:
        os.environ[HOME_VARIABLE] = home
        apply_theme(QApplication([]))
        for (title, one), (_, twelve) in zip(list(holds(1)), holds(12), strict=True):
            yield Row(title, "one actor {:.0f} ms ({:.0f}); twelve {:.0f} ms ({:.0f})".format(*one, *twelve), "16 ms")
