"""What the search reads off a motion, whichever walk it will serve, and which of a take's frames are of use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, Bools, Floats, length, runs
from gaitstudio.maths.signals import maximum_filter, smoothed, smoothed_trend
from gaitstudio.model.clip import FRAME_SLACK, Clip
from gaitstudio.model.rig import Rig
from gaitstudio.rig.pose import solved_pose
from gaitstudio.rig.recognition.body import body_parts
from gaitstudio.rig.travel import hips_and_head

RATE = 30.0  # rows a second, at any frame rate
ROOT_SECONDS = 0.45  # to each side: the hips' sway is smoothed away over about a step
MIN_SECONDS = 0.8  # of a part that is worth its two fades
CUT_LEGS = 0.25  # by which a joint's move differs from its last, in one row. More is a cut or a lost marker
MAX_FLIGHT_SECONDS = 0.35  # a sprinter's is 0.15; longer is a jump
MAX_STEP_UP_LEGS = 0.12  # between one plant and the next; more is a stair
MAX_STOOP_LEGS, STOOP_SECONDS = 0.2, 0.15  # the head may sink by that, and by this much of its speed as he leans
MIN_TRAVEL_LEGS, MIN_TURN_RADIANS = 0.5, np.radians(40)
PERSON_LEGS = 0.75, 1.25  # metres
UNDER_WAY_PERCENTILE = 85  # of the speeds in starts, stops and turns


@dataclass(frozen=True, eq=False)
class Survey:
    """World space, on rows at `RATE`."""

    frames: Floats  # of the clip
    body: Floats  # (rows, 3)
    turn: Floats  # (rows, 4): the body's rotation
    head: Floats  # (rows, 3)
    ends: Floats  # (rows, ends, 3): the joints of `limb_ends`
    planted: Bools  # (rows, legs)


def limb_ends(rig: Rig) -> list[int]:
    """The feet, then the hands."""
    return [*(leg.foot for leg in rig.legs), *(arm.chain[-1] for arm in body_parts(rig).arms)]


def row_frames(clip: Clip, tempo: float) -> Floats:
    step = tempo * float(clip.fps) / RATE
    return clip.start + step * np.arange(int((clip.end - clip.start + FRAME_SLACK) / step) + 1)


def root_rows(rig: Rig) -> float:
    return ROOT_SECONDS * RATE * float(np.sqrt(rig.felt_leg_length))


def survey(rig: Rig, clip: Clip, planted: Bools, tempo: float = 1.0) -> Survey:
    """`planted` is (frames, legs), on the clip's own frames. The clip plays at `tempo` times its speed."""
    frames, body, head = row_frames(clip, tempo), rig.body or 0, hips_and_head(rig)[1]
    posing = solved_pose(rig, clip, frames, [body, head, *limb_ends(rig)])
    ends = np.stack([posing.world(joint).position for joint in limb_ends(rig)], axis=1)
    down = planted.take(np.round(frames - clip.start).astype(int), axis=0, mode="clip")
    return Survey(frames, *posing.world(body)[:2], posing.world(head).position, ends, down)


def usable_rows(rig: Rig, take: Survey) -> Bools:
    """Where it is ordinary stepping on level ground. A long capture also holds jumps, stairs, stoops and cuts."""
    size, slowness = rig.leg_length, np.sqrt(rig.felt_leg_length)
    if len(take.frames) < MIN_SECONDS * RATE or not take.planted.any():
        return np.zeros(len(take.frames), dtype=bool)
    points = np.concatenate([take.ends, take.body[:, None]], axis=1)
    odd = np.pad(length(np.diff(points, 2, axis=0)).max(axis=1) > CUT_LEGS * size, 1, mode="edge")
    for start, stop in runs(take.planted.sum(axis=1) == 0).tolist():
        odd[start:stop] |= stop - start > MAX_FLIGHT_SECONDS * slowness * RATE
    floors = []
    for foot, down in enumerate(take.planted.T):
        if len(plants := runs(down)):
            levels = np.minimum.reduceat(np.where(down, take.ends[:, foot, 2], np.inf), plants[:, 0])
            floors.append(np.interp(np.arange(len(down)), plants.mean(axis=1), levels))
            odd |= np.abs(floors[-1] - np.median(levels)) > MAX_STEP_UP_LEGS * size
    height = take.head[:, 2] - np.mean(floors, axis=0)
    speed = smoothed(length(np.gradient(take.body, axis=0)) * RATE, root_rows(rig))
    odd |= np.percentile(height, 80) - height > MAX_STOOP_LEGS * size + STOOP_SECONDS * speed
    usable = maximum_filter(odd * 1.0, 1) == 0
    for start, stop in runs(usable).tolist():
        usable[start:stop] = stop - start >= MIN_SECONDS * RATE
    return usable


def tempo_for(rig: Rig, takes: Sequence[Survey], speed: float) -> float:
    """How many times as fast the takes play, beside a cycle of that `speed`.

    A person's capture is slow motion on a small body, and a scurry on a giant. Its walking is brought to the cycle's
    speed, but no further than size explains. Takes that were made for this body agree with its cycle already.
    """
    size = rig.felt_leg_length
    if PERSON_LEGS[0] <= size <= PERSON_LEGS[1]:
        return 1.0
    walking = []
    for take in takes:
        grounded = maximum_filter(np.where(take.planted.any(axis=1), 0.0, 1.0), round(root_rows(rig))) == 0
        walking.append(length(smoothed(np.gradient(take.body[:, :2], axis=0), root_rows(rig)))[grounded] * RATE)
    if not len(speeds := np.concatenate(walking)):
        return 1.0
    ratio = speed / (np.percentile(speeds, UNDER_WAY_PERCENTILE) + TINY)
    least, most = sorted((1.0, size**-0.5))
    return round(float(np.clip(ratio, least, most)), 1)  # rounded, so that one more take seldom changes the others


def why_unusable(rig: Rig, take: Survey, usable: Bools) -> str | None:
    """The end of a sentence that begins with the take's name."""
    if len(take.frames) < MIN_SECONDS * RATE:
        return f"is shorter than {MIN_SECONDS:g} s"
    if not take.planted.any():
        return "has no foot on the ground. Correct its contacts"
    if not usable.any():
        return "has no stretch of stepping on level ground. Play it as an insert"
    yaw = quat.unwrapped(quat.yaw(quat.multiply(take.turn, quat.inverse(take.turn[0]))))
    root = smoothed_trend(np.column_stack([take.body[:, :2], yaw]), min(root_rows(rig), len(yaw) - 1))[usable]
    if length(np.ptp(root[:, :2], axis=0)) < MIN_TRAVEL_LEGS * rig.leg_length and np.ptp(root[:, 2]) < MIN_TURN_RADIANS:
        return "neither travels nor turns. Export it with its root motion, or use it as a cycle or an idle"
    return None
