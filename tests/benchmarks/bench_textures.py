"""What textures add to each frame of playback, on a public character that is not in this repository."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import gaitstudio as gs
from gaitstudio.controller.controller import Controller
from gaitstudio.ui.main_window import MainWindow
from gaitstudio.ui.viewport.view import prepare_gl
from tests.benchmarks.measure import NO_DISPLAY, Row, best_of, has_display

CHARACTER = Path(__file__).resolve().parents[3] / "shared/data/gltf/m2m_sintel.glb"
WORK = "A frame of m2m_sintel.glb with its textures"


def frame_seconds(project):
    window = MainWindow(controller := Controller(project))
    window.resize(1600, 940)
    window.show()
    controller.wait()
    controller.play()
    QTest.qWait(500)
    seconds = best_of(window.viewport.canvas.grabFramebuffer, 40)
    window.shut_down()
    window.hide()
    return seconds


def run():
    if not has_display() or not CHARACTER.exists():
        yield Row(WORK, "not measured: the character is not here" if has_display() else NO_DISPLAY)
        return
    prepare_gl()
    _app = QApplication([])
    project = gs.step(gs.load(CHARACTER))[0]
    skin = project.rig.skin
    plain = replace(skin, materials=tuple(replace(material, maps={}) for material in skin.materials))
    with_them, without = map(frame_seconds, (project, project.with_character(rig=replace(project.rig, skin=plain))))
    yield Row(WORK, f"{1000 * with_them:.0f} ms, {with_them / without:.2f} times the plain one", "1.3 times")
