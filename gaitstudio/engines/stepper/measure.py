"""Measures a creature's legs in its stance, and makes that stance fit to walk from."""

from dataclasses import replace

import numpy as np

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import Curve
from gaitstudio.engines.stepper.geometry import LegGeometry
from gaitstudio.maths.arrays import Floats, length, level_direction, turned
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import rest_matrices, world_positions
from gaitstudio.model.rig import BODY_CONTROL, Rig
from gaitstudio.model.step_settings import LegSettings, StepSettings
from gaitstudio.rig.controls import control_location, foot_pose
from gaitstudio.rig.footprints import sole_outline
from gaitstudio.rig.ik import limb_of
from gaitstudio.rig.pose import carried_pose
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.recognition.facing import snapped_to_axis, turn_between
from gaitstudio.rig.recognition.legs import hip_joints

MIRROR_LEGS = 0.05  # within which two feet mirror each other in the rest pose
FOLDED_SHARE, UNFOLDED_SHARE = 0.5, 0.9  # hip to ankle, as shares of the straight leg


def measure_geometry(rig: Rig, stance: Clip) -> LegGeometry:
    """Measure the legs in a `stance` from `cycles.standing.standing_clip`."""
    frames, hips = np.zeros(1), hip_joints(rig.legs)
    posing = carried_pose(rig, stance, frames)
    hip_places = np.array([posing.world(joint).position[0] for joint in hips])
    forward = rig.forward + snapped_to_axis(turn_between(rest_matrices(rig.skeleton)[hips, :3, 3], hip_places))
    feet = [foot_pose(rig, stance, posing, leg, frames) for leg in rig.legs]
    homes = np.array([control_location(stance, leg.control, frames)[0] for leg in rig.legs])
    ankles = np.array([foot.ankle[0] for foot in feet])
    lengths = np.array([limb_of(rig, posing, leg).full_reach[0] if len(leg.chain) > 1 else np.inf for leg in rig.legs])
    soles = tuple(sole_outline(foot.points[0] - homes[i], forward, rig.leg_length) for i, foot in enumerate(feet))
    body, trunk = control_location(stance, BODY_CONTROL, frames)[0], _trunk(rig, posing, hip_places)
    return LegGeometry(
        rig.leg_length, forward, body, trunk, hip_places, homes, ankles, lengths, soles, rig.felt_leg_length
    )


def _trunk(rig: Rig, posing: Posing, hips: Floats) -> Floats:
    """The hips, and the trunk's foremost and hindmost joints to each side."""
    in_legs = {joint for hip in hip_joints(rig.legs) for joint in (hip, *rig.skeleton.descendants(hip))}
    joints = [] if rig.body is None else [joint for joint in rig.skeleton.descendants(rig.body) if joint not in in_legs]
    places = np.concatenate([hips, world_positions(rig.skeleton, posing.motion(), joints)[0]]) if joints else hips
    places = places[places[:, 2] >= min(hips[:, 2].min() / 2, places[:, 2].max())]  # a tail may drag
    return np.concatenate([hips, places[np.r_[places[:, :2].argmin(axis=0), places[:, :2].argmax(axis=0)]]])


def with_homes(geometry: LegGeometry, rig: Rig, settings: StepSettings) -> LegGeometry:
    """The geometry with the homes where the user has put them."""
    offsets = np.array([(*settings.legs.get(leg.name, LegSettings()).home_offset, 0.0) for leg in rig.legs])
    return replace(geometry, homes=geometry.homes + offsets, ankles=geometry.ankles + offsets)


def with_feet_abreast(rig: Rig, stance: Clip, geometry: LegGeometry) -> Clip:
    """Put each pair of feet side by side. An idle often has one foot forward, which would walk as a limp."""
    feet = rest_matrices(rig.skeleton)[[leg.foot for leg in rig.legs], :3, 3]
    feet = turned(feet - feet.mean(axis=0), -rig.forward)
    gaps = length(feet[:, None] * [1, -1, 1] - feet)
    twins = np.where(gaps.min(axis=1) < MIRROR_LEGS * rig.leg_length, gaps.argmin(axis=1), np.arange(len(feet)))
    forward = level_direction(geometry.forward)
    ahead = geometry.ankles @ forward
    shifts = (ahead[twins] - ahead)[:, None] / 2 * forward
    return _shifted(stance, {leg.control: shift for leg, shift in zip(rig.legs, shifts, strict=True)})


def with_legs_unfolded(stance: Clip, geometry: LegGeometry) -> Clip:
    """Standing up, if every leg is folded so far that its knee would go through the floor."""
    spans = geometry.hips - geometry.ankles
    if not (np.isfinite(geometry.lengths) & (length(spans) < FOLDED_SHARE * geometry.lengths)).all():
        return stance
    heights = np.sqrt((UNFOLDED_SHARE * geometry.lengths) ** 2 - length(spans[:, :2]) ** 2)
    return _shifted(stance, {BODY_CONTROL: np.array([0.0, 0.0, (heights - spans[:, 2]).min()])})


def _shifted(stance: Clip, shifts: dict[str, Floats]) -> Clip:
    curves: dict[str, Curve] = {}
    for control, shift in shifts.items():
        place = control_location(stance, control, np.zeros(1))[0] + shift
        curves |= dict(zip(part_channels(control, "location"), (make_curve([0.0], v) for v in place), strict=True))
    return stance.with_curves(curves)
