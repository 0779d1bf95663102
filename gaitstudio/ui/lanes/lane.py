"""One row of a plot: x is frames, and y is its own."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter

from gaitstudio.controller.controller import Controller, Edit, Gesture
from gaitstudio.maths.arrays import Floats, Ints
from gaitstudio.ui import theme
from gaitstudio.ui.time_axis import TimeAxis
from gaitstudio.ui.timeline.glyphs import GRAPH_CELL, key_atlas

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_UNCLIPPED = Qt.TextFlag.TextDontClip.value
GRAB_PIXELS = 5

DragEdit = Callable[[QPointF], Edit]
"""The edit that a drag makes when it has reached a point, given as frame and value."""


class Lane(pg.ViewBox):
    """Add pyqtgraph items to it, or paint in pixels in `draw`. A click or a drag that nothing takes scrubs."""

    min_height, max_height = 18, 18  # pixels
    title_clicked = Signal()

    def __init__(self, controller: Controller, axis: TimeAxis, title: str = "", unit: str = "") -> None:
        super().__init__(enableMouse=False, enableMenu=False, defaultPadding=0)
        self.controller, self.axis = controller, axis
        self.title, self.title_colour = f"{title} ({unit})" if unit else title, theme.TEXT
        self.swatch = ""  # a colour, shown before the title
        self.subtitle = ""  # under the title, if there is room
        self.note, self.note_colour = "", theme.TEXT_DIM  # after the title
        self.hint = ""  # what the mouse does here
        self.gesture: Gesture | None = None
        self._edit: DragEdit | None = None
        self._drawn_from: tuple[object, ...] = ()
        self.setRange(yRange=(0, 1), disableAutoRange=True)
        self.disableAutoRange()
        self.borderRect.hide()
        self._hold_items(False)
        self.childGroup.setFlag(self.GraphicsItemFlag.ItemStacksBehindParent)  # `draw` puts keys over the curves
        self.value_axis = pg.AxisItem("left", pen=theme.BORDER, textPen=theme.TEXT_DIM, linkView=self) if unit else None
        if self.value_axis:
            self.value_axis.setStyle(tickLength=0, maxTickLevel=0, hideOverlappingLabels=4)
            self.value_axis.setTickDensity(0.6)

    def draw(self, painter: QPainter) -> None:
        """Paint under the items. x is that of the time axis, and y counts pixels down from the lane's top."""

    def point_at(self, frame: float, modifiers: Qt.KeyboardModifier) -> None:
        """The pointer has moved over the lane, with no button down."""

    def leave(self) -> None:
        """The pointer has gone."""

    def tip_at(self, frame: float) -> str:
        return ""

    def start_drag(self, at: QPointF, modifiers: Qt.KeyboardModifier) -> tuple[str, DragEdit] | None:
        """The name and the edit of a drag that starts on this frame and value."""
        return None

    def click(self, frame: float, double: bool) -> None:
        self.scrub(frame)

    def menu_at(self, frame: float) -> Sequence[str | None]:
        """Action ids for a right click, which may select what it is on. Without any, the view's own menu opens."""
        return ()

    def scrub(self, frame: float) -> None:
        self.controller.scrub(self.controller.timebase.snapped(frame))

    def redraw_for(self, *drawn_from: object) -> None:
        """Paint again only if these differ from last time: most edits leave most lanes as they were."""
        if drawn_from != self._drawn_from:
            self._drawn_from = drawn_from
            self.update()

    def y_of(self, values: Floats) -> Floats:
        """In pixels, for `draw`."""
        low, high = self.viewRange()[1]
        return np.asarray((high - values) * (self.height() / (high - low)))

    def add_curve(self, colour: str, style: Qt.PenStyle = Qt.PenStyle.SolidLine, **options: Any) -> pg.PlotDataItem:
        """Add a curve that draws only what is in view, with about as many points as there are pixels."""
        curve = pg.PlotDataItem(pen=pg.mkPen(colour, style=style), autoDownsampleFactor=1, **options)
        self.addItem(curve)
        curve.setDynamicRangeLimit(None)
        curve.setClipToView(True)
        curve.setDownsampling(auto="fillLevel" not in options, method="peak")
        return curve

    def add_bars(self, colour: QColor, bottom: float, height: float) -> "Bars":
        bars = Bars(colour, bottom, height)
        self.addItem(bars)
        return bars

    def edit_with(self, line: pg.InfiniteLine, start: Callable[[], tuple[str, DragEdit]]) -> None:
        """Make a drag of the line one undo step. `start` gives its name and its edit."""

        def dragged() -> None:
            if self.gesture is None:
                self._begin(*start())
            line.moving = self._drag_to(QPointF(line.pos()))

        line.sigDragged.connect(dragged)
        line.setCursor(Qt.CursorShape.SplitHCursor if line.angle else Qt.CursorShape.SizeVerCursor)

    def end_drag(self, keep: bool) -> None:
        """A cancelled drag stays until the button is released, so that it does not start again."""
        if self.gesture:
            (self.gesture.commit if keep else self.gesture.cancel)()
        if keep:
            self.gesture = self._edit = None

    def _begin(self, label: str, edit: DragEdit) -> None:
        self.gesture, self._edit = self.controller.begin(label), edit

    def _drag_to(self, at: QPointF) -> bool:
        """Whether the drag goes on."""
        if not (self.gesture and self.gesture.open and self._edit):
            return False
        self.gesture.update(self._edit(at))
        return True

    def mouseClickEvent(self, event: Any) -> None:
        event.accept()
        self.click(self.mapToView(event.pos()).x(), event.double())

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        if event.isStart() and (drag := self.start_drag(self.mapToView(event.buttonDownPos()), event.modifiers())):
            self._begin(*drag)
        at = self.mapToView(event.pos())
        if self.gesture:
            self._drag_to(at)
        else:
            self.scrub(at.x())

    def addItem(self, item: pg.GraphicsObject, ignoreBounds: bool = False) -> None:
        self._hold_items(True)
        super().addItem(item, ignoreBounds)

    def _hold_items(self, holds: bool) -> None:
        """Most lanes only paint in pixels, and need no group to clip and transform for each repaint."""
        self.setFlag(self.GraphicsItemFlag.ItemClipsChildrenToShape, holds)
        self.childGroup.setVisible(holds)

    def prepareForPaint(self) -> None:
        if self.addedItems:
            super().prepareForPaint()

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.fillRect(QRectF(0, self.height() - 1, self.width(), 1), QColor(theme.BORDER))
        self.draw(painter)


class Bars(pg.BarGraphItem):
    """Spans of time at one height. The outline keeps a bar that is thinner than a pixel in sight."""

    def __init__(self, colour: QColor, bottom: float, height: float) -> None:
        super().__init__(x0=[], x1=[], y0=bottom, height=height, brush=colour, pen=colour)

    def set_spans(self, spans: Floats, **options: Any) -> None:
        self.setOpts(x0=spans[:, 0], x1=spans[:, 1], **options)
        self.setVisible(len(spans) > 0)


class SpanLane(Lane):
    """The span under the pointer becomes a region whose ends can be dragged."""

    def __init__(self, controller: Controller, axis: TimeAxis, title: str = "") -> None:
        super().__init__(controller, axis, title)
        self.spans: Floats = np.zeros((0, 2))  # first and last frame, in order
        self._region: pg.LinearRegionItem | None = None
        self._span = 0

    def start_edge_drag(self, span: int, end: int) -> tuple[str, DragEdit]:
        """Start to drag a span's edge. `end` is 0 for its start and 1 for its end."""
        raise NotImplementedError

    def can_drag(self, span: int, end: int) -> bool:
        return True

    def point_at(self, frame: float, modifiers: Qt.KeyboardModifier) -> None:
        outside = np.maximum(self.spans[:, 0] - frame, frame - self.spans[:, 1]) * self.axis.pixels_per_frame
        if modifiers or not len(outside) or outside.min() > GRAB_PIXELS:
            self.leave()
            return
        self._region = region = self._region or self._make_region()
        self._span = int(outside.argmin())
        region.setRegion(self.spans[self._span].tolist())
        for end, line in enumerate(region.lines):
            line.setVisible(bool(self.can_drag(self._span, end)))
        region.show()

    def leave(self) -> None:
        if self._region:
            self._region.hide()

    def end_drag(self, keep: bool) -> None:
        super().end_drag(keep)
        self.leave()

    def _make_region(self) -> pg.LinearRegionItem:
        pens = {"pen": pg.mkPen(theme.TEXT_DIM), "hoverPen": pg.mkPen(theme.SELECTED, width=3)}
        region = pg.LinearRegionItem(brush=theme.colour("#ffffff", 0.06), movable=False, swapMode=None, **pens)
        for end, line in enumerate(region.lines):
            line.setMovable(True)
            self.edit_with(line, lambda end=end: self.start_edge_drag(self._span, end))  # type: ignore[misc]
        self.addItem(region)
        self.updateMatrix()  # it may be pressed before it is painted
        return region


def draw_spans(lane: Lane, painter: QPainter, spans: Floats, bottom: float, top: float, colour: QColor) -> None:
    """Bars between two values, each at least a pixel wide. `spans` is (bars, 2): first and last frame."""
    if not len(spans):
        return
    edges, (upper, lower) = lane.axis.x(spans).clip(-2, lane.width() + 1).round(), lane.y_of(np.array([top, bottom]))
    differs = np.diff(edges, axis=0, prepend=np.nan).any(axis=1)  # so that there are no more bars than pixels
    for left, right in edges[differs].tolist():
        painter.fillRect(QRectF(left, upper, max(right - left, 1), max(lower - upper, 1)), colour)


def draw_keys(lane: Lane, painter: QPainter, frames: Floats, cells: Ints, offset: tuple[int, int] = (0, 0)) -> None:
    """Along the middle of the lane, as the editors draw them. `cells` are those of the key atlas."""
    x, atlas = lane.axis.x(frames), key_atlas(GRAPH_CELL, painter.device().devicePixelRatioF())
    inside, side = (x >= 0) & (x <= lane.width()), atlas.height()
    top = (lane.height() - GRAPH_CELL) // 2
    for left, cell in zip((x[inside] - GRAPH_CELL / 2).round().tolist(), cells[inside].tolist(), strict=True):
        place = QRectF(left + offset[0], top + offset[1], GRAPH_CELL, GRAPH_CELL)
        painter.drawPixmap(place, atlas, QRectF(cell * side, 0, side, side))


def write(painter: QPainter, box: QRectF, text: str, colour: str, align: Qt.AlignmentFlag = LEFT) -> None:
    painter.setPen(QColor(colour))
    short = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
    painter.drawText(box, align.value | _UNCLIPPED, short)  # or a thin lane loses its name's underscore
