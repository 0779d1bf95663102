"""Launch time, and the memory that the history takes."""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc

import numpy as np

from gaitstudio.controller.controller import Controller
from gaitstudio.curves.build import make_curve
from gaitstudio.edits.key_moves import transform_keys
from gaitstudio.folders import HOME_VARIABLE
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project
from tests.benchmarks.measure import NO_DISPLAY, Row, has_display

LAUNCHES = 5
BARE = """
import os
import numpy, pyqtgraph, OpenGL.GL
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QApplication, QMainWindow
app, window, view = QApplication([]), QMainWindow(), QOpenGLWidget()
view.frameSwapped.connect(lambda: os._exit(0))
window.setCentralWidget(view)
window.resize(1600, 940)
window.show()
app.exec()
"""
# The real start-up, stopped at the first frame for which the condition holds.
OURS = """
import os
os.environ["OPENBLAS_NUM_THREADS"] = "1"
from gaitstudio.app import main
from gaitstudio.ui.runtime import window_runtime
def watched(file):
    window = open_window(file)
    window.viewport.canvas.frameSwapped.connect(lambda: {condition} and os._exit(0))
    return window
with window_runtime():  # as `main` would, around the imports
    from gaitstudio.ui import launch
    open_window, launch.open_window = launch.open_window, watched
    main([])
"""
DRAWN = "window.controller.preview and window.viewport.canvas._seen"


def run():
    yield from launch()
    yield history_memory(curves=100, keys=1000)
    yield history_memory(curves=10, keys=10_000)


def launch():
    if not has_display():
        yield Row("Launch to first frame", NO_DISPLAY)
        return
    programs = {
        "A bare GL window that imports numpy, pyqtgraph and PyOpenGL": (BARE, ""),
        "Launch to first frame": (OURS.format(condition="True"), "1.7 times"),
        "Launch to the first frame with the character": (OURS.format(condition=DRAWN), ""),
    }
    with tempfile.TemporaryDirectory() as home:
        times = [[seconds_to_exit(code, home) for code, _ in programs.values()] for _ in range(LAUNCHES)]
    best = np.min(times, axis=0)
    for (work, (_, target)), seconds in zip(programs.items(), best, strict=True):
        yield Row(work, f"{seconds:.2f} s, {seconds / best[0]:.1f} times the bare window", target)


def seconds_to_exit(code, home):
    """With compiled code kept from one run to the next, as in an installed program."""
    environment = {**os.environ, HOME_VARIABLE: home, "PYTHONPYCACHEPREFIX": home, "PYTHONDONTWRITEBYTECODE": ""}
    start = time.perf_counter()
    # The pipe tells of the end at once. Without one, a wait with a timeout looks only every 50 ms.
    subprocess.run([sys.executable, "-c", code], env=environment, check=True, timeout=120, stdout=subprocess.PIPE)
    return time.perf_counter() - start


def history_memory(curves, keys):
    """Each step moves ten keys of one curve."""
    random, frames = np.random.default_rng(0), np.arange(keys, dtype=float)
    channels = {f"curve_{index}": make_curve(frames, random.normal(size=keys)) for index in range(curves)}
    controller = Controller(Project().with_clip(Clip("Long", channels, end=keys - 1.0)))
    controller.wait()
    tracemalloc.start()
    for step in range(1000):
        name = f"curve_{step % curves}"
        chosen = {name: channels[name].ids[step % (keys - 10) :][:10]}
        controller.edit_clip("Move", lambda clip, chosen=chosen: transform_keys(clip, chosen, value_offset=0.1)[0])
    controller.wait()
    held = tracemalloc.get_traced_memory()[0] / 1e6
    tracemalloc.stop()
    work = f"{len(controller.history.commands):,} undo steps on {curves} curves of {keys:,} Bezier keys"
    return Row(work, f"{held:.0f} MB more", "under 200 MB")
