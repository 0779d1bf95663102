"""Turns head, neck and chest to a point."""

from dataclasses import dataclass

import numpy as np

from gaitstudio.engines.layers.placed import Envelope, Shot, with_parts
from gaitstudio.errors import GaitError
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Floats, cross, length, level_direction, smoothstep, turned
from gaitstudio.maths.signals import smoothed
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import with_ancestors
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import sample_rotation
from gaitstudio.rig.pose import carried_pose
from gaitstudio.rig.recognition.body import body_parts

MAX_YAW_RADIANS, MAX_PITCH_RADIANS = np.radians(95), np.radians(50)
LETTING_GO_RADIANS = np.radians(45)  # short of straight behind, the head gives up and comes back to the front
CHEST_SHARE = 0.3
SMOOTHING_SECONDS = 0.2
STEADYING_SECONDS = 0.6


def turned_joints(rig: Rig) -> dict[int, float]:
    """Each joint's share of the turn. A chest that carries legs takes none."""
    parts = body_parts(rig)
    if parts.head is None:
        raise GaitError("No head was found on this rig, so it cannot look at a point. Key the turn in an offset layer.")
    spine, neck = parts.spine[-2:] if len(rig.legs) <= 2 else (), (*parts.neck, parts.head)
    chest = CHEST_SHARE if spine else 0.0
    return {joint: chest / len(spine) for joint in spine} | dict.fromkeys(neck, (1 - chest) / len(neck))


@dataclass(frozen=True)
class LookAt:
    target: tuple[float, float, float] | tuple[tuple[float, ...], ...]  # a point, or one for each frame
    envelope: Envelope
    prop: tuple[str, tuple[float, float, float]] | None = None  # the object that the point is on, and where on it
    steady: tuple[tuple[float, float], ...] = ()  # spans in which the chest stays as it is, since a hand holds on

    def over(self, clip: Clip, shot: Shot) -> Clip:
        rig, frames, shares = shot.rig, shot.frames, turned_joints(shot.rig)
        head = list(shares)[-1]
        posing = carried_pose(rig, clip, frames, [head])
        ahead = turned(level_direction(rig.forward), shot.heading)
        # The head's own line of sight is whichever of its axes points ahead on average.
        eyes, attitude, _ = posing.world(head)
        gaze = quat.rotate(attitude, quat.rotate(quat.inverse(attitude), ahead).mean(axis=0))
        to_target = np.array(self.target) - eyes
        yaw, own_yaw = (np.arctan2(cross(ahead, line)[:, 2], (ahead * line).sum(axis=1)) for line in (to_target, gaze))
        pitch, own_pitch = (np.arctan2(line[:, 2], length(line[:, :2])) for line in (to_target, gaze))
        weight = self.envelope.at(frames) * smoothstep((np.pi - np.abs(yaw)) / LETTING_GO_RADIANS)
        limited = weight[:, None] * np.column_stack([_within(yaw, MAX_YAW_RADIANS), _within(pitch, MAX_PITCH_RADIANS)])
        radius = SMOOTHING_SECONDS * float(clip.fps)
        yaw, pitch = (
            smoothed(limited, radius) - smoothed(weight, radius)[:, None] * np.column_stack([own_yaw, own_pitch])
        ).T
        whole = quat.multiply(quat.from_yaw(yaw), quat.from_axis_angle(turned(cross(ahead, UP), own_yaw), pitch))
        turn, parts = quat.to_rotation_vector(whole), dict[tuple[str, str], Floats]()
        fade, spine = STEADYING_SECONDS * float(clip.fps), body_parts(rig).spine
        held = (Envelope(first - fade, last + fade, fade, fade, 1.0).at(frames) for first, last in self.steady)
        free = 1 - np.max([np.zeros(len(frames)), *held], axis=0)[:, None]
        above_arms = with_ancestors(rig.skeleton, [arm.upper for arm in body_parts(rig).arms])
        chest = sum(share for joint, share in shares.items() if joint in spine or joint in above_arms)
        for joint, usual in shares.items():
            is_chest = joint in spine or joint in above_arms
            share = usual * (free if is_chest else (1 - chest * free) / (1 - chest))
            # All of them turn about one axis in the world, which the turns above a joint therefore leave alone.
            own = quat.from_rotation_vector(share * quat.rotate(quat.inverse(posing.world(joint).rotation), turn))
            name = rig.skeleton.names[joint]
            parts[name, "quaternion"] = quat.multiply(sample_rotation(clip, name, frames), own)
        return with_parts(clip, frames, parts)


def _within(angles: Floats, limit: float) -> Floats:
    """Exact up to two thirds of the limit, and easing into it beyond."""
    free, size = 2 * limit / 3, np.abs(angles)
    return np.sign(angles) * np.where(
        size < free, size, free + (limit - free) * np.tanh((size - free) / (limit - free))
    )
