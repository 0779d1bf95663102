"""Brings a character's file, or a saved project, into a scene as actors."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from gaitstudio.edits.actors import COPY_GAP_LEGS, add_actor, shifted_path
from gaitstudio.edits.gait_proposal import plainest_walk
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.formats.types import ReadOptions
from gaitstudio.jobs.opening import Opened, open_file
from gaitstudio.jobs.shots import WalkRequest, start_stepping, start_unpack
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.project import Project, actor_name


def with_actors_from(project: Project, path: Path, cancel: Cancel = never_cancel) -> Opened:
    """The newcomer is active. One who brings no walk gets one, beside the others and on the active actor's terrain."""
    opened = open_file(path, ReadOptions(cancel=cancel))
    other = opened.project
    if len(other.actors) == 1 and not len(other.rig.skeleton):
        raise GaitError(f"{path.name} has no skeleton, so it cannot be an actor. Choose a character or a project.")
    is_new = len(other.actors) == 1 and not other.walks
    host, start = project.actor.walk, _free_start(project, other)
    project = add_actor(project, _with_first_walk(other, cancel) if is_new else other, actor_name(path.name))[0]
    if is_new and (walk := project.actor.walk):
        project = shifted_path(project, walk.path, start).with_walk(
            replace(walk, terrain=host.terrain if host else None)
        )
    return replace(opened, project=project)


def _with_first_walk(project: Project, cancel: Cancel) -> Project:
    """Give an actor a walk of his plainest cycle, or else a stepped one. One who can do neither stands."""
    if cycle := plainest_walk(project):
        with suppress(GaitError):
            return start_unpack(project, WalkRequest(cycle), cancel=cancel)[0]
    with suppress(GaitError):
        return start_stepping(project, WalkRequest())[0]
    return project


def _free_start(project: Project, newcomer: Project) -> Floats:
    """Beside the path that starts furthest along X."""
    paths = (project.paths.get(actor.walk.path) for actor in project.actors.values() if actor.walk)
    starts = [path.points[0].position for path in paths if path and path.points]
    gap = COPY_GAP_LEGS * (project.rig.leg_length * project.actor.scale + newcomer.rig.leg_length)
    return np.add(max(starts, default=(0.0, 0.0, 0.0)), (gap, 0.0, 0.0))
