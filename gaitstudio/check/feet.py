"""The few points of a foot's skin that can touch the ground."""

from itertools import product
from typing import NamedTuple

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Floats, Ints, length, unit
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.rig import Leg, Rig

BARE_RADIUS_SHARE = 1.5  # without a skin, a foot reaches this many times as far from its ankle as its toes do
MIN_RADIUS_LEGS = 0.05
BARE_STUMP_RADIUS_LEGS = 0.2  # for a foot with neither skin nor toes, of which nothing is known
_DIRECTIONS = unit(np.array([each for each in product((-1.0, 0.0, 1.0), repeat=3) if any(each)]))


class FootShape(NamedTuple):
    joints: Ints  # (points,): the joint that carries each point
    points: Floats  # (points, 3), in that joint's space
    has_skin: bool  # without one, the points are the foot's joints
    radius: float  # metres about the ankle, seen from above, within which it can bear on the ground
    rest_height: float  # of its lowest point in the rest pose


@cached_on("rig", 64)
def foot_shape(rig: Rig, leg: Leg) -> FootShape:
    """The outermost vertices in 26 directions. A leg that ends in a point has its skin on the last bone."""
    rest, own = rest_matrices(rig.skeleton), [leg.foot, *leg.toes]
    joints, points = _skin_on(rig, [*rig.skeleton.descendants(leg.foot), *own, *leg.chain[-1:]])
    places = transform.apply(rest[joints], points)
    if len(joints):
        # Of the shin, only the skin at the ankle: the knee is no part of the foot.
        ankle = rest[leg.foot, :3, 3]
        shin = length(rest[leg.chain[-1], :3, 3] - ankle) if leg.chain else 0.0
        low = np.flatnonzero(~np.isin(joints, leg.chain) | (length(places - ankle) < shin / 3))
        kept = low[np.unique((places[low] @ _DIRECTIONS.T).argmax(axis=0))] if len(low) else low
        joints, points, places = joints[kept], points[kept], places[kept]
    has_skin, least = bool(len(joints)), MIN_RADIUS_LEGS
    if not has_skin:
        joints, points, places = np.array(own), np.zeros((len(own), 3)), rest[own, :3, 3]
        least = MIN_RADIUS_LEGS if leg.toes or len(rig.legs) > 2 else BARE_STUMP_RADIUS_LEGS
    extent = length(np.vstack([places, rest[own, :3, 3]]) - rest[leg.foot, :3, 3]).max()
    radius = max(extent * (1 if has_skin else BARE_RADIUS_SHARE), least * rig.leg_length)
    return FootShape(joints, points, has_skin, float(radius), float(places[:, 2].min()))


def _skin_on(rig: Rig, joints: list[int]) -> tuple[Ints, Floats]:
    """The vertices that follow one of these joints most: that joint, and the vertex in its space."""
    skin = rig.skin
    if skin is None:
        return np.zeros(0, dtype=int), np.zeros((0, 3))
    slots = _strongest_slots(rig)
    mine = np.flatnonzero(np.isin(skin.slot_joints, joints)[slots])
    return skin.slot_joints[slots[mine]], transform.apply(skin.inverse_bind[slots[mine]], skin.vertices[mine])


@cached_on("rig")
def _strongest_slots(rig: Rig) -> Ints:
    assert rig.skin is not None
    return np.take_along_axis(rig.skin.slots, rig.skin.weights.argmax(axis=1)[:, None], axis=1)[:, 0]
