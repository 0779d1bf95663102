"""Times the jumps of a path: the push, the flight and the landing, and the speeds that they need."""

from dataclasses import replace
from math import ceil, dist

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Floats, running_total
from gaitstudio.model.paced import Jump, Moment, Pin
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.pipeline.timeline import Pace, Timeline
from gaitstudio.pipeline.waypoints import visited
from gaitstudio.rig.jumping import MAX_DROP_LEGS, MAX_RISE_LEGS, MIN_HEIGHT_LEGS, JumpAbility

# Seconds are for legs of one metre, and grow with the root of their length.
CROUCH_SECONDS, RECOVERY_SECONDS, SETTLING_SECONDS = 0.45, 0.6, 0.3
STANDING_PUSH_SECONDS, RUNNING_PUSH_SECONDS = 0.24, 0.14
MAX_LEAD_LEGS = 0.33  # by which the body is ahead of the foot that leaves, or behind the one that lands
RUN_UP_SHARES = 0.75, 1.25  # of the speed in the air: what one stance can make up, or take off
MIN_RUN_UP_LEGS = 1.0  # with less room than this on either side, he jumps from a stand or lands in one
MAX_RUNNING_DROP_LEGS, MAX_RUNNING_RISE_LEGS = 0.6, 0.5  # after more, he lands on both feet and gathers himself
RUNNING_HEIGHT_LEGS = 0.14  # a runner flattens his arc to this, rather than brake
STOP_SECONDS = 1e-6  # a pause that only makes him brake


def stops_at(point: Waypoint) -> bool:
    return point.pause > 0 or point.speed == 0 or point.face is not None


def jump_points(path: RootPath) -> list[int]:
    """The indices among the `visited` waypoints of those that he jumps to."""
    return [index for index, point in enumerate(visited(path)) if index and point.jump]


def with_run_ups(path: RootPath, floors: Floats, ability: JumpAbility) -> RootPath:
    """The path with its jumps straight, and with a stop wherever he cannot take off or land at a run.

    `floors` is the ground's height at each visited waypoint.
    """
    points, size, count = list(visited(path)), ability.leg_length, len(path.points)
    settling = SETTLING_SECONDS * ability.time_scale

    def is_cramped(index: int, way: int) -> bool:
        room, at = 0.0, index
        while room < MIN_RUN_UP_LEGS * size:
            if (
                not 0 <= at + way < len(points)
                or points[max(at, at + way)].jump
                or (at != index and stops_at(points[at]))
            ):
                return True
            room, at = room + dist(points[at].position[:2], points[at + way].position[:2]), at + way
        return False

    for index in jump_points(path):
        start, end, rise = points[index - 1], points[index], (floors[index] - floors[index - 1]) / size
        upright = dist(start.position[:2], end.position[:2]) < MAX_LEAD_LEGS * size
        stands = upright or start.corner or stops_at(start) or is_cramped(index - 1, -1)
        stays = upright or end.corner or is_cramped(index, 1)
        stays |= not -MAX_RUNNING_DROP_LEGS <= rise <= MAX_RUNNING_RISE_LEGS
        pause = max(start.pause, stands * (settling if index > 1 and not start.jump else STOP_SECONDS))
        points[index - 1] = replace(start, straight=True, pause=pause)
        # The flight takes its own time, so a frame for the take-off settles that of the landing.
        arrival = end.arrival if start.arrival is None and index > 1 else None
        points[index] = replace(end, pause=max(end.pause, stays * STOP_SECONDS), arrival=arrival)
    if path.closed:
        points[0] = replace(points[0], pause=max(points[0].pause, points[-1].pause))
    return replace(path, points=tuple(points[:count]))


def timed_jump(
    path: RootPath,
    index: int,
    name: str,
    timeline: Timeline,
    floors: Floats,
    clearance: float,
    ability: JumpAbility,
    fps: float,
) -> tuple[Pace, Jump]:
    """The jump to a visited waypoint of a path `with_run_ups`, with its frames counted from the start of its pace.

    `name` is what a refusal calls the waypoint, and `clearance` the height that takes him over what lies between.
    """
    start, end = visited(path)[index - 1 : index + 1]
    arrivals = timeline.drawn.point_frames
    stands, stays, rise = stops_at(start), stops_at(end), float(floors[index] - floors[index - 1])
    distance, landed = dist(start.position[:2], end.position[:2]), float(arrivals[index])
    _require_within_reach(name, distance, rise, stands, ability)
    left = float(timeline.distance_at(np.ceil(arrivals[index - 1]) if stands else arrivals[index - 1]))
    entry = float(np.clip(timeline.frames_at(left, latest=True), arrivals[index - 1], landed))
    speeds = [0.0 if still else timeline.speed_at(frame) * fps for still, frame in ((stands, entry), (stays, landed))]
    height = _height(name, end.jump_height, distance, rise, speeds[0], clearance, ability)
    flight, scale = ability.flight_seconds(height, rise), ability.time_scale
    along, stances = float(timeline.distance_at(landed) - timeline.distance_at(entry)), np.zeros(2)
    still, speed = np.array([stands, stays]), along / flight
    for _ in range(4):  # the stances' times and the speed in the air depend on each other
        ends = np.clip(speeds, *np.multiply(RUN_UP_SHARES, speed)) * ~still
        means = (ends + speed) / 2
        stances = np.where(still, STANDING_PUSH_SECONDS, RUNNING_PUSH_SECONDS) * scale
        stances = np.minimum(stances, MAX_LEAD_LEGS * ability.leg_length / np.maximum(means, 1e-9))
        speed *= (along + 1e-9) / (speed * flight + means @ stances + 1e-9)
    crouch, recovery = CROUCH_SECONDS * scale * fps * stands, RECOVERY_SECONDS * scale * fps * stays
    push = max(round(stances[0] * fps), 1)
    lift_off = round(crouch) + push
    landing = lift_off + flight * fps
    absorbed = float(ceil(landing + max(stances[1] * fps - 0.5, 1)))
    knots = [lift_off - push, lift_off, landing, absorbed]
    rates = np.interp(np.arange(absorbed + round(recovery)) + 0.5, knots, [ends[0], speed, speed, ends[1]])
    rates *= along / max(rates.sum(), 1e-9)
    pace = Pace(entry, landed, running_total(rates), float(rates[0]) * (not stands), float(rates[-1]) * (not stays))
    places = ((*point.position[:2], float(floors[at])) for point, at in ((start, index - 1), (end, index)))
    jump = Jump(index, next(places), next(places), height, *knots, round(crouch), round(recovery))  # type: ignore[call-arg]
    return pace, jump


def delayed(jump: Jump, frames: float) -> Jump:
    return replace(jump, **{name: getattr(jump, name) + frames for name in ("push", "lift_off", "landing", "absorbed")})


def jump_pins(jump: Jump) -> list[Pin]:
    """A runner is over one foot as he pushes off, and over the other as he takes the landing."""
    pins = [] if jump.crouch else [Pin(jump.push, None, Moment.MIDDLE)]
    return pins if jump.recovery else [*pins, Pin(jump.absorbed, None, Moment.MIDDLE, hidden=True)]


def _require_within_reach(name: str, distance: float, rise: float, stands: bool, ability: JumpAbility) -> None:
    if ability.allows(distance, rise, stands):
        return
    size, furthest = ability.leg_length, float(ability.furthest(rise, stands))
    if rise > MAX_RISE_LEGS * size:
        problem = f"it is {rise:.2f} m up, and he manages {MAX_RISE_LEGS * size:.2f} m. Choose a lower place"
    elif -rise > MAX_DROP_LEGS * size:
        problem = f"it is {-rise:.2f} m down, and he dares {MAX_DROP_LEGS * size:.2f} m. Choose a higher place"
    else:
        problem = f"it is {distance:.2f} m away, and he manages {furthest:.2f} m{' from a stand' * stands}. "
        runs = stands and ability.allows(distance, rise)
        problem += "Give him a run-up, or move it nearer" if runs else "Add a waypoint nearer to it, for the take-off"
    raise GaitError(f"The character cannot jump to {name}: {problem}.")


def _height(
    name: str, stated: float | None, distance: float, rise: float, speed: float, clearance: float, ability: JumpAbility
) -> float:
    size, highest = ability.leg_length, ability.max_height(rise)
    lowest = max(ability.least_height(distance, rise), MIN_HEIGHT_LEGS * size)
    if clearance > highest:
        raise GaitError(f"The character cannot jump to {name}: what lies between is too high. Lead the path round it.")
    if stated is not None and not 0 <= stated <= highest * (1 + 1e-9):
        raise GaitError(
            f"The character cannot jump to {name} at a height of {stated:.2f} m: he manages up to {highest:.2f} m. "
            "Lower it, or clear it."
        )
    if stated is not None:
        return max(stated, min(lowest, highest))
    usual = ability.usual_height(distance, rise)
    if speed > 0:
        level = ability.gravity * (max(distance - 2 * MAX_LEAD_LEGS * size, 0) / speed) ** 2 / 8
        usual = min(usual, max(level, RUNNING_HEIGHT_LEGS * size))
    return min(max(usual, lowest, clearance), highest)
