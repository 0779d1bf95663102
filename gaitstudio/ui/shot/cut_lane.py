"""Which camera shows when. It counts the time axis's frames: the actor's, or beside a camera's keys the scene's."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from gaitstudio.controller import items
from gaitstudio.controller.cameras import CUT_MENU
from gaitstudio.controller.controller import Controller
from gaitstudio.edits.cameras import move_cut
from gaitstudio.model.references import Kind
from gaitstudio.ui import theme
from gaitstudio.ui.lanes.lane import GRAB_PIXELS, DragEdit
from gaitstudio.ui.shot.bars import GAIT_COLOURS, ShotLane, Span
from gaitstudio.ui.time_axis import TimeAxis

HINT = "Drag a cut: move it   Double click: select the camera   Right click: cut to a camera here"


class CutLane(ShotLane):
    min_height, max_height = 20, 22

    def __init__(self, controller: Controller, axis: TimeAxis) -> None:
        super().__init__(controller, axis, "Cuts", HINT)

    def shots(self) -> list[tuple[Span, str]]:
        controller, scene = self.controller, self.controller.project.scene
        first, last = controller.editor_range
        names = [cut.camera for cut in scene.cuts] or list(scene.cameras)[:1]
        inner = [controller.timebase.own(cut.frame) for cut in scene.cuts[1:]]
        edges = [min([first, *inner]), *inner, max([last, *inner])]
        return [((edges[at], edges[at + 1]), name) for at, name in enumerate(names)]

    def refresh(self) -> None:
        self.redraw_for(self.shots(), list(self.controller.project.cameras), self.controller.session.camera)

    def draw(self, painter: QPainter) -> None:
        order, selected = list(self.controller.project.cameras), self.controller.session.camera
        for span, name in self.shots():
            colour = QColor(GAIT_COLOURS[-1 - order.index(name) % len(GAIT_COLOURS)])
            self.draw_bar(painter, span, colour, name, theme.SELECTED if name == selected else theme.BASE)

    def tip_at(self, frame: float) -> str:
        camera = self.controller.project.scene.camera_at(self.controller.timebase.shown(frame))
        return camera.name if camera else ""

    def point_at(self, frame: float, modifiers: Qt.KeyboardModifier) -> None:
        self.setCursor(Qt.CursorShape.SplitHCursor if self._cut_near(frame) else Qt.CursorShape.ArrowCursor)

    def start_drag(self, at: QPointF, modifiers: Qt.KeyboardModifier) -> tuple[str, DragEdit] | None:
        if not (index := self._cut_near(at.x())):
            return None
        shown = self.controller.timebase.shown
        return "Move Cut", lambda to: lambda project: move_cut(project, index, round(shown(to.x())))

    def click(self, frame: float, double: bool) -> None:
        self.scrub(frame)
        if double:
            items.pick(self.controller, Kind.CAMERA, self.tip_at(frame))

    def menu_at(self, frame: float) -> list[str | None]:
        index = self._cut_near(frame)
        self.scrub(self.shots()[index][0][0] if index else frame)
        return [CUT_MENU, "camera.delete_cut", None, "camera.look_through_cuts"]

    def _cut_near(self, frame: float) -> int:
        """0 for none, since the first shot has no start to move."""
        gaps = [abs(span[0] - frame) * self.axis.pixels_per_frame for span, _ in self.shots()[1:]]
        return gaps.index(min(gaps)) + 1 if gaps and min(gaps) <= GRAB_PIXELS else 0
