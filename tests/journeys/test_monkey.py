"""Seeded random actions, keys, clicks and drags in the real window.

For a long run: pytest tests/journeys/test_monkey.py --monkey-steps 5000 --monkey-seed 2 -s
"""

import gc
import random
import sys
import threading
import traceback
from collections import deque
from pathlib import Path

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QDesktopServices, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QProgressDialog,
    QWidget,
)
from shiboken6 import isValid

import gaitstudio as gs
from gaitstudio.jobs.samples import SAMPLES, open_biped
from gaitstudio.ui.retarget.actions import import_clips, takes_clips
from gaitstudio.ui.window.samples import BIPED, sample_project
from tests.support.company import filmed
from tests.support.every_field import full_shot
from tests.support.house import carrying
from tests.support.real_input import LEFT, NO_MODIFIER, click, double_click, drag, let_go, point_at, press, type_text
from tests.support.takes import errand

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
STEPS_PER_PROJECT = 100  # then a sample is opened afresh, before everything has been deleted
MOST_GROWTH_MB = 150


def resident_mb():
    """None where the system has no /proc."""
    status = Path("/proc/self/statm")
    return int(status.read_text().split()[1]) * 4096 / 1e6 if status.exists() else None


class Monkey:
    def __init__(self, window, seed):
        self.window, self.controller, self.random = window, window.controller, random.Random(seed)
        self.answers = random.Random(seed)  # a timer draws from these, and must not shift the moves of a seed
        self.log = deque(maxlen=6)
        self.moves = [self.run_action] * 5 + [self.press_key, self.drag_somewhere, self.click_somewhere] * 2
        self.moves += [self.click_control, self.click_control, self.type_in_field, self.turn_wheel, self.pick_item]
        self.moves += [self.import_clip, self.show_panel]

    def step(self):
        self.random.choice(self.moves)()
        self.controller.wait()
        QApplication.processEvents()
        self.use_dialog()
        self.dismiss()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def dismiss(self):
        """Takes an item of an open menu, and answers or closes an open dialog."""
        if QApplication.activePopupWidget():
            press(self.window, *["Down"] * self.answers.randint(0, 5), "Return")
        while popup := QApplication.activePopupWidget():
            popup.close()
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QMessageBox):
            self.answers.choice([each for each in dialog.buttons() if "Details" not in each.text()]).click()
        elif dialog is not None and not dialog.inherits("QProgressDialog"):
            dialog.close()

    def somewhere(self):
        window = self.window
        widget = self.random.choice([window.viewport, window.editors, window.editors, window.plots, window.transport])
        widget = widget if widget.isVisible() else window.viewport
        point = QPoint(self.random.randrange(widget.width()), self.random.randrange(widget.height()))
        self.log.append((type(widget).__name__, point.toTuple()))
        return widget, point

    def one_of(self, kind, within):
        found = [each for each in within.findChildren(kind) if each.isEnabled() and not each.visibleRegion().isEmpty()]
        widget = self.random.choice(found) if found else None
        self.log.append(widget and (type(widget).__name__, widget.objectName()))
        return widget

    def run_action(self):
        action = self.random.choice([each for each in self.controller.actions if each.enabled()])
        self.log.append(action.id)
        if action.id not in LEFT_OUT:
            self.controller.run(action.id)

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
        view = self.window.outliner.tree.viewport()
        if view.isVisible():
            self.log.append("outliner")
            click(view, QPoint(60, self.random.randrange(min(view.height(), 200))))

    def use_dialog(self):
        """Retargeting, the locomotion set and the others that stay open."""
        shown = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        for dialog in [each for each in shown if not isinstance(each, QMessageBox | QProgressDialog)][:1]:
            for _ in range(self.random.randint(0, 4)):
                if isValid(dialog) and dialog.isVisible() and (widget := self.one_of(QAbstractButton, dialog)):
                    widget.click()  # at once: during a real click, the timer could close the dialog
            if isValid(dialog):
                dialog.close()

    def import_clip(self):
        """The file dialog is always cancelled, so the action itself gets no further."""
        if self.random.random() < 0.3 and takes_clips(self.controller):
            self.log.append("import a clip")
            import_clips(self.controller, self.window, [Path("other.bvh")])

    def start_afresh(self, project):
        press(self.window, "Escape")
        self.controller.open(project)
        self.controller.run("view.reset_layout")
        self.controller.wait()
        QApplication.processEvents()
        gc.collect()


@pytest.mark.qt_no_exception_capture
def test_random_use_raises_nothing_and_leaks_nothing(window_for, request, monkeypatch, tmp_path):
    steps, seed = (request.config.getoption(f"--monkey-{name}") for name in ("steps", "seed"))
    errors, faults, memory, widgets = [], {}, [], []
    monkeypatch.chdir(tmp_path)
    gs.export(open_biped(), "Run", "other.bvh")
    monkeypatch.setattr(QFileDialog, "exec", lambda dialog: 0)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: True)
    monkeypatch.setattr(sys, "excepthook", lambda _kind, error, _trace: errors.append(error))
    window = window_for(sample_project(BIPED))
    for title in window.side_tabs.buttons:
        window.show_panel(title)
    monkey, threads = Monkey(window, seed), threading.active_count()
    # For a menu or dialog that runs its own loop, and so holds up the step that opened it.
    timer = QTimer(window, interval=150)
    timer.timeout.connect(lambda: QTimer.singleShot(0, timer, monkey.dismiss))
    timer.start()
    for step in range(steps):
        if step % STEPS_PER_PROJECT == 0:
            sample = step // STEPS_PER_PROJECT % 2 and monkey.random.choice([BIPED, *SAMPLES])
            monkey.start_afresh(
                sample_project(sample) if sample else (full_shot, filmed, carrying, errand)[step // 200 % 4]()
            )
            memory.append(resident_mb())
            widgets.append(len(window.findChildren(QWidget)))
        if step % STEPS_PER_PROJECT == STEPS_PER_PROJECT // 2:  # so that there is a set, with an object chosen
            window.controller.run("set.add_stairs")
        try:
            monkey.step()
        except Exception as error:
            errors.append(error)
        while errors:
            error = errors.pop()
            trace = "".join(traceback.format_tb(error.__traceback__)[-6:])
            faults.setdefault(trace, f"{error!r:.200} at step {step} of seed {seed}, after {list(monkey.log)}")
    timer.stop()
    monkey.start_afresh(sample_project(BIPED))
    window.shut_down()
    memory.append(resident_mb())
    widgets.append(len(window.findChildren(QWidget)))
    print(f"\nMB: {[round(each or 0) for each in memory]}\nwidgets: {widgets}")
    if faults:
        pytest.fail("\n\n".join(f"{trace}{what}" for trace, what in faults.items()), pytrace=False)
    assert threading.active_count() <= threads
    assert widgets[-1] < 1.25 * max(widgets[: len(widgets) // 2 + 1])
    if memory[-1] is not None:
        assert memory[-1] - memory[len(memory) // 2] < MOST_GROWTH_MB
