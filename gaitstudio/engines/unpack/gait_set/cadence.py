"""How quickly a gait set steps on each frame, and what that does to its stride and stance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitstudio.engines.unpack.gait_set.course import Course
from gaitstudio.engines.unpack.gait_set.members import Member
from gaitstudio.engines.unpack.pacing import MIN_CADENCE, cadence_on_slope, steepness
from gaitstudio.maths.arrays import TINY, Floats, length
from gaitstudio.maths.signals import smooth_cover, smoothed
from gaitstudio.model.walk import UnpackSettings

SPEEDING_SHARE = 0.4  # of a speed-up goes into longer strides
RUNNING_DUTY, WALKING_DUTY = 0.35, 0.55
SLOWING_SHARES = 0.8, 0.65  # of a slow-down: a run keeps nearly its cadence, and a walk less of it
MAX_TURN_RADIANS = np.radians(110), np.radians(60)  # in one stride, on two legs and on more
MAX_SIDESTEP_LEGS = 0.7  # in one stride, across the way that the cycles travel
HARD_GRAVITIES, HARD_CADENCE = 0.4, 0.25  # under an acceleration of the one, the cadence rises by the other
MIN_STRIDE_LEGS = 0.25  # below this the feet wait between steps, rather than mark time
SHUFFLING_DUTY = 0.7  # of any gait whose stride has shrunk to nothing
MIN_WALKING_DUTY = 0.53  # a hurried walk still has both feet down between steps
SMOOTHING_SECONDS = 0.25


@dataclass(frozen=True, eq=False)
class Cadence:
    """One row for each frame of the course. "Own" is what the blended cycles do at their own speed."""

    rate: Floats  # strides per frame
    brisk_rate: Floats  # the same without any waiting
    own_frames: Floats  # of a stride
    own_stride: Floats
    own_duty: Floats  # (frames, feet)
    speed: Floats  # the speed, as a multiple of their own
    stride: Floats  # as a multiple of their own
    across: Floats  # the sine of the angle between the travel and the line that they travel along
    middles: Floats  # (frames, feet): the phase of mid-stance
    duty: Floats  # (frames, feet)


def cadence_of(
    members: Sequence[Member],
    weights: Floats,
    course: Course,
    settings: UnpackSettings,
    leg_length: float,
    gravity: float,
    climbs: bool,
) -> Cadence:
    """The settings' `stride_share` is None for what people do. `sync_speed` keeps the cycles' own timing."""
    share = settings.stride_share
    own_rate = weights @ [1 / member.seconds for member in members]
    own_speed = weights @ [member.speed for member in members]
    own_duty = weights @ [[foot.duty for foot in member.feet] for member in members]
    speed, radius = length(course.velocity), SMOOTHING_SECONDS * course.fps
    ratio, duty = speed / own_speed, own_duty.mean(axis=1)
    slowing = np.maximum(np.interp(duty, (RUNNING_DUTY, WALKING_DUTY), SLOWING_SHARES), share or 0.0)
    cadence = ratio ** (1 - np.where(ratio < 1, slowing, SPEEDING_SHARE if share is None else share))
    if climbs:
        slope = steepness(np.gradient(course.route.position[:, 2]) * course.fps, speed, 2 * radius)
        cadence = cadence_on_slope(cadence, ratio, slope)
    cadence = np.maximum(cadence, MIN_CADENCE) * (
        1 + HARD_CADENCE * np.minimum(course.acceleration / (HARD_GRAVITIES * gravity), 1)
    )

    bearing = np.arctan2(course.velocity[:, 1], course.velocity[:, 0])
    # Doubled angles average to a line, so that a forward cycle and a backward one do not cancel.
    line = np.angle(weights @ np.exp([2j * member.direction for member in members])) / 2
    across = np.abs(np.sin(bearing - line))
    needed = np.maximum(
        np.abs(course.turning) / MAX_TURN_RADIANS[len(members[0].feet) > 2],
        speed * across / (MAX_SIDESTEP_LEGS * leg_length),
    )
    brisk = smoothed(np.maximum(cadence * own_rate, np.minimum(needed, 2 * own_rate)), radius)
    shortest = np.minimum(MIN_STRIDE_LEGS * leg_length, own_speed / own_rate / 3)
    rate = np.minimum(brisk, smooth_cover(course.effort, 2 * radius) / shortest + TINY)
    if settings.sync_speed:
        rate = brisk = own_rate
    stride = np.maximum(speed, np.abs(course.turning) * course.spread) / brisk / (own_speed / own_rate)
    return Cadence(
        rate / course.fps,
        brisk / course.fps,
        course.fps / own_rate,
        own_speed / own_rate,
        own_duty,
        ratio,
        stride,
        across,
        weights @ [member.middles for member in members],
        _duty(own_duty, np.maximum(stride, 1e-3)[:, None]),
    )


def _duty(own: Floats, stride: Floats) -> Floats:
    """A stance covers much the same ground at any speed, so it takes more of a short stride and less of a long one."""
    short = np.minimum(own * stride**-0.55, own + np.maximum(SHUFFLING_DUTY - own, 0) * (1 - stride))
    long = np.maximum(own * stride**-0.7, np.where(own > 0.5, np.minimum(own, MIN_WALKING_DUTY), 0.75 * own))
    return np.where(stride < 1, short, long)
