"""Clips on controls as arrays, which can be blended, retimed and turned."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Bools, Floats, Ints, dot, interpolate_rows, length, level_direction, runs, turned
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion
from gaitstudio.model.rig import BODY_CONTROL, Rig
from gaitstudio.model.sampling import sample_channel, sample_clip, sample_part, sample_rotation
from gaitstudio.model.skin import Morph
from gaitstudio.rig.controls import control_location
from gaitstudio.rig.holds import held_mask, within_spans


class Poses(NamedTuple):
    """A row for each frame. The controls are in the root's space, and quaternions need not be of unit length."""

    location: Floats  # (frames, joints, 3), as in a Motion, with the body's movement left to its control
    rotation: Floats
    scale: Floats
    body: Floats  # (frames, 3)
    body_turn: Floats  # (frames, 4)
    feet: Floats  # (frames, legs, 3)
    yaws: Floats  # (frames, legs)
    rolls: Floats  # (frames, legs, 3)
    plain: Floats  # (frames, curves): morphs and the animator's own curves

    def each(self, change: Callable[[Floats], Floats]) -> "Poses":
        return Poses(*map(change, self))

    def mixed(self, other: "Poses", share: Floats | float) -> "Poses":
        """That share of the way to `other` on each frame. Either may be a single row."""
        near = other._replace(
            rotation=_beside(other.rotation, self.rotation), body_turn=_beside(other.body_turn, self.body_turn)
        )
        return Poses(
            *(a + np.reshape(share, (-1,) + (1,) * (a.ndim - 1)) * (b - a) for a, b in zip(self, near, strict=True))
        )

    def motion(self, fps: Fraction) -> Motion:
        frames = np.arange(len(self.body), dtype=float)
        return Motion(frames, fps, self.location, quat.normalised(self.rotation), self.scale)


def _beside(turns: Floats, like: Floats) -> Floats:
    return turns * np.where(dot(*np.broadcast_arrays(turns, like)) < 0, -1.0, 1.0)[..., None]


@dataclass(frozen=True, eq=False)
class Take:
    """Poses on a moving root. Rows outside `kept` show what comes before and after the clip."""

    poses: Poses
    held: Bools  # (frames, legs)
    place: Floats  # (frames, 3)
    heading: Floats
    kept: slice

    def reversed(self) -> "Take":
        """Played backwards, and moved so that it starts at the origin."""
        count = len(self.place)
        kept = slice(count - self.kept.stop, count - self.kept.start)
        place = self.place[::-1] - self.place[::-1][kept.start]
        return Take(self.poses.each(lambda rows: rows[::-1]), self.held[::-1], place, self.heading[::-1], kept)

    def in_world(self, points: Floats) -> Floats:
        """(frames, points, 3), from the root's space."""
        return self.place[:, None] + turned(points, self.heading[:, None])


@dataclass(frozen=True, eq=False)
class Loop:
    """A cycle on the spot, or an idle. The last row is the first again, and a phase counts in frames."""

    poses: Poses
    held: Bools
    velocity: Floats  # (3,): metres a frame

    @property
    def period(self) -> int:
        return len(self.held) - 1

    @property
    def speed(self) -> float:
        return float(length(self.velocity))

    @property
    def direction(self) -> float:
        return float(np.arctan2(self.velocity[1], self.velocity[0]))

    @cached_property
    def mean(self) -> Poses:
        return self.poses.each(lambda rows: rows[:-1].mean(axis=0, keepdims=True))

    @cached_property
    def stances(self) -> list[Ints]:
        """For each leg (stances, 2): the landing, and the last frame that is held, which may lie past the seam."""
        found = (runs(np.tile(held[:-1], 3)) - np.array([self.period, self.period + 1]) for held in self.held.T)
        return [spans[(spans[:, 0] >= 0) & (spans[:, 0] < self.period)] for spans in found]

    @property
    def stepping(self) -> list[int]:
        """The legs that take steps. Any others are carried."""
        return [leg for leg, stances in enumerate(self.stances) if len(stances)]

    @property
    def strides(self) -> int:
        return min(len(self.stances[leg]) for leg in self.stepping)

    @property
    def first_landing(self) -> int:
        """Of the first leg, which is a biped's left, onto its longest stance."""
        stances = self.stances[self.stepping[0]]
        return int(stances[np.diff(stances).argmax(), 0])

    def at(self, phases: Floats | Ints) -> Poses:
        return self.poses.each(lambda rows: self.rows_at(rows, phases))

    def rows_at(self, rows: Floats, phases: Floats | Ints) -> Floats:
        return interpolate_rows(rows, phases % self.period)

    def reversed(self) -> "Loop":
        return Loop(self.poses.each(lambda rows: rows[::-1]), self.held[::-1], -self.velocity)

    def retimed(self, period: int, start: float = 0.0, repeats: int = 1) -> "Loop":
        """The loop from the phase `start`, played `repeats` times in `period` frames."""
        rate = repeats * self.period / period
        phases = start + np.arange(period + 1) * rate
        held = np.array(
            [within_spans(np.vstack([own - self.period, own]), phases % self.period) for own in self.stances]
        )
        return Loop(self.at(phases), held.T | self.held.all(axis=0), self.velocity * rate)

    def played(self, margin: int) -> Take:
        """Once through from the origin, with `margin` frames of its other repeats to each side."""
        frames = np.arange(-margin, self.period + margin + 1)
        held, kept = self.held[frames % self.period], slice(margin, margin + self.period + 1)
        return Take(self.at(frames), held, np.outer(frames, self.velocity), np.zeros(len(frames)), kept)


def loop_of(rig: Rig, cycle: Clip, plain: Sequence[str], fps: Fraction) -> Loop:
    """A typed cycle that starts on frame 0, at the rate `fps`, with the named plain curves."""
    frames, controls = cycle.frames, [leg.control for leg in rig.legs]
    motion, stride = sample_clip(rig.skeleton, cycle), cycle.stride
    morphs: Sequence[Morph] = rig.skin.morphs if rig.skin else ()
    resting = {morph.channel: morph.weight for morph in morphs if morph.channel not in cycle.curves}
    curves = [sample_channel(cycle, name, frames) + resting.get(name, 0.0) for name in plain]
    poses = Poses(
        motion.location,
        quat.continuous(motion.rotation),
        motion.scale,
        control_location(cycle, BODY_CONTROL, frames),
        quat.continuous(sample_rotation(cycle, BODY_CONTROL, frames)),
        np.stack([control_location(cycle, control, frames) for control in controls], axis=1),
        np.stack([sample_part(cycle, control, "rotation", frames)[:, 2] for control in controls], axis=1),
        np.stack([sample_part(cycle, control, "roll", frames) for control in controls], axis=1),
        np.reshape(curves, (len(plain), len(frames))).T,
    )
    held = np.stack([held_mask(cycle, control, frames) for control in controls], axis=1)
    velocity = stride.distance / cycle.end * level_direction(stride.direction) if stride else np.zeros(3)
    loop = Loop(poses, held, velocity)
    return loop if fps == cycle.fps else loop.retimed(max(round(cycle.duration * fps), 2))


def with_yaws_near(loop: Loop, like: Loop) -> Loop:
    """Whole turns are taken out of the feet's yaws, so that a step from one loop to the other does not spin a foot."""
    yaws = like.poses.yaws[0] + quat.wrapped(loop.poses.yaws - like.poses.yaws[0])
    return replace(loop, poses=loop.poses._replace(yaws=yaws))
