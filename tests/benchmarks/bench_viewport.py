"""Playback and dragging in the real window, with all panels live.

An empty viewport is the same window with an empty project. Both are painted as fast as they can be.
"Our own Python" is the window's thread inside the playhead's listeners and all paint handlers, without the draw calls.
Edits are timed twice. To leave GL painting aside the window is made without a canvas (with one, even hidden, Qt puts
the whole window through GL), and the picture for the canvas is still put together. They are also timed as seen.
"""

import os
import tempfile
import time
from dataclasses import replace
from functools import partial, wraps
from unittest import mock

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.curves.curve import KeyType
from gaitstudio.edits import paths
from gaitstudio.edits.keys import set_key_type
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.folders import HOME_VARIABLE
from gaitstudio.jobs.samples import open_biped
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.ui.main_window import MainWindow
from gaitstudio.ui.runtime import finish_startup
from gaitstudio.ui.theme import apply_theme
from gaitstudio.ui.viewport.canvas import ViewportCanvas
from gaitstudio.ui.viewport.gl.objects import Vertices
from gaitstudio.ui.viewport.view import prepare_gl
from tests.benchmarks.bench_scene import ring
from tests.benchmarks.measure import NO_DISPLAY, Row, has_display
from tests.support.house import carrying
from tests.support.viewing import pixel_of

TRIANGLES, FRAMES = 10_000, 1_000
WINDOW = (1600, 940)
SECONDS, ROUNDS, EDITS = 1.0, 3, 21


def finer(skin, count):
    """Triangles are cut in three round a new vertex until there are that many."""
    while (wanted := min((count - len(skin.triangles)) // 2, len(skin.triangles))) > 0:
        cut, new = skin.triangles[:wanted], len(skin.vertices) + np.arange(wanted)
        thirds = [np.column_stack([cut[:, side], cut[:, (side + 1) % 3], new]) for side in range(3)]
        added = {name: getattr(skin, name)[cut[:, 0]] for name in ("normals", "colours", "slots", "weights", "uvs")}
        added["vertices"] = skin.vertices[cut].mean(axis=1)
        columns = {name: np.vstack([getattr(skin, name), rows]) for name, rows in added.items()}
        skin = replace(skin, triangles=np.vstack([skin.triangles[wanted:], *thirds]), parts=(), **columns)
    return skin


def long_walk():
    project = open_biped()
    project = project.with_character(rig=replace(project.rig, skin=finer(project.rig.skin, TRIANGLES)))
    project, name = add_unpack_walk(project, "Walk")
    path, stretch = project.path(project.walk(name).path), FRAMES / len(preview_walk(project, name).motion)
    return project.with_path(paths.place_points(path, range(len(path.points)), paths.positions_of(path) * stretch))


def window_on(project):
    window = MainWindow(Controller(project))
    window.controller.wait()
    window.resize(*WINDOW)
    window.show()
    QTest.qWaitForWindowExposed(window)
    QTest.qWait(100)
    finish_startup()
    return window


def window_without_gl(project):
    with mock.patch("gaitstudio.ui.viewport.view.has_opengl", return_value=False):
        window = window_on(project)
    window.viewport._break("")  # no longer broken, so that its tools take the mouse
    return window


def close(window):
    window.shut_down()
    window.hide()


def frame_rate(window, step):
    """The best of several rounds, and how many frames there were in all."""
    frames, best = [], 0.0
    window.viewport.canvas.frameSwapped.connect(lambda: frames.append(1))
    for _ in range(ROUNDS):
        start, before = time.perf_counter(), len(frames)
        while time.perf_counter() - start < SECONDS:
            step()
            QApplication.processEvents()
        best = max(best, (len(frames) - before) / (time.perf_counter() - start))
    return best, len(frames)


def own_python(project, classes):
    """Seconds for each frame. Qt looks a handler up once for each widget, so this needs a window of its own."""
    spent = []

    def timed(method):
        @wraps(method)
        def call(*arguments):
            start = time.thread_time()
            method(*arguments)
            spent.append(time.thread_time() - start)

        return call

    handlers = [(kind, "paintEvent") for kind in classes if "paintEvent" in vars(kind)]
    patches = [mock.patch.object(Vertices, name, lambda *_: None) for name in ("draw", "draw_quad", "draw_triangles")]
    for kind, name in [*handlers, (ViewportCanvas, "paintGL"), (Controller, "tick")]:
        patches.append(mock.patch.object(kind, name, timed(getattr(kind, name))))
    for patch in patches:
        patch.start()
    window = window_on(project)
    window.controller.play()
    spent.clear()
    frames = frame_rate(window, window.controller.tick)[1]
    close(window)
    mock.patch.stopall()
    return sum(spent) / frames


def seconds_to_picture(window, edit):
    controller, loop, start = window.controller, QEventLoop(), time.perf_counter()
    controller.preview_changed.connect(loop.quit)
    edit()
    while controller.busy:
        loop.exec()
    if canvas := window.viewport.canvas:
        canvas.repaint()
    else:
        window.viewport.picture()
    seconds = time.perf_counter() - start
    controller.preview_changed.disconnect(loop.quit)
    QTimer.singleShot(30, loop.quit)  # for the panels that repaint after it
    loop.exec()
    return seconds


def edit_times(window, edit):
    """The median time from an edit to the picture of its walk, and the median of the longest holds on the way.

    The holds are found in a second pass, because the heartbeat that finds them takes the interpreter from the worker.
    """
    waits = [seconds_to_picture(window, partial(edit, index)) for index in range(EDITS)]
    heartbeat, ticks, holds = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer), [], []
    heartbeat.timeout.connect(lambda: ticks.append(time.perf_counter()))
    heartbeat.start()
    for index in range(EDITS, 2 * EDITS):
        ticks[:] = [time.perf_counter()]
        seconds_to_picture(window, partial(edit, index))
        holds.append(np.diff(ticks).max())
    heartbeat.stop()
    wait, hold, worst = 1000 * np.array([np.median(waits), np.median(holds), max(holds)])
    return f"{wait:.0f} ms; window held {hold:.0f} ms (worst {worst:.0f})"


def editing(window, aside, target=""):
    controller, view, handle = window.controller, window.viewport, window.windowHandle()
    controller.pause()
    controller.run("view.frame_path")
    view.picture()
    start = view.mapTo(window, pixel_of(view, paths.positions_of(view.path_tool.path)[2]))
    QTest.mousePress(handle, Qt.MouseButton.LeftButton, pos=start)
    dragged = edit_times(window, lambda index: QTest.mouseMove(handle, start + QPoint(5 + index, 0)))
    QTest.mouseRelease(handle, Qt.MouseButton.LeftButton, pos=start)
    assert controller.history.position == 1
    frames = len(controller.preview.motion)
    yield Row(f"From dragging a path point to the new walk, {frames:,} frames, {aside}", dragged, target)

    channel = f"{controller.preview.feet[0]}.location.y"
    controller.edit_curves_of(controller.walk.clip)
    curve = controller.clip.curves[channel]
    keys, kinds = {channel: curve.ids[curve.types == KeyType.JITTER][-1:]}, (KeyType.KEYFRAME, KeyType.JITTER)

    def retype(index):
        controller.edit_clip("Retype", lambda clip: set_key_type(clip, keys, kinds[index % 2]))

    yield Row(f"From retyping a key to the new walk, {aside}", edit_times(window, retype), target)


def run():
    if not has_display():
        yield Row("Playback and dragging", NO_DISPLAY)
        return
    with tempfile.TemporaryDirectory() as home:
        os.environ[HOME_VARIABLE] = home
        prepare_gl()
        app = QApplication([])
        apply_theme(app)
        window = window_on(None)
        empty = frame_rate(window, window.viewport.update)[0]
        close(window)

        for title, scene in (("twelve actors", ring(12, 10)), ("an actor in a house", carrying())):
            window = window_on(scene)
            window.controller.play()
            yield Row(f"Playback of {title}", f"{frame_rate(window, window.controller.tick)[0]:.0f} fps")
            close(window)

        project = long_walk()
        window = window_on(project)
        window.controller.play()
        playing, view = frame_rate(window, window.controller.tick)[0], window.viewport
        work = f"Playback of {len(project.rig.skin.triangles):,} triangles in a {view.width()} by {view.height()} view"
        yield Row(work, f"{playing:.0f} fps, {playing / empty:.0%} of an empty view's {empty:.0f}", "40%")
        yield from editing(window, "painted by GL")
        widgets = window.findChildren(QWidget)
        classes = {kind for widget in widgets for kind in type(widget).__mro__ if "PySide6" not in kind.__module__}
        close(window)
        window = window_without_gl(project)
        yield from editing(window, "GL aside", "50 ms; 16 ms")
        close(window)
        yield Row("Our own Python for each frame of playback", f"{own_python(project, classes) * 1000:.1f} ms", "8 ms")
