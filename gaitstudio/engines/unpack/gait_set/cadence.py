"""How quickly a gait set steps on each frame, and what that does to its stride and stance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gaitstudio.engines.unpack.gait_set.members import Member
from gaitstudio.engines.unpack.gait_set.trajectory import GaitTrajectory
from gaitstudio.maths.arrays import TINY, Floats, length, smoothstep
from gaitstudio.maths.signals import smooth_cover, smoothed
from gaitstudio.model.walk import UnpackSettings
from gaitstudio.rig.climbing import suitable_pace

MIN_CADENCE = 0.8  # of the cycle's; slower steps look like slow motion
SLOPE_STRIDE = 4.0  # steps shorten by this for each unit of slope, to about half on stairs...
SLOPE_CADENCE = 0.8  # ...as far as quickening them by no more than this allows, where the path does not slow down
MIN_SLOWING = 0.25  # by at least this share
SPEEDING_SHARE = 0.4  # of a speed-up goes into longer strides
RUNNING_DUTY, WALKING_DUTY = 0.35, 0.55
SLOWING_SHARES = 0.8, 0.65  # of a slow-down: a run keeps nearly its cadence, and a walk less of it
MAX_MANY_LEGGED_TURN_RADIANS = np.radians(60)  # in one stride
MAX_SIDESTEP_LEGS = 0.7  # in one stride, across the way that the cycles travel
HARD_GRAVITIES = 0.4  # an acceleration that quickens the steps in full
MIN_STRIDE_LEGS = 0.25  # below this the feet wait between steps, rather than mark time
SHUFFLING_DUTY = 0.7  # of any gait whose stride has shrunk to nothing
MIN_WALKING_DUTY = 0.53  # a hurried walk still has both feet down between steps
SMOOTHING_SECONDS = 0.25


class Adaptation(NamedTuple):
    """How far the cycles may be bent to suit the path."""

    max_amplitude: float = 1.15  # times their own swing, lift and roll, in long strides
    max_stance_stretch: float = 1.15  # times the ground that their own stance covers; more would pull the hips down
    max_turn_radians: float = np.radians(110)  # in one stride on two legs
    hard_cadence: float = 0.25  # the share by which a hard acceleration quickens the steps
    short_stride: float = 1.0  # the share of their own stride below which the body swings less and stances lengthen
    lengthening_cost: float = 3.0  # of longer strides that make a stop come out even, against 1 for shorter ones
    twisting: frozenset[str] = frozenset()  # the feet that turn with the root while planted, as their keys allow


@dataclass(frozen=True, eq=False)
class Cadence:
    """The stepping on each frame of the trajectory. "Own" is what the blended cycles do at their own speed."""

    rate: Floats  # strides per frame
    brisk_rate: Floats  # the same without any waiting
    own_frames: Floats  # of a stride
    own_stride: Floats
    own_duty: Floats  # (frames, feet)
    speed: Floats  # the speed, as a multiple of their own
    stride: Floats  # as a multiple of their own
    across: Floats  # the sine of the angle between the travel and the line that they travel along
    middles: Floats  # (frames, feet): the phase of mid-stance
    homes: Floats  # (frames, feet, 3): the footprint then, in the root's space
    duty: Floats  # (frames, feet)
    adaptation: Adaptation


def cadence_of(
    members: Sequence[Member],
    weights: Floats,
    trajectory: GaitTrajectory,
    settings: UnpackSettings,
    adaptation: Adaptation,
    leg_length: float,
    gravity: float,
    climbs: bool,
) -> Cadence:
    """Share each change of speed between cadence and stride. `sync_speed` keeps the cycles' own timing."""
    share = settings.stride_share
    own_rate = weights @ [1 / member.seconds for member in members]
    own_speed = weights @ [member.speed for member in members]
    own_duty = weights @ [[foot.duty for foot in member.feet] for member in members]
    speed, radius = length(trajectory.velocity), SMOOTHING_SECONDS * trajectory.fps
    ratio, duty = speed / own_speed, own_duty.mean(axis=1)
    slowing = np.maximum(np.interp(duty, (RUNNING_DUTY, WALKING_DUTY), SLOWING_SHARES), share or 0.0)
    cadence = ratio ** (1 - np.where(ratio < 1, slowing, SPEEDING_SHARE if share is None else share))
    if climbs:
        rise = smoothed(np.gradient(trajectory.route.position[:, 2]) * trajectory.fps, 2 * radius)
        slope = np.minimum(np.abs(rise) / (smoothed(speed, 2 * radius) + TINY), 1)
        hurry = 1 - smoothstep((1 - ratio) / np.maximum(1 - suitable_pace(slope), MIN_SLOWING))
        quickest = np.maximum(cadence, 1) * (1 + SLOPE_CADENCE * slope * hurry)
        cadence = np.clip(ratio * (1 + SLOPE_STRIDE * slope), cadence, quickest)
    cadence = np.maximum(cadence, MIN_CADENCE) * (
        1 + adaptation.hard_cadence * np.minimum(trajectory.acceleration / (HARD_GRAVITIES * gravity), 1)
    )

    bearing = np.arctan2(trajectory.velocity[:, 1], trajectory.velocity[:, 0])
    # Doubled angles average to a line, so that a forward cycle and a backward one do not cancel.
    line = np.angle(weights @ np.exp([2j * member.direction for member in members])) / 2
    across = np.abs(np.sin(bearing - line))
    max_turn = MAX_MANY_LEGGED_TURN_RADIANS if len(members[0].feet) > 2 else adaptation.max_turn_radians
    needed = np.maximum(
        np.abs(trajectory.turning) / max_turn,
        speed * across / (MAX_SIDESTEP_LEGS * leg_length),
    )
    brisk = smoothed(np.maximum(cadence * own_rate, np.minimum(needed, 2 * own_rate)), radius)
    shortest = np.minimum(MIN_STRIDE_LEGS * leg_length, own_speed / own_rate / 3)
    rate = np.minimum(brisk, smooth_cover(trajectory.effort, 2 * radius) / shortest + TINY)
    if settings.sync_speed:
        rate = brisk = own_rate
    stride = np.maximum(speed, np.abs(trajectory.turning) * trajectory.spread) / brisk / (own_speed / own_rate)
    return Cadence(
        rate / trajectory.fps,
        brisk / trajectory.fps,
        trajectory.fps / own_rate,
        own_speed / own_rate,
        own_duty,
        ratio,
        stride,
        across,
        weights @ [member.middles for member in members],
        np.tensordot(weights, [[foot.home for foot in member.feet] for member in members], 1),
        _duty(own_duty, np.maximum(stride, 1e-3)[:, None], adaptation.short_stride),
        adaptation,
    )


def restepped(cadence: Cadence, brisk_rate: Floats) -> Cadence:
    """The same travel at another rate of stepping."""
    quicker = brisk_rate / cadence.brisk_rate
    duty = _duty(cadence.own_duty, np.maximum(cadence.stride / quicker, 1e-3)[:, None], cadence.adaptation.short_stride)
    return replace(
        cadence, rate=cadence.rate * quicker, brisk_rate=brisk_rate, stride=cadence.stride / quicker, duty=duty
    )


def _duty(own: Floats, stride: Floats, short_stride: float) -> Floats:
    """A stance covers much the same ground at any speed, so it takes more of a short stride and less of a long one."""
    short = np.minimum(
        own * stride**-0.55, own + np.maximum(SHUFFLING_DUTY - own, 0) * np.maximum(1 - stride / short_stride, 0)
    )
    long = np.maximum(own * stride**-0.7, np.where(own > 0.5, np.minimum(own, MIN_WALKING_DUTY), 0.75 * own))
    return np.where(stride < 1, short, long)
