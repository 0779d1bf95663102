"""Leads a path of waypoints through a set. Each piece of the drawn curve that is clear stays as it is."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from gaitstudio.engines.routing.survey import SAME_FLOOR_LEGS, survey
from gaitstudio.engines.routing.walls import cell_size, nearest_walls
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import TINY, Floats, distance_along, interpolate_columns, length, unit
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.pipeline.banks import is_on_a_bank
from gaitstudio.pipeline.timetable import TURNING_PAUSE_SECONDS
from gaitstudio.pipeline.waypoints import RoutedPath, curve_at, visited
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.jumping import JumpAbility

if TYPE_CHECKING:
    from gaitstudio.engines.routing.search import Way

ROUGH_SAMPLES = 8  # of a piece, which tell how many it needs
MAX_SAMPLES = 1_000_000  # a longer path is refused when it is timed
MAX_TIGHT_DETOUR = 1.5  # times the drawn curve's length: he rather squeezes through than goes further
BEARING_RADII = 4.0  # of a route to each side of a waypoint, which tell the way through it
TURN_BACK_COSINE = -0.6
KINK_COSINE = 0.99
STOREY_HEADROOMS = 1.25  # the underside of an open stair that he cannot stand under is lower


def routed(path: RootPath, ground: Ground, ability: JumpAbility | None, locked: Mapping[int, Floats] = {}) -> RootPath:
    """The path itself if nothing is in its way. Raises if a waypoint on the terrain cannot be reached.

    `locked` has the lines on which some pieces were approved. The routes beside them join those, and not new ones.
    """
    points = visited(path)
    if len(path.points) < 2 or not (lines := _drawn_lines(path, cell_size(ground.mobility))):
        return path
    floors = ground.standing_heights([point.position for point in points])
    _check_storeys(path, ground, floors)
    if _is_clear(ground, lines, floors):
        return path
    on_floors = (
        replace(point, position=(*point.position[:2], floor)) if np.isfinite(floor) else point
        for point, floor in zip(path.points, floors.tolist(), strict=False)
    )
    drawn = replace(path, points=tuple(on_floors))
    lines = _drawn_lines(drawn, cell_size(ground.mobility))
    ways, fixed = dict[int, "Way"](), _kept(ground, lines, locked)
    lines, kept = [fixed.get(piece, line) for piece, line in enumerate(lines)], set(fixed)
    for piece, line in enumerate(lines):
        if piece in kept:
            continue
        # A waypoint off the terrain is the check's to report, as it is on a terrain with nothing in the way.
        if points[piece + 1].jump or np.isnan(floors[piece : piece + 2]).any() or not length(line - line[0]).any():
            continue
        found = survey(ground, line)
        is_blocked = found.is_blocked or not _is_same(ground, found.heights[-1], floors[piece + 1])
        if found.is_tight or is_blocked or _has_kink(lines, piece, kept):
            if (way := _way(ground, line, ability, is_blocked)) is not None:
                ways[piece] = way
                continue
            if is_blocked:
                line[1:-1, 2] = found.heights[1:-1]
                raise _unreachable(path, piece, ground, line)
        if is_on_a_bank(ground, draped := np.column_stack([line[:, :2], found.heights])):
            along = distance_along(draped)
            fixed[piece] = interpolate_columns(np.linspace(0, along[-1], len(line)), along, draped)
    return _joined(drawn, lines, ways, fixed, ground) if ways or fixed else path


def _drawn_lines(path: RootPath, spacing: float) -> list[Floats]:
    """Each piece's (points, 3), from end to end."""
    count = len(visited(path)) - 1
    rough = curve_at(path, np.linspace(0, count, count * ROUGH_SAMPLES + 1))
    sizes = length(np.diff(rough[:, :2], axis=0)).reshape(count, -1).max(axis=1) * ROUGH_SAMPLES / spacing
    if not sizes.sum() < MAX_SAMPLES:
        return []
    bounds = np.append(0, np.cumsum(sizes.astype(int) + 1))
    line = curve_at(path, np.interp(np.arange(bounds[-1] + 1), bounds, np.arange(count + 1)))
    return [line[start : stop + 1] for start, stop in pairwise(bounds.tolist())]


def _check_storeys(path: RootPath, ground: Ground, floors: Floats) -> None:
    """A covered waypoint goes to the top of a box, a hill or a tread, but not through the air to the storey above."""
    own = ground.mobility
    for index, (point, floor) in enumerate(zip(path.points, floors.tolist(), strict=False)):
        if floor - point.position[2] > STOREY_HEADROOMS * own.headroom:
            found = ground.floors(np.array([point.position]))
            off = found.heights - point.position[2]
            passed = (off > -SAME_FLOOR_LEGS * own.leg_length) & (found.heights < floor)
            if (passed & (off < SAME_FLOOR_LEGS * own.leg_length)).any() and (found.room[passed] > own.step).any():
                raise GaitError(
                    f"{waypoint_title(path, index)} cannot be reached: there is no headroom on its floor. "
                    "Move the waypoint, or what stands over it."
                )


def _kept(ground: Ground, lines: list[Floats], locked: Mapping[int, Floats]) -> dict[int, Floats]:
    """Of the locked lines, those that he walks from end to end. One with a jump in it needs its route's waypoints."""
    if not locked:
        return {}
    from gaitstudio.engines.routing.smoothing import retraced

    kept, radius = {}, ground.mobility.radius
    for piece, walked in locked.items():
        if distance_along(walked[:, :2])[-1] > radius and not survey(ground, walked).is_blocked:
            line = retraced(walked, radius)
            # Another actor may have led him off a waypoint.
            kept[piece] = line + np.linspace(lines[piece][0] - line[0], lines[piece][-1] - line[-1], len(line))
    return kept


def _has_kink(lines: list[Floats], piece: int, kept: set[int]) -> bool:
    """Whether a drawn piece meets a locked one at an angle."""
    joints = ((lines[at], lines[at + 1]) for at in (piece - 1, piece) if {at, at + 1} & kept)
    return any(unit((a[-1] - a[-2])[:2]) @ unit((b[1] - b[0])[:2]) < KINK_COSINE for a, b in joints)


def _is_clear(ground: Ground, lines: list[Floats], floors: Floats) -> bool:
    """The whole curve at once. On one that is drawn at height 0, only the last waypoint must be on its own floor."""
    line = np.vstack([lines[0][:1], *(each[1:] for each in lines)])
    found = survey(ground, line)
    reached = found.heights[np.cumsum([0, *(len(each) - 1 for each in lines)])]
    stated = slice(None) if line[:, 2].any() else slice(-1, None)
    if found.is_tight or not _is_same(ground, reached[stated], floors[stated]):
        return False
    return not is_on_a_bank(ground, np.column_stack([line[:, :2], found.heights]))


def _is_same(ground: Ground, heights: Floats, floors: Floats) -> bool:
    return bool((np.abs(heights - floors) < SAME_FLOOR_LEGS * ground.mobility.leg_length).all())


def _way(ground: Ground, line: Floats, ability: JumpAbility | None, is_blocked: bool) -> "Way | None":
    from gaitstudio.engines.routing.search import find_way

    way = find_way(ground, line, ability if is_blocked else None)
    if way is None or is_blocked:
        return way
    drawn, found = (distance_along(each[:, :2])[-1] for each in (line, way.lines[0]))
    # A route that is much shorter has left out a loop or a bend that she drew.
    return way if drawn / MAX_TIGHT_DETOUR < found < MAX_TIGHT_DETOUR * drawn + ground.mobility.radius else None


def waypoint_title(path: RootPath, index: int) -> str:
    """As a refusal names it."""
    return f"Waypoint {index % len(path.points) + 1} of the path {path.name}"


def _unreachable(path: RootPath, piece: int, ground: Ground, line: Floats) -> GaitError:
    """`line` is the drawn piece, on the floor that he would stay on, or NaN."""
    from gaitstudio.engines.routing.search import last_reached

    line = line[np.isfinite(line[:, 2])]
    triangles = nearest_walls(ground, line, ground.mobility.radius / 2).triangles.tolist()
    things = [ground.object_names[ground.solids.objects[each]] if each >= 0 else "" for each in triangles]
    for index, thing in ((piece, things[0]), (piece + 1, things[-1])):
        if thing:
            return GaitError(
                f"{waypoint_title(path, index)} cannot be reached: {thing} leaves no room to stand there. "
                "Move the waypoint, or change the object's role."
            )
    # What he can walk round is not to blame.
    first = next((f"{thing} is in the way, and " for thing in things[last_reached(ground, line) :] if thing), "")
    return GaitError(
        f"{waypoint_title(path, piece + 1)} cannot be reached from the one before: {first}every way there "
        "is too narrow, too low or too steep for this character. Move the waypoint, or open a way to it."
    )


def _joined(
    drawn: RootPath, lines: list[Floats], ways: "dict[int, Way]", fixed: dict[int, Floats], ground: Ground
) -> RoutedPath:
    own, reach = visited(drawn), BEARING_RADII * ground.mobility.radius
    through = {at: _direction(drawn, at, lines, ways, reach) for piece in ways for at in (piece, piece + 1)}
    points, pieces, marks = list[Waypoint](), list[int | Floats](), list[int]()
    for piece, (point, following) in enumerate(pairwise(own)):
        marks.append(len(points))
        points.append(point)
        if piece not in ways:
            pieces.append(fixed.get(piece, piece))
            continue
        walked = ways[piece].smoothed(through[piece], through[piece + 1])
        speed = point.speed if following.speed is not None else None
        pieces.append(walked[0])
        for before, after in pairwise(walked):
            (x, y, z), (to_x, to_y, to_z) = before[-1].tolist(), after[0].tolist()
            points += [Waypoint((x, y, z), speed or None), Waypoint((to_x, to_y, to_z), speed or None, jump=True)]
            pieces += [np.array([before[-1], after[0]]), after]
    if not drawn.closed:
        marks.append(len(points))
        points.append(own[-1])
    return RoutedPath(drawn.name, tuple(points), drawn.speed, drawn.closed, None, drawn, tuple(pieces), tuple(marks))


def _direction(path: RootPath, at: int, lines: list[Floats], ways: "dict[int, Way]", reach: float) -> Floats | None:
    """The way through a waypoint next to a route; None where he may turn there as he likes."""
    point, (before, after) = visited(path)[at], ((at - 1) % len(lines), at % len(lines))
    is_end = not path.closed and at in (0, len(lines))
    if is_end or point.corner or point.face is not None or point.pause >= TURNING_PAUSE_SECONDS:
        return None
    sides = []
    for piece, end, way in ((before, -1, -1), (after, 0, 1)):
        line = (ways[piece].lines[end] if piece in ways else lines[piece])[::way] * [1, 1, 0]
        if piece not in ways:  # the drawn curve has its own
            return None if length(line[1] - line[0]) < TINY else way * unit(line[1] - line[0])
        sides.append(way * unit(line[distance_along(line) <= reach][-1] - line[0]))
    return unit(sides[0] + sides[1]) if sides[0] @ sides[1] > TURN_BACK_COSINE else None
