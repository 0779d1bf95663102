"""The points that the character looks at or reaches for, and the places that it turns to face, as handles."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gaitstudio.controller.controller import Controller, Edit
from gaitstudio.edits import hands, paths
from gaitstudio.edits.looks import followed
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.holds import HoldKind
from gaitstudio.model.layers import LayerKind
from gaitstudio.pipeline.layers import layer_span
from gaitstudio.pipeline.props import place_of
from gaitstudio.rig.recognition.body import body_parts
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.overlay import Change, Drag, Handle, Overlay, Transformable, as_point
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.sketch import Shape, Sketch, rgba
from gaitstudio.ui.viewport.state import Tool, ViewState
from gaitstudio.ui.viewport.transform import TransformDrag


class _Aim(NamedTuple):
    id: tuple[str, str | int]
    label: str
    place: Floats
    origin: Floats | None  # from where a line is drawn to it
    moved: Callable[[Floats], Edit]


class _Point(Transformable):
    tools = (Tool.MOVE,)

    def __init__(self, controller: Controller, aim: _Aim) -> None:
        super().__init__(controller, aim.place)
        self._aim, self.name, self.grounded = aim, aim.label, aim.id[0] == "face"

    def edit(self, change: Change) -> Edit:
        return self._aim.moved(change.applied(self.pivot, self.pivot))


class AimTool(Overlay):
    def __init__(self, controller: Controller, state: ViewState) -> None:
        self._controller, self._state = controller, state

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        for aim in self._aims(moment):
            colour = (
                colours.SELECTED
                if self._state.active == aim.id
                else colours.HOVER
                if moment.hover == aim.id
                else colours.CONTROL
            )
            sketch.markers(aim.place, colour, 14, Shape.RING)
            sketch.label(aim.place, aim.label, colour)
            if aim.origin is not None:
                sketch.polyline([aim.origin, aim.place], rgba(colour, 0.45), 1.0)

    def pick(self, pointer: Pointer) -> Handle | None:
        aims = list(self._aims(pointer.moment))
        if not (hit := pointer.nearest_point([aim.place for aim in aims])):
            return None
        aim = aims[hit[0]]

        def grab(at: Pointer) -> Drag:
            self._state.select(aim.id)
            if isinstance(aim.id[1], str):
                self._controller.set_session(layer=aim.id[1])
            return TransformDrag(_Point(self._controller, aim), Tool.MOVE, at)

        return Handle(aim.id, hit[1], "Drag: move the point", grab)

    def subject(self, moment: Moment) -> Transformable | None:
        aims = self._aims(moment) if isinstance(self._state.active, tuple) else ()
        return next((_Point(self._controller, aim) for aim in aims if aim.id == self._state.active), None)

    def _aims(self, moment: Moment) -> Iterator[_Aim]:
        project, walk, preview = self._controller.project, self._controller.walk, moment.preview
        if walk is None:
            return
        for layer in walk.layers if moment.display.controls else ():

            def look_at(place: Floats, name: str = layer.name) -> Edit:
                return lambda project: hands.move_place(project, walk.name, name, place)

            if (hold := layer.hand) and (hold.kind == HoldKind.PLACE or (hold.prop and layer.end)):
                label = f"{hold.prop} goes here" if hold.prop else layer.name
                yield _Aim(("hold", layer.name), label, place_of(layer, moment.stage.terrain), None, look_at)
            elif layer.kind == LayerKind.LOOK_AT and followed(layer) is None:
                first, last = layer_span(project, layer, preview.path) if preview and preview.path else (1, 0)
                head = body_parts(moment.rig).head if first <= moment.frame <= last and not layer.muted else None
                eyes = None if head is None else moment.world[head, :3, 3]
                yield _Aim(("look", layer.name), layer.name, np.array(layer.target), eyes, look_at)
        path = project.paths.get(walk.path)
        for index, point in enumerate(path.points if path and path.clip is None and moment.display.path else ()):
            if point.face is not None:

                def face(place: Floats, at: int = index) -> Edit:
                    return paths.on_path(walk.path, lambda path: paths.set_points(path, [at], face=as_point(place)[:2]))

                mark, place = moment.draped(np.array([point.position, (*point.face, point.position[2])]))
                yield _Aim(("face", index), f"face from {index + 1}", place, mark, face)
