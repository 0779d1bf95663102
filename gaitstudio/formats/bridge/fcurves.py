"""Between Blender's F-curves and our channels."""

from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum

import numpy as np

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import (
    SAME_FRAME,
    Curve,
    CycleMode,
    Easing,
    Extrapolation,
    HandleType,
    Interpolation,
    KeyType,
    dense_curve,
)
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.curves.handles import place_handles, with_handles
from gaitstudio.formats.bridge.schema import FCurve
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, Ints, length, unit

PROPERTIES = {
    "location": "location",
    "rotation": "rotation_euler",
    "quaternion": "rotation_quaternion",
    "scale": "scale",
}
AXIS_ANGLE = "rotation_axis_angle"
AXIS_MIX_TOLERANCE = 1e-4  # of the largest term: an axis that adds less than this to another is rounding


def rotation_part(mode: str) -> str:
    """Axis and angle is a quaternion while it is here."""
    return "rotation" if mode in quat.EULER_ORDERS else "quaternion"


def from_blender(entry: FCurve) -> Curve:
    def codes(kind: type[IntEnum], words: list[str]) -> Ints:
        return np.array([kind[word] for word in words])

    frames, values = np.array(entry.points).T
    curve = make_curve(
        frames,
        values,
        types=codes(KeyType, entry.types),
        interpolation=codes(Interpolation, entry.interpolation),
        easing=codes(Easing, entry.easing),
        handle_types=np.column_stack([codes(HandleType, entry.left_types), codes(HandleType, entry.right_types)]),
        handles=np.stack([entry.left, entry.right], axis=1),
        extrapolation=Extrapolation[entry.extrapolation],
        place=False,
    )
    return replace(curve, cycle_before=CycleMode[entry.cycles[0]], cycle_after=CycleMode[entry.cycles[1]])


def to_blender(curve: Curve, bone: str, prop: str, index: int) -> FCurve:
    def words(kind: type[IntEnum], codes: Ints) -> list[str]:
        return np.array([member.name for member in kind])[codes].tolist()

    curve = place_handles(with_handles(curve)) if curve.handles is None else curve
    assert curve.handles is not None and curve.handle_types is not None
    return FCurve(
        bone,
        prop,
        index,
        np.column_stack([curve.frames, curve.values]).tolist(),
        curve.handles[:, 0].tolist(),
        curve.handles[:, 1].tolist(),
        words(KeyType, curve.types),
        words(Interpolation, curve.interpolation),
        words(Easing, curve.easing),
        words(HandleType, curve.handle_types[:, 0]),
        words(HandleType, curve.handle_types[:, 1]),
        curve.extrapolation.name,
        (curve.cycle_before.name, curve.cycle_after.name),
    )


def mixed(curves: Sequence[Curve | None], matrix: Floats) -> list[Curve | None]:
    """Three curves times a 3x3 matrix. Keys and handles carry over wherever an axis draws on just one other."""
    result: list[Curve | None] = []
    for row in matrix:
        strong = np.abs(row) > AXIS_MIX_TOLERANCE * np.abs(row).max()
        terms = [(float(factor), c) for factor, c, kept in zip(row, curves, strong, strict=True) if kept and c]
        if len(terms) > 1:
            result.append(_sum([_scaled(*term) for term in terms]))
        else:
            result.append(_scaled(*terms[0]) if terms else None)
    return result


def axis_angle_to_quaternion(curves: Sequence[Curve], frames: Floats) -> list[Curve]:
    """Keyed on these frames too, because a quaternion would take another way between the same keys."""
    frames = np.union1d(_all_frames(curves), frames)
    angle, *axis = (evaluate(curve, frames) for curve in curves)
    turns = quat.normalised(quat.from_axis_angle(unit(np.array(axis).T), angle))
    return [_keyed_like(max(curves, key=len), frames, column) for column in quat.continuous(turns).T]


def rotation_in_mode(like: Curve, frames: Floats, turns: Floats, mode: str) -> list[Curve]:
    """The rotations as the channels of one of Blender's modes, typed like `like`."""
    turns = quat.continuous(turns)
    if mode in quat.EULER_ORDERS:
        columns = quat.to_euler_track(turns, mode)
    elif mode == "QUATERNION":
        columns = turns
    else:
        sine = length(turns[:, 1:])
        # No turn has no axis: take the next one that there is, so that the axis does not swing.
        known = np.flatnonzero(sine > 1e-6)
        axis = np.tile([0.0, 1.0, 0.0], (len(frames), 1))
        if len(known):
            axis = unit(turns[known[np.searchsorted(known, np.arange(len(frames))).clip(0, len(known) - 1)], 1:])
        signs = np.cumprod(np.where(np.einsum("ij,ij->i", axis, np.vstack([axis[:1], axis[:-1]])) < 0, -1.0, 1.0))
        columns = np.column_stack([quat.unwrapped(2 * np.arctan2(sine * signs, turns[:, 0])), axis * signs[:, None]])
    return [_keyed_like(like, frames, column) for column in columns.T]


def _all_frames(curves: Sequence[Curve]) -> Floats:
    return np.unique(np.concatenate([curve.frames for curve in curves]))


def _sum(curves: list[Curve]) -> Curve:
    """Exact if the curves' keys and handles share their frames; else true at the keys alone."""
    model, frames = max(curves, key=len), _all_frames(curves)
    total = _keyed_like(model, frames, np.sum([evaluate(curve, frames) for curve in curves], axis=0))
    handles = [curve.handles for curve in curves if curve.handles is not None and len(curve) == len(frames)]
    if len(handles) < len(curves) or not np.allclose(np.array(handles)[..., 0], handles[0][..., 0], atol=SAME_FRAME):
        return total
    summed = np.stack([handles[0][..., 0], np.sum(handles, axis=0)[..., 1]], axis=-1)
    return replace(total, handles=summed, handle_types=np.full((len(total), 2), HandleType.FREE, np.uint8))


def _scaled(factor: float, curve: Curve) -> Curve:
    handles = None if curve.handles is None else curve.handles * [1.0, factor]
    return replace(curve, values=curve.values * factor, handles=handles)


def _keyed_like(model: Curve, frames: Floats, values: Floats) -> Curve:
    """New keys take the interpolation of the model's key before them, and stay held inside its holds."""
    if model.handles is None and np.array_equal(model.frames, frames):
        return replace(dense_curve(frames, values), types=model.types, interpolation=model.interpolation)
    before = (np.searchsorted(model.frames, frames, side="right") - 1).clip(0)
    after = np.searchsorted(model.frames, frames).clip(0, len(model) - 1)
    between = np.where(model.types[after] == KeyType.JITTER, KeyType.JITTER, KeyType.KEYFRAME)
    types = np.where(before == after, model.types[before], between)
    modes, easing = model.interpolation[before], model.easing[before]
    return make_curve(frames, values, types=types, interpolation=modes, easing=easing, cycle=model.cycle_after)
