"""From a capture to a cycle, and moving a clip's travel between the hips and the root. Each makes a new clip."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaitstudio.edits.root_bone import add_root_bone, lacks_root_bone
from gaitstudio.engines.contacts.analysis import analyse
from gaitstudio.engines.cycles.extract import derive_cycle, measure_gait, measure_loop
from gaitstudio.engines.cycles.loops import closed_loop, idle_range
from gaitstudio.engines.cycles.root_motion import on_root, with_travel
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Floats, length, level_direction
from gaitstudio.model.clip import Clip, Stride, Travel
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.model.motion import world_positions
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.rig import ROOT_CONTROL, Rig
from gaitstudio.model.sampling import motion_curves
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.travel import on_hips

MIN_TRAVEL_LEGS = 0.5  # a joint that strays less from where it starts is on the spot
TRAVEL_SAMPLES = 17
SAME_SPEED_SHARE = 0.5
MAX_SEAM_LEGS = 0.15


def capture_to_cycle(project: Project, clip_name: str) -> tuple[Project, str]:
    """The clip's best loop, closed, on the spot and with typed foot keys."""
    cycle = derive_cycle(project.rig, project.clip(clip_name))
    return _added(project, cycle, cycle.name)


def travel_to_root(project: Project, clip_name: str) -> tuple[Project, str]:
    """A rig whose top joint is its hips gets a root bone first."""
    _require_skeleton(project)
    if project.rig.root is None:
        project = add_root_bone(project)
    clip = _on_root(project.rig, project.clip(clip_name))
    return _added(project, clip if ROOT_CONTROL in clip.parts else on_root(project.rig, clip), f"{clip_name}_root")


def travel_to_hips(project: Project, clip_name: str) -> tuple[Project, str]:
    _require_skeleton(project)
    return _added(project, on_hips(project.rig, project.clip(clip_name)), f"{clip_name}_hips")


def with_root_motion(
    project: Project, clips: Sequence[Clip], travel: Travel, root_bone: bool
) -> tuple[Project, Sequence[Clip]]:
    """The clips with their travel moved, and the project with the root bone that this may need."""
    if travel == Travel.ROOT and root_bone and lacks_root_bone(project.rig):
        project = add_root_bone(replace(project, clips={**project.clips, **{clip.name: clip for clip in clips}}))
        clips = [project.clip(clip.name) for clip in clips]
    if travel == Travel.ROOT and project.rig.root is not None:
        return project, [_on_root(project.rig, clip) for clip in clips]
    return project, [on_hips(project.rig, clip) for clip in clips] if travel == Travel.HIPS else clips


def _on_root(rig: Rig, clip: Clip) -> Clip:
    """A clip whose root already travels is left as it is, and so is one that stands."""
    if ROOT_CONTROL in clip.parts:
        return clip
    joints = [rig.root or 0, rig.body or 0]
    motion = solve_clip(rig, clip, np.linspace(clip.start, clip.end, TRAVEL_SAMPLES), joints)
    places = world_positions(rig.skeleton, motion, joints)[..., :2]
    root_travels, body_travels = length(places - places[0]).max(axis=0) > MIN_TRAVEL_LEGS * rig.leg_length
    if root_travels or body_travels:
        return clip if root_travels else on_root(rig, clip)
    velocity = _implied_velocity(rig, clip)
    return clip if velocity is None else with_travel(rig, clip, velocity)


def _implied_velocity(rig: Rig, clip: Clip) -> Floats | None:
    """Of a clip on the spot. Both its cycle and its contacts must say that it walks, or a fidget would travel."""
    if clip.stride is not None and clip.duration > 0:
        return clip.stride.distance / clip.duration * level_direction(clip.stride.direction)
    try:
        gait = measure_gait(rig, clip) if clip.frame_count > 2 else None
        if gait is None or not gait.distance:
            return None
        ground = analyse(rig, clip, ContactSettings(rate=None)).detection.ground_velocity
    except GaitError:  # it has no legs to tell by
        return None
    velocity = gait.speed * level_direction(gait.direction)
    return velocity if length(velocity + ground) < SAME_SPEED_SHARE * gait.speed else None


def closed_clip(rig: Rig, clip: Clip) -> tuple[Clip, list[str]]:
    """One cycle of it, or the best stretch of an idle, on the spot and ending as it starts; and what is doubtful."""
    found = measure_loop(rig, clip)
    if found.gait.distance:
        loop, seam, stride = (
            found.loop,
            found.seam,
            Stride(float(length(found.ground_move)) * (len(found.loop) - 1), found.gait.direction),
        )
    else:
        (loop, _, seam), stride = closed_loop(rig, clip, *idle_range(rig, clip)), None
    closed = Clip(clip.name, motion_curves(rig.skeleton, loop), 0.0, len(loop) - 1.0, clip.fps, stride=stride)
    doubt = f"It is no loop: a foot ends {seam * rig.leg_length * 100:.0f} cm from where it starts."
    return closed, [doubt] * (seam > MAX_SEAM_LEGS)


def _require_skeleton(project: Project) -> None:
    if not len(project.rig.skeleton):
        raise GaitError("This project has no skeleton, so it has no hips or root to move the travel between.")


def _added(project: Project, clip: Clip, name: str) -> tuple[Project, str]:
    name = free_name(name, project.clips)
    return project.with_clip(replace(clip, name=name)), name
