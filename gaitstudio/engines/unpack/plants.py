"""Moves a foot's plants to where the user and the terrain want them."""

from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.engines.unpack.inputs import Control, UnpackInputs
from gaitstudio.engines.unpack.pacing import RootRoute
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, UP, Floats, dot, interpolate_columns, interpolate_rows, length
from gaitstudio.model.contact_plan import Contacts
from gaitstudio.rig.footprints import edits_at, place_on_ground

MAX_TRAIL_SHARE = 0.4  # of its own leg: a moved foot is held no further than this from its home, or than it was
MAX_TRIM_SHARE = 1 / 3  # of a plant


@dataclass(frozen=True, eq=False)
class Replanted:
    """A foot's contacts as the cycle and the root alone would have them, and as the terrain and the user do."""

    planned: Contacts
    placed: Contacts

    def shift(self, progress: Floats) -> Floats:
        """How far the foot is moved at these fractional rows."""
        return interpolate_rows(self.placed.positions - self.planned.positions, progress)

    def turn(self, rotation: Floats, progress: Floats) -> Floats:
        turns, tilts = self.placed.headings - self.planned.headings, self.placed.tilts
        if turns.any():
            rotation = quat.multiply(quat.from_yaw(interpolate_rows(turns, progress)), rotation)
        if tilts.any():
            rotation = quat.multiply(quat.from_rotation_vector(interpolate_rows(tilts, progress)), rotation)
        return rotation


def replanted(planned: Contacts, roots: RootRoute, inputs: UnpackInputs, control: Control) -> Replanted:
    """Apply the user's edits to a foot's contacts, and lay them on the terrain.

    `roots` is the root at each. A hand-keyed control may sit above its plane, at the ankle.
    """
    foot, ground, places = control.foot, inputs.ground, planned.positions
    assert foot is not None
    ups = roots.turn(np.tile(UP, (len(places), 1)))
    anchors = places if ground is None else places - ups * dot(places - roots.position, ups)[:, None]
    shift, turn = edits_at(inputs.footprint_edits, control.name, anchors, inputs.cycle.leg_length)
    positions, headings, tilts = places + shift, planned.headings + turn, np.zeros_like(shift)
    if ground is not None:
        own_leg = inputs.cycle.leg_length * foot.leg_share  # a short foreleg cannot go as far for a tread
        on_ground, slopes = place_on_ground(ground, anchors + shift, headings, foot.sole, own_leg)
        if roots.tilt[:, 1:].any():  # the root has tilted the foot that far already
            slopes = quat.multiply(slopes, quat.between(ups, UP))
        positions, tilts = on_ground + quat.rotate(slopes, places - anchors), quat.to_rotation_vector(slopes)
    return Replanted(planned, Contacts(planned.spans, positions, headings, tilts, anchors))


def within_reach(plants: Replanted, route: RootRoute, own_leg: float) -> Replanted:
    """A foot that was moved back to find a tread leaves it earlier, and one that was moved ahead lands later.

    Held for as long as planned, a short leg would come to lie level, and no sinking of the body would let it reach.
    """
    spans = plants.planned.spans
    way = np.diff(interpolate_columns(spans.ravel(), route.frames, route.position[:, :2]), axis=0)[::2]
    covered = length(way)[:, None] + TINY
    ahead = dot((plants.placed.positions - plants.planned.positions)[:, :2], way)[:, None] / covered
    excess = covered / 2 + ahead * [1, -1] - np.maximum(MAX_TRAIL_SHARE * own_leg, covered / 2)
    spans = spans + np.floor((excess / covered).clip(0, MAX_TRIM_SHARE) * np.diff(spans)) * [1, -1]
    return Replanted(replace(plants.planned, spans=spans), replace(plants.placed, spans=spans))
