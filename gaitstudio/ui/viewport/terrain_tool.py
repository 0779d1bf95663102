"""Picking the objects of a set, placing them or the whole of it with the gizmo, and adding blocks."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from gaitstudio.controller.controller import Controller, Edit
from gaitstudio.controller.set_objects import OBJECT_ACTIONS, ROLE_LOOKS, Chosen, choose, choosing, chosen_objects
from gaitstudio.edits.blocks import block_mesh, usual_block
from gaitstudio.edits.set_objects import add_block, change_objects, with_a_set
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.terrain import BlockKind, SetObject, Terrain
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.block_place import free_place
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.overlay import Change, Handle, Overlay, Rank, Transformable, as_point
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.set_picking import Hit
from gaitstudio.ui.viewport.sketch import Rgba, Sketch, rgba
from gaitstudio.ui.viewport.state import OBJECTS, Tool, ViewState, toggled

MAX_CENTRED_SIZES = 3.0  # of the character. On anything larger the gizmo goes under the click, to stay in sight
MAX_BOXES = 50  # drawn round chosen objects
_CORNERS = np.array(list(np.ndindex(2, 2, 2)))
_EDGES = np.array([(corner, corner | bit) for corner in range(8) for bit in (1, 2, 4) if not corner & bit])
_Placed = TypeVar("_Placed", Terrain, SetObject)


def _rotation(placed: Terrain | SetObject) -> Floats:
    return quat.from_euler(np.array(placed.rotation, float))


def _changed(placed: _Placed, change: Change, pivot: Floats, axes: Floats) -> _Placed:
    """All in the space that it is placed in. A scale goes along its own axes, and its place along `axes`."""
    location = np.array(placed.location, float)
    if change.scale is not None:
        location = pivot + ((location - pivot) @ axes.T * change.scale) @ axes
        placed = replace(placed, scale=as_point(placed.scale * change.scale))
    else:
        location = change.applied(location, pivot)
    if change.turn is not None:
        angles = quat.to_euler_near(quat.multiply(change.turn, _rotation(placed)), np.array(placed.rotation, float))
        placed = replace(placed, rotation=as_point(angles))
    return replace(placed, location=as_point(location))


class _WholePlacement(Transformable):
    name, tools = "terrain", tuple(Tool)

    def __init__(self, controller: Controller, terrain: Terrain, pivot: Floats) -> None:
        super().__init__(controller, pivot)
        self._terrain, self.own_axes = terrain, quat.to_matrix(_rotation(terrain)).T

    def edit(self, change: Change) -> Edit:
        return lambda project: project.with_terrain(_changed(self._terrain, change, self.pivot, self.own_axes))


class _ObjectPlacement(Transformable):
    tools = tuple(Tool)

    def __init__(self, controller: Controller, chosen: Chosen, pivot: Floats) -> None:
        super().__init__(controller, pivot)
        self._chosen, self.name = chosen, chosen.title
        self.own_axes = quat.to_matrix(quat.multiply(_rotation(chosen.terrain), _rotation(chosen.objects[0]))).T

    def edit(self, change: Change) -> Edit:
        terrain, names = self._chosen.terrain, self._chosen.names
        undo, axes = np.linalg.inv(terrain.matrix), quat.to_matrix(_rotation(self._chosen.objects[0])).T
        shift, turn = None if change.shift is None else undo[:3, :3] @ change.shift, change.turn
        if turn is not None:  # its axis in the terrain's space, the other way round if that is mirrored
            back = quat.rotate(quat.inverse(_rotation(terrain)), turn[1:])
            turn = np.r_[turn[0], back * np.sign(terrain.scale) * np.sign(np.prod(terrain.scale))]

        def place(each: SetObject) -> SetObject:
            placed = _changed(each, Change(shift, turn, change.scale), transform.apply(undo, self.pivot), axes)
            if change.scale is None or (block := each.mesh.block) is None:
                return placed
            resized = replace(block, size=as_point(block.size * change.scale))  # so that its size reads true
            return replace(placed, mesh=block_mesh(resized), scale=each.scale)

        return lambda project: change_objects(project, terrain.name, names, place)


class TerrainTool(Overlay):
    def __init__(self, controller: Controller, state: ViewState) -> None:
        self._controller, self._state = controller, state
        self._grip: Floats = np.zeros(3)  # in the space of what was clicked
        self._gripped = ""  # the object that this was, if any

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        if terrain := self._whole(moment):
            own = Terrain(terrain.name, terrain.objects).object_boxes
            boxes, matrices = np.array([[own[:, 0].min(axis=0), own[:, 1].max(axis=0)]]), terrain.matrix[None]
        elif chosen := self._chosen(moment):
            rows = list(map(chosen.terrain.index, chosen.names[:MAX_BOXES]))
            boxes, matrices = chosen.terrain.own_boxes[rows], moment.object_matrices(chosen.terrain)[rows]
        else:
            return
        edges = transform.apply(matrices[:, None], np.where(_CORNERS, boxes[:, 1:], boxes[:, :1]))[:, _EDGES]
        sketch.lines(edges, rgba(colours.SELECTED, 0.8), 1.2)
        sketch.lines(edges, rgba(colours.SELECTED, 0.25), 1.0, on_top=True)

    def object_tints(self, moment: Moment) -> Mapping[tuple[str, str], Rgba]:
        chosen = self._controller.session.selection.objects if self._state.active == OBJECTS else frozenset()
        return dict.fromkeys(chosen, rgba(colours.SELECTED, 0.3))

    def pick(self, pointer: Pointer) -> Handle | None:
        if not pointer.moment.display.terrain or not pointer.set_hits:
            return None
        hit, tools = pointer.set_hits[0], ("tool.move", "tool.rotate", "tool.scale")
        if (
            len(hit.terrain.objects) == 1
            and hit.object.mesh.block is None
            and hit.terrain is pointer.moment.stage.terrain
        ):
            hint = "Click: select the terrain, to move, turn or scale it   Drag: orbit"
            return Handle("terrain", 0, hint, None, Rank.SURFACE, lambda at: self.select(at.moment, hit.point), tools)
        hint = (
            f"{hit.object.name}: {ROLE_LOOKS[hit.object.role][0].lower()}   "
            "Click: select   Shift+click: select more   Right click: role   Drag: orbit"
        )
        key = "object", hit.terrain.name, hit.object.name
        return Handle(key, 0, hint, None, Rank.SURFACE, partial(self._click, hit), OBJECT_ACTIONS)

    def select(self, moment: Moment, near: Floats) -> None:
        """The whole of the active actor's terrain, with the gizmo near that place."""
        if (terrain := moment.stage.terrain) is not None and (box := moment.stage.terrain_box) is not None:
            self._grip = transform.apply(np.linalg.inv(terrain.matrix), np.clip(near, *box)) * [1, 1, 0]
            self._gripped = ""
            self._state.select(("terrain", terrain.name))

    def subject(self, moment: Moment) -> Transformable | None:
        if terrain := self._whole(moment):
            return _WholePlacement(self._controller, terrain, transform.apply(terrain.matrix, self._grip))
        if (chosen := self._chosen(moment)) is None:
            return None
        terrain, rows = chosen.terrain, list(map(chosen.terrain.index, chosen.names))
        if chosen.names == [self._gripped]:
            return _ObjectPlacement(
                self._controller, chosen, transform.apply(terrain.object_matrices[rows[0]], self._grip)
            )
        own = terrain.own_boxes[rows]
        bases = np.column_stack([own[:, :, :2].mean(axis=1), own[:, 0, 2]])
        return _ObjectPlacement(
            self._controller, chosen, transform.apply(terrain.object_matrices[rows], bases).mean(axis=0)
        )

    def add(self, moment: Moment, kind: BlockKind) -> None:
        """A block of the usual size, on free ground near the actor."""
        controller = self._controller
        controller.cancel_gesture()
        if controller.walk is None:
            return
        project, terrain = with_a_set(controller.project, controller.walk.name)
        block = usual_block(kind, project.rig.leg_length * project.actor.scale)
        project, name = add_block(project, terrain, block, free_place(moment, block))
        controller.edit(f"Add {name}", lambda _: project, **choosing(controller, terrain, [name]))
        self._state.set(active=OBJECTS, tool=Tool.MOVE, display=replace(self._state.display, terrain=True))

    def _click(self, hit: Hit, pointer: Pointer) -> None:
        terrain, name, index = hit.terrain, hit.object.name, hit.terrain.index(hit.object.name)
        large = np.ptp(terrain.object_boxes[index], axis=0).max() > MAX_CENTRED_SIZES * pointer.moment.size
        self._gripped = name if large else ""
        self._grip = transform.apply(np.linalg.pinv(terrain.object_matrices[index]), hit.point)
        before = frozenset(own for owner, own in self._controller.session.selection.objects if owner == terrain.name)
        choose(self._controller, terrain.name, toggled(before, name, pointer.shift))
        self._state.set(active=OBJECTS)

    def _whole(self, moment: Moment) -> Terrain | None:
        terrain = moment.stage.terrain
        return terrain if terrain and terrain.objects and self._state.active == ("terrain", terrain.name) else None

    def _chosen(self, moment: Moment) -> Chosen | None:
        chosen = chosen_objects(self._controller) if self._state.active == OBJECTS else None
        return chosen if chosen and any(each.name == chosen.terrain.name for each in moment.terrains) else None
