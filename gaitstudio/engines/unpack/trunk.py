"""How the trunk rides on the root: over uneven ground, after feet that were moved, and into turns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaitstudio.engines.unpack.inputs import Inputs
from gaitstudio.engines.unpack.pacing import Pacing
from gaitstudio.engines.unpack.plants import Plants
from gaitstudio.engines.unpack.route import Route
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, UP, Floats, cross, interpolate_rows, length, running_total, turned
from gaitstudio.maths.signals import smoothed, smoothed_trend
from gaitstudio.rig.ground import Ground

GRAVITY = 9.81
STEEPEST_LEAN = np.radians(25)
STEEPEST_PITCH = np.radians(15)  # on steeper ground the legs make up the rest
LEAN_SECONDS = 0.4
TREAD = 0.6  # legs to each side over which the trunk averages the ground, so that it glides up stairs
SAMPLES_PER_TREAD = 8
FOLLOW_FEET = 0.6  # how much of a footprint's sideways move the trunk shares


def trunk_route(
    inputs: Inputs, pacing: Pacing, homes: Floats, heights: Floats, plants: Sequence[Plants], lean: float
) -> Route:
    """`homes` is (feet, 3): where each foot is on average, in the root's space. `heights` is the ground under them."""
    cycle, route = inputs.cycle, pacing.route
    places = [cycle.homes[control.name] for control in cycle.controls if not control.foot]
    if inputs.ground is not None and len(homes) and places:
        route = _over(route, heights, homes, np.mean(places, axis=0), cycle.leg_length)
    if inputs.ground is not None or inputs.footprint_edits:
        route = replace(route, position=route.position + _after_feet(route.frames, plants, cycle.period))
    return _leaning(route, lean, float(inputs.track.fps)) if lean else route


def heights_under(route: Route, ground: Ground | None, homes: Floats, leg_length: float) -> Floats:
    """(frames, feet), smoothed along the way."""
    if ground is None or not len(homes):
        return np.repeat(route.position[:, 2:], len(homes), axis=1)
    spots = np.stack([route.carry(home * [1, 1, 0]) for home in homes], axis=1)
    heights = ground.heights(spots)
    heights = np.where(np.isfinite(heights), heights, route.position[:, 2:])
    covered = running_total(length(np.diff(spots[..., :2], axis=0)).mean(axis=1) + TINY)
    even = np.linspace(0, covered[-1], min(round(covered[-1] / (TREAD * leg_length) * SAMPLES_PER_TREAD), 10**6) + 2)
    for column in heights.T:
        column[:] = np.interp(covered, even, smoothed(np.interp(even, covered, column), SAMPLES_PER_TREAD))
    return heights


def _over(route: Route, heights: Floats, homes: Floats, pivot: Floats, leg_length: float) -> Route:
    """At the mean height under the feet. With more than two of them, also pitched about `pivot`."""
    position = np.column_stack([route.position[:, :2], heights.mean(axis=1)])
    if len(homes) < 3:
        return replace(route, position=position)

    # The ridge keeps a narrow stance from rolling the body with every bump.
    spread = homes[:, :2] - homes[:, :2].mean(axis=0)
    fit = np.linalg.solve(spread.T @ spread + len(homes) * (0.15 * leg_length) ** 2 * np.eye(2), spread.T)
    slope = heights @ fit.T
    slope *= np.minimum(1, np.tan(STEEPEST_PITCH) / (length(slope) + TINY))[:, None]
    position[:, 2] += slope @ (pivot - homes.mean(axis=0))[:2]
    pitched = replace(
        route, tilt=quat.multiply(quat.between(UP, np.column_stack([-slope, np.ones(len(slope))])), route.tilt)
    )
    return replace(pitched, position=position + route.turn(pivot) - pitched.turn(pivot))


def _after_feet(frames: Floats, feet: Sequence[Plants], period: float) -> Floats:
    """How far the footprints are from where the trunk expects them, as one smooth offset."""
    total, weight = np.zeros((len(frames), 3)), np.full((len(frames), 1), 1e-3)
    for plants in feet:
        plant, swung = plants.locate(frames)
        down = smoothed(((swung == 0) | (swung == 1)) * 1.0, period / 4)[:, None] + 0.02
        total += down * interpolate_rows(plants.shift * [FOLLOW_FEET, FOLLOW_FEET, 1], plant + swung)
        weight += down
    return smoothed(total / weight, period / 3)


def _leaning(route: Route, share: float, fps: float) -> Route:
    """Tipped about the ground into each turn, by a share of what would balance it."""
    velocity = np.gradient(route.position, route.frames, axis=0) * fps
    inwards = cross(UP, velocity) * (np.gradient(route.heading, route.frames) * fps)[:, None]
    pull = turned(smoothed_trend(inwards, LEAN_SECONDS * fps), -route.heading) / GRAVITY
    angle = share * np.minimum(np.arctan(length(pull)), STEEPEST_LEAN)
    lean = quat.from_rotation_vector(cross(UP, pull) * (angle / (length(pull) + TINY))[:, None])
    return replace(route, tilt=quat.multiply(lean, route.tilt))
