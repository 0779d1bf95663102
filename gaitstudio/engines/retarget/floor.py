"""Finds the floor under a source. A capture's floor tilts, drifts and dips, and its hips may be pinned."""

from typing import NamedTuple

import numpy as np

from gaitstudio.engines.retarget.neutral import Neutral
from gaitstudio.maths.arrays import Bools, Floats, runs, smoothstep
from gaitstudio.maths.batches import span_medians
from gaitstudio.maths.signals import smoothed

UNEVEN_FLOOR_LEGS = 0.08  # plants within this of each other are on one floor, which a capture tilts or dents
MIN_STEP_LEGS = 0.14  # and those this far above it are on a step
MAX_DRIFT_LEGS = 0.2  # of a floor; plants that differ by more are on a slope
MAX_DIP_LEGS = 0.5  # a character who goes deeper has climbed down
FLOOR_SECONDS = 0.3  # over which the floor is smoothed
MAX_FLIGHT_SECONDS = 0.3  # of a running stride
PINNED_SHARE = 0.25  # of the feet's rise: hips that move less are pinned
MIN_STANDING_LEGS = 0.7  # hips that are never this high above the feet sit or lie on something
MAX_FLAT_LEGS = 0.06  # between the lowest and the highest point of a sole that is flat


class Floor(NamedTuple):
    height: Floats  # (frames,) in the source's world
    clearances: Floats  # (frames, legs): of each sole above it
    standing: Bools  # (frames, legs): planted, or else bearing the body where the capture lets it hover


def find_floor(source: Neutral, soles: list[Floats], hips: Floats, planted: Bools, fps: float) -> Floor:
    """`soles` holds each foot's (frames, points) heights, and `hips` is (frames,)."""
    size, frames = source.rig.leg_length, np.arange(len(planted))
    lows = np.column_stack([points.min(axis=1) for points in soles])
    lowest, down = lows.min(axis=1), planted.sum(axis=1) > 0
    if not down.any():
        height = np.full(len(frames), _floor_without_plants(source, float(lowest.min())))
        return Floor(height, lows - height[:, None], planted)
    astray = _pinned(source, soles, hips, down, fps) | _dips(source, lows, planted)
    level = _level_beside(lowest, down & ~astray)
    error = np.interp(frames, frames[astray | down], np.where(astray, lowest - level, 0)[astray | down])
    standing = planted | (astray & ~down)[:, None] & (lows == lowest[:, None])
    lows, down = lows - error[:, None], standing.sum(axis=1) > 0

    levels, steps = np.zeros_like(lows), np.zeros_like(lows)
    for foot, held in enumerate(standing.T):
        plants = runs(held)
        levels[held, foot] = np.repeat(span_medians(lows[:, foot], plants), plants[:, 1] - plants[:, 0])
    steps[standing] = size * _step_heights(levels[standing] / size, _stated_floors(source) / size)
    deepest = float(lows.max(axis=1).min())  # that all the feet go at once
    if deepest < levels[standing].min() - MAX_DIP_LEGS * size:  # it falls from a ledge, and the clip ends in the air
        steps[standing] = levels[standing] - _floor_without_plants(source, float(lows.min()))
    elif deepest > (levels - steps)[standing].min() - MIN_STEP_LEGS * size:  # one foot that sinks in takes no step down
        steps = np.maximum(steps, 0)
    under = ((levels - steps) * standing).sum(axis=1)[down] / standing.sum(axis=1)[down]
    height = smoothed(np.interp(frames, frames[down], under), FLOOR_SECONDS * fps)
    clearances = lows - height[:, None]
    for clearance, step, held in zip(clearances.T, steps.T, standing.T, strict=True):
        if held.any():
            clearance -= np.interp(frames, frames[held], (clearance - step)[held])
    return Floor(height + error, np.maximum(clearances, min(steps.min(), 0)), standing)


def _stated_floors(source: Neutral) -> Floats:
    """The world's floor and the rest pose's. A BVH whose root has no offset rests a leg's length under its clips."""
    return np.array([0.0, source.floor])


def _floor_without_plants(source: Neutral, lowest: float) -> float:
    floors = _stated_floors(source)
    return min(lowest, max(floors[floors < lowest + MAX_DIP_LEGS * source.rig.leg_length].tolist(), default=lowest))


def _level_beside(lowest: Floats, sound: Bools) -> Floats:
    """The lowest sole's height, carried across from the frames on which it can be trusted."""
    frames = np.arange(len(lowest))
    return np.interp(frames, frames[sound], lowest[sound]) if sound.any() else np.full(len(lowest), lowest.min())


def _pinned(source: Neutral, soles: list[Floats], hips: Floats, down: Bools, fps: float) -> Bools:
    """The frames on which the lowest foot is on the floor at any height, because the hips are held at one."""
    size, lowest = source.rig.leg_length, np.min([points.min(axis=1) for points in soles], axis=0)
    rise = lowest - lowest.min()
    pinned = np.ptp(hips) < PINNED_SHARE * rise.max() and (hips - lowest).max() > MIN_STANDING_LEGS * size
    if pinned and source.rig.skin is not None:  # a game's jump leaves its height to the engine, and points its toes
        tilts = np.min([np.ptp(points, axis=1) for points in soles], axis=0)
        pinned = np.median(tilts[rise > rise.max() / 2]) < MAX_FLAT_LEGS * size
    frames = np.full(len(down), pinned)
    for start, stop in runs(~down):
        if start > 0 and stop < len(down) and stop - start <= MAX_FLIGHT_SECONDS * fps:
            frames[start:stop] &= lowest[start:stop].max() <= max(
                lowest[start - 1], lowest[stop]
            )  # else it is a flight
    return frames


def _dips(source: Neutral, lows: Floats, planted: Bools) -> Bools:
    """The frames on which the whole body has sunk under its usual floor. On a real step, one foot is left behind."""
    size, down = source.rig.leg_length, planted.sum(axis=1) > 0
    lowest, dips = lows.min(axis=1) / size, np.zeros(len(lows), bool)
    depth = np.median(lowest[down]) - lowest
    apart = (np.where(planted, lows, -np.inf).max(axis=1) / size - lowest > UNEVEN_FLOOR_LEGS) & down
    on_it = down & (depth < UNEVEN_FLOOR_LEGS / 4)
    is_level = np.mean(np.abs(depth[down]) < UNEVEN_FLOOR_LEGS / 2) > 0.5
    stated = np.abs(lowest[:, None] - _stated_floors(source) / size).min(axis=1) < UNEVEN_FLOOR_LEGS / 2
    for start, stop in runs(~on_it):
        own, deepest = slice(start, stop), start + int(depth[start:stop].argmax())
        if UNEVEN_FLOOR_LEGS < depth[deepest] < MAX_DIP_LEGS and not apart[max(start - 1, 0) : stop + 1].any():
            returns = start > 0 and stop < len(lows)
            dips[own] = (returns or is_level) and not (stated[deepest] and down[deepest])
    return dips & (depth > 0)


def _step_heights(levels: Floats, stated: Floats) -> Floats:
    """How much of each plant's height, in legs, is a real step. A capture's floor tilts and drifts, but has no edges.

    Heights count from the lowest plants, or from a floor that the file states if the character stands on that.
    """
    if np.ptp(levels) < MAX_DRIFT_LEGS and np.diff(np.sort(levels)).max(initial=0) < UNEVEN_FLOOR_LEGS:
        return np.zeros_like(levels)
    on_floor = np.abs(levels[:, None] - stated).min(axis=1) < UNEVEN_FLOOR_LEGS / 2
    base = levels[on_floor].min() if on_floor.any() else levels.min()
    above = levels - np.median(levels[np.abs(levels - base) < UNEVEN_FLOOR_LEGS])
    return above * smoothstep((np.abs(above) - UNEVEN_FLOOR_LEGS) / (MIN_STEP_LEGS - UNEVEN_FLOOR_LEGS))
