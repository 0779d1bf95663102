"""Replaces the pose below a joint with that of a clip."""

from dataclasses import dataclass

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.engines.layers.placed import Envelope, Shot, with_parts
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import UNCHANGED, sample_part, sample_rotation
from gaitstudio.rig.controls import carried_joints
from gaitstudio.rig.pose import carried_pose, solve_clip
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.travel import own_facing


def posed_joints(rig: Rig, top: int) -> list[int]:
    """The joints that carry the whole character, and the legs, stay with the walk."""
    skeleton = rig.skeleton
    legs = {
        joint
        for leg in rig.legs
        for top_of in (*leg.chain[:1], leg.foot)
        for joint in (top_of, *skeleton.descendants(top_of))
    }
    above = {joint for leg in rig.legs for joint in skeleton.ancestors((*leg.chain, leg.foot)[0])}
    kept = legs | above | set(carried_joints(rig))
    return [joint for joint in (top, *skeleton.descendants(top)) if joint not in kept]


@cached_on("clip")
def _motion_of(rig: Rig, clip: Clip) -> Motion:
    return solve_clip(rig, clip, np.union1d(clip.frames, [clip.end]))


@dataclass(frozen=True)
class Overlay:
    """The clip repeats for as long as the envelope lasts."""

    source: Clip
    joint: int
    in_root_axes: bool
    envelope: Envelope

    def over(self, clip: Clip, shot: Shot) -> Clip:
        rig, source, frames = shot.rig, self.source, shot.frames
        skeleton, weight = rig.skeleton, self.envelope.at(frames)
        rows, joints = np.flatnonzero(weight), posed_joints(rig, self.joint)
        if not len(rows) or not joints:
            return clip
        elapsed, period = (frames[rows] - self.envelope.first) * float(source.fps / clip.fps), source.end - source.start
        times = source.start + (np.where(elapsed > period, elapsed % period, elapsed) if period else 0 * elapsed)
        played, parts = _motion_of(rig, source).at(times), dict[tuple[str, str], Floats]()
        for joint in joints:
            name, undo_rest = skeleton.names[joint], quat.inverse(skeleton.rest_rotation[joint])
            local = played.rotation[:, joint]
            if self.in_root_axes and skeleton.parents[joint] not in joints:
                local = self._steadied(clip, shot, rows, played, joint)
            rotation = sample_rotation(clip, name, frames)
            rotation[rows] = quat.slerp(rotation[rows], quat.multiply(undo_rest, local), weight[rows])
            parts[name, "quaternion"] = rotation
            location = quat.rotate(undo_rest, played.location[:, joint] - skeleton.rest_location[joint])
            scale = played.scale[:, joint] / np.where(skeleton.rest_scale[joint] == 0, 1, skeleton.rest_scale[joint])
            for part, wanted in (("location", location), ("scale", scale)):
                values = sample_part(clip, name, part, frames)
                if np.abs(wanted - values[rows]).max() > UNCHANGED:
                    values[rows] += weight[rows, None] * (wanted - values[rows])
                    parts[name, part] = values
        return with_parts(clip, frames, parts)

    def _steadied(self, clip: Clip, shot: Shot, rows: np.ndarray, played: Motion, joint: int) -> Floats:
        """The local rotation that turns the joint as the clip turns it in the world, facing along the path."""
        rig, parent = shot.rig, int(shot.rig.skeleton.parents[joint])
        turn = quat.from_yaw(shot.heading[rows] - own_facing(rig, Posing(rig.skeleton, _motion_of(rig, self.source))))
        world = quat.multiply(turn, Posing(rig.skeleton, played).world(joint).rotation)
        return quat.multiply(
            quat.inverse(carried_pose(rig, clip, shot.frames[rows], [parent]).world(parent).rotation), world
        )
