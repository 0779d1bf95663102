"""Where automatic handles go: Blender's placement, with continuous acceleration.

Any number of curves are laid end to end and placed in one pass, because numpy's cost per call is most of the cost.
Arrays of shape (2, keys) hold the left side, then the right.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.curves.curve import Curve, Extrapolation, HandleType
from gaitstudio.curves.tridiagonal import Chains, solve_within
from gaitstudio.maths.arrays import TINY, Bools, Floats, Ints

# Plain numbers: numpy compares with an enum member several times more slowly.
_FREE, _AUTO, _VECTOR, _ALIGNED, _CLAMPED = map(int, HandleType)
THIRD = 1 / 3


def is_automatic(handle_types: Ints) -> Bools:
    return (handle_types == _AUTO) | (handle_types == _CLAMPED)


def place_handles(curve: Curve) -> Curve:
    """The curve with its automatic, vector and aligned handles where they belong, and any NaN handle filled in."""
    return place_all([curve])[0]


def place_all(curves: Sequence[Curve]) -> list[Curve]:
    """Place the handles of many curves, at little more than the cost of one."""
    placed = list(curves)
    chosen = [index for index, curve in enumerate(curves) if curve.handles is not None and len(curve)]
    if not chosen:
        return placed
    group = [curves[index] for index in chosen]
    counts = np.array([len(curve) for curve in group])
    handles = placed_handles(group, counts, group)
    for index, stop, count in zip(chosen, np.cumsum(counts).tolist(), counts.tolist(), strict=True):
        placed[index] = replace(curves[index], handles=handles[stop - count : stop])
    return placed


def place_named(curves: Mapping[str, Curve]) -> dict[str, Curve]:
    """Place the handles of many curves, given by channel."""
    return dict(zip(curves, place_all(list(curves.values())), strict=True))


def placed_handles(parts: Sequence[Curve], counts: Ints, curves: Sequence[Curve]) -> Floats:
    """The handles for the keys of `parts`, of which each of `curves` in turn has its count, and gives its settings."""
    keys = _gather(parts, counts, curves)
    _place_by_neighbours(keys)
    _align(keys)
    _smooth(keys)
    handles = np.empty((len(keys.frames), 2, 2))
    for side, way in enumerate((-1, 1)):
        handles[:, side, 0] = keys.frames + way * keys.reach[side]
        handles[:, side, 1] = keys.values + way * keys.rise[side]
    # Going through offsets would change the last digits of handles that the user placed.
    manual = (keys.kinds == _FREE) | (keys.kinds == _ALIGNED)
    if manual.any():
        unmoved = manual.T[..., None] & (np.abs(handles - keys.given) <= TINY * (1 + np.abs(handles)))
        handles[unmoved] = keys.given[unmoved]
    return handles


def with_handles(curve: Curve) -> Curve:
    """A dense curve given auto-clamped handles, which are NaN until they are placed. Any other is returned as it is."""
    if curve.handles is not None:
        return curve
    count = len(curve)
    return replace(curve, handle_types=np.full((count, 2), _CLAMPED, np.uint8), handles=np.full((count, 2, 2), np.nan))


@dataclass
class _Keys:
    frames: Floats
    values: Floats
    given: Floats  # the handles as they came
    first: Ints  # (curves,): each curve's first key
    last: Ints
    cyclic: Bools  # (curves,): handles are solved across the seam
    flat_ends: Bools  # (curves,)
    kinds: Ints  # (2, keys)
    automatic: Bools  # (2, keys)
    gap: Floats  # (2, keys): frames to the neighbour, which is imagined at an end
    change: Floats  # (2, keys): of value across that gap, in the direction of time
    reach: Floats  # (2, keys): of the handle, in frames
    rise: Floats  # (2, keys): of the handle, in the direction of time
    locked: Bools  # (keys,): smoothing leaves these alone


def _gather(parts: Sequence[Curve], counts: Ints, curves: Sequence[Curve]) -> _Keys:
    frames, values, given, kinds = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("frames", "values", "handles", "handle_types")
    )
    kinds = kinds.T.copy()
    last = np.cumsum(counts) - 1
    first = last - counts + 1
    automatic = is_automatic(kinds)
    smooth = automatic[0] & automatic[1]
    cyclic = np.array([curve.loops for curve in curves]) & (counts > 1) & smooth[first] & smooth[last]
    flat_ends = np.array([curve.extrapolation == Extrapolation.CONSTANT for curve in curves]) & ~cyclic

    gap, change = np.zeros((2, 2, len(frames)))
    for steps, column, alone in ((gap, frames, 3.0), (change, values, 0.0)):  # a lone key's handles reach one frame
        steps[0, 1:] = steps[1, :-1] = column[1:] - column[:-1]
        opening, closing = np.where(counts > 1, steps[1, first], alone), np.where(counts > 1, steps[0, last], alone)
        steps[0, first], steps[1, last] = np.where(cyclic, closing, opening), np.where(cyclic, opening, closing)
    reach = np.maximum([frames - given[:, 0, 0], given[:, 1, 0] - frames], 0)
    rise = np.array([values - given[:, 0, 1], given[:, 1, 1] - values])
    locked = (gap[0] <= 0) | (gap[1] <= 0)
    return _Keys(
        frames, values, given, first, last, cyclic, flat_ends, kinds, automatic, gap, change, reach, rise, locked
    )


def _place_by_neighbours(keys: _Keys) -> None:
    chord = keys.change / np.where(keys.gap > 0, keys.gap, 1.0)
    slope = (chord[0] + chord[1]) / 2
    clamped = keys.kinds == _CLAMPED
    clamped[:, keys.first[~keys.cyclic]] = clamped[:, keys.last[~keys.cyclic]] = False
    turning = (clamped[0] | clamped[1]) & (np.sign(chord[0]) * np.sign(chord[1]) <= 0)
    passes = clamped & ~turning & (np.abs(slope) > 3 * np.abs(chord))
    slope = np.where(passes[0], 3 * chord[0], np.where(passes[1], 3 * chord[1], slope))
    keys.locked |= turning

    smooth = keys.automatic[0] & keys.automatic[1]
    level = np.zeros(len(slope), bool)
    seam_locked = keys.cyclic & (keys.locked[keys.first] | keys.locked[keys.last])
    for end in (keys.first, keys.last):
        level[end[(keys.flat_ends & smooth[end]) | seam_locked]] = True
    keys.locked |= level

    vector = keys.kinds == _VECTOR
    placed = keys.automatic | vector | np.isnan(keys.reach + keys.rise)
    slopes = np.where(vector, chord, np.where((clamped & turning) | level, 0.0, slope))
    keys.reach = np.where(placed, keys.gap * THIRD, keys.reach)
    keys.rise = np.where(placed, slopes * keys.reach, keys.rise)


def _align(keys: _Keys) -> None:
    """Turn each aligned handle opposite its partner. Of two aligned handles, the right one leads."""
    aligned = keys.kinds == _ALIGNED
    if aligned.any():
        _follow(keys, 0, aligned[0] & (keys.kinds[1] != _FREE))
        _follow(keys, 1, aligned[1] & (keys.kinds[0] != _FREE) & ~aligned[0])


def _follow(keys: _Keys, side: int, chosen: Bools) -> None:
    size = np.hypot(keys.reach, keys.rise)
    chosen = chosen & (size[1 - side] > TINY)
    ratio = size[side, chosen] / size[1 - side, chosen]
    for column in (keys.reach, keys.rise):
        column[side, chosen] = column[1 - side, chosen] * ratio


def _smooth(keys: _Keys) -> None:
    """Give the free keys the slopes of a C2 spline, and the loose handles at the ends of runs no acceleration."""
    count = len(keys.frames)
    free = keys.automatic[0] & keys.automatic[1] & ~keys.locked
    ring = keys.cyclic & free[keys.first]
    start, finish = keys.first[~ring], keys.last[~ring]
    # Loose: the handle's slope is to be found. Joined: the key's two handles share that slope.
    loose = free | ((keys.kinds == _VECTOR) & (keys.gap > 0))
    loose[1, start] |= keys.automatic[1, start] & ~keys.locked[start]
    loose[0, finish] |= keys.automatic[0, finish] & ~keys.locked[finish]
    loose[0, start] = loose[1, finish] = False
    joined = free & loose[0] & loose[1]
    neighbour = np.arange(count) + np.array([[-1], [1]])
    neighbour[0, keys.first] = np.where(ring, keys.last - 1, keys.first)
    neighbour[1, keys.last] = np.where(ring, keys.first + 1, keys.last)
    lone_segment = ~joined & ~joined[neighbour] & np.array([loose[1, neighbour[0]], loose[0, neighbour[1]]])
    loose &= ~lone_segment

    # One unknown for each joined key and each other loose handle, in order of time.
    owns = np.array([loose[0], loose[1] & ~joined])
    unknown = (np.cumsum(owns.T.ravel()) - 1).reshape(count, 2).T
    total = int(unknown[1, -1]) + 1
    if not total:
        return
    sides = [np.flatnonzero(loose[side]) for side in (0, 1)]
    slopes = _solve_slopes(keys, loose, sides, unknown, neighbour, total, ring)
    for side, chosen in enumerate(sides):
        keys.rise[side, chosen] = slopes[unknown[side, chosen]] * keys.reach[side, chosen]
    for inner, end in ((1, start), (0, finish)):
        outer = 1 - inner
        mirrored = end[loose[inner, end] & (keys.automatic[outer, end] | (keys.kinds[outer, end] == _VECTOR))]
        keys.reach[outer, mirrored], keys.rise[outer, mirrored] = (
            keys.reach[inner, mirrored],
            keys.rise[inner, mirrored],
        )
        follows = loose[inner] & (keys.kinds[outer] == _ALIGNED)
        if follows.any():
            _follow(keys, outer, follows)


def _solve_slopes(
    keys: _Keys, loose: Bools, sides: Sequence[Ints], unknown: Ints, neighbour: Ints, total: int, ring: Bools
) -> Floats:
    """Each side of a loose key adds its acceleration to the key's equation; together they must cancel."""
    diagonal, base = np.zeros(total), np.zeros(total)
    pulls, links = np.zeros((2, total)), np.zeros((2, total), int)
    low, high = np.full(total, -np.inf), np.full(total, np.inf)
    clamped = (keys.kinds[0] == _CLAMPED) | (keys.kinds[1] == _CLAMPED)
    seam = keys.first[ring], keys.last[ring]
    clamped[seam[0]] = clamped[seam[1]] = clamped[seam[0]] | clamped[seam[1]]
    for side, chosen in enumerate(sides):
        rows, other, facing = unknown[side, chosen], neighbour[side, chosen], 1 - side
        gap = keys.gap[side, chosen]
        chord = keys.change[side, chosen] / gap
        linked = loose[facing][other]
        reach = keys.reach[facing][other] / gap
        shrink = 1 / np.maximum(reach + THIRD, 1)  # a very long manual handle counts for less
        diagonal[rows] += (1 - reach * shrink) / gap
        base[rows] += (chord - np.where(linked, 0.0, keys.rise[facing][other] * shrink / gap)) / gap
        pulls[side, rows] = linked * (-THIRD / gap)
        links[side, rows] = np.maximum(unknown[facing][other], 0)
        limited = clamped[chosen]
        rows, steepest = rows[limited], 3 * chord[limited]
        low[rows] = np.maximum(low[rows], np.minimum(steepest, 0))
        high[rows] = np.minimum(high[rows], np.maximum(steepest, 0))

    # A ring's first and last key have the same equation, so they get the same slope; their runs are one run.
    opens_run = pulls[0] == 0
    opens_run[unknown[0, seam[0]]] = True
    runs = np.cumsum(opens_run)
    merged = np.arange(runs[-1] + 1)
    merged[runs[unknown[0, seam[1]]]] = runs[unknown[0, seam[0]]]
    chains = Chains(base / diagonal, pulls[0] / diagonal, pulls[1] / diagonal, links[0], links[1])
    return solve_within(chains, low, high, merged[runs])
