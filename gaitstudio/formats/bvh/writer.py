"""Writes BVH: in its source's units and axes if that was a BVH, and otherwise in centimetres with Y up.

A BVH joint has no rest rotation, so each is written as its turn away from the rest pose, in the file's axes.
"""

import re
from collections.abc import Sequence

import numpy as np

from gaitstudio.formats.bvh.reader import ORDER_DETAIL
from gaitstudio.formats.bvh.stamp import stamped_frame_time
from gaitstudio.formats.names import distinct_names
from gaitstudio.formats.poses import written_motion, written_skeleton
from gaitstudio.formats.selection import evenly_spaced, output_frames, output_rate
from gaitstudio.formats.space import up_rotation
from gaitstudio.formats.types import ExportSettings
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.maths.batches import euler_tracks
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion, rest_motion, world_positions
from gaitstudio.model.project import Project
from gaitstudio.model.skeleton import Skeleton

USUAL_UNIT, USUAL_UP, USUAL_ORDER = 0.01, "y", "YXZ"  # the file spells that order Zrotation Xrotation Yrotation
POSITION_TOLERANCE = 2e-6  # of the skeleton's size: a joint that strays further from its offset gets position channels
ROWS_AT_A_TIME = 2000


def write(project: Project, clips: Sequence[Clip], options: ExportSettings) -> bytes:
    clip, source = clips[0], project.source
    unit, up, details = USUAL_UNIT, USUAL_UP, {}
    if source is not None and source.format == "bvh":
        unit, up, details = float(f"{source.unit:.6e}"), source.up, dict(source.details)
    skeleton = written_skeleton(project.rig, clip)
    motion = written_motion(project.rig, skeleton, clip, evenly_spaced(output_frames(clip, options, len(skeleton))))
    rest = _world(skeleton, rest_motion(skeleton), unit, up)
    offsets = _local(skeleton, rest, rest)[0][0]
    places, turns = _local(skeleton, _world(skeleton, motion, unit, up), rest)
    tips = np.zeros_like(offsets) if skeleton.tips is None else quat.rotate(rest[1][0], skeleton.tips / unit)
    moves = np.abs(places - offsets).max(axis=(0, 2)) > POSITION_TOLERANCE * np.ptp(rest[0][0], axis=0).max()
    # three.js adds the offset to a joint's position, where Blender replaces it. Only the hips can do without theirs.
    body = [] if project.rig.body is None else [project.rig.body, *skeleton.ancestors(project.rig.body)]
    offsets[(skeleton.parents < 0) | (moves & np.isin(np.arange(len(skeleton)), body))] = 0
    names = distinct_names([re.sub(r"[{}\s]", "_", name) for name in skeleton.names], skeleton.names)  # for assimp
    orders = [details.get(ORDER_DETAIL + name, USUAL_ORDER) for name in skeleton.names]
    angles = np.degrees(euler_tracks(turns.transpose(1, 2, 0), orders))
    lines, columns = ["HIERARCHY"], []
    waiting = [(int(joint), 0) for joint in np.flatnonzero(skeleton.parents < 0)[::-1]]
    while waiting:
        joint, depth = waiting.pop()
        indent = "\t" * depth
        if joint < 0:
            lines.append(indent + "}")
            continue
        options.cancel()
        order = orders[joint]
        channels = [f"{axis}rotation" for axis in reversed(order)]
        if moves[joint] or not depth:
            channels[:0] = [f"{axis}position" for axis in "XYZ"]
            columns.append(places[:, joint])
        columns.append(angles[joint, ["XYZ".index(axis) for axis in reversed(order)]].T)
        lines += [
            f"{indent}{'JOINT' if depth else 'ROOT'} {names[joint]}",
            indent + "{",
            f"{indent}\tOFFSET {_numbers(offsets[joint])}",
            f"{indent}\tCHANNELS {len(channels)} {' '.join(channels)}",
        ]
        if not skeleton.children[joint]:
            lines += [f"{indent}\t{text}" for text in ("End Site", "{", f"\tOFFSET {_numbers(tips[joint])}", "}")]
        waiting += [(-1, depth), *((child, depth + 1) for child in reversed(skeleton.children[joint]))]
    frame_time = stamped_frame_time(float(1 / output_rate(clip, options)), unit, up)
    lines += ["MOTION", f"Frames: {len(motion)}", f"Frame Time: {frame_time}"]
    values = np.hstack(columns)
    for start in range(0, len(values), ROWS_AT_A_TIME):
        options.cancel()
        lines.append(_numbers(values[start : start + ROWS_AT_A_TIME]))
    return ("\n".join(lines) + "\n").encode()


def _world(skeleton: Skeleton, motion: Motion, unit: float, up: str) -> tuple[Floats, Floats]:
    """Every joint's place and rotation, in the file's units and axes."""
    to_file = quat.inverse(up_rotation(up))
    rotation = np.empty(motion.rotation.shape)
    for joint, parent in enumerate(skeleton.parents.tolist()):
        rotation[:, joint] = quat.multiply(rotation[:, parent] if parent >= 0 else to_file, motion.rotation[:, joint])
    return quat.rotate(to_file, world_positions(skeleton, motion)) / unit, rotation


def _local(skeleton: Skeleton, world: tuple[Floats, Floats], rest: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
    places, turns = world[0], quat.multiply(world[1], quat.inverse(rest[1]))
    top = skeleton.parents[:, None] < 0
    back = np.where(top, quat.IDENTITY, quat.inverse(turns[:, skeleton.parents]))
    return quat.rotate(back, places - np.where(top, 0.0, places[:, skeleton.parents])), quat.multiply(back, turns)


def _numbers(values: Floats) -> str:
    """A line for each row."""
    lines = [" ".join(["%.6f"] * values.shape[-1])] * len(np.atleast_2d(values))
    return "\n".join(lines) % tuple((values.round(6) + 0.0).ravel().tolist())
