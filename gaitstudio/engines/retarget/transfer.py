"""The two characters of a retargeting, and the turns that pass from one to the other."""

import numpy as np

from gaitstudio.engines.retarget.chains import Chains
from gaitstudio.engines.retarget.neutral import Neutral, rest_stands
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, Floats, turned
from gaitstudio.model.motion import Motion
from gaitstudio.rig.posing import Posing


class Transfer:
    """A turn is (frames, 4): the world rotation that takes a joint from its neutral pose, facing +X, to where it is."""

    def __init__(self, source: Neutral, target: Neutral, theirs: Chains, ours: Chains, motion: Motion) -> None:
        self.source, self.target, self.theirs, self.ours = source, target, theirs, ours
        # A cycle that goes the way its source faces must go the way the character faces.
        self.yaw = target.rig.forward - source.rig.forward if rest_stands(source.rig) else 0.0
        self.moving = Posing(source.rig.skeleton, motion)
        self.fps, pose = float(motion.fps), target.pose
        parts = (
            np.broadcast_to(part, (len(motion), *part.shape[1:])) for part in (pose.location, pose.rotation, pose.scale)
        )
        self.posing = Posing(target.rig.skeleton, Motion(motion.frames, motion.fps, *parts))
        self.turns: dict[int, Floats] = {}  # by joint of the character

    def source_turn(self, joint: int) -> Floats:
        world = quat.multiply(self.moving.world(joint).rotation, quat.inverse(self.source.rotations[joint]))
        return quat.multiply(quat.from_yaw(self.yaw), world) if self.yaw else world

    def source_position(self, joint: int) -> Floats:
        return turned(self.moving.world(joint).position, self.yaw)

    def follow(self, ours: int, theirs: int, alignment: Floats = quat.IDENTITY) -> None:
        """Turn our joint as theirs turns. `alignment` first lays our neutral bone on theirs."""
        self.turns[ours] = quat.multiply(self.source_turn(theirs), alignment)

    def follow_chain(self, ours: tuple[int, ...], theirs: tuple[int, ...]) -> None:
        """Both chains start at joints that are paired already. Their bend is spread over our joints."""
        turns = [self.source_turn(joint) for joint in theirs]
        for joint, place in zip(ours[1:], np.linspace(0, len(theirs) - 1, len(ours))[1:], strict=True):
            before, share = int(place), place % 1
            self.turns[joint] = quat.slerp(turns[before], turns[before + 1], share) if share else turns[before]

    def follow_back(self, ours: tuple[int, ...], theirs: tuple[int, ...], tops: tuple[int, int]) -> None:
        """After `follow_chain`, turn each inner bone of our back as the same stretch of theirs, by height.

        `tops` are the joints at which our back and theirs end.
        """
        mine, other = _heights(self.target, (*ours, tops[0])), _heights(self.source, (*theirs, tops[1]))
        shares = np.maximum(np.minimum(mine[1:, None], other[1:]) - np.maximum(mine[:-1, None], other[:-1]), 0)
        turns = quat.continuous(np.array([self.source_turn(joint) for joint in theirs]))
        for joint, share in zip(ours[1:-1], shares[1:-1], strict=True):
            if share.sum() > TINY:
                self.turns[joint] = quat.normalised(np.tensordot(share, turns, 1))

    def attach(self, joint: int, leader: int) -> None:
        """Moves a joint as if it hung from the leader, as a constraint made it do where it was rigged."""
        placed = self.posing.world(leader)
        local = quat.rotate(quat.inverse(self.target.rotations[leader]), self.target.bone(leader, joint))
        self.posing.place(joint, placed.position + quat.rotate(placed.rotation, local))

    def apply_turns(self) -> None:
        for joint in sorted(self.turns):
            self.posing.place(joint, rotation=quat.multiply(self.turns[joint], self.target.rotations[joint]))


def _heights(neutral: Neutral, joints: tuple[int, ...]) -> Floats:
    """How far along the line from the first joint to the last each lies, from 0 to 1."""
    points = neutral.points[list(joints)] - neutral.points[joints[0]]
    return np.maximum.accumulate(points @ points[-1] / max(points[-1] @ points[-1], TINY))
