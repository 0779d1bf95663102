"""Built-in terrains, and changes to any terrain."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from enum import StrEnum
from typing import Any

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Floats, Ints, length, smoothstep, turned
from gaitstudio.model.clip import DEFAULT_FPS
from gaitstudio.model.equality import same
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.terrain import SetMesh, SetObject, Terrain, Triple
from gaitstudio.model.walk import Engine, Walk
from gaitstudio.pipeline.step import natural_speed
from gaitstudio.pipeline.track import root_track
from gaitstudio.rig.ground import ground_of

TREAD_LEGS, RISE_LEGS = 0.5, 0.13
MAX_STAIRS = 12  # in one flight
RAMP_SLOPE = np.tan(np.radians(14))
BUMP_HEIGHT_LEGS, BUMP_LENGTH_LEGS = 0.085, 1.9
BUMP_SPACING_LEGS = 0.14  # between vertices
MAX_BUMP_VERTICES = 40_000  # over a long path the bumps grow instead, so that the mesh stays quick to draw
LEVEL_SHARE, CLIMB_SHARE = 0.14, 0.28  # of the path: before the climb, and the climb
MARGIN_LEGS = 2.5  # of ground beyond the outermost foot
FLOOR_MARGIN_LEGS, FLOOR_THICKNESS_LEGS = 8.0, 0.1
MAX_PLACEMENT = 1e7  # of any of its numbers


class BuiltIn(StrEnum):
    RAMP = "ramp"
    STAIRS = "stairs"
    BUMPS = "bumps"


def built_in_terrain(kind: BuiltIn, name: str, path: Floats, leg_length: float, margin: float) -> Terrain:
    """Ground under the (points, 3) path and `margin` around it. Ramp and stairs go up, along and down again."""
    far = path[length(path[:, :2] - path[0, :2]).argmax()] - path[0]
    angle = float(np.arctan2(far[1], far[0]))
    local = turned(path - path[0], -angle)[:, :2]
    middle, halves = (local.min(axis=0) + local.max(axis=0)) / 2, np.ptp(local, axis=0) / 2
    span = max(2 * halves[0], 4 * leg_length) / leg_length
    outer = (np.array([span * leg_length / 2, halves[1]]) + margin) / leg_length
    grid = _bumps(outer) if kind is BuiltIn.BUMPS else _hill(kind, span, outer)
    x, y, z = (path[0] + turned(np.r_[middle, 0.0], angle)).tolist()
    mesh = SetMesh(grid.reshape(-1, 3) * leg_length, _triangles(*grid.shape[:2]))
    return Terrain(name, (SetObject(kind.title(), mesh),), (x, y, z), (0.0, 0.0, angle))


def _hill(kind: BuiltIn, span: float, outer: Floats) -> Floats:
    run = CLIMB_SHARE * span
    if kind is BuiltIn.STAIRS:
        stairs = int(np.clip(run / TREAD_LEGS, 2, MAX_STAIRS))
        climb = np.array([(TREAD_LEGS * stair, RISE_LEGS * (stair + top)) for stair in range(stairs) for top in (0, 1)])
    else:
        climb = np.array([(0.0, 0.0), (run, run * RAMP_SLOPE)])
    half = np.vstack([(-outer[0], 0.0), climb + np.array([(LEVEL_SHARE - 0.5) * span, 0.0])])
    profile = np.vstack([half, half[::-1] * [-1, 1]])
    return np.stack(np.broadcast_arrays(profile[:, :1], np.array([-outer[1], outer[1]]), profile[:, 1:]), axis=-1)


def _bumps(outer: Floats) -> Floats:
    spacing = max(BUMP_SPACING_LEGS, float(np.sqrt(4 * outer.prod() / MAX_BUMP_VERTICES)))
    x, y = np.meshgrid(*(np.linspace(-half, half, int(2 * half / spacing) + 2) for half in outer), indexing="ij")
    # Waves of unrelated lengths and directions never repeat.
    waves = ((1.0, 0.3, 0.0), (0.62, 2.0, 1.0), (1.37, 4.4, 2.5), (0.41, 5.3, 4.0))
    wavenumber = 2 * np.pi / max(BUMP_LENGTH_LEGS, 8 * spacing)
    z = sum(np.sin((x * np.cos(way) + y * np.sin(way)) * wavenumber * rate + shift) for rate, way, shift in waves)
    border = smoothstep(np.minimum(outer[0] - np.abs(x), outer[1] - np.abs(y)))
    return np.stack([x, y, BUMP_HEIGHT_LEGS * (z / 2 + 1) * border], axis=-1)


def _triangles(rows: int, columns: int) -> Ints:
    corner = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    return (corner + np.array([0, columns, columns + 1, 0, columns + 1, 1])).reshape(-1, 3)


def use_terrain(project: Project, walk_name: str, name: str | None) -> Project:
    """Put the walk on that terrain, or on none. Actors who shared its ground go too, if their paths cross it."""
    terrain, walk = None if name is None else project.terrain(name), project.walk(walk_name)

    def follow(own: Project) -> Project:
        other = own.actor.walk
        if other is None or other.terrain != walk.terrain or other.engine == Engine.PLAY:
            return own
        crosses = terrain is None or other.leader or np.isfinite(ground_of(terrain).heights(_places(own, other))).any()
        return own.with_walk(replace(other, terrain=name)) if crosses else own

    others = [actor for actor in project.actors if actor != project.active]
    return project.with_each(others, follow).with_walk(replace(walk, terrain=name))


def _places(project: Project, walk: Walk) -> Floats:
    rig = project.rig
    return root_track(project, walk.path, DEFAULT_FPS, natural_speed(rig), rig.forward, None)[0].position


def floor_under(project: Project, walk: Walk) -> tuple[Floats, Triple]:
    """The middle of the base, and the size, of a slab with room to spare round the walk's path."""
    places, leg = _places(project, walk), project.rig.leg_length * project.actor.scale
    low, high = places.min(axis=0), places.max(axis=0)
    width, depth = np.ceil(((high - low)[:2] + 2 * FLOOR_MARGIN_LEGS * leg) * 10).tolist()
    thickness = float(f"{FLOOR_THICKNESS_LEGS * leg:.1g}")
    return np.append((low + high)[:2] / 2, low[2] - thickness), (width / 10, depth / 10, thickness)


def checked_placement(name: str, placement: Mapping[str, Any]) -> dict[str, Any]:
    """Any of `location`, `rotation` and `scale`, as the model stores them."""
    values: dict[str, Any] = {part: tuple(map(float, numbers)) for part, numbers in placement.items()}
    if not all(len(numbers) == 3 and np.abs(numbers).max() <= MAX_PLACEMENT for numbers in values.values()):
        raise GaitError(f"{name} needs three ordinary numbers for each of its place, turn and scale.")
    if 0 in values.get("scale", ()):
        raise GaitError(f"Scale: {name} would have no thickness. Make it more than 0 on every axis.")
    return values


def place_terrain(name: str, **placement: Any) -> Callable[[Project], Project]:
    """The edit that sets any of `location`, `rotation` and `scale`."""

    def edit(project: Project) -> Project:
        return project.with_terrain(replace(project.terrain(name), **checked_placement(name, placement)))

    return edit


def lay_terrain(project: Project, walk_name: str, kind: BuiltIn) -> Project:
    """Put a built-in terrain under the walk."""
    project, name = with_built_in(project, walk_name, kind)
    return project if project.walk(walk_name).terrain == name else use_terrain(project, walk_name, name)


def with_built_in(project: Project, walk_name: str, kind: BuiltIn) -> tuple[Project, str]:
    """The project with a terrain that fits the walk's path, and its name. An identical one is reused."""
    rig, walk = project.rig, project.walk(walk_name)
    feet = rest_matrices(rig.skeleton)[[leg.foot for leg in rig.legs], :2, 3] if rig.legs else np.zeros((1, 2))
    margin = float(length(feet - feet.mean(axis=0)).max()) + MARGIN_LEGS * rig.leg_length
    terrain = built_in_terrain(
        kind, free_name(kind.title(), project.terrains), _places(project, walk), rig.leg_length, margin
    )
    for known in project.terrains.values():
        if same(known, replace(terrain, name=known.name)):
            return project, known.name
    return project.with_terrain(terrain), terrain.name
