"""Joints that hang apart from a limb and have to go along with it, such as Unreal's IK bones."""

from collections.abc import Mapping

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, length
from gaitstudio.model.motion import rest_matrices, with_ancestors
from gaitstudio.model.rig import Leg, Rig
from gaitstudio.rig.posing import Posing, rest_posing
from gaitstudio.rig.recognition import names
from gaitstudio.rig.recognition.body import body_parts
from gaitstudio.rig.soles import foot_from_shin, foot_joints, has_loose_foot

SAME_PLACE_LEGS = 0.03

Places = Mapping[int, Floats] | Floats  # by joint


def follow(posing: Posing, leaders: Mapping[int, int], positions: Places, rotations: Places) -> None:
    """Put each joint where it was, relative to its leader, in the pose with these world positions and rotations."""
    for joint, leader in sorted(leaders.items()):
        placed = posing.world(leader)
        turn = quat.multiply(placed.rotation, quat.inverse(rotations[leader]))
        position = placed.position + quat.rotate(turn, positions[joint] - positions[leader])
        posing.place(joint, position, quat.multiply(turn, rotations[joint]))


def follow_ik_bones(rig: Rig, posing: Posing, before: Posing | None = None) -> None:
    """Put the IK bones on their feet and hands, as they were in the pose `before`, or else at rest."""
    if leaders := ik_bones(rig):
        before = before or rest_posing(rig.skeleton)
        placed = {joint: before.world(joint) for pair in leaders.items() for joint in pair}
        positions, rotations = ({joint: each[part] for joint, each in placed.items()} for part in (0, 1))
        follow(posing, leaders, positions, rotations)


def follow_shins(rig: Rig, posing: Posing) -> None:
    """Put each loose foot that moves no skin on the tip of its shin, which is the foot that shows.

    Such a joint is the target of baked IK, and goes on wherever the leg could not reach it.
    """
    for leg, offset in _bare_feet(rig).items():
        shin = posing.world(leg.chain[-1])
        posing.place(leg.foot, shin.position + quat.rotate(shin.rotation, offset))


@cached_on("rig")
def _bare_feet(rig: Rig) -> dict[Leg, Floats]:
    loose = [leg for leg in rig.legs if len(leg.chain) > 1 and has_loose_foot(rig, leg)]
    skinned = set(_skinned(rig) if loose else ())
    return {
        leg: foot_from_shin(leg, rest_posing(rig.skeleton))[0]
        for leg in loose
        if leg.chain[-1] in skinned and skinned.isdisjoint(foot_joints(leg))
    }


def _skinned(rig: Rig) -> list[int]:
    return [] if rig.skin is None else rig.skin.slot_joints[np.unique(rig.skin.slots[rig.skin.weights > 0])].tolist()


@cached_on("rig")
def ik_bones(rig: Rig) -> dict[int, int]:
    """The leader of each helper that rests on a foot or a hand. What they hang from stays with the root."""
    skeleton, parts = rig.skeleton, body_parts(rig)
    helpers = [joint for joint, name in enumerate(skeleton.names) if names.words(name) & names.HELPER]
    ends = [*(leg.foot for leg in rig.legs), *(arm.hand for arm in parts.arms if arm.hand is not None)]
    if not helpers or not ends:
        return {}
    # Whatever moves skin or drives a leg has a job of its own.
    driving = [skeleton.indices.get(leg.control, -1) for leg in rig.legs] + [leg.target or -1 for leg in rig.legs]
    busy = set(with_ancestors(skeleton, [*ends, *_skinned(rig), *driving]))
    limbs = {*(leg.foot for leg in rig.legs), *(joint for leg in rig.legs for joint in leg.chain)}
    limbs |= {joint for arm in parts.arms for joint in arm.chain}
    points, near = rest_matrices(skeleton)[:, :3, 3], SAME_PLACE_LEGS * rig.leg_length
    leaders = {}
    for joint in set(helpers) - busy:
        distances = length(points[ends] - points[joint])
        if distances.min() < near and limbs.isdisjoint(skeleton.ancestors(joint)):
            leaders[joint] = ends[int(distances.argmin())]
    if rig.root is not None:
        bases = set(with_ancestors(skeleton, leaders)) - busy - set(leaders)
        leaders |= {joint: rig.root for joint in bases if length(points[joint] - points[rig.root]) < near}
    return leaders
