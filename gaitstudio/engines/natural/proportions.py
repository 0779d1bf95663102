"""What a gait needs to know of a character: how it stands, and what kind of body it has."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaitstudio.maths.arrays import UP, Floats, cross, length, level_direction
from gaitstudio.model.clip import Sole
from gaitstudio.model.motion import Motion
from gaitstudio.model.rig import Rig
from gaitstudio.rig.footing import flat_foot
from gaitstudio.rig.ik import limb_of
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.recognition.body import BodyParts, body_parts

MIN_HEIGHT_LEGS = 0.6  # a sprawler's hips are low, but its legs swing as if they were this high
UPRIGHT_SINE = 0.8  # of a trunk whose arms hang
STRAIGHT_SHARE = 0.88  # of its reach: a leg that stands shorter than this is built bent


@dataclass(frozen=True, eq=False)
class BodyProportions:
    rig: Rig
    stance: Motion  # one frame, with every foot flat on a floor at 0
    soles: dict[str, Sole]
    forward: float

    @cached_property
    def standing(self) -> Posing:
        return Posing(self.rig.skeleton, self.stance)

    @cached_property
    def parts(self) -> BodyParts:
        return body_parts(self.rig)

    @cached_property
    def ahead(self) -> Floats:
        return level_direction(self.forward)

    @cached_property
    def left(self) -> Floats:
        return cross(UP, self.ahead)

    def place(self, joint: int) -> Floats:
        return self.standing.world(joint).position[0]

    @cached_property
    def hips(self) -> Floats:
        return np.array([self.place((*leg.chain, leg.foot)[0]) for leg in self.rig.legs])

    @cached_property
    def homes(self) -> Floats:
        """(legs, 3): the footprints."""
        flat = (flat_foot(self.standing, leg, self.soles[leg.control]).ankle[0] for leg in self.rig.legs)
        places = np.array([self.place(leg.foot) - ankle for leg, ankle in zip(self.rig.legs, flat, strict=True)])
        return places * [1, 1, 0]

    @cached_property
    def reaches(self) -> Floats:
        """Each straight leg's length from hip to ankle. Infinite for one that cannot bend, and slides in its socket."""
        legs = self.rig.legs
        return np.array(
            [limb_of(self.rig, self.standing, leg).full_reach[0] if leg.chain[1:] else np.inf for leg in legs]
        )

    @cached_property
    def hip_height(self) -> float:
        return max(float(self.hips[:, 2].mean()), MIN_HEIGHT_LEGS * self.rig.leg_length)

    @cached_property
    def size(self) -> float:
        """The height that strides scale with. Thick soles add to the hips' height, but not to the swing."""
        return min(self.hip_height, 1.1 * float(self.reaches.mean()))

    @cached_property
    def sprawls(self) -> bool:
        return bool(length((self.homes - self.hips)[:, :2]).mean() > 0.5 * self.hips[:, 2].mean())

    @cached_property
    def walks_like_a_person(self) -> bool:
        """Whether it stands on two straight legs with one knee each, and so from heel to toe."""
        if [len(leg.chain) for leg in self.rig.legs] != [2, 2]:
            return False
        spans = length(self.hips - [self.place(leg.foot) for leg in self.rig.legs])
        return bool((spans > STRAIGHT_SHARE * self.reaches).all())

    @cached_property
    def upright(self) -> bool:
        top = [self.place(arm.upper) for arm in self.parts.arms] or [
            self.place(self.parts.head or self.parts.chest or 0)
        ]
        trunk = np.mean(top, axis=0) - self.hips.mean(axis=0)
        return len(self.rig.legs) == 2 and bool(trunk[2] >= UPRIGHT_SINE * length(trunk))
