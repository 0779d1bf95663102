"""Tells a gait or an idle, which a game repeats, from an action that plays once."""

from enum import Enum, auto

import numpy as np

from gaitstudio.engines.cycles.extract import MeasuredLoop
from gaitstudio.maths.arrays import length, turned
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import world_positions
from gaitstudio.model.rig import Rig
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.recognition.names import words
from gaitstudio.rig.travel import body_track

LOOP_WORDS = frozenset({"loop", "looping", "cycle", "idle"})
CHANGE_WORDS = frozenset({"to", "enter", "exit", "start", "stop", "end"})  # as in Lay_To_Idle
MAX_SAMPLES = 600
MAX_SEAM_LEGS = 0.15  # by which a foot may miss its first place in a stride that repeats
TURN_RADIANS = np.radians(45), np.radians(315)  # less is a wander and more a circuit; between them the clip is a turn
END_SECONDS = 0.3
RESTING_SHARE = 0.25  # of a clip's brisk joint speed: an end that is slower is at rest
SAME_PACE_SHARE = 0.5  # the slower end of a capture over its faster end; less is a change of gait
ONE_STRIDE_SHARE = 0.6  # a cycle that is more of its clip than this is the only one
MAX_IDLE_REACH_LEGS, MAX_IDLE_LEGS_PER_SECOND, MIN_IDLE_SECONDS = 0.35, 0.2, 1.0


class Repeats(Enum):
    GAIT = auto()
    IDLE = auto()
    NEVER = auto()


def how_it_repeats(rig: Rig, clip: Clip, found: MeasuredLoop) -> Repeats:
    """Judged by the motion. A name helps where that cannot tell, as between a dance and a wave."""
    gait, named = found.gait, words(clip.name)
    said = bool(named & LOOP_WORDS and not named & CHANGE_WORDS)
    if clip.loops or said:
        return Repeats.GAIT if gait.distance and (clip.loops or "idle" not in named) else Repeats.IDLE
    frames = np.linspace(clip.start, clip.end, min(clip.frame_count, MAX_SAMPLES))
    motion, rate = solve_clip(rig, clip, frames), (len(frames) - 1) / clip.duration
    place, yaw = body_track(rig, Posing(rig.skeleton, motion))
    joints = [rig.body or 0, *rig.skeleton.descendants(rig.body or 0), *(leg.foot for leg in rig.legs)]
    places = world_positions(rig.skeleton, motion, joints) - place[:, None] * [1, 1, 0]
    poses = turned(places, -yaw[:, None]) / rig.leg_length
    speeds, rows = length(np.diff(poses, axis=0)).mean(axis=1) * rate, max(round(END_SECONDS * rate), 1)
    slower, faster = sorted((np.median(speeds[:rows]), np.median(speeds[-rows:])))
    resting = RESTING_SHARE * np.quantile(speeds, 0.9)
    if gait.end - gait.start > ONE_STRIDE_SHARE * (clip.end - clip.start):
        steady = slower > resting
    else:  # a capture may stand before and after it walks
        steady = faster < resting or slower > SAME_PACE_SHARE * faster
    turns = TURN_RADIANS[0] < abs(yaw[-1] - yaw[0]) < TURN_RADIANS[1]
    if gait.distance and found.seam <= MAX_SEAM_LEGS and steady and not turns:
        return Repeats.GAIT
    reach = length(poses[1:] - np.median(poses, axis=0)).max()  # the first frame may be a T-pose
    quiet = reach < MAX_IDLE_REACH_LEGS and np.median(speeds) < MAX_IDLE_LEGS_PER_SECOND
    return Repeats.IDLE if quiet and not turns and clip.duration >= MIN_IDLE_SECONDS else Repeats.NEVER
