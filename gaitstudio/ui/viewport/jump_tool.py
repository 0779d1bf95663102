"""The arcs of a walk's jumps with a handle for each height, and the landings of the inserts that travel."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gaitstudio.controller.controller import Controller, Edit
from gaitstudio.edits import layers, paths
from gaitstudio.maths.arrays import UP, Floats
from gaitstudio.model.paced import Jump
from gaitstudio.rig.jumping import MIN_HEIGHT_LEGS, jump_ability
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.overlay import Change, Drag, Handle, Overlay, Transformable, as_point
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.sketch import Shape, Sketch, rgba
from gaitstudio.ui.viewport.state import Tool, ViewState
from gaitstudio.ui.viewport.transform import TransformDrag

ARC_SAMPLES = 25


class _Grip(NamedTuple):
    id: tuple[str, str | int]
    name: str
    label: str
    place: Floats
    moved: Callable[[Floats], Edit]  # by a shift

    @property
    def is_height(self) -> bool:
        return self.id[0] == "jump"


class _Gripped(Transformable):
    tools = (Tool.MOVE,)

    def __init__(self, controller: Controller, grip: _Grip) -> None:
        super().__init__(controller, grip.place)
        self._grip, self.name, self.grounded = grip, grip.name, not grip.is_height

    def edit(self, change: Change) -> Edit:
        return self._grip.moved(change.applied(self.pivot, self.pivot) - self.pivot)


def arc_of(jump: Jump, shares: Floats | None = None) -> Floats:
    """Places on the parabola from the take-off to the landing; by default its top alone."""
    up, down = np.sqrt(jump.height + np.maximum(np.array([1, -1]) * (jump.end[2] - jump.start[2]), 0))
    shares = np.array([up / (up + down)]) if shares is None else shares
    level = np.add(jump.start, np.outer(shares, np.subtract(jump.end, jump.start) * [1, 1, 0]))
    return level + np.outer(up**2 - (shares * (up + down) - up) ** 2, UP)


class JumpTool(Overlay):
    def __init__(self, controller: Controller, state: ViewState) -> None:
        self._controller, self._state = controller, state

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        for jump in self._jumps(moment):
            arc = arc_of(jump, np.linspace(0, 1, ARC_SAMPLES)) * self._controller.project.actor.scale
            sketch.polyline(arc, rgba(colours.CONTROL, 0.8), 1.6)
        for grip in self._grips(moment):
            hovered = colours.HOVER if moment.hover == grip.id else colours.CONTROL
            colour = colours.SELECTED if self._state.active == grip.id else hovered
            sketch.markers(grip.place, colour, 14, Shape.RING)
            sketch.label(grip.place, grip.label, colour)

    def pick(self, pointer: Pointer) -> Handle | None:
        grips = list(self._grips(pointer.moment))
        if not (hit := pointer.nearest_point([grip.place for grip in grips])):
            return None
        grip = grips[hit[0]]

        def grab(at: Pointer) -> Drag:
            self._state.select(grip.id)
            if isinstance(grip.id[1], str):
                self._controller.set_session(layer=grip.id[1])
            return TransformDrag(_Gripped(self._controller, grip), Tool.MOVE, at, 2 if grip.is_height else None)

        hint = "Drag: jump higher or lower" if grip.is_height else "Drag: land the clip on another place"
        return Handle(grip.id, hit[1], hint, grab)

    def subject(self, moment: Moment) -> Transformable | None:
        grips = (grip for grip in self._grips(moment) if grip.id == self._state.active)
        return next((_Gripped(self._controller, grip) for grip in grips), None)

    def _jumps(self, moment: Moment) -> tuple[Jump, ...]:
        preview, walk = moment.preview, self._controller.walk
        shown = preview and walk and preview.walk == walk.name and moment.display.path
        return preview.path.pacing.jumps if shown and preview and preview.path else ()

    def _grips(self, moment: Moment) -> Iterator[_Grip]:
        preview, walk = moment.preview, self._controller.walk
        if walk is None or preview is None or preview.path is None or preview.walk != walk.name:
            return
        yield from (self._height(jump, jump.point, walk.path) for jump in self._jumps(moment) if jump.point is not None)
        for insert in preview.path.pacing.inserts if moment.display.controls else ():
            if insert.landing and layers.layer_named(walk, insert.layer):
                yield self._landing(moment, insert.layer, insert.landing, walk.name)

    def _height(self, jump: Jump, point: int, path: str) -> _Grip:
        project = self._controller.project
        scale, ability = project.actor.scale, jump_ability(project.rig)
        limits = MIN_HEIGHT_LEGS * ability.leg_length, ability.max_height(jump.end[2] - jump.start[2])

        def moved(shift: Floats) -> Edit:
            height = scale * float(np.clip(jump.height + shift[2] / scale, *limits))
            return paths.on_path(path, lambda own: paths.set_points(own, [point], jump_height=height))

        return _Grip(("jump", point), "jump height", f"{scale * jump.height:.2f} m", scale * arc_of(jump)[0], moved)

    def _landing(self, moment: Moment, layer: str, landing: tuple[float, float, float], walk: str) -> _Grip:
        place = moment.draped(np.array([landing]) * self._controller.project.actor.scale)[0]

        def moved(shift: Floats) -> Edit:
            return lambda project: layers.set_layer(project, walk, layer, landing=as_point(place + shift))

        return _Grip(("landing", layer), "landing", f"{layer} lands", place, moved)
