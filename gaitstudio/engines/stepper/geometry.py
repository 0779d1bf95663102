"""A creature as the stepper needs it: where its feet belong, and how far they can go from there."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaitstudio.maths.arrays import TINY, Floats, dot, length
from gaitstudio.rig.footprints import SoleOutline
from gaitstudio.rig.ik import COMFORTABLE_REACH

MAX_REACH_LEGS = 0.5  # from its home; beyond this a leg looks wrong even if it is long enough
MIN_REACH_LEGS = 0.08  # a stance with its legs stretched out still has to move
MAX_PELVIS_DROP_LEGS = 0.11  # how far the hips may give way for a long step
PLANNED_REACH_SHARE = 0.82  # the share of its reach that a leg plans to use; the rest is for surprises
MAX_INWARD_SHARE = 0.7  # of the way from its home to its hip
MAX_CROSSING_SHARE = 0.45  # of the way to another foot's home: keeping within it, legs never cross
DIRECTIONS = 120


@dataclass(frozen=True, eq=False)
class LegGeometry:
    """The legs' measures in the space of the stance, whose root is at the origin."""

    leg_length: float
    forward: float  # the way it faces, from +X
    body: Floats  # (3,): where the body control is
    trunk: Floats  # (points, 3): what must stay off the ground
    hips: Floats  # (legs, 3)
    homes: Floats  # (legs, 3): the footprints
    ankles: Floats  # (legs, 3)
    lengths: Floats  # (legs,): hip to ankle when straight; infinite for a leg that slides in its socket
    soles: tuple[SoleOutline, ...]
    felt_leg_length: float  # the size that sets the tempo

    @cached_property
    def reach(self) -> Floats:
        """(legs, directions): how far each foot can be from its home."""
        leg, spans = self.leg_length, self.ankles - self.hips
        height = np.maximum(-spans[:, 2] - MAX_PELVIS_DROP_LEGS * leg, 0)
        squared_radius = (COMFORTABLE_REACH * np.minimum(self.lengths, 100 * leg)) ** 2 - height**2
        along = spans[:, :2] @ _COMPASS.T
        spare = squared_radius - dot(spans[:, :2], spans[:, :2])
        reach = np.sqrt(np.maximum(along**2 + spare[:, None], 0)) - along
        # A sprawled leg would flip over if its foot came in under the hip.
        outwards = length(spans[:, :2])[:, None]
        sprawled = (outwards > np.abs(spans[:, 2:])) & np.isfinite(self.lengths)[:, None] & (along < 0)
        inwards = np.where(sprawled, MAX_INWARD_SHARE * outwards**2 / np.maximum(-along, TINY), np.inf)
        return np.clip(np.minimum(reach, inwards), MIN_REACH_LEGS * leg, MAX_REACH_LEGS * leg)

    @cached_property
    def room(self) -> Floats:
        """(legs, directions): how far it goes by choice."""
        apart = self.homes[None, :, :2] - self.homes[:, None, :2]
        towards = apart @ _COMPASS.T
        to_homes = np.where(towards > TINY, dot(apart, apart)[..., None] / np.maximum(towards, TINY), np.inf)
        borders = np.maximum(MAX_CROSSING_SHARE * to_homes.min(axis=1), MIN_REACH_LEGS * self.leg_length / 2)
        return np.minimum(PLANNED_REACH_SHARE * self.reach, borders)


def towards(table: Floats, vectors: Floats) -> Floats:
    """(..., legs): the values of a (legs, directions) table along (..., legs, 2) vectors."""
    turns = np.arctan2(vectors[..., 1], vectors[..., 0]) / (2 * np.pi)
    return table[np.arange(len(table)), np.rint(turns * DIRECTIONS).astype(int) % DIRECTIONS]


_ANGLES = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
_COMPASS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
