"""Tails, ears and necks lag behind changes of speed and heading, and settle."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaitstudio.engines.follow_through.body import Body
from gaitstudio.engines.follow_through.kinematics import RootKinematics, limited
from gaitstudio.maths.arrays import TINY, UP, cross, length, turned, unit
from gaitstudio.maths.signals import sprung

MAX_SWING_RADIANS = np.radians(45)
TIP_SLOWNESS = 2.0  # the tip's half-life over the base's, which sends a wave down the chain


class Looseness(NamedTuple):
    swing: float  # 1 hangs as freely as a plumb line
    drag_seconds: float  # by which it trails a turn
    half_life_seconds: float
    damping: float


TAIL, EAR, NECK = Looseness(1.3, 0.15, 0.12, 0.35), Looseness(1.0, 0.05, 0.08, 0.3), Looseness(0.25, 0.0, 0.1, 0.45)


def swing_loose_parts(body: Body, kinematics: RootKinematics, amount: float) -> None:
    for chain, looseness in ((body.parts.tail, TAIL), (body.neck, NECK), *((chain, EAR) for chain in body.loose)):
        if chain:
            _swing(body, kinematics, chain, looseness, amount)


def _swing(body: Body, kinematics: RootKinematics, chain: Sequence[int], looseness: Looseness, amount: float) -> None:
    base = chain[0] if len(chain) > 1 else int(body.rig.skeleton.parents[chain[0]])
    outwards = turned(unit(body.home(chain[-1]) - body.home(base)), kinematics.heading)
    turning = np.gradient(kinematics.heading)[:, None] * kinematics.fps * UP
    pull = kinematics.acceleration / body.rig.gravity
    swing = looseness.swing * cross(pull, outwards) - looseness.drag_seconds * turning
    swing *= amount * (limited(length(swing), MAX_SWING_RADIANS) / (length(swing) + TINY))[:, None]
    for joint, slowness in zip(chain, np.linspace(1, TIP_SLOWNESS, len(chain)), strict=True):
        half_life = looseness.half_life_seconds * slowness * kinematics.fps
        body.turn(joint, sprung(swing, half_life, looseness.damping) / len(chain))
