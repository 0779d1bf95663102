"""Each plant's slide before and after cleaning, with a switch between the two clips."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.engines.foot_lock.lock import MAX_SLIDE_LEGS
from gaitstudio.pipeline.contacts import Cleaned
from gaitstudio.ui import theme
from gaitstudio.ui.contacts.tables import result_row, result_table
from gaitstudio.ui.lanes.lane import Lane
from gaitstudio.ui.lanes.view import LaneView
from gaitstudio.ui.time_axis import TimeAxis
from gaitstudio.ui.widgets.buttons import CLOSE, closing_buttons
from gaitstudio.ui.widgets.dialogs import plain_label

MIN_TOP_MM = 5.0  # so that rounding errors do not fill the plot

MAX_WARNINGS = 3  # the table marks every plant
_MARGIN, _BELOW_TABS, _GUTTER = 12, 84, 132  # pixels


class SlideLane(Lane):
    min_height, max_height = 22, 120

    def __init__(self, controller: Controller, axis: TimeAxis, title: str = "Slide") -> None:
        super().__init__(controller, axis, title, "mm")
        self.bars = self.add_bars(theme.colour(theme.WARNING, 0.6), 0, 0)

    def set_plants(self, plants: Sequence[tuple[float, float, float]], top_m: float = 0.0) -> None:
        """Each is its first frame, its last frame and its slide in metres."""
        table = np.array(plants, float).reshape(-1, 3)
        self.bars.set_spans(table, height=table[:, 2] * 1000)
        top = max(table[:, 2].max(initial=top_m) * 1000, MIN_TOP_MM)
        self.setYRange(-0.08 * top, 1.15 * top)


class SlidePlots(LaneView):
    """Plots of slide, before above after, on one scale."""

    def __init__(self, controller: Controller, cleaned: Cleaned) -> None:
        super().__init__(controller, TimeAxis())
        self.shows_numbers = True
        self.setFixedHeight(140)
        before, after = (SlideLane(controller, self.axis, title) for title in ("Before", "After"))
        before.set_plants([(plant.start, plant.end, plant.before) for plant in cleaned.plants])
        worst = max(plant.before for plant in cleaned.plants)
        after.set_plants([(plant.start, plant.end, plant.after) for plant in cleaned.plants], worst)
        self.axis.show_range(cleaned.clip.start, cleaned.clip.end)
        self.show_lanes([before, after], (cleaned.clip.start, cleaned.clip.end))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event:
            self.axis.set_geometry(_GUTTER, self.width() - _GUTTER)


class SlideReport(QDialog):
    def __init__(self, controller: Controller, parent: QWidget, cleaned: Cleaned, before: str, after: str) -> None:
        super().__init__(parent)
        self._controller, self._plants = controller, cleaned.plants
        self.setWindowTitle("Foot Sliding")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.table = result_table(("Foot", "Frames", "Slide before", "Slide after"))
        for plant in cleaned.plants:
            slides = f"{plant.before * 1000:.1f} mm", f"{plant.after * 1000:.2f} mm"
            colour = theme.WARNING if plant.after > MAX_SLIDE_LEGS * controller.project.rig.leg_length else theme.GOOD
            cells = plant.curve, f"{plant.start:g} to {plant.end:g}", *slides
            self.table.addTopLevelItem(result_row(cells, {3: colour}))
        self.table.itemClicked.connect(self._go_to_plant)
        buttons = closing_buttons(self, CLOSE)
        for title, name in (("Show Before", before), ("Show After", after)):
            button = buttons.addButton(title, QDialogButtonBox.ButtonRole.ActionRole)
            button.setObjectName(title)
            button.setAutoDefault(False)
            button.clicked.connect(partial(self._show, name))
        layout = QVBoxLayout(self)
        layout.addWidget(plain_label(f"{after}: {cleaned}. Click a plant to go to it.", wrap=True))
        for warning in cleaned.warnings[-MAX_WARNINGS:]:
            layout.addWidget(plain_label(warning, dim=True, wrap=True))
        self.plots = SlidePlots(controller, cleaned)
        layout.addWidget(self.plots)
        layout.addWidget(self.table)
        layout.addWidget(buttons)
        self.resize(460, 440)
        # Over the side panel, as Show Before and Show After are for looking at the character.
        beside = parent.window().geometry()
        self.move(beside.right() - self.width() - _MARGIN, beside.top() + _BELOW_TABS)

    def _go_to_plant(self) -> None:
        self._controller.set_frame(self._plants[self.table.currentIndex().row()].start)

    def _show(self, name: str, _checked: bool = False) -> None:
        if name in self._controller.project.clips:
            frame = self._controller.frame
            self._controller.show_clip(name)
            self._controller.set_frame(frame)
