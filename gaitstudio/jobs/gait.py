"""The gait of any clip, whether its rig has legs, controls of its own, or neither."""

import numpy as np

from gaitstudio.engines.cycles.extract import MeasuredGait, measure_gait
from gaitstudio.formats.poses import written_motion, written_skeleton
from gaitstudio.maths.arrays import length
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import world_positions
from gaitstudio.model.rig import Rig
from gaitstudio.model.walk import UnpackSettings
from gaitstudio.pipeline.unpack import cycle_of
from gaitstudio.rig.holds import typed_feet

MAX_IN_PLACE_LEGS = 0.05  # legs between where a clip starts and where it ends


def gait_of(rig: Rig, clip: Clip) -> MeasuredGait:
    """Measure a clip's gait. Without legs the whole clip is the cycle, and covers what it or its held feet travel."""
    if rig.legs and not any(leg.control in rig.skeleton.indices for leg in rig.legs):
        return measure_gait(rig, clip)
    if not clip.parts or clip.end - clip.start < 1:
        return MeasuredGait(True, 0.0, 0.0, rig.forward, clip.start, clip.end)
    skeleton = written_skeleton(rig, clip)
    first, last = world_positions(skeleton, written_motion(rig, skeleton, clip, np.array([clip.start, clip.end])))
    feet = [skeleton.indices[foot] for foot in typed_feet(rig, clip) if foot in skeleton.indices]
    travel = np.median((last - first)[feet or slice(None)], axis=0)[:2]
    distance, direction = float(length(travel)), float(np.arctan2(travel[1], travel[0]))
    if in_place := distance < MAX_IN_PLACE_LEGS * rig.leg_length:
        stride = cycle_of(rig, clip, UnpackSettings())[1] if feet else None
        distance, direction = (stride.distance, stride.direction) if stride else (0.0, rig.forward)
    return MeasuredGait(in_place, distance, distance / clip.duration, direction, clip.start, clip.end)
