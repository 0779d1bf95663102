"""Plays a cycle over given footprints, fading it into a resting pose. Starts, stops, pivots and turns end here."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gaitstudio.engines.game_set.figure import Figure, twisted
from gaitstudio.engines.game_set.keys import inside
from gaitstudio.engines.game_set.poses import Loop, Poses, Take
from gaitstudio.maths.arrays import (
    TINY,
    Bools,
    Floats,
    Ints,
    distance_along,
    length,
    smoothstep,
    turned,
)
from gaitstudio.maths.signals import smoothed

SLOW_LIFT_LEGS = 0.06  # of a step taken from a standstill
MIN_SWING_FRAMES = 2
MIN_STEP_SHARE = 0.5  # of a stride. A shorter swing is a tap, whose timing would jerk a longer step
ROLL_EASE_SECONDS = 0.1  # a slow step is over sooner than the cycle's, and would flick the foot
SLOW_ROLL_SHARE = 0.3  # of the cycle's roll from heel to toe that even such a step has


class Plant(NamedTuple):
    land: int
    lift: int  # the last frame on which it is held
    phases: tuple[float, float]  # of the cycle, as it lands and lifts, counting on through the repeats
    root: Floats  # the place and
    heading: float  # the heading of a root that has the foot
    home: Floats  # here in its own space,
    yaw: float  # turned by this
    pace: float  # from 0 at a standstill to 1 where the step is the cycle's own


@dataclass(frozen=True, eq=False)
class Course:
    """The root and the trunk on each of some consecutive frames. The clip runs from `first` through `last`."""

    frames: Ints
    place: Floats
    heading: Floats
    phase: Floats
    weight: Floats  # of the cycle, against the resting pose
    first: int
    last: int

    def frame_at(self, phase: float) -> float:
        return float(np.interp(phase, self.phase, self.frames))

    def cut(self, margin: int) -> "Course":
        rows = (self.frames >= self.first - margin) & (self.frames <= self.last + margin)
        parts = self.place[rows], self.heading[rows], self.phase[rows], self.weight[rows]
        return Course(self.frames[rows], *parts, self.first, self.last)

    @property
    def kept(self) -> slice:
        return slice(self.first - int(self.frames[0]), self.last - int(self.frames[0]) + 1)


class _Foot(NamedTuple):
    place: Floats  # in the world
    yaw: Floats
    phase: Floats
    held: Bools


def stepped(figure: Figure, loop: Loop, rest: Poses, course: Course, plants: dict[int, list[Plant]]) -> Take:
    """Each leg's plants must reach past both ends of the course. A leg without any is carried."""
    course = course.cut(loop.period)
    plants = {leg: _with_room_to_swing(own) for leg, own in plants.items()}
    free = inside(figure, len(course.frames), course.kept)
    poses, held = rest.mixed(loop.at(course.phase), course.weight), np.zeros((len(free), len(figure.rig.legs)), bool)
    posed_yaws, rolling = poses.yaws.copy(), np.maximum(course.weight, SLOW_ROLL_SHARE * free)
    for index, own in plants.items():
        foot, leg = _foot(figure, loop, index, course, own), figure.rig.legs[index]
        poses.feet[:, index] = turned(foot.place - course.place, -course.heading)
        poses.yaws[:, index], held[:, index] = foot.yaw - course.heading, foot.held
        # A leg keeps time with its own steps, which are longer or shorter than the cycle's.
        joints = [*leg.chain, leg.foot, *leg.toes]
        part = Loop(_of_leg(loop.poses, joints, index), loop.held, loop.velocity).at(foot.phase)
        part = _of_leg(rest, joints, index).mixed(part, rolling)
        poses.rotation[:, joints], poses.location[:, joints] = part.rotation, part.location
        eased = smoothed(part.rolls, figure.frames(ROLL_EASE_SECONDS))
        poses.rolls[:, index] = part.rolls + (free * (1 - course.weight**4))[:, None] * (eased - part.rolls)
    poses = twisted(figure, poses, 0.0, 0.0, poses.yaws - posed_yaws)
    return Take(poses, held, course.place - course.place[course.kept.start], course.heading, course.kept)


def _with_room_to_swing(plants: list[Plant]) -> list[Plant]:
    """Rounding to frames can close up a quick swing. The foot then lifts sooner, or leaves that plant out."""
    kept = [plants[-1]]
    for plant in plants[-2::-1]:
        lift = plant.lift if plant.pace == kept[-1].pace == 1 else min(plant.lift, kept[-1].land - MIN_SWING_FRAMES - 1)
        if lift >= plant.land or plant is plants[0]:
            kept.append(plant._replace(land=min(plant.land, lift), lift=lift))
    return kept[::-1]


def _of_leg(poses: Poses, joints: list[int], leg: int) -> Poses:
    location, rotation, scale = (part[:, joints] for part in poses[:3])
    return poses._replace(location=location, rotation=rotation, scale=scale, rolls=poses.rolls[:, leg])


def _foot(figure: Figure, loop: Loop, leg: int, course: Course, plants: list[Plant]) -> _Foot:
    frames, knots = course.frames, np.ravel([(plant.land, plant.lift) for plant in plants])
    phase = np.interp(frames, knots, np.ravel([plant.phases for plant in plants]))
    latest = np.searchsorted(knots[::2], frames, side="right").clip(1) - 1
    place = np.array([plant.root + turned(plant.home, plant.heading) for plant in plants])[latest]
    yaw, held = np.array([plant.heading + plant.yaw for plant in plants])[latest], np.ones(len(frames), bool)
    covered = distance_along(course.place)
    for start, end in pairwise(plants):
        if (rows := (frames > start.lift) & (frames < end.land)).any():
            share = (frames[rows] - start.lift) / (end.land - start.lift)
            ends = np.interp([start.lift, end.land], frames, covered)
            if min(start.pace, end.pace) < 1 and ends[1] - ends[0] > TINY:  # it keeps up with a body that changes speed
                share += (start.pace + end.pace) / 2 * ((covered[rows] - ends[0]) / (ends[1] - ends[0]) - share)
            place[rows], yaw[rows] = _swing(figure, loop, leg, start, end, share, phase[rows])
            held[rows] = False
    return _Foot(place, yaw, phase, held)


def _swing(
    figure: Figure, loop: Loop, leg: int, start: Plant, end: Plant, share: Floats, phase: Floats
) -> tuple[Floats, Floats]:
    """The cycle's own swing at full pace, and a plain arch at none. In a turn it goes round the other feet."""
    lift, land, pace = start.phases[1], end.phases[0], (start.pace + end.pace) / 2
    phases = np.concatenate([[lift, land], lift + share * (land - lift), phase])
    own = loop.rows_at(loop.poses.feet[:, leg], phases) + np.outer(phases, loop.velocity)
    step, moved, heights = own[1] - own[0], own[2 : 2 + len(share)] - own[0], own[2 + len(share) :, 2]
    strides = length(step) > MIN_STEP_SHARE * loop.speed * loop.period / loop.strides
    own_progress = moved @ step / float(step @ step) if strides else smoothstep(share)
    progress = pace * own_progress + (1 - pace) * smoothstep(share)
    aside = pace * (moved - np.outer(own_progress, step))
    arch = np.sin(np.pi * (phase - lift) / (land - lift)) ** 1.5
    aside[:, 2] = pace * heights + (1 - pace) * SLOW_LIFT_LEGS * figure.rig.leg_length * arch
    heading = start.heading + progress * (end.heading - start.heading)
    home = start.home + np.outer(progress, end.home - start.home) + aside
    place = start.root + np.outer(progress, end.root - start.root) + turned(home, heading)
    return place, heading + start.yaw + smoothstep(share) * (end.yaw - start.yaw)
