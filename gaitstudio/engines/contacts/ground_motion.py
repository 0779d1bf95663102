"""How the ground moves under a clip: not at all if the clip travels, like a belt if it stays in place."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from gaitstudio.maths.arrays import Bools, Floats, interpolate_columns, length

LOW = 0.03  # legs above a point's floor. Less misses a foot that sinks in; more takes in the swing
FLOOR_SHARE = 0.04  # of the frames lie below the floor, so that one stray frame does not set it
BLOCK_SECONDS = 4.0  # several strides, yet short enough to follow a treadmill that changes speed
SAME_SPEED = 0.35  # velocities within this share of the ground's speed are the ground's
LEAST_SPEED = 0.03  # legs per second; a slower ground is noise
STAIRS = 0.25  # the sine of the gentlest stairs
MOST_OF_THE_TIME = 0.4  # a climber's foot is down for 0.6 of it, and rolls for some of that
ON_THE_BELT = 0.15  # the least share of the low samples that move with it; a toe is low in its swing too
RUNNING = 4.0  # legs per second; a stance is then a few frames long
LEAST_INCLINE = 0.07  # rise over run; a flatter belt is the roll of the foot


def low_points(points: Floats, body: Floats, leg_length: float) -> Bools:
    """(frames, points): near that point's own floor, once the body's steady climb is taken out."""
    time = np.arange(len(body)) - (len(body) - 1) / 2
    climb = time * (time @ body[:, 2]) / max(time @ time, 1.0)
    # A body that only bobs has a slope too, by where the clip happens to begin.
    heights = points[..., 2] - (climb[:, None] if np.ptp(climb) > 4 * LOW * leg_length else 0.0)
    return heights < np.sort(heights, axis=0)[round(FLOOR_SHARE * (len(heights) - 1))] + LOW * leg_length


def blocks(count: int, fps: float) -> list[slice]:
    edges = np.linspace(0, count, max(1, int(count / fps / BLOCK_SECONDS)) + 1).astype(int)
    return [slice(start, stop) for start, stop in pairwise(edges)]


def ground_velocities(feet: Sequence[Floats], body: Floats, fps: float, leg_length: float) -> Floats:
    """(frames, 3), in metres per second."""
    points = np.concatenate(feet, axis=1)
    parts = blocks(len(body), fps)
    found = np.array([_steady_velocity(points[part], body[part], fps, leg_length) for part in parts])
    middles = np.array([(part.start + part.stop - 1) / 2 for part in parts])
    return interpolate_columns(np.arange(len(body)), middles, found)


def _median(rows: Floats) -> Floats:
    """Along the first axis, at a fraction of `np.median`'s cost on the few rows of a block."""
    ordered = np.sort(rows, axis=0)
    return (ordered[len(rows) // 2] + ordered[(len(rows) - 1) // 2]) / 2


def _settled(velocities: Floats, seed: Bools, ground: Floats) -> tuple[Floats, Bools]:
    """The seed is only part of a stance, so go from its velocity to that of all which move like it."""
    for _ in range(3):
        alike = length(velocities - ground) <= SAME_SPEED * length(ground)
        if not (alike & seed).any():
            break
        ground = _median(velocities[alike])
    return ground, alike


def _steady_velocity(points: Floats, body: Floats, fps: float, leg_length: float) -> Floats:
    step = min(max(1, round(fps / 30)), len(body) - 1)
    velocities = (points[step:] - points[:-step]) * (fps / step)
    low = low_points(points, body, leg_length)
    on_floor = low[step:] & low[:-step]
    if on_floor.sum() < 2:
        on_floor = low[step:] | low[:-step]
    ground, alike = _settled(velocities, on_floor, _median(velocities[on_floor]))
    if not (alike & on_floor).any():
        # A runner has so few samples on the floor that their median may fall between the landing and the stance.
        few = velocities[on_floor]
        if length(faster := few[np.argsort(length(few))[len(few) // 2]]) > RUNNING * leg_length:
            ground, alike = _settled(velocities, on_floor, faster)
    # On stairs climbed in place a foot is lowest as it leaves, but it sinks with them for most of the time.
    if (usual := _median(velocities.reshape(-1, 3)))[2] < -STAIRS * length(usual):
        usual, with_usual = _settled(velocities, np.ones_like(on_floor), usual)
        if with_usual.mean() > max(MOST_OF_THE_TIME, alike.mean()):
            ground, alike, on_floor = usual, with_usual, with_usual
    speed, travel = float(length(ground)), float(length(_median(body[step:] - body[:-step]))) * fps / step
    # A belt carries the feet; one foot that slides while another stands, or feet that go every way, are no belt.
    resting = on_floor & (length(velocities) <= SAME_SPEED * speed)
    moving, standing = alike.any(axis=1).mean(), resting.any(axis=1).mean()
    # Feet that drag through their swing, as a spider's do, are seldom on the belt when low; but one of them mostly is.
    carried = moving > standing if alike[on_floor].mean() >= ON_THE_BELT else moving > max(0.5, 2 * standing)
    if speed < max(LEAST_SPEED * leg_length, travel) or not carried:
        return np.zeros(3)
    # On an incline every planted foot sinks at one rate. On the level some sink and some rise as they roll.
    scatter = _median(np.abs(velocities[alike, 2] - ground[2]))
    return ground if abs(ground[2]) > max(LEAST_INCLINE * speed, 2 * scatter) else ground * [1, 1, 0]
