"""Turning the keys of one side of a character into those of the other."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from gaitstudio.curves.build import make_curve, with_values
from gaitstudio.curves.curve import Curve
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import Floats, length, level_direction, reflected
from gaitstudio.model.channels import ANGLE_PARTS, AXES, part_channels, resting_value, split_channel
from gaitstudio.model.clip import Clip
from gaitstudio.model.contact_settings import ClipContacts
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.rig import Rig

AXIS_TOLERANCE = 0.02  # axes this near to their mirror images swap whole curves; others are converted key by key
MAX_TWIN_DISTANCE_LEGS = 0.05  # how far a joint may lie from the mirror image of its twin
_OTHER_SIDE = {"left": "right", "right": "left", "l": "r", "r": "l"}
_SIDE = re.compile(
    r"Left|Right|(?<=[a-z])[LR](?![A-Za-z])"
    r"|(?<![A-Za-z])(?:left|right|LEFT|RIGHT|[lr](?![a-z])|[LR](?![A-Za-z])|[LR](?=[A-Z][a-z]))"
)


def flipped_name(name: str) -> str:
    """The other side's name: `foot_l` for `foot_r`, `LeftArm` for `RightArm`; the name itself if it has no side."""

    def other(match: re.Match[str]) -> str:
        side = match.group()
        swapped = _OTHER_SIDE[side.lower()]
        return swapped.upper() if side.isupper() else swapped.title() if side.istitle() else swapped

    return _SIDE.sub(other, name)


def flipped_curves(rig: Rig, clip: Clip, curves: Mapping[str, Curve], orders: Mapping[str, str]) -> dict[str, Curve]:
    """The curves, whose Euler orders are `orders`, as the other side's channels of `clip`. Handles are not placed."""
    mirror = _Mirror(rig)
    flipped = {}
    for target, part in dict.fromkeys(split_channel(name)[:2] for name in curves):
        twin = mirror.twin(target)
        if not part:
            flipped[twin] = curves[target]
            continue
        given = [curves.get(name) for name in part_channels(target, part)]
        from_to = (
            (orders.get(target, "XYZ"), clip.rotation_orders.get(twin, "XYZ")) if part == "rotation" else ("XYZ",) * 2
        )
        turned = _flipped_part(given, part, mirror.axes(target, twin), from_to)
        flipped |= {name: curve for name, curve in zip(part_channels(twin, part), turned, strict=True) if curve}
    return flipped


def flipped_contacts(rig: Rig, contacts: ClipContacts) -> ClipContacts:
    """What a clip remembers of each foot, as the other foot's."""
    twin = _Mirror(rig).twin
    return replace(
        contacts,
        replaced={twin(name): curve for name, curve in contacts.replaced.items()},
        marker_names=frozenset(map(flipped_name, contacts.marker_names)),
        overrides={twin(foot): spans for foot, spans in contacts.overrides.items()},
    )


def twin_joints(rig: Rig) -> list[int]:
    """For each joint, the one on the other side. One in the middle is its own twin."""
    twin = _Mirror(rig).twin
    twins = [rig.skeleton.indices[twin(name)] for name in rig.skeleton.names]
    return [other if twins[other] == joint else joint for joint, other in enumerate(twins)]


class _Mirror:
    """The upright plane through the origin along which the rig faces."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        side = level_direction(rig.forward + np.pi / 2)
        self._reflection = reflected(np.eye(3), side)
        rest = rest_matrices(rig.skeleton) if len(rig.skeleton) else np.zeros((0, 4, 4))
        positions, rotations, _ = transform.decompose(rest)
        self._positions = positions - (positions[rig.body or 0] if len(positions) else 0)
        self._bases = quat.to_matrix(rotations)

    def twin(self, target: str) -> str:
        """The target on the other side: by name where the rig has that name, else by place in the rest pose."""
        skeleton, named = self._rig.skeleton, flipped_name(target)
        if target in skeleton.indices:
            if named != target and named in skeleton.indices:
                return named
            return skeleton.names[self._opposite(skeleton.indices[target], range(len(skeleton)))]
        for field in ("control", "curve"):
            feet = {getattr(leg, field): leg.foot for leg in self._rig.legs}
            if target in feet and (named == target or named not in feet):
                foot = self._opposite(feet[target], feet.values())
                return next(name for name in feet if feet[name] == foot)
        return named

    def axes(self, target: str, twin: str) -> Floats:
        """(3, 3): from a vector along the target's axes to its mirror image along the twin's."""
        joints = self._rig.skeleton.indices
        if target not in joints:
            return self._reflection
        return self._bases[joints[twin]].T @ self._reflection @ self._bases[joints[target]]

    def _opposite(self, joint: int, among: Collection[int]) -> int:
        skeleton = self._rig.skeleton
        away = length(self._positions - self._reflection @ self._positions[joint])
        near = [other for other in among if away[other] < MAX_TWIN_DISTANCE_LEGS * self._rig.leg_length]
        alike = [other for other in near if len(skeleton.ancestors(other)) == len(skeleton.ancestors(joint))]
        return min(alike, key=lambda other: (round(float(away[other]), 6), other != joint), default=joint)


def _flipped_part(given: list[Curve | None], part: str, axes: Floats, orders: tuple[str, str]) -> list[Curve | None]:
    square = np.abs(axes - axes.round()).max() < AXIS_TOLERANCE
    sources = np.abs(axes).argmax(axis=1)
    signs = np.sign(axes[np.arange(3), sources])
    if part == "scale":
        return [given[source] for source in sources]
    if part in (*ANGLE_PARTS, "quaternion"):
        signs = -signs  # a mirror reverses the sense of a turn
    same_order = ["XYZ"[sources["XYZ".index(axis)]] for axis in orders[1]] == list(orders[0])
    if not square or (part == "rotation" and not same_order):
        return _converted(given, part, axes, orders)
    scalar, vector = given[:-3], given[-3:]
    return scalar + [_signed(vector[source], sign) for source, sign in zip(sources, signs, strict=True)]


def _signed(curve: Curve | None, sign: float) -> Curve | None:
    if curve is None or sign > 0:
        return curve
    return replace(curve, values=0.0 - curve.values, handles=None if curve.handles is None else curve.handles * (1, -1))


def _converted(given: list[Curve | None], part: str, axes: Floats, orders: tuple[str, str]) -> list[Curve | None]:
    """Every axis, keyed wherever any was. Each keeps its own keys' kinds if it was keyed on all those frames."""
    present = [curve for curve in given if curve]
    frames = np.unique(np.concatenate([curve.frames for curve in present]))
    rests = [resting_value(f"any.{part}.{axis}") for axis in AXES[part]]
    pairs = zip(given, rests, strict=True)
    rows = np.stack([evaluate(curve, frames) if curve else np.full(len(frames), rest) for curve, rest in pairs], axis=1)
    if part == "quaternion":
        rows[:, 1:] = rows[:, 1:] @ -axes.T
    elif part == "rotation":
        turns = quat.from_euler(rows, orders[0])
        turns[:, 1:] = turns[:, 1:] @ -axes.T
        rows = quat.to_euler_track(turns, orders[1])
    else:
        rows = rows @ (-axes.T if part == "roll" else axes.T)  # a roll is a rotation vector
    fullest = max(present, key=len)
    plain = fullest if len(fullest) == len(frames) else make_curve(frames, 0.0, cycle=fullest.cycle_after)
    patterns = [curve if curve and len(curve) == len(frames) else plain for curve in given]
    return [with_values(pattern, values.copy()) for pattern, values in zip(patterns, rows.T, strict=True)]
