"""The stretches whose steps are locked. A drag along the lane locks one."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from gaitstudio.controller.controller import Controller, Edit
from gaitstudio.controller.locks import own_preview
from gaitstudio.edits import locks
from gaitstudio.pipeline.locked_path import locks_on
from gaitstudio.ui.lanes.lane import DragEdit
from gaitstudio.ui.shot.bars import ShotLane
from gaitstudio.ui.time_axis import TimeAxis

HINT = "Drag: lock the steps of those frames   Double click: unlock"
COLOUR = "#6f5aa8"


class LockLane(ShotLane):
    min_height, max_height = 14, 18

    def __init__(self, controller: Controller, axis: TimeAxis) -> None:
        super().__init__(controller, axis, "Locked", HINT)

    def draw(self, painter: QPainter) -> None:
        for each in locks_on(self.preview.path):
            self.draw_bar(
                painter, each.span, QColor(COLOUR), f"Waypoints {each.points[0] + 1} to {each.points[-1] + 1}"
            )

    def start_drag(self, at: QPointF, modifiers: Qt.KeyboardModifier) -> tuple[str, DragEdit] | None:
        self.controller.current_preview()
        if (preview := own_preview(self.controller)) is None:
            return None

        def edit(to: QPointF) -> Edit:
            if abs(to.x() - at.x()) <= 2 * locks.SNAP_SECONDS * preview.clip.fps:
                return lambda project: project
            return lambda project: locks.lock_stretch(project, preview, at.x(), to.x())

        return "Lock Stretch", edit

    def click(self, frame: float, double: bool) -> None:
        self.scrub(frame)
        if double and (locked := locks.locks_between(self.preview, frame, frame)):
            self.controller.edit("Unlock Stretch", lambda project: locks.unlock(project, self.walk.name, locked))

    def menu_at(self, frame: float) -> tuple[str, ...]:
        self.controller.select(path_points=frozenset())
        self.scrub(frame)
        return "path.lock", "path.unlock_all"
