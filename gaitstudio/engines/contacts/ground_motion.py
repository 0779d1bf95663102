"""How the ground moves under a clip: not at all if the clip travels, like a belt if it stays in place."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from gaitstudio.maths.arrays import UP, Bools, Floats, interpolate_columns, length
from gaitstudio.maths.batches import median
from gaitstudio.rig.ground_velocity import carried, ground_velocity, speed_shares

LOW_LEGS = 0.03  # above a point's floor. Less misses a foot that sinks in; more takes in the swing
FLOOR_SHARE = 0.04  # of the frames lie below the floor, so that one stray frame does not set it
BLOCK_SECONDS = 4.0  # several strides, yet short enough to follow a treadmill that changes speed
SAME_SPEED_SHARE = 0.35  # velocities within this share of the ground's speed are the ground's
MIN_SPEED_LEGS = 0.03  #  per second; a slower ground is noise
MIN_STAIRS_SINE = 0.25  # the sine of the gentlest stairs
MIN_STAIRS_SHARE = 0.4  # a climber's foot is down for 0.6 of it, and rolls for some of that
MIN_BELT_SHARE = 0.15  # the least share of the low samples that move with it; a toe is low in its swing too
MIN_INCLINE = 0.07  # rise over run; a flatter belt is the roll of the foot
MIN_STRIDE_LEGS = 0.2  # that every foot covers, in a walk whose feet drag
MIN_ONE_WAY_SHARE = 0.7  # of its level movement goes with the belt, and some foot does for this share of the time


def low_points(points: Floats, body: Floats, leg_length: float) -> Bools:
    """(frames, points): near that point's own floor, once the body's steady climb is taken out."""
    time = np.arange(len(body)) - (len(body) - 1) / 2
    climb = time * (time @ body[:, 2]) / max(time @ time, 1.0)
    # A body that only bobs has a slope too, by where the clip happens to begin.
    heights = points[..., 2] - (climb[:, None] if np.ptp(climb) > 4 * LOW_LEGS * leg_length else 0.0)
    return heights < np.sort(heights, axis=0)[round(FLOOR_SHARE * (len(heights) - 1))] + LOW_LEGS * leg_length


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


def _commonest(velocities: Floats, chosen: Bools) -> tuple[Floats, Bools]:
    """The chosen sample nearest to their median, and all samples that move like it.

    The median itself may fall between a runner's landing and his stance, and be like neither.
    """
    samples = velocities[chosen]
    usual = samples[length(samples - median(samples)).argmin()]
    return usual, length(velocities - usual) <= SAME_SPEED_SHARE * length(usual)


def _steady_velocity(points: Floats, body: Floats, fps: float, leg_length: float) -> Floats:
    """Zero unless the feet stand on a belt."""
    step = min(max(1, round(fps / 30)), len(body) - 1)
    velocities = (points[step:] - points[:-step]) * (fps / step)
    low = low_points(points, body, leg_length)
    on_floor = low[step:] & low[:-step]
    if on_floor.sum() < 2:  # a runner's stance may last one frame
        on_floor = low[step:] | low[:-step]
    usual, alike = _commonest(velocities, on_floor)
    # On stairs climbed in place a foot is lowest as it leaves, but it sinks with them for most of the time.
    sinking, with_it = _commonest(velocities, np.ones_like(on_floor))
    if sinking[2] < -MIN_STAIRS_SINE * length(sinking) and with_it.mean() > max(MIN_STAIRS_SHARE, alike.mean()):
        usual, alike, on_floor = sinking, with_it, with_it
    speed, travel = float(length(usual)), float(length(median(body[step:] - body[:-step]))) * fps / step
    # A belt carries the feet; one foot that slides while another stands, or feet that go every way, are no belt.
    resting = on_floor & (length(velocities) <= SAME_SPEED_SHARE * speed)
    moving, standing = alike.any(axis=1).mean(), resting.any(axis=1).mean()
    # Feet that drag through their swing, as a spider's do, are seldom on the belt when low; but one of them mostly is.
    is_belt = moving > standing if alike[on_floor].mean() >= MIN_BELT_SHARE else moving > max(0.5, 2 * standing)
    if speed < max(MIN_SPEED_LEGS * leg_length, travel) or not is_belt:
        return _belt_under_dragging_feet(points, velocities, travel, leg_length)
    ground = ground_velocity(carried(velocities[on_floor]))[0] * [1, 1, 0]
    # On an incline every planted foot sinks at one rate. On the level some sink and some rise as they roll.
    sink = np.median(velocities[alike, 2])
    scatter = np.median(np.abs(velocities[alike, 2] - sink))
    return ground + UP * sink if abs(sink) > max(MIN_INCLINE * speed, 2 * scatter) else ground


def _belt_under_dragging_feet(points: Floats, velocities: Floats, travel: float, leg_length: float) -> Floats:
    """Zero, unless the feet keep level going one way only. Where swings go through the floor, lowest is not planted."""
    speeds = length(velocities[..., :2])
    level = (np.abs(velocities[..., 2]) < MIN_INCLINE * speeds) & (speeds > MIN_SPEED_LEGS * leg_length)
    often = level.any(axis=1).mean() > MIN_ONE_WAY_SHARE
    if not often or length(np.ptp(points[..., :2], axis=0)).min() < MIN_STRIDE_LEGS * leg_length:
        return np.zeros(3)
    ground = ground_velocity(carried(velocities[level]))[0] * [1, 1, 0]
    going = level & (speed_shares(velocities, ground) > 0)
    one_way = min(going.sum() / level.sum(), going.any(axis=1).mean()) > MIN_ONE_WAY_SHARE
    return ground if one_way and travel < SAME_SPEED_SHARE * length(ground) else np.zeros(3)
