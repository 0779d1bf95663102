"""The dope sheet and the graph editor on 100,000 keys, and on a long capture.

A repaint is a zoom step, so that no cache helps. A drag step is one mouse move: the edit and the repaint together.
The preview, which the window recomputes on another thread, is left out.
"""

import os
from itertools import cycle

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, qInstallMessageHandler
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.keys import selecting
from gaitstudio.controller.keys.transform import TransformKind
from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import dense_curves
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project
from gaitstudio.ui.editors.widget import Editors
from gaitstudio.ui.theme import apply_theme
from gaitstudio.ui.time_axis import TimeAxis
from tests.benchmarks.measure import Row, best_of

SIZE = (1600, 420)
KEYS, FEW_IN_VIEW, DRAGGED = 100_000, 2_000, 1_000
KEY_SPACING = 3
REPEATS = 15


def keyed_clip(channels):
    """Typed Bezier keys that swing once in eight keys, as an unpacked walk's do."""
    rng, count = np.random.default_rng(1), KEYS // channels
    names = [name for control in range(channels) for name in part_channels(f"control_{control}", "location")]
    frames, types = np.arange(count) * float(KEY_SPACING), np.resize([1, 3, 3, 3, 0, 0, 0, 0], count)
    curves = {
        name: make_curve(frames, rng.normal() + 0.3 * np.sin(np.arange(count) * np.pi / 4 + rng.normal()), types=types)
        for name in names[:channels]
    }
    return Clip("Keyed", curves, 0.0, frames[-1])


def capture():
    rng, frames = np.random.default_rng(1), np.arange(10_000.0)
    names = part_channels("joint_0", "location") + [
        n for j in range(31) for n in part_channels(f"joint_{j}", "quaternion")
    ]
    swing = np.sin(frames[:, None] * 0.2 + rng.uniform(0, 6, len(names))) * rng.uniform(0, 0.4, len(names))
    columns = swing + rng.uniform(-0.6, 0.6, len(names)) + rng.normal(0, 0.002, swing.shape)
    return Clip("Capture", dict(zip(names, dense_curves(frames, columns), strict=True)), 0.0, frames[-1])


def show(clip, graph):
    controller = Controller(Project.of(clips={clip.name: clip}))
    controller.wait()
    controller.recompute.request = lambda *_, **__: None
    editors = Editors(controller, TimeAxis())
    editors.resize(*SIZE)
    editors.editing.highlight(clip.curves)
    editors.show_graph(graph)
    editors.show()
    QApplication.processEvents()
    return editors


def time_of(step):
    def work():
        step()
        QApplication.processEvents()

    return f"{best_of(work, REPEATS) * 1000:.1f} ms"


def repaint(editors):
    factors = cycle((0.999, 1 / 0.999))
    return time_of(lambda: editors.axis.zoom(next(factors), 0))


def drag(editors, channels):
    clip, canvas, axis = editors.editing.clip, editors.canvas, editors.axis
    spacing = np.diff(next(iter(clip.curves.values())).frames[:2])[0]
    first = (axis.start + axis.end) / 2 // spacing * spacing - DRAGGED // channels // 2 * spacing
    keys = selecting.between(clip, list(clip.curves)[:channels], first, first + (DRAGGED // channels - 1) * spacing)
    assert selecting.count(keys) == DRAGGED
    editors.editing.select(keys)
    canvas.pointer = QPointF(500, 100)
    canvas.begin_transform(TransformKind.MOVE)
    places = cycle(QPointF(500 + frames * axis.pixels_per_frame, 100 + frames) for frames in (1, 2, 3, 4))
    none = Qt.MouseButton.NoButton

    def move():
        place = next(places)
        QApplication.sendEvent(canvas, QMouseEvent(QEvent.Type.MouseMove, place, place, none, none, Qt.NoModifier))

    result = time_of(move)
    assert editors.editing.clip is not clip
    canvas.end_drag(confirm=False)
    editors.editing.select({})
    return result


def playhead(editors):
    frames = cycle(np.linspace(editors.axis.start, editors.axis.end, 300).tolist())
    return time_of(lambda: editors.controller.set_frame(next(frames)))


def run():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    qInstallMessageHandler(lambda *_: None)  # without a screen, Qt complains at every mouse grab
    app = QApplication.instance() or QApplication([])
    apply_theme(app)
    for graph, title in ((False, "Dope sheet"), (True, "Graph")):
        for channels in (10, 100):
            clip = keyed_clip(channels)
            editors = show(clip, graph)
            for in_view, target in ((KEYS, "33 ms"), (FEW_IN_VIEW, "8 ms")):
                half = clip.end * in_view / KEYS / 2
                editors.axis.set_range(clip.end / 2 - half, clip.end / 2 + half)
                case = f"{title}, {KEYS:,} keys on {channels} curves, {in_view:,} in view"
                yield Row(f"{case}: repaint", repaint(editors), target)
                yield Row(f"{case}: drag {DRAGGED:,} keys", drag(editors, channels), target)
            editors.close()
        editors = show(capture(), graph)
        yield Row(f"{title}, 31 joints x 10,000 frames: repaint", repaint(editors))
        yield Row(f"{title}, 31 joints x 10,000 frames: drag {DRAGGED:,} keys", drag(editors, 4))
        yield Row(f"{title}: move the playhead", playhead(editors), "1 ms")
        editors.close()
