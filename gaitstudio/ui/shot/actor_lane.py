"""When an actor walks, where he reaches his named waypoints, and where he clashes with another."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.timebase import Timebase
from gaitstudio.formats.names import short_name
from gaitstudio.ui import theme
from gaitstudio.ui.lanes.lane import GRAB_PIXELS, write
from gaitstudio.ui.shot.bars import IDLE_COLOUR, ShotLane, Span
from gaitstudio.ui.time_axis import TimeAxis

HINT = "Click: make him the active actor   Red: he clashes with another   Wheel over the names: more actors"
MENU = ("actor.hide", "actor.avoid", None, "actor.duplicate", "actor.rename", "actor.delete")
ACTIVE_COLOUR = "#3f6391"


class ActorLane(ShotLane):
    """Like every lane, it counts the time axis's frames."""

    min_height, max_height = 16, 18

    def __init__(self, controller: Controller, axis: TimeAxis) -> None:
        super().__init__(controller, axis, "", HINT)
        self.span: Span | None = None
        self.clashes: list[tuple[Span, str]] = []
        self._marks: list[tuple[float, str]] = []
        self._text = ""
        self.title_clicked.connect(self._activate)

    def set_actor(self, name: str) -> None:
        before = self._drawn
        self._read(name)
        if self._drawn != before:  # an edit seldom changes more than one of a crowd's lanes
            self.update()

    @property
    def _drawn(self) -> tuple[object, ...]:
        return self.title, self.title_colour, self.span, self.clashes, self._marks, self._text

    def _read(self, name: str) -> None:
        controller, actor, solved = self.controller, self.controller.project.actors[name], self.controller.solved
        active = name == controller.project.active
        self.title, self.title_colour = (
            name,
            theme.SELECTED if active else theme.TEXT_DIM if actor.hidden else theme.TEXT,
        )
        self.note = "hidden" if actor.hidden else ""
        self.span, self.clashes, self._marks = None, [], []
        if solved is None or (performance := solved.performances.get(name)) is None:
            return
        axis, his, preview = controller.timebase, Timebase.of(solved, name), performance.preview
        self._text = performance.error or short_name(preview.walk or "No walk")
        first, last = (axis.own(his.shown(float(frame))) for frame in performance.span)
        self.span = (first, last) if last > first else controller.editor_range
        for notice in (clash.notice for clash in solved.clashes if name in clash.actors):
            start = notice.frame or 0.0
            self.clashes.append(((axis.own(start), axis.own(notice.last_frame or start)), notice.text))
        if actor.walk and actor.walk.leader:
            leader = actor.walk.leader
            self._text = performance.error or f"{leader.place.value.capitalize()}: {leader.actor}"
        elif preview.path is not None and preview.point_frames is not None and not active:
            reached = zip(axis.own(his.shown(preview.point_frames)), preview.path.source.path.points, strict=False)
            self._marks = [(float(frame), point.name) for frame, point in reached if point.name]

    def draw(self, painter: QPainter) -> None:
        font = painter.font()
        font.setPixelSize(10)
        painter.setFont(font)
        if self.span:
            active = self.title == self.controller.project.active
            self.draw_bar(painter, self.span, QColor(ACTIVE_COLOUR if active else IDLE_COLOUR), self._text)
        places = [self.axis.x(frame) for frame, _ in self._marks]
        for (_, name), x, limit in zip(self._marks, places, [*places[1:], self.width()], strict=False):
            if 0 <= x <= self.width():
                painter.fillRect(QRectF(x - 1, 1, 2, self.height() - 3), QColor(theme.TEXT))
                write(painter, QRectF(x + 4, 0, max(limit - x - 8, 0), self.height() - 1), name, theme.TEXT)
        for (start, end), _ in self.clashes:
            left, right = self.axis.x(start), self.axis.x(end)
            painter.fillRect(QRectF(left - 2, 1, right - left + 4, self.height() - 3), QColor(theme.ERROR))

    def tip_at(self, frame: float) -> str:
        reach = GRAB_PIXELS / self.axis.pixels_per_frame
        return next((text for (start, end), text in self.clashes if start - reach <= frame <= end + reach), self._text)

    def click(self, frame: float, double: bool) -> None:
        self.scrub(frame)
        self._activate()

    def menu_at(self, frame: float) -> tuple[str | None, ...]:
        self._activate()
        return MENU

    def _activate(self) -> None:
        self.controller.activate(self.title)
