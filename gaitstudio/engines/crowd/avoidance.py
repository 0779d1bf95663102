"""Keeps actors out of each other's way. Every route is known whole, so overlaps are pushed apart, smoothly in time.

A push fades out towards an actor's marks, which therefore keep their place and their time. What happens to a group of
actors who meet depends on nobody else, to the last bit.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaitstudio.engines.crowd.movers import MAX_DETOUR_RADII, TICK_RATE, Mover
from gaitstudio.engines.crowd.neighbours import near_pairs
from gaitstudio.errors import Cancel, never_cancel
from gaitstudio.maths.arrays import (
    TINY,
    Bools,
    Floats,
    Ints,
    distance_along,
    dot,
    length,
    smoothstep,
    unit,
)

MAX_ROUNDS = 80
PUSH_TICKS = 66  # to each side of a meeting: a detour of a metre then takes 1 m/s^2
PIECE_TICKS = 45  # a longer overlap is pushed apart in pieces
RELAXATION = 0.7  # of an overlap, taken out in one round. Nothing pulls an actor back, so more would overshoot
SETTLED_SHARE = 0.02  # of two radii: a shallower overlap is left
SPARE_SHARE = 0.06  # of two radii: a push aims this far beyond them, or a throng would take for ever to settle
CLASH_SHARE = 0.25  # of two radii: a deeper overlap uses up the room between the bodies
TIE_SHARE = 0.15  # of two radii: two who would miss each other by less keep right
MAX_SLOPE = 0.7  # metres off the route for each metre from a mark. Much more, and an actor could be sent backwards
MAX_SWERVE_RADII = 14.0  # per second squared, in setting off from a mark or coming back to it
EASING_RADII = 8.0  # from a mark, within which a push fades
SEARCH_RADII = 1.5  # that an actor may move before his neighbours are looked for again
MIN_ACROSS = 0.3  # even a push along his route needs room at the side, since the route may bend

_FADE = np.cos(np.pi / 2 * np.arange(-PUSH_TICKS, PUSH_TICKS) / PUSH_TICKS) ** 2


class Overlap(NamedTuple):
    """Two who could not be kept apart, in ticks."""

    movers: tuple[int, int]
    first: int
    worst: int
    last: int
    gap: float  # metres between their centres, at the worst


class _Meetings(NamedTuple):
    """A row for each tick on which two overlap, sorted by pair and tick."""

    pairs: Ints  # (2, rows)
    ticks: Ints
    apart: Floats  # (rows, 2): from the second to the first
    wanted: Floats  # the sum of their radii

    def take(self, rows: Ints) -> "_Meetings":
        return _Meetings(self.pairs[:, rows], self.ticks[rows], self.apart[rows], self.wanted[rows])

    def run_starts(self) -> Bools:
        return (np.diff(self.ticks, prepend=-2) != 1) | (np.diff(self.pairs, prepend=-1) != 0).any(axis=0)

    def deepest(self, starts: Bools) -> Ints:
        """The row of each stretch on which the two are nearest."""
        return np.lexsort((length(self.apart), np.cumsum(starts)))[starts]


def avoid(movers: Sequence[Mover], cancel: Cancel = never_cancel) -> tuple[Floats, list[Overlap]]:
    """(movers, ticks, 2): how far each is moved off his route. And the overlaps that remain."""
    crowd = _Crowd(movers)
    for _ in range(MAX_ROUNDS):
        cancel()
        if not crowd.push_apart(crowd.meetings(SETTLED_SHARE)):
            break
    left = crowd.meetings(CLASH_SHARE)
    starts = left.run_starts()
    ticks = left.ticks[starts], left.ticks[worst := left.deepest(starts)], left.ticks[np.roll(starts, -1)]
    columns = map(tuple, left.pairs[:, worst].T.tolist()), *(each.tolist() for each in ticks)
    return crowd.offsets, list(map(Overlap, *columns, length(left.apart[worst]).tolist()))


class _Crowd:
    def __init__(self, movers: Sequence[Mover]) -> None:
        self._movers, routes = movers, np.array([mover.position for mover in movers])
        self._flat_routes, self._levels = routes[..., :2].copy(), routes[..., 2]
        self._radii, self._heights = np.array([(mover.radius, mover.height) for mover in movers]).T
        self._room = np.array([_to_nearest(distance_along(each.position[:, :2]), each.pinned) for each in movers])
        seconds = np.array([_to_nearest(np.arange(len(room)), room == 0) for room in self._room]) / TICK_RATE
        radii = np.minimum(MAX_SWERVE_RADII * seconds**2 / 6, MAX_DETOUR_RADII)  # a smoothstep peaks at 6
        self._allowed = np.minimum(MAX_SLOPE * self._room, radii * self._radii[:, None])
        self._stretch = np.cumsum(self._room == 0, axis=1)  # the same from one pin up to the next
        self.offsets, self._left, self._widths = np.zeros((3, *self._room.shape, 2))
        self._measured = set[int]()  # whose `_left` and `_widths` are filled in. Looking to the sides takes time
        self._search()

    def _search(self) -> None:
        one, other, ticks = near = near_pairs(self._flat_routes + self.offsets, (1 + SEARCH_RADII) * self._radii)
        rise = self._levels[one, ticks] - self._levels[other, ticks]
        self._near = near[:, (rise < self._heights[other]) & (-rise < self._heights[one])]  # not on a bridge above
        self._searched_at = self.offsets.copy()

    def _places(self, movers: Ints, ticks: Ints) -> Floats:
        ticks = ticks.clip(0, self._room.shape[1] - 1)
        return _at(self._flat_routes, movers, ticks) + _at(self.offsets, movers, ticks)

    def meetings(self, share: float) -> _Meetings:
        """Where two overlap by more than this share of their radii."""
        one, other, ticks = self._near
        apart, wanted = self._places(one, ticks) - self._places(other, ticks), self._radii[one] + self._radii[other]
        return _Meetings(self._near[:2], ticks, apart, wanted).take(
            np.flatnonzero(length(apart) < (1 - share) * wanted)
        )

    def push_apart(self, meetings: _Meetings) -> bool:
        """One round. Returns whether anyone could be moved."""
        met = self._worst_of_pieces(meetings)
        way = self._way_apart(met)
        ways = np.array([way, -way])  # the other side is for when marks or the floor leave no room on this one
        depths = met.wanted - dot(met.apart, ways)
        free = self._free(met.pairs, met.ticks, np.stack([ways, -ways], axis=1))
        fits = free.sum(axis=1) > depths - CLASH_SHARE * met.wanted
        rows = np.arange(len(way))
        side = (~fits[0] & (length(met.apart) < (1 - CLASH_SHARE) * met.wanted)).astype(int)
        way, free, depth = ways[side, rows], free[side, :, rows].T, depths[side, rows]
        sizes = (
            RELAXATION
            * free
            * np.minimum((depth + SPARE_SHARE * met.wanted) / (free.sum(axis=0) + TINY), 1)
            * fits[side, rows]
        )
        moved = sizes > SETTLED_SHARE / 10 * met.wanted
        if moved.any():
            pushes = sizes[..., None] * np.array([way, -way])
            self._push(met.pairs[moved], np.tile(met.ticks, (2, 1))[moved], pushes[moved])
        return bool(moved.any())

    def _worst_of_pieces(self, meetings: _Meetings) -> _Meetings:
        """Without the pieces in which the marks themselves clash: a swerve just before that would help nobody."""
        starts, rows = meetings.run_starts(), np.arange(len(meetings.ticks))
        starts = (rows - np.maximum.accumulate(rows * starts)) % PIECE_TICKS == 0
        reach = length(meetings.apart) + self._allowed[meetings.pairs, meetings.ticks].sum(axis=0)
        hopeless = np.bincount(np.cumsum(starts) - 1, reach < (1 - CLASH_SHARE) * meetings.wanted) > 0
        return meetings.take(meetings.deepest(starts)[~hopeless])

    def _way_apart(self, met: _Meetings) -> Floats:
        """(rows, 2): the way to push the first of the two. In a tie it is to his right as he passes the other."""
        own, others = (self._places(each, met.ticks + 1) - self._places(each, met.ticks - 1) for each in met.pairs)
        together = length(own - others) < 0.1 * length(own)
        ahead = unit(np.where(together[:, None], own, own - others))
        # Passing straight through each other is cured sideways, not by being a little earlier or later.
        across = met.apart - ahead * (dot(met.apart, ahead) * ~together)[:, None]
        return unit(across + TIE_SHARE * met.wanted[:, None] * ahead[:, ::-1] * [1, -1])

    def _free(self, movers: Ints, ticks: Ints, ways: Floats) -> Floats:
        """How much further each may go that way."""
        for number in set(movers.ravel().tolist()) - self._measured:
            self._left[number], self._widths[number] = self._movers[number].sides
            self._measured.add(number)
        offsets, left, widths = (_at(each, movers, ticks) for each in (self.offsets, self._left, self._widths))
        across, aside = dot(ways, left), dot(offsets, left)
        room = np.where(across > 0, widths[..., 0] - aside, widths[..., 1] + aside)
        free = self._allowed[movers, ticks] - dot(offsets, ways)
        return np.maximum(np.minimum(free, room / np.maximum(np.abs(across), MIN_ACROSS)), 0)

    def _push(self, movers: Ints, centres: Ints, pushes: Floats) -> None:
        """Each push is whole on its own tick and fades to both sides. Those that coincide are averaged."""
        count = self._room.shape[1]
        # Those of one actor on one tick fade alike, and in a throng most are.
        middles, middle, alike = np.unique(movers * count + centres, return_inverse=True, return_counts=True)
        mover, centre = np.divmod(middles[:, None], count)
        tick = centre + np.arange(-PUSH_TICKS, PUSH_TICKS)
        inside, tick = (tick >= 0) & (tick < count), tick.clip(0, count - 1)
        room, stretch = _at(self._room, mover, tick), _at(self._stretch, mover, tick)
        easing = np.minimum(room[:, PUSH_TICKS, None], EASING_RADII * self._radii[mover])
        weights = _FADE * smoothstep(room / easing) * (inside & (stretch == stretch[:, PUSH_TICKS, None]))
        cells, cell = np.unique(mover * count + tick, return_inverse=True)
        weights /= np.bincount(cell.ravel(), (weights * alike[:, None]).ravel())[cell[:, PUSH_TICKS, None]]
        mover, tick = np.divmod(cells, count)
        for axis, sizes in enumerate(pushes.T):
            spread = weights * np.bincount(middle, sizes)[:, None]
            self.offsets[mover, tick, axis] += np.bincount(cell.ravel(), spread.ravel())
        for number in np.unique(movers).tolist():
            self._keep_off_walls(number)
        strayed = length(self.offsets[mover, tick] - self._searched_at[mover, tick])
        if (strayed > SEARCH_RADII * self._radii[mover]).any():
            self._search()

    def _keep_off_walls(self, number: int) -> None:
        """A push fades over seconds, in which he may pass a door that leaves less room than the meeting had."""
        if self._movers[number].room is not None:
            (left, widths), offsets = self._movers[number].sides, self.offsets[number]
            aside = dot(offsets, left)
            needs = np.maximum(np.abs(aside), MIN_ACROSS * length(offsets)) + TINY
            offsets *= np.minimum(np.where(aside > 0, *widths.T) / needs, 1)[:, None]


def _at(values: Floats | Ints, movers: Ints, ticks: Ints) -> Floats:
    """`values[movers, ticks]`, several times as quickly."""
    return values.reshape(-1, *values.shape[2:]).take(movers * values.shape[1] + ticks, axis=0)


def _to_nearest(along: Floats | Ints, pinned: Bools) -> Floats:
    """How far it is from each of the rising values to the nearest that is pinned, or to an end."""
    behind = np.maximum.accumulate(np.where(pinned, along, 0.0))
    ahead = np.minimum.accumulate(np.where(pinned, along, along[-1])[::-1])[::-1]
    return np.minimum(along - behind, ahead - along)
