"""How one foot passes from one animation to another without sliding."""

from itertools import product
from typing import NamedTuple

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Bools, Floats, eased_between, interpolate_rows, length, runs, smoothstep

PLACE, TURN, PRINT = slice(0, 3), slice(3, 7), slice(0, 7)  # columns of a foot's values; its roll and toes follow
SAME_PLACE_LEGS, SAME_TURN_RADIANS = 0.15, np.radians(35)  # a foot this near to the other stance stays where it is
STEP_HEIGHT_LEGS = 0.05
MIN_SWING_SHARE = 0.4  # of a step's time
MADE_UP_COST = 0.6  # of a lift-off or a landing that neither side has, in steps' time by which a crossing is late


class FootTrack(NamedTuple):
    values: Floats  # (rows, columns)
    held: Bools
    spliced: Bools  # the rows that come from a segment


class Seam(NamedTuple):
    """In rows."""

    first: float  # the body's fade
    last: float
    earliest: int  # the foot may cross anywhere between these
    latest: int
    step: float  # how long a step takes
    late: bool  # a made-up step of this foot waits for the others'
    leg_length: float


class _Swing(NamedTuple):
    """The rows on either side of it. Where the two are one, the foot is held there and the swing is made up."""

    lift: int
    land: int


def crossed(old: FootTrack, new: FootTrack, seam: Seam, keep_old: bool, pinned: int = -1) -> tuple[FootTrack, int]:
    """The foot as `old` has it and then as `new` has it, and the first row that is wholly `new`'s.

    It crosses in a swing if it can. Where both stand in nearly one place it stays, on the old place or the new,
    though a plant that holds on the row `pinned` is never moved.
    """
    middle = int(np.clip(round((seam.first + seam.last) / 2), 0, len(old.held) - 1))
    if old.values[middle, TURN] @ new.values[middle, TURN] < 0:
        new = new._replace(values=np.hstack([new.values[:, PLACE], -new.values[:, TURN], new.values[:, PRINT.stop :]]))
    cost, leaving, arriving = _best_swings(old, new, seam, keep_old)
    for start, stop in runs(old.held & new.held).tolist():
        first, last = max(start, int(seam.first), seam.earliest), min(stop - 1, int(seam.last) + 1, seam.latest)
        if first <= last:
            gap = _gap(old.values[first], new.values[first], seam.leg_length)
            fixed = pinned >= 0 and old.held[pinned:first].all()
            if gap < (1e-3 if fixed else 1.0) and gap < cost:
                return _stayed(old, new, first, last, keep_old), last
    return _swung(old, new, leaving, arriving, seam.leg_length), arriving.land


def _gap(one: Floats, other: Floats, leg_length: float) -> float:
    """Under 1 for two footprints that may count as one."""
    twist = length(quat.to_rotation_vector(quat.multiply(one[TURN], quat.inverse(other[TURN]))))
    return float(max(length(one[PLACE] - other[PLACE]) / (SAME_PLACE_LEGS * leg_length), twist / SAME_TURN_RADIANS))


def _swings(held: Bools, seam: Seam) -> list[_Swing]:
    found = (runs(~held) - [1, 0]).clip(seam.earliest, seam.latest)
    return [_Swing(lift, land) for lift, land in found.tolist() if land - lift > 1]


def _best_swings(old: FootTrack, new: FootTrack, seam: Seam, entering: bool) -> tuple[float, _Swing, _Swing]:
    """The swing of `old` whose lift-off the foot takes, and the swing of `new` whose landing, with their cost."""
    step, middle = max(round(seam.step), 2), (seam.first + seam.last) / 2
    start = int(np.clip(round(middle) - step * (not seam.late), seam.earliest, max(seam.latest - step, seam.earliest)))
    end = min(start + step, seam.latest)
    leaving, arriving = _swings(old.held, seam), _swings(new.held, seam)
    # A segment stands frozen beyond its rows, so a swing that its end cuts off has no length of its own.
    edge = int(seam.first if entering else seam.last)
    if entering:
        arriving = [_Swing(max(lift, edge), land) for lift, land in arriving if land > edge]
    else:
        leaving = [_Swing(lift, min(land, edge)) for lift, land in leaving if lift < edge]
    lifts = [_Swing(row, row) for row in (start, *(swing.lift for swing in arriving)) if old.held[row]]
    lands = [_Swing(row, row) for row in (end, *(swing.land for swing in leaving)) if new.held[row]]
    best = np.inf, _Swing(start, start), _Swing(end, end)
    for one, other in product(leaving + lifts, arriving + lands):
        taken, own = other.land - one.lift, [swing.land - swing.lift for swing in (one, other)]
        if all(own) and (other.lift if entering else one.land) == edge:
            own[entering] = max(own[entering], taken)
        if taken >= max(MIN_SWING_SHARE * step, 2):
            unlike = max((abs(np.log(taken / rows)) for rows in own if rows), default=abs(np.log(taken / step)))
            away = abs((one.lift + other.land) / 2 - middle) / (2 * step)
            best = min(best, (2 * unlike + away + MADE_UP_COST * own.count(0) ** 2, one, other))
    return best


def _joined(old: FootTrack, new: FootTrack, row: int) -> FootTrack:
    return FootTrack(*(np.concatenate([one[:row], other[row:]]) for one, other in zip(old, new, strict=True)))  # type: ignore[arg-type]


def _swung(old: FootTrack, new: FootTrack, leaving: _Swing, arriving: _Swing, leg_length: float) -> FootTrack:
    """Both swings are stretched to the time between the lift-off and the landing, and one fades into the other."""
    track, rows = _joined(old, new, arriving.land), slice(leaving.lift + 1, arriving.land)
    share = np.linspace(0, 1, max(arriving.land - leaving.lift, 1) + 1)[1:-1]
    one, other = (
        interpolate_rows(side.values, swing.lift + share * (swing.land - swing.lift))
        for side, swing in ((old, leaving), (new, arriving))
    )
    weight = smoothstep(share)
    track.values[rows] = one + weight[:, None] * (other - one)
    made_up = (1 - weight) * (leaving.lift == leaving.land) + weight * (arriving.lift == arriving.land)
    track.values[rows, 2] += STEP_HEIGHT_LEGS * leg_length * made_up * np.sin(np.pi * share)
    track.held[rows] = False
    return track


def _stayed(old: FootTrack, new: FootTrack, first: int, last: int, keep_old: bool) -> FootTrack:
    gap = old.values[first, PRINT] - new.values[first, PRINT]
    old, new = (old, moved_plant(new, first, gap)) if keep_old else (moved_plant(old, first, -gap), new)
    track, rows = _joined(old, new, last), slice(first, last)
    weight = smoothstep(np.linspace(0, 1, last - first + 1)[:-1])
    track.values[rows] += weight[:, None] * (new.values[rows] - old.values[rows])
    return track


def moved_plant(track: FootTrack, row: int, offset: Floats) -> FootTrack:
    """The plant on that row with `offset` added to its footprint. The swings on both sides take it up."""
    plant = np.cumsum(~track.held)
    values = track.values.copy()
    values[:, PRINT] += eased_between((plant == plant[row])[track.held, None] * 1.0, track.held) * offset
    return track._replace(values=values)
