"""Turns a clip into the motion of a skeleton."""

from gaitstudio.maths.arrays import Floats
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import sample_clip


def solve_clip(rig: Rig, clip: Clip, frames: Floats | None = None) -> Motion:
    return sample_clip(rig.skeleton, clip, frames)
