"""The body as the engine posed it, and the turns that follow-through adds to its joints."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from gaitstudio.curves.curve import Curve
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, length, smoothstep, turned
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.path import RootTrack
from gaitstudio.model.rig import BODY_CONTROL, Rig
from gaitstudio.model.sampling import motion_curves, sample_rotation
from gaitstudio.rig.controls import body_rest, carried_joints, control_location, controlled_legs, has_control
from gaitstudio.rig.fit import held_drops
from gaitstudio.rig.mass import mass_shares
from gaitstudio.rig.pose import carried_pose, leg_joints
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.recognition import names
from gaitstudio.rig.recognition.body import body_parts

LOOSE = frozenset({"ear", "ears", "hair", "ponytail", "braid", "mane", "antenna", "trunk", "cape", "cloak", "scarf"})
CLINGING_RADIANS = np.radians(15)
MIN_CHANGE = 1e-5  # radians or metres; a joint that changes less keeps its curves


class Body:
    """Turns are axis times angle in world space, for each frame. A joint's turn carries everything below it."""

    def __init__(self, rig: Rig, clip: Clip, track: RootTrack, root: int, watched: Iterable[int]) -> None:
        """Besides the trunk and what has mass, the `watched` joints are animated."""
        self.rig, self.clip, self.track, self.root, self.parts = rig, clip, track, root, body_parts(rig)
        self.neck = (*self.parts.neck, *([] if self.parts.head is None else [self.parts.head]))
        self.loose = _loose_chains(rig, {root, *self.parts.spine, *self.neck, *self.parts.tail})
        self.hips = [(*leg.chain, leg.foot)[0] for leg in rig.legs]
        # The body control also carries props and any part of the trunk that is not below the body joint.
        self._carried = carried_joints(rig) if has_control(rig, clip, BODY_CONTROL) else []
        chains = (self.parts.spine, self.neck, self.parts.tail, self.hips, self._carried, *self.loose)
        chains += (tuple(mass_shares(rig)), tuple(watched))
        self.posing = carried_pose(rig, clip, track.frames, [root, *(joint for chain in chains for joint in chain)])
        self.shift: Floats = np.zeros((len(track), 3))
        self._turns: dict[int, Floats] = {}
        self._homes: dict[int, Floats] = {}

    def position(self, joint: int) -> Floats:
        return self.posing.world(joint).position

    def home(self, joint: int) -> Floats:
        """Where the joint is on average, in the root's space."""
        if joint not in self._homes:
            self._homes[joint] = turned(self.position(joint) - self.track.position, -self.track.heading).mean(axis=0)
        return self._homes[joint]

    def turn(self, joint: int, turn: Floats) -> None:
        self._turns[joint] = self._turns.get(joint, 0.0) + turn

    def spread(self, chain: Sequence[int], turn: Floats) -> None:
        """Bend a chain evenly, so that its end turns by this much."""
        for joint in chain:
            self.turn(joint, turn / len(chain))

    def fade(self, share: Floats) -> None:
        """Keep this share of each frame's turns and shift."""
        self.shift = self.shift * share[:, None]
        self._turns = {joint: turn * share[:, None] for joint, turn in self._turns.items()}

    def moved(self, weights: Mapping[int, float]) -> Floats:
        """How far the turns so far take these joints, as a weighted sum."""
        ancestors, total = self.rig.skeleton.ancestors, np.zeros_like(self.shift)
        for above, turn in self._turns.items():
            pivot = self.position(above)
            if arms := [share * (self.position(at) - pivot) for at, share in weights.items() if above in ancestors(at)]:
                arm = np.sum(arms, axis=0)
                total += quat.rotate(quat.from_rotation_vector(turn), arm) - arm
        return total

    @cached_property
    def upright(self) -> Floats:
        """1 where the root is level, and 0 where it is tilted onto a wall or a bank, which a body clings to."""
        return 1 - smoothstep(length(self.track.tilt[:, 1:3]) / np.sin(CLINGING_RADIANS / 2))

    @cached_property
    def drops(self) -> Floats:
        """`held_drops` before any turn or shift. A leg without a control of ours has no say."""
        if len(controlled_legs(self.rig, self.clip)) < len(self.rig.legs):
            return np.full((len(self.track), len(self.hips)), -np.inf)
        posing = carried_pose(self.rig, self.clip, self.track.frames, leg_joints(self.rig))
        return held_drops(self.rig, self.clip, posing, self.track.frames)

    def _changes(self) -> tuple[list[int], dict[int, Floats]]:
        """The joints that are moved as a whole, and the turns of the others."""
        turns = {joint: turn for joint, turn in self._turns.items() if np.abs(turn).max() > MIN_CHANGE}
        moves = turns.pop(self.root, None) is not None or np.abs(self.shift).max() > MIN_CHANGE
        return (self._carried or [self.root]) if moves else [], turns

    def posed(self) -> Posing:
        """The pose with the turns and the shift so far."""
        posing, (tops, turns) = self.posing.copy(), self._changes()
        whole, pivot = quat.from_rotation_vector(self._turns.get(self.root, 0 * self.shift)), self.position(self.root)
        for joint in tops:
            posing.carry(joint, self.shift + pivot - quat.rotate(whole, pivot), whole)
        for joint in sorted(turns):
            turn = quat.from_rotation_vector(turns[joint])
            posing.place(joint, rotation=quat.multiply(turn, posing.world(joint).rotation))
        return posing

    def keyed(self) -> Clip:
        """The clip with the turns and the shift on its joints' own channels. The controls keep their keys."""
        tops, turns = self._changes()
        if not (changed := sorted({*tops, *turns})):
            return self.clip
        posing = self.posed()
        if self._carried:
            frames, rest = self.track.frames, body_rest(self.rig)[0]
            undo = quat.inverse(sample_rotation(self.clip, BODY_CONTROL, frames))
            back = rest - quat.rotate(undo, control_location(self.clip, BODY_CONTROL, frames, rest))
            for joint in self._carried:
                posing.carry(joint, back, undo)
        fresh = motion_curves(self.rig.skeleton, posing.motion(), changed)
        changes: dict[str, Curve | None] = {name: fresh.get(name) for name in self._channels(changed, tops)}
        return self.clip.with_curves(changes)

    def _channels(self, joints: list[int], shifted: list[int]) -> Iterable[str]:
        for joint in joints:
            for part in ("rotation", "quaternion", *(["location"] if joint in shifted else [])):
                yield from part_channels(self.rig.skeleton.names[joint], part)


def _loose_chains(rig: Rig, trunk: set[int]) -> list[tuple[int, ...]]:
    """Ears, hair and the like, by their names: by shape alone, a jaw or an eye would swing too."""
    skeleton, chains = rig.skeleton, []
    for base in (child for joint in sorted(trunk) for child in skeleton.children[joint] if child not in trunk):
        if names.words(skeleton.names[base]) & LOOSE and not any(
            leg.foot in skeleton.descendants(base) for leg in rig.legs
        ):
            chain = [base]
            while len(skeleton.children[chain[-1]]) == 1:
                chain += skeleton.children[chain[-1]]
            chains.append(tuple(chain))
    return chains
