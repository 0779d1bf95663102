"""Where the playhead is, from a clock, so that a slow frame never slows the motion."""

import time
from collections.abc import Callable

import numpy as np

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


def cycle_frame(preview: Preview | None, frame: float) -> float:
    """The time in a walk's cycle at one of the walk's frames. Without a cycle, the frame itself."""
    if preview is None or preview.cycle_frames is None or preview.cycle_range is None:
        return frame
    start, end = preview.cycle_range
    return start + (float(np.interp(frame, preview.motion.frames, preview.cycle_frames)) - start) % (end - start)


def walk_frame(preview: Preview | None, time_in_cycle: float, near: float) -> float:
    """The inverse of `cycle_frame`, within the repeat that holds the frame `near` where the walk has all of it."""
    if preview is None or preview.cycle_frames is None or preview.cycle_range is None:
        return time_in_cycle
    start, end = preview.cycle_range
    frames, times = preview.motion.frames, preview.cycle_frames
    repeat_offset = np.interp(near, frames, times) - cycle_frame(preview, near)
    wanted = repeat_offset + min(max(time_in_cycle, start + _SEAM_MARGIN_FRAMES), end - _SEAM_MARGIN_FRAMES)
    if wanted < times.min() - 2 * _SEAM_MARGIN_FRAMES:
        wanted += end - start
    elif wanted > times.max() and wanted - (end - start) >= times.min():
        wanted -= end - start
    order = np.argsort(times, kind="stable")
    return float(np.interp(wanted, times[order], frames[order]))
