"""The `auto` method: a foot bears weight while its heel or toe keeps still on the ground, however that moves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitstudio.engines.contacts.airborne import without_airborne
from gaitstudio.engines.contacts.ground_motion import blocks, ground_velocities, low_points
from gaitstudio.engines.contacts.masks import hysteresis, without_flicker, without_short
from gaitstudio.engines.contacts.push_off import push_off
from gaitstudio.maths.arrays import Bools, Floats, dot, interpolate_columns, length, runs, unit
from gaitstudio.maths.batches import over_spans

STILL_SPEED_LEGS = 0.4  #  per second: a heel or toe slower than this has planted, under a body at rest
BODY_SHARE = 0.3  # of the body's speed, added to that: a faster gait lands harder and rolls faster
LIFT_FACTOR = 1.5  # a planted foot lifts only at this many times the speed at which it plants
LIFT_HEIGHT_LEGS = 0.05  # a foot this far above where it stood has lifted, however slowly
MIN_GAP_SECONDS = 0.07  # seconds; no step is quicker
MIN_CONTACT_SECONDS = 0.05  # seconds; a sprinter's lasts 0.08
SPEED_SECONDS = 1 / 30  # speeds are taken over this time at any frame rate, so that noise weighs the same
MAX_SPEED_RATIO = 4.0  # a frame's speed is at most this many times that on its slower side
BACKWARDS_COSINE = -0.7  # the cosine between a foot's way and the body's
PASSING_SHARE = 0.15  # of the belt's speed
PACE_SECONDS = 0.5  # the body's speed is taken over about one step
SAME_POSE_LEGS = 0.02
MAX_FRAME_MOVE_LEGS = 0.3  # that feet may move in a frame; more is a cut
SLIDE_FACTOR = 6.0  # times the still speed: how fast a foot keyed by eye may slide under a body that stays
SLIDING_SHARE = 0.25  # a foot whose usual speed on the floor is over this share of the limit was keyed by eye
MAX_SKATE_LEGS, MIN_KEPT_SHARE = 0.1, 0.7  # that such a foot may stray from its place, and of its contact even so
SKATING_SHARE = 0.6  # of the belt's speed. A foot that slides less only disagrees with the others on that


@dataclass(frozen=True, eq=False)
class Detection:
    """Arrays are (frames, feet) unless they say otherwise. Speeds are relative to the ground."""

    planted: Bools
    pushing: Bools  # no longer still, but bearing weight on the toes
    ground_velocity: Floats  # (3,): zero for a clip that travels; for one in place, minus the character's velocity
    heel: Bools  # planted, and the foot's first point is down
    toe: Bools  # planted, and one of its other points is down
    speed: Floats  # of the slowest point
    speed_limit: Floats  # the foot plants below this
    height: Floats  # of the lowest point, over the ground that the nearest contacts stand on
    ground: Floats  # the height in the world of that ground, as the foot's lowest point finds it
    ground_shift: Floats  # (frames, 3): how far the ground has moved since the first frame
    still_speed: float  # the two limits in force, in metres
    lift_height: float


def detect(
    feet: Sequence[Floats],
    fps: float,
    leg_length: float,
    *,
    loop: bool = False,
    body: Floats | None = None,
    still_speed: float | None = None,
    lift_height: float | None = None,
) -> Detection:
    """When each foot is down. A foot is (frames, points, 3) world positions: the ankle, then any toes.

    `body` is (frames, 3); without it the mean of the feet stands in. With `loop`, contacts carry across the seam,
    whether or not the last frame repeats the first. The two limits default to values scaled to the leg.
    """
    count, has_hips = len(feet[0]), body is not None
    body = np.mean([points[:, 0] for points in feet], axis=0) if body is None else body
    first = 0
    if count == 1:
        feet, body = [np.repeat(points, 2, axis=0) for points in feet], np.repeat(body, 2, axis=0)
    elif loop and count > 2:
        feet, body, first = _repeated(feet, body)

    velocities = ground_velocities(feet, body, fps, leg_length)
    shift = np.cumsum(velocities, axis=0) / fps
    lows = [
        np.concatenate([low_points(points[part], body[part], leg_length) for part in blocks(len(body), fps)])
        for points in feet
    ]
    passing = [_passing(points, velocities, fps) for points in feet]
    feet = [points - shift[:, None] for points in feet]
    heading = _body_velocity(body - shift, fps)
    pace = length(heading)
    gets_somewhere = length(np.ptp(body - shift, axis=0)) > leg_length
    if still_speed is None:  # in slow motion even a swing is slow, so a walk is held to its own pace
        still_speed = min(STILL_SPEED_LEGS * leg_length, float(np.percentile(pace, 90)) if gets_somewhere else np.inf)
    lift_height = LIFT_HEIGHT_LEGS * leg_length if lift_height is None else lift_height

    speeds = [point_speeds(points, fps) for points in feet]
    limit = still_speed + BODY_SHARE * pace
    # Where the body goes nowhere there is nothing to fall behind, as in a turn whose root motion was taken out.
    sliding = pace if gets_somewhere or velocities.any() else np.full(len(pace), SLIDE_FACTOR * still_speed)
    limits = [_limits_for(speed, low, limit, sliding) for speed, low in zip(speeds, lows, strict=True)]
    skids = [_skidding(points, low, heading, still_speed) for points, low in zip(feet, lows, strict=True)]
    slow = [_slow(*each, fps) for each in zip(speeds, limits, skids, strict=True)]
    trimmed = [
        _until_lifted(_until_skated(mask & ~ahead, points, velocities / fps, leg_length), points, lift_height, fps)
        for mask, ahead, points in zip(slow, passing, feet, strict=True)
    ]
    planted = without_airborne(np.stack(trimmed, axis=1), feet, fps, leg_length)
    pushes = np.zeros_like(planted)
    if has_hips:
        planted, pushes = push_off(planted, feet, body - shift, fps, leg_length, max(1, round(fps * SPEED_SECONDS)))

    columns: list[tuple[Floats | Bools, ...]] = []
    for mask, points, speed, own in zip(planted.T, feet, speeds, limits, strict=True):
        floors = _floors(mask, points)
        heights = points[..., 2] - floors
        heel, toe = _heel_and_toe(mask, heights, lift_height, fps)
        ground = floors.min(axis=1) + shift[:, 2]
        columns.append((heel, toe, speed.min(axis=1), own.max(axis=1), heights.min(axis=1), ground))
    shown = slice(first, first + count)
    heel, toe, speed, limit, height, ground = (np.stack(part, axis=1)[shown] for part in zip(*columns, strict=True))
    belt, shift = np.median(velocities, axis=0), shift[shown] - shift[first]
    return Detection(
        planted[shown], pushes[shown], belt, heel, toe, speed, limit, height, ground, shift, still_speed, lift_height
    )


def point_speeds(points: Floats, fps: float) -> Floats:
    """(frames, points): the mean of the speeds before and after each frame, but zero from a dead stop on."""
    step = min(max(1, round(fps * SPEED_SECONDS)), max(1, len(points) // 2))
    between = length(points[step:] - points[:-step]) * (fps / step)
    if not len(between):
        return np.zeros(points.shape[:2])
    before, after = np.concatenate([between[:step], between]), np.concatenate([between, between[-step:]])
    return np.minimum((before + after) / 2, MAX_SPEED_RATIO * np.minimum(before, after))


def is_loop(feet: Sequence[Floats], leg_length: float) -> bool:
    """Whether the feet end as they began, or a frame or two short of it."""
    points = np.concatenate(feet, axis=1)
    if len(points) < 4:
        return False
    first, second, before_last, last = (pose - pose.mean(axis=0) for pose in points[[0, 1, -2, -1]])
    step = max(length(second - first).mean(), length(last - before_last).mean())
    gap, same_way = length(last - first).mean(), np.vdot(second - first, last - before_last) >= 0
    return bool(
        gap < SAME_POSE_LEGS * leg_length or (same_way and gap < min(2 * step, MAX_FRAME_MOVE_LEGS * leg_length))
    )


def _repeated(feet: Sequence[Floats], body: Floats) -> tuple[list[Floats], Floats, int]:
    """Three turns of a loop, each going on from where the last ended, and the frame on which the second begins."""
    points = np.concatenate(feet, axis=1)
    middle = points.mean(axis=1)
    pose = points - middle[:, None]
    seam, usual = length(pose[-1] - pose[0]).mean(), length(pose[[1, -1]] - pose[[0, -2]]).mean()
    closed = seam <= usual / 2 + 1e-4 * np.abs(pose).max()
    period = len(body) - int(closed)
    # The feet say how far a closed loop goes: its body may end elsewhere, as when it crouches over feet that stand.
    travel = middle[-1] - middle[0] if closed else (body[-1] - body[0]) * period / (period - 1)

    def thrice(track: Floats) -> Floats:
        return np.concatenate([track[:period] - travel, track[:period], track + travel])

    return [thrice(foot) for foot in feet], thrice(body), period


def _body_velocity(body: Floats, fps: float) -> Floats:
    index, reach = np.arange(len(body)), max(1, round(PACE_SECONDS * fps / 2))
    before, after = np.maximum(index - reach, 0), np.minimum(index + reach, len(body) - 1)
    return (body[after] - body[before]) * (fps / np.maximum(after - before, 1))[:, None]


def _limits_for(speed: Floats, low: Bools, limit: Floats, sliding: Floats) -> Floats:
    """(frames, points). Where a foot habitually slides on the floor, being low and falling behind the body will do."""
    limits = np.repeat(limit[:, None], speed.shape[1], axis=1)
    slowest = speed.min(axis=1)
    trailing = low.any(axis=1) & (slowest < sliding)
    if trailing.any() and np.median(slowest[trailing] / limit[trailing]) < SLIDING_SHARE:
        return limits
    return np.where(low, np.maximum(limits, sliding[:, None]), limits)


def _skidding(points: Floats, low: Bools, heading: Floats, still_speed: float) -> Bools:
    """On the floor and going backwards over it. That is a keyed foot outrunning the ground: no step begins so."""
    backwards = dot(unit(np.gradient(points, axis=0)), unit(heading)[:, None]) < BACKWARDS_COSINE
    return (low & backwards).any(axis=1) & (length(heading) > still_speed)


def _passing(points: Floats, belt: Floats, fps: float) -> Bools:
    """Where the whole foot goes against the belt. That is a swing, however slow and low."""
    against = -dot(np.gradient(points, axis=0) * fps, belt[:, None])
    return against.min(axis=1) > PASSING_SHARE * dot(belt, belt)


def _slow(speed: Floats, limits: Floats, skidding: Bools, fps: float) -> Bools:
    lift = np.maximum(limits, LIFT_FACTOR * limits.min(axis=1, keepdims=True))
    mask = hysteresis((speed < limits).any(axis=1) | skidding, (speed >= lift).all(axis=1) & ~skidding)
    return without_flicker(mask, MIN_GAP_SECONDS * fps, 0)


def _until_skated(mask: Bools, points: Floats, belt: Floats, leg_length: float) -> Bools:
    """Cuts the ends of a contact that skate along the belt, far from where the foot stands. `belt` is per frame.

    A foot that is eased in and out by eye lingers on the floor there. Held for that long, it would be out of reach.
    """
    if not belt.any():
        return mask
    along = dot(np.gradient(points, axis=0), unit(belt)[:, None])
    moves, kept = np.clip(0, along.min(axis=1), along.max(axis=1)), mask.copy()
    slid, grips = (np.cumsum(moves) - moves / 2) / leg_length, np.abs(moves) < SKATING_SHARE * length(belt)
    for start, stop in runs(mask).tolist():
        if np.ptp(slid[start:stop]) > MAX_SKATE_LEGS:
            away = np.abs(slid[start:stop] - np.median(slid[start:stop]))
            most = max(MAX_SKATE_LEGS, np.quantile(away, MIN_KEPT_SHARE))
            near = start + np.flatnonzero(grips[start:stop] | (away <= most))
            kept[start : near[0]] = kept[near[-1] + 1 : stop] = False
    return kept


def _until_lifted(mask: Bools, points: Floats, lift_height: float, fps: float) -> Bools:
    """Cuts from each contact the frames on which the whole foot is above where it stands."""
    kept, spans, heights = mask.copy(), runs(mask), points[..., 2]
    standing = np.repeat(over_spans(np.minimum, heights, spans), spans[:, 1] - spans[:, 0], axis=0)
    kept[mask] = (heights[mask] - standing).min(axis=1) < lift_height
    return without_flicker(kept, MIN_GAP_SECONDS * fps, MIN_CONTACT_SECONDS * fps)


def _floors(mask: Bools, points: Floats) -> Floats:
    """(frames, points): each point's lowest height in each contact, joined by straight lines."""
    spans, heights = runs(mask), points[..., 2]
    if not len(spans):
        return np.broadcast_to(heights.min(axis=0), heights.shape)
    lowest = np.repeat(over_spans(np.minimum, heights, spans), 2, axis=0)
    ends = (spans - [0, 1]).ravel()
    return interpolate_columns(np.arange(len(mask)), ends, lowest)


def _heel_and_toe(mask: Bools, heights: Floats, lift_height: float, fps: float) -> tuple[Bools, Bools]:
    """Within a contact, an end of the foot is down while it is about as low as the lowest point."""
    down = mask[:, None] & (heights < heights.min(axis=1, keepdims=True) + lift_height / 2)
    heel, toe = down[:, 0], down[:, min(1, down.shape[1] - 1) :].any(axis=1)
    return mask & ~without_short(~heel, MIN_GAP_SECONDS * fps), mask & ~without_short(~toe, MIN_GAP_SECONDS * fps)
