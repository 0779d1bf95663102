"""From a walk or a clip to its preview: keys, ground, root motion, IK, and the measures of the result."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from gaitstudio.errors import Cancel, never_cancel
from gaitstudio.limits import check_frames
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.clip import ClipRole
from gaitstudio.model.project import Project
from gaitstudio.model.results import Notice
from gaitstudio.model.rig import Rig
from gaitstudio.model.walk import Engine, RootMotion
from gaitstudio.pipeline import quality, unpack
from gaitstudio.pipeline.preview import Preview
from gaitstudio.pipeline.track import off_terrain
from gaitstudio.rig.fit import Fitted, fit_to_ground
from gaitstudio.rig.ground import ground_of
from gaitstudio.rig.holds import held_mask, typed_feet
from gaitstudio.rig.pose import carried_pose, solve_legs
from gaitstudio.rig.travel import skin_follows_root, with_root_track

SKIN_ON_ROOT = "Part of the skin is weighted to the root joint and stays behind with it. Let the root carry the motion."
NO_ROOT = "This rig has no root joint, so its hips carry the travel. Export can add a root bone."


def preview_clip(project: Project, name: str, cancel: Cancel = never_cancel) -> Preview:
    rig, clip = project.rig, project.clip(name)
    check_frames(clip.end - clip.start, f"The clip {clip.name}", len(rig.skeleton))
    return _solved(rig, Fitted(clip, carried_pose(rig, clip, clip.frames), {}), {}, cancel)


def preview_walk(project: Project, name: str, cancel: Cancel = never_cancel) -> Preview:
    walk, rig = project.walk(name), project.rig
    ground = None if walk.terrain is None else ground_of(project.terrain(walk.terrain))
    if walk.engine == Engine.STEP:
        from gaitstudio.pipeline.step import key_walk

        keyed, track, point_frames = key_walk(project, walk, cancel)
    else:
        keyed, track, point_frames = unpack.key_walk(project, walk, ground, cancel)
    cancel()
    clip = replace(keyed.clip, origin=name, role=ClipRole.BAKED, pristine=True)
    notices = [*keyed.notices, *off_terrain(track, ground)]
    if walk.root_motion == RootMotion.ROOT:
        clip = with_root_track(clip, track)
        notices += [Notice(NO_ROOT)] if rig.root is None and len(rig.skeleton) else []
    elif skin_follows_root(rig):
        notices.append(Notice(SKIN_ON_ROOT))
    solved = _solved(rig, fit_to_ground(rig, clip, track, ground), keyed.anchors, cancel)
    solved = replace(
        solved,
        notices=(*notices, *solved.notices),
        walk=name,
        track=track,
        cycle_frames=keyed.cycle_frames,
        point_frames=point_frames,
        stepping=keyed.stepping,
    )
    if walk.engine == Engine.STEP:
        return solved
    cycle, measured = unpack.cycle_of(rig, project.clip(walk.clip or ""), walk.unpack)
    return replace(solved, stride=measured, cycle_range=(cycle.start, cycle.end))


def _solved(rig: Rig, fitted: Fitted, anchors: Mapping[str, Floats], cancel: Cancel) -> Preview:
    clip, posing, poses = fitted
    frames = clip.frames
    cancel()
    out_of_reach = solve_legs(rig, clip, posing, frames, poses) > quality.OUT_OF_REACH * rig.leg_length
    out_of_reach &= clip.role != ClipRole.CYCLE  # its hips give way only once it is on a path
    motion, feet = posing.motion(), typed_feet(rig, clip)
    cancel()
    planted = np.array([held_mask(clip, foot, frames) for foot in feet], dtype=bool).reshape(len(feet), len(frames))
    footprints = [
        footprint
        for foot, held in zip(feet, planted, strict=True)
        if clip.role == ClipRole.BAKED  # on the spot, a held foot moves with the ground
        for footprint in quality.footprints(rig, clip, posing, foot, held, anchors.get(foot))
    ]
    notices = quality.reach_notices(rig, frames, out_of_reach, feet) or quality.slide_notices(rig, motion, footprints)
    return Preview(
        rig, clip, motion, tuple(feet), tuple(feet.values()), planted.T, tuple(footprints), tuple(notices), out_of_reach
    )
