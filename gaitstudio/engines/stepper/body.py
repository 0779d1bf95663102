"""Carries the body along the path, at the height and tilt that its feet give it."""

from collections.abc import Sequence

import numpy as np

from gaitstudio.curves.curve import Curve
from gaitstudio.engines.stepper.foot_keys import curves_through
from gaitstudio.engines.stepper.prints import Prints, Setting
from gaitstudio.engines.stepper.rules import Rules, beat_of
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Floats, interpolate_rows, length
from gaitstudio.maths.signals import smooth_cover, smoothed_trend
from gaitstudio.model.channels import part_channels
from gaitstudio.model.rig import BODY_CONTROL

KEY_RATE = 10  # per second, for a leg of one metre
NARROW = 0.15  # legs. Feet closer together than about this, as a biped's are, hardly tilt the body
BELLY_ROOM = 0.5  # of the hips' usual height, which a low body keeps over a stair's edge
STEEPEST = 0.7  # rise over run


def body_curves(prints: Sequence[Prints], setting: Setting, rules: Rules) -> dict[str, Curve]:
    track, build = setting.track, setting.build
    position, rotation = track.position, track.rotation
    radius = min(rules.sizes.body_smoothing * float(track.fps), len(track) - 1)
    if setting.ground is not None:
        position = np.column_stack([position[:, :2], smoothed_trend(position[:, 2], radius)])
        rotation = quat.from_yaw(track.heading)

    # Through a step, a foot counts as being on the straight way between its footprints.
    feet = np.stack([_ground_track(own, track.frames) for own in prints], axis=1)
    feet = (feet - position[:, None]) @ quat.to_matrix(rotation)
    middle = build.hips.mean(axis=0)  # the body tilts about this point, so the hips stay over their feet
    slopes = _slopes(feet, build.leg_length)
    heights = feet[..., 2].mean(axis=1) + (slopes * (middle[:2] - feet[..., :2].mean(axis=1))).sum(axis=1)
    if rules.settings.body_height:
        level = position[:, 2] if setting.ground is not None else 0.0
        heights = smoothed_trend(heights + level, radius) - level
    else:
        heights = np.zeros(len(track))
    slopes = smoothed_trend(slopes, radius) * (rules.settings.body_tilt and len(prints) > 2)
    tilt = quat.between(UP, np.column_stack([-slopes, np.ones(len(track))]))

    local = middle + heights[:, None] * UP + quat.rotate(tilt, build.body - middle)
    location, turn = position + quat.rotate(rotation, local), quat.multiply(rotation, tilt)
    if setting.ground is not None and rules.settings.body_height:
        trunk = location[:, None] + (build.trunk - build.body) @ quat.to_matrix(turn).swapaxes(1, 2)
        depth = setting.ground.heights(trunk) + BELLY_ROOM * build.hips[:, 2].min() - trunk[..., 2]
        location[:, 2] += smooth_cover(np.maximum(np.nan_to_num(depth).max(axis=1), 0), radius)
    values = np.column_stack([location, quat.to_euler_near(turn, track.heading[:, None] * UP)])
    every = max(round(float(track.fps) * beat_of(build.leg_length) / KEY_RATE), 1)
    return _sparse(track.frames, values, min(every, max(round(float(track.fps) / 4), 1)))


def _ground_track(prints: Prints, frames: Floats) -> Floats:
    times = np.column_stack([prints.lands, prints.lifts]).ravel()
    return interpolate_rows(prints.positions, np.interp(frames, times, np.arange(len(times)) // 2))


def _slopes(feet: Floats, leg_length: float) -> Floats:
    """(frames, 2): of the plane that lies nearest to the feet."""
    centred = feet - feet.mean(axis=1, keepdims=True)
    moments = centred[..., :2].swapaxes(1, 2) @ centred / feet.shape[1]
    spreads, axes = np.linalg.eigh(moments[..., :2])
    # Full weight along a long body, and fading to none across a narrow one.
    weights = spreads / (spreads**2 + (NARROW * leg_length) ** 4)
    slopes = np.einsum("fab,fb,fcb,fc->fa", axes, weights, axes, moments[..., 2])
    return slopes / np.maximum(length(slopes) / STEEPEST, 1.0)[:, None]


def _sparse(frames: Floats, values: Floats, every: int) -> dict[str, Curve]:
    """A key on every few frames, except inside a stretch in which the body is still."""
    rows = np.unique(np.r_[np.arange(0, len(frames), every), len(frames) - 1])
    still = np.abs(np.diff(values[rows], axis=0)).max(axis=1) < 1e-9
    stopped = np.r_[False, still] | np.r_[still, False]
    slopes = np.gradient(values, axis=0)[rows] * ~stopped[:, None]
    kept = ~(np.r_[False, still] & np.r_[still, False])
    names = part_channels(BODY_CONTROL, "location") + part_channels(BODY_CONTROL, "rotation")
    return curves_through(names, frames[rows[kept]], values[rows[kept]], np.repeat(slopes[kept, None], 2, axis=1))
