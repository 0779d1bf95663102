"""Keeps a following camera out of the set, and its actor in sight.

Like an operator who has seen the rehearsal, it swings round him to where there is room, early and as little as it can,
and closes in where that is not enough. A pillar that only passes between them is part of the shot, and is left alone.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.check.triangles import TriangleTree, tree_of
from gaitstudio.maths.arrays import TINY, UP, Bools, Floats, cross, interpolate_columns, length, runs, turned, unit
from gaitstudio.maths.signals import maximum_filter, smooth_cover, smoothed
from gaitstudio.model.terrain import SOLID_ROLES, Terrain

LOOKS_PER_SECOND = 8
BRIEF_SECONDS = 0.75  # for which he may be hidden
EASING_SECONDS = 0.9  # to each side

MARGIN_SHARE = 0.14  # of the height of his eyes, as the next two are: kept between the lens and the set
ROOM_SHARE = 2.0  # from this far he is seen well enough, so more is not worth a swing
PIECE_SHARE = 0.4  # of a line of sight, tested at once. A long diagonal's box would hold half of the set
MAX_PIECES = 24
DIRECTIONS = 36
CRAMPED_COST, SWING_COST, TURN_COST = 4.0, 0.35, 25.0  # per look: of a log of distance, of radians, and of their change


class Dodge(NamedTuple):
    """By how much a camera leaves the place and the pan that it was given, on some frames."""

    frames: Floats
    values: Floats  # (frames, 4): metres along each axis, and radians of pan

    def at(self, frames: Floats) -> tuple[Floats, Floats]:
        """(frames, 3) each: what is added to its location, and to its tilt, roll and pan."""
        values = interpolate_columns(frames, self.frames, self.values)
        return values[:, :3], values[:, 3:] * [0, 0, 1]


NO_DODGE = Dodge(np.zeros(1), np.zeros((1, 4)))


def dodge(terrain: Terrain | None, frames: Floats, fps: float, wanted: Floats, roots: Floats, eyes: float) -> Dodge:
    """`wanted` is the camera's place and `roots` his on each of the frames, and `eyes` how high his are."""
    if terrain is None or (tree := _visible(terrain)) is None or eyes < TINY:
        return NO_DODGE
    rate = min(LOOKS_PER_SECOND, fps)
    looks = np.linspace(frames[0], frames[-1], int(np.ptp(frames) / fps * rate) + 2)
    heads = smoothed(roots, fps / LOOKS_PER_SECOND) + eyes * UP
    arms = wanted - heads
    origins, given = (interpolate_columns(looks, frames, each) for each in (heads, arms))
    if not (blocked := _obstruction(tree, origins, given, eyes, rate)[1]).any():
        return NO_DODGE
    room = _room_around(tree, origins.tobytes(), eyes)
    swings = smoothed(_best_swings(room, given, ~blocked, eyes), EASING_SECONDS * rate)
    shares, blocked = _obstruction(tree, origins, turned(given, swings), eyes, rate)
    # On its way in or out it could strike the pillar that it would have passed behind.
    closing = maximum_filter(blocked * 1.0, 2 * EASING_SECONDS * rate + 1)
    nearer = smooth_cover(-np.log(shares) * closing, EASING_SECONDS * rate)
    nearer, swings = (smoothed(np.interp(frames, looks, each), fps / rate) for each in (nearer, swings))
    return Dodge(frames, np.column_stack([turned(arms, swings) * np.exp(-nearer)[:, None] - arms, swings]))


@cached_on("terrain")
def _visible(terrain: Terrain) -> TriangleTree | None:
    """Hiding a wall makes room for the camera, as on a stage."""
    shown = tuple(each for each in terrain.objects if not each.hidden)
    if not any(each.role in SOLID_ROLES and len(each.mesh.triangles) for each in shown):
        return None
    return tree_of(terrain if len(shown) == len(terrain.objects) else replace(terrain, objects=shown))


def _clear_shares(tree: TriangleTree, origins: Floats, arms: Floats, eyes: float) -> Floats:
    """The share of each (n, 3) arm that comes before the set."""
    pieces = int(np.clip(np.ceil(length(arms).max() / (PIECE_SHARE * eyes)), 1, MAX_PIECES))
    shares, rows = np.ones(len(arms)), np.arange(len(arms))
    for piece in range(pieces):
        met = tree.first_hits(*(origins[rows] + arms[rows] * at / pieces for at in (piece, piece + 1)))
        shares[rows] = np.minimum((piece + met) / pieces, 1)
        shares[rows := rows[np.isinf(met)]] = 1
    return shares


def _obstruction(tree: TriangleTree, origins: Floats, arms: Floats, eyes: float, rate: float) -> tuple[Floats, Bools]:
    """The share of each arm that is free, and where that matters: he is lost, or the camera strikes something."""
    margin, reach = MARGIN_SHARE * eyes, np.maximum(length(arms), TINY)
    ahead, aside = margin * unit(arms), margin * unit(cross(arms, UP))
    rays = np.vstack([arms + ahead, arms + ahead + aside, arms + ahead - aside])
    clear = _clear_shares(tree, np.tile(origins, (3, 1)), rays, eyes).reshape(3, -1) * (reach + margin)
    places, hidden = origins + arms, clear[0] < reach
    strikes = np.isfinite(tree.first_hits(places, np.vstack([places[1:], places[-1:]])))
    strikes |= np.roll(strikes, 1)
    nearest, blocked = clear.min(axis=0), np.zeros(len(arms), bool)
    for start, stop in runs((nearest < reach + margin) | strikes).tolist():
        blocked[start:stop] = hidden[start:stop].sum() > BRIEF_SECONDS * rate or strikes[start:stop].any()
    return (np.maximum(nearest - margin, nearest / 2) / reach).clip(TINY, 1), blocked


@cached_on("tree", 8)
def _room_around(tree: TriangleTree, origins: bytes, eyes: float) -> Floats:
    """(looks, DIRECTIONS): the level metres that are free. They stay as they are while the camera is edited."""
    points, reach = np.frombuffer(origins).reshape(-1, 3), ROOM_SHARE * eyes
    fan = turned(np.array([reach, 0.0, 0.0]), np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS)
    shares = _clear_shares(tree, points.repeat(DIRECTIONS, axis=0), np.tile(fan, (len(points), 1)), eyes)
    return reach * shares.reshape(-1, DIRECTIONS)


def _best_swings(room: Floats, arms: Floats, is_clear: Bools, eyes: float) -> Floats:
    """The angle about him for each look, by the cheapest way through all of them."""
    swings = np.linspace(-np.pi, np.pi, DIRECTIONS + 1)
    columns = (np.arctan2(arms[:, 1:2], arms[:, :1]) + swings) * DIRECTIONS / (2 * np.pi)
    beside = (np.floor(columns).astype(int) + each for each in (0, 1))
    free = np.minimum(*(np.take_along_axis(room, each % DIRECTIONS, axis=1) for each in beside))
    needed = np.minimum(length(arms[:, :2]) + MARGIN_SHARE * eyes, ROOM_SHARE * eyes)[:, None]
    costs = CRAMPED_COST * np.log(np.maximum(needed / (free + TINY), 1)) ** 2 + SWING_COST * swings**2
    costs[is_clear, DIRECTIONS // 2] = 0
    turns, came_from = TURN_COST * (swings[:, None] - swings) ** 2, np.zeros(costs.shape, int)
    costs[[0, -1]] += turns[DIRECTIONS // 2] * is_clear[[0, -1], None]  # it sets out from her framing, and ends on it
    for look in range(1, len(costs)):
        totals = costs[look - 1] + turns
        came_from[look], costs[look] = totals.argmin(axis=1), costs[look] + totals.min(axis=1)
    chosen = [int(costs[-1].argmin())]
    for before in came_from[:0:-1]:
        chosen.append(int(before[chosen[-1]]))
    return (np.array(chosen[::-1]) - DIRECTIONS // 2) * 2 * np.pi / DIRECTIONS
