"""From a capture to a cycle, and moving a clip's travel between the hips and the root. Each makes a new clip."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from gaitstudio.edits.root_bone import add_root_bone, lacks_root_bone
from gaitstudio.engines.cycles.extract import MeasuredGait, measure_gait
from gaitstudio.engines.cycles.root_motion import on_root, with_travel
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Floats, length, level_direction
from gaitstudio.model.clip import Clip, Travel
from gaitstudio.model.contact_settings import ClipContacts
from gaitstudio.model.motion import world_positions
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.rig import ROOT_CONTROL, Rig
from gaitstudio.pipeline.contacts import belt_velocity, contact_curves, typed_cycle
from gaitstudio.rig.holds import typed_feet
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.travel import on_hips

MIN_TRAVEL_LEGS = 0.5  # a joint that strays less from where it starts is on the spot
TRAVEL_SAMPLES = 17
SAME_SPEED_SHARE = 0.5


def capture_to_cycle(project: Project, clip_name: str) -> tuple[Project, str]:
    """The clip's best loop, closed, on the spot and with typed foot keys."""
    cycle = typed_cycle(project.rig, project.clip(clip_name), project.contact_settings)
    return _added(project, cycle, cycle.name)


def travel_to_root(project: Project, clip_name: str) -> tuple[Project, str]:
    """A rig whose top joint is its hips gets a root bone first."""
    _require_skeleton(project)
    if project.rig.root is None:
        project = add_root_bone(project)
    clip = _on_root(project.rig, project.clip(clip_name))
    clip = _with_contacts_of(project, project.clip(clip_name), clip)
    return _added(project, clip if ROOT_CONTROL in clip.parts else on_root(project.rig, clip), f"{clip_name}_root")


def travel_to_hips(project: Project, clip_name: str) -> tuple[Project, str]:
    _require_skeleton(project)
    clip = project.clip(clip_name)
    return _added(project, _with_contacts_of(project, clip, on_hips(project.rig, clip)), f"{clip_name}_hips")


def _with_contacts_of(project: Project, clip: Clip, moved: Clip) -> Clip:
    """A copy that has lost its foot controls keeps, as curves, what their key types said."""
    if not typed_feet(project.rig, clip) or typed_feet(project.rig, moved):
        return moved
    curves = moved.with_curves(contact_curves(project.rig, clip, project.contact_settings)).curves
    return replace(moved, curves=curves, contacts=ClipContacts())


def with_root_motion(
    project: Project, clips: Sequence[Clip], travel: Travel, root_bone: bool
) -> tuple[Project, Sequence[Clip]]:
    """The clips with their travel moved, and the project with the root bone that this may need."""
    if travel == Travel.ROOT and root_bone:
        project, clips = with_root_bone(project, clips)
    if travel == Travel.ROOT and project.rig.root is not None:
        return project, [_on_root(project.rig, clip) for clip in clips]
    return project, [on_hips(project.rig, clip) for clip in clips] if travel == Travel.HIPS else clips


def with_root_bone(project: Project, clips: Sequence[Clip]) -> tuple[Project, Sequence[Clip]]:
    """The project and the clips on a rig that has one."""
    if not lacks_root_bone(project.rig):
        return project, clips
    project = add_root_bone(project.with_clips({**project.clips, **{clip.name: clip for clip in clips}}))
    return project, [project.clip(clip.name) for clip in clips]


def _on_root(rig: Rig, clip: Clip) -> Clip:
    return with_travel_on_root(rig, clip, partial(_implied_velocity, rig, clip))


def with_travel_on_root(
    rig: Rig, clip: Clip, implied: Callable[[], Floats | None], period: float | None = None
) -> Clip:
    """A clip whose root already travels is left as it is, and so is one that stands.

    `implied` gives the velocity of a clip on the spot, and `period` the frames of one cycle, if they are known.
    """
    if ROOT_CONTROL in clip.parts:
        return clip
    joints = [rig.root or 0, rig.body or 0]
    motion = solve_clip(rig, clip, np.linspace(clip.start, clip.end, TRAVEL_SAMPLES), joints)
    places = world_positions(rig.skeleton, motion, joints)[..., :2]
    root_travels, body_travels = length(places - places[0]).max(axis=0) > MIN_TRAVEL_LEGS * rig.leg_length
    if root_travels or body_travels:
        return clip if root_travels else on_root(rig, clip, period)
    velocity = implied()
    return clip if velocity is None else with_travel(rig, clip, velocity)


def _implied_velocity(rig: Rig, clip: Clip) -> Floats | None:
    """The velocity of a clip on the spot. Its cycle and its contacts must both walk, or a fidget would travel."""
    if clip.stride is not None and clip.duration > 0:
        return clip.stride.distance / clip.duration * level_direction(clip.stride.direction)
    try:
        gait = measure_gait(rig, clip) if clip.frame_count > 2 else None
        return agreed_velocity(gait, belt_velocity(rig, clip)) if gait and gait.distance else None
    except GaitError:  # it has no legs to tell by
        return None


def agreed_velocity(gait: MeasuredGait, ground: Floats) -> Floats | None:
    """The gait's velocity, if the ground that its contacts stand on moves back as fast."""
    velocity = gait.speed * level_direction(gait.direction)
    return velocity if length(velocity + ground) < SAME_SPEED_SHARE * gait.speed else None


def _require_skeleton(project: Project) -> None:
    if not len(project.rig.skeleton):
        raise GaitError("This project has no skeleton, so it has no hips or root to move the travel between.")


def _added(project: Project, clip: Clip, name: str) -> tuple[Project, str]:
    name = free_name(name, project.clips)
    return project.with_clip(replace(clip, name=name)), name
