"""Edits of a walk's gait set."""

from dataclasses import replace
from typing import Any

from gaitstudio.edits.clips import mirror_clip
from gaitstudio.edits.walks import cycle_for, set_cycle
from gaitstudio.errors import GaitError
from gaitstudio.limits import MAX_GAITS
from gaitstudio.model.gaits import ForcedGait, Gait, GaitSet
from gaitstudio.model.project import Project
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.model.walk import Engine, Walk
from gaitstudio.pipeline.unpack import is_ready


def gaits_of(walk: Walk) -> tuple[Gait, ...]:
    return walk.gaits.with_first(walk.clip or "")


def add_gait(project: Project, walk_name: str, clip_name: str, forced_only: bool = False) -> tuple[Project, str]:
    """Add a clip to the gait set. Also returns the name of its typed cycle, which is derived if it needs one."""
    walk, clip = _unpacked(project, walk_name), project.clip(clip_name)
    if clip.role.supporting:
        raise GaitError(f"{clip.name} is not an animation of the character. Choose a walk or a run.")
    cycle = clip if is_ready(project.rig, clip) else cycle_for(project, clip, None)
    if cycle.name in [gait.clip for gait in gaits_of(walk)]:
        return project, cycle.name
    if len(gaits_of(walk)) >= MAX_GAITS:
        raise GaitError(f"A gait set holds at most {MAX_GAITS} cycles. Remove one first.")
    cycles = (*walk.gaits.cycles, Gait(cycle.name, forced_only=forced_only))
    return _with_gaits(project.with_clip(cycle), walk, cycles=cycles), cycle.name


def add_mirrored_gait(project: Project, walk_name: str, cycle: str) -> tuple[Project, str]:
    """A strafe to the other side, say. The mirror image is a clip of its own."""
    clip = project.clip(cycle)
    derived = clip.pristine and clip.origin in project.clips and clip.origin_range is None
    project, mirrored = mirror_clip(project, clip.origin or "" if derived else cycle)
    return add_gait(project, walk_name, mirrored)


def remove_gait(project: Project, walk_name: str, cycle: str) -> Project:
    """The clip stays in the project. If it was the walk's own cycle, the next takes its place."""
    walk = project.walk(walk_name)
    kept = tuple(gait for gait in gaits_of(walk) if gait.clip != cycle)
    if not kept:
        raise GaitError(f"{cycle} is the only cycle of {walk_name}. Add another before you remove it.")
    forced = tuple(each for each in walk.gaits.forced if each.clip != cycle)
    project = _with_gaits(project, walk, cycles=kept, forced=forced)
    return set_cycle(project, walk_name, kept[0].clip) if cycle == walk.clip else project


def one_cycle_only(project: Project, walk_name: str) -> Project:
    """Take the idle and the other cycles out of the gait set. Their clips stay in the project."""
    return project.with_walk(_unpacked(project, walk_name).with_gaits(**vars(GaitSet())))


def set_idle(project: Project, walk_name: str, clip_name: str | None) -> Project:
    if clip_name is not None and (project.clip(clip_name).role.supporting or not project.clip(clip_name).parts):
        raise GaitError(f"{clip_name} is not an animation of the character. Choose one in which it stands.")
    return _with_gaits(project, _unpacked(project, walk_name), idle=clip_name)


def set_gait(project: Project, walk_name: str, cycle: str, **fields: Any) -> Project:
    """Set fields of one cycle's `Gait`."""
    walk = project.walk(walk_name)
    if not (fields.get("takeover") is None or fields["takeover"] >= 0):
        raise GaitError("The speed at which a gait takes over cannot be negative. Clear it to have it chosen.")
    cycles = tuple(replace(gait, **fields) if gait.clip == cycle else gait for gait in gaits_of(walk))
    if all(gait.forced_only for gait in cycles):
        raise GaitError("At least one cycle must be left for the speed to choose.")
    return _with_gaits(project, walk, cycles=cycles)


def force_gait(project: Project, walk_name: str, clip_name: str, start: ShotTime, end: ShotTime) -> Project:
    """Play that clip over a stretch of the path. One that is new to the set plays nowhere else."""
    project, cycle = add_gait(project, walk_name, clip_name, forced_only=True)
    walk = project.walk(walk_name)
    return _with_gaits(project, walk, forced=(*walk.gaits.forced, _checked(ForcedGait(cycle, start, end))))


def set_forced(project: Project, walk_name: str, index: int, **fields: Any) -> Project:
    walk = project.walk(walk_name)
    forced = (_checked(replace(each, **fields)) if at == index else each for at, each in enumerate(walk.gaits.forced))
    return _with_gaits(project, walk, forced=tuple(forced))


def remove_forced(project: Project, walk_name: str, index: int) -> Project:
    walk = project.walk(walk_name)
    return _with_gaits(project, walk, forced=walk.gaits.forced[:index] + walk.gaits.forced[index + 1 :])


def _checked(forced: ForcedGait) -> ForcedGait:
    if forced.start.waypoint is None and forced.end.waypoint is None and not forced.start.frame < forced.end.frame:
        raise GaitError("A forced gait must end after it starts.")
    return forced


def _unpacked(project: Project, walk_name: str) -> Walk:
    if (walk := project.walk(walk_name)).engine != Engine.UNPACK:
        raise GaitError(f"The steps of {walk_name} are procedural, so it has no gait set. Walk a clip along a path.")
    return walk


def _with_gaits(project: Project, walk: Walk, **fields: Any) -> Project:
    changed = walk.with_gaits(**fields)
    return project if changed == walk else project.with_walk(changed)
