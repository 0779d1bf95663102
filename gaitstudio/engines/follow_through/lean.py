"""Leaning into turns, changes of speed and climbs."""

import numpy as np

from gaitstudio.engines.follow_through.body import Body
from gaitstudio.engines.follow_through.kinematics import SMOOTHING_SECONDS, RootKinematics, limited
from gaitstudio.maths.arrays import TINY, UP, Floats, cross, dot, length, turned, unit
from gaitstudio.maths.signals import smoothed, sprung

MAX_LEAN_RADIANS = np.radians(32)
# Shares of the lean that would balance the acceleration, from captured starts, stops and running turns.
HIPS_SIDEWAYS, TRUNK_SIDEWAYS = 0.7, 0.7
HIPS_ALONG = 0.2  # more would carry them away from footprints that stay put
TRUNK_FORWARDS, TRUNK_BACKWARDS = 1.4, 1.3  # at speed the trunk makes up for the hips
TRUNK_STROLLING = 0.7  # where the steps themselves have time to do the work
RUNNING_FROUDE = 0.5
CROUCH_HEIGHTS = 0.6  # times the square of the acceleration in gravities: legs push hard only from bent knees
CLIMBING_SHARE, DESCENDING_SHARE = 0.4, 0.1  # of the slope's angle, by which an upright trunk leans up the hill
LEVEL_TRUNK_SHARE = 0.4  # of an upright one's pitch: its head is far out already
PELVIS_SHARE = 0.6  # of the trunk's lean; the spine adds the rest
HEAD_RIGHTING = 0.5  # of the trunk's lean, that the neck takes out again to keep the eyes level
STABLE_SPREAD = 0.3  # of the hips' height: legs set this far from the middle halve the need to lean
SETTLE_HALF_LIFE_SECONDS, SETTLE_DAMPING = 0.14, 0.6
ANTICIPATION_SECONDS = 0.15  # the spring's own delay, which is taken out again


def lean(body: Body, kinematics: RootKinematics, amount: float, climbs: bool) -> None:
    height, ahead = max(float(body.home(body.root)[2]), TINY), kinematics.ahead
    pull = _unsupported(body, kinematics, height) / body.rig.gravity
    along = dot(pull, ahead)
    sideways = pull - along[:, None] * ahead
    # On a spring, a stop overshoots a little and settles. A turn does not wobble.
    rows, half_life = np.arange(len(along)), SETTLE_HALF_LIFE_SECONDS * kinematics.fps
    along = np.interp(rows + ANTICIPATION_SECONDS * kinematics.fps, rows, sprung(along, half_life, SETTLE_DAMPING))
    froude = smoothed(kinematics.speed**2, 2 * SMOOTHING_SECONDS * kinematics.fps) / (body.rig.gravity * height)
    brisk = np.minimum(froude / RUNNING_FROUDE, 1)
    share = np.where(along > 0, TRUNK_FORWARDS, TRUNK_STROLLING + brisk * (TRUNK_BACKWARDS - TRUNK_STROLLING))
    sideways, along = _angle(sideways), _angle(along[:, None] * ahead)

    hips = amount * (HIPS_SIDEWAYS * sideways + HIPS_ALONG * along)
    crouch = np.maximum(amount * CROUCH_HEIGHTS * dot(sideways + along, sideways + along), 1 - np.cos(length(hips)))
    body.shift += height * (unit(hips) * np.sin(length(hips))[:, None] - np.outer(crouch, UP))
    upright = _uprightness(body)
    pitch = share[:, None] * along * (LEVEL_TRUNK_SHARE + upright * (1 - LEVEL_TRUNK_SHARE))
    if climbs:
        slope = _slope(kinematics, body.rig.leg_length)
        pitch += ahead * (upright * slope * np.where(slope > 0, CLIMBING_SHARE, DESCENDING_SHARE))[:, None]
    trunk = amount * cross(UP, TRUNK_SIDEWAYS * sideways + pitch)
    # Bending a level spine would lift the forelegs, or drive them into the ground.
    spine = body.parts.spine if len(body.hips) <= 2 else ()
    body.turn(body.root, trunk * (PELVIS_SHARE if spine else 1.0))
    body.spread(spine, trunk * (1 - PELVIS_SHARE))
    body.spread(body.neck, -HEAD_RIGHTING * trunk)


def _uprightness(body: Body) -> float:
    """1 for a trunk that stands over its hips as a person's does, and 0 for a level one."""
    if len(body.hips) > 2:
        return 0.0
    top = (*body.parts.spine, *body.neck[:1])[-1:]
    return float(unit(body.home(top[0]) - body.home(body.root))[2] ** 2) if top else 1.0


def _slope(kinematics: RootKinematics, leg_length: float) -> Floats:
    """The angle at which the root climbs, over a few steps. It fades as the root comes to a stand."""
    radius = 2 * SMOOTHING_SECONDS * kinematics.fps
    rise = smoothed(np.gradient(kinematics.track.position[:, 2]) * kinematics.fps, radius)
    return np.arctan2(rise, np.maximum(smoothed(kinematics.speed, radius), 0.3 * leg_length))


def _unsupported(body: Body, kinematics: RootKinematics, height: float) -> Floats:
    """The acceleration, less what the spread of the legs takes up: a horse banks, but hardly tips forwards."""
    homes = np.array([body.home(hip) for hip in body.hips or [body.root]]) * [1, 1, 0]
    spread = (homes - homes.mean(axis=0)) / (STABLE_SPREAD * height)
    share = np.linalg.inv(np.eye(3) + spread.T @ spread / len(spread))
    return turned(turned(kinematics.acceleration, -kinematics.heading) @ share, kinematics.heading)


def _angle(pull: Floats) -> Floats:
    """Level vectors as long as the angle that balances each pull."""
    return unit(pull) * limited(np.arctan(length(pull)), MAX_LEAN_RADIANS)[:, None]
