"""What the lanes of a shot share: bars with names, and which part of one a drag has caught."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from gaitstudio.controller.controller import Controller
from gaitstudio.formats.names import short_name
from gaitstudio.model.walk import Walk
from gaitstudio.pipeline.preview import Preview
from gaitstudio.ui import theme
from gaitstudio.ui.lanes.lane import GRAB_PIXELS, Lane, write
from gaitstudio.ui.time_axis import TimeAxis

GAIT_COLOURS = ("#3f7f6b", "#a8683a", "#7661a8", "#3f739e", "#9a4f6d", "#7d8038")
IDLE_COLOUR = "#4a4f58"
Span = tuple[float, float]


class ShotLane(Lane):
    """Drawn from a walk and its preview, which may lag behind it."""

    walk: Walk
    preview: Preview

    def __init__(self, controller: Controller, axis: TimeAxis, title: str = "", hint: str = "") -> None:
        super().__init__(controller, axis, title)
        self.hint = hint

    def set_walk(self, walk: Walk, preview: Preview) -> None:
        self.walk, self.preview = walk, preview
        self.update()

    def grip(self, span: Span, frame: float) -> tuple[bool, bool] | None:
        """Whether a drag from that frame moves the span's start, and its end. None if it misses."""
        reach = min(GRAB_PIXELS / self.axis.pixels_per_frame, (span[1] - span[0]) / 4 + 0.5)
        if not span[0] - reach <= frame <= span[1] + reach:
            return None
        return frame < span[1] - reach, frame > span[0] + reach

    def draw_bar(
        self, painter: QPainter, span: Span, colour: QColor, text: str = "", outline: str = "", fades: Span = (0, 0)
    ) -> None:
        left, right = (min(max(self.axis.x(frame), -4000.0), self.width() + 4000.0) for frame in span)
        if right < 0 or left > self.width():
            return
        top, bottom = 1.5, self.height() - 2.5
        rise, fall = (min(fade * self.axis.pixels_per_frame, (right - left) / 2) for fade in fades)
        corners = (left, bottom), (left + rise, top), (right - fall, top), (right, bottom)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, bool(rise or fall))
        painter.setPen(QPen(QColor(outline), 1) if outline else Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
        start = max(left + rise / 2, 0) + 4
        if right - start > 24:
            write(painter, QRectF(start, 0, right - start - 2, self.height() - 1), text, theme.TEXT)


def gait_colour(index: int, count: int) -> str:
    """The colour of one of `count` gaits, the last being the idle."""
    return IDLE_COLOUR if index == count - 1 else GAIT_COLOURS[index % len(GAIT_COLOURS)]


def gait_title(clip: str | None, backwards: bool = False) -> str:
    return short_name(clip or "Standing").removesuffix("_cycle") + " backwards" * backwards
