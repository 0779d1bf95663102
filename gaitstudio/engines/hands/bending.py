"""Brings the shoulder forwards, leans the spine and bends the knees by as little as brings a goal within reach."""

from collections.abc import Sequence

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.engines.hands.reach import BODY_FADES, Goal, Trunk
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, UP, Floats, cross, length, smoothstep, unit
from gaitstudio.maths.signals import smooth_cover, smoothed
from gaitstudio.model.motion import with_ancestors
from gaitstudio.model.rig import Rig
from gaitstudio.rig.arm_ik import jointed_arms
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.recognition.body import body_parts

EASY_REACH = 0.94  # of the arm's length; the body helps beyond it, so that the elbow never locks
MAX_LEAN_RADIANS, MAX_SIDE_LEAN_RADIANS, MAX_BACK_LEAN_RADIANS = np.radians([80, 35, 20])
MAX_TWIST_RADIANS = np.radians(50)  # which brings one shoulder forwards, or squares both to the goal
HIPS_SHARE = 0.5  # of a lean. The spine's joints share the rest
MAX_CROUCH_LEGS = 0.55
CROUCH_BELOW_ARMS, FULL_CROUCH_ARMS = 0.9, 1.0  # a goal this far under the shoulder begins to bend the knees
ARM_DOWN_SHARE = 0.5  # of its length, which a reaching arm can be trusted to add
PASSING_ARMS = 1.1  # the furthest that a lean takes the shoulder beyond its goal
HIPS_BACK_SHARE = 0.25  # of the crouch, for each radian of lean, which keeps the weight over the feet
SAG_LEGS = 0.05  # for each radian of lean, so that legs which were straight still reach
MAX_SHOULDER_RADIANS = np.radians(25)  # by which a collarbone swings towards the goal
SHOULDER_FROM_ARMS, SHOULDER_OVER_ARMS = 0.85, 0.3  # the distances over which it does
HEAD_KEEPS, ARM_KEEPS = 0.35, 0.9
WORTH_ARMS = 0.15  # the least that a full bend must gain on a goal that stays out of reach
EFFORTS = np.linspace(0, 1, 17)
SMOOTHING_SECONDS = 0.15
MIN_LEAN_ARMS = 0.3  # a goal nearer than this to straight under the shoulder is leant to forwards


@cached_on("rig")
def bending_joints(rig: Rig) -> dict[int, float]:
    """Each joint's share of a lean, from the hips up. Only a biped tips his hips."""
    parts, skeleton = body_parts(rig), rig.skeleton
    above_arms = with_ancestors(skeleton, [arm.upper for arm in jointed_arms(rig).values()])
    above_legs = with_ancestors(skeleton, [(*leg.chain, leg.foot)[0] for leg in rig.legs])
    spine = [joint for joint in parts.spine if joint in above_arms and joint not in above_legs]
    hips = [rig.body] if crouches(rig) and rig.body is not None and rig.body in above_arms else []
    own = (HIPS_SHARE if spine else 1.0) * len(hips)
    return dict.fromkeys(hips, own) | {joint: (1 - own) / len(spine) for joint in spine}


def crouches(rig: Rig) -> bool:
    return len(rig.legs) == 2 and all(len(leg.chain) > 1 for leg in rig.legs)


def lead_with_shoulder(posing: Posing, trunk: Trunk, goal: Goal, weight: Floats) -> None:
    """The collarbone gives a far goal a few centimetres before the back has to."""
    arm = jointed_arms(trunk.rig)[goal.side]
    if arm.clavicle is None:
        return
    collar, shoulder = posing.world(arm.clavicle), posing.world(arm.upper).position
    towards = goal.wrist - shoulder
    need = smoothstep((length(towards) / trunk.lengths[goal.side] - SHOULDER_FROM_ARMS) / SHOULDER_OVER_ARMS)
    turn = cross(unit(shoulder - collar.position), unit(towards)) * (MAX_SHOULDER_RADIANS * need * weight)[:, None]
    posing.place(arm.clavicle, rotation=quat.multiply(quat.from_rotation_vector(turn), collar.rotation))


def bend_towards(posing: Posing, trunk: Trunk, goals: Sequence[Goal], spent: Floats) -> Floats:
    """Bend for the goals of one hold. Returns the effort from 0 to 1, of which earlier holds have `spent` some."""
    rig, shares, held = trunk.rig, bending_joints(trunk.rig), np.any([goal.held for goal in goals], axis=0)
    arms = [jointed_arms(rig)[goal.side] for goal in goals]
    shoulders = np.array([posing.world(arm.upper).position for arm in arms])
    wrists, easy = np.array([goal.wrist for goal in goals]), EASY_REACH * trunk.lengths[goals[0].side]
    counts = np.array([goal.held for goal in goals])
    if not shares or not (rows := np.flatnonzero(((length(wrists - shoulders) > easy) & counts).any(axis=0))).size:
        return np.zeros(len(held))
    lean, drop = _fullest_bend(trunk, (wrists - shoulders).mean(axis=0), easy, [goal.side for goal in goals])
    back = length(shoulders.mean(axis=0) - posing.world(next(iter(shares))).position)
    passing = (length((wrists - shoulders).mean(axis=0)[:, :2]) + PASSING_ARMS * easy) / np.maximum(back, TINY)
    lean[:, :2] *= np.minimum(passing / length(lean[:, :2]).clip(TINY), 1)[:, None]
    pivots = [posing.world(joint).position[rows] for joint in shares]
    efforts = EFFORTS[:, None, None, None]
    moved = _bent(shoulders[:, rows], pivots, list(shares.values()), efforts * lean[rows])
    left = (moved[-1] + _hips_shift(rig, lean[rows], drop[rows]) - wrists[:, rows]).mean(axis=0)
    # What the lean leaves of the way down is the knees', as for short arms on a level back.
    drop[rows, 0] += np.clip(left[:, 2] - ARM_DOWN_SHARE * easy, 0, MAX_CROUCH_LEGS * rig.leg_length - drop[rows, 0])
    moved = moved + (rig.body in shares) * _hips_shift(rig, efforts * lean[rows], efforts * drop[rows])
    effort: Floats = np.zeros(len(held))
    effort[rows] = _least_effort(
        easy, ((length(wrists[:, rows] - moved) - easy) * counts[:, rows] - ~counts[:, rows]).max(1)
    )
    # Before and after the hold he eases into the bend of its ends, however far off he then is.
    at, radius = np.flatnonzero(held), SMOOTHING_SECONDS * trunk.fps
    effort, *bend = (np.interp(np.arange(len(held)), at, each[at]) for each in (effort, *lean.T, *drop.T))
    effort = smooth_cover(effort, radius)
    effort = np.minimum(effort * goals[0].reach.faded(held, 1 + (BODY_FADES - 1) * effort.max()), 1 - spent)
    lean, drop = np.hsplit(effort[:, None] * smoothed(np.column_stack(bend), radius), [3])
    for joint, share in shares.items():
        now, turn = posing.world(joint), quat.from_rotation_vector(share * lean)
        place = now.position + _hips_shift(rig, lean, drop) if joint == rig.body else None
        posing.place(joint, place, quat.multiply(turn, now.rotation))
    for joint, share in upright_joints(rig).items():
        turn = quat.from_rotation_vector(-share * lean)
        posing.place(joint, rotation=quat.multiply(turn, posing.world(joint).rotation))
    return effort


def upright_joints(rig: Rig) -> dict[int, float]:
    """The share of a lean that each takes back, so that the head stays up and the arms go on hanging."""
    head, uppers = body_parts(rig).head, [arm.upper for arm in jointed_arms(rig).values()]
    heads = [] if head is None or head in with_ancestors(rig.skeleton, uppers) else [head]
    return dict.fromkeys(heads, HEAD_KEEPS) | dict.fromkeys(uppers, ARM_KEEPS)


def _fullest_bend(trunk: Trunk, to_goal: Floats, arm: float, sides: list[str]) -> tuple[Floats, Floats]:
    """The lean as axis times angle, and (frames, 1) the crouch, at the greatest effort."""
    level = to_goal * [1, 1, 0]
    way = unit(level + trunk.ahead * np.maximum(MIN_LEAN_ARMS * arm - length(level), 0)[:, None] * 2)
    forwards = (way * trunk.ahead).sum(axis=1)
    angle = np.interp(forwards, [-1, 0, 0.7], [MAX_BACK_LEAN_RADIANS, MAX_SIDE_LEAN_RADIANS, MAX_LEAN_RADIANS])
    low = smoothstep((-to_goal[:, 2] / arm - CROUCH_BELOW_ARMS) / FULL_CROUCH_ARMS)
    twist = MAX_TWIST_RADIANS * cross(trunk.outwards(sides[0]) if len(sides) == 1 else 1.5 * trunk.ahead, way)
    return cross(UP, way) * angle[:, None] + twist, (low * MAX_CROUCH_LEGS * trunk.rig.leg_length)[:, None]


def _hips_shift(rig: Rig, lean: Floats, drop: Floats) -> Floats:
    sag = SAG_LEGS * rig.leg_length * length(lean[..., :2])[..., None]
    return HIPS_BACK_SHARE * drop * cross(UP, lean) - np.hypot(drop, sag) * UP


def _bent(points: Floats, pivots: list[Floats], shares: list[float], lean: Floats) -> Floats:
    for pivot, share in zip(pivots[::-1], shares[::-1], strict=True):
        points = pivot + quat.rotate(quat.from_rotation_vector(share * lean), points - pivot)
    return points


def _least_effort(arm: float, gaps: Floats) -> Floats:
    """For (efforts, frames) distances left to the goal: the effort at which they first vanish, or else are least."""
    reached, frames = gaps <= 0, np.arange(gaps.shape[1])
    after = np.where(
        reached.any(axis=0), reached.argmax(axis=0), (gaps + WORTH_ARMS * arm * EFFORTS[:, None]).argmin(axis=0)
    )
    late, early = gaps[after, frames], gaps[np.maximum(after - 1, 0), frames]
    return np.interp(after + np.minimum(late, 0) / np.maximum(early - late, TINY), np.arange(len(EFFORTS)), EFFORTS)
