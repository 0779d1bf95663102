"""Which frames and curves of a clip a writer is asked for."""

from fractions import Fraction
from math import floor

import numpy as np

from gaitstudio.curves.curve import Curve, Interpolation
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.errors import GaitError
from gaitstudio.formats.types import ExportSettings
from gaitstudio.limits import check_frames
from gaitstudio.maths.arrays import Bools, Floats
from gaitstudio.model.clip import FRAME_SLACK, Clip
from gaitstudio.model.skin import Skin


def output_rate(clip: Clip, options: ExportSettings) -> Fraction:
    return options.rate or clip.fps


def output_frames(clip: Clip, options: ExportSettings, joints: int = 1) -> Floats:
    """The clip's frames to sample: evenly spaced at the output rate, so fractional if that is not the clip's."""
    first, last = options.frame_range or (clip.start, clip.end)
    if last < first:
        raise GaitError(f"{clip.name}: the range ends (frame {last:g}) before it starts (frame {first:g}). Swap them.")
    step = clip.fps / output_rate(clip, options)
    check_frames((last - first) / float(step), clip.name, joints)
    count = floor((last - first + FRAME_SLACK) / float(step)) + 1
    return first + np.arange(count, dtype=float) * step.numerator / step.denominator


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
    """For formats with only linear and held keys: each frame's value, and whether it is held until the next."""
    segment = np.clip(np.searchsorted(curve.frames, frames + 1e-6) - 1, 0, len(curve) - 1)
    return evaluate(curve, frames), curve.interpolation[segment] == Interpolation.CONSTANT


def output_properties(clip: Clip, options: ExportSettings, skin: Skin | None) -> list[str]:
    """The plain curves of a file with poses. Those of morph targets go with the meshes instead."""
    morphs = {morph.channel for morph in skin.morphs} if skin else ()
    return [name for name in output_plain_channels(clip, options) if name not in morphs]
