"""Brings a character's file, or a saved project, into a scene as actors."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from gaitstudio.edits.actors import COPY_GAP_LEGS, add_actor, shifted_path
from gaitstudio.edits.gait_proposal import plainest_walk
from gaitstudio.edits.paths import positions_of, redrawn
from gaitstudio.engines.routing.survey import room_towards, survey
from gaitstudio.engines.routing.walls import cell_size
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.formats.types import ReadOptions
from gaitstudio.jobs.opening import Opened, open_file
from gaitstudio.jobs.shots import WalkRequest, start_stepping, start_unpack
from gaitstudio.maths.arrays import Bools, Floats, distance_along, interpolate_columns, length, level_direction, turned
from gaitstudio.model.path import RootPath
from gaitstudio.model.project import Project, actor_name
from gaitstudio.pipeline.walk_set import ground_for
from gaitstudio.rig.ground import Ground

_WAYS = turned(level_direction(0.0), np.arange(16) * np.pi / 8)  # in which free floor is looked for
MARK_ROOM_RADII = 2.0  # from a wall


def with_actors_from(project: Project, path: Path, cancel: Cancel = never_cancel) -> Opened:
    """The newcomer is active. One who brings no walk gets one, beside the others and on the active actor's terrain."""
    opened = open_file(path, ReadOptions(cancel=cancel))
    other = opened.project
    if len(other.actors) == 1 and not len(other.rig.skeleton):
        raise GaitError(f"{path.name} has no skeleton, so it cannot be an actor. Choose a character or a project.")
    is_new = len(other.actors) == 1 and not other.walks
    gap = COPY_GAP_LEGS * (project.rig.leg_length * project.actor.scale + other.rig.leg_length)
    host, start = project.actor.walk, _free_start(project, gap)
    project = add_actor(project, _with_first_walk(other, cancel) if is_new else other, actor_name(path.name))[0]
    if is_new and (walk := project.actor.walk):
        walk = replace(walk, terrain=host.terrain if host else None)
        project = shifted_path(project, walk.path, start).with_walk(walk)
        ground, theirs = ground_for(project, walk), project.paths.get(host.path) if host else None
        if ground and theirs and theirs.points and not _is_open(project.path(walk.path), ground):
            project = project.with_path(_on_free_floor(project.path(walk.path), ground, theirs, gap))
    return replace(opened, project=project)


def _with_first_walk(project: Project, cancel: Cancel) -> Project:
    """Give an actor a walk of his plainest cycle, or else a stepped one. One who can do neither stands."""
    if cycle := plainest_walk(project):
        with suppress(GaitError):
            return start_unpack(project, WalkRequest(cycle), cancel=cancel)[0]
    with suppress(GaitError):
        return start_stepping(project, WalkRequest())[0]
    return project


def _free_start(project: Project, gap: float) -> Floats:
    """Beside the path that starts furthest along X."""
    paths = (project.paths.get(actor.walk.path) for actor in project.actors.values() if actor.walk)
    starts = [path.points[0].position for path in paths if path and path.points]
    return np.add(max(starts, default=(0.0, 0.0, 0.0)), (gap, 0.0, 0.0))


def _is_open(path: RootPath, ground: Ground) -> bool:
    """Whether there is floor all along it, and nothing in the way."""
    places = positions_of(path)
    along = distance_along(places)
    line = interpolate_columns(np.arange(0, along[-1], cell_size(ground.mobility)), along, places)
    return not survey(ground, line).is_blocked


def _on_free_floor(path: RootPath, ground: Ground, host: RootPath, gap: float) -> RootPath:
    """The longest straight stretch that starts a `gap` from where the host does, up to the path's own length."""
    marks, side = positions_of(host), MARK_ROOM_RADII * ground.mobility.radius

    def towards(starts: Floats, metres: float) -> Floats:
        """(starts, ways, 3): as far as he gets."""
        places, moves = np.repeat(starts, len(_WAYS), axis=0), np.tile(metres * _WAYS, (len(starts), 1))
        places += moves * room_towards(ground, places, moves, side)[:, None]
        places[:, 2] = ground.standing_heights(places)
        return places.reshape(len(starts), -1, 3)

    def is_apart(places: Floats) -> Bools:
        """From the marks at which the host stands, where nobody could give way."""
        return np.asarray(length(places[..., None, :] - marks[[0, -1]]).min(axis=-1) > gap / 2)

    if np.isnan(floor := float(ground.standing_heights(marks[0]))):
        return path
    starts = towards(np.array([[*marks[0, :2], floor]]), gap)[0]
    if not len(starts := starts[is_apart(starts)]):
        return path
    ends = towards(starts, float(distance_along(positions_of(path))[-1]))
    sizes = np.where(is_apart(ends), length(ends - starts[:, None]), 0)
    start, way = np.unravel_index(sizes.argmax(), sizes.shape)
    return redrawn(path, [starts[start], ends[start, way]]) if sizes.any() else path
