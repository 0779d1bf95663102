"""Turns a performance (where the hips and feet are, and how the other joints turn) into a clip."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from biped.bones import HEADS, NAMES, PARENTS, bone_axes, rest_axes
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, cross, length, unit
from gaitstudio.model.clip import DEFAULT_FPS, Clip
from gaitstudio.model.motion import Motion
from gaitstudio.model.sampling import motion_curves
from gaitstudio.model.skeleton import Skeleton

LONGEST_LEG = 0.997  # of its bones: any straighter and the knee snaps


def turn(pitch: ArrayLike = 0.0, roll: ArrayLike = 0.0, yaw: ArrayLike = 0.0) -> Floats:
    """From degrees. Positive angles tip an upright bone forwards, lean it to the left and turn it to the left."""
    angles = np.stack(np.broadcast_arrays(pitch, roll, yaw), axis=-1)
    return quat.from_euler(np.radians(angles.astype(float)), "YXZ")


@dataclass
class Foot:
    ankle: Floats  # (frames, 3)
    turn: Floats  # (frames, 4), from standing flat, in world space
    toe_turn: Floats


@dataclass
class Performance:
    name: str
    pelvis: Floats  # (frames, 3)
    feet: dict[str, Foot]
    turns: dict[str, Floats] = field(default_factory=dict)  # on top of the parent's, about the rest pose's world axes


def perform(skeleton: Skeleton, performance: Performance) -> Clip:
    count = len(performance.pelvis)
    still = np.tile(quat.IDENTITY, (count, 1))
    world: dict[str | None, Floats] = {None: still}  # each joint's turn from rest
    for name, parent in PARENTS.items():
        world[name] = quat.multiply(world[parent], performance.turns.get(name, still))
    for side, foot in performance.feet.items():
        hip = performance.pelvis + quat.rotate(world["pelvis"], HEADS[f"thigh_{side}"] - HEADS["pelvis"])
        world[f"thigh_{side}"], world[f"calf_{side}"] = _leg(side, hip, foot, performance.name)
        world[f"foot_{side}"], world[f"ball_{side}"] = foot.turn, foot.toe_turn
    posed = {name: quat.multiply(world[name], quat.from_matrix(rest_axes(name))) for name in NAMES}
    local = [
        quat.multiply(quat.inverse(posed[parent] if parent else still), posed[name]) for name, parent in PARENTS.items()
    ]
    location = np.tile(skeleton.rest_location, (count, 1, 1))
    location[:, NAMES.index("pelvis")] = performance.pelvis @ rest_axes("root")
    frames = np.arange(count, dtype=float)
    motion = Motion(frames, DEFAULT_FPS, location, np.stack(local, axis=1), np.ones_like(location))
    return Clip(performance.name, motion_curves(skeleton, motion), 0.0, count - 1.0)


def _leg(side: str, hip: Floats, foot: Foot, clip: str) -> tuple[Floats, Floats]:
    """The turns of thigh and calf that reach the ankle, with the knee over the toes."""
    names = [f"{bone}_{side}" for bone in ("thigh", "calf", "foot")]
    upper, lower = length(np.diff([HEADS[name] for name in names], axis=0))
    span, down = length(foot.ankle - hip)[:, None], unit(foot.ankle - hip)
    if span.max() > LONGEST_LEG * (upper + lower):
        raise ValueError(f"{clip}: the leg reaches {span.max() / (upper + lower):.1%} on frame {span.argmax()}")
    hinge = quat.rotate(foot.turn, np.array([1.0, 0.0, 0.0]))
    along = (span**2 + upper**2 - lower**2) / (2 * span)
    knee = hip + down * along + unit(cross(down, hinge)) * np.sqrt(upper**2 - along**2)
    thigh, calf = (
        quat.from_matrix(bone_axes(bone, cross(bone, cross(knee - hip, down))) @ rest_axes(name).T)
        for name, bone in zip(names, (knee - hip, foot.ankle - knee), strict=False)
    )
    return thigh, calf
