"""A prop's way from where it lies, into the arms, and to where it is put down; and the hands on it."""

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.engines.hands.reach import Goal, Reach, Trunk
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import (
    TINY,
    UP,
    Floats,
    area_normals,
    cross,
    dot,
    length,
    level_direction,
    smoothstep,
    unit,
)
from gaitstudio.maths.rays import ray_hits
from gaitstudio.maths.signals import smooth_cover, smoothed
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.rig import Rig
from gaitstudio.rig.arm_ik import back_length, folded_reach
from gaitstudio.rig.hands import resting_flesh
from gaitstudio.rig.recognition.body import body_parts

LIFT_SECONDS, LIFT_SECONDS_PER_LEG = 0.5, 0.6  # longer for a longer way
LIFT_ARC_LEGS = 0.06  # by which it rises clear of what it stood on
EDGE_LEGS = 0.0, 0.25  # ahead of his chest, where a table's edge may be
CLEAR_LEGS = 0.03  # above it, until he has turned away
LEFT_BEHIND_LEGS = 1.2, 1.8
LOWERING_SECONDS = 0.3
CUSHION_SECONDS = 0.12  # over which the arms soften the body's bounce
BARE_WAIST_LEGS = 0.14, 0.2  # from the body joint to the belly and to the side, without a skin to show them
# In arm's lengths, from the shoulders.
BEFORE_AHEAD_ARMS, BEFORE_BELOW_ARMS = 0.55, 0.62  # in both hands
BESIDE_AHEAD_ARMS, BESIDE_BELOW_ARMS = 0.3, 0.72  # in one
MAX_GRIP_AHEAD_ARMS, MAX_CARRY_ARMS = 0.7, 0.92
PALM_IN_ARMS = 0.1  # from its near edge to the middle of the palm
GRIP_HEIGHT_SHARE = 0.2  # of its half height, above its middle
OTHER_HEIGHT_SHARES = (0.0, -0.3, 0.5, -0.6, 0.75, 0.95, -0.95)  # where it has no side there, as a stool has none
MIN_SQUEEZE = 0.8  # the cosine between a face and the hands' push, below which they would slip
FINGERS_DOWN = 0.6  # the tangent of their slope on its side
FITTING_PASSES = 3


def carry(reach: Reach, trunk: Trunk, busy: dict[str, Floats]) -> tuple[Floats, list[Goal]]:
    """The prop's matrix on each frame, and a goal for each hand. `busy` is how far each is needed elsewhere."""
    assert reach.lying is not None and reach.shape is not None
    rig, frames, sides, held = trunk.rig, trunk.frames, reach.hold.sides, reach.within(trunk.frames)
    first, last = np.flatnonzero(held)[[0, -1]]
    middle, half, yaw = _as_gripped(reach.lying, reach.points, trunk.ahead[first])
    arm, (belly, flank) = min(trunk.lengths[side] for side in sides), _waist(rig)
    # Its own frame has X ahead, Y to the left and Z up, as it is carried.
    ahead_of_him = max(belly + half[0], BEFORE_AHEAD_ARMS * arm)
    near_edge = -max(half[0] - PALM_IN_ARMS * arm, 0.25 * half[0])  # which spares his back
    back = max(min(MAX_GRIP_AHEAD_ARMS * arm - ahead_of_him, near_edge), -0.8 * half[0]) if len(sides) == 2 else 0.0
    into_grip = np.linalg.inv(transform.compose(middle, quat.from_yaw(yaw))) @ reach.lying
    corners = transform.apply(into_grip, reach.shape.vertices)[reach.shape.triangles]
    wrists = {
        side: trunk.palm_on(side, point, normal, np.array([1, 0, -FINGERS_DOWN]))
        for side, (point, normal) in _grips(corners, half, back, sides).items()
    }

    offset = np.tile([ahead_of_him, 0, -BEFORE_BELOW_ARMS * arm], (len(frames), 1))
    for side in sides:  # in one hand, it rests against that hip
        alone = busy[sides.replace(side, "")] if len(sides) == 2 else np.ones(len(frames))
        beside = [BESIDE_AHEAD_ARMS * arm, _sign(side) * (flank + half[1]), -BESIDE_BELOW_ARMS * arm]
        offset[:, 1] += smoothstep(1.4 * alone) * beside[1]  # out first, so that it goes round the belly
        offset[:, ::2] += smoothstep(1.4 * alone - 0.4)[:, None] * (beside - offset)[:, ::2]
    heading = quat.unwrapped(np.arctan2(trunk.ahead[:, 1], trunk.ahead[:, 0]))
    facing, chest = quat.from_yaw(heading), np.mean(list(trunk.shoulders.values()), axis=0)
    chest[:, 2] = smoothed(chest[:, 2], CUSHION_SECONDS * trunk.fps)
    centre = chest + quat.rotate(facing, offset) - GRIP_HEIGHT_SHARE * half[2] * UP
    # Long arms do not let it hang before the knees.
    hips = chest[:, 2] - back_length(rig)
    centre[:, 2] = np.maximum(centre[:, 2], hips)
    for side in sides * FITTING_PASSES:  # short arms hold it closer
        span = centre + quat.rotate(facing, wrists[side][0]) - trunk.shoulders[side]
        excess = np.maximum(1 - MAX_CARRY_ARMS * arm / np.maximum(length(span), TINY), 0)
        centre = centre - span * (excess * (1 - busy[side]))[:, None]

    ends = [(middle, yaw, first, frames - reach.first)]
    if reach.put is not None:
        place, turn, _ = transform.decompose(reach.put @ np.linalg.inv(into_grip))
        ends.append((place, float(quat.yaw(turn)), last, reach.last - frames))
    carried, carried_heading, room = centre, heading, max((reach.last - reach.first) / len(ends), TINY)
    for place, angle, row, away in ends:
        seconds = LIFT_SECONDS + LIFT_SECONDS_PER_LEG * min(float(length(carried[row] - place)) / rig.leg_length, 1.5)
        lifted = smoothstep(away / min(seconds * trunk.fps, room))
        arc = 4 * lifted * (1 - lifted) * LIFT_ARC_LEGS * rig.leg_length
        over = _over_its_rest(carried + half[0] * trunk.ahead - chest[row], trunk, row, away)
        centre = centre + (over * np.maximum(place[2] + CLEAR_LEGS * rig.leg_length - centre[:, 2], 0))[:, None] * UP
        for side in sides:  # an elbow folds only so far, so a long forearm holds it further out
            span = centre + quat.rotate(facing, wrists[side][0]) - trunk.shoulders[side]
            ahead = dot(span, trunk.ahead)
            least = np.sqrt(np.maximum(folded_reach(rig, side) ** 2 - dot(span, span) + ahead**2, 0))
            centre = centre + trunk.ahead * (np.maximum(least - np.abs(ahead), 0) * (1 - busy[side]))[:, None]
        centre = place + lifted[:, None] * (centre - place) + arc[:, None] * UP
        angle = carried_heading[row] + quat.wrapped(angle - carried_heading[row])
        heading = angle + lifted * (heading - angle)
    facing = quat.from_yaw(heading)
    goals = [
        Goal(reach, side, held, centre + quat.rotate(facing, wrist), quat.multiply(facing, rotation))
        for side, (wrist, rotation) in wrists.items()
    ]
    return transform.compose(centre, facing) @ into_grip, goals


def _over_its_rest(front: Floats, trunk: Trunk, row: int, away: Floats) -> Floats:
    """1 until he has turned or stepped away from what the prop stands on, so that it does not sink through a shelf.

    `front` is from his chest on the `row` of taking or leaving it to the prop's far side. `away` is the frames from it.
    """
    leg, order = trunk.rig.leg_length, away.argsort()
    depth, aside = front @ trunk.ahead[row] / leg, length(front[:, :2]) / leg
    over = np.where(away > 0, np.interp(depth, EDGE_LEGS, [0, 1]) * np.interp(aside, LEFT_BEHIND_LEGS, [1, 0]), 1)
    over[order] = np.minimum.accumulate(over[order])
    return smooth_cover(over, LOWERING_SECONDS * trunk.fps)


def _grips(corners: Floats, half: Floats, back: float, sides: str) -> dict[str, tuple[Floats, Floats]]:
    """For each hand, the point of the prop's own surface that its palm lies on, and the normal there."""
    spots = [
        (x, share * half[2])
        for share in (GRIP_HEIGHT_SHARE, *OTHER_HEIGHT_SHARES)
        for x in (back, back / 2, 0.0, -back)
    ]
    for x, z in spots:
        found = {}
        for side in sides:
            outwards = np.array([0.0, _sign(side), 0.0])
            distances = ray_hits(start := np.array([x, 0, z]) + 2 * half[1] * outwards, -outwards, corners)[0]
            if np.isfinite(distances).any():
                normal = unit(area_normals(corners[[distances.argmin()]]))[0]
                if abs(normal[1]) > MIN_SQUEEZE:
                    found[side] = start - distances.min() * outwards, normal * np.sign(normal @ outwards)
        if len(found) == len(sides):
            return found
    x, z = spots[0]
    return {side: (np.array([x, _sign(side) * half[1], z]), np.array([0.0, _sign(side), 0.0])) for side in sides}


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
