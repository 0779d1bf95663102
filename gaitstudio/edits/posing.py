"""Turns a move of joints and controls in the world into values for their channels on one frame."""

from collections.abc import Collection, Iterable

import numpy as np

from gaitstudio.edits.keys import set_keys
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, Floats, unit
from gaitstudio.model.channels import part_channels, resting_value
from gaitstudio.model.clip import Clip
from gaitstudio.model.holds import HandPose
from gaitstudio.model.rig import BODY_CONTROL, Arm, Leg, Rig
from gaitstudio.model.sampling import sample_part, sample_rotation
from gaitstudio.rig.arm_ik import arm_ending_at, solve_arm
from gaitstudio.rig.controls import control_values, has_control
from gaitstudio.rig.hands import finger_rotations
from gaitstudio.rig.pose import carried_pose, solve_clip, solved_pose
from gaitstudio.rig.posing import Posing

Values = dict[str, float]
MAX_LEVEL_TILT = 1e-6  # a turn with less tilt than this is about the vertical


def joint_of(rig: Rig, target: str) -> int | None:
    """The joint that a target is, or that it steers."""
    if target in rig.skeleton.indices:
        return rig.skeleton.indices[target]
    return rig.body if target == BODY_CONTROL else next((leg.foot for leg in rig.legs if leg.control == target), None)


def posed_values(
    rig: Rig, clip: Clip, frame: float, targets: Collection[str], shift: Floats | None, turn: Floats | None
) -> Values:
    """Each target shifted, or turned about itself. Feet that are not among them stay where they are as the body moves.

    Giving a control its first key would freeze a leg that is animated joint by joint, so such a leg is solved on this
    frame only, and its joints get the values.
    """
    steered = {steering_target(rig, clip, target, shift is not None) for target in targets}
    moves_body = any(rig.body is not None and joint_of(rig, target) == rig.body for target in steered)
    free_legs = [leg for leg in _solvable_legs(rig) if not has_control(rig, clip, leg.control)]
    pinned = [leg for leg in free_legs if leg.control in steered or (moves_body and leg.chain)]
    values: Values = {}
    for leg in pinned:
        values |= control_values(rig, clip, leg.control, frame)
    joints = {rig.skeleton.indices[name] for name in steered if name in rig.skeleton.indices}
    posing = solved_pose(rig, clip, np.array([frame])) if joints else None
    for target in sorted(steered):
        joint = rig.skeleton.indices.get(target)
        if joint is None or posing is None:
            values |= _moved_control(rig, clip, frame, target, shift, turn)
        elif shift is not None and (arm := arm_ending_at(rig, joint)):
            if not joints.intersection(rig.skeleton.ancestors(joint)):
                values |= _moved_hand(rig, clip, frame, posing, arm, shift)
        elif shift is None or not joints.intersection(rig.skeleton.ancestors(joint)):
            values |= _moved_joint(clip, frame, posing, joint, shift, turn)
    by_joints = [leg for leg in pinned if _is_animated(rig, clip, (*leg.chain, leg.foot))]
    return _through_joints(rig, clip, frame, values, by_joints) if by_joints else values


def knee_values(rig: Rig, clip: Clip, frame: float, leg: Leg, angle: float) -> Values:
    """The leg turned about the line from its hip to its foot. IK starts from the thigh, so that points the knee.

    An arm, given `as_limb`, points its elbow in the same way.
    """
    posing = carried_pose(rig, clip, np.array([frame]))
    turn = quat.from_axis_angle(unit(posing.world(leg.foot).position - posing.world(leg.chain[0]).position)[0], angle)
    values = _moved_joint(clip, frame, posing, leg.chain[0], None, turn)
    if not has_control(rig, clip, leg.control) and leg.chain[0] in rig.skeleton.ancestors(leg.foot):
        values |= _moved_joint(clip, frame, posing, leg.foot, None, quat.inverse(turn))
    return values


def hand_pose_values(rig: Rig, clip: Clip, frame: float, side: str, pose: HandPose) -> Values:
    values: Values = {}
    for joint, rotation in finger_rotations(rig, side, pose).items():
        own = quat.multiply(quat.inverse(rig.skeleton.rest_rotation[joint]), rotation)
        values |= rotation_values(clip, frame, rig.skeleton.names[joint], own)
    return values


def _moved_hand(rig: Rig, clip: Clip, frame: float, posing: Posing, arm: Arm, shift: Floats) -> Values:
    """The arm bends so that its wrist moves. The hand keeps its angle to the forearm."""
    moved, values = posing.copy(), Values()
    solve_arm(rig, moved, arm, posing.world(arm.chain[-1]).position + shift)
    rotations = moved.motion().rotation[0]
    for joint in arm.chain[:2]:
        own = quat.multiply(quat.inverse(rig.skeleton.rest_rotation[joint]), rotations[joint])
        values |= rotation_values(clip, frame, rig.skeleton.names[joint], own)
    return values


def present_values(rig: Rig, clip: Clip, frame: float, targets: Collection[str]) -> Values:
    """What to key so that the targets stay as they are: all of a control, and of a joint its rotation at least."""
    values: Values = {}
    for target in sorted(targets):
        target = steering_target(rig, clip, target, moving=False)
        leg = next((leg for leg in _solvable_legs(rig) if leg.control == target), None)
        if leg and not has_control(rig, clip, target) and _is_animated(rig, clip, (*leg.chain, leg.foot)):
            values |= present_values(rig, clip, frame, [rig.skeleton.names[joint] for joint in (*leg.chain, leg.foot)])
        elif target not in rig.skeleton.indices:
            values |= control_values(rig, clip, target, frame)
        else:
            parts = clip.parts.get(target, set())
            for part in sorted(parts if "quaternion" in parts else parts | {"rotation"}):
                values |= named_values(target, part, sample_part(clip, target, part, np.array([frame]))[0])
    return values


def resting_values(rig: Rig, clip: Clip, targets: Collection[str], part: str) -> Values:
    """The targets' "location" or "rotation" as in the rest pose."""
    values: Values = {}
    for target in sorted(steering_target(rig, clip, target, moving=False) for target in targets):
        keyed = clip.parts.get(target, set())
        parts = keyed & ({"location"} if part == "location" else {"rotation", "quaternion", "roll"})
        rest = {} if target in rig.skeleton.indices else control_values(rig, Clip("", soles=clip.soles), target, 0.0)
        values |= {name: rest.get(name, resting_value(name)) for each in parts for name in part_channels(target, each)}
    return values


def _solvable_legs(rig: Rig) -> list[Leg]:
    return [leg for leg in rig.legs if leg.control not in rig.skeleton.indices]


def _is_animated(rig: Rig, clip: Clip, joints: Iterable[int]) -> bool:
    names = [rig.skeleton.names[joint] for joint in joints]
    channels = (each for name in names for part in clip.parts.get(name, ()) for each in part_channels(name, part))
    return any(len(clip.curves.get(channel, ())) > 1 for channel in channels)


def steering_target(rig: Rig, clip: Clip, target: str, moving: bool) -> str:
    """The control that overrides this target, or the target itself."""
    joint = joint_of(rig, target)
    for leg in rig.legs:
        solved = has_control(rig, clip, leg.control) or leg.target is not None
        if joint == leg.foot and (solved or (moving and leg.chain)):
            return leg.control
    if joint is not None and joint == rig.body:
        if has_control(rig, clip, BODY_CONTROL):
            return BODY_CONTROL
        if _is_animated(rig, clip, [joint]):
            return rig.skeleton.names[joint]
    return target


def named_values(target: str, part: str, numbers: Floats) -> Values:
    return dict(zip(part_channels(target, part), numbers.tolist(), strict=True))


def rotation_values(clip: Clip, frame: float, target: str, rotation: Floats) -> Values:
    """A rotation as channel values, in the form that the clip uses for the target and near to what it has."""
    if "quaternion" in clip.parts.get(target, ()):
        return named_values(target, "quaternion", rotation)
    near = sample_part(clip, target, "rotation", np.array([frame]))[0]
    return named_values(target, "rotation", quat.to_euler_near(rotation, near, clip.rotation_orders.get(target, "XYZ")))


def _moved_control(rig: Rig, clip: Clip, frame: float, name: str, shift: Floats | None, turn: Floats | None) -> Values:
    now = control_values(rig, clip, name, frame)
    values = {} if has_control(rig, clip, name) else dict(now)

    def part(which: str) -> Floats:
        return np.array([now[channel] for channel in part_channels(name, which)])

    if shift is not None:
        values |= named_values(name, "location", part("location") + shift)
    if turn is not None:
        rotation = quat.from_euler(part("rotation"), clip.rotation_orders.get(name, "XYZ"))
        if "quaternion" in clip.parts.get(name, ()):
            rotation = sample_rotation(clip, name, np.array([frame]))[0]
        if f"{name}.roll.x" in now and np.abs(turn[1:3]).max() > MAX_LEVEL_TILT:
            # A tilted foot rolls onto its heel or toe, rather than sinking into the floor.
            tilt = quat.multiply(quat.inverse(rotation), quat.multiply(turn, rotation))
            roll = quat.multiply(tilt, quat.from_rotation_vector(part("roll")))
            values |= named_values(name, "roll", quat.to_rotation_vector(roll))
        else:
            values |= rotation_values(clip, frame, name, quat.multiply(turn, rotation))
    return values


def _moved_joint(
    clip: Clip, frame: float, posing: Posing, joint: int, shift: Floats | None, turn: Floats | None
) -> Values:
    skeleton, frames = posing.skeleton, np.array([frame])
    name, world = skeleton.names[joint], posing.world(joint).rotation[0]
    own = sample_rotation(clip, name, frames)[0]
    into_channels = quat.multiply(own, quat.inverse(world))  # from the world to the axes of the joint at rest
    values: Values = {}
    if shift is not None:
        scale = float(np.mean(posing.world(int(skeleton.parents[joint])).scale))
        moved = quat.rotate(into_channels, shift) / (scale if abs(scale) > TINY else 1.0)
        values |= named_values(name, "location", sample_part(clip, name, "location", frames)[0] + moved)
    if turn is not None:
        values |= rotation_values(clip, frame, name, quat.multiply(into_channels, quat.multiply(turn, world)))
    return values


def _through_joints(rig: Rig, clip: Clip, frame: float, values: Values, legs: list[Leg]) -> Values:
    """The same pose, with these legs' controls replaced by the joints that they solve."""
    skeleton, solved = rig.skeleton, solve_clip(rig, set_keys(clip, values, frame), np.array([frame]))
    prefixes = tuple(f"{leg.control}." for leg in legs)
    kept = {name: value for name, value in values.items() if not name.startswith(prefixes)}
    for joint in (joint for leg in legs for joint in (*leg.chain, leg.foot)):
        name, undo_rest = skeleton.names[joint], quat.inverse(skeleton.rest_rotation[joint])
        kept |= rotation_values(clip, frame, name, quat.multiply(undo_rest, solved.rotation[0, joint]))
        location = quat.rotate(undo_rest, solved.location[0, joint] - skeleton.rest_location[joint])
        if not np.allclose(location, sample_part(clip, name, "location", np.array([frame]))[0], atol=1e-7):
            kept |= named_values(name, "location", location)
    return kept
