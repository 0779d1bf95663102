"""Finds one cycle in a clip, closes its seam and makes it walk on the spot."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaitstudio.curves.curve import Curve, Interpolation, dense_curve
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, Bools, Floats, dot, length, loop_rows, running_total, turned
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion, world_positions
from gaitstudio.model.rig import Rig
from gaitstudio.rig.controls import carried_joints
from gaitstudio.rig.followers import follow_shins
from gaitstudio.rig.pose import leg_joints, solve_clip, solved_pose
from gaitstudio.rig.posing import Posing, rest_posing
from gaitstudio.rig.travel import body_track, leave_root_behind

SEARCH_FPS = 30.0  # samples per second that are enough to find a stride's length in time
MAX_CYCLE_SECONDS = 8.0  # seconds
SAME_POSE_SHARE = 0.12  # of the legs' own range of movement: poses nearer than this repeat each other
LIKE_POSE_SHARE = 0.45  # and poses nearer than this are the same moment of two captured strides
MAX_SEAM_FRAMES = 3.0  # frames that a loop may lack: one of its own, which at a higher rate is several
PERIOD_SLACK = 0.12  # captured strides differ in duration by up to this share
TURN_COST = 0.5  # how much a radian of turning counts against a loop, beside the mismatch at its seam
MIN_TRAVEL_LEGS = 0.1  # legs that the body must cover in a cycle for the clip not to be in place
MAX_SWAY_LEGS = 1.0  # from a straight line, within one cycle
MAX_IDLE_SAMPLES = 300  # each is compared with every other
MIN_IDLE_SHARE = 0.4  # of an idle that does not loop is kept
OFF_CENTRE_LEGS = 0.45  # legs; a character that stands further from the origin is brought to it


class Loop(NamedTuple):
    motion: Motion  # on the spot, on whole frames from 0; the last frame repeats the first
    travel: Floats  # (3,): what the body covered in the source; zero for a clip in place
    gap: float  # legs by which a foot missed its first place, before the seam was closed


def find_cycle(rig: Rig, clip: Clip) -> tuple[float, float]:
    """The first and last frame of the best single cycle. It ends past a clip that does not repeat its first pose."""
    frames = np.linspace(clip.start, clip.end, round(clip.end - clip.start) + 1)
    posing = solved_pose(rig, clip, frames, [rig.body or 0])
    place, yaw = body_track(rig, posing)
    joints = np.stack([posing.world(joint).position for joint in leg_joints(rig)], axis=1)
    poses = turned(joints - place[:, None] * [1, 1, 0], -yaw[:, None]).reshape(len(place), -1)
    steps = length(np.diff(poses, axis=0))
    moving = np.flatnonzero(steps > 1e-3 * steps.max(initial=0) + TINY)
    if len(moving) < 3:
        return clip.start, clip.end
    # Files often hold their first key from time 0, or their last one to the end.
    first, last = int(moving[0]), int(moving[-1]) + 1
    poses, yaw = poses[first : last + 1], yaw[first : last + 1]
    missing, closes = _seam(poses)
    period, mismatch = _period(poses, float(clip.fps))
    closes &= not _goes_round(place[first : last + 1], rig.leg_length)
    if period is None or (closes and (mismatch > SAME_POSE_SHARE or period > 0.75 * len(poses))):
        return float(frames[first]), float(frames[last] + missing)
    start, period = _best_stride(poses, yaw, period)
    return float(frames[first + start]), float(frames[first + start + period])


def _goes_round(place: Floats, leg_length: float) -> bool:
    """A capture of a circuit ends as it began, but is no one cycle."""
    straight = np.linspace(place[0], place[-1], len(place))
    return bool(length((place - straight)[:, :2]).max() > MAX_SWAY_LEGS * leg_length)


def idle_range(rig: Rig, clip: Clip) -> tuple[float, float]:
    """The whole of an idle that loops. Of any other, the longest stretch that ends much as it starts."""
    frames = np.linspace(clip.start, clip.end, min(clip.frame_count, MAX_IDLE_SAMPLES))
    poses = world_positions(rig.skeleton, solve_clip(rig, clip, frames)).reshape(len(frames), -1)
    poses -= poses.mean(axis=0)
    sizes = dot(poses, poses)
    gaps = np.sqrt(np.maximum(sizes[:, None] + sizes - 2 * poses @ poses.T, 0)) / _range_of(poses)
    shares = (frames - frames[:, None]) / max(clip.end - clip.start, 1)
    if len(frames) < 3 or gaps[0, -1] < LIKE_POSE_SHARE:
        return clip.start, clip.end
    start, end = np.unravel_index(np.where(shares >= MIN_IDLE_SHARE, gaps - shares, np.inf).argmin(), gaps.shape)
    return float(frames[start]), float(frames[end])


def _range_of(poses: Floats) -> float:
    """The usual distance between two unrelated moments."""
    return float(np.sqrt(2) * np.median(length(poses - np.median(poses, axis=0)))) + TINY


def _seam(poses: Floats) -> tuple[float, bool]:
    """The frames by which the clip stops short of its first pose, and whether it then is a loop."""
    gap, velocity = poses[0] - poses[-1], (poses[1] - poses[0] + poses[-1] - poses[-2]) / 2
    missing = round(4 * float(gap @ velocity / (velocity @ velocity + TINY))) / 4
    missing = missing if 0.5 <= missing <= MAX_SEAM_FRAMES else 0.0
    allowed = min(0.75 * float(length(velocity)), LIKE_POSE_SHARE * _range_of(poses)) + 0.02 * _range_of(poses)
    return missing, bool(length(gap - missing * velocity) < allowed)


def _period(poses: Floats, fps: float) -> tuple[int | None, float]:
    """The shortest lag at which the legs repeat themselves, and how badly, as a share of their range."""
    stride = max(1, round(fps / SEARCH_FPS))
    few = poses[::stride]
    lags = np.arange(1, min(len(few) - 1, round(MAX_CYCLE_SECONDS * fps / stride)))
    if len(lags) < 3:
        return None, np.inf
    starts = slice(None, None, max(1, len(few) // 1000))
    gaps = np.array([length(few[lag:][starts] - few[:-lag][starts]).mean() for lag in lags])
    gaps /= np.maximum.accumulate(gaps) + TINY
    dips = np.flatnonzero((gaps[1:-1] <= gaps[:-2]) & (gaps[1:-1] <= gaps[2:])) + 1
    if not len(dips) or gaps[dips].min() > 2 * LIKE_POSE_SHARE:
        return None, np.inf
    best = dips[gaps[dips] <= max(LIKE_POSE_SHARE, 1.2 * gaps[dips].min())][0]
    # A period between two frames leaves a mismatch that is no fault of the clip's.
    return int(lags[best]) * stride, float(gaps[best] - min(gaps[best - 1], gaps[best + 1]) / 3)


def _best_stride(poses: Floats, yaw: Floats, period: int) -> tuple[int, int]:
    """The start and length of the straightest stretch whose ends are most alike, for how much it moves."""
    state = np.hstack([poses, np.gradient(poses, axis=0) * period / (2 * np.pi)])
    # Clipping keeps one wild frame, such as a T-pose, from passing for a lively stride.
    steps = length(np.diff(poses, axis=0))
    covered = running_total(np.minimum(steps, np.percentile(steps, 90)))
    slack = max(1, round(PERIOD_SLACK * period))
    best = (np.inf, 0, period)
    for lag in range(max(period - slack, 2), min(period + slack, len(poses) - 1) + 1):
        activity = (covered[lag:] - covered[:-lag]) / np.pi
        cost = (length(state[lag:] - state[:-lag]) + 0.05 * activity.max()) / (activity + TINY)
        cost = np.round(cost + TURN_COST * np.abs(yaw[lag:] - yaw[:-lag]), 3)
        best = min(best, (float(cost.min()), int(cost.argmin()), lag))
    return best[1], best[2]


def loop_frames(start: float, end: float) -> Floats:
    """Where in its clip each frame of a loop is taken."""
    return np.linspace(start, end, max(round(end - start), 2) + 1)


def loop_curves(clip: Clip, names: Iterable[str], start: float, end: float) -> dict[str, Curve]:
    """Those of the clip's curves, on the frames of a loop. A stepped one stays stepped."""
    frames, curves = loop_frames(start, end), {}
    for name in names:
        stepped = clip.curves[name].only_interpolation == Interpolation.CONSTANT
        mode = Interpolation.CONSTANT if stepped else Interpolation.LINEAR
        curves[name] = dense_curve(np.arange(len(frames), dtype=float), evaluate(clip.curves[name], frames), mode)
    return curves


def loop_contacts(clip: Clip, planted: Bools, start: float, end: float) -> Bools:
    """The clip's (frames, feet) contacts on the frames of a loop, ending as they start."""
    looped = planted[np.clip(np.round(loop_frames(start, end) - clip.start).astype(int), 0, len(planted) - 1)]
    if start > clip.start or end < clip.end:
        # Two captured strides differ by a frame or two, and an edge that falls on the seam must not come twice.
        for mask in looped.T:
            lead = int((mask != mask[0]).argmax())
            if mask[-2] == mask[-1] != mask[0] and lead <= PERIOD_SLACK * len(mask):
                mask[:lead] = mask[-1]
    looped[-1] = looped[0]
    return looped


def closed_loop(rig: Rig, clip: Clip, start: float, end: float) -> Loop:
    motion = _sampled(rig, clip, loop_frames(start, end))
    posing, share = Posing(rig.skeleton, motion), np.linspace(0, 1, len(motion))
    follow_shins(rig, posing)
    place, yaw = body_track(rig, posing)
    travel = place[-1] - place[0]
    travels = length(travel) > MIN_TRAVEL_LEGS * rig.leg_length
    steady = share[:, None] * travel
    if travels:
        steady[:, 2] -= min(travel[2], 0)
    centre = (place - steady)[:-1].mean(axis=0) * [1, 1, 0]
    if not travels:
        centre = _standing_place(rig, posing)
    if travels or centre.any():
        straighten = quat.from_yaw((0.5 - share) * (yaw[-1] - yaw[0]))
        leave_root_behind(rig, posing, -quat.rotate(straighten, steady + centre), straighten)
    gap = max(float(length(np.diff(posing.world(leg.foot).position[[0, -1]], axis=0))[0]) for leg in rig.legs)
    return Loop(_seam_closed(posing.motion()), travel if travels else np.zeros(3), gap / rig.leg_length)


def _standing_place(rig: Rig, posing: Posing) -> Floats:
    """The middle of the feet, if that is too far from the origin for the origin to be meant as the root."""
    middle = np.mean([posing.world(leg.foot).position for leg in rig.legs], axis=(0, 1)) * [1, 1, 0]
    return middle * (length(middle) > OFF_CENTRE_LEGS * rig.leg_length)


def centred_rest(rig: Rig) -> Motion:
    posing = rest_posing(rig.skeleton)
    if (centre := _standing_place(rig, posing)).any():
        leave_root_behind(rig, posing, -centre, quat.IDENTITY)
    return posing.motion()


def _sampled(rig: Rig, clip: Clip, frames: Floats) -> Motion:
    """The motion, on frames from 0. Past the clip's end its travel carries on and its joints turn to the first pose."""
    motion = solve_clip(rig, clip, np.minimum(frames, clip.end))
    location, rotation = motion.location.copy(), motion.rotation.copy()
    inside = np.flatnonzero(frames <= clip.end + 1e-6)
    if 1 < len(inside) < len(frames):
        before, last = inside[-2:]
        ahead = np.arange(1.0, len(frames) - last)[:, None]
        location[last + 1 :] = location[last] + (location[last] - location[before]) * ahead[..., None]
        rotation[last + 1 :] = quat.slerp(rotation[last], rotation[0], ahead / len(ahead))
    return Motion(np.arange(len(frames), dtype=float), motion.fps, location, rotation, motion.scale)


def _seam_closed(motion: Motion) -> Motion:
    """Spreads the difference between the last pose and the first over the whole cycle."""
    share = np.linspace(0, 1, len(motion))[:, None, None]
    location, scale = (part + share * (part[0] - part[-1]) for part in (motion.location, motion.scale))
    gap = quat.to_rotation_vector(quat.multiply(quat.inverse(motion.rotation[-1]), motion.rotation[0]))
    rotation = quat.multiply(motion.rotation, quat.from_rotation_vector(share * gap))
    return Motion(motion.frames, motion.fps, location, rotation, scale)


def repeated(loop: Motion, times: int) -> Motion:
    """A closed loop played several times, ending on its first pose."""
    rows = loop_rows(len(loop), times)
    return replace(loop.take(rows), frames=np.arange(len(rows), dtype=float))


def lowered(rig: Rig, motion: Motion, floor: float) -> Motion:
    """The motion moved so that a floor at that height is at 0."""
    if not floor:
        return motion
    posing = Posing(rig.skeleton, motion)
    for joint in carried_joints(rig):
        posing.carry(joint, np.array([0.0, 0.0, -floor]), quat.IDENTITY)
    return posing.motion()
