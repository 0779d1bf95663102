"""What is left out of a set so that the actor can be seen. `gl/sets.py` does the same for each pixel."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths.arrays import UP, Floats, area_normals, cross, length, unit
from gaitstudio.model.terrain import Role, Terrain, placed_triangles
from gaitstudio.ui.viewport.camera import FAR, Camera
from gaitstudio.ui.viewport.set_picking import Hit

NO_LIMIT = 1e30  # for a height: shaders need not take infinity
# As shares of the actor's height.
SEEN_AT = (0.28, 0.55, 0.85)  # his knees, hips and head: he is hidden if any of them is
CEILING = 1.1
HOLE_RADIUS = 0.95
RIM = 1.025  # times the radius
KEPT_BEFORE, KEPT_BELOW = 0.1, 0.18  # what is this near to him, or to his floor, is never cut
FURNITURE = 0.7  # a lower object, or a prop, hides nobody, and near him it is kept: he may be handling it
MIN_STOREY = 1.1  # from one floor to the next
MIN_STOREY_AREA = 2.0  # in its squares
STOREY_BAND = 0.1


@dataclass(frozen=True, eq=False)
class Hole:
    """A cone from the eye round the actor, which ends just before him and spares his floor."""

    middle: Floats
    to_eye: Floats  # a unit vector
    nearness: float  # one over the distance to the eye; 0 in an orthographic view
    radius: float
    before: float
    floors: tuple[float, float]  # the heights below which it spares what is not walkable, and what is
    head: float
    furniture: float  # the height of the tallest object that is spared near him

    @property
    def planes(self) -> Floats:
        """(6, 4): it lies on the positive side of each, with its rim."""
        across = unit(cross(self.to_eye, np.eye(3)[np.abs(self.to_eye).argmin()]))
        sides, radius = np.array([across, cross(self.to_eye, across)]), RIM * self.radius
        normals = np.vstack([np.vstack([sides, -sides]) - self.to_eye * radius * self.nearness, self.to_eye])
        offsets = radius * np.array([1, 1, 1, 1, 0]) - normals @ self.middle
        return np.vstack([np.column_stack([normals, offsets]), [*UP, -min(self.floors)]])


@dataclass(frozen=True, eq=False)
class Cut:
    ceiling: float = NO_LIMIT  # all above it is left out
    hole: Hole | None = None

    def removes(self, hit: Hit) -> bool:
        point, hole = hit.point, self.hole
        if point[2] > self.ceiling or hole is None:
            return bool(point[2] > self.ceiling)
        offset = point - hole.middle
        along = float(offset @ hole.to_eye)
        inside = length(offset - along * hole.to_eye) < hole.radius * (1 - along * hole.nearness)
        in_front = offset @ unit(hole.to_eye * [1, 1, 0]) > hole.before or point[2] > hole.head
        at_hand = _top(hit) < hole.furniture and length(offset[:2]) < hole.radius
        floor = hole.floors[hit.object.role is Role.WALKABLE]
        return bool(inside and along > 0 and in_front and point[2] > floor and not at_hand)


def _top(hit: Hit) -> float:
    return float(object_tops(hit.terrain)[hit.terrain.index(hit.object.name)])


@cached_on("terrain")
def object_tops(terrain: Terrain) -> Floats:
    """The heights by which a hole spares its objects."""
    return np.where(terrain.object_roles == list(Role).index(Role.PROP), -NO_LIMIT, terrain.object_boxes[:, 1, 2])


def cut_for(
    storey: float | None,
    feet: Floats,
    height: float,
    camera: Camera,
    hits: Callable[[Floats, Floats, float], list[Hit]],
) -> Cut:
    """What hides the actor who stands at `feet`. A `storey` that was chosen gets no more than a hole."""
    cut, middle = Cut() if storey is None else Cut(storey), feet + UP * height / 2
    reach = FAR * camera.distance if camera.orthographic else float(length(camera.eye - middle))

    def to_eye(point: Floats) -> Floats:
        return camera.axes[2] if camera.orthographic else unit(camera.eye - point)

    if (camera.eye - middle) @ camera.axes[2] < 0 and not camera.orthographic:
        return cut
    starts = [feet + UP * height * share for share in SEEN_AT]
    hiding = [hit for start in starts for hit in hits(start, to_eye(start), reach) if not cut.removes(hit)]
    from_below = not camera.orthographic and camera.eye[2] < feet[2]
    floor, step, furniture = (
        -NO_LIMIT / 2 if from_below else float(feet[2] + share * height) for share in (0, KEPT_BELOW, FURNITURE)
    )
    hiding = [hit for hit in hiding if _top(hit) >= furniture]
    if not hiding:
        return cut
    head = float(feet[2] + CEILING * height)
    if storey is None and any(hit.level and hit.point[2] > head for hit in hiding):  # a storey or a roof goes whole
        cut = Cut(head)
        if all(cut.removes(hit) for hit in hiding):
            return cut
    nearness = 0.0 if camera.orthographic else 1 / reach
    hole = Hole(
        middle, to_eye(middle), nearness, HOLE_RADIUS * height, KEPT_BEFORE * height, (floor, step), head, furniture
    )
    return replace(cut, hole=hole)


def storey_ceilings(terrains: Iterable[Terrain], height: float) -> list[float]:
    """Rising: for each floor, the height above which the set is hidden to show it."""
    floors: list[float] = []
    for level in sorted(level for terrain in terrains for level in _levels(terrain, height)):
        floors += [level] * (not floors or level - floors[-1] > MIN_STOREY * height)
    return [floor + MIN_STOREY * height for floor in floors]


@cached_on("terrain")
def _levels(terrain: Terrain, height: float) -> list[float]:
    """The heights at which it has much level floor."""
    placed = placed_triangles(terrain)
    corners = placed.corners[placed.has(Role.WALKABLE)]
    normals = area_normals(corners) / 2
    level = normals[:, 2] > 0.95 * length(normals)
    bands, members = np.unique(np.round(corners[level, 0, 2] / (STOREY_BAND * height)), return_inverse=True)
    large = np.bincount(members, normals[level, 2], len(bands)) >= MIN_STOREY_AREA * height**2
    return (bands[large] * STOREY_BAND * height).tolist()
