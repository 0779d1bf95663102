"""A small typed cycle in the editors, and an animator's hands to work on it."""

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QHBoxLayout, QToolButton, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.keys.units import unit_gain
from gaitstudio.curves.build import make_curve
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project
from gaitstudio.ui.editors.widget import Editors
from gaitstudio.ui.panels.key import KeyPanel
from gaitstudio.ui.time_axis import TimeAxis
from gaitstudio.ui.timeline.row_scroll import ROW_HEIGHT
from tests.support import real_input

LEFT, RIGHT, MIDDLE = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.MouseButton.MiddleButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier
CTRL, ALT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.AltModifier

LEFT_Y, LEFT_Z, RIGHT_Y = "foot_ik_l.location.y", "foot_ik_l.location.z", "foot_ik_r.location.y"
TURN = "body_control.rotation.z"
LEFT_ROW, RIGHT_ROW, TURN_ROW = "foot_ik_l > location", "foot_ik_r > location", "body_control > rotation"
FRAMES = [0, 6, 12, 18, 24]


def small_cycle():
    curves = {
        TURN: make_curve([0, 12, 24], np.radians([-20, 20, -20])),
        LEFT_Y: make_curve(FRAMES, [-0.4, 0.0, 0.4, 0.1, -0.4], types=[1, 3, 3, 0, 1]),
        LEFT_Z: make_curve(FRAMES, [0.6, 0.6, 0.6, 0.8, 0.6], types=[1, 3, 3, 0, 1]),
        RIGHT_Y: make_curve([0, 8, 16, 24], [0.3, -0.3, -0.1, 0.3]),
    }
    return Clip("Cycle", curves, 0.0, 24.0)


class Hands:
    """Every event goes through the window, so Qt chooses who gets it."""

    def __init__(self, editors):
        self.editors, self.controller = editors, editors.controller
        self.start = self.controller.project
        self.messages, self.hints = [], []
        self.controller.message.connect(self.messages.append)
        self.controller.hint.connect(self.hints.append)

    @classmethod
    def on(cls, show, clip=None, graph=False, rig=None):
        clip = clip or small_cycle()
        controller = Controller(Project.of(clips={clip.name: clip}, **({"rig": rig} if rig else {})))
        window, editors, panel = QWidget(), Editors(controller, TimeAxis()), KeyPanel(controller)
        panel.setFixedWidth(290)
        layout = QHBoxLayout(window)
        layout.addWidget(editors)
        layout.addWidget(panel)
        editors.show_graph(graph)
        show(window, controller, (1400, 560))
        hands = cls(editors)
        hands.panel = panel
        editors.canvas.setFocus()
        hands.move(QPointF(5, editors.canvas.height() - 5))
        return hands

    # What the model holds.

    def curve(self, channel):
        return self.controller.clip.curves[channel]

    def frames(self, channel):
        return self.curve(channel).frames.tolist()

    def selected(self):
        """Frames by channel."""
        keys = self.controller.session.selection.keys
        return {
            name: self.curve(name).frames[np.isin(self.curve(name).ids, ids)].tolist() for name, ids in keys.items()
        }

    def steps(self):
        return [command.label for command in self.controller.history.commands]

    def untouched(self):
        return self.controller.project is self.start and not self.steps() and self.controller.gesture is None

    # Where things are.

    def row_y(self, label):
        index = [row.label for row in self.editors.editing.channels.rows].index(label)
        return self.editors.tree.rows.top_of(index) + ROW_HEIGHT / 2

    def cell(self, label, frame):
        return QPointF(self.editors.axis.x(frame), self.row_y(label))

    def point(self, channel, frame, value=None):
        """In the graph while it is not normalised: of the key on that frame, unless a value is given."""
        value = self.curve(channel).values[self.frames(channel).index(frame)] if value is None else value
        return self.editors.graph.to_widget(frame, value * unit_gain(channel))

    def pixel(self, place, widget=None):
        image = (widget or self.editors.canvas).grab().toImage()
        return image.pixelColor(*(int(each * image.devicePixelRatio()) for each in place.toTuple())).name()

    # The mouse and the keyboard.

    def _at(self, place, widget):
        widget = widget or self.editors.canvas
        QApplication.processEvents()
        return widget.window().windowHandle(), widget.mapTo(widget.window(), place.toPoint())

    def move(self, place, modifiers=PLAIN, widget=None):
        window, at = self._at(place, widget)
        QTest.mouseEvent(QTest.MouseAction.MouseMove, window, Qt.MouseButton.NoButton, modifiers, at)

    def click(self, place, modifiers=PLAIN, button=LEFT, widget=None):
        self.drag(place, place, modifiers, button, widget)

    def double_click(self, place, widget=None):
        real_input.double_click(widget or self.editors.canvas, place)

    def drag(self, start, end, modifiers=PLAIN, button=LEFT, widget=None, release=True):
        self.move(start, modifiers, widget)
        window, at = self._at(start, widget)
        QTest.mousePress(window, button, modifiers, at)
        for share in (0.5, 1.0) if end != start else ():
            self.move(start + (end - start) * share, modifiers, widget)
        if release:
            self.release(end, modifiers, button, widget)

    def release(self, place, modifiers=PLAIN, button=LEFT, widget=None):
        window, at = self._at(place, widget)
        QTest.mouseRelease(window, button, modifiers, at)

    def wheel(self, place, notches, modifiers=PLAIN, widget=None):
        widget = widget or self.editors.canvas
        turn, phase = QPoint(0, 120 * notches), Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(place, widget.mapToGlobal(place), QPoint(), turn, Qt.NoButton, modifiers, phase, False)
        QApplication.sendEvent(widget, event)

    def press(self, *keys):
        real_input.press(self.editors, *keys)

    def type(self, text):
        real_input.type_text(self.editors, text)

    def enter(self, field, text):
        QApplication.processEvents()
        real_input.click(field)
        self.type(text)
        self.press("Return")

    def click_row(self, label, modifiers=PLAIN, x=90, button=LEFT):
        self.click(QPointF(x, self.row_y(label)), modifiers, button, self.editors.tree)

    def scrub(self, frame):
        self.click(QPointF(self.editors.axis.x(frame), 6), widget=self.editors.ruler)

    def click_button(self, name):
        QApplication.processEvents()
        real_input.click(self.editors.findChild(QToolButton, name))

    def choose(self, *titles):
        """Click down through the menu that is open."""
        for title in titles:
            QApplication.processEvents()
            menu = QApplication.activePopupWidget()
            item = next(action for action in menu.actions() if action.text().split("\t")[0] == title)
            assert item.isEnabled(), title
            QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(item).center())
        QApplication.processEvents()
