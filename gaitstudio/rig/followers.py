"""Joints that hang apart from a limb and have to go along with it, such as Unreal's IK bones."""

from collections.abc import Mapping

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, length
from gaitstudio.model.motion import rest_matrices, with_ancestors
from gaitstudio.model.rig import Rig
from gaitstudio.rig.posing import Posing, rest_posing
from gaitstudio.rig.recognition import names
from gaitstudio.rig.recognition.body import body_parts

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


@cached_on("rig")
def ik_bones(rig: Rig) -> dict[int, int]:
    """The leader of each helper that rests on a foot or a hand. What they hang from stays with the root."""
    skeleton, parts = rig.skeleton, body_parts(rig)
    helpers = [joint for joint, name in enumerate(skeleton.names) if names.words(name) & names.HELPER]
    ends = [*(leg.foot for leg in rig.legs), *(arm.hand for arm in parts.arms if arm.hand is not None)]
    if not helpers or not ends:
        return {}
    # Whatever moves skin or drives a leg has a job of its own.
    skinned = [] if rig.skin is None else rig.skin.slot_joints[np.unique(rig.skin.slots[rig.skin.weights > 0])].tolist()
    driving = [skeleton.indices.get(leg.control, -1) for leg in rig.legs] + [leg.target or -1 for leg in rig.legs]
    busy = set(with_ancestors(skeleton, [*ends, *skinned, *driving]))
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
