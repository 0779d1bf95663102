"""Where a door or a stair is too narrow for two, one hangs back and the other goes ahead. Both keep their marks.

Where they cannot make that time up, one stops and waits, and is later from there on.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gaitstudio.engines.crowd.movers import TICK_RATE, Mover
from gaitstudio.engines.crowd.neighbours import near_pairs
from gaitstudio.errors import Cancel, never_cancel
from gaitstudio.maths.arrays import TINY, Bools, Floats, dot, interpolate_rows, length, runs, smoothstep

MAX_SLOWING, MAX_HURRY = 0.95, 0.6  # by these shares of his speed, at most
EASE_PEAK = 1.5  # a smoothstep's steepest slope
DELAY_STEP_TICKS, MAX_DELAY_TICKS = 6, 12 * TICK_RATE
MIN_EASING_TICKS, EASING_SHARE = 3 * TICK_RATE, 4.0  # a delay builds up over this many times its length, if it can
SPARE_SHARE = 1.15  # of two radii, that they need between them to pass
BRAKING_TICKS = TICK_RATE // 2  # by which he stops short of the last safe place, and clear of a jump or a mark

_Clash = Callable[[Mover, Mover], Bools]


class Wait(NamedTuple):
    """In ticks."""

    length: int
    start: int
    mover: int


def delays(movers: Sequence[Mover], cancel: Cancel = never_cancel) -> Floats:
    """(movers, ticks): by how many ticks each is behind his own time."""
    late, now = np.zeros((len(movers), len(movers[0].pinned))), list(movers)
    if all(mover.room is None for mover in movers):
        return late
    radii = np.array([mover.radius for mover in movers])
    one, other, ticks = near_pairs(np.array([mover.position[:, :2] for mover in movers]), SPARE_SHARE * radii)
    order = np.argsort(ticks, kind="stable")
    for pair in dict.fromkeys(zip(one[order].tolist(), other[order].tolist(), strict=True)):
        cancel()
        for start, stop in runs(_stuck(*(now[each] for each in pair))).tolist():
            for number, delay in zip(pair, _least_delays(now[pair[0]], now[pair[1]], start, stop), strict=False):
                late[number] = delay + interpolate_rows(late[number], np.arange(len(delay)) - delay)
                now[number] = movers[number].delayed(late[number])
    return late


def shortest_wait(
    movers: Sequence[Mover], pair: tuple[int, int], tick: int, earliest: Sequence[float], queueing: bool
) -> Wait | None:
    """What lets two pass who clash on that tick for want of room. Each may be late from his `earliest` tick on.

    Those who are `queueing` have stops that hold them to their routes, so they must not meet even where there is room.
    """
    ticks = np.flatnonzero(_stuck(movers[pair[0]], movers[pair[1]]))
    ticks = ticks[np.abs(ticks - tick) < MIN_EASING_TICKS]  # hanging back may have moved the clash
    found, stuck, tick = [], len(ticks) > 0, int(ticks.min(initial=tick))
    in_line = queueing and movers[pair[0]].sides[0][tick] @ movers[pair[1]].sides[0][tick] > 0
    clash = _stuck if stuck and not in_line else _meets
    for own, other in (pair, pair[::-1]) if stuck or queueing else ():
        if (start := _waiting_tick(movers[own], movers[other], tick, earliest[own], clash)) is not None:
            found.append(Wait(_waiting_length(movers[own], movers[other], start, clash), start, own))
    return min((each for each in found if each.length), default=None)


def _waiting(mover: Mover, start: int, length: int) -> Mover:
    late = (np.arange(len(mover.pinned)) - start).clip(0, length)
    pinned = mover.pinned[np.arange(len(late)) - late] | ((late > 0) & (late < length))
    return mover.delayed(late * 1.0, pinned)


def _waiting_tick(mover: Mover, other: Mover, meeting: int, earliest: float, clash: _Clash) -> int | None:
    """The last before the meeting on which he is where the other can get by. He stays on at a stop just before it."""
    stands = np.append(length(np.diff(mover.position, axis=0)) < TINY, True)
    busy, count = mover.pinned & ~stands, len(stands)
    if earliest > meeting:
        return None
    for tick in range(meeting - BRAKING_TICKS, max(int(earliest), 0) - DELAY_STEP_TICKS, -DELAY_STEP_TICKS):
        tick = max(tick, int(earliest), 0)
        stop = np.flatnonzero(stands[: tick + 1]).max(initial=-count)
        tick = int(stop) if stop >= max(tick - 2 * BRAKING_TICKS, earliest) else tick
        places = (tick,) if stands[tick] else (tick, tick + BRAKING_TICKS)
        if not busy[places[0] : places[-1] + 1].any() and not any(
            clash(_waiting(mover, each, count), other)[tick:].any() for each in places
        ):
            return tick
    return None


def _waiting_length(mover: Mover, other: Mover, start: int, clash: _Clash) -> int:
    """Until they can pass wherever they meet; 0 if the other never gets out of his way."""
    gone = np.flatnonzero(np.diff(other.position, axis=0).any(axis=1)).max(initial=0) - start
    for ticks in range(DELAY_STEP_TICKS, gone + DELAY_STEP_TICKS + 1, DELAY_STEP_TICKS):
        if not clash(_waiting(mover, start, ticks), other)[start:].any():
            return ticks
    return 0


def _meets(one: Mover, other: Mover) -> Bools:
    apart, wanted = one.position - other.position, SPARE_SHARE * (one.radius + other.radius)
    return (length(apart[:, :2]) < wanted) & (apart[:, 2] < other.height) & (-apart[:, 2] < one.height)


def _stuck(one: Mover, other: Mover) -> Bools:
    """The ticks on which they meet where the set leaves no room to pass."""
    if not (meets := _meets(one, other)).any():
        return meets
    apart, wanted = one.position - other.position, SPARE_SHARE * (one.radius + other.radius)
    (left, own), (others_left, others) = one.sides, other.sides
    facing = np.where((dot(left, others_left) < 0)[:, None], others, others[:, ::-1])
    aside = dot(apart[:, :2], left)[:, None] * [1, -1]
    own, facing = (np.where(mover.pinned[:, None], 0.0, room) for mover, room in ((one, own), (other, facing)))
    return meets & ((own + facing + aside).max(axis=1) < wanted)


def _least_delays(one: Mover, other: Mover, start: int, stop: int) -> tuple[Floats, ...]:
    """One for each, or none if no delay helps."""
    middle, before = (start + stop) // 2, _stuck(one, other)
    if not before[start:stop].any():
        return ()
    spans = [_free_ticks(mover.pinned, middle) for mover in (one, other)]
    before[start:stop] = False
    for total in range(DELAY_STEP_TICKS, MAX_DELAY_TICKS, DELAY_STEP_TICKS):
        for signs in ((1, -1), (-1, 1)):
            most = [_most(span, sign) for span, sign in zip(spans, signs, strict=True)]
            if sum(most) >= total:
                shares = (sign * total * each / sum(most) for sign, each in zip(signs, most, strict=True))
                found = [_eased(len(before), middle, span, share) for span, share in zip(spans, shares, strict=True)]
                if not (_stuck(one.delayed(found[0]), other.delayed(found[1])) & ~before).any():
                    return tuple(found)
    return ()


def _free_ticks(pinned: Bools, tick: int) -> tuple[int, int]:
    """Back to the last pin, and on to the next."""
    behind, ahead = (int(np.append(side[:-1], True).argmax()) for side in (pinned[tick::-1], pinned[tick:]))
    return behind, ahead


def _most(span: tuple[int, int], sign: int) -> float:
    """The ticks that he can lose and make up again, or with a negative sign gain and give back."""
    return float((np.array((MAX_SLOWING, MAX_HURRY)[::sign]) * span).min()) / EASE_PEAK


def _eased(count: int, middle: int, span: tuple[int, int], delay: float) -> Floats:
    before, after = np.clip(max(EASING_SHARE * abs(delay), MIN_EASING_TICKS), 1, np.maximum(span, 1))
    ticks = np.arange(count) - middle
    return delay * smoothstep(1 + ticks / before) * smoothstep(1 - ticks / after)
