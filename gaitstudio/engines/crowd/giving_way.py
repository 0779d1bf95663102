"""Where a door or a stair is too narrow for two, one hangs back and the other goes ahead. Both keep their marks."""

from collections.abc import Sequence

import numpy as np

from gaitstudio.engines.crowd.movers import TICK_RATE, Mover
from gaitstudio.engines.crowd.neighbours import near_pairs
from gaitstudio.errors import Cancel, never_cancel
from gaitstudio.maths.arrays import Bools, Floats, dot, interpolate_rows, length, runs, smoothstep

MAX_SLOWING, MAX_HURRY = 0.95, 0.6  # by these shares of his speed, at most
EASE_PEAK = 1.5  # a smoothstep's steepest slope
DELAY_STEP_TICKS, MAX_DELAY_TICKS = 6, 12 * TICK_RATE
MIN_EASING_TICKS, EASING_SHARE = 3 * TICK_RATE, 4.0  # a delay builds up over this many times its length, if it can
SPARE_SHARE = 1.15  # of two radii, that they need between them to pass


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


def _stuck(one: Mover, other: Mover) -> Bools:
    """The ticks on which they meet where the set leaves no room to pass."""
    apart, wanted = one.position - other.position, SPARE_SHARE * (one.radius + other.radius)
    meets = (length(apart[:, :2]) < wanted) & (apart[:, 2] < other.height) & (-apart[:, 2] < one.height)
    if not meets.any():
        return meets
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
