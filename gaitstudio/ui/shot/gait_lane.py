"""Which gait or take plays when, and the stretches over which one is forced or pinned."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from gaitstudio.controller.controller import Controller, Edit
from gaitstudio.controller.takes import has_takes, take_at, take_title
from gaitstudio.edits import gaits, ties
from gaitstudio.model.gaits import ForcedGait
from gaitstudio.model.takes import PinnedTake
from gaitstudio.ui import theme
from gaitstudio.ui.lanes.lane import DragEdit
from gaitstudio.ui.shot.bars import ShotLane, Span, gait_colour, gait_title
from gaitstudio.ui.time_axis import TimeAxis

HINT = "Double-click: edit its clip   Drag a clip here: force it   Drag a forced stretch   Right click a take: pin it"
MENU = ("take.pin", "take.swap", "take.forbid", "take.cycles")
TAKE_COLOUR, TAKE_SLANTS = "#2f7d8c", (2.0, 2.0)  # slanted ends tell a take from a cycle by shape too


class GaitLane(ShotLane):
    min_height = max_height = 19

    def __init__(self, controller: Controller, axis: TimeAxis) -> None:
        super().__init__(controller, axis, "Gaits", HINT)

    @property
    def _forced(self) -> list[Span]:
        return self._spans(self.walk.gaits.forced)

    def _spans(self, stretches: Sequence[ForcedGait | PinnedTake]) -> list[Span]:
        path = self.preview.path
        return [(path.frame_of(each.start), path.frame_of(each.end)) for each in stretches] if path else []

    def draw(self, painter: QPainter) -> None:
        mix, frames = self.preview.mix, self.preview.motion.frames
        played = self.preview.takes.played if self.preview.takes else ()
        leading = np.zeros(len(frames), dtype=int) if mix is None else mix.weights.argmax(axis=1)
        for take in played:
            leading[(frames >= take.start) & (frames < take.end)] = -1
        for start, stop in pairwise([0, *(np.flatnonzero(np.diff(leading)) + 1).tolist(), len(frames) - 1]):
            if (index := leading[start]) >= 0:
                title = (
                    gait_title(mix.gaits[index].clip, mix.gaits[index].reversed) if mix else gait_title(self.walk.clip)
                )
                colour = QColor(gait_colour(index, len(mix.gaits) if mix else 2))
                self.draw_bar(painter, (frames[start], frames[stop]), colour, title)
        shared = _shared_words(self.walk.gaits.takes.clips)
        for take in played:
            title = take_title(self.controller, take.part).removeprefix(shared)
            self.draw_bar(painter, (take.start, take.end), QColor(TAKE_COLOUR), title, theme.BORDER, TAKE_SLANTS)
        for span in (*self._forced, *self._spans(self.walk.gaits.takes.pinned)):
            self.draw_bar(painter, span, theme.colour(theme.TEXT, 0.0), outline=theme.SELECTED)

    def tip_at(self, frame: float) -> str:
        if (take := take_at(self.controller, frame)) is None:
            return ""
        part = take.part
        states = ", mirrored" * part.mirrored + ", pinned" * (take.pin is not None)
        return f"Take {part.clip}, frames {part.first:.0f} to {part.last:.0f}{states}"

    def menu_at(self, frame: float) -> tuple[str, ...]:
        if not has_takes(self.controller):
            return ()
        self.scrub(frame)
        return MENU

    def click(self, frame: float, double: bool) -> None:
        self.scrub(frame)
        if double and (take := take_at(self.controller, frame)):
            self.controller.show_clip(take.part.clip)
            self.controller.set_frame(
                float(round(np.interp(frame, (take.start, take.end), (take.part.first, take.part.last))))
            )
        elif double:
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


def _shared_words(names: Sequence[str]) -> str:
    """What the names of one session all begin with. A bar has no room for it."""
    columns = zip(*(re.findall(r".*?[\W_]", name) for name in names), strict=False)
    return "".join(words[0] for words in takewhile(lambda words: len(set(words)) == 1, columns)) * (len(names) > 1)
