"""The path that an animation's root takes."""

import numpy as np

from gaitstudio.curves.curve import dense_curves
from gaitstudio.errors import GaitError
from gaitstudio.formats.poses import written_motion, written_skeleton
from gaitstudio.formats.up_axis import MAX_WALKED_GRADE
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import Floats, dot, length, unit
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.motion import rest_matrices, with_ancestors, world_matrices
from gaitstudio.model.project import Project
from gaitstudio.model.rig import ROOT_CONTROL, Rig
from gaitstudio.rig.travel import without_sway

MAX_STILL_CHANGE = 1e-4  # metres, or radians
MIN_HIPS_TRAVEL_LEGS = 0.5  # hips that stay within this are swaying, not going anywhere
MAX_FOLLOWING_RADIANS, MIN_FOLLOWING_SHARE = np.radians(10), 0.8  # off its way, over that share of the distance
STANDING_SHARE = 0.01  # of the top speed


def root_path_clip(project: Project, file_name: str, walker: Rig) -> Clip:
    """A path from the first clip whose root moves. A root that never turns leaves the heading to follow the path."""
    for clip in project.clips.values():
        if clip.parts and clip.frame_count > 1 and (columns := _root_columns(project.rig, clip, walker)):
            curves = dense_curves(clip.frames, np.column_stack(list(columns.values())))
            ends = float(clip.frames[0]), float(clip.frames[-1])
            return Clip(clip.name, dict(zip(columns, curves, strict=True)), *ends, clip.fps, ClipRole.PATH)
    raise GaitError(
        f"{file_name} is not a path: its root stays in place. Use a clip that travels, or a CSV of x,y rows."
    )


def _root_columns(rig: Rig, clip: Clip, walker: Rig) -> dict[str, Floats]:
    skeleton = written_skeleton(rig, clip)
    if rig.legs and rig.body is not None:
        candidates = with_ancestors(skeleton, [rig.body])
    else:
        candidates = sorted(range(len(skeleton)), key=lambda joint: "root" not in skeleton.names[joint].lower())[:64]
    bare = not len(rig.skeleton)
    if bare and len(skeleton) > 1:  # the other targets are controls, which hang from the root
        candidates = [joint for joint in candidates if "root" in skeleton.names[joint].lower()]
        if not candidates:
            return {}
    worlds = world_matrices(skeleton, written_motion(rig, skeleton, clip, clip.frames), candidates)
    for joint, world in zip(candidates, worlds.swapaxes(0, 1), strict=True):
        position, rotation, _ = transform.decompose(world)
        angles = {}
        if rig.legs and joint == rig.body:
            if length(np.ptp(position[:, :2], axis=0)) < MIN_HIPS_TRAVEL_LEGS * rig.leg_length:
                continue
            position = without_sway(position, float(clip.fps)) * [1.0, 1.0, 0.0]
        else:
            rest = transform.decompose(rest_matrices(skeleton)[joint])[1]
            turn = quat.multiply(rotation, quat.inverse(rest))
            turns = np.ptp(quat.to_euler_track(turn)[:, 2]) > MAX_STILL_CHANGE
            if np.ptp(position, axis=0).max() < MAX_STILL_CHANGE and not turns:
                continue
            if bare:  # a steady turn of a joint may be a change of axes; one that is keyed on a bare root is meant
                angles = _angles(turn, steady_too=True)
            elif rig.legs:
                angles = _angles(_turned_first(turn, rig.forward - walker.forward if walker.legs else 0.0))
            else:
                angles = _guide_angles(position, turn, rest, walker)
        return dict(zip(part_channels(ROOT_CONTROL, "location"), position.T, strict=True)) | angles
    return {}


def _guide_angles(position: Floats, turn: Floats, rest: Floats, walker: Rig) -> dict[str, Floats]:
    """The turns of an empty or a camera, which has no front, and which an exporter rests as on its first frame.

    One that follows a curve keeps the same side ahead, and that side is its front.
    """
    moves = np.gradient(position, axis=0)
    sizes, own = length(moves), quat.rotate(quat.inverse(turn), moves)
    front = unit(own.sum(axis=0))
    ahead = dot(unit(own), front) > np.cos(MAX_FOLLOWING_RADIANS)
    if sizes[ahead].sum() <= MIN_FOLLOWING_SHARE * sizes.sum():
        return _angles(_turned_first(turn, float(quat.yaw(rest))))  # keyed freely, with Blender's front: -Y
    swept = length(quat.to_rotation_vector(quat.multiply(turn[1:], quat.inverse(turn[:-1]))))
    standing = sizes < STANDING_SHARE * sizes.max()
    is_sheer = np.abs(moves[:, 2]) > MAX_WALKED_GRADE * length(moves[:, :2])
    if swept[standing[1:] & standing[:-1]].sum() < MAX_FOLLOWING_RADIANS and not is_sheer[~standing].any():
        return {}  # it does nothing but follow, as a character does by itself, and upright on slopes
    return _angles(_turned_first(turn, float(np.arctan2(front[1], front[0])) - walker.forward))


def _turned_first(turn: Floats, yaw: float) -> Floats:
    return quat.multiply(turn, quat.from_yaw(yaw))


def _angles(turn: Floats, steady_too: bool = False) -> dict[str, Floats]:
    """The root's rotation channels that change."""
    angles = zip(part_channels(ROOT_CONTROL, "rotation"), quat.to_euler_track(turn).T, strict=True)
    return {
        name: angle
        for name, angle in angles
        if np.ptp(angle) > MAX_STILL_CHANGE or (steady_too and abs(angle[0]) > MAX_STILL_CHANGE)
    }
