"""Starting a walk from a clip, and baking it."""

from dataclasses import replace

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.jobs.typed_contacts import overruled_cycle
from gaitstudio.maths.arrays import turned
from gaitstudio.model.clip import Clip, ClipRole, Stride
from gaitstudio.model.equality import same
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.rig import Rig
from gaitstudio.model.walk import Engine, RootMotion, UnpackSettings, Walk
from gaitstudio.pipeline.preview import Preview
from gaitstudio.pipeline.unpack import cycle_of, is_ready
from gaitstudio.rig.travel import skin_follows_root

# An S-bend that sets off along +X, in strides.
DEFAULT_PATH = np.array([[0, 0, 0], [1.3, 0.1, 0], [2.5, 0.9, 0], [3.9, 1.1, 0], [5.0, 0.1, 0], [6.3, -0.4, 0]])
USUAL_STRIDE = 1.4  # legs


def add_default_path(project: Project, stride: Stride | None = None) -> tuple[Project, str]:
    """A gentle S from the origin, sized to the stride, or else to the rig, and setting off the way that it goes."""
    rig = project.rig
    size = max(stride.distance if stride else 0.0, USUAL_STRIDE * rig.leg_length)
    points = turned(DEFAULT_PATH * size, stride.direction if stride else rig.forward).round(4) + 0.0
    name = free_name("Path", {*project.paths, *project.clips})
    return project.with_path(RootPath(name, tuple(Waypoint(tuple(point)) for point in points.tolist()))), name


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
        cycle = _cycle_for(project, clip, settings.cycle_range)
        project, settings = project.with_clip(cycle), replace(settings, cycle_range=None)
    if path_name is None:
        project, path_name = add_default_path(project, cycle_of(project.rig, cycle, settings)[1])
    name = free_name(f"{clip.name} on {path_name}", project.walks)
    walk = Walk(name, Engine.UNPACK, project.path(path_name).name, cycle.name, unpack=settings)
    return project.with_walk(replace(walk, root_motion=default_root_motion(project.rig))), name


def default_root_motion(rig: Rig) -> RootMotion:
    """The root stays still, unless that would tear the skin."""
    return RootMotion.ROOT if skin_follows_root(rig) else RootMotion.NONE


def _cycle_for(project: Project, clip: Clip, frame_range: tuple[float, float] | None) -> Clip:
    """The cycle that the clip already has, with any keys that were retyped, or a new one.

    An unedited cycle is passed over if the clip or the rig has changed since it was derived.
    """
    for known in project.clips.values():
        if known.role != ClipRole.CYCLE or known.origin != clip.name or frame_range is not None:
            continue
        if not known.pristine or _is_current(project.rig, clip, known):
            return known
    cycle = overruled_cycle(project.rig, clip, frame_range)
    return replace(cycle, name=free_name(cycle.name, project.clips))


def _is_current(rig: Rig, clip: Clip, cycle: Clip) -> bool:
    try:
        fresh = overruled_cycle(rig, clip, cycle.origin_range)
    except GaitError:  # the range that was chosen may have left the clip
        return False
    return fresh.fps == cycle.fps and all(same(curve, cycle.curves.get(name)) for name, curve in fresh.curves.items())


def analyse_again(project: Project, walk_name: str, frame_range: tuple[float, float] | None = None) -> Project:
    """Derives the walk's cycle afresh, which discards any edits to it.

    `frame_range` is in the original clip. Without it, a range that was chosen before is used again.
    """
    walk = project.walk(walk_name)
    old = project.clip(walk.clip or "")
    if old.role != ClipRole.CYCLE or old.origin not in project.clips:
        raise GaitError(f"{old.name} was not derived from a clip of this project, so there is nothing to analyse.")
    source = project.clip(old.origin or "")
    cycle = replace(overruled_cycle(project.rig, source, frame_range or old.origin_range), name=old.name)
    project = project.with_clip(cycle)
    if (cycle.start, cycle.end) == (old.start, old.end):
        return project
    return project.with_walk(replace(walk, unpack=replace(walk.unpack, cycle_range=None)))


def bakes_of(project: Project, walk_name: str) -> list[Clip]:
    return [clip for clip in project.clips.values() if clip.role == ClipRole.BAKED and clip.origin == walk_name]


def _spare_bakes(project: Project, walk_name: str) -> list[str]:
    used = {walk.clip for walk in project.walks.values()}
    return [clip.name for clip in bakes_of(project, walk_name) if clip.pristine and clip.name not in used]


def baked_clip(project: Project, preview: Preview) -> Clip:
    """A walk's result with its contact curves."""
    from gaitstudio.pipeline.contacts import with_contact_curves

    clip = with_contact_curves(project.rig, preview.clip, project.contact_settings) if preview.feet else preview.clip
    return replace(clip, pristine=True)


def bake_walk(project: Project, preview: Preview) -> tuple[Project, str]:
    """Adds the result as a clip. It replaces the walk's last bake, unless that has been edited or is in use."""
    if preview.walk is None:
        raise GaitError("Only a walk can be baked. Choose one, or walk this clip along a path.")
    unedited = _spare_bakes(project, preview.walk)
    stem, _, suffix = preview.clip.name.rpartition("_")
    name = unedited[-1] if unedited else free_name(stem, project.clips, f"_{suffix}")
    return project.with_clip(replace(baked_clip(project, preview), name=name)), name


def revert_walk(project: Project, walk_name: str) -> Project:
    """Removes the walk's unedited bakes. The cycle and the path were never changed."""
    bakes, dropped = bakes_of(project, walk_name), _spare_bakes(project, walk_name)
    if not dropped:
        kept = (
            f"{bakes[-1].name} has been edited or is in use, so it was kept. Delete it if you do not want it."
            if bakes
            else ""
        )
        raise GaitError(kept or f"The walk {walk_name} has not been baked, so there is nothing to revert.")
    return replace(project, clips={name: clip for name, clip in project.clips.items() if name not in dropped})
