"""The path that an animation's root takes."""

import numpy as np

from gaitstudio.curves.curve import dense_curves
from gaitstudio.errors import GaitError
from gaitstudio.formats.poses import written_motion, written_skeleton
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import Floats, length
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.motion import rest_matrices, with_ancestors, world_matrices
from gaitstudio.model.project import Project
from gaitstudio.model.rig import ROOT_CONTROL, Rig

MAX_STILL_CHANGE = 1e-4  # metres, or radians
MIN_HIPS_TRAVEL_LEGS = 0.5  # hips that stay within this are swaying, not going anywhere
SWAY_SECONDS = 1.1  # about one stride: averaging over it takes the hips' sway out of their route


def root_path_clip(project: Project, file_name: str) -> Clip:
    """From the first clip whose root moves. A root that never turns leaves the heading to follow the path."""
    for clip in sorted(project.clips.values(), key=lambda clip: clip.role != ClipRole.PATH):
        if clip.role == ClipRole.PATH:
            return clip
        if clip.parts and clip.frame_count > 1 and (columns := _root_columns(project.rig, clip)):
            curves = dense_curves(clip.frames, np.column_stack(list(columns.values())))
            ends = float(clip.frames[0]), float(clip.frames[-1])
            return Clip(clip.name, dict(zip(columns, curves, strict=True)), *ends, clip.fps, ClipRole.PATH)
    raise GaitError(
        f"{file_name} is not a path: its root stays in place. Use a clip that travels, or a CSV of x,y rows."
    )


def _root_columns(rig: Rig, clip: Clip) -> dict[str, Floats]:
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
            position = _moving_average(position, round(SWAY_SECONDS * float(clip.fps) / 2)) * [1.0, 1.0, 0.0]
        else:
            rest = transform.decompose(rest_matrices(skeleton)[joint])[1]
            turn = quat.to_euler_track(quat.multiply(rotation, quat.inverse(rest)))
            names = part_channels(ROOT_CONTROL, "rotation")
            angles = {
                name: angle for name, angle in zip(names, turn.T, strict=True) if np.ptp(angle) > MAX_STILL_CHANGE
            }
            if np.ptp(position, axis=0).max() < MAX_STILL_CHANGE and names[2] not in angles:
                continue
            if bare:  # a steady turn of a joint may be a change of axes; one that is keyed on a bare root is meant
                angles |= {
                    name: angle for name, angle in zip(names, turn.T, strict=True) if abs(angle[0]) > MAX_STILL_CHANGE
                }
        return dict(zip(part_channels(ROOT_CONTROL, "location"), position.T, strict=True)) | angles
    return {}


def _moving_average(rows: Floats, reach: int) -> Floats:
    """A moving average that leaves the two ends where they are."""
    reach = min(reach, len(rows) - 1)
    sums = np.cumsum(np.pad(rows, ((reach + 1, reach), (0, 0)), "reflect", reflect_type="odd"), axis=0)
    return (sums[2 * reach + 1 :] - sums[: len(rows)]) / (2 * reach + 1)
