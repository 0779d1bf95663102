"""Rows that tell how well a walk came out: its slide, plant by plant, and its warnings."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.shot import walk_preview
from gaitstudio.model.walk import Walk
from gaitstudio.pipeline.preview import Preview
from gaitstudio.ui.icons import icon
from gaitstudio.ui.widgets.dialogs import plain_tip
from gaitstudio.ui.widgets.number import Number

SLIDE = Number("mm", 1000.0, 2)
MAX_LINES = 300  # a list is refilled on every step of a drag
MAX_LIST_PIXELS = 132  # after which a list scrolls
_FILLING_LINES = 8  # so many make it that tall
_FRAME = Qt.ItemDataRole.UserRole

Line = tuple[str, float | None]  # text, and the frame that a click goes to


def own_speed(walk: Walk, preview: Preview | None) -> float | None:
    """Metres per second at which an unpacked cycle keeps its timing and its stride."""
    if not (preview and preview.stride and preview.cycle_range):
        return None
    seconds = (preview.cycle_range[1] - preview.cycle_range[0]) / float(preview.clip.fps)
    return (walk.unpack.distance or preview.stride.distance) / seconds


CHECK_TIP = (
    "Slide, hovering and sinking; legs that tear, cross or pop; a body off its path; wrong steps, size or cadence."
)


def check_summary(preview: Preview | None) -> str:
    return "\N{EM DASH}" if preview is None else preview.verdict.capitalize()


def slide_summary(preview: Preview | None) -> str:
    if preview is None:
        return "\N{EM DASH}"
    count = len(preview.footprints)
    return f"{SLIDE.show(preview.worst_slide)} in {count} plant{'s' * (count != 1)}" if count else "no plants"


def plant_lines(preview: Preview | None) -> Iterable[Line]:
    """In order of time; of too many, those that slide most."""
    worst = sorted(preview.footprints if preview else (), key=lambda plant: -plant.slide)[:MAX_LINES]
    for plant in sorted(worst, key=lambda plant: plant.start):
        yield f"{SLIDE.show(plant.slide)}    {plant.control}, frames {plant.start:.0f} to {plant.end:.0f}", plant.start


def warning_lines(controller: Controller) -> Iterable[Line]:
    preview = walk_preview(controller)
    if controller.preview_error:
        yield controller.preview_error, None
    elif preview:
        for notice in preview.notices:
            yield notice.text if notice.frame is None else f"Frame {notice.frame:.0f}: {notice.text}", notice.frame


def unlocked(walk: Walk) -> Walk:
    return replace(walk, unpack=replace(walk.unpack, prevent_slip=False))


class FrameList(QListWidget):
    """Lines of plain text, each of which moves the playhead to its frame. It is as tall as they need."""

    def __init__(self, controller: Controller, name: str, icon_name: str = "") -> None:
        super().__init__()
        self._controller, self._icon_name = controller, icon_name
        self._lines: list[Line] = []
        self.setObjectName(name)
        self.setAccessibleName(name)
        self.setWordWrap(True)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.itemClicked.connect(self._jump)

    def show_lines(self, lines: Iterable[Line]) -> None:
        wanted = list(islice(lines, MAX_LINES))
        if wanted == self._lines:
            return
        before, self._lines = self._lines, wanted
        while self.count() > len(wanted):
            self.takeItem(self.count() - 1)
        for row, (text, frame) in enumerate(wanted):
            if before[row : row + 1] != [(text, frame)]:
                item = self.item(row) or QListWidgetItem(icon(self._icon_name), text, self)
                item.setText(text)
                item.setData(_FRAME, frame)
                item.setToolTip(plain_tip(text if frame is None else f"{text}\nClick to go there."))
        if min(len(before), len(wanted)) < _FILLING_LINES:
            self._fit()

    def sizeHint(self) -> QSize:
        return QSize(100, self.minimumHeight())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit()

    def _fit(self) -> None:
        self.doItemsLayout()
        heights = (self.visualItemRect(self.item(row)).height() for row in range(min(self.count(), _FILLING_LINES)))
        self.setFixedHeight(min(sum(heights) + 2 * self.frameWidth() + 2, MAX_LIST_PIXELS))

    def _jump(self, item: QListWidgetItem) -> None:
        if item.data(_FRAME) is not None:
            self._controller.pause()
            self._controller.set_frame(float(item.data(_FRAME)))
