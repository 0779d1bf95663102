"""Curves from samples that were taken on both sides of each step."""

from dataclasses import replace

import numpy as np

from gaitstudio.curves.curve import Curve, Interpolation, dense_curves
from gaitstudio.formats.steps import INSTANT_FRAMES, Samples
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.channels import split_channel
from gaitstudio.model.motion import Motion
from gaitstudio.model.sampling import motion_curves
from gaitstudio.model.skeleton import Skeleton


def pose_curves(skeleton: Skeleton, motion: Motion, samples: Samples) -> dict[str, Curve]:
    """The motion's curves, as `motion_curves` gives them, but with constant keys where a part of a joint steps."""
    curves, parts = motion_curves(skeleton, motion), dict[tuple[str, str], list[str]]()
    for name, curve in curves.items() if samples.instants.any() else ():
        if len(curve) > 1:
            parts.setdefault(split_channel(name)[:2], []).append(name)
    for names in parts.values():
        values = np.column_stack([curves[name].values for name in names])
        curves.update(zip(names, track_curves(samples, values), strict=True))
    return curves


def track_curves(samples: Samples, values: Floats) -> list[Curve]:
    """One for each column of the (frames, width) values, with only the keys that they need."""
    if not samples.instants.any():
        return dense_curves(samples.frames, values)
    rows, stepped = samples.keys(values)
    frames = samples.frames[rows]
    held = stepped | (np.diff(frames, append=np.inf) < 1.5 * INSTANT_FRAMES)
    modes = np.where(held, Interpolation.CONSTANT, Interpolation.LINEAR).astype(np.uint8)
    return [replace(curve, interpolation=modes) for curve in dense_curves(frames, values[rows])]
