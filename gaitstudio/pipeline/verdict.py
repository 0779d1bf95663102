"""Checks a finished walk for what a viewer would see, beyond slide. Each finding says where and what to do."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from gaitstudio.maths.arrays import GRAVITY, Bools, Floats, dot, length, running_total, runs, turned, unit
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.path import RootTrack
from gaitstudio.model.results import Notice
from gaitstudio.model.rig import Leg, Rig
from gaitstudio.rig.controls import controlled_legs
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.holds import held_mask
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.soles import foot_from_shin, has_loose_foot, sole_of, sole_points

MAX_HOVER_LEGS, MAX_SINK_LEGS = 0.05, 0.08
MAX_TEAR_LEGS = 0.05
MIN_PASSING_LEGS = 0.06  # between two knees or two ankles that have changed sides
MAX_KNEE_JERK_RADIANS = np.radians(75)  # change of a knee's turn from one thirtieth of a second to the next
MAX_STRAY_LEGS = 0.6  # of the body from its usual place over the root
MIN_WALK_LEGS = 3.0  # that a root must cover before every leg should have stepped
DOUBLE_STEP_SHARE, MIN_DOUBLE_STEPS = 0.3, 3  # of the step before and the step after
MIN_LEG_METRES, MAX_LEG_METRES = 0.01, 30.0
MAX_PENDULUM_CADENCE = 4.5  # times that of a pendulum as long as the leg. Giants are often animated at a person's tempo
SAME_PLACE_LEGS, MAX_MIRRORED_JOINTS = 0.1, 300
NUDGE_LEGS = 0.03  # a point this near a riser may belong to either tread
LOOKS_PER_SECOND = 30


@dataclass(frozen=True, eq=False)
class SolvedWalk:
    rig: Rig
    clip: Clip
    posing: Posing
    track: RootTrack
    ground: Ground | None

    @cached_property
    def legs(self) -> list[tuple[Leg, Bools]]:
        """Each with the frames on which it is held."""
        legs = controlled_legs(self.rig, self.clip)
        return [(leg, held_mask(self.clip, leg.control, self.track.frames)) for leg in legs]

    def place(self, joint: int) -> Floats:
        return self.posing.world(joint).position

    def worst(self, excess: Floats, text: str, leg: Leg | None = None) -> Iterator[Notice]:
        """One finding, at the row with the greatest excess, if any is over 0."""
        if len(excess) and excess.max() > 0:
            channel = f"{leg.control}.location.x" if leg else None
            yield Notice(text, float(self.track.frames[int(excess.argmax())]), channel)


def findings(rig: Rig, clip: Clip, posing: Posing, track: RootTrack, ground: Ground | None) -> list[Notice]:
    walk = SolvedWalk(rig, clip, posing, track, ground)
    checks = _hovers_or_sinks, _tears, _pops, _crosses, _strays, _steps_wrongly
    return [*rig_findings(rig), *(notice for check in checks for notice in check(walk))]


def rig_findings(rig: Rig) -> Iterator[Notice]:
    if rig.legs and not MIN_LEG_METRES <= rig.leg_length <= MAX_LEG_METRES:
        yield Notice(f"The legs are {rig.leg_length:.3g} m long. If that is not meant, correct the file's unit.")
    sides = [leg.name.rpartition("_")[2][:1] for leg in rig.legs]
    if abs(sides.count("l") - sides.count("r")) == 1 and "c" not in sides and _is_symmetric(rig):
        text = f"There are {sides.count('l')} legs on the left and {sides.count('r')} on the right."
        yield Notice(f"{text} Add the missing one, or remove the odd one, in the Rig panel.")


def _is_symmetric(rig: Rig) -> bool:
    """Whether nearly every joint has a mirror image. A creature with legs all round has few."""
    points = turned(rest_matrices(rig.skeleton)[:MAX_MIRRORED_JOINTS, :3, 3], -rig.forward)
    points[:, 1] -= (points[:, 1].min() + points[:, 1].max()) / 2
    gaps = length(points[:, None] - points * [1, -1, 1]).min(axis=1)
    feet = [leg.foot for leg in rig.legs if leg.foot < len(points)]
    return bool(
        np.quantile(gaps, 0.9) < SAME_PLACE_LEGS * rig.leg_length and (np.abs(points[feet, 1]) > gaps[feet]).all()
    )


def _hovers_or_sinks(walk: SolvedWalk) -> Iterator[Notice]:
    size, track = walk.rig.leg_length, walk.track
    if walk.ground is None and (np.ptp(track.position[:, 2]) > 1e-6 or np.abs(track.tilt[:, 1:]).max() > 1e-6):
        return  # the ground is whatever the root climbs
    for leg, held in walk.legs:
        middles = (runs(held).sum(axis=1) - 1) // 2
        points = sole_points(walk.posing, sole_of(walk.rig, walk.clip, leg), middles)
        lowest = highest = np.full(points.shape[:2], track.position[0, 2])
        if walk.ground is not None and len(middles):
            nudges = NUDGE_LEGS * size * np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])
            heights = np.array([walk.ground.heights(points + nudge) for nudge in nudges])
            lowest, highest = heights.min(axis=0), heights.max(axis=0)
        for gaps, limit, words in (
            ((points[..., 2] - highest).min(axis=1), MAX_HOVER_LEGS, "hovers {:.0f} mm above"),
            ((lowest - points[..., 2]).max(axis=1), MAX_SINK_LEGS, "is {:.0f} mm under"),
        ):
            excess = np.zeros(len(held))
            excess[middles] = np.nan_to_num(gaps) - limit * size
            text = f"{leg.control} {words.format(1000 * (excess.max() + limit * size))} the ground in a plant."
            yield from walk.worst(excess, f"{text} Move that footprint, or correct its height in the cycle.", leg)


def _tears(walk: SolvedWalk) -> Iterator[Notice]:
    """Only a foot that hangs from the root can leave its shin."""
    for leg, _ in walk.legs:
        if len(leg.chain) > 1 and has_loose_foot(walk.rig, leg):
            offsets, box = foot_from_shin(leg, walk.posing), sole_of(walk.rig, walk.clip, leg).on_shin
            gaps = length(offsets - (np.median(offsets, axis=0) if box is None else np.clip(offsets, box[0], box[1])))
            text = f"The foot of {leg.control} parts from its shin by {1000 * gaps.max():.0f} mm. Use Analyse Again."
            yield from walk.worst(gaps - MAX_TEAR_LEGS * walk.rig.leg_length, text, leg)


def _pops(walk: SolvedWalk) -> Iterator[Notice]:
    lag = max(round(float(walk.track.fps) / LOOKS_PER_SECOND), 1)
    slack = max(LOOKS_PER_SECOND / float(walk.track.fps), 1) ** 2
    for leg in (leg for leg, _ in walk.legs if len(leg.chain) > 1):
        bones = [unit(walk.place(end) - walk.place(start)) for start, end in pairwise((*leg.chain, leg.foot))]
        jerks = np.zeros(len(walk.track))
        for upper, lower in pairwise(bones) if len(jerks) > 2 * lag else ():
            bend = np.arccos(np.clip(dot(upper, lower), -1, 1))
            jerks[lag:-lag] = np.maximum(
                jerks[lag:-lag], np.abs(bend[2 * lag :] - 2 * bend[lag:-lag] + bend[: -2 * lag])
            )
        text = f"The knee of {leg.control} pops. Slow the path here, widen its turn or flatten the ground."
        yield from walk.worst(jerks - slack * MAX_KNEE_JERK_RADIANS, text, leg)


def _crosses(walk: SolvedWalk) -> Iterator[Notice]:
    """Two legs pass through each other where their knees or ankles change sides with no room between them."""
    if [len(leg.chain) > 1 for leg, _ in walk.legs] != [True, True]:
        return
    (left, _), (right, _) = walk.legs
    across = unit(walk.place(left.chain[0]) - walk.place(right.chain[0]))
    depth = np.full(len(across), -1.0)
    for ours, theirs in ((left.chain[-1], right.chain[-1]), (left.foot, right.foot)):
        apart = (walk.place(ours) - walk.place(theirs)) / walk.rig.leg_length
        depth = np.maximum(depth, np.minimum(-dot(apart, across), MIN_PASSING_LEGS - length(apart)))
    yield from walk.worst(
        depth, "The legs pass through each other. Give the walk an idle or a strafe, in the Gaits panel."
    )


def _strays(walk: SolvedWalk) -> Iterator[Notice]:
    if walk.rig.body is not None and np.abs(walk.track.tilt[:, 1:]).max() < 1e-6:
        own = turned(walk.place(walk.rig.body) - walk.track.position, -walk.track.heading)[:, :2]
        gaps = length(own - np.median(own, axis=0))
        text = f"The body strays {gaps.max():.2f} m from the path. Analyse a range that holds one straight stride."
        yield from walk.worst(gaps - MAX_STRAY_LEGS * walk.rig.leg_length, text)


def _steps_wrongly(walk: SolvedWalk) -> Iterator[Notice]:
    size, frames, fps = walk.rig.leg_length, walk.track.frames, float(walk.track.fps)
    covered = running_total(length(np.diff(walk.track.position, axis=0)))
    quickest = np.zeros(len(frames))
    for leg, held in walk.legs:
        starts = runs(held)[1:, 0]
        if not len(starts) and covered[-1] > MIN_WALK_LEGS * size:
            text = f"{leg.control} never steps. If it is no leg, remove it in the Rig panel; else type its keys."
            yield Notice(text, float(frames[0]), f"{leg.control}.location.x")
        strides = np.diff(starts)
        brief = np.flatnonzero(strides[1:-1] < DOUBLE_STEP_SHARE * np.minimum(strides[:-2], strides[2:])) + 1
        if len(brief) >= MIN_DOUBLE_STEPS:
            text = f"{leg.control} takes double steps. Check the cycle's Start and End, and its foot's key types."
            yield Notice(text, float(frames[starts[brief[0]]]), f"{leg.control}.location.x")
        if len(starts) > 3:
            quickest[starts[3:]] = 3 * fps / (starts[3:] - starts[:-3])
    natural = np.sqrt(GRAVITY / min(size, 1.0)) / (2 * np.pi)
    text = (
        f"Each leg takes {60 * quickest.max():.0f} steps a minute, too many for its size. Slow the path or add a run."
    )
    if len(walk.legs) <= 4:  # small many-legged creatures do scurry
        yield from walk.worst(quickest - MAX_PENDULUM_CADENCE * natural, text)
