"""Edits of a path that is drawn through waypoints."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from itertools import pairwise
from math import inf, isfinite
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Floats, length, turned, unit
from gaitstudio.model.path import MIN_LOOP_POINTS, RootPath, Waypoint
from gaitstudio.model.project import Project

MIN_POINTS = 2
FACE_LEGS, FACE_SECONDS = 2.0, 1.0


def on_path(name: str, change: Callable[[RootPath], RootPath]) -> Callable[[Project], Project]:
    """An edit of one path as an edit of the project."""

    def edit(project: Project) -> Project:
        path = project.path(name)
        edited = change(path)
        return project if edited == path else project.with_path(edited)

    return edit


def positions_of(path: RootPath) -> Floats:
    """(points, 3)."""
    return np.array([point.position for point in path.points], dtype=float).reshape(-1, 3)


def set_points(path: RootPath, indices: Collection[int], **fields: Any) -> RootPath:
    """Set fields of `Waypoint` on each of those points."""
    points = (
        checked_point(replace(point, **fields)) if at in indices else point for at, point in enumerate(path.points)
    )
    return replace(path, points=tuple(points))


def name_point(path: RootPath, index: int, name: str) -> RootPath:
    """Name a waypoint, on one line. An empty name leaves it with its number."""
    return set_points(path, [index], name=" ".join(name.split()))


def set_speed(path: RootPath, speed: float | None) -> RootPath:
    _check_speed(speed)
    return replace(path, speed=speed)


def set_arrival(path: RootPath, index: int, seconds: float | None) -> RootPath:
    """Fix when that point is reached; None leaves it to the speeds. It must keep its order among the fixed points."""
    if seconds is not None:
        if index == 0:
            raise GaitError("The first point is where the walk starts. To set off later, give it a pause.")
        earliest, latest = arrival_limits(path, index)
        if not earliest < seconds < latest:
            raise GaitError(
                f"Point {index + 1} must be reached after {earliest:.4g} s"
                + (f" and before {latest:.4g} s" if isfinite(latest) else "")
                + ", because of the pauses and the fixed frames round it. Change those first."
            )
    return set_points(path, [index], arrival=seconds)


def arrival_limits(path: RootPath, index: int) -> tuple[float, float]:
    """The seconds between which the pauses and the other fixed arrivals leave that point."""
    earliest, latest = 0.0, inf
    for point in path.points[:index]:
        earliest = (point.arrival or earliest) + point.pause
    for point, following in reversed(list(pairwise(path.points[index:]))):
        latest = (following.arrival or latest) - point.pause
    return earliest, latest


def with_facing(path: RootPath, indices: Collection[int], faces: bool, leg_length: float) -> RootPath:
    """Each of those points stops and turns to a place on its left, which is then dragged, or no longer does."""
    places = positions_of(path)
    for index in indices:
        ahead = unit(places[max(index, 1)] - places[max(index, 1) - 1])
        x, y, _ = (places[index] + FACE_LEGS * leg_length * turned(ahead, np.pi / 2)).tolist()
        pause = path.points[index].pause or FACE_SECONDS * faces
        path = set_points(path, [index], face=(x, y) if faces else None, pause=pause)
    return path


def with_jumps(path: RootPath, indices: Collection[int], jumps: bool) -> RootPath:
    """Each of those points is jumped to from the one before, or no longer is."""
    reached = {index for index in indices if index or path.closed or not jumps}
    if not reached:
        raise GaitError("The first point is where the walk starts. Choose the point on which he is to land.")
    return set_points(path, reached, jump=True) if jumps else set_points(path, reached, jump=False, jump_height=None)


def set_closed(path: RootPath, closed: bool) -> RootPath:
    if closed and len(path.points) < MIN_LOOP_POINTS:
        raise GaitError(f"{path.name} needs three points to be a loop. Add one first.")
    return replace(path, closed=closed)


def stretches_at(path: RootPath, indices: Collection[int]) -> set[int]:
    """The stretches between those points, each by the point at its start. A lone point stands for the one after it."""
    count = len(path.points)
    last = count - 1 if path.closed else count - 2
    between = {index for index in indices if index <= last and (index + 1) % count in indices}
    return between | {min(index, last) for index in indices if (index - 1) % count not in between}


def place_points(path: RootPath, indices: Iterable[int], positions: Floats) -> RootPath:
    """Give each of those points its own new position."""
    for index, position in zip(indices, positions.tolist(), strict=True):
        path = set_points(path, [index], position=tuple(position))
    return path


def insert_point(path: RootPath, index: int, position: ArrayLike) -> RootPath:
    """A new point, which gets that index. Both halves of a straight stretch are straight."""
    point = replace(_waypoint(position), straight=index > 0 and path.points[index - 1].straight)
    return replace(path, points=(*path.points[:index], point, *path.points[index:]))


def extend(path: RootPath, index: int) -> RootPath:
    """A new point after that one: half way to the next, or at the end as far on again as the last stretch."""
    places = positions_of(path)
    if index + 1 < len(places) or path.closed:
        return insert_point(path, index + 1, (places[index] + places[(index + 1) % len(places)]) / 2)
    onward = places[index] - places[index - 1]
    return insert_point(path, index + 1, places[index] + (onward if length(onward) > 0 else [0.0, -1.0, 0.0]))


def delete_points(path: RootPath, indices: Collection[int]) -> RootPath:
    if len(set(range(len(path.points))) - set(indices)) < MIN_POINTS:
        raise GaitError(f"{path.name} needs at least two points. Move them, or draw a new path.")
    # With its take-off gone, a jump would start from wherever the point before that happens to be.
    landings = {(index + 1) % len(path.points) for index in indices}
    walked = with_jumps(path, landings, False) if landings else path
    kept = tuple(point for index, point in enumerate(walked.points) if index not in indices)
    kept = (replace(kept[0], arrival=None), *kept[1:])
    return replace(path, points=kept, closed=path.closed and len(kept) >= MIN_LOOP_POINTS)


def reverse(path: RootPath) -> RootPath:
    """Fixed arrivals are freed, since they would now run backwards."""
    points = path.points[::-1]
    turned_round = (  # a stretch now starts at its other end, and a jump lands where it took off
        replace(point, arrival=None, straight=after.straight, jump=before.jump, jump_height=before.jump_height)
        for before, point, after in zip(points[-1:] + points[:-1], points, points[1:] + points[:1], strict=True)
    )
    return replace(path, points=tuple(turned_round))


def redrawn(path: RootPath, positions: Iterable[ArrayLike]) -> RootPath:
    """The path through new points, with its name and speed. A keyed path becomes a drawn one."""
    return RootPath(path.name, tuple(map(_waypoint, positions)), path.speed)


def _waypoint(position: ArrayLike) -> Waypoint:
    x, y, z = np.asarray(position, dtype=float).tolist()
    return checked_point(Waypoint((x, y, z)))


def checked_point(point: Waypoint) -> Waypoint:
    if not all(map(isfinite, (*point.position, point.pause, point.heading or 0.0, *(point.face or ())))):
        raise GaitError("A path point's place, pause, heading and the place that it faces must be numbers.")
    if point.pause < 0:
        raise GaitError("A pause cannot be negative. Use 0 for none.")
    if point.jump_height is not None and not 0 <= point.jump_height < inf:
        raise GaitError("A jump's height must be 0 or more. Clear it for one that suits the jump.")
    _check_speed(point.speed)
    return point


def _check_speed(speed: float | None) -> None:
    if speed is not None and not (isfinite(speed) and speed > 0):
        raise GaitError("A speed must be above zero. To stop at a point, give it a pause.")
