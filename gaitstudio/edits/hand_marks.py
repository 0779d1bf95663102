"""Holds from one click: he is given a mark to stop on, the nearer hand, and frames that are tied to the mark."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaitstudio.edits import hands, paths, ties
from gaitstudio.edits.layer_times import tie_if_near
from gaitstudio.edits.layers import set_layer
from gaitstudio.engines.hands.carrying import level_heading
from gaitstudio.engines.hands.surfaces import clearances, normal_at, tops_at, trace_rail
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import UP, Floats, cross, dot, length, unit
from gaitstudio.model.layers import Layer
from gaitstudio.model.project import Project
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.model.terrain import Role, Terrain, placed_triangles
from gaitstudio.pipeline.props import carrying_layers, hold_span, missing_object, place_of
from gaitstudio.pipeline.routes import Route
from gaitstudio.pipeline.scene import solve_routes
from gaitstudio.rig.arm_ik import arm_on, jointed_arms
from gaitstudio.rig.size import body_size

PAUSE_SECONDS = 2.4  # at a mark, to pick something up or to put it down
PICK_SECONDS, PUT_SECONDS = 0.9, 1.4  # after he has turned to it
TOUCH_SECONDS = 1.5
STILL_RADIANS = 2e-3  # in a frame
# In leg's lengths.
STANDING_LEGS = np.arange(0.45, 1.3, 0.025)  # from the thing, in order of preference
MAX_TOUCHED_LEGS = 0.85  # he touches what is this near without going to it
MAX_KEPT_LEGS, MAX_MOVED_LEGS = 0.6, 1.6  # a waypoint this near is his mark as it is, or is moved to become it
MIN_CLEAR_LEGS, KNEE_LEGS, HEAD_LEGS = 0.24, 0.3, 1.7  # of what stands between his knees and his head
HAND_HEIGHT_LEGS = 1.0
MAX_ONE_HAND_LEGS = 0.17  # the width of what he takes in one
MAX_JOINED_LEGS = 1.5  # between two who hold hands
MAX_PROP_LEGS = 2.5
ON_SURFACE_LEGS = 0.05
TOES_LEGS = 0.36  # from his root to a prop, so that he does not stand on it
ASKEW_LEGS = 0.2  # counts against a place at a prop's corner
BEARINGS = np.radians(np.arange(0, 360, 15))
DETOUR_SHARE = 0.15  # of the way to a standing place counts against it, beside the distance that he must reach


class _Bulk(NamedTuple):
    heading: float  # of its sides
    half_width: float


def _bulk(terrain: Terrain, prop: str) -> _Bulk:
    index = terrain.index(prop)
    return _Bulk(
        level_heading(terrain.object_matrices[index]), float(np.ptp(terrain.object_boxes[index], axis=0)[:2].min()) / 2
    )


def pick_up(project: Project, walk_name: str, prop: str, sides: str | None = None) -> tuple[Project, str]:
    """He stops at the prop on his way, after all that he carries so far, and keeps it."""
    terrain, leg = hands.set_of(project, walk_name), _leg(project)
    low, high = terrain.object_boxes[terrain.index(prop)]
    if (high - low).max() > MAX_PROP_LEGS * leg:
        raise GaitError(f"{prop} is {(high - low).max():.1f} m across, too large to carry. Choose a smaller object.")
    project = ties.settled(hands.as_prop(project, walk_name, prop), walk_name)
    route, place, after = _route(project, walk_name), np.append((low + high)[:2] / 2, low[2]), -np.inf
    for layer in sorted(carrying_layers(route.walk), key=lambda layer: hold_span(layer, route.path)):
        assert layer.hand is not None
        if layer.end is None:
            raise GaitError(f"He is still carrying {layer.hand.prop}. Put that down first.")
        after = hold_span(layer, route.path)[1]
        if layer.hand.prop == prop:
            place = place_of(hands.hold_named(project, walk_name, layer.name)[0], terrain)
    if sides is None:
        arms = "".join(jointed_arms(project.rig)) or "r"
        sides = arms[-1] if (high - low)[:2].max() < MAX_ONE_HAND_LEGS * leg else arms
    project, start = _stop_at(project, walk_name, place, after, PICK_SECONDS, _bulk(terrain, prop))
    return hands.add_carry(project, walk_name, prop, sides, start)


def carried_layer(project: Project, walk_name: str, chosen: str | None = None) -> Layer | None:
    """What Put Down is for: the prop that he never puts down, or else the chosen one, or else the last."""
    layers = carrying_layers(project.walk(walk_name))
    return max(layers[::-1], key=lambda layer: (layer.end is None, layer.name == chosen), default=None)


def put_down(project: Project, walk_name: str, name: str, point: Floats, on: str | None) -> Project:
    """He stops at the place, and sets the prop down on it."""
    project = ties.settled(project, walk_name)
    after = hands.hold_named(project, walk_name, name)[0].start.frame
    project, end = _stop_at(project, walk_name, point, after, PUT_SECONDS)
    return hands.put_down(ties.settled(project, walk_name), walk_name, name, point, on, end)


def with_marks(project: Project, walk_name: str) -> Project:
    """Give him his stops again, for the holds whose waypoints have gone, as when the path was drawn anew."""
    walk, after = project.walk(walk_name), -np.inf
    if walk.terrain is None or walk.path not in project.paths:
        return project
    terrain, lying = project.terrain(walk.terrain), dict[str, Floats]()

    def again(project: Project, time: ShotTime, place: Floats, delay: float) -> tuple[Project, ShotTime]:
        if time.waypoint is None or ties.tied_point(project.path(walk.path), time) is not None:
            return project, replace(time, frame=_route(project, walk_name).path.frame_of(time))
        return _stop_at(project, walk_name, place, after, delay)

    lost = {time.waypoint for layer in walk.layers for time in (layer.start, layer.end) if time and layer.hand}
    if lost - {None} <= {point.tag for point in project.path(walk.path).points}:
        return project
    for layer in sorted(walk.layers, key=lambda layer: layer.start.frame):
        if (
            layer.hand is None
            or missing_object(layer, terrain)
            or not (layer.hand.prop or layer.object)
            or layer.hand.rail
        ):
            continue
        place, end = place_of(layer, terrain), layer.end
        if (prop := layer.hand.prop) is None:
            project, start = again(project, layer.start, place, hands.REACH_SECONDS)
            end = end and _later(start, end.frame - layer.start.frame)
        else:
            low, high = terrain.object_boxes[terrain.index(prop)]
            project, start = again(project, layer.start, lying.get(prop, (low + high) / 2), PICK_SECONDS)
            after, lying[prop] = start.frame, place
            project, end = again(project, end, place, PUT_SECONDS) if end else (project, None)
        project, after = set_layer(project, walk_name, layer.name, start=start, end=end), (end or start).frame
    return project


def _later(time: ShotTime, frames: float) -> ShotTime:
    return replace(time, frame=time.frame + frames, offset=time.offset + frames)


def hold_rail(
    project: Project, walk_name: str, point: Floats, side: str | None = None, frames: tuple[float, float] | None = None
) -> tuple[Project, str]:
    """The rail at that point, for as long as he walks beside it."""
    terrain, route = hands.set_of(project, walk_name), _route(project, walk_name)
    placed, (_, way, nearer) = placed_triangles(terrain, tuple(Role)), _passing(route, point)
    line = trace_rail(placed.corners, point, way, _leg(project))
    if not len(line):
        x, y, z = point.round(2) + 0
        raise GaitError(f"No rail runs beside the path at ({x:g}, {y:g}, {z:g}). Choose a point on top of one.")
    side = side or _passing(route, line[len(line) // 2])[2] or nearer
    for layer in carrying_layers(route.walk):  # what he carries in that hand alone goes into the other
        if layer.hand and layer.hand.sides == side and len(jointed_arms(project.rig)) == 2:
            project = hands.set_hold(project, walk_name, layer.name, sides="lr".replace(side, ""))
    start, end = (ShotTime(route.path.track.frames[0].item()), None) if frames is None else map(ShotTime, frames)
    assert start is not None
    on = object_under(terrain, line[len(line) // 2], 2 * _leg(project), tuple(Role)) or terrain.objects[0].name
    return hands.add_rail(project, walk_name, side, line, start, end, on)


def touch(project: Project, walk_name: str, point: Floats, on: str | None, frame: float) -> tuple[Project, str]:
    """The nearer hand on a place: from that frame if he then stands near it, and else at a mark that he is given."""
    project = ties.settled(project, walk_name)
    route, leg = _route(project, walk_name), _leg(project)
    frames = frame + np.array([0, round(TOUCH_SECONDS * route.fps)])
    start, end = ShotTime(frame), ShotTime(float(frames[1]))
    if on is not None and length((route.at(frames / float(route.fps)) - point)[:, :2]).max() > MAX_TOUCHED_LEGS * leg:
        project, start = _stop_at(project, walk_name, point, -np.inf, hands.REACH_SECONDS)
        end = _later(start, end.frame - frame)
    elif (mark := ties.point_near(route.path, *frames)) is not None:
        project, start = ties.tied(project, route.path, start, mark)
        project, end = ties.tied(project, route.path, end, mark)
    side, normal = nearer_hand(project, walk_name, point, start.frame), None
    if on is not None:
        placed = placed_triangles(terrain := hands.set_of(project, walk_name), tuple(Role))
        normal = normal_at(placed.corners[placed.objects == terrain.index(on)], point, ON_SURFACE_LEGS * leg)
    return hands.add_reach(project, walk_name, side, point, start, end, on, normal)


def join_nearest(project: Project, walk_name: str, frame: float) -> tuple[Project, str]:
    """The hand of the nearest actor from that frame until they part: a handshake if they face each other."""
    routes = solve_routes(project, walk_name)
    own = routes.pop(project.active)
    seconds = own.seconds[own.path.track.frames >= min(frame, own.path.track.frames[-2])]
    gaps = {name: length(route.at(seconds) - own.at(seconds)) for name, route in routes.items()}
    other = min(gaps, key=lambda name: gaps[name][0], default=None)
    if other is None or gaps[other][0] > MAX_JOINED_LEGS * _leg(project):
        raise GaitError("Nobody is within his reach on this frame. Go to one on which he is beside another actor.")
    his, hers = (np.interp(seconds[0], r.seconds, r.path.track.heading) + r.direction for r in (own, routes[other]))
    side = "r" if np.cos(his - hers) < 0 else nearer_hand(project, walk_name, routes[other].at(seconds[:1])[0], frame)
    together = int(np.append(gaps[other] > MAX_JOINED_LEGS * _leg(project), True).argmax())
    if np.cos(his - hers) < 0:
        together = min(together, round(TOUCH_SECONDS * own.fps))
    theirs, end = "r" if np.cos(his - hers) < 0 else "lr".replace(side, ""), frame + max(together - 1, 1)
    project, name = hands.join_hands(project, walk_name, side, other, theirs, ShotTime(frame), ShotTime(end))
    return tie_if_near(project, walk_name, name, own.path), name


def nearer_hand(project: Project, walk_name: str, point: Floats, frame: float) -> str:
    route, arms = _route(project, walk_name), jointed_arms(project.rig)
    track = route.path.track
    row = np.abs(track.frames - frame).argmin()
    towards = point - route.at(route.seconds[row : row + 1])[0]
    side = "l" if np.sin(np.arctan2(towards[1], towards[0]) - track.heading[row] - route.direction) > 0 else "r"
    return side if side in arms else arm_on(project.rig, next(iter(arms), side)).side


def object_under(terrain: Terrain, point: Floats, leg_length: float, roles: tuple[Role, ...]) -> str | None:
    """The object whose top the point lies on."""
    placed, near = placed_triangles(terrain, roles), ON_SURFACE_LEGS * leg_length
    triangle = tops_at(placed.corners, point[None], near, near)[1][0]
    return None if triangle < 0 else terrain.objects[placed.objects[triangle]].name


def _leg(project: Project) -> float:
    return project.rig.leg_length * project.actor.scale


def _clear(project: Project) -> float:
    """How near he stands to a table."""
    size = body_size(project.rig)
    return max(max(size.half_width, size.half_length) * project.actor.scale, MIN_CLEAR_LEGS * _leg(project))


def _route(project: Project, walk_name: str) -> Route:
    return solve_routes(project, walk_name)[project.active]


def _passing(route: Route, point: Floats, after: float = -np.inf) -> tuple[int, Floats, str]:
    """The row on which he is nearest to a point, the way that he goes there, and the side that it is on."""
    places, leg = route.at(route.seconds), _leg(route.project)
    gaps = length(places + HAND_HEIGHT_LEGS * leg * UP - point)
    row = int(np.where(route.path.track.frames >= min(after, route.path.track.frames[-1]), gaps, np.inf).argmin())
    near = np.flatnonzero(length(places - places[row]) > leg / 2)
    before, later = near[near < row].max(initial=0), near[near > row].min(initial=len(places) - 1)
    way = places[later] - places[before]
    return row, way, "l" if cross(way, point - places[row])[2] > 0 else "r"


def _stop_at(
    project: Project, walk_name: str, place: Floats, after: float, delay: float, prop: _Bulk | None = None
) -> tuple[Project, ShotTime]:
    """The path with a mark that faces the place, and the time `delay` seconds after he has turned to it.

    A path that has its own times is left alone, and the time is that of his nearest pass.
    """
    route, leg = _route(project, walk_name), _leg(project)
    row, frames, own = _passing(route, place, after)[0], route.path.track.frames, project.paths.get(route.walk.path)
    if own is None or own.clip is not None or route.walk.leader or route.path.point_frames is None:
        return project, ShotTime(max(float(frames[row]), after + 1))
    arrivals, floor = route.path.point_frames[: len(own.points)], route.at(route.seconds[row : row + 1])[0]
    marks = route.at(arrivals / float(route.fps))
    gaps = length((marks - place)[:, :2]) + np.where(np.abs(marks[:, 2] - floor[2]) > leg, np.inf, 0)
    tied = {time.waypoint for layer in route.walk.layers if layer.hand for time in (layer.start, layer.end) if time}
    taken = np.array([point.tag is not None and point.tag in tied for point in own.points])
    gaps[(arrivals < after) | taken] = np.inf
    index = int(gaps.argmin())
    if gaps[index] > MAX_MOVED_LEGS * leg:
        index = max(int(arrivals.searchsorted(max(frames[row], after), "right")), 1)
        own = paths.insert_point(own, index, _standing_place(project, walk_name, place, floor, prop))
    else:
        stand = _standing_place(
            project, walk_name, place, marks[index] if gaps[index] > leg / 2 else _back(route, index, floor), prop
        )
        if not STANDING_LEGS[0] * 0.8 < gaps[index] / leg < MAX_KEPT_LEGS or _room(project, walk_name, marks[[index]])[
            0
        ] < _clear(project):
            own = paths.place_points(own, [index], stand[None])
    face, pause = tuple(place[:2].tolist()), max(own.points[index].pause, PAUSE_SECONDS)
    # A tag that a hold remembers from a waypoint that has gone must not come back on another.
    tag = own.points[index].tag or 1 + max(filter(None, [*tied, *(each.tag for each in own.points)]), default=0)
    project = project.with_path(paths.set_points(own, [index], face=face, pause=pause, heading=None, tag=tag))
    path = _route(project, walk_name).path
    assert path.point_frames is not None
    arrival, fps = path.point_frames[index], float(path.track.fps)
    bearing = path.track.heading[(path.track.frames >= arrival)]
    still = np.convolve(np.abs(np.diff(bearing, append=bearing[-1:])) < STILL_RADIANS, np.ones(round(fps)))[
        round(fps) - 1 :
    ]
    return ties.tied(project, path, ShotTime(float(round(arrival + still.argmax() + delay * fps))), index)


def _back(route: Route, index: int, floor: Floats) -> Floats:
    """A little way back along the route from a waypoint, which shows the side that he comes from."""
    assert route.path.point_frames is not None
    places = route.at(route.seconds[route.path.track.frames <= route.path.point_frames[index]])
    far = places[length(places - places[-1]) > _leg(route.project)] if len(places) else places
    return np.append(far[-1, :2], floor[2]) if len(far) else floor


def _room(project: Project, walk_name: str, places: Floats) -> Floats:
    """How far each of some places on one floor is from what is in his way. None where that floor is missing."""
    terrain, leg, floor = hands.set_of(project, walk_name), _leg(project), float(places[0, 2])
    placed = placed_triangles(terrain)
    room = clearances(placed.corners, places, floor + KNEE_LEGS * leg, floor + HEAD_LEGS * leg, _clear(project))
    tops = tops_at(placed.corners[placed.has(Role.WALKABLE)], places, KNEE_LEGS * leg / 2, KNEE_LEGS * leg / 2)[0]
    return room * (np.isfinite(tops) | (not np.isfinite(tops).any()))


def _standing_place(project: Project, walk_name: str, place: Floats, origin: Floats, prop: _Bulk | None) -> Floats:
    """The nearest free floor from which to reach a place: if it can, towards `origin` and square to a prop."""
    leg, bearings = _leg(project), BEARINGS + (0.0 if prop is None else prop.heading)
    ways = np.column_stack([np.cos(bearings), np.sin(bearings), 0 * bearings])
    reaches = np.repeat(STANDING_LEGS * leg, len(ways))
    places = np.append(place[:2], origin[2]) + reaches[:, None] * np.tile(ways, (len(STANDING_LEGS), 1))
    turn = np.arccos(np.clip(dot(unit((places - place)[:, :2]), unit((origin - place)[:2])), -1, 1))
    cost = np.where(_room(project, walk_name, places) >= _clear(project), reaches + DETOUR_SHARE * leg * turn, np.inf)
    if prop is not None:
        cost += ASKEW_LEGS * leg * np.tile(np.abs(np.sin(2 * BEARINGS)), len(STANDING_LEGS))
        cost[reaches < prop.half_width + TOES_LEGS * leg] = np.inf
    if not np.isfinite(cost).any():
        raise GaitError("There is no room to stand within reach of that. Move it nearer to an edge.")
    return places[cost.argmin()].round(3)
