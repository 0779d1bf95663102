"""Measures how far a planted foot slides: how far the stillest point of the foot moves, at the level of the ground."""

from typing import NamedTuple

import numpy as np

from gaitstudio.check.feet import foot_shape
from gaitstudio.maths.arrays import TINY, Floats, Ints, cross, dot, length, owners_and_ranks, unit
from gaitstudio.model.motion import Motion, world_matrices
from gaitstudio.model.rig import Leg, Rig

TIPPING_SHARE = 0.5  # of the foot's radius times its turn: how far up its pivot may be while it tips from heel to toe
SOFT_SOLE_SHARE = 0.03  # of that radius: how far under the ground its pivot may be, as a sole that gives would have it


class Plants(NamedTuple):
    """When, and on what plane, one foot is said to stand."""

    rows: Ints  # (plants, 2): start and stop
    places: Floats  # (plants, 3): a point of that plane
    ups: Floats  # (plants, 3): its normal


def slide_in(rig: Rig, leg: Leg, motion: Motion, plants: Plants, ground_shift: Floats | None = None) -> Floats:
    """Metres for each plant. `ground_shift` is (frames, 3), for a ground that moves under a clip in place."""
    world = world_matrices(rig.skeleton, motion, [leg.foot, *leg.toes])
    if ground_shift is not None:
        world[..., :3, 3] -= ground_shift[:, None]
    return slide_of(world, foot_shape(rig, leg).radius, plants)


def slide_of(world: Floats, radius: float, plants: Plants) -> Floats:
    """Metres for each plant, from the (frames, joints, 4, 4) matrices of the ankle and its toes."""
    plant, rank = owners_and_ranks(np.maximum(plants.rows[:, 1] - plants.rows[:, 0] - 1, 0))
    rows, up = plants.rows[plant, 0] + rank, plants.ups[plant]
    ankle = (world[rows, 0, :3, 3] + world[rows + 1, 0, :3, 3]) / 2
    under = ankle - up * dot(ankle - plants.places[plant], up)[:, None]
    side = unit(cross(up, np.eye(3)[np.abs(up).argmin(axis=1)]))
    axes = side, cross(up, side), up
    moves = [_least_move(joint[rows], joint[rows + 1], under, axes, radius) for joint in world.swapaxes(0, 1)]
    return np.bincount(plant, np.minimum.reduce(moves), len(plants.rows)).astype(float)


def _least_move(before: Floats, after: Floats, centre: Floats, axes: tuple[Floats, ...], radius: float) -> Floats:
    """From one pose of a joint to the next, the least that it moves any point of a disc on the ground."""
    change, middle = (after - before)[:, :3], (after + before)[:, :3] / 2
    x, y, z = middle[..., 0], middle[..., 1], middle[..., 2]
    adjugate = np.stack([cross(y, z), cross(z, x), cross(x, y)], axis=1)
    volume = dot(adjugate[:, 0], x)
    # A point's move is linear in where it is half way: that of the centre, plus one vector for a metre along each axis.
    field = change[..., :3] @ adjugate / np.where(volume == 0, np.inf, volume)[:, None, None]
    own, a, b, rising = (field @ np.stack([centre - middle[..., 3], *axes], axis=2)).transpose(2, 0, 1)
    own = own + change[..., 3]
    # Along the disc's principal axes the two are square to each other, so each can be solved by itself.
    angle = np.arctan2(2 * dot(a, b), dot(a, a) - dot(b, b))[:, None] / 2
    strong, weak = a * np.cos(angle) + b * np.sin(angle), b * np.cos(angle) - a * np.sin(angle)

    def least_of(move: Floats) -> Floats:
        first = np.clip(_cancelling(move, strong), -radius, radius)
        room = np.sqrt(radius**2 - first**2)
        return move + strong * first[:, None] + weak * np.clip(_cancelling(move, weak), -room, room)[:, None]

    level = least_of(own - rising * SOFT_SOLE_SHARE * radius)
    raised = least_of(own + rising * (TIPPING_SHARE * radius * length(rising))[:, None]) - level
    return length(level + raised * np.clip(_cancelling(level, raised), 0, 1)[:, None])


def _cancelling(move: Floats, by: Floats) -> Floats:
    """The multiple of `by` that leaves least of `move`."""
    return -dot(move, by) / (dot(by, by) + TINY**2)
