"""Moves the joints that are in no chain: the root, twist joints, namesakes, and helpers such as IK targets."""

import numpy as np

from gaitstudio.engines.retarget.by_name import match_joints
from gaitstudio.engines.retarget.transfer import Transfer
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, UP, dot, length, turned
from gaitstudio.rig.followers import SAME_PLACE_LEGS, follow
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.recognition import names
from gaitstudio.rig.travel import skin_follows_root

MAX_TWIST_OFFSET = 0.15  # of a bone's length: a joint further from its line does not twist it


def turn_body(transfer: Transfer) -> None:
    """What lies between the body and the pelvis turns with the pelvis, so that it all moves as one."""
    rig, pelvis = transfer.target.rig, transfer.ours["pelvis"][0]
    if rig.body in rig.skeleton.ancestors(pelvis) and rig.body is not None:
        transfer.turns.setdefault(rig.body, transfer.turns[pelvis])


def move_root(transfer: Transfer, scale: float) -> None:
    """Root motion stays on the root. Call it before the body is turned and carried."""
    for ours, theirs in zip(transfer.ours["root"], transfer.theirs["root"], strict=False):
        start = turned(transfer.source.points[theirs], transfer.source.rig.forward + transfer.yaw)
        travel = (transfer.source_position(theirs) - start) * scale
        transfer.posing.place(ours, transfer.posing.world(ours).position + travel)
        if transfer.yaw == transfer.target.rig.forward - transfer.source.rig.forward:
            transfer.follow(ours, theirs)
    if skin_follows_root(transfer.target.rig):  # left behind, it would stretch the skin
        under_hips = transfer.source_position(transfer.theirs["pelvis"][0]) * scale * [1, 1, 0]
        for ours in transfer.ours["root"]:
            transfer.posing.place(ours, under_hips + transfer.posing.world(ours).position * UP)


def turn_namesakes(transfer: Transfer) -> None:
    """A jaw, an ear or a prop turns on its parent as the source's joint of that name does."""
    source, target = transfer.source, transfer.target
    ours, theirs = target.rig.skeleton, source.rig.skeleton
    our_chains, their_chains = (
        {j for chain in side.values() for j in chain} for side in (transfer.ours, transfer.theirs)
    )
    limbs = {above for joint in our_chains for above in (joint, *ours.ancestors(joint))}
    for joint, other in match_joints(ours.names, theirs.names).items():
        parent, their_parent = int(ours.parents[joint]), int(theirs.parents[other])
        is_free = joint not in limbs and joint not in transfer.turns and other not in their_chains
        if is_free and parent in transfer.turns and their_parent >= 0 and _is_named(ours.names[joint]):
            own = quat.multiply(quat.inverse(transfer.source_turn(their_parent)), transfer.source_turn(other))
            transfer.turns[joint] = quat.multiply(transfer.turns[parent], own)


def _is_named(name: str) -> bool:
    return bool(names.words(name) - {"node", "joint", "bone"})


def turn_twist_joints(transfer: Transfer) -> None:
    """A joint along the forearm takes its share of the hand's twist, so that the wrist is not wrung."""
    target, skeleton = transfer.target, transfer.target.rig.skeleton
    for arm in (transfer.ours[f"arm_{side}"] for side in "lr"):
        if len(arm) < 3 or arm[2] not in transfer.turns:
            continue
        _, elbow, wrist = arm
        bone = target.bone(elbow, wrist)
        size = max(float(length(bone)), TINY)
        hand = quat.multiply(quat.inverse(transfer.turns[elbow]), transfer.turns[wrist])
        twist = quat.unwrapped(quat.wrapped(2 * np.arctan2(hand[:, 1:] @ bone / size, hand[:, 0])))
        twist -= 2 * np.pi * np.round(np.median(twist) / (2 * np.pi))
        for joint in set(skeleton.descendants(elbow)) - {wrist, *skeleton.descendants(wrist), *transfer.turns}:
            offset = target.bone(elbow, joint)
            share = float(dot(offset, bone)) / size**2
            if 0 < share <= 1 and length(offset - share * bone) < MAX_TWIST_OFFSET * size:
                transfer.turns[joint] = quat.multiply(
                    transfer.turns[elbow], quat.from_axis_angle(bone / size, share * twist)
                )


def move_helpers(transfer: Transfer, posing: Posing) -> None:
    """In the finished pose, an IK target or a pole goes along with the joint that it stood on, or nearest to."""
    target, skeleton = transfer.target, transfer.target.rig.skeleton
    feet = [leg.foot for leg in target.rig.legs]
    moved = sorted({*transfer.turns, *feet} - set(transfer.ours["root"]))
    needed = {above for joint in moved for above in (joint, *skeleton.ancestors(joint))}
    limbs = set(moved) - {target.rig.body, *transfer.ours["pelvis"]}
    on_ground = target.points[[*transfer.ours["root"]]].mean(axis=0) if transfer.ours["root"] else np.zeros(3)
    for joint in sorted(set(range(len(skeleton))) - needed):
        if limbs.intersection(skeleton.ancestors(joint)):
            continue
        distances = length(target.points[moved] - target.points[joint]) / target.rig.leg_length
        is_helper = bool(names.words(skeleton.names[joint]) & names.HELPER)
        at_root = length(target.points[joint] - on_ground) < SAME_PLACE_LEGS * target.rig.leg_length
        if not at_root and (distances.min() < SAME_PLACE_LEGS or is_helper):
            follow(posing, {joint: moved[int(distances.argmin())]}, target.points, target.rotations)
