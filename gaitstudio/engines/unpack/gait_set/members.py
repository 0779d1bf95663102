"""The clips of a gait set as tables over one shared phase. A phase counts in strides."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.engines.unpack.inputs import Control, WalkCycle
from gaitstudio.engines.unpack.stances import footprint_phases, in_stance, lowest_heights, stance_phases
from gaitstudio.errors import GaitError
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, Floats, interpolate_rows, length, smoothstep
from gaitstudio.model.columns import Columns, same_side
from gaitstudio.model.sampling import sample_part

STAGES = 3  # of one step: from landing to lying flat, on to lift-off, and the swing
STAGE_SAMPLES = 32  # at least
FRAME_SAMPLES = 2  # for each frame of the longest stage: fewer round off a slow swing's corners, and jolt the ankle
MIN_STAGE_SHARE = 0.15  # of a stance, on each side of its flattest moment


@dataclass(frozen=True, eq=False)
class Table:
    """Rows that are spread evenly over a loop, the last being the first again."""

    rows: Floats
    span: float

    def at(self, places: Floats) -> Floats:
        return interpolate_rows(self.rows, places % self.span * ((len(self.rows) - 1) / self.span))

    @property
    def mean(self) -> Floats:
        return self.rows[:-1].mean(axis=0)


NO_SWING = Table(np.zeros((2, 4)), 1.0)
NO_BREAKS = Table(np.zeros((2, 2)), 1.0)


@dataclass(frozen=True, eq=False)
class FootCycle:
    """One foot of a member. A cycle's tables run over the STAGES of each stride, and an idle's over its seconds."""

    home: Floats  # its footprint in the root's space, at mid-stance
    rotation: Floats  # of its control there
    leg: Table  # the channels of the joints that IK starts from
    foot: Table  # the control's turn away from `rotation`, then the channels of its roll and its toes
    swing: Table = NO_SWING  # how far it is ahead of an eased way to the next footprint, as a share; then its departure
    breaks: Table = NO_BREAKS  # 1 where its keys free it within a stance or hold it within a swing; then its lift there
    middle: float = 0.0  # the shared phase at mid-stance
    duty: float = 1.0  # the share of a stride for which it is held
    flat_share: float = 0.5  # how far through its stance it lies flattest
    laps: int = 0  # the strides by which its tables start after the shared phase


@dataclass(frozen=True, eq=False)
class Member:
    """A cycle, or the idle."""

    trunk: Table  # the location and rotation of each control that rides on the root, then all other channels
    feet: tuple[FootCycle, ...]
    seconds: float  # of one stride
    distance: float = 0.0
    direction: float = 0.0
    offset: float = 0.0  # its own phase, less the shared one

    @property
    def speed(self) -> float:
        return self.distance / self.seconds

    @property
    def middles(self) -> Floats:
        return np.array([foot.middle for foot in self.feet])


@dataclass(frozen=True, eq=False)
class SetLayout:
    """Which controls and channels the tables of a set hold."""

    carried: tuple[Control, ...]
    feet: tuple[Control, ...]
    trunk: Columns
    legs: tuple[Columns, ...]  # one for each foot
    toes: tuple[Columns, ...]

    @classmethod
    def of(cls, cycles: Sequence[WalkCycle], idle: WalkCycle | None) -> "SetLayout":
        first, clips = cycles[0], [each.clip for each in (*cycles, idle) if each]
        feet = tuple(
            control
            for control in first.controls
            if control.foot and any(len(stance_phases(cycle, control)) for cycle in cycles)
        )
        if not feet:
            raise GaitError(
                f"No foot of {first.clip.name} has EXTREME and JITTER keys, which a gait set blends by. "
                "Type the key on which each foot lands EXTREME, and those on which it stays down JITTER."
            )
        own = [(control.name, control.foot) for control in feet if control.foot]
        taken = {joint for _, foot in own for joint in (*foot.chain, *foot.toes)} | {name for name, _ in own}
        placed = {(control.name, part) for control in first.controls for part in ("location", "quaternion")}

        def unplaced(columns: Columns) -> Columns:
            return replace(columns, parts=tuple(part for part in columns.parts if part not in placed))

        targets = dict.fromkeys(target for clip in clips for target in clip.parts if target not in taken)
        return cls(
            tuple(control for control in first.controls if control not in feet),
            feet,
            unplaced(Columns.of(clips, targets, (name for clip in clips for name in clip.plain_channels))),
            tuple(Columns.of(clips, foot.chain) for _, foot in own),
            tuple(unplaced(Columns.of(clips, (name, *foot.toes))) for name, foot in own),
        )


def takes_steps(cycle: WalkCycle, control: Control) -> bool:
    """Whether the cycle's keys both hold the foot and free it."""
    spans = footprint_phases(cycle, control)
    return bool(len(spans) and np.diff(spans).sum() <= cycle.period - TINY)


def members_of(layout: SetLayout, cycles: Sequence[tuple[WalkCycle, bool]]) -> list[Member]:
    """Tabulate each cycle, given with whether it plays backwards, aligned on the mid-stances of the first."""
    members = [_cycle_member(layout, cycles[0][0], cycle, backwards) for cycle, backwards in cycles]
    return [_in_phase(member, members[0]) for member in members]


def idle_member(layout: SetLayout, first: WalkCycle, idle: WalkCycle) -> Member:
    phases = np.linspace(0, idle.period, max(round(idle.period), 1) + 1)
    seconds, frames = idle.period / float(idle.clip.fps), idle.start + phases
    feet = []
    for control, leg, toes in zip(layout.feet, layout.legs, layout.toes, strict=True):
        rotation = _rotations(first, idle, control, phases[:1])[0]
        foot = np.hstack([np.zeros((len(phases), 3)), toes.sample(idle.clip, frames)])
        tables = Table(leg.sample(idle.clip, frames), seconds), Table(foot, seconds)
        feet.append(FootCycle(idle.location(control, phases).mean(axis=0), rotation, *tables))
    return Member(Table(_trunk_rows(layout, first, idle, phases), seconds), tuple(feet), seconds)


def average_member(member: Member) -> Member:
    """What stands in for an idle that the set lacks: a cycle's average pose, on flat feet."""

    def still(row: Floats) -> Table:
        return Table(np.array([row, row]), 1.0)

    feet = (
        FootCycle(foot.home, foot.rotation, still(foot.leg.mean), still(foot.foot.at(np.ones(1))[0]))
        for foot in member.feet
    )
    return Member(still(member.trunk.mean), tuple(feet), 1.0)


def _rotations(first: WalkCycle, cycle: WalkCycle, control: Control, phases: Floats) -> Floats:
    return same_side(cycle.rotation(control, phases), first.rotation(control, np.zeros(1))[0])


def _trunk_rows(layout: SetLayout, first: WalkCycle, cycle: WalkCycle, phases: Floats) -> Floats:
    blocks = [
        block
        for control in layout.carried
        for block in (cycle.location(control, phases), _rotations(first, cycle, control, phases))
    ]
    return np.hstack([*blocks, layout.trunk.sample(cycle.clip, cycle.frames_of(phases))])


def _cycle_member(layout: SetLayout, first: WalkCycle, cycle: WalkCycle, backwards: bool) -> Member:
    way, stances = -1 if backwards else 1, [footprint_phases(cycle, control) for control in layout.feet]
    for control in layout.feet:
        if not takes_steps(cycle, control):
            raise GaitError(
                f"{control.name} takes no step in {cycle.clip.name}, so that cycle cannot blend with the others. "
                "Give the foot EXTREME, JITTER and normal keys there, or take the cycle out of the gait set."
            )
    # A cycle may hold several strides. A foot with more footprints than the others steps onto its longest, and taps
    # the rest in its swings.
    strides = min(map(len, stances))
    stances = [spans[np.sort(np.argsort(-np.diff(spans)[:, 0])[:strides])] for spans in stances]
    feet = tuple(
        _foot_cycle(layout, first, cycle, index, (way * spans)[::way, ::way], way)
        for index, spans in enumerate(stances)
    )
    phases = way * np.linspace(0, cycle.period, 2 * max(round(cycle.period), STAGE_SAMPLES // 2) + 1)
    seconds, distance = cycle.period / float(cycle.clip.fps) / strides, cycle.stride.distance / strides
    trunk = Table(_trunk_rows(layout, first, cycle, phases), strides)
    return Member(trunk, feet, seconds, distance, cycle.stride.direction + np.pi * backwards)


def _foot_cycle(
    layout: SetLayout, first: WalkCycle, cycle: WalkCycle, index: int, stances: Floats, way: int
) -> FootCycle:
    """Tabulate one foot. `stances` are in frames of playing time, which is the cycle's own phase times `way`."""
    control, strides = layout.feet[index], len(stances)
    stride, travel = cycle.period / strides, way * cycle.heading * cycle.metres_per_phase
    shares = np.linspace(MIN_STAGE_SHARE, 1 - MIN_STAGE_SHARE, STAGE_SAMPLES + 1)
    flat_share = float(shares[_flattest(cycle, control, way * np.interp(shares, [0, 1], stances[0]))])
    flats = stances @ [1 - flat_share, flat_share]
    knots = np.append(np.column_stack([stances[:, 0], flats, stances[:, 1]]), stances[0, 0] + cycle.period)
    samples = max(STAGE_SAMPLES, round(FRAME_SAMPLES * np.diff(knots).max()))
    stages = np.linspace(0, STAGES * strides, STAGES * strides * samples + 1)
    times = np.interp(stages, np.arange(len(knots)), knots)

    def on_ground(at: Floats) -> Floats:
        return cycle.location(control, way * at) + np.outer(at, travel)

    step, elapsed = np.minimum(stages // STAGES, strides - 1).astype(int), stages / STAGES
    elapsed = np.clip((elapsed - step) * STAGES - (STAGES - 1), 0, 1)
    lifts, lands = on_ground(knots[2::STAGES])[step], on_ground(knots[STAGES::STAGES])[step]
    here, moves = on_ground(times), lands - lifts
    progress = np.clip((here - lifts) @ travel / np.maximum(moves @ travel, TINY), 0, 1)
    departure, swinging = here - lifts - moves * progress[:, None], ((elapsed > 0) & (elapsed < 1))[:, None]

    # A control that is keyed by hand need not go exactly with the ground: its EXTREME key says where it stands.
    held = stances[:, int(way < 0)]
    home = (on_ground(held) - np.outer(stances.mean(axis=1), travel)).mean(axis=0)
    home[2] = lowest_heights(cycle, control, way * stances).mean()
    # Each key stands for the frame around it, so holds on neighbouring frames leave no break between them.
    keyed = in_stance(cycle, stance_phases(cycle, control) + np.array([0, 1]), way * times + 0.5)
    clear = np.minimum(times - knots[2::STAGES][step], knots[STAGES::STAGES][step] - times) > 0.5
    breaks = np.column_stack([np.where(swinging[:, 0], keyed & clear, ~keyed), np.maximum(here[:, 2] - home[2], 0)])
    rotation = _rotations(first, cycle, control, way * flats[:1])[0]
    turns = quat.to_rotation_vector(quat.multiply(cycle.rotation(control, way * times), quat.inverse(rotation)))
    frames = cycle.frames_of(way * times)
    return FootCycle(
        home,
        rotation,
        Table(layout.legs[index].sample(cycle.clip, frames), STAGES * strides),
        Table(np.hstack([turns, layout.toes[index].sample(cycle.clip, frames)]), STAGES * strides),
        Table(np.column_stack([progress - smoothstep(elapsed), departure]) * swinging, STAGES * strides),
        Table(breaks, STAGES * strides),
        float((stances.mean(axis=1) / stride - np.arange(strides)).mean()),
        float(np.diff(stances).sum() / cycle.period),
        flat_share,
    )


def _flattest(cycle: WalkCycle, control: Control, phases: Floats) -> int:
    """The row with the least roll, and of equals the middle one."""
    roll = length(sample_part(cycle.clip, control.name, "roll", cycle.frames_of(phases)))
    return int(np.argmin(roll + 1e-3 * np.abs(np.linspace(-1, 1, len(phases)))))


def _in_phase(member: Member, first: Member) -> Member:
    """Shift a member's phase so that its mid-stances are as near as can be to the first cycle's."""
    differences = member.middles - first.middles
    offset = float(np.angle(np.exp(2j * np.pi * differences).sum() + 1e-6 * np.exp(2j * np.pi * differences[0])))
    offset /= 2 * np.pi
    laps = np.round(differences - offset).astype(int).tolist()
    feet = (
        replace(foot, middle=foot.middle - offset - lap, laps=lap) for foot, lap in zip(member.feet, laps, strict=True)
    )
    return replace(member, feet=tuple(feet), offset=offset)
