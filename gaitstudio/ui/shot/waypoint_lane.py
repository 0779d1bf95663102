"""The frame on which each waypoint is reached, with the walk's warnings under them."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from gaitstudio.controller.controller import Controller, Edit
from gaitstudio.edits import paths
from gaitstudio.model.path import RootPath
from gaitstudio.model.results import Notice
from gaitstudio.ui import theme
from gaitstudio.ui.lanes.lane import GRAB_PIXELS, DragEdit, write
from gaitstudio.ui.shot.bars import ShotLane
from gaitstudio.ui.time_axis import TimeAxis

HINT = "Drag a waypoint: fix the frame on which it is reached   Right click: free it again   Yellow: warnings"
MENU = ("path.name_point", "path.free_arrival", "path.toggle_pause", "path.face")
RADIUS, LABEL_PIXELS, NAME_PIXELS = 6.5, 44, 160


class WaypointLane(ShotLane):
    min_height = max_height = 22

    def __init__(self, controller: Controller, axis: TimeAxis) -> None:
        super().__init__(controller, axis, "Waypoints", HINT)

    @property
    def _path(self) -> RootPath:
        assert self.preview.path is not None
        return self.preview.path.source.path

    @property
    def _frames(self) -> list[float]:
        return [] if self.preview.point_frames is None else self.preview.point_frames.tolist()

    def _number(self, index: int) -> str:
        return f"{self.controller.timebase.shown(self._frames[index]):.0f}"

    def draw(self, painter: QPainter) -> None:
        for notice in self.preview.notices:
            if notice.frame is not None:
                left, right = self.axis.x(np.array([notice.frame, notice.last_frame or notice.frame], dtype=float))
                painter.fillRect(QRectF(left - 2, self.height() - 4, right - left + 4, 3), QColor(theme.WARNING))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(theme.TEXT_DIM), 1.2))
        for jump in self.preview.path.pacing.jumps if self.preview.path else ():
            left, right = self.axis.x(np.array([jump.lift_off, jump.landing]))
            if right > 0 and left < self.width():
                painter.drawArc(QRectF(left, 2, right - left, 2 * (self.height() - 7)), 0, 180 * 16)
        chosen, places = self.controller.session.selection.path_points, [self.axis.x(frame) for frame in self._frames]
        font, middle = painter.font(), (self.height() - 3) / 2
        font.setPixelSize(10)
        painter.setFont(font)
        for index, (point, x, limit) in enumerate(zip(self._path.points, places, [*places[1:], np.inf], strict=False)):
            if -LABEL_PIXELS < x < self.width() + RADIUS:
                colour, fixed = theme.SELECTED if index in chosen else theme.TEXT, point.arrival is not None
                painter.setPen(QPen(QColor(colour), 1.2))
                painter.setBrush(QColor(colour if fixed else theme.BASE))
                box = QRectF(x - RADIUS, middle - RADIUS, 2 * RADIUS, 2 * RADIUS)
                corner = 2 if point.pause or point.face else RADIUS
                painter.drawRoundedRect(box, corner, corner)
                write(
                    painter,
                    box.adjusted(-4, 0, 4, 0),
                    str(index + 1),
                    theme.BASE if fixed else colour,
                    Qt.AlignmentFlag.AlignCenter,
                )
                if limit - x > LABEL_PIXELS:
                    room = min(limit - x - 2 * RADIUS - 5, NAME_PIXELS) if point.name else LABEL_PIXELS
                    text = f"{point.name}  {self._number(index)}".strip()
                    label = QRectF(x + RADIUS + 3, 0, room, 2 * middle)
                    write(painter, label, text, colour if fixed or point.name else theme.TEXT_DIM)

    def _point_at(self, frame: float) -> int | None:
        gaps = np.abs(np.array(self._frames) - frame) * self.axis.pixels_per_frame
        return int(gaps.argmin()) if gaps.min(initial=np.inf) <= RADIUS + 2 else None

    def _notice_at(self, frame: float) -> Notice | None:
        reach = GRAB_PIXELS / self.axis.pixels_per_frame
        timed = (each for each in self.preview.notices if each.frame is not None)
        return next(
            (
                each
                for each in timed
                if (each.frame or 0) - reach <= frame <= (each.last_frame or each.frame or 0) + reach
            ),
            None,
        )

    def tip_at(self, frame: float) -> str:
        if (index := self._point_at(frame)) is not None:
            fixed = "fixed on" if self._path.points[index].arrival is not None else "reached on"
            name = self._path.points[index].name or f"Waypoint {index + 1}"
            return f"{name}, {fixed} frame {self._number(index)}"
        return notice.text if (notice := self._notice_at(frame)) else ""

    def click(self, frame: float, double: bool) -> None:
        if (index := self._point_at(frame)) is not None:
            self.controller.select(path_points=frozenset({index}))
        self.scrub(frame if index is None else self._frames[index])

    def menu_at(self, frame: float) -> tuple[str, ...]:
        if (index := self._point_at(frame)) is None:
            return ()
        self.controller.select(path_points=frozenset({index}))
        return MENU

    def start_drag(self, at: QPointF, modifiers: Qt.KeyboardModifier) -> tuple[str, DragEdit] | None:
        index, name, fps = self._point_at(at.x()), self._path.name, float(self.preview.clip.fps)
        if not index:
            return None
        self.controller.select(path_points=frozenset({index}))
        (earliest, latest), timebase = paths.arrival_limits(self._path, index), self.controller.timebase

        def edit(to: QPointF) -> Edit:
            frame = np.clip(timebase.snapped(to.x()), np.floor(earliest * fps) + 1, np.ceil(latest * fps) - 1)
            return paths.on_path(name, lambda path: paths.set_arrival(path, index, float(frame) / fps))

        return "Set Arrival Frame", edit
