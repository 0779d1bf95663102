"""The poses that a writer puts in a file."""

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.limits import check_frames
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import sample_clip
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.rig.pose import solve_clip


def written_skeleton(rig: Rig, clip: Clip) -> Skeleton:
    """The rig's. Where there are only controls, each becomes a joint of its own."""
    if len(rig.skeleton):
        return rig.skeleton
    if not (count := len(clip.parts)):
        raise GaitError(
            f"{clip.name} has curves but nothing that moves. Write it as CSV in the samples or keys layout."
        )
    rotation = np.tile(quat.IDENTITY, (count, 1))
    return Skeleton(tuple(clip.parts), np.full(count, -1), np.zeros((count, 3)), rotation, np.ones((count, 3)))


def written_motion(rig: Rig, skeleton: Skeleton, clip: Clip, frames: Floats) -> Motion:
    check_frames(len(frames), clip.name, len(skeleton))
    return solve_clip(rig, clip, frames) if skeleton is rig.skeleton else sample_clip(skeleton, clip, frames)
