"""The viewport, or one half of it: a camera of its own, and when that is framed anew."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRect
from PySide6.QtWidgets import QWidget

from gaitstudio.limits import MAX_MAGNITUDE
from gaitstudio.model.view import Viewpoint
from gaitstudio.ui.viewport.camera import Camera
from gaitstudio.ui.viewport.canvas import ViewportCanvas
from gaitstudio.ui.viewport.look_through import LookThrough
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.mouse import Mouse
from gaitstudio.ui.viewport.navigator import Navigator
from gaitstudio.ui.viewport.overlay import Handle, as_point
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.stages import view_name
from gaitstudio.ui.viewport.state import ViewState


class Pane:
    """`staged` gives the present moment as a camera sees it."""

    def __init__(
        self,
        viewport: QWidget,
        state: ViewState,
        staged: Callable[[Camera], Moment],
        pick: Callable[[Pointer], Handle | None],
    ) -> None:
        self._controller, self._staged = state.controller, staged
        self.navigator = Navigator(LookThrough(state.controller))
        self.mouse = Mouse(viewport, state, self.navigator, self.moment, pick)
        self.canvas: ViewportCanvas | None = None
        self.rect = viewport.rect()
        self._cast: tuple[str, int] = "", 0  # the active actor, and how many there are
        self._framed_for: tuple[object, ...] = ()
        self._was_clip = False
        self._returning_to: Viewpoint | None = None

    def place(self, rect: QRect) -> None:
        self.rect, self.mouse.origin = rect, np.array([rect.left(), rect.top()], float)
        if self.canvas is not None:
            self.canvas.setGeometry(rect)

    def start_afresh(self) -> None:
        self._framed_for, self._returning_to = (), None

    def moment(self) -> Moment:
        """As it is now."""
        navigator = self.navigator
        navigator.resize(self.rect.width(), self.rect.height())
        moment = self._staged(navigator.camera)
        self._frame_if_new(moment)
        if self._returning_to is not None:
            self._return(self._returning_to, moment)
        return moment if (shown := navigator.shown) is moment.camera else replace(moment, camera=shown)

    @property
    def viewpoint(self) -> Viewpoint:
        camera, through = self.navigator.camera, self.navigator.through
        name = "" if through.cuts else through.camera.name if through.camera else None
        place = as_point(camera.target), camera.distance, camera.yaw, camera.pitch
        return self._returning_to or Viewpoint(*place, camera.orthographic, self.navigator.following, name)

    def return_to(self, viewpoint: Viewpoint) -> None:
        """It comes from a file, and may be nonsense. It holds until what it was of has been solved."""
        numbers = (*viewpoint.target, viewpoint.distance, viewpoint.yaw, viewpoint.pitch)
        if all(abs(number) <= MAX_MAGNITUDE for number in numbers) and viewpoint.distance > 0:
            self._returning_to = viewpoint

    def _return(self, to: Viewpoint, moment: Moment) -> None:
        place = np.array(to.target), to.distance, to.yaw, to.pitch, to.orthographic
        camera = Camera(*place, self.rect.width(), self.rect.height()).zoomed(1.0)
        self.navigator.return_to(camera, moment, to.following)
        if to.through is not None:
            self.navigator.through.enter(to.through or None)
        preview, controller = moment.preview, self._controller
        if (
            (preview is not None and preview.walk == controller.session.walk)
            or controller.preview_error
            or not (controller.walk or controller.clip)
        ):
            self._returning_to = None
            controller.actions.changed.emit()

    def _frame_if_new(self, moment: Moment) -> None:
        navigator, preview, before = self.navigator, moment.preview, self._framed_for
        character = moment.rig.skeleton, preview is None
        shown = preview and view_name(self._controller.project, preview)
        self._framed_for = character, shown, self.rect.size()
        was_clip, self._was_clip = self._was_clip, preview is not None and preview.walk is None
        if before[:2] == (character, shown) and was_clip != self._was_clip:
            navigator.untouched = False  # baking lays the window out anew, which must not frame the view again
        solved = self._controller.solved
        (was_active, were), self._cast = self._cast, (moment.stage.actor, len(solved.performances) if solved else 0)
        if before and self._cast[1] > max(were, 1) and (were or not was_clip):
            navigator.frame_route(moment)  # so that those who have joined are seen
        elif before and were and solved and was_active != moment.stage.actor:
            navigator.turn_to(moment)
        elif before and before[0] != character and len(self._controller.project.actors) > 1 and not navigator.untouched:
            navigator.stay(moment)  # one who joins is shown before he is solved, and has no place yet
        elif before[:1] != (character,) or (navigator.untouched and before != self._framed_for):
            navigator.start(moment)
        elif shown != before[1]:
            navigator.switch(moment)
        else:
            if was_clip != self._was_clip:
                navigator.stay(moment)  # a walk is followed by its root, and its bake by the body
            return
        self._controller.actions.changed.emit()
