"""Starting a walk from a clip, and edits of a walk that touch several settings or can be refused."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from gaitstudio.edits.key_selection import check_frame
from gaitstudio.edits.paths import positions_of, set_points
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import length, turned
from gaitstudio.model.clip import Clip, ClipRole, Stride
from gaitstudio.model.equality import same
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.rig import Rig
from gaitstudio.model.walk import RootMotion, Unpacking, UnpackSettings, Walk
from gaitstudio.pipeline.contacts import typed_cycle
from gaitstudio.pipeline.unpack import cycle_of, is_ready
from gaitstudio.rig.travel import skin_follows_root

# An S-bend that sets off along +X, in strides.
DEFAULT_PATH = np.array([[0, 0, 0], [1.3, 0.1, 0], [2.5, 0.9, 0], [3.9, 1.1, 0], [5.0, 0.1, 0], [6.3, -0.4, 0]])
DEFAULT_STRIDE_LEGS = 1.4
STAND_SECONDS = 1.5


def add_default_path(project: Project, stride: Stride | None = None) -> tuple[Project, str]:
    """A gentle S from the origin, sized to the stride, or else to the rig, and setting off the way that it goes."""
    rig = project.rig
    size = max(stride.distance if stride else 0.0, DEFAULT_STRIDE_LEGS * rig.leg_length)
    points = turned(DEFAULT_PATH * size, stride.direction if stride else rig.forward).round(4) + 0.0
    name = free_name("Path", {*project.paths, *project.clips})
    return project.with_path(RootPath(name, tuple(Waypoint(tuple(point)) for point in points.tolist()))), name


def is_default_path(path: RootPath) -> bool:
    """Whether it still has the shape that `add_default_path` gave it, at any size and in any direction."""
    if path.clip is not None or len(path.points) != len(DEFAULT_PATH):
        return False
    own, usual = (length(points[:, None] - points) for points in (positions_of(path), DEFAULT_PATH))
    return bool(np.allclose(own * usual.max(), usual * own.max(), rtol=0.01))


def add_unpack_walk(
    project: Project, clip_name: str, path_name: str | None = None, settings: UnpackSettings | None = None
) -> tuple[Project, str]:
    """A walk of that clip, along a new path if none is named. A baked clip gets a typed cycle beside it.

    The settings' `cycle_range` is in the clip's frames. Naming `controls` takes the clip as it is.
    """
    clip, settings = project.clip(clip_name), settings or UnpackSettings()
    if clip.role.supporting:
        raise GaitError(f"{clip.name} is not an animation of the character. Choose a walk or a run.")
    cycle, targets = clip, {*clip.parts, *project.rig.skeleton.names}
    if not is_ready(project.rig, clip) and targets.isdisjoint(settings.controls or ()):
        cycle = cycle_for(project, clip, settings.cycle_range)
        project, settings = project.with_clip(cycle), replace(settings, cycle_range=None)
    if path_name is None:
        project, path_name = add_default_path(project, cycle_of(project.rig, cycle, settings)[1])
    name = free_name(f"{clip.name} on {path_name}", project.walk_names)
    walk = Walk(name, Unpacking(settings), project.path(path_name).name, cycle.name, waiting_set(project))
    return project.with_walk(replace(walk, root_motion=default_root_motion(project.rig))), name


def waiting_set(project: Project) -> str | None:
    """The terrain that was imported before there was any walk, which the first walk takes."""
    return None if project.walks else next(reversed(list(project.terrains)), None)


def with_standing_ends(project: Project, path_name: str) -> Project:
    """The path with a pause at each end, so that the shot starts and ends in the idle."""
    path = project.path(path_name)
    return project.with_path(set_points(path, (0, len(path.points) - 1), pause=STAND_SECONDS))


def default_root_motion(rig: Rig) -> RootMotion:
    """The root stays still, unless that would tear the skin."""
    return RootMotion.ROOT if skin_follows_root(rig) else RootMotion.NONE


def cycle_for(project: Project, clip: Clip, frame_range: tuple[float, float] | None) -> Clip:
    """The cycle that the clip already has, with any keys that were retyped, or a new one.

    An unedited cycle is passed over if the clip or the rig has changed since it was derived.
    """
    for known in project.clips.values():
        if known.role != ClipRole.CYCLE or known.origin != clip.name or frame_range is not None:
            continue
        if not known.pristine or _is_current(project, clip, known):
            return known
    cycle = typed_cycle(project.rig, clip, project.contact_settings, frame_range)
    return replace(cycle, name=free_name(cycle.name, project.clips))


def _is_current(project: Project, clip: Clip, cycle: Clip) -> bool:
    try:
        fresh = typed_cycle(project.rig, clip, project.contact_settings, cycle.origin_range)
    except GaitError:  # the range that was chosen may have left the clip
        return False
    return fresh.fps == cycle.fps and all(same(curve, cycle.curves.get(name)) for name, curve in fresh.curves.items())


def set_unpack(project: Project, name: str, **settings: Any) -> Project:
    walk = project.walk(name)
    changed = walk.with_unpack(**settings)
    return project if changed is walk else project.with_walk(changed)


def with_cycle_ranges(
    project: Project, clip: str, change: Callable[[tuple[float, float]], tuple[float, float] | None]
) -> Project:
    """Change the range that was typed in for that cycle, in every walk of it."""

    def changed(walk: Walk) -> Walk:
        typed = walk.unpack.cycle_range if walk.clip == clip else None
        return walk.with_unpack(cycle_range=change(typed)) if typed else walk

    return project.with_cast_walks(changed)


def set_cycle(project: Project, name: str, clip: str) -> Project:
    """What was typed in for the old cycle goes back to being measured."""
    project = project.with_walk(replace(project.walk(name), clip=project.clip(clip).name))
    return set_unpack(project, name, cycle_range=None, distance=None, direction=None, controls=None)


def set_path(project: Project, name: str, path: str) -> Project:
    """The whole of the new path is used. Footprint edits stay, and apply again if the walk returns to their places."""
    project = project.with_walk(replace(project.walk(name), path=project.path(path).name))
    return set_unpack(project, name, path_range=None)


def with_end(
    frame_range: tuple[float, float] | None, automatic: tuple[float, float], end: int, frame: float | None
) -> tuple[float, float] | None:
    """The range with its start (0) or end (1) on `frame`. None, for one end or for the range, means automatic."""
    ends = list(frame_range or automatic)
    ends[end] = automatic[end] if frame is None else frame
    check_frame(ends[end])
    if ends[1] - ends[0] < 1:
        raise GaitError(
            f"The range {ends[0]:g} to {ends[1]:g} is less than a frame. Its end must come after its start."
        )
    return None if frame is None and tuple(ends) == automatic else (float(ends[0]), float(ends[1]))
