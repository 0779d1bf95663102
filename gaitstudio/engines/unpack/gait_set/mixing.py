"""Which cycles play on each frame, by speed and direction.

Cycles of like speed and different directions are one family, and blend by direction. Only one family plays at a time,
because a lasting mixture of a walk and a run looks like neither.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaitstudio.engines.unpack.gait_set.members import Member
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Bools, Floats, Ints, length, smoothstep

SAME_DIRECTION_RADIANS = np.radians(25)
FAMILY_SPEED_RATIO = 1.7  # between the fastest and the slowest of a family
REPLACES_RADIANS = np.radians(80)  # a faster cycle takes over from those that travel within this of it
MAX_BLEND_RADIANS = np.radians(120)  # a cycle has no weight further than this from its own direction
RUNNING_FROUDE = 0.5  # speed squared over gravity times hip height, at which people and animals start to run
MIN_TAKEOVER_RATIO, MAX_TAKEOVER_RATIO = 1.15, 1.9  # of the slower cycle's speed
MIN_GAIT_STRIDES = 0.9  # a gait that would play for less is passed over
SAME_ORDER_STRIDES = 0.12  # footfalls that differ by less change in a step, and others in a stride


class Rule(NamedTuple):
    takeover: float | None = None
    forced_only: bool = False


def takeovers(members: Sequence[Member], rules: Sequence[Rule], hip_height: float, gravity: float) -> Floats:
    """The speed from which each cycle plays: 0 for the slowest in its direction, and infinite if it is only forced."""
    families, running, found = _families(members, rules), np.sqrt(RUNNING_FROUDE * gravity * hip_height), []
    for index, (member, rule) in enumerate(zip(members, rules, strict=True)):
        slower = [members[other].speed for other in np.flatnonzero(_replaced(members, families)[index]).tolist()]
        if rule.forced_only or not slower:
            found.append(np.inf if rule.forced_only else 0.0)
        elif rule.takeover is not None:
            found.append(rule.takeover)
        else:
            between = MIN_TAKEOVER_RATIO * max(slower) < running < member.speed / MIN_TAKEOVER_RATIO
            speed = running if between else np.sqrt(max(slower) * member.speed)
            found.append(min(speed, MAX_TAKEOVER_RATIO * max(slower)))
    return np.array(found)


def mix(
    members: Sequence[Member],
    rules: Sequence[Rule],
    starts: Floats,
    velocity: Floats,
    moving: Bools,
    forced: Ints,
    fps: float,
) -> Floats:
    """(frames, cycles) weights. `velocity` is in the root's axes, and `forced` is a cycle's index, or else -1."""
    families, directions = _families(members, rules), np.array([member.direction for member in members])
    offsets = quat.wrapped(np.arctan2(velocity[:, 1], velocity[:, 0])[:, None] - directions)
    allowed = length(velocity)[:, None] >= starts
    allowed &= ~(allowed @ _replaced(members, families))
    family = families[np.where(allowed, np.abs(offsets), np.inf).argmin(axis=1)]
    count = families.max() + 1
    choice = _without_brief(np.where(forced < 0, family, count + forced), members, families, moving, fps)

    def weights_of(chosen: int, rows: slice) -> Floats:
        if chosen >= count:
            return np.eye(len(members))[[chosen - count]]
        return _by_direction(offsets[rows], directions, families == chosen)

    edges = [0, *(np.flatnonzero(np.diff(choice)) + 1).tolist(), len(choice)]
    weights = np.empty((len(choice), len(members)))
    weights[:] = weights_of(choice[0], slice(None))
    for edge, end in zip(edges[1:-1], [*edges[2:]], strict=True):
        before, after = weights[edge], weights_of(choice[edge], slice(edge, edge + 1))[0]
        half = _change_seconds(members, before, after) * fps / 2
        rows = slice(max(int(edge - half), 0), min(int(end + 2 * fps * _longest(members)), len(choice)))
        share = smoothstep((np.arange(rows.start, rows.stop) - edge + half) / (2 * half))[:, None]
        weights[rows] += share * (weights_of(choice[edge], rows) - weights[rows])
    return weights


def _longest(members: Sequence[Member]) -> float:
    return max(member.seconds for member in members)


def _families(members: Sequence[Member], rules: Sequence[Rule]) -> Ints:
    """A number for each cycle, rising with speed; -1 for one that is only forced."""
    numbers, family = np.full(len(members), -1), list[Member]()
    for index in sorted(range(len(members)), key=lambda at: members[at].speed):
        if not rules[index].forced_only:
            member = members[index]
            apart = all(_angle(member, other) > SAME_DIRECTION_RADIANS for other in family)
            joins = bool(family) and apart and member.speed < FAMILY_SPEED_RATIO * family[0].speed
            family = [*family, member] if joins else [member]
            numbers[index] = numbers.max() + (not joins)
    return numbers


def _angle(one: Member, other: Member) -> float:
    return abs(float(quat.wrapped(np.array(one.direction - other.direction))))


def _replaced(members: Sequence[Member], families: Ints) -> Bools:
    """[i, j] says whether cycle i takes over from cycle j."""
    near = np.array([[_angle(one, other) < REPLACES_RADIANS for other in members] for one in members])
    return near & (families[:, None] > families) & (families >= 0)


def _by_direction(offsets: Floats, directions: Floats, family: Bools) -> Floats:
    """Each cycle's weight falls to nothing at its neighbours' directions, as in Johansen's gradient bands."""
    left = (directions[family] - directions[:, None]) % (2 * np.pi)
    left, right = (np.where(gaps > 1e-6, gaps, np.inf).min(axis=1) for gaps in (left, -left % (2 * np.pi)))
    weights = np.maximum(1 - np.abs(offsets) / np.minimum(np.where(offsets > 0, left, right), MAX_BLEND_RADIANS), 0)
    weights = (smoothstep(weights) + 1e-9 * np.exp(-4 * np.abs(offsets))) * family  # the nearest, where none reaches
    return weights / weights.sum(axis=1, keepdims=True)


def _without_brief(choice: Ints, members: Sequence[Member], families: Ints, moving: Bools, fps: float) -> Ints:
    """A gait that has no time for a stride goes to a neighbour, so that a sprint starts as a run."""
    choice, count = np.where(moving, choice, -1), families.max() + 1
    strides = [
        fps * _longest([members[at] for at in np.flatnonzero(families == number).tolist()]) for number in range(count)
    ]
    while True:
        edges = np.flatnonzero(np.diff(choice, prepend=-2, append=-2))
        kinds = [-1, *choice[edges[:-1]].tolist(), -1]
        brief = [
            (frames / strides[kind], at)
            for at, (kind, frames) in enumerate(zip(kinds[1:-1], np.diff(edges), strict=True))
            if 0 <= kind < count and frames < MIN_GAIT_STRIDES * strides[kind] and max(kinds[at], kinds[at + 2]) >= 0
            if not min(kinds[at], kinds[at + 2]) >= 0
            or not min(kinds[at : at + 3 : 2]) < kind < max(kinds[at : at + 3 : 2])
        ]
        if not brief:
            break
        at = min(brief)[1]
        choice[edges[at] : edges[at + 1]] = max(kinds[at], kinds[at + 2])
    known = np.flatnonzero(choice >= 0)
    if not len(known):
        return np.zeros(len(choice), dtype=int)
    return choice[known[np.round(np.interp(np.arange(len(choice)), known, np.arange(len(known)))).astype(int)]]


def _change_seconds(members: Sequence[Member], before: Floats, after: Floats) -> float:
    one, other = members[int(before.argmax())], members[int(after.argmax())]
    reordered = np.abs(one.middles - other.middles).max() > SAME_ORDER_STRIDES
    return (one.seconds + other.seconds) / 2 * (1.2 if reordered else 0.6)
