"""Plants that a leg cannot reach however far the hips sink, as a sprawled one's are while the body is still coming."""

import numpy as np

from gaitstudio.maths.arrays import Bools, length
from gaitstudio.model.clip import Clip
from gaitstudio.model.rig import Rig
from gaitstudio.rig.controls import foot_pose
from gaitstudio.rig.ik import STRAIGHTEST, limb_of
from gaitstudio.rig.posing import Posing


def beyond_reach(rig: Rig, clip: Clip, posing: Posing) -> Bools:
    """(frames, legs): held further from the hip, on the level, than the leg is long. `posing` is the carried pose."""
    beyond = np.zeros((clip.frame_count, len(rig.legs)), dtype=bool)
    for index, leg in enumerate(rig.legs):
        if len(leg.chain) > 1:
            foot = foot_pose(rig, clip, posing, leg, clip.frames)
            limb = limb_of(rig, posing, leg, foot.ankle)
            beyond[:, index] = foot.held & (length((foot.ankle - limb.hip)[:, :2]) > STRAIGHTEST * limb.full_reach)
    return beyond
