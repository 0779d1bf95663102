"""Poses a stretch of a walk for the holds in it: props first, then the trunk, then the arms and the fingers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.engines.hands.bending import bend_towards, bending_joints, lead_with_shoulder, upright_joints
from gaitstudio.engines.hands.carrying import carry
from gaitstudio.engines.hands.reach import Goal, Reach, Trunk
from gaitstudio.engines.hands.touching import place_goal, rail_goal
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Bools, Floats, dot, length, runs, unit
from gaitstudio.model.holds import HoldKind
from gaitstudio.model.motion import Motion
from gaitstudio.model.rig import Arm, Rig
from gaitstudio.model.sampling import Sampled
from gaitstudio.rig.arm_ik import has_wrist, jointed_arms, solve_arm
from gaitstudio.rig.hands import finger_rotations
from gaitstudio.rig.posing import Posing

# Ahead, outwards and up. The elbow's direction turns with the arm from here, and so flips only behind the other ear.
USUAL_ARM, USUAL_ELBOW = np.array([[1.0, 0.3, -0.5], [-0.4, 0.45, -1.0]])
LEADING_BEND_RADIANS = np.radians(25)  # halfway there, which lifts the hand over the edge of what it reaches for
LIFT_ARMS = 0.4  # and it sets out for a point this far above
FOREARM_TWIST_RADIANS = 0.7  # the most that the forearm takes of the wrist's twist
SHIFTING_FADES = 1.6  # a prop is shifted to one arm a little before the other lets go


@dataclass(frozen=True, eq=False)
class Held:
    """A stretch of a walk with its holds."""

    changes: Sampled  # the joints that moved, on their parents. The legs are not solved again yet
    goals: tuple[Goal, ...]  # each is held only where no later one has taken its hand
    misses: tuple[Floats, ...]  # for each goal, the metres by which the wrist is off it
    props: dict[str, Floats]  # by hold: (frames, 4, 4)
    refused: tuple[tuple[Reach, Bools], ...]  # holds that lost these frames, since their hand alone carries a prop


def hold_on(rig: Rig, motion: Motion, heading: Floats, reaches: Sequence[Reach]) -> Held:
    """A later hold takes a hand from an earlier one, and any takes one of two from a prop."""
    posing, arms = Posing(rig.skeleton, motion), jointed_arms(rig)
    trunk = Trunk.of(rig, posing, motion.frames, float(motion.fps), heading)
    makers = {HoldKind.PLACE: place_goal, HoldKind.HAND: place_goal, HoldKind.RAIL: rail_goal}
    touches = [makers[reach.hold.kind](reach, trunk) for reach in reaches if reach.hold.kind in makers]
    props, goals, refused = dict[str, Floats](), list[Goal](), list[tuple[Reach, Bools]]()
    for reach in (reach for reach in reaches if reach.hold.kind == HoldKind.PROP):
        touches, lost = _leaving_a_hand(reach, touches, motion.frames)
        busy: dict[str, Floats] = {side: np.zeros(len(motion)) for side in "lr"}
        for goal in touches:
            busy[goal.side] = np.maximum(busy[goal.side], goal.reach.faded(goal.held, SHIFTING_FADES))
        props[reach.name], own = carry(reach, trunk, busy)
        goals, refused = goals + own, refused + lost
    goals += touches
    weights = [goal.reach.faded(goal.held) for goal in goals]
    kept = _untaken(goals, weights)

    for goal in kept:
        lead_with_shoulder(posing, trunk, goal, goal.reach.faded(goal.held))
    spent = np.zeros(len(motion))
    for reach in reaches:
        if own := [goal for goal in kept if goal.reach is reach]:
            spent = spent + bend_towards(posing, trunk, own, spent)
    for goal, weight in zip(goals, weights, strict=True):
        if weight.any():
            _reach(posing, trunk, goal, weight)
    misses = tuple(length(posing.world(arms[goal.side].chain[-1]).position - goal.wrist) for goal in kept)

    bent = [*bending_joints(rig), *upright_joints(rig)] if spent.any() else []
    turned = [*bent, *(joint for goal in goals for joint in _arm_joints(arms[goal.side]))]
    posed = posing.motion()
    rotations = {joint: posed.rotation[:, joint] for joint in turned}
    shapes = [(goal.reach, goal.side, weight) for goal, weight in zip(goals, weights, strict=True)]
    for reach in (reach for reach in reaches if reach.hold.kind == HoldKind.NOTHING):
        shapes += [(reach, side, reach.faded(reach.within(motion.frames))) for side in reach.hold.sides]
    for reach, side, weight in shapes:
        if reach.hold.pose and (fingers := finger_rotations(rig, side, reach.hold.pose)):
            now = np.array([rotations.get(joint, motion.rotation[:, joint]) for joint in fingers])
            rotations |= zip(fingers, quat.slerp(now, np.array([*fingers.values()])[:, None], weight), strict=True)
    locations = {joint: posed.location[:, joint] for joint in bent if joint == rig.body}
    return Held(Sampled(locations, rotations, {}), tuple(kept), misses, props, tuple(refused))


def _arm_joints(arm: Arm) -> tuple[int, ...]:
    return arm.chain if arm.clavicle is None else (arm.clavicle, *arm.chain)


def _leaving_a_hand(prop: Reach, touches: list[Goal], frames: Floats) -> tuple[list[Goal], list[tuple[Reach, Bools]]]:
    """The other holds, without the frames on which they would take the last hand off the prop."""
    taken = {side: np.zeros(len(frames), bool) | (side not in prop.hold.sides) for side in "lr"}
    carried, kept, lost = prop.within(frames), [], []
    for goal in touches:
        if goal.side in prop.hold.sides:
            needed = carried & taken["lr".replace(goal.side, "")]
            backwards = replace(goal.reach, fade_in=goal.reach.fade_out, fade_out=goal.reach.fade_in)
            if (clash := goal.held & (backwards.faded(needed) > 0)).any():
                lost.append((goal.reach, clash))
                goal = goal._replace(held=goal.held & ~clash)
            taken[goal.side] = taken[goal.side] | (goal.reach.faded(goal.held) > 0)
        kept.append(goal)
    return kept, lost


def _untaken(goals: list[Goal], weights: list[Floats]) -> list[Goal]:
    taken, kept = {side: np.zeros(1, bool) for side in "lr"}, list[Goal]()
    for goal, weight in zip(goals[::-1], weights[::-1], strict=True):
        kept.insert(0, goal._replace(held=goal.held & ~taken[goal.side]))
        taken[goal.side] = taken[goal.side] | (weight > 0)
    return kept


def _reach(posing: Posing, trunk: Trunk, goal: Goal, weight: Floats) -> None:
    """The joints blend from the walk's to the solved arm's, so that the hand travels in an arc."""
    rig, arm, solved = trunk.rig, jointed_arms(trunk.rig)[goal.side], posing.copy()
    axes = np.stack(np.broadcast_arrays(trunk.ahead, trunk.outwards(goal.side), UP), axis=1)
    towards = unit(goal.wrist - posing.world(arm.upper).position)
    pole = quat.rotate(quat.between(USUAL_ARM @ axes, towards), USUAL_ELBOW @ axes)
    pole = quat.rotate(quat.from_axis_angle(towards, goal.reach.hold.elbow * (1 if goal.side == "l" else -1)), pole)
    above = goal.wrist + ((1 - weight) * LIFT_ARMS * trunk.lengths[goal.side])[:, None] * UP
    if not has_wrist(rig, goal.side):  # its clips wave the forearm as they would a hand, off the elbow's hinge
        upper = solved.world(int(rig.skeleton.parents[arm.chain[1]])).rotation
        solved.place(arm.chain[1], rotation=quat.multiply(upper, rig.skeleton.rest_rotation[arm.chain[1]]))
    solve_arm(rig, solved, arm, above, pole, 4 * (1 - weight) * np.minimum(weight, 0.5) * LEADING_BEND_RADIANS)
    if goal.rotation is not None:
        elbow, wrist = (solved.world(joint) for joint in arm.chain[1:])
        along, turn = unit(wrist.position - elbow.position), quat.multiply(goal.rotation, quat.inverse(wrist.rotation))
        cosine, sine, bends = turn[:, 0], dot(turn[:, 1:], along), has_wrist(rig, goal.side)
        # By its sine, which does not flip at half a turn. Without a wrist the forearm takes it all.
        twist = FOREARM_TWIST_RADIANS * 2 * cosine * sine if bends else 2 * np.arctan2(sine, cosine)
        solved.place(arm.chain[1], rotation=quat.multiply(quat.from_axis_angle(along, twist), elbow.rotation))
        if bends:
            solved.place(arm.chain[2], rotation=goal.rotation)
    before, after = ([_on_parent(each, joint) for joint in arm.chain] for each in (posing, solved))
    for joint, old, new in zip(arm.chain, before, after, strict=True):
        parent = posing.world(int(rig.skeleton.parents[joint])).rotation
        posing.place(joint, rotation=quat.multiply(parent, _eased(old, new, weight)))


def _on_parent(posing: Posing, joint: int) -> Floats:
    parent = posing.world(int(posing.skeleton.parents[joint]))
    return quat.multiply(quat.inverse(parent.rotation), posing.world(joint).rotation)


def _eased(old: Floats, new: Floats, weight: Floats) -> Floats:
    """A slerp that keeps to one way round through each fade, even where the other becomes the shorter."""
    turn = quat.continuous(quat.multiply(quat.inverse(old), new))
    for start, stop in runs((weight > 0) & (weight < 1)).tolist():
        turn[start:stop] *= np.sign(turn[start:stop, 0].mean()) or 1.0
    angle = 2 * np.arctan2(length(turn[:, 1:]), turn[:, 0])
    return quat.multiply(old, quat.from_axis_angle(unit(turn[:, 1:]), weight * angle))
