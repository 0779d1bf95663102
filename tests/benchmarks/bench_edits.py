"""How long each kind of edit holds the window, with one actor and with twelve, GL aside.

A hold is the edit itself or one pass of the event loop, up to the repaint that shows its result. The figure is the
median over several edits of each one's longest hold, by the clock. In brackets is the CPU time of the window's thread,
which leaves out waiting for the interpreter's lock, and is the one to read on a busy machine.
"""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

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
from gaitstudio.edits.layer_times import retime_layer
from gaitstudio.edits.set_objects import place_object
from gaitstudio.folders import HOME_VARIABLE
from gaitstudio.model.references import Kind
from gaitstudio.ui.theme import apply_theme
from tests.benchmarks.bench_viewport import close, window_without_gl
from tests.benchmarks.measure import NO_DISPLAY, Row, has_display
from tests.support.house import ON_SHELF, carrying
from tests.support.shots import WALK, one_cycle
from tests.support.takes import take

CARRY = "Carry Box"
REPEATS, QUIET_MILLISECONDS = 6, 130  # the wait outlasts the timers of the panels that refresh late


def scene(actors):
    """The first carries a box up a house's stairs, under two cameras. The others walk past it for 20 s."""
    project, look = layers.add_look_at(carrying().with_clip(take("Start")), WALK, (3.0, 0.0, 1.5), 10, 60)
    lead = project.active
    for at in range(1, actors):
        project = add_actor(project, one_cycle((4 + 2 * at, 12), (5 + 2 * at, 0), (4 + 2 * at, -12)), f"Extra {at}")[0]
    project = gaitstudio.camera(project.as_actor(lead), "Wide", position=(0, -9, 2), look_at=(0, 0, 1), frame=0)
    project = gaitstudio.camera(project, "Close", position=(3, 5, 1.5), follows=lead, aims_at=lead)
    return gaitstudio.cut(project, "Close", 60), look


class Case(NamedTuple):
    title: str
    panel: str
    step: Callable[[int], object]  # the edit, by its number
    prepare: Callable[[], object] = lambda: None


def editing(controller, change):
    return lambda n: controller.edit("Edit", lambda project: change(project, n))


def key_cases(controller):
    channel, cycle = f"{controller.preview.feet[0]}.location.y", controller.walk.clip
    open_cycle, kinds = partial(controller.edit_curves_of, cycle), (KeyType.KEYFRAME, KeyType.JITTER)
    keys = {channel: controller.project.clip(cycle).curves[channel].ids[2:3]}

    def retype(n):
        controller.edit_clip("Edit", lambda clip: set_key_type(clip, keys, kinds[n % 2]))

    def move(_):
        controller.edit_clip("Edit", lambda clip: transform_keys(clip, keys, value_offset=0.001)[0])

    yield Case("Retype a key", "Unpack", retype, open_cycle)
    yield Case("Move a key", "Key", move, open_cycle)
    yield Case("Scrub a cycle", "Unpack", lambda n: controller.scrub(2.0 + n), open_cycle)
    yield Case("Open a cycle, and leave it", "Unpack", lambda n: controller.edit_curves_of(None if n % 2 else cycle))


def path_cases(controller):
    def moved(project, n):
        path = project.path(controller.walk.path)
        return project.with_path(paths.place_points(path, [0], np.array([[0.01 * n + 0.01, 1, 0]])))

    def drag(n):
        (controller.gesture or controller.begin("Drag")).update(lambda project: moved(project, n))

    def landing(project, n):
        plants = controller.preview.footprints
        return footprints.move_plant_edge(project, WALK, plants, 4, 0, plants[4].start + (-1) ** n)

    move = editing(controller, moved)
    yield Case("Scrub the shot", "Unpack", lambda n: controller.scrub(20.0 + 9 * n))
    yield Case("Move a waypoint", "Path", move)
    yield Case("Undo and redo that", "History", lambda n: controller.go_to_step(n % 2), partial(move, 0))
    yield Case("Drag a waypoint", "Path", drag)
    yield Case("Move a landing", "Unpack", editing(controller, landing))
    yield Case("Lock a stretch, and unlock it", "Path", lambda _: controller.run("path.lock"))


def layer_cases(controller, look):
    def weigh(project, n):
        return layers.set_layer(project, WALK, look, weight=0.9 - n / 20)

    def retime(project, n):
        return retime_layer(project, WALK, look, controller.preview.path, 11.0 + n, 60.0)

    def elbow(project, n):
        return hands.set_hold(project, WALK, CARRY, elbow=0.1 + n / 20)

    def put(project, n):
        return hands.move_place(project, WALK, CARRY, np.add(ON_SHELF, 0.002 + n / 500))

    def take_hold(project, n):
        first = controller.preview.hand_spans[0].first
        return hands.retime_hold(project, WALK, CARRY, controller.preview.path, first + (-1) ** n, None)

    for title, change, layer in (
        ("Weigh a layer", weigh, look),
        ("Retime a layer", retime, look),
        ("Turn a hand's elbow", elbow, CARRY),
        ("Retime a hold", take_hold, CARRY),
        ("Put a prop elsewhere", put, CARRY),
    ):
        yield Case(title, "Layers", editing(controller, change), partial(controller.set_session, layer=layer))


def pose_cases(controller, poser):
    def grab():
        controller.select(targets=frozenset({controller.preview.feet[0]}))
        poser.begin("Move")

    def lift(n):
        poser.update(shift=np.array([0, 0, 0.01 + n / 100]))

    def pose():
        grab()
        lift(0)
        poser.commit()

    yield Case("Drag a foot", "Layers", lift, grab)
    yield Case("Pose a foot, and key it", "Layers", lambda n: poser.insert_keys() if n % 2 else pose())


def scene_cases(controller):
    lead, terrain, edit = controller.project.active, controller.walk.terrain, partial(editing, controller)

    def move_table(project, _):
        location = np.add(project.terrain(terrain).object("Table").location, (0.002, 0, 0))
        return place_object(project, terrain, "Table", location=tuple(location))

    def toggle_take(project, n):
        return takes.remove_take(project, WALK, "Start") if n % 2 else takes.add_takes(project, WALK, ["Start"])[0]

    def key_lens(project, n):
        return cameras.set_values(project, "Wide", {cameras.LENS: 30.0 + n}, 10.0 * n, key=True)

    def duplicate(n):
        (items.delete if n % 2 else items.duplicate)(controller, Kind.ACTOR, controller.project.active)

    choose_table = partial(set_objects.choose, controller, terrain, ["Table"])
    yield Case("Move a set's object", "Terrain", edit(move_table), choose_table)
    yield Case("Add a take, and remove it", "Gaits", edit(toggle_take))
    yield Case("Key a camera", "Camera", edit(key_lens), partial(items.pick, controller, Kind.CAMERA, "Wide"))
    yield Case("Move a cut", "Scene", edit(lambda project, n: cameras.move_cut(project, 1, 61.0 + n)))
    yield Case("Scale an actor", "Scene", edit(lambda project, n: set_actor(project, lead, scale=1.01 + n / 100)))
    yield Case("Duplicate an actor, and delete him", "Scene", duplicate)
    yield Case("Change the active actor", "Unpack", lambda n: controller.run(("actor.next", "actor.previous")[n % 2]))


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
    while quiet.isActive() or controller.busy:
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
    cases = [*key_cases(controller), *path_cases(controller), *layer_cases(controller, look)]
    cases += [*pose_cases(controller, view.poser), *scene_cases(controller)]
    for case in filter(lambda case: wanted(case.title), cases):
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
