"""What the viewport's tools share, beside the controller's session."""

from collections.abc import Hashable, Iterable
from enum import StrEnum

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.events import Event
from gaitstudio.model.view import Display

POINTS, TARGETS, CAMERA = "path points", "targets", "camera"
OBJECTS = "objects"


class Tool(StrEnum):
    MOVE = "Move"
    ROTATE = "Rotate"
    SCALE = "Scale"


class ViewState:
    def __init__(self, controller: Controller) -> None:
        self.controller = controller
        self._selection = controller.session.selection
        self.display = Display()
        self.tool = Tool.MOVE
        # What the gizmo acts on: POINTS, TARGETS or OBJECTS of the selection, or a tool's own thing, like a footprint.
        self.active: Hashable = None
        self.changed: Event[[]] = Event()
        controller.changed.connect(self._follow_selection)

    def set(self, **changes: object) -> None:
        vars(self).update(changes)
        self.changed.emit()
        self.controller.actions.changed.emit()

    def select(self, thing: Hashable = None, targets: Iterable[str] = (), points: Iterable[int] = ()) -> None:
        """One kind of thing is selected at a time."""
        names, indices = frozenset(targets), frozenset(points)
        if self.controller.session.camera and (names or indices or thing not in (None, CAMERA)):
            self.controller.set_session(camera=None)
        self.controller.select(targets=names, path_points=indices, objects=frozenset())
        self.set(active=TARGETS if names else POINTS if indices else thing)

    def _follow_selection(self) -> None:
        """The panels and editors select too, and the last choice wins."""
        before, now = self._selection, self.controller.session.selection
        self._selection = now
        if now.path_points and now.path_points != before.path_points:
            self.set(active=POINTS)
        elif now.targets and now.targets != before.targets:
            self.set(active=TARGETS)
        elif now.objects != before.objects:
            self.set(active=OBJECTS if now.objects else None if self.active == OBJECTS else self.active)
        if now.objects and self.active != OBJECTS:  # or Delete would take what is no longer shown as chosen
            self.controller.select(objects=frozenset())


def toggled(chosen: frozenset, item: Hashable, extend: bool) -> frozenset:
    """The selection after a click on `item`. Shift adds or removes it."""
    return chosen ^ {item} if extend else frozenset({item})
