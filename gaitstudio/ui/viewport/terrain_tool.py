"""Placing the terrain with the gizmo."""

from dataclasses import replace

import numpy as np

from gaitstudio.controller.controller import Controller, Edit
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.terrain import Terrain
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.overlay import Change, Handle, Overlay, Rank, Transformable, as_point
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.sketch import Sketch, rgba
from gaitstudio.ui.viewport.state import Tool, ViewState

_CORNERS = np.array(list(np.ndindex(2, 2, 2)))
_EDGES = np.array([(corner, corner | bit) for corner in range(8) for bit in (1, 2, 4) if not corner & bit])


class _Placement(Transformable):
    """`grip` is the pivot in the terrain's own space."""

    name, tools = "terrain", tuple(Tool)

    def __init__(self, controller: Controller, terrain: Terrain, matrix: Floats, grip: Floats) -> None:
        super().__init__(controller, transform.apply(matrix, grip))
        self._terrain, self._grip, self._rotation = terrain, grip, quat.from_euler(np.array(terrain.rotation))
        self.own_axes = quat.to_matrix(self._rotation).T

    def edit(self, change: Change) -> Edit:
        terrain, location = self._terrain, np.array(self._terrain.location)
        if change.scale is not None:
            scale = np.array(terrain.scale) * change.scale
            location = self.pivot - quat.rotate(self._rotation, self._grip * scale)
            terrain = replace(terrain, scale=as_point(scale))
        else:
            location = change.applied(location, self.pivot)
        if change.turn is not None:
            angles = quat.to_euler_near(quat.multiply(change.turn, self._rotation), np.array(terrain.rotation))
            terrain = replace(terrain, rotation=as_point(angles))
        return lambda project: project.with_terrain(replace(terrain, location=as_point(location)))


class TerrainTool(Overlay):
    """The gizmo appears under the click, so that it is in sight however large the terrain is."""

    def __init__(self, controller: Controller, state: ViewState) -> None:
        self._controller, self._state = controller, state
        self._grip = np.zeros(3)

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        if terrain := self._selected(moment):
            corners = np.where(_CORNERS, terrain.vertices.max(axis=0), terrain.vertices.min(axis=0))
            sketch.lines(
                transform.apply(moment.stage.terrain_matrix, corners)[_EDGES], rgba(colours.SELECTED, 0.7), 1.2
            )

    def pick(self, pointer: Pointer) -> Handle | None:
        place = pointer.on_terrain()
        if place is None:
            return None
        hint = "Click: select the terrain, to move, turn or scale it   Drag: orbit"
        menu = ("tool.move", "tool.rotate", "tool.scale")
        return Handle("terrain", 0, hint, None, Rank.SURFACE, lambda at: self.select(at.moment, place), menu)

    def select(self, moment: Moment, near: Floats) -> None:
        terrain = moment.stage.terrain
        if terrain is not None:
            own = transform.apply(np.linalg.pinv(moment.stage.terrain_matrix), near) * [1, 1, 0]
            self._grip = np.clip(own, terrain.vertices.min(axis=0), terrain.vertices.max(axis=0))
            self._state.select(("terrain", terrain.name))

    def subject(self, moment: Moment) -> Transformable | None:
        terrain = self._selected(moment)
        return _Placement(self._controller, terrain, moment.stage.terrain_matrix, self._grip) if terrain else None

    def _selected(self, moment: Moment) -> Terrain | None:
        terrain = moment.stage.terrain
        return terrain if terrain and self._state.active == ("terrain", terrain.name) else None
