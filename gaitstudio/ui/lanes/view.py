"""A stack of lanes on the time axis, with their names in its gutter, a grid and the playhead."""

from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QEvent, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsScene, QToolTip, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.errors import GaitError
from gaitstudio.formats.safe_write import write_file
from gaitstudio.ui import theme
from gaitstudio.ui.lanes.lane import GRAB_PIXELS, RIGHT, Lane, write
from gaitstudio.ui.time_axis import Navigation, TimeAxis
from gaitstudio.ui.timeline import menus
from gaitstudio.ui.timeline.time_widget import OUTSIDE_CLIP
from gaitstudio.ui.widgets.dialogs import plain_tip
from gaitstudio.ui.widgets.listening import listen

PNG_SCALE = 2
NUMBERS_HEIGHT, VALUE_AXIS_WIDTH, LINE_HEIGHT = 20, 44, 16  # pixels
_NAME = attrgetter("title", "title_colour", "swatch", "subtitle", "note", "note_colour")

pg.setConfigOption("mouseRateLimit", 0)  # Qt merges moves already, and a dropped last move would leave a stale hover


class LaneView(pg.GraphicsView):
    menu: str | Sequence[str | None] = ()  # for a right click

    def __init__(self, controller: Controller, axis: TimeAxis) -> None:
        super().__init__(background=theme.BASE)
        self.controller, self.axis = controller, axis
        self.lanes: list[Lane] = []
        self.shows_numbers = False  # frame numbers at the bottom, where there is no ruler above
        self._frames = (0.0, 0.0)
        self._named: Sequence[object] = ()  # what the gutter shows
        self._timebase = controller.timebase  # of the grid
        self._hovered: Lane | None = None
        self._navigation: Navigation | None = None
        self._playhead_x = 0
        self._still: QPixmap | None = None  # all but the playhead, while nothing else moves
        self._playhead_moved = False  # since anything else did
        self._backdrop, self._names = _Backdrop(self), _Names(self)
        self._numbers = pg.AxisItem("bottom", pen=theme.BORDER, textPen=theme.TEXT_DIM)
        for item in (self._backdrop, self._names, self._numbers):
            item.setParentItem(self.centralWidget)
        self._backdrop.setZValue(-1000)
        # pyqtgraph's lines change their bounds while being asked for them, which corrupts Qt's index of the scene.
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.scene().setClickRadius(GRAB_PIXELS - 1)
        self.scene().setMoveDistance(3)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)  # the right button also zooms and cancels
        self.setAcceptDrops(False)
        self.scene().changed.connect(self._forget_still)
        axis.changed.connect(self._follow_axis)
        listen(self, self._move_playhead, controller.frame_changed, controller.preview_changed)

    def refresh(self) -> None:
        """Bring the lanes up to date. It is also called when the view is shown."""

    @property
    def playhead(self) -> float:
        return self.controller.editor_frame

    def show_lanes(self, lanes: Sequence[Lane], frames: tuple[float, float]) -> None:
        """Show these lanes, from the top. The time outside `frames` is shaded."""
        if (list(lanes), frames) != (self.lanes, self._frames):
            for lane in {*self.lanes} ^ {*lanes}:
                for item in filter(None, (lane, lane.value_axis)):
                    item.setParentItem(self.centralWidget)
                    item.setVisible(lane in lanes)
            self.lanes, self._frames = list(lanes), frames
            self.lay_out()
        named, timebase = [*map(_NAME, lanes)], self.controller.timebase
        if named != self._named:
            self._names.update()
        if timebase != self._timebase:
            self._backdrop.update()
        self._named, self._timebase = named, timebase

    def _follow_axis(self) -> None:
        if self.isVisible():
            self.lay_out()

    def lay_out(self) -> None:
        """Each lane gets its least height, and a share of the rest. Without room for that, all shrink."""
        axis, bottom = self.axis, self.height() - NUMBERS_HEIGHT * self.shows_numbers
        least, most = np.array([(lane.min_height, lane.max_height) for lane in self.lanes], float).reshape(-1, 2).T
        share = min(max(bottom - least.sum(), 0) / max((most - least).sum(), 1), 1)
        heights = (least + share * (most - least)) * min(bottom / max(least.sum(), 1), 1)
        edges = np.append(0, heights.cumsum()).round().tolist()
        for lane, top, end in zip(self.lanes, edges, edges[1:], strict=False):
            lane.setGeometry(axis.gutter, top, axis.width, end - top)
            if lane.viewRange()[0] != [axis.start, axis.end]:
                lane.setXRange(axis.start, axis.end, padding=0)
            lane.update()
            if lane.value_axis:
                lane.value_axis.setGeometry(axis.gutter - VALUE_AXIS_WIDTH, top, VALUE_AXIS_WIDTH, end - top)
        self._backdrop.setGeometry(axis.gutter, 0, axis.width, bottom)
        self._names.setGeometry(0, 0, axis.gutter, bottom)
        self._numbers.setVisible(self.shows_numbers)
        if self.shows_numbers:
            self._numbers.setGeometry(axis.gutter, bottom, axis.width, NUMBERS_HEIGHT)
            self._numbers.setRange(axis.start, axis.end)
            self._numbers.setTicks([[(frame, f"{frame:g}") for frame in axis.ticks(60).tolist()]])
        self._forget_still()
        self.viewport().update()

    def lane_at(self, y: float) -> Lane | None:
        return next((lane for lane in self.lanes if lane.y() <= y < lane.y() + lane.height()), None)

    def save_picture(self, path: Path) -> None:
        if path.suffix.lower() not in (".png", ".svg"):
            raise GaitError(f"{path.name}: the plots can be saved as .png or .svg. Change the name's ending.")
        numbered, self.shows_numbers = self.shows_numbers, True
        self.lay_out()
        try:
            buffer = QBuffer()
            if path.suffix.lower() == ".svg":  # pyqtgraph's own exporter fails on the closed paths that Qt 6 writes
                drawing = QSvgGenerator()
                drawing.setSize(self.size())
                drawing.setViewBox(self.rect())
                drawing.setOutputDevice(buffer)
                with QPainter(drawing) as painter:
                    self.render(painter)
            else:
                from pyqtgraph.exporters import ImageExporter  # late: it brings in all the others

                exporter = ImageExporter(self.scene())
                exporter.parameters()["width"] = self.width() * PNG_SCALE
                exporter.export(toBytes=True).save(buffer, "PNG")
        finally:
            self.shows_numbers = numbered
            self.lay_out()
        write_file(path, bytes(buffer.data().data()))

    def _move_playhead(self) -> None:
        if self.isVisible():
            before, self._playhead_x = self._playhead_x, self._find_playhead()
            for x in (before, self._playhead_x) if before != self._playhead_x else ():
                self._playhead_moved = True
                self.viewport().update(QRect(x - 1, 0, 2, self.height()))

    def _find_playhead(self) -> int:
        return self.axis.gutter + round(min(max(self.axis.x(self.playhead), -2), self.width()))

    def _forget_still(self, *_: object) -> None:
        self._still, self._playhead_moved = None, False

    def paintEvent(self, event: QPaintEvent) -> None:
        """Painting every lane's items under a moving playhead would take a third of a frame of playback."""
        ratio = self.devicePixelRatioF()
        if not self._playhead_moved or self.controller.gesture:
            self._still = None
            super().paintEvent(event)
            return
        if self._still is None or self._still.devicePixelRatio() != ratio:
            self.scene().prepareForPaint()
            still, area = QPixmap(self.viewport().size() * ratio), QRectF(self.viewport().rect())
            still.setDevicePixelRatio(ratio)
            still.fill(QColor(theme.BASE))
            with QPainter(still) as painter:
                painter.setFont(self.font())
                self.scene().render(painter, area, area)
            self._still = still
        with QPainter(self.viewport()) as painter:
            painter.drawPixmap(0, 0, self._still)
            self.drawForeground(painter, QRectF())

    def drawForeground(self, painter: QPainter, _: QRectF) -> None:
        self._playhead_x = x = self._find_playhead()
        if x >= self.axis.gutter and self._frames[1] > self._frames[0]:
            painter.fillRect(x - 1, 0, 2, self.height(), QColor(theme.PLAYHEAD))

    def close(self) -> bool:
        return QWidget.close(self)  # pyqtgraph's would delete the lanes under a view that still listens

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        self.lay_out()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._follow_axis()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if event.buttons() != event.button():
            self._end_drag(keep=False)
        elif Navigation.starts(event):
            self._navigation = Navigation(self.axis, event, at.x() - self.axis.gutter)
        elif event.button() == Qt.MouseButton.RightButton:
            self.open_menu(at)
        elif at.x() >= self.axis.gutter:
            self._hover(event)
            super().mousePressEvent(event)
        elif lane := self.lane_at(at.y()):
            lane.title_clicked.emit()

    def open_menu(self, at: QPointF) -> None:
        lane = self.lane_at(at.y())
        if menu := (lane.menu_at(self.axis.frame(at.x() - self.axis.gutter)) if lane is not None else ()) or self.menu:
            menus.pop_up(self.controller, self, menu, at)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._navigation:
            self._navigation.move(event)
            return
        if not event.buttons():
            self._hover(event)
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._navigation = None
        super().mouseReleaseEvent(event)
        if not event.buttons():
            self._end_drag(keep=True)

    def _hover(self, event: QMouseEvent) -> None:
        lane, x = self.lane_at(event.position().y()), event.position().x() - self.axis.gutter
        if lane is not self._hovered:
            self._leave_lane(lane.hint if lane else "")
        self._hovered = lane
        if lane and x >= 0:
            lane.point_at(self.axis.frame(x), event.modifiers())

    def _leave_lane(self, hint: str = "") -> None:
        if self._hovered:
            self._hovered.leave()
        self._hovered = None
        self.controller.hint.emit(hint)

    def leaveEvent(self, event: QEvent) -> None:
        self._leave_lane()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and any(lane.gesture for lane in self.lanes):
            self._end_drag(keep=False)
        else:
            event.ignore()

    def _end_drag(self, keep: bool) -> None:
        for lane in self.lanes:
            if lane.gesture:
                lane.end_drag(keep)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.axis.wheel(event, max(event.position().x() - self.axis.gutter, 0))

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            lane, x = self.lane_at(event.y()), event.x() - self.axis.gutter
            tip = lane.tip_at(self.axis.frame(float(x))) if lane and x >= 0 else ""
            QToolTip.showText(event.globalPos(), plain_tip(tip), self)
            return True
        return bool(super().viewportEvent(event))


class _Backdrop(pg.GraphicsWidget):
    def __init__(self, view: LaneView) -> None:
        super().__init__()
        self._view = view

    def paint(self, painter: QPainter, *_: object) -> None:
        axis, width, height = self._view.axis, self.width(), self.height()
        for x in axis.x(axis.ticks(60, timebase=self._view.controller.timebase)).tolist():
            painter.fillRect(QRectF(int(x), 0, 1, height), QColor(theme.GRID))
        left, right = (min(max(axis.x(frame), 0), width) for frame in self._view._frames)
        painter.fillRect(QRectF(0, 0, left, height), OUTSIDE_CLIP)
        painter.fillRect(QRectF(right, 0, width - right, height), OUTSIDE_CLIP)


class _Names(pg.GraphicsWidget):
    def __init__(self, view: LaneView) -> None:
        super().__init__()
        self._view = view
        self.setFlag(self.GraphicsItemFlag.ItemUsesExtendedStyleOption)

    def paint(self, painter: QPainter, option: Any, *_: object) -> None:
        painter.fillRect(self.rect(), QColor(theme.PANEL))
        width, font = self.width(), self._view.font()
        for lane in self._view.lanes:
            top, height = lane.y(), lane.height()
            painter.fillRect(QRectF(0, top + height - 1, width, 1), QColor(theme.BORDER))
            if option.exposedRect.left() > width - 6:  # a lane's repaint reaches a little way into the gutter
                continue
            two_lines = bool(lane.subtitle) and height >= 2 * LINE_HEIGHT
            line = QRectF(22 if lane.swatch else 8, top, 0, LINE_HEIGHT + 2 if two_lines else height - 1)
            line.setRight(width - (VALUE_AXIS_WIDTH if lane.note or lane.value_axis else 6))
            font.setPixelSize(int(min(max(height - 1, 7), self._view.fontInfo().pixelSize())))
            painter.setFont(font)
            if lane.swatch:
                painter.fillRect(QRectF(8, line.center().y() - 3, 8, 7), QColor(lane.swatch))
            write(painter, line, lane.title, lane.title_colour)
            write(painter, QRectF(0, top, width - 6, line.height()), lane.note, lane.note_colour, RIGHT)
            for row, text in enumerate(lane.subtitle.splitlines()[: int(height // LINE_HEIGHT) - 1], 1):
                write(painter, line.translated(0, row * (LINE_HEIGHT - 1)), text, theme.TEXT_DIM)
