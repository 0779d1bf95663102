"""How the trunk rides on the root: over uneven ground, and after feet that were moved."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaitstudio.engines.unpack.inputs import UnpackInputs
from gaitstudio.engines.unpack.pacing import RootRoute
from gaitstudio.engines.unpack.plants import Replanted
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, UP, Floats, length, running_total
from gaitstudio.maths.signals import smoothed
from gaitstudio.rig.body import body_on_slope
from gaitstudio.rig.ground import Ground

MAX_SLOPE = np.tan(np.radians(30))  # on steeper ground the legs make up the rest
# Of the body's height: where it tilts. With upright legs, each would be too short at one end of its stance and buckle
# at the other. Square to the slope, they step as on the level.
PIVOT_SHARE = 0.2
SMOOTHING_LEGS = 0.6  # legs to each side over which the trunk averages the ground, so that it glides up stairs
SMOOTHING_SAMPLES = 8
FOLLOW_FEET_SHARE = 0.6  # how much of a footprint's sideways move the trunk shares


def trunk_route(
    inputs: UnpackInputs, route: RootRoute, homes: Floats, heights: Floats, plants: Sequence[Replanted]
) -> RootRoute:
    """The route that carries the trunk. `homes` is each foot's mean place on the root, `heights` the ground there."""
    cycle = inputs.cycle
    places = [cycle.homes[control.name] for control in cycle.controls if not control.foot]
    if inputs.ground is not None and len(homes) and places:
        route = _on_slope(route, heights, homes, np.mean(places, axis=0), cycle.leg_length)
    if inputs.ground is not None or inputs.footprint_edits:
        route = replace(route, position=route.position + _footprint_offset(route.frames, plants, cycle.period))
    return route


def heights_under(route: RootRoute, ground: Ground | None, homes: Floats, leg_length: float) -> Floats:
    """(frames, feet): the height at which the root would put each home on the ground, smoothed along the way."""
    if ground is None or not len(homes):
        return np.repeat(route.position[:, 2:], len(homes), axis=1)
    spots = np.stack([route.carry(home * [1, 1, 0]) for home in homes], axis=1)
    heights = ground.heights(spots) - spots[..., 2] + route.position[:, 2:]
    heights = np.where(np.isfinite(heights), heights, route.position[:, 2:])
    axes = 3 if route.tilt[:, 1:].any() else 2  # up a bank he covers more ground than is seen from above
    covered = running_total(length(np.diff(spots[..., :axes], axis=0)).mean(axis=1) + TINY)
    count = round(covered[-1] / (SMOOTHING_LEGS * leg_length) * SMOOTHING_SAMPLES)
    even = np.linspace(0, covered[-1], min(count, 10**6) + 2)
    for column in heights.T:
        column[:] = np.interp(covered, even, smoothed(np.interp(even, covered, column), SMOOTHING_SAMPLES))
    return heights


def _on_slope(route: RootRoute, heights: Floats, homes: Floats, pivot: Floats, leg_length: float) -> RootRoute:
    """Raise and tilt the route so that it carries a body that stands on the ground under its feet."""
    if len(homes) < 3:  # side by side, so no plane needs fitting
        return route.at_height(heights.mean(axis=1))
    pivot = np.append(homes.mean(axis=0)[:2], PIVOT_SHARE * pivot[2])
    body = body_on_slope(homes * [1, 1, 0] + heights[..., None] * UP, pivot, leg_length, MAX_SLOPE)
    pitched = replace(route, tilt=quat.multiply(body.tilt, route.tilt))
    return replace(pitched, position=route.at_height(body.rise).carry(pivot) - pitched.turn(pivot))


def _footprint_offset(frames: Floats, feet: Sequence[Replanted], period: float) -> Floats:
    """How far the footprints are from where the trunk expects them, as one smooth offset."""
    total, weight = np.zeros((len(frames), 3)), np.full((len(frames), 1), 1e-3)
    for plants in feet:
        plant, swung = plants.placed.locate(frames)
        down = smoothed(((swung == 0) | (swung == 1)) * 1.0, period / 4)[:, None] + 0.02
        total += down * plants.shift(plant + swung) * [FOLLOW_FEET_SHARE, FOLLOW_FEET_SHARE, 1]
        weight += down
    return smoothed(total / weight, period / 3)
