"""Trimming, retiming and holding an insert."""

from dataclasses import replace
from math import isfinite

from gaitstudio.errors import GaitError
from gaitstudio.model.clip import FRAME_SLACK, Clip
from gaitstudio.model.layers import Layer
from gaitstudio.pipeline.inserts import MIN_FRAMES, trimmed_range

MIN_SPEED, MAX_SPEED = 0.1, 5.0
MAX_HOLD_SECONDS = 600.0
INSERT_FIELDS = ("trim", "speed", "hold", "landing", "weight", "fade_in", "fade_out")  # that a script may give


def check_insert(layer: Layer, clip: Clip) -> None:
    if not MIN_SPEED <= layer.speed <= MAX_SPEED:
        raise GaitError(f"The insert {layer.name} needs a speed from {MIN_SPEED:g} to {MAX_SPEED:g} times its clip's.")
    if not 0 <= layer.hold <= MAX_HOLD_SECONDS:
        raise GaitError(f"The insert {layer.name} can be held for 0 to {MAX_HOLD_SECONDS:g} seconds.")
    if layer.landing is not None and not (len(layer.landing) == 3 and all(map(isfinite, layer.landing))):
        raise GaitError(f"The landing of the insert {layer.name} must be three numbers: X, Y and Z.")
    if layer.trim is not None and not (len(layer.trim) == 2 and layer.trim[0] + MIN_FRAMES <= layer.trim[1]):
        raise GaitError(
            f"The insert {layer.name} must play at least {MIN_FRAMES + 1} frames of {clip.name}. Trim it less."
        )


def check_trim(layer: Layer, clip: Clip) -> None:
    """For a range that is being set. One that its clip has since shrunk from is cut to fit when it is played."""
    if layer.trim and not clip.start - FRAME_SLACK <= layer.trim[0] <= layer.trim[1] <= clip.end + FRAME_SLACK:
        raise GaitError(f"{clip.name} runs from frame {clip.start:g} to {clip.end:g}. Trim the insert within those.")


def with_ends_moved(
    layer: Layer, clip: Clip, fps: float, moves: tuple[float, float], retimes: bool
) -> tuple[Layer, float]:
    """The insert with its ends moved by frames of the shot, and how far its start did move.

    An end trims the clip, and beyond the clip's last frame it holds that pose. With `retimes` it changes the speed.
    """
    (start, end), rate = trimmed_range(clip, layer.trim), layer.speed * float(clip.fps) / fps
    if retimes:
        frames = (end - start) / rate
        speed = min(max(layer.speed * frames / max(frames + moves[1] - moves[0], 1), MIN_SPEED), MAX_SPEED)
        return replace(layer, speed=speed), round(frames - frames * layer.speed / speed) * bool(moves[0])
    whole = trimmed_range(clip, None)
    first = min(max(start + round(moves[0] * rate), whole[0]), end - MIN_FRAMES)
    beyond = moves[1] + layer.hold * fps  # from the last frame that is played
    last = end if layer.hold and beyond >= 0 else min(max(end + round(beyond * rate), first + MIN_FRAMES), whole[1])
    hold = min(max(round(beyond - (last - end) / rate), 0) / fps, MAX_HOLD_SECONDS) * (last == whole[1] or last == end)
    trim = None if (first, last) == whole else (first, last)
    return replace(layer, trim=trim, hold=hold), round((first - start) / rate)
