"""Where he stands or walks to reach something, and the waypoints that take him there."""

from typing import NamedTuple

import numpy as np

from gaitstudio.edits import paths, ties
from gaitstudio.engines.hands.carrying import level_heading
from gaitstudio.engines.hands.surfaces import clearances, is_in_sight, tops_at
from gaitstudio.engines.hands.touching import nearest_along
from gaitstudio.errors import GaitError
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import (
    UP,
    Floats,
    cross,
    distance_along,
    dot,
    interpolate_columns,
    length,
    runs,
    unit,
)
from gaitstudio.model.path import RootPath
from gaitstudio.model.project import Project
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.model.terrain import Role, Terrain, placed_triangles
from gaitstudio.pipeline.routes import Route
from gaitstudio.pipeline.scene import solve_routes
from gaitstudio.rig.size import body_size

PAUSE_SECONDS = 2.4  # at a mark, to pick something up or to put it down
STILL_RADIANS = 2e-3  # in a frame
# In leg's lengths.
STANDING_LEGS = np.arange(0.45, 1.3, 0.025)  # from the thing, in order of preference
MAX_KEPT_LEGS, MAX_MOVED_LEGS = 0.6, 1.6  # a waypoint this near is his mark as it is, or is moved to become it
MIN_CLEAR_LEGS, KNEE_LEGS, HEAD_LEGS = 0.24, 0.3, 1.7  # of what stands between his knees and his head
HAND_HEIGHT_LEGS = 1.0
TOES_LEGS = 0.36  # from his root to a prop, so that he does not stand on it
ASKEW_LEGS = 0.2  # counts against a place at a prop's corner
SKIN_LEGS = 0.1  # what is this near to a place is what it lies on, and not in the way of the hand
BESIDE_RAIL_LEGS = 0.1  # more than he must keep clear of it
MAX_RAIL_LEGS, RAIL_POINT_LEGS = 2.5, 2.0  # he goes over to a rail that is this near, with waypoints this far apart
BEARINGS = np.radians(np.arange(0, 360, 15))
DETOUR_SHARE = 0.15  # of the way to a standing place counts against it, beside the distance that he must reach
MAX_REACH_HEIGHTS = 1.2  # above his floor
ROUNDING_METRES = 0.002  # of a mark's place
STOREY_WEIGHT = 4.0  # a metre of height is this many of the way there, as on stairs


class Bulk(NamedTuple):
    heading: float | None  # of its sides, unless it turns with him
    half_width: float


def bulk_of(terrain: Terrain, prop: str) -> Bulk:
    index = terrain.index(prop)
    return Bulk(
        level_heading(terrain.object_matrices[index]), float(np.ptp(terrain.object_boxes[index], axis=0)[:2].min()) / 2
    )


def leg_of(project: Project) -> float:
    return project.rig.leg_length * project.actor.scale


def _set(project: Project, walk_name: str) -> Terrain:
    return project.terrain(project.walk(walk_name).terrain or "")


def _clear(project: Project) -> float:
    """How near he stands to a table."""
    size = body_size(project.rig)
    return max(max(size.half_width, size.half_length) * project.actor.scale, MIN_CLEAR_LEGS * leg_of(project))


def route_of(project: Project, walk_name: str) -> Route:
    return solve_routes(project, walk_name)[project.active]


def passing(route: Route, point: Floats) -> tuple[Floats, str]:
    """The way that he goes where he is nearest to a point, and the side that it is on."""
    places, leg = route.at(route.seconds), leg_of(route.project)
    row = int(length(places + HAND_HEIGHT_LEGS * leg * UP - point).argmin())
    near = np.flatnonzero(length(places - places[row]) > leg / 2)
    before, later = near[near < row].max(initial=0), near[near > row].min(initial=len(places) - 1)
    way = places[later] - places[before]
    return way, "l" if cross(way, point - places[row])[2] > 0 else "r"


def beside_rail(project: Project, walk_name: str, line: Floats, frames: tuple[float, float] | None) -> Project:
    """The path with waypoints along a rail that he passes out of reach. His marks stay."""
    route, leg = route_of(project, walk_name), leg_of(project)
    if (own := _waypoints(project, route)) is None or route.path.point_frames is None:
        return project
    places, stations, times = route.at(route.seconds), distance_along(line), route.path.track.frames
    along = nearest_along(line, places + HAND_HEIGHT_LEGS * leg * UP)
    rail, offset = interpolate_columns(along, stations, line), _clear(project) + BESIDE_RAIL_LEGS * leg
    away = (places - rail) * [1, 1, 0]
    beside = (along > offset / 2) & (along < stations[-1] - offset / 2) & (length(away) < MAX_RAIL_LEGS * leg)
    beside &= np.abs(rail[:, 2] - places[:, 2] - HAND_HEIGHT_LEGS * leg) < leg / 2
    beside &= frames is None or (times >= frames[0]) & (times <= frames[1])
    rows = max((np.arange(*run) for run in runs(beside)), key=lambda rows: np.ptp(along[rows]), default=None)
    if rows is None or np.median(length(away[rows])) < offset + BESIDE_RAIL_LEGS * leg:
        return project
    wanted, arrivals = places + unit(away) * offset - away, route.path.point_frames[: len(own.points)]
    for index in np.flatnonzero((arrivals >= times[rows[0]]) & (arrivals <= times[rows[-1]])).tolist():
        if not ties.is_mark(own.points[index]) and 0 < index < len(own.points) - 1:
            own = paths.place_points(own, [index], wanted[[times.searchsorted(arrivals[index])]].round(3))
    gone = distance_along(places[rows])
    spaced = np.linspace(0, gone[-1], int(gone[-1] / (RAIL_POINT_LEGS * leg)) + 2)
    for row in np.unique(rows[gone.searchsorted(spaced).clip(max=len(rows) - 1)])[::-1].tolist():
        if length(route.at(arrivals / float(route.fps)) - places[row]).min() > offset:
            own = paths.insert_point(own, max(int(arrivals.searchsorted(times[row])), 1), wanted[row].round(3))
    try:
        route_of(moved := project.with_path(own), walk_name)
    except GaitError:  # there is no floor beside it, and the hold's finding says that he is too far
        return project
    return moved


def with_rail_moved(project: Project, walk_name: str, line: Floats, move: Floats) -> Project:
    """The waypoints beside a rail go along with it where there is floor, and he comes over to where it now is."""
    path, leg = project.paths.get(project.walk(walk_name).path), leg_of(project)
    if path is None or len(path.points) < 2:
        return project
    places = paths.positions_of(path)
    hands = places + HAND_HEIGHT_LEGS * leg * UP
    away = hands - interpolate_columns(nearest_along(line, hands), distance_along(line), line)
    beside = (length(away[:, :2]) < _clear(project) + 3 * BESIDE_RAIL_LEGS * leg) & (np.abs(away[:, 2]) < leg / 2)
    for index in (np.flatnonzero(beside[1:-1]) + 1).tolist():
        place = np.append(transform.apply(move, places[index])[:2], places[index, 2])[None].round(3)
        if not ties.is_mark(path.points[index]) and _room(project, walk_name, place)[0] > 0:
            path = paths.place_points(path, [index], place)
    project = project if path is project.path(path.name) else project.with_path(path)
    try:
        return beside_rail(project, walk_name, transform.apply(move, line), None)
    except GaitError:  # the route says what is in his way
        return project


def _waypoints(project: Project, route: Route) -> RootPath | None:
    """His path, unless it has its own times or he takes his route from another."""
    own = project.paths.get(route.walk.path)
    return None if own is None or own.clip is not None or route.walk.leader else own


def _storey(project: Project, walk_name: str, place: Floats) -> float | None:
    """The height of the floor round a place, from which it can be reached."""
    placed, leg = placed_triangles(_set(project, walk_name)), leg_of(project)
    below = MAX_REACH_HEIGHTS * body_size(project.rig).height * project.actor.scale
    around = place + STANDING_LEGS[::8, None, None] * leg * _ways(BEARINGS)
    tops = tops_at(placed.corners[placed.has(Role.WALKABLE)], around.reshape(-1, 3), below, KNEE_LEGS * leg / 2)[0]
    return float(np.quantile(tops[np.isfinite(tops)], 0.5, method="lower")) if np.isfinite(tops).any() else None


def stop_at(
    project: Project, walk_name: str, place: Floats, after: float, delay: float, prop: Bulk | None = None
) -> tuple[Project, ShotTime]:
    """The path with a mark that faces the place, and the time `delay` seconds after he has turned to it.

    A path that has its own times is left alone, and the time is that of his nearest pass.
    """
    route, leg, storey = route_of(project, walk_name), leg_of(project), _storey(project, walk_name, place)
    places, frames = route.at(route.seconds), route.path.track.frames
    climbs = np.abs(places[:, 2] - (place[2] - HAND_HEIGHT_LEGS * leg if storey is None else storey))
    ways = np.hypot(length((places - place)[:, :2]), climbs * (1 if storey is None else STOREY_WEIGHT))
    row = int(np.where(frames >= min(after, frames[-1]), ways, np.inf).argmin())
    if (own := _waypoints(project, route)) is None or route.path.point_frames is None:
        return project, ShotTime(max(float(frames[row]), after + 1))
    floor = places[row] if storey is None or climbs[row] < SKIN_LEGS * leg else np.append(places[row, :2], storey)
    arrivals = route.path.point_frames[: len(own.points)]
    marks = route.at(arrivals / float(route.fps))
    gaps = length((marks - place)[:, :2]) + np.where(np.abs(marks[:, 2] - floor[2]) > leg, np.inf, 0)
    tied = {time.waypoint for layer in route.walk.layers if layer.hand for time in (layer.start, layer.end) if time}
    taken = np.array([point.tag is not None and point.tag in tied for point in own.points])
    gaps[(arrivals < after) | taken] = np.inf
    index = int(gaps.argmin())
    if gaps[index] > MAX_MOVED_LEGS * leg or not _in_sight(project, walk_name, marks[index], place):
        index = max(int(arrivals.searchsorted(max(frames[row], after), "right")), 1)
        own = paths.insert_point(own, index, _standing_place(project, walk_name, place, floor, prop))
    else:
        near = STANDING_LEGS[0] * 0.8 < gaps[index] / leg < MAX_KEPT_LEGS
        if not near or _room(project, walk_name, marks[[index]])[0] < _clear(project):
            origin = np.append(marks[index, :2], floor[2]) if gaps[index] > leg / 2 else _back(route, index, floor)
            own = paths.place_points(own, [index], _standing_place(project, walk_name, place, origin, prop)[None])
    face, pause = tuple(place[:2].tolist()), max(own.points[index].pause, PAUSE_SECONDS)
    # A tag that a hold remembers from a waypoint that has gone must not come back on another.
    tag = own.points[index].tag or 1 + max(filter(None, [*tied, *(each.tag for each in own.points)]), default=0)
    project = project.with_path(paths.set_points(own, [index], face=face, pause=pause, heading=None, tag=tag))
    path = route_of(project, walk_name).path
    assert path.point_frames is not None
    arrival, fps = path.point_frames[index], float(path.track.fps)
    bearing = path.track.heading[(path.track.frames >= arrival)]
    still = np.convolve(np.abs(np.diff(bearing, append=bearing[-1:])) < STILL_RADIANS, np.ones(round(fps)))[
        round(fps) - 1 :
    ]
    return ties.tied(project, path, ShotTime(float(round(arrival + still.argmax() + delay * fps))), index)


def with_room_to_stand(project: Project, walk_name: str, tag: int, place: Floats, prop: Bulk | None) -> Project:
    """A mark that went along with its place is put elsewhere if that has left it in a table, a wall or the air."""
    path = project.path(project.walk(walk_name).path)
    index = next((at for at, point in enumerate(path.points) if point.tag == tag and point.face is not None), None)
    if index is None:
        return project
    mark, storey = np.array(path.points[index].position), _storey(project, walk_name, place)
    moved_storey = storey is not None and abs(storey - mark[2]) > KNEE_LEGS * leg_of(project) / 2
    mark[2] = mark[2] if storey is None else storey
    roomy = _room(project, walk_name, mark[None])[0] > _clear(project) - ROUNDING_METRES
    if not (roomy and _in_sight(project, walk_name, mark, place)):
        try:
            mark = _standing_place(project, walk_name, place, mark, prop)
        except GaitError:  # the route says what is in his way
            return project
    elif not moved_storey:
        return project
    return project.with_path(paths.place_points(path, [index], mark[None]))


def _back(route: Route, index: int, floor: Floats) -> Floats:
    """A little way back along the route from a waypoint, which shows the side that he comes from."""
    assert route.path.point_frames is not None
    places = route.at(route.seconds[route.path.track.frames <= route.path.point_frames[index]])
    far = places[length(places - places[-1]) > leg_of(route.project)] if len(places) else places
    return np.append(far[-1, :2], floor[2]) if len(far) else floor


def _room(project: Project, walk_name: str, places: Floats) -> Floats:
    """How far each of some places on one floor is from what is in his way. None where that floor is missing."""
    terrain, leg, floor = _set(project, walk_name), leg_of(project), float(places[0, 2])
    placed = placed_triangles(terrain)
    room = clearances(placed.corners, places, floor + KNEE_LEGS * leg, floor + HEAD_LEGS * leg, _clear(project))
    tops = tops_at(placed.corners[placed.has(Role.WALKABLE)], places, KNEE_LEGS * leg / 2, KNEE_LEGS * leg / 2)[0]
    return room * (np.isfinite(tops) | (not np.isfinite(tops).any()))


def _standing_place(project: Project, walk_name: str, place: Floats, origin: Floats, prop: Bulk | None) -> Floats:
    """The nearest free floor from which to reach a place: if it can, towards `origin` and square to a prop."""
    leg, bearings = leg_of(project), BEARINGS + (0.0 if prop is None else prop.heading or 0.0)
    ways = _ways(bearings)
    reaches = np.repeat(STANDING_LEGS * leg, len(ways))
    places = np.append(place[:2], origin[2]) + reaches[:, None] * np.tile(ways, (len(STANDING_LEGS), 1))
    turn = np.arccos(np.clip(dot(unit((places - place)[:, :2]), unit((origin - place)[:2])), -1, 1))
    cost = np.where(_room(project, walk_name, places) >= _clear(project), reaches + DETOUR_SHARE * leg * turn, np.inf)
    if prop is not None:
        cost += (
            (prop.heading is not None) * ASKEW_LEGS * leg * np.tile(np.abs(np.sin(2 * BEARINGS)), len(STANDING_LEGS))
        )
        cost[reaches < prop.half_width + TOES_LEGS * leg] = np.inf
    if not np.isfinite(cost).any():
        raise GaitError("There is no room to stand within reach of that. Move it nearer to an edge.")
    free = places[cost.argsort(kind="stable")[: np.isfinite(cost).sum()]]
    return next((each for each in free if _in_sight(project, walk_name, each, place)), free[0]).round(3)


def _in_sight(project: Project, walk_name: str, stand: Floats, place: Floats) -> bool:
    """Whether no wall is between him and the place."""
    placed, leg = placed_triangles(_set(project, walk_name), (Role.WALKABLE, Role.OBSTACLE)), leg_of(project)
    eyes = stand + body_size(project.rig).eyes * project.actor.scale * UP
    return is_in_sight(placed.corners, eyes, place + SKIN_LEGS * leg * (UP + unit(eyes - place)))


def _ways(bearings: Floats) -> Floats:
    return np.column_stack([np.cos(bearings), np.sin(bearings), 0 * bearings])
