"""Carries the body along the path, at the height and tilt that its feet give it."""

from collections.abc import Sequence

import numpy as np

from gaitstudio.curves.build import curves_through
from gaitstudio.curves.curve import Curve
from gaitstudio.engines.stepper.footprints import StepScene
from gaitstudio.engines.stepper.rules import Rules, time_scale
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Floats, interpolate_rows
from gaitstudio.maths.signals import smooth_cover, smoothed_trend
from gaitstudio.model.channels import part_channels
from gaitstudio.model.contact_plan import Contacts
from gaitstudio.model.rig import BODY_CONTROL
from gaitstudio.rig.body import body_on_slope

KEYS_PER_SECOND = 10  # per second, for a leg of one metre
BELLY_CLEARANCE_SHARE = 0.5  # of the hips' usual height, which a low body keeps over a stair's edge
MAX_SLOPE = 0.7  # rise over run


def body_curves(footprints: Sequence[Contacts], scene: StepScene, rules: Rules) -> dict[str, Curve]:
    track, geometry = scene.track, scene.geometry
    position, rotation = track.position, track.rotation
    radius = min(rules.sizes.body_smoothing * float(track.fps), len(track) - 1)
    if upright := scene.ground is not None and not track.tilt[:, 1:].any():
        position = np.column_stack([position[:, :2], smoothed_trend(position[:, 2], radius)])

    # Through a step, a foot counts as being on the straight way between its footprints.
    feet = np.stack([interpolate_rows(own.positions, own.progress(track.frames)) for own in footprints], axis=1)
    feet = (feet - position[:, None]) @ quat.to_matrix(rotation)
    middle = geometry.hips.mean(axis=0)  # the body tilts about this point, so the hips stay over their feet
    body = body_on_slope(feet, middle, geometry.leg_length, MAX_SLOPE, radius)
    level = position[:, 2] if upright else 0.0
    body = body._replace(
        rise=(smoothed_trend(body.rise + level, radius) - level) * rules.settings.body_height,
        tilt=body.tilt if rules.settings.body_tilt else quat.IDENTITY,
    )
    location, turn = position + quat.rotate(rotation, body.carry(geometry.body)), quat.multiply(rotation, body.tilt)
    if scene.ground is not None and rules.settings.body_height:
        trunk = location[:, None] + (geometry.trunk - geometry.body) @ quat.to_matrix(turn).swapaxes(1, 2)
        depth = scene.ground.heights(trunk) + BELLY_CLEARANCE_SHARE * geometry.hips[:, 2].min() - trunk[..., 2]
        location[:, 2] += smooth_cover(np.maximum(np.nan_to_num(depth).max(axis=1), 0), radius)
    values = np.column_stack([location, quat.to_euler_near(turn, track.heading[:, None] * UP)])
    every = max(round(float(track.fps) * time_scale(geometry.felt_leg_length) / KEYS_PER_SECOND), 1)
    return _sparse(track.frames, values, min(every, max(round(float(track.fps) / 4), 1)))


def _sparse(frames: Floats, values: Floats, every: int) -> dict[str, Curve]:
    """A key on every few frames, except inside a stretch in which the body is still."""
    rows = np.unique(np.r_[np.arange(0, len(frames), every), len(frames) - 1])
    still = np.abs(np.diff(values[rows], axis=0)).max(axis=1) < 1e-9
    stopped = np.r_[False, still] | np.r_[still, False]
    slopes = np.gradient(values, axis=0)[rows] * ~stopped[:, None]
    kept = ~(np.r_[False, still] & np.r_[still, False])
    names = part_channels(BODY_CONTROL, "location") + part_channels(BODY_CONTROL, "rotation")
    return curves_through(names, frames[rows[kept]], values[rows[kept]], np.repeat(slopes[kept, None], 2, axis=1))
