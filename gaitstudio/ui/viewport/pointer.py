"""The mouse as a tool sees it: what it is near on the screen, and where it points in the world."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gaitstudio.maths.arrays import TINY, UP, Floats, dot, length
from gaitstudio.model.terrain import Role
from gaitstudio.ui.viewport.camera import FAR
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.set_picking import Hit

PICK_RADIUS_PIXELS = 10.0  # pixels within which a handle is hit
MIN_PLANE_COSINE = 0.02  # a plane seen flatter than this sends the smallest move of the mouse to the horizon


@dataclass(frozen=True, eq=False)
class Pointer:
    moment: Moment
    pixel: Floats
    shift: bool = False
    ctrl: bool = False

    def nearest_point(self, points: ArrayLike, reach: float = PICK_RADIUS_PIXELS) -> tuple[int, float] | None:
        """The index of the nearest of (n, 3) points within reach, and its distance in pixels."""
        return _nearest(length(self.moment.camera.project(np.reshape(points, (-1, 3))) - self.pixel), reach)

    def nearest_segment(self, segments: Floats, reach: float = PICK_RADIUS_PIXELS * 0.7) -> tuple[int, float] | None:
        """The same for (n, 2, 3) segments. `sketch.segments_of` makes them from a polyline or a circle."""
        ends = self.moment.camera.project(segments)
        along, offset = ends[:, 1] - ends[:, 0], self.pixel - ends[:, 0]
        share = np.clip(dot(offset, along) / np.maximum(dot(along, along), TINY), 0, 1)
        return _nearest(length(offset - along * share[:, None]), reach)

    def on_plane(self, point: ArrayLike, normal: Floats = UP) -> Floats | None:
        """Where the line of sight meets the plane through `point`. None beyond the horizon."""
        origin, direction = self.moment.camera.ray(self.pixel)
        slope = float(direction @ normal)
        if abs(slope) < MIN_PLANE_COSINE:
            return None
        along = float((np.asarray(point) - origin) @ normal) / slope
        return origin + direction * along if along > 0 or self.moment.camera.orthographic else None

    def on_axis(self, point: Floats, axis: Floats) -> Floats | None:
        """The place on a line that is nearest to the line of sight. None if the line points at the eye."""
        origin, direction = self.moment.camera.ray(self.pixel)
        across = axis - direction * float(axis @ direction)
        size = float(across @ across)
        return point + axis * float((origin - point) @ across) / size if size > MIN_PLANE_COSINE**2 else None

    @cached_property
    def set_hits(self) -> list[Hit]:
        """What of the sets lies under the pointer and is not cut away, the nearest first."""
        moment, camera = self.moment, self.moment.camera
        if not moment.terrains:
            return []
        (origin, direction), far = camera.ray(self.pixel), FAR * camera.distance
        hits = moment.hits(origin - direction * far * camera.orthographic, direction, 2 * far)
        return [hit for hit in hits if not moment.cut.removes(hit)]

    def on_terrain(self) -> Floats | None:
        """The first place where the line of sight meets something that the active actor can walk on."""
        terrain = self.moment.stage.terrain
        for hit in self.set_hits:
            if hit.terrain is terrain and hit.object.role is Role.WALKABLE:
                return hit.point if hit.level else self.moment.draped(hit.point)
        return None

    def on_ground(self, height: float | None = None) -> Floats | None:
        """The place under the pointer: on the terrain, else on the level plane at `height`, by default the floor's."""
        hit = self.on_terrain()
        return hit if hit is not None else self.on_plane((0.0, 0.0, self.moment.floor if height is None else height))


def _nearest(distances: Floats, reach: float) -> tuple[int, float] | None:
    within = np.flatnonzero(distances <= reach)
    if not len(within):
        return None
    index = int(within[distances[within].argmin()])
    return index, float(distances[index])
