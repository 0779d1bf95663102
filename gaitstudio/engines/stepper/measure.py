"""Reads a creature's build from its stance."""

from dataclasses import replace

import numpy as np

from gaitstudio.engines.stepper.build import Build
from gaitstudio.maths.arrays import Floats, dot, length, turned
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import rest_matrices, world_positions
from gaitstudio.model.rig import BODY_CONTROL, Rig
from gaitstudio.model.step_settings import LegSettings, StepSettings
from gaitstudio.rig.controls import control_location, foot_pose
from gaitstudio.rig.ik import limb_of
from gaitstudio.rig.pose import carried_pose
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.recognition.facing import squared_up, turn_between
from gaitstudio.rig.recognition.legs import hip_joints

SMALLEST_SOLE = 0.035  # legs, to each side: even a pointed foot keeps this far from an edge
SOLE_SHAPE = 0.45  # width over length


def measure_build(rig: Rig, stance: Clip) -> Build:
    """`stance` is from `cycles.standing.standing_clip`."""
    frames, hips = np.zeros(1), hip_joints(rig.legs)
    posing = carried_pose(rig, stance, frames)
    hip_places = np.array([posing.world(joint).position[0] for joint in hips])
    forward = rig.forward + squared_up(turn_between(rest_matrices(rig.skeleton)[hips, :3, 3], hip_places))
    homes, ankles, lengths, middles, halves, yaws = [], [], [], [], [], []
    for leg in rig.legs:
        foot, home = foot_pose(rig, stance, posing, leg, frames), control_location(stance, leg.control, frames)[0]
        sole = (foot.points[0] - home) * [1, 1, 0]
        apart = (sole[:, None] - sole).reshape(-1, 3)
        longest = apart[dot(apart, apart).argmax()]
        yaw = float(np.arctan2(longest[1], longest[0])) if length(longest) > SMALLEST_SOLE * rig.leg_length else forward
        outline = turned(sole, -yaw)
        half = np.ptp(outline[:, :2], axis=0) / 2
        homes.append(home)
        ankles.append(foot.ankle[0])
        lengths.append(limb_of(rig, posing, leg).full_reach[0] if len(leg.chain) > 1 else np.inf)
        middles.append(turned((outline.min(axis=0) + outline.max(axis=0)) / 2, yaw))
        halves.append(np.maximum(half, np.maximum(SMALLEST_SOLE * rig.leg_length, [0, SOLE_SHAPE * half[0]])))
        yaws.append(yaw)
    body = control_location(stance, BODY_CONTROL, frames)[0]
    columns = map(np.array, (homes, ankles, lengths, middles, halves, yaws))
    return Build(rig.leg_length, forward, body, _trunk(rig, posing, hip_places), hip_places, *columns)


def _trunk(rig: Rig, posing: Posing, hips: Floats) -> Floats:
    """The hips, and the trunk's foremost and hindmost joints to each side."""
    in_legs = {joint for hip in hip_joints(rig.legs) for joint in (hip, *rig.skeleton.descendants(hip))}
    joints = [] if rig.body is None else [joint for joint in rig.skeleton.descendants(rig.body) if joint not in in_legs]
    places = np.concatenate([hips, world_positions(rig.skeleton, posing.motion(), joints)[0]]) if joints else hips
    places = places[places[:, 2] >= min(hips[:, 2].min() / 2, places[:, 2].max())]  # a tail may drag
    return np.concatenate([hips, places[np.r_[places[:, :2].argmin(axis=0), places[:, :2].argmax(axis=0)]]])


def with_homes(build: Build, rig: Rig, settings: StepSettings) -> Build:
    """The build with the homes where the user has put them."""
    offsets = np.array([(*settings.legs.get(leg.name, LegSettings()).home_offset, 0.0) for leg in rig.legs])
    return replace(build, homes=build.homes + offsets, ankles=build.ankles + offsets) if offsets.any() else build
