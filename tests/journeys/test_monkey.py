"""Seeded random actions, keys, clicks and drags in the real window. A seed always gives the same run.

For a long run, with each step printed: pytest tests/journeys/test_monkey.py --monkey-steps 5000 --monkey-seed 2 -s
"""

import gc
import random
import sys
import traceback
import weakref
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QDesktopServices, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QWidget,
)
from shiboken6 import isValid

import gaitstudio as gs
from gaitstudio import limits
from gaitstudio.formats.project_file import load_project, project_bytes
from gaitstudio.jobs.samples import SAMPLES, open_biped
from gaitstudio.model.equality import difference
from gaitstudio.model.project import Project
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.window.samples import BIPED, sample_project
from tests.support.answers import whenever_idle
from tests.support.company import filmed
from tests.support.every_field import full_scene, full_shot
from tests.support.house import house
from tests.support.jumping import with_leap
from tests.support.lockstep import Lockstep
from tests.support.real_input import LEFT, NO_MODIFIER, click, double_click, drag, let_go, point_at, press, type_text
from tests.support.sample_files import PATH, put
from tests.support.set_files import obj_of
from tests.support.takes import take

# These end the run, or write outside the test's folder without asking.
LEFT_OUT = ("file.quit", "file.send_to_blender")
KEYS = [
    "G",
    "S",
    "R",
    "I",
    "X",
    "A",
    "K",
    "Z",
    "Y",
    "W",
    "E",
    "1",
    "5",
    "-",
    ".",
    "Return",
    "Escape",
    "Escape",
    "Delete",
    "Tab",
    "Space",
    "Left",
    "Right",
    "Up",
    "Down",
    "Home",
    "Ctrl+Z",
    "Shift+D",
]
TEXTS = ("0", "-3", "0.5", "2", "40", "1e9", "nan", "", "<b>x</b>", "auto")
MODIFIERS = (NO_MODIFIER, NO_MODIFIER, Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier)
PROJECTS = (full_scene, full_shot, filmed, None, with_leap)  # None is one of the samples
STEPS_PER_PROJECT = 50  # then the next is opened, before everything has been deleted
MAX_KEPT = 40  # projects, rigs, previews and sets, of hundreds: each hidden view keeps the last that it showed
FILES = {  # by a word in the title of the dialog that asks for one. Any other is cancelled
    "Clips": "run.bvh",
    "Takes": "stop.glb",
    "Actor": "stop.glb",
    "Cameras": "cameras.glb",
    "Terrain": "house.obj",
    "Path": "path.csv",
    "Project": "work.gait",
}


class Monkey:
    def __init__(self, window, time, seed):
        self.window, self.controller, self.time = window, window.controller, time
        self.random, self.tried, self.log = random.Random(seed), Counter(), []
        self.scenes = {}  # by the last command that is done, or a history with none: as saved and opened again
        self._checked = None
        self.seen = weakref.WeakSet()  # whatever is large and has been shown
        self.moves = [self.run_action] * 6 + [self.press_key, self.drag_somewhere, self.click_somewhere] * 2
        self.moves += [self.click_control, self.type_in_field, self.pick_item] * 2 + [self.turn_wheel, self.show_panel]

    def step(self):
        self.random.choice(self.moves)()
        if self.random.random() < 0.8:  # or else the next move meets a preview that is out of date
            self.time.advance(self.random.choice([0.02, 0.2]))
        self.use_dialog()
        self.dismiss()

    def check(self):
        """Saving loses nothing, and the scene is always the same at the same place in the history."""
        controller = self.controller
        project, last = controller.project, controller.history.last or controller.history
        self.seen.update(filter(None, [project, project.rig, controller.preview, *project.terrains.values()]))
        if controller.gesture is None and self._checked != (project, last):
            self._checked = project, last
            if last not in self.scenes:
                self.log.append((getattr(last, "label", "Open"), zlib.crc32(content := project_bytes(project))))
                self.scenes[last] = load_project(put(Path(), "check.gait", content)).scene
            assert difference(project.scene, self.scenes[last]) is None

    def undo_and_redo_all(self):
        press(self.window, "Escape")
        self.controller.cancel_gesture()
        count = len(self.controller.history.commands)
        for position in (*range(count, -1, -1), count):
            self.controller.go_to_step(position)
            self.check()
        self.time.settle()

    def start_afresh(self, project):
        self.controller.open(project)
        self.controller.run("view.reset_layout")
        self.scenes.clear()
        self.time.settle()
        self.check()

    def dismiss(self):
        """Takes an item of an open menu, and answers or closes an open dialog."""
        if QApplication.activePopupWidget():
            press(self.window, *["Down"] * self.random.randint(0, 5), "Return")
        while popup := QApplication.activePopupWidget():
            popup.close()
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QMessageBox):
            self.log.append(dialog.text()[:60])
            self.random.choice([each for each in dialog.buttons() if "Details" not in each.text()]).click()
        elif dialog is not None:
            self.use_dialog()

    def somewhere(self):
        """Often on something: a joint, a waypoint or an object of the set."""
        window, project = self.window, self.controller.project
        widgets = [window.viewport, window.editors, window.shot] * 2 + [window.plots, window.transport]
        widget = self.random.choice([each for each in widgets if each.isVisible()] or [window])
        point = QPoint(self.random.randrange(widget.width()), self.random.randrange(widget.height()))
        if widget is window.viewport and self.random.random() < 0.7:
            moment = widget.moment()
            kinds = (
                [place for each in (moment, *moment.others) for place in each.world[:, :3, 3]],
                [each.position for path in project.paths.values() for each in path.points],
                [box.mean(axis=0) for terrain in project.terrains.values() for box in terrain.object_boxes],
            )
            x, y = moment.camera.project(np.array(self.random.choice(self.random.choice(kinds) or [(0.0, 0.0, 0.0)])))
            point = QPoint(int(x), int(y)) if 0 < x < widget.width() and 0 < y < widget.height() else point
        self.log.append((type(widget).__name__, point.toTuple()))
        return widget, point

    def one_of(self, kind, within):
        found = [each for each in within.findChildren(kind) if each.isEnabled() and not each.visibleRegion().isEmpty()]
        widget = self.random.choice(found) if found else None
        self.log.append(widget and (type(widget).__name__, widget.objectName()))
        return widget

    def run_action(self):
        """Of three, the one that has most seldom been on offer."""
        enabled = [each.id for each in self.controller.actions if each.id not in LEFT_OUT and each.enabled()]
        self.log.append(action := min(self.random.sample(enabled, 3), key=self.tried.__getitem__))
        self.tried.update(enabled)
        self.controller.run(action)

    def press_key(self):
        point_at(*self.somewhere())
        keys = self.random.choices(KEYS, k=self.random.randint(1, 3))
        self.log.append(keys)
        press(self.window, *keys)

    def click_somewhere(self):
        if self.random.random() < 0.2:
            double_click(*self.somewhere())
        else:
            button = self.random.choice([LEFT, LEFT, LEFT, Qt.MouseButton.RightButton])
            click(*self.somewhere(), self.random.choice(MODIFIERS), button)

    def drag_somewhere(self):
        widget, point = self.somewhere()
        drag(widget, point, (self.random.randint(-200, 200), self.random.randint(-80, 80)), release=False)
        if self.random.random() < 0.3:
            self.time.advance(0.2)
        press(self.window, *self.random.choice([(), (), ("Escape",), ("Ctrl+Z",)]))
        let_go(widget)

    def turn_wheel(self):
        widget, point = self.somewhere()
        target, turn = widget.childAt(point) or widget, QPoint(0, self.random.choice([-360, -120, 120, 360]))
        local, screen = QPointF(target.mapFrom(widget, point)), QPointF(widget.mapToGlobal(point))
        buttons, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
        QApplication.sendEvent(target, QWheelEvent(local, screen, QPoint(), turn, buttons, NO_MODIFIER, phase, False))

    def click_control(self):
        widget = self.one_of(self.random.choice([QAbstractButton, QAbstractButton, QComboBox]), self.window.side_tabs)
        if widget:
            click(widget)

    def type_in_field(self):
        if field := self.one_of(QLineEdit, self.window.side_tabs):
            if self.random.random() < 0.4:
                drag(field, None, (self.random.randint(-60, 60), 0))
                return
            click(field)
            self.log.append(text := self.random.choice(TEXTS))
            type_text(self.window, text)
            press(self.window, "Return")

    def show_panel(self):
        self.log.append(title := self.random.choice(list(self.window.side_tabs.buttons)))
        self.window.show_panel(title)

    def pick_item(self):
        tree = self.window.outliner.tree
        rows = tree.findItems("", Qt.MatchFlag.MatchContains | Qt.MatchFlag.MatchRecursive)
        if tree.isVisible() and rows:
            tree.scrollToItem(row := self.random.choice(rows))
            self.log.append(row.text(0))
            button = self.random.choice([LEFT, LEFT, LEFT, Qt.MouseButton.RightButton])
            click(tree.viewport(), tree.visualItemRect(row).center(), button=button)

    def use_dialog(self):
        shown = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        for dialog in [each for each in shown if not isinstance(each, QMessageBox)][-1:]:
            for _ in range(self.random.randint(0, 4)):
                if isValid(dialog) and dialog.isVisible() and (widget := self.one_of(QAbstractButton, dialog)):
                    widget.click()
            if isValid(dialog):
                dialog.close()


def chosen_file(dialog):
    dialog.deleteLater()
    return next((Path(name) for word, name in FILES.items() if word in dialog.windowTitle().split()), None)


def write_files():
    gs.export(open_biped(), "Run", "run.bvh")
    gs.export(open_biped(), take("Stop"), "stop.glb", alone=True)
    gs.export_cameras(filmed(), "cameras.glb")
    put(Path(), "house.obj", obj_of(house().objects[:3]))
    put(Path(), "path.csv", PATH)


@pytest.mark.qt_no_exception_capture
@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::gaitstudio.GaitWarning")
def test_random_use_raises_nothing_loses_nothing_and_leaks_nothing(window_for, request, monkeypatch, tmp_path):
    steps, seed = (request.config.getoption(f"--monkey-{name}") for name in ("steps", "seed"))
    errors, faults = [], {}
    monkeypatch.chdir(tmp_path)
    write_files()
    monkeypatch.setattr(dialogs, "_chosen_path", chosen_file)
    monkeypatch.setattr(QFileDialog, "selectedFiles", lambda dialog: [chosen_file(dialog)])
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (["run.bvh"], ""))
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: True)
    monkeypatch.setattr(sys, "excepthook", lambda _kind, error, _trace: errors.append(error))
    monkeypatch.setattr(limits, "MAX_FRAMES", 2000)  # a stray number could make a walk of hours
    time = Lockstep(monkeypatch)
    window = window_for()
    for title in window.side_tabs.buttons:
        window.show_panel(title)
    monkey, widgets = Monkey(window, time, seed), len(window.findChildren(QWidget))

    def attempt(*deeds):
        for deed in deeds:
            try:
                with whenever_idle(monkey.dismiss):
                    deed()
            except Exception as error:
                errors.append(error)
        print(step, *monkey.log)
        monkey.log.clear()
        while errors:
            trace = "".join(traceback.format_tb(errors[-1].__traceback__)[-6:])
            print("FAULT", trace, faults.setdefault(trace, f"{errors.pop()!r:.300} at step {step} of seed {seed}"))

    for step in range(steps):
        if step % STEPS_PER_PROJECT == 0:
            make = PROJECTS[step // STEPS_PER_PROJECT % len(PROJECTS)]
            project = make() if make else sample_project(monkey.random.choice([BIPED, *SAMPLES]))
            monkey.start_afresh(load_project(put(Path(), "start.gait", project_bytes(project))))
        attempt(monkey.step, monkey.check)
        if (step + 1) % STEPS_PER_PROJECT == 0:
            attempt(monkey.undo_and_redo_all)
    if faults:
        pytest.fail("\n\n".join(f"{trace}{what}" for trace, what in faults.items()), pytrace=False)
    monkey.start_afresh(Project())
    gc.collect()
    print("Kept:", Counter(type(each).__name__ for each in monkey.seen))
    assert len(monkey.seen) <= MAX_KEPT and len(window.findChildren(QWidget)) < 1.25 * widgets
