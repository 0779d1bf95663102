"""Which frames and curves of a clip a writer is asked for."""

from fractions import Fraction
from math import cos, floor

import numpy as np

from gaitstudio.curves.curve import Curve, Interpolation
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.errors import GaitError
from gaitstudio.formats.rates import FRAME_TOLERANCE
from gaitstudio.formats.steps import Samples
from gaitstudio.formats.types import ExportSettings
from gaitstudio.limits import check_frames
from gaitstudio.maths.arrays import Bools, Floats
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import FRAME_SLACK, Clip, ClipRole
from gaitstudio.model.sampling import sample_rotation
from gaitstudio.model.skin import Skin

MAX_SEAM_RADIANS = 0.01  # between a loop's first pose and its last; no capture returns this closely by chance


def output_rate(clip: Clip, options: ExportSettings) -> Fraction:
    return options.rate or clip.fps


def output_frames(clip: Clip, options: ExportSettings, joints: int = 1) -> Floats:
    """The rows of a table: evenly spaced at the output rate, so fractional if that is not the clip's.

    Only a loop, which would not close without it, gets a last row that is off that grid.
    """
    grid, end = _grid(clip, options, joints)
    return np.append(grid, end) if end is not None and options.frame_range is None and _is_loop(clip) else grid


def key_frames(clip: Clip, options: ExportSettings, joints: int = 1) -> Floats:
    """The frames to key in a format whose keys state their times: the samples, and an end that lies between two."""
    grid, end = _grid(clip, options, joints)
    return grid if end is None else np.append(grid, end)


def pose_samples(clip: Clip, frames: Floats) -> Samples:
    """Where to solve the pose, so that its steps stay sharp."""
    heard = clip.curves.keys() - clip.plain_channels - clip.muted
    return Samples.of((clip.curves[name] for name in heard), frames)


def evenly_spaced(frames: Floats) -> Floats:
    """The same span without a short last step, for a file that has only whole frames.

    It plays for up to half a frame more or less than the clip does.
    """
    if len(frames) < 3:
        return frames
    step = frames[1] - frames[0]
    if frames[-1] - frames[-2] > step - FRAME_TOLERANCE:
        return frames
    return np.linspace(frames[0], frames[-1], round((frames[-1] - frames[0]) / step) + 1)


def _grid(clip: Clip, options: ExportSettings, joints: int) -> tuple[Floats, float | None]:
    """The frames at the output rate, and the end of the range if they fall short of it."""
    first, last = options.frame_range or (clip.start, clip.end)
    if last < first:
        raise GaitError(f"{clip.name}: the range ends (frame {last:g}) before it starts (frame {first:g}). Swap them.")
    step = clip.fps / output_rate(clip, options)
    check_frames((last - first) / float(step), clip.name, joints)
    count = floor((last - first + FRAME_SLACK) / float(step)) + 1
    grid = first + np.arange(count, dtype=float) * step.numerator / step.denominator
    return grid, last if last - grid[-1] > FRAME_TOLERANCE else None


def _is_loop(clip: Clip) -> bool:
    """Whether it is marked as one, or its joints turn and end as they start. Files do not mark their loops."""
    if clip.loops or clip.role == ClipRole.CYCLE:
        return True
    turning = [
        target
        for target, parts in clip.parts.items()
        for part in parts & {"rotation", "quaternion"}
        if any(name in clip.curves and not clip.curves[name].is_level for name in part_channels(target, part))
    ]
    ends = (sample_rotation(clip, target, np.array([clip.start, clip.end])) for target in turning)
    return bool(turning) and all(abs(first @ last) > cos(MAX_SEAM_RADIANS / 2) for first, last in ends)


def output_times(clip: Clip, frames: Floats) -> Floats:
    """Seconds from the first sample."""
    return (frames - frames[0]) / float(clip.fps)


def output_channels(clip: Clip, options: ExportSettings) -> list[str]:
    if options.channels is None:
        return list(clip.curves)
    for name in options.channels:
        if name not in clip.curves:
            known = ", ".join((clip.plain_channels or list(clip.curves))[:8])
            raise GaitError(
                f"{clip.name} has no curve named {name}." + (f" Its curves include {known}." if known else "")
            )
    return list(options.channels)


def output_plain_channels(clip: Clip, options: ExportSettings) -> list[str]:
    """The chosen curves that move nothing, such as contacts."""
    plain = set(clip.plain_channels)
    return [name for name in output_channels(clip, options) if name in plain]


def output_keys(curve: Curve, frames: Floats) -> tuple[Floats, Bools]:
    """Each frame's value and whether it is held until the next, for formats with only linear and held keys."""
    segment = np.clip(np.searchsorted(curve.frames, frames + 1e-6) - 1, 0, len(curve) - 1)
    return evaluate(curve, frames), curve.interpolation[segment] == Interpolation.CONSTANT


def output_properties(clip: Clip, options: ExportSettings, skin: Skin | None) -> list[str]:
    """The plain curves of a file with poses. Those of morph targets go with the meshes instead."""
    morphs = {morph.channel for morph in skin.morphs} if skin else ()
    return [name for name in output_plain_channels(clip, options) if name not in morphs]
