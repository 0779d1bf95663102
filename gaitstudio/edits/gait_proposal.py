"""Proposes a walk's cycle, its idle and its further cycles, by measuring the character's clips."""

from dataclasses import dataclass

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.edits import gaits
from gaitstudio.engines.cycles.extract import MeasuredLoop, measure_loop
from gaitstudio.engines.cycles.loops import idle_range
from gaitstudio.engines.unpack.gait_set.mixing import SAME_DIRECTION_RADIANS
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, length, runs, turned
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.motion import world_positions
from gaitstudio.model.project import Project
from gaitstudio.model.rig import Rig
from gaitstudio.pipeline.gait_set import gait_set_of
from gaitstudio.pipeline.unpack import is_ready
from gaitstudio.rig.pose import solved_pose
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.recognition.body import body_parts
from gaitstudio.rig.recognition.names import words
from gaitstudio.rig.travel import body_track, hips_and_head, own_facing

MIN_SECONDS, MAX_SECONDS = 0.3, 60.0
MAX_SEAM_LEGS = 0.12  # by which a foot misses its first place; more is a one-off action
MAX_IDLE_FOOT_LEGS = 0.08  # that a foot of an idle moves
MAX_IDLE_SWAY_LEGS = 0.12  # that its joints move on average; more is a gesture
MIN_STAND_SECONDS = 2.0  # of a take that also holds something else, for that stretch to serve as an idle
MIN_STRIDE_LEGS = 0.4
MAX_DUTY_GAP = 0.15  # a gait whose feet are down this much less than those of another is the more of a run
MAX_CROUCH_LEGS = 0.1  # by which the hips of a plain walk may be lower than those of the tallest
FORWARD_RADIANS = np.radians(30)
MAX_TUMBLE_RADIANS = np.radians(35)  # of the hips from their usual attitude; more is a roll or a spin
MIN_ALTERNATION = 0.3  # of a stride between two legs' stances; less is a hop or a dodge
MAX_LIMP = 1.8  # the longest stance over the shortest; more is a lunge
MIN_SPEED_RATIO = 1.45  # between cycles that go the same way
MAX_HEIGHT_GAP_LEGS = 0.16  # between the hips of clips that belong together; more is a crouch or a seat
MAX_POSE_GAP_LEGS = 0.4
NAME_BONUS_LEGS = 0.05  # between clips that measure alike, the plainer name wins
NAMED_IDLE_SLACK = 2.0  # times those gaps: a stylised idle may stand much lower than its walk
WALK_WORDS = frozenset({"walk", "walking"})
PLAIN_WORDS = frozenset(
    "idle stand standing walk walking jog run running sprint trot canter gallop loop cycle fwd forward back backward "  # noqa: SIM905
    "backwards strafe left right".split()
)


@dataclass(frozen=True, eq=False)
class _Measured:
    name: str
    speed: float  # 0 for an idle
    bearing: float  # of its travel, from the way that its hips face
    pose: Floats  # each joint's average place, from the hips and in legs
    height: float  # of the hips, in legs
    sway: float
    duty: float = 1.0  # the share of the time that a foot is down


def plainest_walk(project: Project) -> str | None:
    """The clip that is most plainly a forward walk, or None if none has steps.

    Of the steady forward gaits, those called a walk come first, and then the upright ones whose feet are down longest.
    """
    rig = project.rig
    clips = [
        clip
        for clip in project.clips.values()
        if clip.parts
        and clip.end - clip.start >= 1
        and (clip.role == ClipRole.ANIMATION or (clip.role == ClipRole.CYCLE and clip.origin not in project.clips))
    ]
    if len(clips) < 2:
        return next((clip.name for clip in clips), None)

    def gaits_among(some: list[Clip], irregular: bool = False) -> list[_Measured]:
        return [each for clip in some if (each := _measure(rig, clip, irregular)) and each.speed]

    def forward(some: list[_Measured]) -> list[_Measured]:
        return [each for each in some if abs(quat.wrapped(np.array(each.bearing - rig.forward))) < FORWARD_RADIANS]

    # The few that are called a walk usually settle it, which spares measuring a whole library.
    if not (found := forward(gaits_among([clip for clip in clips if words(clip.name) & WALK_WORDS]))):
        found = gaits_among(clips) or gaits_among(clips, irregular=True)  # a limp is better than no steps at all
        found = forward(found) or found
    if not found:  # legs on controls of their own are not measured, but their key types tell a cycle
        ready = [clip.name for clip in clips if is_ready(rig, clip)]
        return min(ready, key=lambda name: not words(name) & WALK_WORDS, default=None)
    longest = max(each.duty for each in found)
    found = [each for each in found if longest - each.duty < MAX_DUTY_GAP or _is_the_walk(each)]
    tallest = max(each.height for each in found)
    return min(found, key=lambda each: (tallest - each.height > MAX_CROUCH_LEGS, not _is_plain(each.name))).name


def is_gait(rig: Rig, clip: Clip) -> bool:
    """Whether it steps steadily, or steps at all and is called a walk."""
    measured = _measure(rig, clip, bool(words(clip.name) & WALK_WORDS))
    return clip.role == ClipRole.CYCLE or bool(measured and measured.speed)


def _is_the_walk(clip: _Measured) -> bool:
    return bool(words(clip.name) & WALK_WORDS) and _is_plain(clip.name)


def _is_the_idle(clip: _Measured) -> bool:
    """Whether it stands, and its author calls it nothing but the idle."""
    return not clip.speed and _is_called_the_idle(clip.name)


def _is_called_the_idle(name: str) -> bool:
    return "idle" in words(name) and _is_plain(name)


def _is_plain(name: str) -> bool:
    return bool(words(name) & PLAIN_WORDS) and all(word in PLAIN_WORDS or len(word) < 2 for word in words(name))


def with_proposed_gaits(project: Project, walk_name: str, cancel: Cancel = never_cancel) -> Project:
    """Adds what the set lacks: an idle, and for each speed and direction the cycle most like the walk's own."""
    clips = [clip for clip in project.clips.values() if clip.role == ClipRole.ANIMATION]
    if named := [clip.name for clip in clips if _is_called_the_idle(clip.name)]:
        # Most of a library stands on the spot. If one that is called the idle suits, the others need no measuring.
        likely = [clip for clip in clips if clip.name in named or _moves_a_foot(project.rig, clip)]
        proposed = _with_gaits_among(project, walk_name, likely, cancel)
        if project.walk(walk_name).gaits.idle or proposed.walk(walk_name).gaits.idle in named:
            return proposed
    return _with_gaits_among(project, walk_name, clips, cancel)


def _moves_a_foot(rig: Rig, clip: Clip) -> bool:
    if not rig.legs or not _is_measurable(clip):
        return False
    posing = solved_pose(rig, clip, joints=())
    furthest = max(length(np.ptp(posing.world(leg.foot).position, axis=0)) for leg in rig.legs)
    return bool(furthest > MAX_IDLE_FOOT_LEGS * rig.leg_length)


def _is_measurable(clip: Clip) -> bool:
    return bool(clip.parts) and MIN_SECONDS <= clip.duration <= MAX_SECONDS


def _with_gaits_among(project: Project, walk_name: str, clips: list[Clip], cancel: Cancel) -> Project:
    walk, rig = project.walk(walk_name), project.rig
    found = {}
    for clip in clips:
        cancel()
        if measured := _measure(rig, clip):
            found[clip.name] = measured
    cycles = [project.clip(gait.clip) for gait in gaits.gaits_of(walk)]
    present = [each for cycle in cycles if (each := found.get(cycle.origin or "") or _measure(rig, cycle, True))]
    if not present:
        return project
    first = present[0]

    def unlikeness(other: _Measured) -> float:
        return float(length(other.pose - first.pose).mean()) + other.sway - NAME_BONUS_LEGS * _is_plain(other.name)

    for other in sorted(found.values(), key=lambda each: (not _is_the_idle(each), unlikeness(each))):
        cancel()
        gap = max(abs(other.height - first.height) / MAX_HEIGHT_GAP_LEGS, unlikeness(other) / MAX_POSE_GAP_LEGS)
        if gap > (NAMED_IDLE_SLACK if _is_the_idle(other) else 1):
            continue
        try:
            if other.speed and all(_differ(other, each) for each in present):
                grown = gaits.add_gait(project, walk_name, other.name)[0]
            elif not other.speed and project.walk(walk_name).gaits.idle is None:
                grown = gaits.set_idle(project, walk_name, other.name)
            else:
                continue
            gait_set_of(grown, grown.walk(walk_name))
        except GaitError:  # it cannot blend with the others, so it is no proposal
            continue
        project, present = grown, present + [other] * bool(other.speed)
    return project


def _differ(one: _Measured, other: _Measured) -> bool:
    apart = abs(quat.wrapped(np.array(one.bearing - other.bearing))) > SAME_DIRECTION_RADIANS
    return bool(apart) or max(one.speed, other.speed) > MIN_SPEED_RATIO * min(one.speed, other.speed)


@cached_on("clip", 2)
def _measure(rig: Rig, clip: Clip, chosen: bool = False) -> _Measured | None:
    """Measure a clip. None if it is neither a steady gait nor an idle, unless the user has `chosen` it as a gait."""
    if not _is_measurable(clip):
        return None
    try:
        measured = _measure_loop(rig, clip.name, measure_loop(rig, clip), chosen)
        if measured or clip.duration < MIN_STAND_SECONDS:
            return measured
        # A captured idle often ends as the actor walks off. Only the stretch that a gait set plays has to stand.
        start, end = idle_range(rig, clip)
        if (start, end) == (clip.start, clip.end) or end - start < MIN_STAND_SECONDS * clip.fps:
            return None
        measured = _measure_loop(rig, clip.name, measure_loop(rig, clip, (start, end)), False)
        return measured if measured and not measured.speed else None
    except GaitError:
        return None


def _measure_loop(rig: Rig, name: str, found: MeasuredLoop, chosen: bool) -> _Measured | None:
    size, gait, posing = rig.leg_length, found.gait, Posing(rig.skeleton, found.loop)
    body, yaw = body_track(rig, posing)
    places = world_positions(rig.skeleton, found.loop) / size
    ranges, hips = length(np.ptp(places, axis=0)), posing.world(rig.body or 0).rotation
    tumble = length(quat.to_rotation_vector(quat.multiply(hips, quat.inverse(quat.mean(hips))))).max()
    calm = ranges.mean() < MAX_IDLE_SWAY_LEGS or _is_called_the_idle(name)  # a cartoon on short legs sways by many
    stands = calm and ranges[[leg.foot for leg in rig.legs]].max() < MAX_IDLE_FOOT_LEGS
    steady = stands or _is_steady(rig, found.stances[:-1], gait.distance, found.seam)
    if not chosen and (tumble > MAX_TUMBLE_RADIANS or not steady):
        return None
    facing = 0.0 if gait.in_place and abs(quat.wrapped(yaw.mean())) < np.pi / 3 else float(yaw.mean())
    parts = body_parts(rig)
    limbs = (*(arm.chain for arm in parts.arms), *((*leg.chain, leg.foot) for leg in rig.legs))
    joints = [
        *hips_and_head(rig),
        *parts.spine,
        *(joint for limb in limbs for joint in limb),
    ]  # fingers would outvote them
    pose = turned(places[:, joints].mean(axis=0) - body.mean(axis=0) / size, -facing)
    height = float(body[:, 2].mean()) / size
    if stands:
        return _Measured(name, 0.0, 0.0, pose, height, float(ranges.mean()) if ranges.mean() > 1e-4 else 0.1)
    if facing and gait.in_place and not own_facing(rig, posing):
        facing = 0.0  # a strafe that turns its hips the way it runs, and keeps its head to the front
    return _Measured(name, gait.speed, gait.direction - facing, pose, height, 0.0, float(found.stances.mean()))


def _is_steady(rig: Rig, stances: np.ndarray, distance: float, seam: float) -> bool:
    """Whether it loops, every foot steps as often as the others, and two legs take turns."""
    counts = {len(runs(np.roll(foot, -int(foot.argmin())))) for foot in stances.T}
    if distance < MIN_STRIDE_LEGS * rig.leg_length or seam > MAX_SEAM_LEGS or len(counts) > 1 or 0 in counts:
        return False
    if stances.mean(axis=0).max() > MAX_LIMP * stances.mean(axis=0).min():
        return False
    beats = np.exp(2j * np.pi * min(counts) * np.arange(len(stances)) / len(stances)) @ stances
    return len(rig.legs) != 2 or abs(np.angle(beats[0] / beats[1])) > 2 * np.pi * MIN_ALTERNATION
