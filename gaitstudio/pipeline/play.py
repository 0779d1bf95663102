"""A walk that plays a clip as it is, so that layers can go over it."""

from dataclasses import replace

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.clip import Clip
from gaitstudio.model.path import RootPath, RootTrack
from gaitstudio.model.results import KeyedWalk
from gaitstudio.model.rig import Rig
from gaitstudio.pipeline.track import PathSource, SampledPath
from gaitstudio.rig.controls import with_foot_controls
from gaitstudio.rig.pose import carried_pose
from gaitstudio.rig.travel import root_under

SUFFIX = "_layered"


@cached_on("clip", 2)
def played(rig: Rig, clip: Clip, on_controls: bool) -> tuple[SampledPath, KeyedWalk]:
    """A clip as a walk. `on_controls` gives the legs controls, which keep the feet in place under the layers."""
    frames = clip.frames
    position: Floats = np.zeros((len(frames), 3))
    heading: Floats = np.zeros(len(frames))
    if rig.body is not None:
        position, heading = root_under(rig, carried_pose(rig, clip, frames, [rig.body]), float(clip.fps))
    track = RootTrack(frames, clip.fps, position, heading, np.tile(quat.IDENTITY, (len(frames), 1)))
    shown = with_foot_controls(rig, clip, carried_pose(rig, clip, frames)) if on_controls else clip
    path = SampledPath(PathSource(RootPath(""), None, len(rig.skeleton)), track, None)
    return path, KeyedWalk(replace(shown, name=clip.name + SUFFIX))
