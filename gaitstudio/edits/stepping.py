"""Changes to a stepped walk's settings. One that could not work is refused, with the setting's name."""

from dataclasses import replace
from typing import Any

from gaitstudio.engines.stepper.rules import group_numbers, rules_for
from gaitstudio.engines.stepper.step_curve import parabola
from gaitstudio.errors import GaitError
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.step_settings import STEP_CURVE_CHANNEL, STEP_CURVE_END, GaitPreset, LegSettings, StepSettings


def set_step(project: Project, walk_name: str, **changes: Any) -> Project:
    walk = project.walk(walk_name)
    settings = replace(walk.step, **changes)
    # Settings that a change of rig has broken must stay editable, one mend at a time.
    if (problem := _problem(project, settings)) and not _problem(project, walk.step):
        raise GaitError(problem)
    return project if settings == walk.step else project.with_walk(replace(walk, step=settings))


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
    return project.with_clip(clip).with_walk(replace(walk, step=replace(walk.step, curve=name)))
