"""Plans the root and the footprints of starts, stops, pivots and turns on the spot."""

from collections.abc import Iterable
from dataclasses import replace
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from gaitstudio.engines.game_set.figure import Build, Figure
from gaitstudio.engines.game_set.poses import Loop, Poses, Take
from gaitstudio.engines.game_set.steps import Course, Plant, stepped
from gaitstudio.maths.arrays import Floats, Ints, interpolate_rows, length, running_total, smoothstep, turned, unit
from gaitstudio.maths.signals import smoothed
from gaitstudio.rig.footing import flat_foot
from gaitstudio.rig.posing import Posing

START_GRAVITIES, STOP_GRAVITIES, PIVOT_GRAVITIES = 0.42, 0.48, 0.65  # the mean acceleration of a runner
# A walker is up to speed on the second step, and a cartoon that outruns gravity needs no more steps than a sprinter.
RAMP_STRIDES, PIVOT_RAMP_STRIDES = (0.75, 2.5), (0.5, 1.5)
BRISK_WALK_SECONDS, BRISK_RUN_SECONDS = 1.0, 0.6  # of a stride while the speed changes
MAX_HURRY = 0.35  # a swing that is hurried by more jolts the ankle
MAX_PACE = 0.999  # of a step that is not exactly the cycle's own
SETTLED_SHARE = 0.75  # of a ramp. From here the speed is within 5% of the cycle's, and the steps are its own
IN_SWING_SHARE = 0.6  # and from here the arms and the trunk have the cycle's full swing
READY_SECONDS = 0.2  # to shift the weight before the first foot lifts
SETTLE_SECONDS = 0.25  # after a stop, for the trunk to come upright
SLOW_DUTY = 0.62  # the share of a stride for which a foot stays down when there is time: a run begins as a walk
TRAIL_SHARE = 0.8  # of the cycle's: the hips lean away from that foot too, and its knee would snap straight
MIN_TRAIL_LEGS = 0.12  # a standing foot may be left this far behind, however far back the idle has it
STAGGER_LEGS = 0.1  # an idle with one foot this far behind sets off with that one
PIVOT_TURN_STRIDES, PIVOT_TURN_SHARE = 1.5, 0.9  # to turn about; the share of the braking time that this may overlap
PIVOT_WEIGHT = 0.35  # of the cycle's swing that is left at the turning point
# How far through its stance a foot points as the body does. The inner foot opens a turn, and the outer one follows.
INNER_SHARE, OUTER_SHARE = 0.8, 0.3
MAX_STEP_RADIANS, MAX_TURN_STEP_LEGS = np.pi / 2, 0.55  # of one step on the spot
TURN_SECONDS, TURN_STRIDE_SECONDS = 2.0, (0.36, 0.95)  # a creature that needs many strides takes them quicker
NEIGHBOUR_SHARE, MIN_STEP_RADIANS, MIN_STRIDE_FRAMES = 0.6, np.radians(15), 8
TURN_WEIGHT, TURN_EASE_SECONDS = 0.15, 0.22


class _Stance(NamedTuple):
    """One of a leg's stances, as the loop repeats. Its times are phases."""

    land: int
    lift: int
    before: float  # from the middle of the previous stance to its own,
    after: float  # and on to that of the next

    @property
    def middle(self) -> float:
        return (self.land + self.lift) / 2


def _stances(loop: Loop, leg: int, first: float, last: float) -> list[_Stance]:
    """Those whose middles lie between two phases."""
    repeats = np.arange(first // loop.period - 2, last // loop.period + 3, dtype=int) * loop.period
    spans = (loop.stances[leg] + repeats[:, None, None]).reshape(-1, 2)
    gaps = np.diff(spans.mean(axis=1)).tolist()
    found = (_Stance(*span, *gaps[at : at + 2]) for at, span in enumerate(spans[1:-1].tolist()))
    return [stance for stance in found if first <= stance.middle <= last]


def _plant(loop: Loop, leg: int, stance: _Stance, course: Course, turn_share: float, steady: int | None) -> Plant:
    """A stance on a course. With `steady` it is the cycle's own, on the line that the root follows at that row."""
    home = loop.rows_at(loop.poses.feet[:, leg], np.array([stance.middle]))[0]
    yaw, phases = float(loop.poses.yaws[0, leg]), (stance.land, stance.lift)
    if steady is not None:
        lag, move = round(course.phase[steady] - course.frames[steady]), np.diff(course.place, axis=0)[steady]
        root = course.place[steady] + (stance.middle - course.phase[steady]) * move
        return Plant(stance.land - lag, stance.lift - lag, phases, root, float(course.heading[steady]), home, yaw, 1.0)
    row = course.frame_at(stance.middle) - course.frames[0]
    before, root, after = interpolate_rows(course.place, [row - 0.5, row, row + 0.5])
    # A slow body leaves time to keep the foot down for longer, as long as it stays within the cycle's own reach.
    near = length(course.place - root) <= loop.speed * (stance.lift - stance.land) / 2
    since = course.phase - stance.middle
    own = course.frames[near & (since >= -SLOW_DUTY * stance.before / 2) & (since <= SLOW_DUTY * stance.after / 2)]
    land = int(own.min(initial=round(course.frame_at(stance.land))))
    lift = int(own.max(initial=round(course.frame_at(stance.lift))))
    heading = float(np.interp(land + turn_share * (lift - land), course.frames, course.heading))
    return Plant(
        land, lift, phases, root, heading, home, yaw, min(float(length(after - before)) / loop.speed, MAX_PACE)
    )


def _brisk_stride(figure: Figure, loop: Loop) -> float:
    """The frames of a stride while the speed changes."""
    stride, seconds = loop.period / loop.strides, BRISK_RUN_SECONDS if figure.runs(loop.speed) else BRISK_WALK_SECONDS
    return float(np.clip(figure.frames(seconds), stride / (1 + MAX_HURRY), stride))


def _turning_stride(figure: Figure, count: float) -> float:
    """The frames of each of that many strides on the spot."""
    return max(figure.frames(float(np.clip(TURN_SECONDS / count, *TURN_STRIDE_SECONDS))), MIN_STRIDE_FRAMES)


def _quickened(loop: Loop, frames: Ints, paces: Floats, slowest: float) -> Floats:
    """A phase for each frame, from 0 on frame 0. A stride at a standstill takes `slowest` frames.

    What it gains on the frames is whole at both ends, where the loop must play frame for frame.
    """
    hurry = max(loop.period / loop.strides / slowest - 1, 0) * (1 - paces**2)
    gained = running_total(hurry[1:])
    gained -= gained[frames == 0]
    ends = np.where(frames < 0, gained[0], gained[-1])
    return frames + gained * np.round(ends) / np.where(ends == 0, 1, ends)


def _standing(rest: Poses, leg: int, land: int, lift: int, phases: tuple[float, float], heading: float = 0.0) -> Plant:
    return Plant(land, lift, phases, np.zeros(3), heading, rest.feet[0, leg], float(rest.yaws[0, leg]), 0.0)


def _travel(loop: Loop, paces: Floats) -> Floats:
    return np.outer(running_total((paces[1:] + paces[:-1]) / 2), loop.velocity)


def _next_of(phases: Iterable[int], phase: float, period: int) -> int:
    """The first of these phases of a loop that comes at or after `phase`."""
    return min(ceil(phase) + (each - ceil(phase)) % period for each in phases)


def _landings(loop: Loop) -> Ints:
    return np.concatenate([stances[:, 0] for stances in loop.stances])


def start(figure: Figure, loop: Loop, rest: Poses) -> Take:
    """From the resting pose to the loop's first frame."""
    along = rest.feet[0] @ unit(loop.velocity) / figure.rig.leg_length
    leads = [leg for leg in loop.stepping if len(along) > 2 or along[leg] < along[loop.stepping].min() + STAGGER_LEGS]
    plans = [_setting_off(figure, loop, rest, lead, START_GRAVITIES, [0], 0.0) for lead in leads]
    return stepped(figure, loop, rest, *min(plans, key=lambda plan: plan[0].last - plan[0].first))


def stop(figure: Figure, loop: Loop, rest: Poses, side: int) -> Take:
    """From a landing of the loop to the resting pose. The last foot down is on the left for 1, on the right for -1."""
    homes = loop.mean.feet[0, loop.stepping] - loop.mean.feet[0, loop.stepping].mean(axis=0)
    beside = side * homes @ figure.left > 0 if len(homes) > 2 else np.arange(len(homes)) == (side < 0)
    last = loop.stepping[int(np.where(beside, homes @ figure.ahead, -np.inf).argmax())]
    back = loop.reversed()  # braking is setting off backwards, played in reverse
    return stepped(
        figure, back, rest, *_setting_off(figure, back, rest, last, STOP_GRAVITIES, -_landings(loop), SETTLE_SECONDS)
    ).reversed()


def _setting_off(
    figure: Figure, loop: Loop, rest: Poses, lead: int, gravities: float, ends: Iterable[int], wait: float
) -> tuple[Course, dict[int, list[Plant]]]:
    """The leg `lead` lifts first, the root moves from frame 0, and the clip ends on one of the phases `ends`.

    It begins by standing for `wait` seconds.
    """
    period, way, ready = loop.period, unit(loop.velocity), ceil(figure.frames(READY_SECONDS))
    ramp = float(np.clip(loop.speed / (gravities * figure.gravity), *np.multiply(RAMP_STRIDES, period / loop.strides)))
    frames = np.arange(-3 * period - ready - ceil(figure.frames(wait)), ceil(ramp) + 7 * period)
    share = np.clip(frames / ramp, 0, 1)
    paces = 1 - (1 - share) ** 3 * (1 + 3 * share)  # the push is hardest a third of the way through
    course = Course(
        frames,
        _travel(loop, paces),
        0.0 * frames,
        _quickened(loop, frames, paces, _brisk_stride(figure, loop)),
        paces,
        0,
        0,
    )
    opening = _stances(loop, lead, 0, period)[0].middle
    stances = {leg: _stances(loop, leg, opening, opening + ramp + 6 * period) for leg in loop.stepping}

    # The root waits for as long as it takes to leave no foot further behind than the cycle does. These are phases.
    deadlines, latest, moving = {}, {}, frames >= 0
    for leg, (stance, *_) in stances.items():
        trail = (rest.feet[0, leg] - loop.poses.feet[stance.lift % period, leg]) @ way
        trail = max(TRAIL_SHARE * trail, MIN_TRAIL_LEGS * figure.rig.leg_length)
        deadlines[leg] = float(np.interp(trail, course.place[moving] @ way, course.phase[moving]))
        latest[leg] = max(stance.middle + SLOW_DUTY * stance.after / 2, stance.lift)
    lag = ceil(max(latest[lead] - ready, *(own[0].lift - deadlines[leg] for leg, own in stances.items())))
    lifts = {leg: floor(course.frame_at(min(latest[leg] - lag, deadlines[leg]))) for leg in stances}
    first = min(0, min(lifts.values()) - ready) - round(figure.frames(wait))
    weight = smoothstep((frames - first) / (IN_SWING_SHARE * ramp - first))
    course, plants = replace(course, phase=course.phase + lag, weight=weight, first=first), {}
    for leg, (stance, *later) in stances.items():
        plants[leg] = [_standing(rest, leg, first, lifts[leg], (stance.middle, stance.lift))]
        for each in later:
            steady = -1 if course.frame_at(each.middle) >= SETTLED_SHARE * ramp else None
            plants[leg].append(_plant(loop, leg, each, course, 0.5, steady))
    settled = max(ramp, *(next(plant.land for plant in own if plant.pace == 1) for own in plants.values()))
    lag = round(course.phase[-1] - frames[-1])
    return replace(course, last=_next_of(ends, settled + lag, period) - lag), plants


def _strides_to_turn(figure: Figure, feet: Floats, angle: float) -> int:
    step = min(MAX_STEP_RADIANS, MAX_TURN_STEP_LEGS * figure.rig.leg_length / float(length(feet[:, :2]).max()))
    if figure.build is Build.SPRAWLED:  # a leg must not swing round as far as its neighbour
        bearings = np.sort(np.arctan2(feet[:, 1], feet[:, 0]))
        step = min(
            step, max(NEIGHBOUR_SHARE * np.diff(bearings, append=bearings[0] + 2 * np.pi).min(), MIN_STEP_RADIANS)
        )
    return ceil(abs(angle) / step - 1e-9)


def pivot(figure: Figure, loop: Loop) -> Take:
    """From a landing of the loop, about to the left on the right foot, and back to a landing of the loop."""
    period, stride, homes = loop.period, loop.period / loop.strides, loop.mean.feet[0]
    braking = float(np.clip(loop.speed / (PIVOT_GRAVITIES * figure.gravity), *np.multiply(PIVOT_RAMP_STRIDES, stride)))
    brisk, count = _brisk_stride(figure, loop), PIVOT_TURN_STRIDES
    if figure.build is not Build.UPRIGHT:  # it takes more steps to come round
        count = _strides_to_turn(figure, homes, np.pi)
        brisk = min(brisk, _turning_stride(figure, count))
    turning = brisk * count
    wait = max(turning - PIVOT_TURN_SHARE * braking, 0)  # so that it turns only while it is slow
    half = braking + wait / 2
    frames = np.arange(-ceil(half) - 5 * period, ceil(half) + 5 * period + 1)
    paces = (
        1
        - smoothstep((frames + wait / 2) / (2 * braking) + 0.5)
        - smoothstep((frames - wait / 2) / (2 * braking) + 0.5)
    )
    sides = (homes - homes.mean(axis=0)) @ figure.left
    middle = round(_stances(loop, min(loop.stepping, key=lambda leg: sides[leg]), 0, period)[0].middle)
    phase, heading = middle + _quickened(loop, frames, paces, brisk), np.pi * smoothstep(frames / turning + 0.5)
    weight = PIVOT_WEIGHT + (1 - PIVOT_WEIGHT) * paces**2
    course, plants = Course(frames, _travel(loop, paces), heading, phase, weight, 0, 0), dict[int, list[Plant]]()
    settled = max(half - (1 - SETTLED_SHARE) * braking, turning / 2)
    for leg in loop.stepping:
        share, plants[leg] = 0.5 if len(homes) > 2 else INNER_SHARE if sides[leg] > 0 else OUTER_SHARE, []
        for each in _stances(loop, leg, phase[0], phase[-1]):
            frame = course.frame_at(each.middle)
            steady = None if abs(frame) < settled else 0 if frame < 0 else -1
            plants[leg].append(_plant(loop, leg, each, course, share, steady))
    own = [[plant for plant in each if plant.pace == 1] for each in plants.values()]
    first = min(-half, *(max(plant.lift for plant in each if plant.land < 0) for each in own))
    last = max(half, *(min(plant.land for plant in each if plant.land > 0) for each in own))
    before, after = (round(phase[row] - frames[row]) for row in (0, -1))
    first = -_next_of(-_landings(loop), -first - before, period) - before
    last = _next_of(_landings(loop), last + after, period) - after
    return stepped(figure, loop, loop.mean, replace(course, first=first, last=last), plants)


def _heels_meet(figure: Figure, rest: Poses, inner: int, angle: float) -> bool:
    """Whether a biped's inner foot, turned that far about the root, comes down on the other."""
    rig, posing = figure.rig, Posing(figure.rig.skeleton, rest.motion(figure.fps))
    soles = [
        place + turned(flat_foot(posing, leg, figure.soles[leg.control]).points[0], yaw)
        for leg, place, yaw in zip(rig.legs, rest.feet[0], rest.yaws[0], strict=True)
    ]
    before, after = (length(turned(soles[inner], each)[:, None] - soles[1 - inner]).min() for each in (0.0, angle))
    return bool(after < min(figure.leg_gap * rig.leg_length, 0.8 * before))


def turn(figure: Figure, loop: Loop, rest: Poses, angle: float) -> Take:
    """From the resting pose to the same, turned to the left by `angle`. The feet step in the order of the loop's."""
    feet, ready = rest.feet[0], ceil(figure.frames(READY_SECONDS))
    count, stride = _strides_to_turn(figure, feet, angle), loop.period / loop.strides
    inner = np.sign(angle) * (feet - feet.mean(axis=0)) @ figure.left > 0
    if len(feet) == 2 and _heels_meet(figure, rest, int(inner.argmax()), angle / count):
        count *= 2
    lead = max(loop.stepping, key=lambda leg: (inner[leg], feet[leg] @ figure.ahead))
    rate = stride / _turning_stride(figure, count)  # phases a frame
    if figure.build is Build.UPRIGHT:  # short legs under a large body take no quicker steps than its walk suggests
        rate = min(rate, 1 + MAX_HURRY)
    opening = _stances(loop, lead, 0, loop.period)[0].middle
    origin = opening + SLOW_DUTY * stride / 2 - ready * rate  # the phase of frame 0
    plants: dict[int, list[Plant]] = {}
    for leg in loop.stepping:
        plants[leg] = []
        for step, each in enumerate(_stances(loop, leg, opening, opening + (count + 2) * loop.period)[: count + 1]):
            land, lift = each.middle - SLOW_DUTY * each.before / 2, each.middle + SLOW_DUTY * each.after / 2
            span = round((land - origin) / rate), round((lift - origin) / rate)
            plants[leg].append(_standing(rest, leg, *span, (each.land, each.lift), angle * step / count))
    last = max(own[-1].land for own in plants.values()) + ceil(1.5 * ready)
    frames = np.arange(last + 1)
    # The hips stay between the ways that the feet point.
    each_foot = [
        np.interp(
            frames,
            np.ravel([(plant.land, plant.lift) for plant in own]),
            np.repeat([plant.heading for plant in own], 2),
        )
        for own in plants.values()
    ]
    heading = smoothed(np.mean(each_foot, axis=0), min(figure.frames(TURN_EASE_SECONDS), ready))
    weight = TURN_WEIGHT * np.sin(np.pi * frames / last) ** 2
    course = Course(frames, np.zeros((len(frames), 3)), heading, origin + frames * rate, weight, 0, last)
    return stepped(figure, loop, rest, course, plants)
