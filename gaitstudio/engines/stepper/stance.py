"""Makes a standing pose fit to walk from."""

import numpy as np

from gaitstudio.curves.build import make_curve
from gaitstudio.engines.stepper.build import Build
from gaitstudio.maths.arrays import Floats, length, level_direction, turned
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.rig import BODY_CONTROL, Rig
from gaitstudio.rig.controls import control_location

TWINS = 0.05  # legs within which two feet mirror each other in the rest pose
FOLDED, UNFOLDED = 0.5, 0.9  # hip to ankle, as shares of the straight leg


def abreast(rig: Rig, stance: Clip, build: Build) -> Clip:
    """With each pair of feet side by side. An idle often has one foot forward, which would walk as a limp."""
    feet = rest_matrices(rig.skeleton)[[leg.foot for leg in rig.legs], :3, 3]
    feet = turned(feet - feet.mean(axis=0), -rig.forward)
    gaps = length(feet[:, None] * [1, -1, 1] - feet)
    twins = np.where(gaps.min(axis=1) < TWINS * rig.leg_length, gaps.argmin(axis=1), np.arange(len(feet)))
    forward = level_direction(build.forward)
    ahead = build.ankles @ forward
    shifts = (ahead[twins] - ahead)[:, None] / 2 * forward
    return _shifted(stance, {leg.control: shift for leg, shift in zip(rig.legs, shifts, strict=True)})


def risen(stance: Clip, build: Build) -> Clip:
    """Standing up, if every leg is folded so far that its knee would go through the floor."""
    spans = build.hips - build.ankles
    if not (np.isfinite(build.lengths) & (length(spans) < FOLDED * build.lengths)).all():
        return stance
    heights = np.sqrt((UNFOLDED * build.lengths) ** 2 - length(spans[:, :2]) ** 2)
    return _shifted(stance, {BODY_CONTROL: np.array([0.0, 0.0, (heights - spans[:, 2]).min()])})


def _shifted(stance: Clip, shifts: dict[str, Floats]) -> Clip:
    return stance.with_curves(
        {
            name: make_curve([0.0], value)
            for control, shift in shifts.items()
            for name, value in zip(
                part_channels(control, "location"),
                control_location(stance, control, np.zeros(1))[0] + shift,
                strict=True,
            )
        }
    )
