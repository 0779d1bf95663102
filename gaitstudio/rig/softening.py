"""Takes out the knee pops and ankle jolts that locks, bends and the ground have put into a cycle.

The measure is how abruptly the cycles themselves move at this pace. Only what goes well beyond that is changed, so a
snappy cycle stays snappy.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths.arrays import TINY, Bools, Floats, length, unit
from gaitstudio.maths.signals import maximum_filter
from gaitstudio.model.clip import Clip
from gaitstudio.model.rig import Rig
from gaitstudio.rig.body import pelvis_drop
from gaitstudio.rig.ik import Limb, hip_drop, limb_of
from gaitstudio.rig.pose import carried_pose, leg_joints

TOLERATED_SHARE = 1.2  # of the cycle's own quickest knee and hardest ankle
COMPARED_SECONDS = 1.0  # to each side, so that a whole stride is seen
# What is added to that, and what any leg may do: a little more than a walking person's.
SPARE_KNEE_RATE, ANY_KNEE_RATE = np.radians([90, 450])  # a second
SPARE_ACCELERATION_LEGS, ANY_ACCELERATION_LEGS = 7.0, 27.0  # a second squared
GENTLE_SHARE = 0.65  # of that is all that a leg may do whose cycles are gentler still
MAX_DIP_LEGS = 0.04  # by which the hips sink to keep a knee from snapping straight
DIP_SECONDS = 0.1
DIP_PASSES = 3  # a dip bends the knee on the next frames too, though less
SWING_PASSES = 16
MOMENTUM = 0.7  # of the last pass's step. Without it a jolt spreads too slowly along its swing to be gone in time
SETTLED_LEGS, SETTLED_STEP_LEGS = 1e-3, 3e-4


class Played(NamedTuple):
    """The cycles of a walk, with a row for each of its frames."""

    cycles: Sequence[Clip]
    pace: Floats  # the speed, over theirs
    shown: Bools  # where they play, and no take, jump or insert does


class SoftLeg(NamedTuple):
    limb: Limb  # as the cycle poses it
    hip: Floats  # (frames, 3), where it has been lowered to
    ankle: Floats  # (frames, 3), where the foot is to go
    furthest: Floats  # that the leg extends
    held: Bools
    open: Bools  # the frames that are the cycle's, and not the user's or another clip's
    room: Floats  # metres between the sole and the ground


def softened(rig: Rig, legs: Sequence[SoftLeg], played: Played, fps: float) -> tuple[Floats, list[Floats]]:
    """How much further the hips sink on each frame, and a (frames, 3) shift for each foot, which is 0 while held."""
    count = len(legs[0].held)
    dip, fulls = np.zeros(count), [leg.limb.full_reach for leg in legs]
    if count < 3:
        return dip, [np.zeros((count, 3)) for _ in legs]
    leg_length = rig.leg_length
    turn, jolt = _tolerated(rig, [leg.limb for leg in legs], played, fps)

    def swings() -> list[Floats]:
        return [_eased_swings(leg, dip, full, turn, jolt, leg_length) for leg, full in zip(legs, fulls, strict=True)]

    shifts = swings()
    for _ in range(DIP_PASSES):
        spans = [_span(leg, dip) + shift for leg, shift in zip(legs, shifts, strict=True)]
        needs = [
            hip_drop(span, _gentle_reach(length(span), leg, full, turn)) * (leg.held & leg.open)
            for leg, span, full in zip(legs, spans, fulls, strict=True)
        ]
        if np.max(needs) < SETTLED_LEGS * leg_length:
            break
        dip = np.minimum(dip + pelvis_drop(needs, np.inf, DIP_SECONDS * fps), MAX_DIP_LEGS * leg_length)
        shifts = swings()
    return dip, shifts


def _tolerated(rig: Rig, limbs: Sequence[Limb], played: Played, fps: float) -> tuple[Floats, Floats]:
    """The radians that a knee may turn from each frame to the next, and the metres of an ankle's second difference.

    The legs before IK tell which cycle plays, but hurry where a step was cut short. The clips tell what is meant.
    """
    radius = COMPARED_SECONDS * fps
    turn, jolt = (maximum_filter(each, radius) for each in _abruptness(limbs))
    rate, acceleration = np.max([_cycle_abruptness(rig, cycle) for cycle in played.cycles], axis=0)
    haste = np.maximum(maximum_filter(played.pace, radius), 1) / fps
    per_frame = rig.leg_length / fps**2

    def limit(local: Floats, meant: Floats, spare: float, anyway: float) -> Floats:
        local, meant = TOLERATED_SHARE * local + spare, TOLERATED_SHARE * meant + spare
        return np.minimum(np.maximum(local, anyway), np.maximum(meant, GENTLE_SHARE * anyway))

    return (
        limit(turn, rate * haste[1:], SPARE_KNEE_RATE / fps, ANY_KNEE_RATE / fps),
        limit(
            jolt,
            acceleration * haste[1:-1] ** 2,
            SPARE_ACCELERATION_LEGS * per_frame,
            ANY_ACCELERATION_LEGS * per_frame,
        ),
    )


def _abruptness(limbs: Sequence[Limb]) -> tuple[Floats, Floats]:
    """The largest first difference of any knee's angle, and second difference of any ankle's place."""
    turns = [np.abs(np.diff(_bend(limb.own_reach, limb.full_reach))) for limb in limbs]
    jolts = [length(np.diff(limb.hip + sum(limb.bones), 2, axis=0)) for limb in limbs]
    return np.max(turns, axis=0), np.max(jolts, axis=0)


@cached_on("cycle")
def _cycle_abruptness(rig: Rig, cycle: Clip) -> tuple[float, float]:
    """Its quickest knee, in radians a second, and its hardest ankle, in metres a second squared."""
    posing, fps = carried_pose(rig, cycle, np.arange(cycle.start - 1, cycle.end + 2), leg_joints(rig)), float(cycle.fps)
    turns, jolts = _abruptness([limb_of(rig, posing, leg) for leg in rig.legs if len(leg.chain) > 1])
    return turns.max() * fps, jolts.max() * fps**2


def _span(leg: SoftLeg, dip: Floats) -> Floats:
    span = leg.ankle - leg.hip
    span[:, 2] += dip
    return span


def _bend(distance: Floats, full: Floats) -> Floats:
    """The angle of a knee halfway along a leg. Near straight, it changes by degrees for a millimetre."""
    return 2 * np.arccos(np.minimum(distance / np.maximum(full, TINY), 1))


def _gentle_reach(distance: Floats, leg: SoftLeg, full: Floats, turn: Floats) -> Floats:
    """The `distance` to the foot, changed where its knee is not within `turn` of the frames on either side."""
    bend = _bend(np.minimum(distance, leg.furthest), full)
    least = np.maximum(np.r_[0, bend[:-1] - turn], np.r_[bend[1:] - turn, 0])
    most = np.minimum(np.r_[np.pi, bend[:-1] + turn], np.r_[bend[1:] + turn, np.pi])
    wanted = np.maximum(least, bend) + np.minimum(most, bend) - bend
    return np.where((least > bend) | (most < bend), full * np.cos(wanted / 2), distance)


def _eased_swings(leg: SoftLeg, dip: Floats, full: Floats, turn: Floats, jolt: Floats, leg_length: float) -> Floats:
    """Relaxes a foot's free frames until its knee turns by no more than `turn` and its ankle jolts by `jolt`."""
    free, span, shift = (~leg.held & leg.open) * 1.0, _span(leg, dip), np.zeros_like(leg.ankle)
    weight = free[:-2] + 4 * free[1:-1] + free[2:]
    last = np.zeros_like(shift)
    for _ in range(SWING_PASSES):
        distance, step = length(span + shift), np.zeros_like(shift)
        acceleration = np.diff(leg.ankle + shift, 2, axis=0)
        excess = np.maximum(1 - jolt / np.maximum(length(acceleration), TINY), 0) / np.maximum(weight, 1)
        push = acceleration * excess[:, None] / 2  # neighbours push too: whole steps would overshoot ever further
        step[:-2] -= push
        step[1:-1] += 2 * push
        step[2:] -= push
        step += unit(span + shift) * (_gentle_reach(distance, leg, full, turn) - distance)[:, None] / 3
        step *= free[:, None]
        if np.abs(step).max() < SETTLED_STEP_LEGS * leg_length:
            break
        last = step + MOMENTUM * last
        shift += last
        shift[:, 2] = np.maximum(shift[:, 2], -np.maximum(leg.room, 0))
    return shift
