"""What a character can jump, and the arc that takes him from one place to another."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from numpy.typing import ArrayLike

from gaitstudio.caching import cached_on
from gaitstudio.maths.arrays import GRAVITY, Bools, Floats, area_normals, length, level_direction
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.rig import Rig
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.ground_grid import TriangleGrid

# What a fit person manages, in leg lengths, and what anyone does without thinking twice.
MAX_RISE_LEGS, EASY_RISE_LEGS = 0.9, 0.5
MAX_DROP_LEGS, EASY_DROP_LEGS = 2.5, 1.3
MAX_RUNNING_LEGS, MAX_STANDING_LEGS, EASY_GAP_LEGS = 4.5, 2.6, 1.6
MAX_LIFT_LEGS = 1.2  # from the take-off up to the top of the arc
TOP_SPEED_FROUDE = 2.2  # times the root of gravity times the leg: 6.5 metres a second for a person
RISE_COST, DROP_GAIN = 1.5, 0.4  # metres of distance for each metre of height
EDGE_LEGS = 0.3  # from the middle of a sole to an edge, so that the toes push on something
WALL_CLEARANCE_SHARE = 0.6  # of a ledge's height: the further distance that takes the legs past its edge
CLEARED_SHARES, CLEARED_SAMPLES = (0.15, 0.85), 71  # of the way across, where things are looked for
HEIGHT_SHARE = 0.17  # of the distance, which is a launch at 35 degrees
MIN_HEIGHT_LEGS, LOW_HEIGHT_LEGS, TALL_HEIGHT_LEGS = 0.06, 0.24, 0.5


@dataclass(frozen=True)
class JumpAbility:
    """A distance is level, from where he stands before a jump to where he stands after. A drop is a negative rise."""

    leg_length: float
    gravity: float
    half_stance: float = 0.0  # from between his feet to the foremost: nothing for a biped

    @property
    def time_scale(self) -> float:
        """How many times longer than with legs of a metre each part of a jump takes."""
        return sqrt(self.leg_length * GRAVITY / self.gravity)

    @property
    def margin(self) -> float:
        """How far from an edge he takes off and lands."""
        return EDGE_LEGS * self.leg_length + self.half_stance

    @property
    def max_gap(self) -> float:
        """The longest distance that `suits` him."""
        return float(self._reach(EASY_GAP_LEGS, -self.max_drop))

    @property
    def max_drop(self) -> float:
        return EASY_DROP_LEGS * self.leg_length

    @property
    def max_rise(self) -> float:
        return EASY_RISE_LEGS * self.leg_length

    def least_distance(self, rise: ArrayLike) -> Floats:
        """What takes him clear of a ledge's wall, with the upper end one `margin` from its edge."""
        return 2 * self.margin + WALL_CLEARANCE_SHARE * np.abs(rise)

    def furthest(self, rise: ArrayLike, standing: bool = False) -> Floats:
        return self._reach(MAX_STANDING_LEGS if standing else MAX_RUNNING_LEGS, rise) - 2 * EDGE_LEGS * self.leg_length

    def allows(self, distance: ArrayLike, rise: ArrayLike, standing: bool = False) -> Bools:
        legs = np.asarray(rise) / self.leg_length
        return (
            (legs <= MAX_RISE_LEGS) & (legs >= -MAX_DROP_LEGS) & (np.asarray(distance) <= self.furthest(rise, standing))
        )

    def suits(self, distance: ArrayLike, rise: ArrayLike) -> Bools:
        """Whether he takes this jump unasked. He can make any such jump from a stand."""
        rise = np.asarray(rise)
        return (
            (rise <= self.max_rise)
            & (rise >= -self.max_drop)
            & (np.asarray(distance) <= self._reach(EASY_GAP_LEGS, rise))
        )

    def max_height(self, rise: float) -> float:
        """Of the arc, above the higher of its ends."""
        return MAX_LIFT_LEGS * self.leg_length - max(rise, 0.0)

    def least_height(self, distance: float, rise: float) -> float:
        """The lowest arc that leaves him time to cover the distance at his top speed."""
        seconds = max(distance - 2 * self.margin, 0.0) / (TOP_SPEED_FROUDE * sqrt(self.gravity * self.leg_length))
        short = seconds - 2 * abs(rise) / (self.gravity * seconds) if seconds else 0.0
        return self.gravity * max(short, 0.0) ** 2 / 8

    def usual_height(self, distance: float, rise: float) -> float:
        """A change of level gives time in the air by itself, so the arc above it is lower."""
        size = self.leg_length
        level = np.clip(HEIGHT_SHARE * distance, LOW_HEIGHT_LEGS * size, TALL_HEIGHT_LEGS * size)
        return float(max(level - 0.3 * abs(rise), MIN_HEIGHT_LEGS * size))

    def flight_seconds(self, height: float, rise: float) -> float:
        return sum(sqrt(2 * (height + max(part, 0.0)) / self.gravity) for part in (rise, -rise))

    def _reach(self, legs: float, rise: ArrayLike) -> Floats:
        cost = np.where(np.asarray(rise) > 0, RISE_COST, DROP_GAIN) * np.asarray(rise)
        return legs * self.leg_length + 2 * self.margin - cost


def clearing_height(ground: Ground, start: Floats, end: Floats, ability: JumpAbility) -> float:
    """The height of the lowest arc that takes his feet over whatever stands between two places, within his reach."""
    size, top = ability.leg_length, max(start[2], end[2])
    corners, shares = ground.solids.corners, np.linspace(*CLEARED_SHARES, CLEARED_SAMPLES)
    low, high = corners.min(axis=1), corners.max(axis=1)
    near = (high[:, :2] >= np.minimum(start, end)[:2]).all(axis=1) & (low[:, :2] <= np.maximum(start, end)[:2]).all(
        axis=1
    )
    corners = corners[near & (high[:, 2] > top + MIN_HEIGHT_LEGS * size) & (low[:, 2] < top + MAX_LIFT_LEGS * size)]
    areas = area_normals(corners)
    if not len(corners := corners[areas[:, 2] > 1e-6 * length(areas)]):
        return 0.0
    hits = TriangleGrid(corners).hits(start + np.outer(shares, end - start))
    share = shares[hits.points]
    return float(((hits.heights - top) / np.sqrt(4 * share * (1 - share))).max(initial=0.0))


@cached_on("rig")
def jump_ability(rig: Rig) -> JumpAbility:
    feet = rest_matrices(rig.skeleton)[[leg.foot for leg in rig.legs], :3, 3] if len(rig.legs) > 2 else np.zeros((1, 3))
    return JumpAbility(rig.leg_length, rig.gravity, float(np.ptp(feet @ level_direction(rig.forward))) / 2)
