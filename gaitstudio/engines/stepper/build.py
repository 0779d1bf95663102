"""A creature as the stepper needs it: where its feet belong, and how far they can go from there."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaitstudio.maths.arrays import TINY, Floats, dot, length

# In legs:
FURTHEST = 0.5  # from its home; beyond this a leg looks wrong even if it is long enough
LEAST_REACH = 0.08  # a stance with its legs stretched out still has to move
CROUCH = 0.11  # how far the hips may give way for a long step
STRAIGHTEST = 0.975
COMFORT = 0.82  # the share of its reach that a leg plans to use; the rest is for surprises
INWARDS = 0.7  # of the way from its home to its hip
OWN_HALF = 0.45  # of the way to another foot's home: keeping within it, legs never cross
DIRECTIONS = 120


@dataclass(frozen=True, eq=False)
class Build:
    """In the space of the stance, whose root is at the origin."""

    leg_length: float
    forward: float  # the way it faces, from +X
    body: Floats  # (3,): where the body control is
    trunk: Floats  # (points, 3): what must stay off the ground
    hips: Floats  # (legs, 3)
    homes: Floats  # (legs, 3): the footprints
    ankles: Floats  # (legs, 3)
    lengths: Floats  # (legs,): hip to ankle when straight; infinite for a leg that slides in its socket
    sole_middles: Floats  # (legs, 3): from the footprints
    half_soles: Floats  # (legs, 2): half the length and half the width
    sole_yaws: Floats  # (legs,): of the soles' long axes

    @cached_property
    def reach(self) -> Floats:
        """(legs, directions): how far each foot can be from its home."""
        leg, spans = self.leg_length, self.ankles - self.hips
        height = np.maximum(-spans[:, 2] - CROUCH * leg, 0)
        squared_radius = (STRAIGHTEST * np.minimum(self.lengths, 100 * leg)) ** 2 - height**2
        along = spans[:, :2] @ _COMPASS.T
        spare = squared_radius - dot(spans[:, :2], spans[:, :2])
        reach = np.sqrt(np.maximum(along**2 + spare[:, None], 0)) - along
        # A sprawled leg would flip over if its foot came in under the hip.
        outwards = length(spans[:, :2])[:, None]
        sprawled = (outwards > np.abs(spans[:, 2:])) & np.isfinite(self.lengths)[:, None] & (along < 0)
        inwards = np.where(sprawled, INWARDS * outwards**2 / np.maximum(-along, TINY), np.inf)
        return np.clip(np.minimum(reach, inwards), LEAST_REACH * leg, FURTHEST * leg)

    @cached_property
    def room(self) -> Floats:
        """(legs, directions): how far it goes by choice."""
        apart = self.homes[None, :, :2] - self.homes[:, None, :2]
        towards = apart @ _COMPASS.T
        borders = np.where(towards > TINY, OWN_HALF * dot(apart, apart)[..., None] / np.maximum(towards, TINY), np.inf)
        return np.minimum(COMFORT * self.reach, np.maximum(borders.min(axis=1), LEAST_REACH * self.leg_length / 2))


def towards(table: Floats, vectors: Floats) -> Floats:
    """(..., legs): the values of a (legs, directions) table along (..., legs, 2) vectors."""
    turns = np.arctan2(vectors[..., 1], vectors[..., 0]) / (2 * np.pi)
    return table[np.arange(len(table)), np.rint(turns * DIRECTIONS).astype(int) % DIRECTIONS]


_ANGLES = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
_COMPASS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
