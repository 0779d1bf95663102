"""Edits that take several actors: a crowd along a path, and one actor looking at another."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

import numpy as np

from gaitstudio.edits import layers
from gaitstudio.edits.items import with_own_clips
from gaitstudio.errors import GaitError
from gaitstudio.limits import MAX_ACTOR_SCALE, MIN_ACTOR_SCALE, check_actors
from gaitstudio.maths.arrays import UP, Floats, cross, distance_along, interpolate_columns, length, unit
from gaitstudio.model.layers import LayerKind
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.project import Project, by_name, free_name
from gaitstudio.model.walk import Engine
from gaitstudio.pipeline.routes import Route, route_of
from gaitstudio.pipeline.scene import solve_routes
from gaitstudio.pipeline.stages import StageCache

MAX_SPREAD = 0.5
PITCH_RADII = 3.2  # between the places that a crowd may start from
JITTER_RADII = 0.5  # by which each is off his place, so that they form no ranks
WAYPOINT_RADII = 6.0  # between the points of their paths
SIZE_DIGITS = 2  # actors of one size share the work on a terrain


@dataclass(frozen=True)
class Scatter:
    seed: int = 0
    width: float | None = None  # metres across the path; None is as narrow as the crowd allows
    speed_spread: float = 0.15  # each is up to this share faster or slower than the actor whom he copies
    size_spread: float = 0.06


def scatter(project: Project, count: int, **settings: Any) -> tuple[Project, list[str]]:
    """Adds copies of the active actor to both sides of his path, and returns their names. See `Scatter`.

    They start along the first half of it and each walks half of its length. Round a loop, each goes once.
    """
    chosen, walk, actor = Scatter(**settings), project.actor.walk, project.actor
    _check(chosen, count)
    check_actors(len(project.actors) + count, "The scene")
    if walk is None or walk.engine == Engine.PLAY or walk.leader is not None:
        raise GaitError(f"{actor.name} walks no path of his own to scatter actors along. Give him one first.")
    route, random = route_of(project, walk, None, (False, False), StageCache()), np.random.default_rng(chosen.seed)
    centre, closed = route.at(route.seconds), route.path.source.path.closed
    radius = route.size.radius * (1 + chosen.size_spread)
    lines = _lines(centre, closed, radius, chosen.width, count, random)
    if len(lines) < count:
        raise GaitError(
            f"There is room for {len(lines)} actors along {walk.path}, not for {count}. "
            "Lengthen the path, or give a greater width or fewer actors."
        )
    plain = tuple(
        layer for layer in walk.layers if layer.kind not in (LayerKind.INSERT, LayerKind.HAND)
    )  # his own marks
    walk = replace(walk, footprint_edits=(), locks=(), layers=plain).with_unpack(path_range=None)
    actors, paths, taken, speed = dict(project.actors), dict(project.paths), project.walk_names, _usual_speed(route)
    for line in lines:
        name, (faster, larger) = free_name(actor.name, actors), random.uniform(-1, 1, 2).tolist()
        points = tuple(Waypoint((x, y, z)) for x, y, z in line[: len(line) - closed].round(3).tolist())
        path = RootPath(
            free_name(walk.path, paths), points, round(speed * (1 + chosen.speed_spread * faster), 3), closed
        )
        own = replace(walk, name=free_name(walk.name, taken), path=path.name, phase=round(random.random(), 3))
        project, own = with_own_clips(project, own)
        scale = actor.scale * round(1 + chosen.size_spread * larger, SIZE_DIGITS)
        scale = min(max(scale, MIN_ACTOR_SCALE), MAX_ACTOR_SCALE)
        actors[name] = replace(actor, name=name, walks=by_name([own]), playing=None, scale=scale, avoids=True)
        paths[path.name] = path
        taken.add(own.name)
    return project.with_paths(paths).with_actors(actors), list(actors)[-count:]


def _check(chosen: Scatter, count: int) -> None:
    if not isinstance(count, int) or count < 1:
        raise GaitError(f"{count} actors cannot be scattered. Give a whole number from 1.")
    if not isinstance(chosen.seed, int) or chosen.seed < 0:
        raise GaitError(f"The seed is {chosen.seed}. Give a whole number from 0.")
    if chosen.width is not None and not 0 <= chosen.width < np.inf:
        raise GaitError(f"The crowd cannot be {chosen.width:g} m wide. Give 0 or more.")
    for name, spread in (("speeds", chosen.speed_spread), ("sizes", chosen.size_spread)):
        if not 0 <= spread <= MAX_SPREAD:
            raise GaitError(f"The {name} cannot differ by a share of {spread:g}. Give 0 to {MAX_SPREAD:g}.")


def _usual_speed(route: Route) -> float:
    """The speed at which he covers most of his path, whatever his pauses."""
    steps = np.sort(length(np.diff(route.at(route.seconds), axis=0)))
    return float(steps[np.searchsorted(np.cumsum(steps), steps.sum() / 2)] * route.fps)


def _lines(
    centre: Floats, closed: bool, radius: float, width: float | None, count: int, random: "np.random.Generator"
) -> list[Floats]:
    """Up to `count` of (points, 3), whose starts are clear of each other, and whose ends are too."""
    along, pitch = distance_along(centre[:, :2]), PITCH_RADII * radius
    walked = along[-1] if closed else along[-1] / 2
    starts = np.arange(pitch / 2, walked - pitch / 2, pitch)
    steps = np.linspace(0, walked, max(ceil(walked / (WAYPOINT_RADII * radius)), 4 if closed else 1) + 1)
    lines, ends = list[Floats](), centre[None, [0, -1]]

    def at(distances: Floats) -> Floats:
        return interpolate_columns(distances % along[-1] if closed else distances, along, centre)

    for start, side in _places(starts, pitch, width, count, random):
        ahead, aside = JITTER_RADII * radius * random.uniform(-1, 1, 2)
        distances, side = start + ahead + steps, side + aside * (width is None or abs(side + aside) <= width / 2)
        line = at(distances) + side * unit(cross(UP, at(distances + pitch) - at(distances - pitch)))
        # Inside a tight bend the line would loop, so it cuts the corner.
        clear = length(line[:, None, :2] - at(distances)[:, :2]).min(axis=1) >= 0.9 * abs(side)
        if clear[[0, -1]].all() and clear.sum() > 3 * closed and (length(ends - line[[0, -1]]) > 2 * radius).all():
            lines.append(line[clear])
            ends = np.vstack([ends, line[None, [0, -1]]])
        if len(lines) == count:
            break
    return lines


def _places(
    starts: Floats, pitch: float, width: float | None, count: int, random: "np.random.Generator"
) -> Iterator[list[float]]:
    """How far along the path and how far to its left, in random order. The path itself stays free if there is room."""

    def shuffled(sides: Floats) -> list[list[float]]:
        return random.permutation(np.array(np.meshgrid(starts, sides)).reshape(2, -1).T).tolist()

    if width is not None:
        lanes = np.linspace(pitch, width / 2, min(int(width / 2 / pitch), count))
        yield from shuffled(np.append(lanes, -lanes))
        yield from shuffled(np.zeros(1))
        return
    for lane in range(1, count + 2):
        yield from shuffled(lane * pitch * np.array([1, -1]))


def look_at_actor(project: Project, walk_name: str, other: str) -> tuple[Project, str]:
    """Adds a layer in which the active actor's head follows another's. It lasts as long as both walks."""
    if project.as_actor(other) is project:
        raise GaitError(f"{other} cannot look at himself. Choose another actor.")
    routes = solve_routes(project, walk_name)
    own, seen = routes[project.active], routes.get(other)
    last = max(own.seconds[-1], seen.seconds[-1] if seen else 0.0) * float(own.fps)
    start = float(own.path.track.frames[0])
    x, y, z = seen.at(np.array([start / own.fps]))[0] + seen.size.eyes * UP if seen else (0.0, 0.0, own.size.eyes)
    target = float(x), float(y), float(z)  # for when the other is deleted
    project, name = layers.add_look_at(project, walk_name, target, start, float(round(last)))
    return layers.set_layer(project, walk_name, name, actor=other), name
