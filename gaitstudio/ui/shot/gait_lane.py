"""Which gait plays when, and the stretches over which one is forced."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from gaitstudio.controller.controller import Controller, Edit
from gaitstudio.edits import gaits, ties
from gaitstudio.ui import theme
from gaitstudio.ui.lanes.lane import DragEdit
from gaitstudio.ui.shot.bars import ShotLane, Span, gait_colour, gait_title
from gaitstudio.ui.time_axis import TimeAxis

HINT = "Double-click: edit that cycle   Drag a clip here from the list: force it   Drag a framed stretch or its ends"


class GaitLane(ShotLane):
    min_height = max_height = 19

    def __init__(self, controller: Controller, axis: TimeAxis) -> None:
        super().__init__(controller, axis, "Gaits", HINT)

    @property
    def _forced(self) -> list[Span]:
        path = self.preview.path
        return [(path.frame_of(each.start), path.frame_of(each.end)) for each in self.walk.gaits.forced] if path else []

    def draw(self, painter: QPainter) -> None:
        mix, frames = self.preview.mix, self.preview.motion.frames
        if mix is None:
            self.draw_bar(painter, (frames[0], frames[-1]), QColor(gait_colour(0, 2)), gait_title(self.walk.clip))
            return
        leading = mix.weights.argmax(axis=1)
        for start, stop in pairwise([0, *(np.flatnonzero(np.diff(leading)) + 1).tolist(), len(frames) - 1]):
            gait, colour = mix.gaits[leading[start]], QColor(gait_colour(leading[start], len(mix.gaits)))
            self.draw_bar(painter, (frames[start], frames[stop]), colour, gait_title(gait.clip, gait.reversed))
        for span in self._forced:
            self.draw_bar(painter, span, theme.colour(theme.TEXT, 0.0), outline=theme.SELECTED)

    def click(self, frame: float, double: bool) -> None:
        self.scrub(frame)
        if double:
            self.controller.run("shot.cycle")

    def start_drag(self, at: QPointF, modifiers: Qt.KeyboardModifier) -> tuple[str, DragEdit] | None:
        caught = [(index, grip) for index, span in enumerate(self._forced) if (grip := self.grip(span, at.x()))]
        if not caught or (path := self.preview.path) is None:
            return None
        (index, (moves_start, moves_end)), walk = caught[-1], self.walk
        forced, (first, last) = walk.gaits.forced[index], self._forced[index]

        def edit(to: QPointF) -> Edit:
            shift = round(to.x() - at.x())
            start = first + shift * moves_start if moves_end else min(first + shift, last - 1)
            end = max(last + shift * moves_end, start + 1)
            times = {"start": ties.moved(forced.start, path, start), "end": ties.moved(forced.end, path, end)}
            return lambda project: gaits.set_forced(project, walk.name, index, **times)

        return "Move Forced Gait", edit
