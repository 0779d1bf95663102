"""Starting a stepped walk and changing its settings. A change that cannot work is refused, naming the setting."""

from dataclasses import replace
from typing import Any

from gaitstudio.edits.walks import add_default_path, default_root_motion, waiting_set
from gaitstudio.engines.cycles.extract import measure_gait
from gaitstudio.engines.stepper.rules import group_numbers, rules_for
from gaitstudio.engines.stepper.step_curve import parabola
from gaitstudio.errors import GaitError
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.contact_settings import Method
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.rig import Rig
from gaitstudio.model.step_settings import STEP_CURVE_CHANNEL, STEP_CURVE_END, GaitPreset, LegSettings, StepSettings
from gaitstudio.model.walk import Walk
from gaitstudio.pipeline.contacts import bake_contacts
from gaitstudio.pipeline.natural import natural_build, natural_cycles
from gaitstudio.pipeline.step import standing
from gaitstudio.rig.recognition.names import words

PLAIN_WORDS = {"loop", "cycle", "anim", "fwd", "forward", "a"}  # in a clip's name, these say nothing of its pose
MAX_WALK_STRIDE_LEGS = 3.0  # the average pose of a run leans and has its knees up
MAX_WALK_SECONDS = 15.0  # a longer clip is a performance, and slow to analyse


def add_step_walk(
    project: Project, path_name: str | None = None, clip_name: str | None = None, settings: StepSettings | None = None
) -> tuple[Project, str]:
    """Along the named path, or a new one. The clip gives the stance and the facing; without it the rest pose does."""
    settings = settings or StepSettings()
    if settings.natural is None:
        rules_for(project.rig, settings)
    if path_name is None:
        project, path_name = add_default_path(project)
    stance = None if clip_name is None else project.clip(clip_name).name
    walk = Walk(
        free_name("Steps", project.walk_names), settings, project.path(path_name).name, stance, waiting_set(project)
    )
    project = project.with_walk(replace(walk, root_motion=default_root_motion(project.rig)))
    return project if settings.curve else reset_step_curve(project, walk.name), walk.name


def make_cycles(project: Project, walk_name: str) -> tuple[Project, list[str]]:
    """A natural walk's gaits and its idle as ordinary loops with contact curves, and their names."""
    names = []
    for clip in natural_cycles(project, project.walk(walk_name)):
        settings = replace(project.contact_settings, method=Method.KEYS, rate=None, loop=True, feet=None)
        clip = bake_contacts(project.rig, replace(clip, name=free_name(clip.name, project.clips)), settings).clip
        project = project.with_clip(
            clip if clip.stride and clip.stride.distance else replace(clip, role=ClipRole.ANIMATION)
        )
        names.append(clip.name)
    return project, names


def default_stance(project: Project) -> str | None:
    """The clip to stand in, if the rest pose lies down or spreads wings that cannot hang; else None."""
    try:
        build = natural_build(project, Walk("", StepSettings(), ""))
    except GaitError:
        return usual_stance(project)
    return usual_stance(project) if build.parts.arms and not build.upright else None


def usual_stance(project: Project) -> str | None:
    """The plainest walk or idle, or a file's only clip if that is a walk."""
    animations = [clip.name for clip in project.clips.values() if clip.role is ClipRole.ANIMATION and clip.parts]
    for wanted in ({"walk", "walking"}, {"idle", "stand", "standing"}):
        if fitting := [name for name in animations if words(name) & wanted and words(name) <= wanted | PLAIN_WORDS]:
            return min(fitting, key=len)
    return animations[0] if len(animations) == 1 and _is_walk(project.rig, project.clip(animations[0])) else None


def _is_walk(rig: Rig, clip: Clip) -> bool:
    """Judged by the motion, as a capture or a download is seldom named for what it holds."""
    try:
        return (
            clip.duration < MAX_WALK_SECONDS
            and 0 < measure_gait(rig, clip).distance < MAX_WALK_STRIDE_LEGS * rig.leg_length
        )
    except GaitError:
        return False


def with_facing(project: Project, walk_name: str, forward: float) -> Project:
    """The project with its rig facing `forward` from +X when it is in that walk's stance."""
    turn = forward - standing(project, project.walk(walk_name))[1].forward
    return project.with_character(rig=replace(project.rig, forward=project.rig.forward + turn))


def set_step(project: Project, walk_name: str, **changes: Any) -> Project:
    walk = project.walk(walk_name)
    settings = replace(walk.step, **changes)
    # Settings that a change of rig has broken must stay editable, so that they can be corrected one at a time.
    if (problem := _problem(project, settings)) and not _problem(project, walk.step):
        raise GaitError(problem)
    return project if settings == walk.step else project.with_walk(walk.with_step(**changes))


def _problem(project: Project, settings: StepSettings) -> str | None:
    try:
        rules_for(project.rig, settings)
    except GaitError as error:
        return str(error)
    return None


def set_leg(project: Project, walk_name: str, leg_name: str, **changes: Any) -> Project:
    legs = dict(project.walk(walk_name).step.legs)
    legs[leg_name] = replace(legs.get(leg_name, LegSettings()), **changes)
    return set_step(project, walk_name, legs={name: own for name, own in legs.items() if own != LegSettings()})


def set_gait(project: Project, walk_name: str, gait: GaitPreset | None) -> Project:
    return set_step(project, walk_name, gait=gait, groups=None)


def set_group(project: Project, walk_name: str, leg_name: str, group: int) -> Project:
    """The other legs keep the groups that they have, whether a gait or the user gave them."""
    groups = group_numbers(project.rig, project.walk(walk_name).step)
    if groups.get(leg_name) == group:
        return project
    return set_step(project, walk_name, groups=groups | {leg_name: group})


def reset_step_curve(project: Project, walk_name: str) -> Project:
    """Give the walk a step curve of its own that is a parabola, in place of any that it has."""
    walk = project.walk(walk_name)
    name = walk.step.curve or free_name("Step curve", project.clips)
    clip = Clip(name, {STEP_CURVE_CHANNEL: parabola()}, 0.0, STEP_CURVE_END, role=ClipRole.STEP_CURVE)
    return project.with_clip(clip).with_walk(walk.with_step(curve=name))
