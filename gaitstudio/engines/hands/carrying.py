"""A prop's way from where it lies, into the arms, and to where it is put down; and the hands on it."""

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.engines.hands.reach import Goal, Reach, Trunk
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import TINY, UP, Floats, cross, length, level_direction, smoothstep, unit
from gaitstudio.maths.signals import smoothed
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.rig import Rig
from gaitstudio.rig.hands import resting_flesh
from gaitstudio.rig.recognition.body import body_parts

LIFT_SECONDS, LIFT_SECONDS_PER_LEG = 0.5, 0.6  # longer for a longer way
LIFT_ARC_LEGS = 0.06  # by which it rises clear of what it stood on
CUSHION_SECONDS = 0.12  # over which the arms soften the body's bounce
BARE_WAIST_LEGS = 0.14, 0.2  # from the body joint to the belly and to the side, without a skin to show them
# In arm's lengths, from the shoulders.
BEFORE_AHEAD_ARMS, BEFORE_BELOW_ARMS = 0.55, 0.62  # in both hands
BESIDE_AHEAD_ARMS, BESIDE_BELOW_ARMS = 0.3, 0.72  # in one
MAX_GRIP_AHEAD_ARMS, MAX_CARRY_ARMS = 0.7, 0.92
GRIP_HEIGHT_SHARE = 0.2  # of its half height, above its middle
FINGERS_DOWN = 0.6  # the tangent of their slope on its side
FITTING_PASSES = 3


def carry(reach: Reach, trunk: Trunk, busy: dict[str, Floats]) -> tuple[Floats, list[Goal]]:
    """The prop's matrix on each frame, and a goal for each hand. `busy` is how far each is needed elsewhere."""
    assert reach.lying is not None
    rig, frames, sides, held = trunk.rig, trunk.frames, reach.hold.sides, reach.within(trunk.frames)
    first, last = np.flatnonzero(held)[[0, -1]]
    middle, half, yaw = _as_gripped(reach.lying, reach.points, trunk.ahead[first])
    arm, (belly, flank) = min(trunk.lengths[side] for side in sides), _waist(rig)
    # Its own frame has X ahead, Y to the left and Z up, as it is carried.
    ahead_of_him = max(belly + half[0], BEFORE_AHEAD_ARMS * arm)
    back = (
        np.clip(MAX_GRIP_AHEAD_ARMS * arm - ahead_of_him, -0.8 * half[0], -0.25 * half[0]) if len(sides) == 2 else 0.0
    )
    grips = {side: np.array([back, _sign(side) * half[1], GRIP_HEIGHT_SHARE * half[2]]) for side in sides}
    wrists = {
        side: trunk.palm_on(side, grip, np.array([0.0, _sign(side), 0]), np.array([1, 0, -FINGERS_DOWN]))
        for side, grip in grips.items()
    }

    offset = np.tile([ahead_of_him, 0, -BEFORE_BELOW_ARMS * arm], (len(frames), 1))
    for side in sides:  # in one hand, it rests against that hip
        alone = busy[sides.replace(side, "")] if len(sides) == 2 else np.ones(len(frames))
        beside = [BESIDE_AHEAD_ARMS * arm, _sign(side) * (flank + half[1]), -BESIDE_BELOW_ARMS * arm]
        offset[:, 1] += smoothstep(1.4 * alone) * beside[1]  # out first, so that it goes round the belly
        offset[:, ::2] += smoothstep(1.4 * alone - 0.4)[:, None] * (beside - offset)[:, ::2]
    heading = np.unwrap(np.arctan2(trunk.ahead[:, 1], trunk.ahead[:, 0]))
    facing, chest = quat.from_yaw(heading), np.mean(list(trunk.shoulders.values()), axis=0)
    chest[:, 2] = smoothed(chest[:, 2], CUSHION_SECONDS * trunk.fps)
    centre = chest + quat.rotate(facing, offset) - GRIP_HEIGHT_SHARE * half[2] * UP
    for side in sides * FITTING_PASSES:  # short arms hold it closer
        span = centre + quat.rotate(facing, wrists[side][0]) - trunk.shoulders[side]
        excess = np.maximum(1 - MAX_CARRY_ARMS * arm / np.maximum(length(span), TINY), 0)
        centre = centre - span * (excess * (1 - busy[side]))[:, None]

    into_grip = np.linalg.inv(transform.compose(middle, quat.from_yaw(yaw))) @ reach.lying
    ends = [(middle, yaw, first, frames - reach.first)]
    if reach.put is not None:
        place, turn, _ = transform.decompose(reach.put @ np.linalg.inv(into_grip))
        ends.append((place, float(quat.yaw(turn)), last, reach.last - frames))
    carried, carried_heading, room = centre, heading, max((reach.last - reach.first) / len(ends), TINY)
    for place, angle, row, away in ends:
        seconds = LIFT_SECONDS + LIFT_SECONDS_PER_LEG * min(float(length(carried[row] - place)) / rig.leg_length, 1.5)
        lifted = smoothstep(away / min(seconds * trunk.fps, room))
        arc = 4 * lifted * (1 - lifted) * LIFT_ARC_LEGS * rig.leg_length
        centre = place + lifted[:, None] * (centre - place) + arc[:, None] * UP
        angle = carried_heading[row] + quat.wrapped(angle - carried_heading[row])
        heading = angle + lifted * (heading - angle)
    facing = quat.from_yaw(heading)
    goals = [
        Goal(reach, side, held, centre + quat.rotate(facing, wrist), quat.multiply(facing, rotation))
        for side, (wrist, rotation) in wrists.items()
    ]
    return transform.compose(centre, facing) @ into_grip, goals


def _sign(side: str) -> float:
    return 1.0 if side == "l" else -1.0


def level_heading(matrix: Floats) -> float:
    """Of a prop's most nearly level axis."""
    level = matrix[:3, np.abs(unit(matrix[:3, :3].T)[:, 2]).argmin()]
    return float(np.arctan2(level[1], level[0]))


def _as_gripped(matrix: Floats, box: Floats, ahead: Floats) -> tuple[Floats, Floats, float]:
    """A prop's middle; its half depth, width and height; and the heading of its axis that points most nearly ahead."""
    edges = matrix[:3, :3].T * ((box[1] - box[0]) / 2)[:, None]
    own, his = level_heading(matrix), np.arctan2(ahead[1], ahead[0])
    yaw = float(own + np.round((his - own) / (np.pi / 2)) * np.pi / 2)
    axes = np.array([level_direction(yaw), level_direction(yaw + np.pi / 2), UP])
    return transform.apply(matrix, box.mean(axis=0)), np.abs(edges @ axes.T).sum(axis=0), yaw


@cached_on("rig")
def _waist(rig: Rig) -> tuple[float, float]:
    """How far the trunk's skin stands out ahead of the shoulders, and to the side of the body's middle."""
    parts, ahead = body_parts(rig), level_direction(rig.forward)
    flesh = resting_flesh(rig, (parts.pelvis or 0, *parts.spine[:2], *(leg.chain[0] for leg in rig.legs if leg.chain)))
    if not len(flesh):
        return BARE_WAIST_LEGS[0] * rig.leg_length, BARE_WAIST_LEGS[1] * rig.leg_length
    flesh = flesh - rest_matrices(rig.skeleton)[[arm.upper for arm in parts.arms], :3, 3].mean(axis=0)
    return float(np.quantile(flesh @ ahead, 0.99)), float(np.quantile(np.abs(flesh @ cross(UP, ahead)), 0.99))
