"""A character: its skeleton and skin, and what we know of its legs and arms."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import pi

import numpy as np

from gaitstudio.maths.arrays import GRAVITY, Floats, length
from gaitstudio.model.skeleton import NO_SKELETON, Skeleton
from gaitstudio.model.skin import Skin

# Controls are channel targets that are not joints. Their location and rotation (Euler XYZ) are in world space.
BODY_CONTROL = "body_control"  # at the body joint; it carries everything below the root
ROOT_CONTROL = "root_control"  # where the root is. It moves the root joint, and nothing that a control places
FINGERS = ("thumb", "index", "middle", "ring", "little")


@dataclass(frozen=True)
class Leg:
    """Joint indices, from the body outwards."""

    name: str  # short and unique: "l", "r", "front_l"
    chain: tuple[int, ...]  # the joints that IK turns: hip, knee... Empty if the whole leg is one loose piece
    foot: int  # the ankle, or the tip of a pointed leg. Usually, but not always, a child of the chain's last joint
    toes: tuple[int, ...]  # the joints below the foot
    control: str  # the channel target whose typed keys plant this foot: "foot_ik_l", or a joint of a hand-made IK rig
    curve: str  # the name of its contact curve
    target: int | None = None  # on a hand-made IK rig, the joint whose world transform the foot must take


@dataclass(frozen=True)
class Arm:
    """Joint indices. Twist joints between them are left out."""

    side: str  # "l" or "r"
    clavicle: int | None
    upper: int  # at the shoulder
    forearm: int | None  # at the elbow; None if the arm is one piece
    hand: int | None  # at the wrist
    fingers: Mapping[str, tuple[int, ...]] = field(default_factory=dict)  # by a name in FINGERS, from the knuckle out

    @property
    def chain(self) -> tuple[int, ...]:
        """Shoulder, elbow and wrist, as far as the arm has them."""
        return tuple(joint for joint in (self.upper, self.forearm, self.hand) if joint is not None)

    @property
    def joints(self) -> tuple[int, ...]:
        clavicle = () if self.clavicle is None else (self.clavicle,)
        return (*clavicle, *self.chain, *(joint for finger in self.fingers.values() for joint in finger))

    def shifted(self, by: int) -> "Arm":
        """The same arm after `by` joints were put before all others."""
        clavicle, forearm, hand = (None if j is None else j + by for j in (self.clavicle, self.forearm, self.hand))
        fingers = {name: tuple(joint + by for joint in joints) for name, joints in self.fingers.items()}
        return Arm(self.side, clavicle, self.upper + by, forearm, hand, fingers)


@dataclass(frozen=True, eq=False)
class Rig:
    skeleton: Skeleton = NO_SKELETON
    skin: Skin | None = None
    legs: tuple[Leg, ...] = ()  # a biped's left leg comes first
    body: int | None = None  # the joint that carries the trunk
    root: int | None = None  # the joint above the body that stays on the ground; None if the root is virtual
    forward: float = -pi / 2  # the way the rest pose faces, from +X
    leg_length: float = 1.0  # metres from hip to toe along the bones, averaged; default distances scale with it
    arms: tuple[Arm, ...] | None = None  # left, then right; None until looked for. Read them through `body_parts`
    wrong_size: bool = False  # its file makes it larger or smaller than any creature, and nobody confirmed that

    @property
    def felt_leg_length(self) -> float:
        """The size that sets the tempo. A character of the wrong size moves like a person, not in slow motion."""
        return 1.0 if self.wrong_size else self.leg_length

    @property
    def gravity(self) -> float:
        """Scaled along with a character of the wrong size."""
        return GRAVITY * self.leg_length if self.wrong_size else GRAVITY

    def leg_bones(self, points: Floats) -> Floats:
        """(legs,): the length of each from hip to ankle, with the joints at these (joints, 3) points."""
        return np.array([length(np.diff(points[[*leg.chain, leg.foot]], axis=0)).sum() for leg in self.legs])

    def leg_of_control(self, control: str) -> Leg | None:
        return next((leg for leg in self.legs if leg.control == control), None)
