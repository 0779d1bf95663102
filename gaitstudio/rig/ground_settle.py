"""Rests a flat sole on uneven ground, and moves it off an edge."""

import numpy as np
from numpy.typing import ArrayLike

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Floats, dot, length, turned, unit
from gaitstudio.rig.ground import Ground

# Lengths are in half lengths of the sole.
MAX_ROUGHNESS = 0.12  # ground that strays further from a plane under the sole has an edge in it
MARGIN = 0.06  # kept clear around the sole, so that a toe does not touch a riser
MIN_HALF_METRES = 1e-4  # metres: a pointed foot still needs a patch of ground to have a slope
MAX_SLOPE = 1.0  # rise over run; a sole tilts no further, unless it is a crawler's
EDGE_COST = 2.0  # above any shift, so a sole that fits somewhere always goes there
OTHER_TREAD_COST = 3.0
OVERHANG_COST = 8.0  # for the whole sole; this ranks the places where it does not fit
MAX_EXCUSED_COST = EDGE_COST + 0.7 * OVERHANG_COST  # of a sole with 30% of it borne

_RIM = [(x, y, 0.0) for x in (-1, 0, 1) for y in (-1, 1)]
_SAMPLES = np.array([*((x, 0.0, 0.0) for x in np.linspace(-1, 1, 21)), *_RIM])
_ALONG = [(x, 0.0, 0.0) for size in np.arange(1, 11) / 8 for x in (size, -size)]
_ACROSS = [(0.0, y, 0.0) for size in (0.3, 0.6, 0.9, 1.2) for y in (size, -size)]
_SHIFTS = np.array([(0.0, 0.0, 0.0), *_ALONG, *_ACROSS])  # in half lengths and half widths


def settle(
    ground: Ground,
    centres: Floats,
    yaws: ArrayLike,
    half_length: float,
    half_width: float,
    max_shift: float = np.inf,
    spare: float = 0.0,
) -> tuple[Floats, Floats]:
    """The soles' new centres, and the tilts to apply after `yaws`, their long axes. One off the terrain stays.

    A sole that fits nowhere is tried again with each half smaller by `spare`, which it takes if that brings it
    back the way that the footprints came. Going up, a toe needs all its room to get over the riser ahead.
    """
    count = len(centres)
    yaw = np.broadcast_to(np.asarray(yaws, dtype=float), count)
    halves = np.tile([max(half_length, MIN_HALF_METRES), max(half_width, MIN_HALF_METRES), 0.0], (count, 1))
    halves[:, :2] += MARGIN * halves.max(axis=1, keepdims=True)
    places, slopes, costs = _rest_soles(ground, centres, yaw, halves)

    awkward = np.flatnonzero((costs > 0) & np.isfinite(costs))
    if len(awkward):
        shifts = turned(_SHIFTS * np.minimum(halves[awkward, None], max_shift / _SHIFTS.max()), yaw[awkward, None])
        rows = np.repeat(awkward, len(_SHIFTS))
        tried = _rest_soles(ground, (centres[awkward, None] + shifts).reshape(-1, 3), yaw[rows], halves[rows])
        effort = length(shifts) / halves[awkward].max(axis=1, keepdims=True)
        # Where it fits on no tread, it keeps to the one that it was aimed at, or two feet may end on the same.
        aimed = np.repeat(ground.heights(centres[awkward]), len(_SHIFTS))
        strays = (tried[2] > 0) & (np.abs(tried[0][:, 2] - aimed) > MAX_ROUGHNESS * halves[rows].max(axis=1))
        effort += OTHER_TREAD_COST * strays.reshape(effort.shape)
        # A sole that must overhang the treads does so on the landing beside them too, rather than lunge for room.
        lies, least = tried[2].reshape(effort.shape), np.zeros(count + 2)
        least[awkward + 1] = lies.min(axis=1)
        excused = np.maximum(least[awkward], least[awkward + 2]).clip(max=MAX_EXCUSED_COST)[:, None]
        best = (np.maximum(lies, excused) + effort).argmin(axis=1) + len(_SHIFTS) * np.arange(len(awkward))
        places[awkward], slopes[awkward] = tried[0][best], tried[1][best]
        awkward = awkward[tried[2][best] > 0]
    tilts = quat.between(UP, turned(unit(np.column_stack([-slopes, np.ones(count)])), yaw))
    if spare and len(awkward) and count > 1:
        smaller = half_length - spare, half_width - spare
        closer, tilted = settle(ground, centres[awkward], yaw[awkward], *smaller, max_shift)
        back = dot(closer - places[awkward], np.gradient(centres, axis=0)[awkward] * [1, 1, 0]) < 0
        places[awkward[back]], tilts[awkward[back]] = closer[back], tilted[back]
    return places, tilts


def _rest_soles(ground: Ground, centres: Floats, yaw: Floats, halves: Floats) -> tuple[Floats, Floats, Floats]:
    """Where each sole comes to rest, its slope along and across, and how badly it lies: 0 is well, inf not at all."""
    offsets = _SAMPLES * halves[:, None]
    heights, normals = ground.surface(centres[:, None] + turned(offsets, yaw[:, None]))
    size, missing = halves.max(axis=1), np.isnan(heights)
    off_terrain = missing.all(axis=1)
    if missing.any():  # the terrain's border is an edge like any other
        lowest = np.where(off_terrain, centres[:, 2], np.where(missing, np.inf, heights).min(axis=1))
        heights = np.where(missing, (lowest - size * ~off_terrain)[:, None], heights)
    offsets, tolerance = offsets[..., :2], MAX_ROUGHNESS * size
    steepest = ground.mobility.max_slope if ground.mobility.crawls else MAX_SLOPE

    def rest(slopes: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        slopes = slopes / np.maximum(length(slopes) / steepest, 1.0)[:, None]
        left = heights - np.einsum("nsa,na->ns", offsets, slopes)
        top = left.max(axis=1)
        return slopes, top, top - left.min(axis=1), (left >= (top - tolerance)[:, None]).mean(axis=1)

    slopes, top, roughness, support = rest(np.einsum("ns,nsa->na", heights, offsets) / (offsets**2).sum(axis=1))
    edge = roughness > tolerance
    if edge.any():  # across stairs the best plane is a slope, yet the foot should lie as the treads do
        local = turned(normals, -yaw[:, None])
        tread = rest(np.median(-local[..., :2] / local[..., 2:], axis=1))
        better = edge & (tread[3] >= support - 0.15)
        slopes[better], top[better], support[better] = tread[0][better], tread[1][better], tread[3][better]
    # On a bump, pressing in a little hides the gap at heel and toe.
    places = np.column_stack([centres[:, :2], top - np.where(edge, 0.0, roughness / 3)])
    return places, slopes, np.where(off_terrain, np.inf, edge * (EDGE_COST + OVERHANG_COST * (1 - support)))
