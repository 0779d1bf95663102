"""Rows that tell how well a walk came out: its slide, plant by plant, and its warnings."""

from collections.abc import Iterable
from itertools import islice

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.shot import walk_preview
from gaitstudio.controller.timebase import Timebase
from gaitstudio.model.results import Notice
from gaitstudio.model.walk import Walk
from gaitstudio.pipeline.preview import Preview
from gaitstudio.ui import theme
from gaitstudio.ui.icons import icon
from gaitstudio.ui.widgets.dialogs import plain_tip
from gaitstudio.ui.widgets.form import SettingsForm
from gaitstudio.ui.widgets.number import Number

SLIDE = Number("mm", 1000.0, 2)
MAX_LINES = 300  # a list is refilled on every step of a drag
CHECK_TIP = (
    "Checked on every edit: feet that slide, hover, sink or miss a plant; a body in the terrain or off its path; "
    "legs that tear, cross or pop."
)
_FINDING_LINES = 5  # of text, which hold one whole finding
_FRAME = Qt.ItemDataRole.UserRole

Line = tuple[str, float | None]  # text, and the frame that a click goes to


def own_speed(walk: Walk, preview: Preview | None) -> float | None:
    """Metres per second at which an unpacked cycle keeps its timing and its stride."""
    if not (preview and preview.stride and preview.cycle_range):
        return None
    seconds = (preview.cycle_range[1] - preview.cycle_range[0]) / float(preview.clip.fps)
    return (walk.unpack.distance or preview.stride.distance) / seconds


def solved_preview(controller: Controller) -> Preview | None:
    """The shown walk's preview, unless it is only left over from before an edit that cannot be solved."""
    return None if controller.preview_error else walk_preview(controller)


def add_check(form: SettingsForm) -> "FrameList":
    """Add the verdict and the findings. They always take the same room, so that no setting moves during an edit."""
    controller = form.controller
    form.readout("Check", lambda: _verdict(controller), tip=CHECK_TIP)
    findings = FrameList(controller, "Warnings", "warning", _FINDING_LINES, placeholder=CHECK_TIP)
    return form.add(findings, show_value=lambda: findings.show_lines(warning_lines(controller)))


def _verdict(controller: Controller) -> str:
    return "Not solved" if controller.preview_error else check_summary(walk_preview(controller))


def check_summary(preview: Preview | None) -> str:
    return "\N{EM DASH}" if preview is None else preview.verdict.capitalize()


def slide_summary(preview: Preview | None) -> str:
    if preview is None:
        return "\N{EM DASH}"
    count = len(preview.footprints)
    return f"{SLIDE.show(preview.worst_slide)} in {count} plant{'s' * (count != 1)}" if count else "no plants"


def plant_lines(preview: Preview | None, timebase: Timebase) -> Iterable[Line]:
    """A line for each plant, in order of time; of too many, those that slide most."""
    worst = sorted(preview.footprints if preview else (), key=lambda plant: -plant.slide)[:MAX_LINES]
    for plant in sorted(worst, key=lambda plant: plant.start):
        start, end = timebase.shown(plant.start), timebase.shown(plant.end)
        yield f"{SLIDE.show(plant.slide)}    {plant.control}, frames {start:.0f} to {end:.0f}", plant.start


def warning_lines(controller: Controller) -> Iterable[Line]:
    preview = walk_preview(controller)
    if controller.preview_error:
        yield controller.preview_error, None
    elif preview:
        yield from (notice_line(controller, notice) for notice in preview.notices)


def notice_line(controller: Controller, notice: Notice) -> Line:
    if notice.frame is None:
        return notice.text, None
    return f"Frame {controller.timebase.shown(notice.frame):.0f}: {notice.text}", notice.frame


def unlocked(walk: Walk) -> Walk:
    return walk.with_unpack(prevent_slip=False)


class FrameList(QListWidget):
    """Lines of plain text, each of which moves the playhead to its frame. It is `lines` tall, and scrolls."""

    def __init__(
        self, controller: Controller, name: str, icon_name: str = "", lines: int = 8, placeholder: str = ""
    ) -> None:
        super().__init__()
        self._controller, self._icon_name, self._placeholder = controller, icon_name, placeholder
        self._lines: list[Line] = []
        self.setObjectName(name)
        self.setAccessibleName(name)
        self.setWordWrap(True)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 2 * self.frameWidth() + 6)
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

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._lines:
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.colour(theme.TEXT_DIM))
                painter.drawText(
                    self.viewport().rect().adjusted(6, 3, -6, 0), Qt.TextFlag.TextWordWrap, self._placeholder
                )

    def _jump(self, item: QListWidgetItem) -> None:
        if item.data(_FRAME) is not None:
            self._controller.pause()
            self._controller.set_frame(float(item.data(_FRAME)))
