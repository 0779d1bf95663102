"""Holds from one click: he is given a mark to stop on, the nearer hand, and frames that are tied to the mark."""

from dataclasses import replace

import numpy as np

from gaitstudio.edits import hands, ties
from gaitstudio.edits.hand_stops import beside_rail, bulk_of, leg_of, passing, route_of, stop_at
from gaitstudio.edits.layer_times import tie_if_near
from gaitstudio.edits.layers import set_layer
from gaitstudio.engines.hands.surfaces import normal_at, tops_at, trace_rail
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Floats, length
from gaitstudio.model.layers import Layer
from gaitstudio.model.project import Project
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.model.terrain import Role, Terrain, placed_triangles
from gaitstudio.pipeline.props import carrying_layers, hold_span, missing_object, place_of
from gaitstudio.pipeline.scene import solve_routes
from gaitstudio.rig.arm_ik import arm_on, jointed_arms

PICK_SECONDS, PUT_SECONDS = 0.9, 1.4  # after he has turned to it
TOUCH_SECONDS = 1.5
# In leg's lengths.
MAX_TOUCHED_LEGS = 0.85  # he touches what is this near without going to it
MAX_ONE_HAND_LEGS = 0.17  # the width of what he takes in one
MAX_JOINED_LEGS = 1.5  # between two who hold hands
MAX_PROP_LEGS = 2.5
ON_SURFACE_LEGS = 0.05


def pick_up(project: Project, walk_name: str, prop: str, sides: str | None = None) -> tuple[Project, str]:
    """He stops at the prop on his way, after all that he carries so far, and keeps it."""
    terrain, leg = hands.set_of(project, walk_name), leg_of(project)
    low, high = terrain.object_boxes[terrain.index(prop)]
    if (high - low).max() > MAX_PROP_LEGS * leg:
        raise GaitError(f"{prop} is {(high - low).max():.1f} m across, too large to carry. Choose a smaller object.")
    project = ties.settled(hands.as_prop(project, walk_name, prop), walk_name)
    route, place, after = route_of(project, walk_name), np.append((low + high)[:2] / 2, low[2]), -np.inf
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
    project, start = stop_at(project, walk_name, place, after, PICK_SECONDS, bulk_of(terrain, prop))
    return hands.add_carry(project, walk_name, prop, sides, start)


def carried_layer(project: Project, walk_name: str, chosen: str | None = None) -> Layer | None:
    """What Put Down is for: the prop that he never puts down, or else the chosen one, or else the last."""
    layers = carrying_layers(project.walk(walk_name))
    return max(layers[::-1], key=lambda layer: (layer.end is None, layer.name == chosen), default=None)


def put_down(project: Project, walk_name: str, name: str, point: Floats, on: str | None) -> Project:
    """He stops at the place, and sets the prop down on it."""
    project = ties.settled(project, walk_name)
    layer, hold = hands.hold_named(project, walk_name, name)
    bulk = bulk_of(hands.set_of(project, walk_name), hold.prop or "")._replace(heading=None)
    project, end = stop_at(project, walk_name, point, layer.start.frame, PUT_SECONDS, bulk)
    return hands.put_down(ties.settled(project, walk_name), walk_name, name, point, on, end)


def with_marks(project: Project, walk_name: str) -> Project:
    """Give him his stops again, for the holds whose waypoints have gone, as when the path was drawn anew."""
    walk, after = project.walk(walk_name), -np.inf
    if walk.terrain is None or walk.path not in project.paths:
        return project
    terrain, lying = project.terrain(walk.terrain), dict[str, Floats]()

    def again(project: Project, time: ShotTime, place: Floats, delay: float) -> tuple[Project, ShotTime]:
        if time.waypoint is None or ties.tied_point(project.path(walk.path), time) is not None:
            return project, replace(time, frame=route_of(project, walk_name).path.frame_of(time))
        return stop_at(project, walk_name, place, after, delay)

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
    terrain, route = hands.set_of(project, walk_name), route_of(project, walk_name)
    placed, way = placed_triangles(terrain, tuple(Role)), passing(route, point)[0]
    line = trace_rail(placed.corners, point, way, leg_of(project))
    if not len(line):
        x, y, z = point.round(2) + 0
        raise GaitError(f"No rail runs beside the path at ({x:g}, {y:g}, {z:g}). Choose a point on top of one.")
    side = side or passing(route, line[len(line) // 2])[1]
    project = beside_rail(ties.settled(project, walk_name), walk_name, line, frames)
    for layer in carrying_layers(route.walk):  # what he carries in that hand alone goes into the other
        if layer.hand and layer.hand.sides == side and len(jointed_arms(project.rig)) == 2:
            project = hands.set_hold(project, walk_name, layer.name, sides="lr".replace(side, ""))
    start, end = (ShotTime(route.path.track.frames[0].item()), None) if frames is None else map(ShotTime, frames)
    assert start is not None
    on = object_under(terrain, line[len(line) // 2], 2 * leg_of(project), tuple(Role)) or terrain.objects[0].name
    return hands.add_rail(project, walk_name, side, line, start, end, on)


def touch(project: Project, walk_name: str, point: Floats, on: str | None, frame: float) -> tuple[Project, str]:
    """The nearer hand on a place: from that frame if he then stands near it, and else at a mark that he is given."""
    project = ties.settled(project, walk_name)
    route, leg = route_of(project, walk_name), leg_of(project)
    frames = frame + np.array([0, round(TOUCH_SECONDS * route.fps)])
    start, end = ShotTime(frame), ShotTime(float(frames[1]))
    if on is not None and length((route.at(frames / float(route.fps)) - point)[:, :2]).max() > MAX_TOUCHED_LEGS * leg:
        project, start = stop_at(project, walk_name, point, -np.inf, hands.REACH_SECONDS)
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
    if other is None or gaps[other][0] > MAX_JOINED_LEGS * leg_of(project):
        raise GaitError("Nobody is within his reach on this frame. Go to one on which he is beside another actor.")
    his, hers = (np.interp(seconds[0], r.seconds, r.path.track.heading) + r.direction for r in (own, routes[other]))
    side = "r" if np.cos(his - hers) < 0 else nearer_hand(project, walk_name, routes[other].at(seconds[:1])[0], frame)
    together = int(np.append(gaps[other] > MAX_JOINED_LEGS * leg_of(project), True).argmax())
    if np.cos(his - hers) < 0:
        together = min(together, round(TOUCH_SECONDS * own.fps))
    theirs, end = "r" if np.cos(his - hers) < 0 else "lr".replace(side, ""), frame + max(together - 1, 1)
    project, name = hands.join_hands(project, walk_name, side, other, theirs, ShotTime(frame), ShotTime(end))
    return tie_if_near(project, walk_name, name, own.path), name


def nearer_hand(project: Project, walk_name: str, point: Floats, frame: float) -> str:
    route, arms = route_of(project, walk_name), jointed_arms(project.rig)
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
