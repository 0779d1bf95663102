"""Writes the pictures in docs/images/ by taking the real window through the tutorials.

    python docs/make_screenshots.py [front_page] [unpack] [contacts] [leg_step]

It needs a display of at least 1600 x 900 with OpenGL. On Linux, `xvfb-run -s "-screen 0 1920x1080x24"` gives one.
"""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import radians
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QCursor, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.document import Document
from gaitstudio.controller.keys import selecting
from gaitstudio.edits.walks import set_unpack
from gaitstudio.folders import HOME_VARIABLE
from gaitstudio.maths.arrays import UP
from gaitstudio.model.walk import Unpacking
from gaitstudio.ui.main_window import MainWindow
from gaitstudio.ui.theme import apply_theme
from gaitstudio.ui.viewport.canvas import REST_MILLISECONDS
from gaitstudio.ui.viewport.view import prepare_gl
from gaitstudio.ui.window.samples import BIPED, sample_project

FOLDER = Path(__file__).resolve().parent / "images"
TUTORIAL_SIZE, README_SIZE = (1366, 748), (1366, 800)
FILM_STEP, FILM_WIDTH = 2, 1024  # frames between two pictures; pixels

# A picture's name, and what it shows: one widget, or the part of the window from one to another.
Shots = Iterator[tuple[str, Sequence[QWidget]]]


def front_page(window: MainWindow) -> Shots:
    """A film, and no stills."""
    controller, view = window.controller, window.viewport
    window.resize(*README_SIZE)
    window.parts.reset()
    controller.set_frame(0)
    put_away_invitation(window)
    view.state.set(display=replace(view.state.display, controls=False))
    view.navigator.frame_character(view.moment())
    camera = view.navigator.camera
    lower = camera.target - 0.2 * UP
    view.navigator.camera = replace(camera.zoomed(1.18), target=lower, yaw=radians(-131), pitch=radians(17))
    pictures = []
    for frame in range(0, round(controller.frame_range[1]), FILM_STEP):
        controller.set_frame(frame)
        settle(window)
        pictures.append(as_pillow(grab([window])))
        pictures[-1].thumbnail((FILM_WIDTH, FILM_WIDTH), Image.Resampling.LANCZOS)
    each = round(1000 * FILM_STEP / controller.current_preview().clip.fps)
    pictures[0].save(FOLDER / "shot.webp", save_all=True, append_images=pictures[1:], duration=each, quality=60)
    yield from ()


def unpack(window: MainWindow) -> Shots:
    controller, view = window.controller, window.viewport
    controller.set_frame(75)
    controller.run("shot.cycle")
    select_keys(controller, "foot_ik_l.location", 13, 19)
    controller.run("key.type.keyframe")
    yield "unpack-keys", [window.transport, window.plots]
    controller.undo()
    controller.run("shot.cycle")
    controller.run("terrain.stairs")
    put_away_invitation(window)
    controller.set_frame(122)
    view.navigator.frame_character(view.moment())
    view.navigator.camera = replace(view.navigator.camera.zoomed(1.15), yaw=radians(205), pitch=radians(14))
    yield "unpack-stairs", [view]
    controller.run("walk.bake")
    controller.run("file.export")
    yield "unpack-export", [dialog_of(window)]


def contacts(window: MainWindow) -> Shots:
    controller = window.controller
    controller.show_clip("Run")
    controller.run("contacts.why")
    yield "contacts-why", [window.plots]
    controller.show_walk("Walk on Path")
    controller.edit(
        "One Cycle", lambda project: project.with_walk(replace(project.walk("Walk on Path"), movement=Unpacking()))
    )
    controller.edit("Slip", lambda project: set_unpack(project, "Walk on Path", prevent_slip=False))
    controller.run("walk.bake")
    controller.run("contacts.clean")
    yield "contacts-clean", [dialog_of(window)]


def leg_step(window: MainWindow) -> Shots:
    window.controller.set_frame(85)
    put_away_invitation(window)
    yield "step-hexapod", [window]
    window.controller.run("walk.bake")
    yield "step-baked", [window.transport, window.plots]


SCRIPTS: tuple[tuple[str, Callable[[MainWindow], Shots]], ...] = (
    (BIPED, front_page),
    (BIPED, unpack),
    (BIPED, contacts),
    ("Hexapod", leg_step),
)


def put_away_invitation(window: MainWindow) -> None:
    """The line that asks for the path to be dragged goes once something has been selected."""
    window.viewport.state.select(points=[0])
    settle(window)
    window.viewport.state.select()


def dialog_of(window: MainWindow) -> QDialog:
    settle(window)
    return next(dialog for dialog in window.findChildren(QDialog) if dialog.isVisible())


def select_keys(controller: Controller, row: str, first: float, last: float) -> None:
    cycle = controller.project.clip("Walk_cycle")
    channels = [name for name in cycle.curves if name.startswith(row)]
    controller.select(keys=selecting.between(cycle, channels, first, last))


def grab(parts: Sequence[QWidget]) -> QImage:
    first, last, top = parts[0], parts[-1], parts[0].window()
    area = QRect(first.mapTo(top, first.rect().topLeft()), last.mapTo(top, last.rect().bottomRight()))
    return top.grab(area).toImage()


def settle(window: MainWindow) -> None:
    """Until the walk is solved, and the viewport has smoothed its edges."""
    window.controller.wait()
    window.viewport.update()
    for _ in range(3):
        QTest.qWait(REST_MILLISECONDS)


def as_pillow(image: QImage) -> Image.Image:
    rgb = image.convertToFormat(QImage.Format.Format_RGB888)
    size, pixels = (rgb.width(), rgb.height()), bytes(rgb.constBits())
    return Image.frombytes("RGB", size, pixels, "raw", "RGB", rgb.bytesPerLine())


def save(image: QImage, path: Path) -> None:
    """Through Pillow, whose files are smaller than Qt's."""
    as_pillow(image).save(path, optimize=True)
    print(f"{path.name}: {path.stat().st_size // 1000} kB")


def open_sample(title: str) -> MainWindow:
    controller, project = Controller(), sample_project(title)
    controller.open(project, Document(project, name=title))
    window = MainWindow(controller)
    window.setWindowState(Qt.WindowState.WindowNoState)
    window.resize(*TUTORIAL_SIZE)
    window.parts.reset()
    window.show()
    QCursor.setPos(window.mapToGlobal(window.rect().topRight()))  # where it lights nothing up
    settle(window)
    return window


def main(wanted: list[str]) -> None:
    prepare_gl()
    apply_theme(QApplication(sys.argv[:1]))
    FOLDER.mkdir(exist_ok=True)
    for sample, script in SCRIPTS:
        if wanted and script.__name__ not in wanted:
            continue
        window = open_sample(sample)
        for name, parts in script(window):
            settle(window)
            save(grab(parts), FOLDER / f"{name}.png")
        for dialog in window.findChildren(QDialog):
            dialog.close()
        window.shut_down()
        window.hide()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:  # so that the user's own layout is neither shown nor changed
        os.environ[HOME_VARIABLE] = home
        main(sys.argv[1:])
