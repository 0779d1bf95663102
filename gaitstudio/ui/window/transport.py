"""The bar that plays, steps and scrubs."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.time_actions import SPEEDS
from gaitstudio.limits import MAX_FRAMES
from gaitstudio.ui.icons import icon
from gaitstudio.ui.shot.crumbs import Crumbs
from gaitstudio.ui.widgets.actions import ActionButton, menu_button
from gaitstudio.ui.widgets.buttons import tool_button
from gaitstudio.ui.widgets.listening import listen
from gaitstudio.ui.widgets.number import SECONDS, Number, NumberField
from gaitstudio.ui.window.walk_strip import WalkStrip

_BUTTONS = ("start", "previous_key", "previous_frame", "play", "next_frame", "next_key", "end", "loop", "auto_key")
_FRAME = Number(decimals=0, step=0.25, minimum=-MAX_FRAMES, maximum=MAX_FRAMES)


class Transport(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        layout = QHBoxLayout(self)
        layout.setContentsMargins(4, 2, 4, 2)
        layout.setSpacing(0)
        self.buttons = {name: ActionButton(controller, f"time.{name}") for name in _BUTTONS}
        for name, button in self.buttons.items():
            layout.addSpacing(4 if name in ("loop", "auto_key") else 0)
            layout.addWidget(button)
        self.frame = NumberField(_FRAME)
        self.frame.setFixedWidth(62)
        self.frame.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.frame.setToolTip("The playhead")
        self.strip, self.crumbs = WalkStrip(controller), Crumbs(controller)
        self.speed = menu_button(controller, [f"time.speed.{name.lower()}" for name in SPEEDS], "Playback speed")
        self.length = tool_button(tip="Set the range and frame rate of the clip in the editors, or of the scene")
        for widget, stretch in (
            (self.frame, 0),
            (self.speed, 0),
            (self.crumbs, 0),
            (self.strip, 100),
            (QWidget(), 1),
            (self.length, 0),
        ):
            layout.addSpacing(4)
            layout.addWidget(widget, stretch)
        self.frame.entered.connect(self._go_to)
        self.frame.dragged.connect(self._go_to)
        self.frame.refused.connect(controller.message.emit)
        self.length.clicked.connect(
            lambda: controller.run("clip.settings" if controller.session.clip else "scene.clock")
        )
        listen(self, self._show_frame, controller.frame_changed)
        listen(self, self._show_range, controller.changed, controller.preview_changed)
        listen(self, self._show_playing, controller.playing_changed)
        self._show_range()
        self._show_playing()

    def _go_to(self, frame: float) -> None:
        self._controller.pause()
        self._controller.scrub(self._controller.timebase.own(float(round(frame))))

    def _show_frame(self) -> None:
        self.frame.set_value(float(round(self._controller.timebase.shown(self._controller.editor_frame))))

    def _show_range(self) -> None:
        controller = self._controller
        start, end = map(controller.timebase.shown, controller.editor_range)
        fps, seconds = controller.fps * controller.frame_steps.ratio, controller.session.show_seconds
        self.frame.number = replace(_FRAME, unit="s", scale=1 / fps, decimals=2) if seconds else _FRAME
        span = SECONDS.show((end - start) / fps) if seconds else f"{start:.0f} \N{EN DASH} {end:.0f}"
        self.length.setText(f"{span}  ·  {fps:.5g} fps")
        self.speed.setText(f"{controller.session.speed:g}\N{MULTIPLICATION SIGN}")
        self.strip.setVisible(not controller.in_shot_time)  # the lanes show the same, with a ruler
        self._show_frame()

    def _show_playing(self) -> None:
        self.buttons["play"].setIcon(icon("pause" if self._controller.playing else "play"))
