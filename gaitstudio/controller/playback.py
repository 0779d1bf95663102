"""Where the playhead is, from a clock, so that a slow frame never slows the motion."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gaitstudio.maths.arrays import Floats
from gaitstudio.model.clip import Clip
from gaitstudio.pipeline.preview import Preview

_SEAM_MARGIN_FRAMES = 1e-6  # the cycle's very end would be the start of the next repeat


class Playback:
    def __init__(self, clock: Callable[[], float] = time.perf_counter) -> None:
        self.clock = clock
        self.backwards = False
        self._last = 0.0

    def start(self) -> None:
        self._last, self.backwards = self.clock(), False

    def advance(self, frame: float, fps: float, span: tuple[float, float], loop: bool) -> tuple[float, bool]:
        """The frame now, and whether playing goes on."""
        now, (start, end) = self.clock(), span
        elapsed, self._last = now - self._last, now
        frame = min(frame, end) - elapsed * fps if self.backwards else max(frame, start) + elapsed * fps
        if frame > start if self.backwards else frame < end:
            return frame, True
        if not loop or end <= start:
            return start if self.backwards else end, loop
        return start + (frame - end) % (end - start), True


class CycleClock(NamedTuple):
    """Ties a cycle's own time to the frames of a walk that plays it."""

    frames: Floats
    times: Floats  # for each of them, counting on through the repeats
    start: float
    end: float


def cycle_clock(preview: Preview | None, cycle: Clip, is_first: bool) -> CycleClock | None:
    if preview is None or preview.cycle_range is None:
        return None
    start, end = preview.cycle_range if is_first else (cycle.start, cycle.end)
    if preview.mix is None:
        times = preview.cycle_frames if is_first else None
    else:
        names = [gait.clip for gait in preview.mix.gaits[:-1]]
        if cycle.name in names:
            times = start + preview.mix.phases[:, names.index(cycle.name)] * (end - start)
        else:  # the idle simply runs
            times = start + preview.motion.frames * float(cycle.fps / preview.clip.fps)
    return None if times is None or not end > start else CycleClock(preview.motion.frames, times, start, end)


def cycle_frame(clock: CycleClock | None, frame: float) -> float:
    """The time in a walk's cycle at one of the walk's frames. Without a cycle, the frame itself."""
    if clock is None:
        return frame
    return clock.start + (float(np.interp(frame, clock.frames, clock.times)) - clock.start) % (clock.end - clock.start)


def walk_frame(clock: CycleClock | None, time_in_cycle: float, near: float) -> float:
    """The inverse of `cycle_frame`, within the repeat that holds the frame `near` where the walk has all of it."""
    if clock is None:
        return time_in_cycle
    frames, times, start, end = clock
    repeat_offset = np.interp(near, frames, times) - cycle_frame(clock, near)
    wanted = repeat_offset + min(max(time_in_cycle, start + _SEAM_MARGIN_FRAMES), end - _SEAM_MARGIN_FRAMES)
    if wanted < times.min() - 2 * _SEAM_MARGIN_FRAMES:
        wanted += end - start
    elif wanted > times.max() and wanted - (end - start) >= times.min():
        wanted -= end - start
    order = np.argsort(times, kind="stable")
    return float(np.interp(wanted, times[order], frames[order]))
