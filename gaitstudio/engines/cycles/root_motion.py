"""Extracts root motion from the hips: their travel and turning, without the sway of each cycle."""

import numpy as np

from gaitstudio.engines.cycles.loops import find_cycle
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.maths.signals import smoothed_trend
from gaitstudio.model.clip import Clip
from gaitstudio.model.path import RootTrack
from gaitstudio.model.rig import Rig
from gaitstudio.rig.pose import carried_pose
from gaitstudio.rig.travel import body_track, on_hips, with_root_track

MIN_CYCLES = 1.3  # a clip of fewer cycles than this travels in a straight line at an even speed
DEFAULT_CYCLE_SECONDS = 1.0  # seconds of sway to take out of a clip that has no legs to time


def on_root(rig: Rig, clip: Clip) -> Clip:
    """With the root on the ground under the hips, following their travel and turning but not their sway."""
    clip, frames = on_hips(rig, clip), clip.frames
    place, yaw = body_track(rig, carried_pose(rig, clip, frames, [rig.body or 0]))
    period = (
        np.diff(find_cycle(rig, clip))[0] if rig.legs and len(frames) > 2 else DEFAULT_CYCLE_SECONDS * float(clip.fps)
    )
    steady = _without_sway(np.column_stack([place, yaw]), float(period))
    position = steady[:, :3] - [0, 0, steady[0, 2]]
    # Only a real climb lifts the root; crouching and bobbing do not.
    position[:, 2] *= np.ptp(position[:, 2]) > 0.5 * rig.leg_length
    return with_root_track(
        clip, RootTrack(frames, clip.fps, position, steady[:, 3], np.tile(quat.IDENTITY, (len(frames), 1)))
    )


def _without_sway(values: Floats, period: float) -> Floats:
    if len(values) >= MIN_CYCLES * period:
        return smoothed_trend(values, period)  # a bell two cycles wide takes out everything that repeats each cycle
    line = np.linspace(values[0], values[-1], len(values))
    return line + (values - line).mean(axis=0)
