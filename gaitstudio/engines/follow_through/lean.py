"""Leaning into turns and changes of speed."""

import numpy as np

from gaitstudio.engines.follow_through.body import Body
from gaitstudio.engines.follow_through.kinematics import RootKinematics, limited
from gaitstudio.maths.arrays import TINY, UP, Floats, cross, dot, length, turned, unit
from gaitstudio.maths.signals import sprung

MAX_LEAN_RADIANS = np.radians(28)
# Shares of the lean that would balance the acceleration. In captured running turns, the line from the feet to the
# hips takes 0.65 to 1.05 of it and the trunk 0.13 to 0.65.
HIPS_SIDEWAYS, TRUNK_SIDEWAYS = 0.7, 0.5
HIPS_ALONG, TRUNK_ALONG = 0.2, 0.55  # more for the hips would carry them away from footprints that stay put
PELVIS_SHARE = 0.6  # of the trunk's lean; the spine adds the rest
HEAD_RIGHTING = 0.5  # of the trunk's lean, that the neck takes out again to keep the eyes level
STABLE_SPREAD = 0.3  # of the hips' height: legs set this far from the middle halve the need to lean
SETTLE_HALF_LIFE_SECONDS, SETTLE_DAMPING = 0.14, 0.45
ANTICIPATION_SECONDS = 0.15  # the spring's own delay, which is taken out again


def lean(body: Body, kinematics: RootKinematics, amount: float) -> None:
    height = max(float(body.home(body.root)[2]), TINY)
    pull = _unsupported(body, kinematics, height) / body.rig.gravity
    along = dot(pull, kinematics.ahead)
    sideways = pull - along[:, None] * kinematics.ahead
    # On a spring, a stop overshoots a little and settles. A turn does not wobble.
    rows, half_life = np.arange(len(along)), SETTLE_HALF_LIFE_SECONDS * kinematics.fps
    along = np.interp(rows + ANTICIPATION_SECONDS * kinematics.fps, rows, sprung(along, half_life, SETTLE_DAMPING))
    sideways, along = amount * _angle(sideways), amount * _angle(along[:, None] * kinematics.ahead)

    hips = HIPS_SIDEWAYS * sideways + HIPS_ALONG * along
    body.shift += height * (unit(hips) * np.sin(length(hips))[:, None] + UP * (np.cos(length(hips)) - 1)[:, None])
    trunk = cross(UP, TRUNK_SIDEWAYS * sideways + TRUNK_ALONG * along)
    # Bending a level spine would lift the forelegs, or drive them into the ground.
    upright = body.parts.spine if len(body.hips) <= 2 else ()
    body.turn(body.root, trunk * (PELVIS_SHARE if upright else 1.0))
    body.spread(upright, trunk * (1 - PELVIS_SHARE))
    body.spread(body.neck, -HEAD_RIGHTING * trunk)


def _unsupported(body: Body, kinematics: RootKinematics, height: float) -> Floats:
    """The acceleration, less what the spread of the legs takes up: a horse banks, but hardly tips forwards."""
    homes = np.array([body.home(hip) for hip in body.hips or [body.root]]) * [1, 1, 0]
    spread = (homes - homes.mean(axis=0)) / (STABLE_SPREAD * height)
    share = np.linalg.inv(np.eye(3) + spread.T @ spread / len(spread))
    return turned(turned(kinematics.acceleration, -kinematics.heading) @ share, kinematics.heading)


def _angle(pull: Floats) -> Floats:
    """Level vectors as long as the angle that balances each pull."""
    return unit(pull) * limited(np.arctan(length(pull)), MAX_LEAN_RADIANS)[:, None]
