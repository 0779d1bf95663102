"""The feet in a jump: where each takes off and lands, and how it is carried between."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gaitstudio.engines.jump.setting import Key, Setting, keyed
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Bools, Floats, length, smoothstep, turned
from gaitstudio.model.rig import Leg
from gaitstudio.model.sampling import sample_part, sample_rotation
from gaitstudio.rig.footprints import place_on_ground
from gaitstudio.rig.holds import held_spans, within_spans
from gaitstudio.rig.splice import outline_of

# Seconds are for legs of one metre, and legs are the setting's `size`.
MIN_SWING_SECONDS, SWING_HEIGHT_LEGS = 0.2, 0.13
LIFTING_SECONDS = 0.1  # that a foot needs to get to any pose in the air
HOME_SAMPLES = 500  # of the walk, which tell where a foot stands under the body
MAX_STAGGER_LEGS = 0.36  # from there, in a stand
STANCE_REACH_LEGS, MAX_HALF_STANCE_SECONDS = 0.3, 0.22  # to each side of a runner's mid-stance
FORE_LEAD_SECONDS, HIND_LAG_SECONDS, PAIR_SECONDS = 0.13, 0.13, 0.035  # on four legs: between pairs, and within one
HEEL_RAISE, TOE_FIRST = np.radians(42), np.radians(22)

# In the air: the share of the flight, the legs ahead of the foot's line and above it, and the degrees that it hangs.
# Shares outside 0 to 1 reach into the take-off and the landing, by `_frame_of`.
TOGETHER = (0.25, -0.08, 0.06, 50), (0.58, 0.03, 0.16, 28), (0.84, 0.06, 0.07, 12)
LEADING = (-1, -0.04, 0.2, 35), (0, 0.22, 0.32, 25), (0.45, 0.46, 0.24, 0), (0.8, 0.44, 0.09, -8)
TRAILING = (0.35, -0.56, 0.18, 78), (0.75, -0.52, 0.3, 90), (1.2, -0.22, 0.34, 70), (2, 0.02, 0.2, 30)
FORE = (0.0, 0.1, 0.36, 80), (0.35, 0.16, 0.42, 95), (0.72, 0.28, 0.15, 30)
HIND = (0.3, -0.36, 0.16, 60), (0.7, -0.16, 0.32, 70), (1.05, 0.02, 0.26, 40)


class Plant(NamedTuple):
    first: float
    last: float
    place: Floats
    turn: Floats
    own: bool = True  # the jump's, and not a step of the walk


@dataclass(frozen=True, eq=False)
class Foot:
    setting: Setting
    leg: Leg
    home: Floats  # from the root, with X ahead
    before: tuple[Plant, ...]  # the flight lies between these
    after: tuple[Plant, ...]
    air: tuple[tuple[float, float, float, float], ...]  # frame, metres ahead, metres up, radians
    together: bool  # its keys in the air are from the line between its take-off and its landing, not from its home

    @property
    def plants(self) -> tuple[Plant, ...]:
        return self.before + self.after

    def held(self, frames: Floats) -> Bools:
        spans = np.array([plant[:2] for plant in self.plants])
        spans[0, 0], spans[-1, 1] = -np.inf, np.inf
        return within_spans(spans, frames)

    def freed(self, frames: Floats) -> "Foot":
        """With each of the jump's plants cut short, at whichever end is nearer, so as to leave out these frames."""

        def cut(plant: Plant) -> Plant:
            middle, own = (plant.first + plant.last) / 2, frames[(frames >= plant.first) & (frames <= plant.last)]
            if plant is self.before[-1] and self.setting.jump.crouch:
                middle = self.setting.jump.push
            elif plant is self.after[0] and self.setting.jump.recovery:
                middle = self.setting.jump.absorbed
            first = min(own[own < middle].max(initial=plant.first - 1) + 1, np.floor(middle))
            last = max(own[own > middle].min(initial=plant.last + 1) - 1, np.ceil(middle))
            return plant._replace(first=max(first, plant.first), last=min(last, plant.last)) if plant.own else plant

        return replace(self, before=tuple(map(cut, self.before)), after=tuple(map(cut, self.after)))

    def walking(self, frames: Floats) -> Floats:
        """How much of its roll and its toes' bend are the walk's."""
        first, last, fade = self.plants[0], self.plants[-1], self.setting.frames_in(MIN_SWING_SECONDS)
        early = (1 - smoothstep((frames - first.last) / fade)) * (not first.own)
        return np.maximum(early, (1 - smoothstep((last.first - frames) / fade)) * (not last.own))

    def pitch(self, frames: Floats) -> Floats:
        """How far the toes point down, in radians."""
        setting, leaves, lands = self.setting, self.before[-1], self.after[0]
        quick, scale = setting.frames_in(0.09), 0.6 if setting.on_all_fours else 1.0
        keys: list[Key] = [(frames[0] - 1, 0.0)]
        if leaves.own:
            keys += [(max(leaves.last - 1.7 * quick, leaves.first), 0.0), (leaves.last, scale * HEEL_RAISE)]
        else:
            keys += [(leaves.last, 0.0)]
        keys += [(frame, angle) for frame, _, _, angle in self.air]
        keys += [(lands.first, TOE_FIRST * self.together * lands.own), (lands.first + quick, 0.0)]
        if len(self.after) > 1:
            keys += [(lands.last - 1.5 * quick, 0.0), (lands.last + quick / 2, scale * HEEL_RAISE)]
            keys += [(self.after[1].first, 0.0)]
        return keyed(keys, frames)

    def turns(self, frames: Floats) -> Floats:
        return quat.normalised(self._eased(frames, quat.continuous(np.array([plant.turn for plant in self.plants]))))

    def places(self, frames: Floats, carrier: Floats, tilt: Floats, pivot: Floats) -> Floats:
        """In the air it goes with `carrier`, which is the root raised with the body and tilted about `pivot` on it."""
        setting = self.setting
        places, heading = self._eased(frames, np.array([plant.place for plant in self.plants])), setting.heading(frames)
        for one, other in (*pairwise(self.before), *pairwise(self.after)):
            share = ((frames - one.last) / (other.first - one.last)).clip(0, 1)
            places[:, 2] += SWING_HEIGHT_LEGS * setting.size * np.sin(np.pi * share**0.8) ** 1.5 * (share < 1)
        leaves, lands = self.before[-1], self.after[0]
        rows = np.flatnonzero((frames >= leaves.last) & (frames <= lands.first))
        axes = quat.multiply(tilt, quat.from_yaw(heading))[rows]
        ends = rows[[0, -1]]
        first, last = quat.rotate(quat.inverse(axes[[0, -1]]), places[ends] - carrier[ends] - pivot) + pivot
        offsets, margin = np.zeros((len(rows), 3)), setting.frames_in(LIFTING_SECONDS)
        for axis, column in ((0, 1), (1, 0), (2, 2)):
            keys = [(frames[ends[0]], first[axis])]
            for key in self.air if column else ():
                if leaves.last + margin < key[0] < lands.first - margin / 2:
                    share = smoothstep((key[0] - leaves.last) / (lands.first - leaves.last))
                    line = first + share * (last - first) if self.together else self.home
                    keys.append((key[0], line[axis] + key[column]))
            offsets[:, axis] = keyed([*keys, (frames[ends[1]], last[axis])], frames[rows])
        places[rows] = carrier[rows] + pivot + quat.rotate(axes, offsets - pivot)
        floor = np.where(frames[rows] < setting.jump.lift_off, leaves.place[2], -np.inf)
        floor = np.where(frames[rows] > setting.jump.landing, lands.place[2], floor)
        places[rows, 2] = np.maximum(places[rows, 2], floor)
        return places

    def _eased(self, frames: Floats, values: Floats) -> Floats:
        edges = np.ravel([plant[:2] for plant in self.plants])
        progress = np.interp(frames, edges, np.arange(len(edges)) // 2)
        before = np.minimum(progress.astype(int), len(values) - 2)
        return values[before] + smoothstep(progress - before)[:, None] * np.diff(values, axis=0)[before]


def feet_of(setting: Setting) -> list[Foot]:
    steps = [_Steps(setting, leg) for leg in setting.rig.legs]
    if setting.on_all_fours:
        middle = np.mean([each.home[0] for each in steps])
        return [_of_four(each, bool(each.home[0] > middle)) for each in steps]
    jump, ahead = setting.jump, np.mean([each.home[0] for each in steps])
    for each in steps:  # an idle's stagger has no place in a run
        each.home[0] = ahead
    pushing = min(steps, key=lambda each: each.off_beat(jump.push))
    others = steps if jump.crouch else [each for each in steps if each is not pushing] or steps
    landing = min(others, key=lambda each: each.off_beat(jump.absorbed))
    return [
        _of_two(each, bool(jump.crouch) or each is pushing, bool(jump.recovery) or each is landing) for each in steps
    ]


def _of_two(steps: "_Steps", pushes: bool, lands: bool) -> Foot:
    setting, jump = steps.setting, steps.setting.jump
    before = steps.up_to(jump.push, jump.lift_off) if pushes else steps.last_before(jump.push - setting.frames_in(0.1))
    after = (
        steps.on_from(setting.touchdown, jump.absorbed)
        if lands
        else steps.next_after(jump.absorbed + setting.frames_in(0.15))
    )
    if pushes and lands and jump.recovery and not jump.crouch:  # it trails, and is then brought up beside the other
        keys: tuple[tuple[float, ...], ...] = ((0.3, -0.14, 0.2, 65), *TOGETHER[1:])
    else:
        keys = TOGETHER if pushes and lands else LEADING if lands else TRAILING
    return steps.foot(before, after, keys, pushes and lands)


def _of_four(steps: "_Steps", fore: bool) -> Foot:
    """The forefeet leave first and land first. In a run one of each pair comes a little before the other."""
    setting, jump = steps.setting, steps.setting.jump
    pair = round(setting.frames_in(PAIR_SECONDS)) * bool(steps.home[1] > 0)
    lead, lag = (round(setting.frames_in(seconds)) for seconds in (FORE_LEAD_SECONDS, HIND_LAG_SECONDS))
    if fore:
        leaves = jump.push + 1 if jump.crouch else min(jump.push, jump.lift_off - lead) - pair
        before = steps.up_to(leaves - lead * 0.7, leaves)
        after = steps.on_from(setting.touchdown + pair, jump.absorbed + pair)
    else:
        before = steps.up_to(jump.push - pair, jump.lift_off - pair)
        after = steps.on_from(setting.touchdown + lag + pair, jump.absorbed + lag + pair)
    return steps.foot(before, after, FORE if fore else HIND, False)


class _Steps:
    """One foot's plants in the walk, and the jump's own that are put among them."""

    def __init__(self, setting: Setting, leg: Leg) -> None:
        self.setting, self.leg, walk = setting, leg, setting.walk
        spans = held_spans(walk, leg.control).clip(walk.start, walk.end)
        self.spans = np.column_stack([np.ceil(spans[:, 0] - 1e-3), np.floor(spans[:, 1] + 1e-3)])
        self.spans = self.spans[self.spans[:, 0] <= self.spans[:, 1]]
        frames = walk.frames[:: walk.frame_count // HOME_SAMPLES + 1]
        offsets = sample_part(walk, leg.control, "location", frames) - setting.root(frames)
        self.home = np.median(turned(offsets, -setting.heading(frames)), axis=0) * [1, 1, 0]
        splays = quat.yaw(sample_rotation(walk, leg.control, frames)) - setting.heading(frames)
        self.splay = float(np.angle(np.exp(1j * splays).sum()))

    def off_beat(self, frame: float) -> float:
        return float(np.abs(self.spans.mean(axis=1) - frame).min())

    def up_to(self, middle: float, lift_off: float) -> tuple[Plant, ...]:
        """The plant that it takes off from, and in a run the step before."""
        jump = self.setting.jump
        if jump.crouch:
            stand = self._stand(jump.first, jump.push)
            return (stand._replace(first=min(stand.first, jump.push - 1), last=lift_off, own=True),)
        landing = min(round(middle - self._half_stance(middle)), lift_off - 1)
        return *self.last_before(landing - self.setting.frames_in(MIN_SWING_SECONDS)), self._at(
            landing, lift_off, middle
        )

    def on_from(self, landing: float, middle: float) -> tuple[Plant, ...]:
        """The plant that it lands on, and in a run the step after."""
        jump = self.setting.jump
        if jump.recovery:
            stand = self._stand(jump.absorbed, jump.last)
            return (stand._replace(first=landing, last=max(stand.last, landing + 1), own=True),)
        lift_off = max(round(middle + self._half_stance(middle)), landing + 1)
        return self._at(landing, lift_off, middle), *self.next_after(
            lift_off + self.setting.frames_in(MIN_SWING_SECONDS)
        )

    def last_before(self, frame: float) -> tuple[Plant, ...]:
        """The walk's last plant that can be over by then."""
        frame = float(np.floor(frame))
        plant = self._walked(max(int(np.searchsorted(self._kept_until(0.6), frame, "right")) - 1, 0))
        return (plant._replace(first=min(plant.first, frame - 1), last=min(plant.last, frame)),)

    def next_after(self, frame: float) -> tuple[Plant, ...]:
        frame = float(np.ceil(frame))
        plant = self._walked(min(int(np.searchsorted(self._kept_until(0.3), frame)), len(self.spans) - 1))
        return (plant._replace(first=max(plant.first, frame), last=max(plant.last, frame + 1)),)

    def _kept_until(self, share: float) -> Floats:
        return self.spans[:, 0] + share * np.diff(self.spans)[:, 0]

    def _half_stance(self, frame: float) -> float:
        setting = self.setting
        reach = STANCE_REACH_LEGS * setting.size / max(setting.speed(frame), 1e-9)
        return min(reach, setting.frames_in(MAX_HALF_STANCE_SECONDS))

    def _stand(self, first: float, last: float) -> Plant:
        """The walk's own, unless its steps are too slow to come to a stand in that time."""
        plant = self._walked(int((np.minimum(self.spans[:, 1], last) - np.maximum(self.spans[:, 0], first)).argmax()))
        under = self._at(first, last, (first + last) / 2)
        return plant if length(plant.place - under.place) < MAX_STAGGER_LEGS * self.setting.size else under

    def _walked(self, row: int) -> Plant:
        walk, control, frame = self.setting.walk, self.leg.control, self.spans[row, :1]
        pose = sample_part(walk, control, "location", frame)[0], sample_rotation(walk, control, frame)[0]
        return Plant(self.spans[row, 0], self.spans[row, 1], *pose, own=False)

    def _at(self, first: float, last: float, middle: float) -> Plant:
        """Under the body on the frame `middle`."""
        setting, heading = self.setting, self.setting.heading(middle)
        place: Floats = setting.root(middle) + turned(self.home, heading)
        turn = quat.from_yaw(heading + self.splay)
        if setting.ground is not None:
            outline = outline_of(setting.rig, setting.walk, self.leg)
            place, tilt = place_on_ground(setting.ground, place, heading + self.splay, outline, setting.size)
            turn = quat.multiply(tilt, turn)
        return Plant(first, last, place[0], turn[0])

    def foot(
        self, before: tuple[Plant, ...], after: tuple[Plant, ...], keys: tuple[tuple[float, ...], ...], together: bool
    ) -> Foot:
        """A gentle jump spreads and tucks the legs less."""
        setting = self.setting
        size = setting.size * setting.range * float(np.clip(0.15 + 0.9 * setting.efforts[0], 0.55, 1.1))
        air = tuple((_frame_of(setting, at), x * size, z * size, np.radians(angle)) for at, x, z, angle in keys)
        return Foot(setting, self.leg, self.home, before, after, air, together)


def _frame_of(setting: Setting, share: float) -> float:
    """-1 is the push, 0 the lift-off, 1 the landing, and 2 the frame on which that is absorbed."""
    jump = setting.jump
    return float(np.interp(share, [-1, 0, 1, 2], [jump.push, jump.lift_off, jump.landing, jump.absorbed]))
