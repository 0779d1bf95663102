"""The body, root and foot controls of a clip: where they are on each frame."""

from typing import NamedTuple

import numpy as np

from gaitstudio.curves.curve import Curve, dense_curves
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Bools, Floats, distance_along, length, runs
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.rig import BODY_CONTROL, ROOT_CONTROL, Leg, Rig
from gaitstudio.model.sampling import sample_clip, sample_part, sample_rotation
from gaitstudio.rig.footing import rolled_foot
from gaitstudio.rig.holds import held_mask, spans_one_cycle
from gaitstudio.rig.posing import Posing, rest_posing
from gaitstudio.rig.soles import foot_joints, sole_of

STILL_LEGS = 1e-5  # of travel: rounding, and no movement


class FootPose(NamedTuple):
    """Where a foot's control puts it, in world space, whether or not the leg reaches."""

    ankle: Floats  # (frames, 3)
    rotation: Floats  # (frames, 4)
    points: Floats  # (frames, points, 3): the sole
    held: Bools


def has_control(rig: Rig, clip: Clip, control: str) -> bool:
    return control in clip.parts and control not in rig.skeleton.indices


def controlled_legs(rig: Rig, clip: Clip) -> list[Leg]:
    return [leg for leg in rig.legs if has_control(rig, clip, leg.control)]


def carried_joints(rig: Rig) -> list[int]:
    """The joints that the body control moves directly: all that hang from the root, or from nothing."""
    skeleton = rig.skeleton
    fixed = {-1} if rig.root is None else {-1, rig.root, *skeleton.ancestors(rig.root)}
    return [joint for joint, parent in enumerate(skeleton.parents.tolist()) if parent in fixed and joint not in fixed]


def body_rest(rig: Rig) -> tuple[Floats, Floats]:
    """The world position and rotation of the body joint at rest. The body control turns about that point."""
    if rig.body is None:
        return np.zeros(3), quat.IDENTITY
    placed = rest_posing(rig.skeleton).world(rig.body)
    return placed.position[0], placed.rotation[0]


def control_location(clip: Clip, control: str, frames: Floats, unkeyed: Floats | None = None) -> Floats:
    """(frames, 3), `adjust` included. An axis without keys takes its value from `unkeyed`."""
    location = sample_part(clip, control, "location", frames)
    if unkeyed is not None:
        location = np.where(_keyed(clip, control), location, unkeyed)
    if "adjust" in clip.parts.get(control, ()):
        location = location + sample_part(clip, control, "adjust", frames)
    return location


def _keyed(clip: Clip, control: str) -> list[bool]:
    return [name in clip.curves and name not in clip.muted for name in part_channels(control, "location")]


def carry_body(rig: Rig, clip: Clip, posing: Posing, frames: Floats) -> None:
    """Apply the body control, and the root control, which moves the root joint from under the others."""
    carried = carried_joints(rig)
    if has_control(rig, clip, BODY_CONTROL):
        pivot, turn = body_rest(rig)[0], sample_rotation(clip, BODY_CONTROL, frames)
        shift = control_location(clip, BODY_CONTROL, frames, pivot) - quat.rotate(turn, pivot)
        for joint in carried:
            posing.carry(joint, shift, turn)
    if rig.root is not None and has_control(rig, clip, ROOT_CONTROL):
        before = [posing.world(joint) for joint in carried]
        posing.carry(
            rig.root, control_location(clip, ROOT_CONTROL, frames), sample_rotation(clip, ROOT_CONTROL, frames)
        )
        for joint, placed in zip(carried, before, strict=True):
            posing.place(joint, placed.position, placed.rotation)


def flattest_row(clip: Clip, control: str, frames: Floats) -> int:
    """The row with the least roll, of the frames on which the foot is held."""
    roll = length(sample_part(clip, control, "roll", frames))
    return int(np.argmin(roll + np.pi * ~held_mask(clip, control, frames)))


def foot_pose(rig: Rig, clip: Clip, posing: Posing, leg: Leg, frames: Floats) -> FootPose:
    unkeyed = None if all(_keyed(clip, leg.control)) else _footprint_under(rig, clip, posing, leg)[0]
    location, turn = control_location(clip, leg.control, frames, unkeyed), sample_rotation(clip, leg.control, frames)
    held = _standing(held_mask(clip, leg.control, frames), location, STILL_LEGS * rig.leg_length)
    roll, loops = sample_part(clip, leg.control, "roll", frames), spans_one_cycle(clip, leg.control, frames)
    rolled = rolled_foot(posing, leg, sole_of(rig, clip, leg), roll, held, loops)
    points = location[:, None] + rolled.points @ quat.to_matrix(turn).swapaxes(1, 2)
    return FootPose(location + quat.rotate(turn, rolled.ankle), quat.multiply(turn, rolled.rotation), points, held)


def _standing(held: Bools, location: Floats, still: float) -> Bools:
    """A foot that does not leave its footprint between two plants makes no swing, as before a second EXTREME."""
    gaps = runs(~held)
    starts, stops = gaps[(gaps[:, 0] > 0) & (gaps[:, 1] < len(held))].T
    covered, standing = distance_along(location), held.copy()
    for start, stop in np.column_stack([starts, stops])[covered[stops] - covered[starts - 1] < still].tolist():
        standing[start:stop] = True
    return standing


def _footprint_under(rig: Rig, clip: Clip, posing: Posing, leg: Leg) -> tuple[Floats, Floats, Floats]:
    """The location, yaw and roll of a control that would leave the foot where `posing` has it."""
    foot, sole = posing.world(leg.foot), sole_of(rig, clip, leg)
    turn = quat.multiply(foot.rotation, quat.inverse(sole.flat_rotation))
    yaw = quat.yaw(turn)
    roll = quat.to_rotation_vector(quat.multiply(quat.from_yaw(-yaw), turn))
    rolled = rolled_foot(posing, leg, sole, roll, np.zeros(len(roll), dtype=bool))
    return foot.position - quat.rotate(quat.from_yaw(yaw), rolled.ankle), yaw, roll


def control_values(rig: Rig, clip: Clip, control: str, frame: float) -> dict[str, float]:
    """The control's channels on a frame. For a control without keys: the values at which it changes nothing."""
    frames = np.array([frame], dtype=float)
    leg = None if control in rig.skeleton.indices else rig.leg_of_control(control)
    parts = {part: sample_part(clip, control, part, frames) for part in ("location", "rotation")}
    if leg is not None:
        posing = Posing(rig.skeleton, sample_clip(rig.skeleton, clip, frames, foot_joints(leg)))
        carry_body(rig, clip, posing, frames)
        location, yaw, roll = _footprint_under(rig, clip, posing, leg)
        parts["location"] = np.where(_keyed(clip, control), parts["location"], location)
        parts["roll"] = sample_part(clip, control, "roll", frames)
        if not has_control(rig, clip, control):
            parts |= {"rotation": yaw[:, None] * [0, 0, 1], "roll": roll}
    elif control == BODY_CONTROL:
        parts["location"] = np.where(_keyed(clip, control), parts["location"], body_rest(rig)[0])
    return {
        name: float(value)
        for part, values in parts.items()
        for name, value in zip(part_channels(control, part), values[0], strict=True)
    }


def with_foot_controls(rig: Rig, clip: Clip, posing: Posing) -> Clip:
    """The clip with a dense control for each leg that lacks one, which leaves its foot where `posing` has it."""
    curves: dict[str, Curve] = {}
    for leg in rig.legs:
        if leg.control not in clip.parts and leg.control not in rig.skeleton.indices:
            location, yaw, roll = _footprint_under(rig, clip, posing, leg)
            names = [name for part in ("location", "rotation", "roll") for name in part_channels(leg.control, part)]
            values = np.hstack([location, np.outer(quat.unwrapped(yaw), UP), roll])
            curves.update(zip(names, dense_curves(clip.frames, values), strict=True))
    return clip.with_curves(curves) if curves else clip
