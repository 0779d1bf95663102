"""An insert's clip as it is played: trimmed, retimed and held, with its travel and the pace that it sets."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.engines.contacts.analysis import analyse
from gaitstudio.engines.cycles.aligning import STRAY_LEGS, aligned_action
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import (
    UP,
    Bools,
    Floats,
    Ints,
    distance_along,
    dot,
    interpolate_columns,
    interpolate_rows,
    length,
    level_direction,
    running_total,
    runs,
    turned,
)
from gaitstudio.maths.signals import smooth_cover, smoothed_trend
from gaitstudio.model.clip import Clip, Sole
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.model.layers import Layer, LayerKind, audible
from gaitstudio.model.paced import Moment, Pin
from gaitstudio.model.project import Project
from gaitstudio.model.rig import BODY_CONTROL, Rig
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.model.walk import Walk
from gaitstudio.pipeline.own_controls import has_own_controls, played_on_joints, without_own_controls
from gaitstudio.rig.controls import control_location
from gaitstudio.rig.mass import centre_of_mass, mass_shares
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.soles import sole_of

MIN_FRAMES = 2  # from the first that is played to the last
SWAY_SECONDS = 0.25  # to each side, over which the hips' sway is taken out of the root
COURSE_LEGS = 1.0  # behind and ahead, between which the direction of travel is taken
MIN_FLIGHT_SECONDS = 0.2  # a runner's flights are shorter, and too brief to judge
BALLISTIC_SHARES = 0.5, 1.8  # of gravity. A flight between these was a real fall, put out by retargeting
FLIGHT_STRETCH = 0.6, 1.6  # beyond which the steps share in a change of distance
EASING_SECONDS = 0.1  # twice this long before and after, the speed changes to that of a stretched part
STANDING_LEGS_PER_SECOND = 0.3


@dataclass(frozen=True, eq=False)
class Action:
    """A clip on controls, at the origin and facing the rig's own way. The arrays have a row for each of its frames."""

    rig: Rig
    source: Clip
    planted: Bools

    @cached_property
    def flights(self) -> Ints:
        """(flights, 2): the last row on the ground, and the first on it again."""
        found = runs(self.planted.sum(axis=1) == 0) - np.array([1, 0])
        long = np.diff(found)[:, 0] >= MIN_FLIGHT_SECONDS * float(self.source.fps)
        return found[long & (found[:, 0] >= 0) & (found[:, 1] < len(self.planted))]

    @cached_property
    def _hips(self) -> Floats:
        hips = control_location(self.source, BODY_CONTROL, self.source.frames) * [1, 1, 0]
        return smoothed_trend(hips, min(SWAY_SECONDS * float(self.source.fps), len(hips) - 1))

    @cached_property
    def travel(self) -> Floats:
        """From its first place to its last; nothing if it stays about where it is."""
        travel = self._hips[-1] - self._hips[0]
        return travel * (length(travel) > STRAY_LEGS * self.rig.leg_length)

    def along(self, rows: Floats) -> Floats:
        """How much of its `travel` it has made on these rows."""
        share = np.maximum.accumulate((self._hips - self._hips[0]) @ self.travel) / max(self.travel @ self.travel, 1e-9)
        return np.outer(interpolate_rows(share, rows), self.travel)

    @cached_property
    def course(self) -> Floats:
        """The direction in which it travels, from +X."""
        return course_of(self._hips, COURSE_LEGS * self.rig.leg_length)

    @cached_property
    def distances(self) -> Floats:
        """Covered along its course. They never fall, so swaying on the spot covers none."""
        ahead = turned(level_direction(0.0), self.course[1:])
        return np.maximum.accumulate(running_total(dot(np.diff(self._hips, axis=0), ahead)))

    @cached_property
    def root(self) -> Floats:
        moves = np.diff(self.distances)[:, None] * turned(level_direction(0.0), self.course[1:])
        return straightened(self._hips[0] + np.vstack([np.zeros(3), moves.cumsum(axis=0)]), self.flights)

    @cached_property
    def corrections(self) -> Floats:
        """What puts the centre of mass on a true parabola. A flight that was never meant as a fall is left alone."""
        rig, shifts = self.rig, np.zeros((len(self.planted), 3))
        for first, last in self.flights.tolist():
            frames = self.source.frames[first : last + 1]
            posing = Posing(rig.skeleton, solve_clip(rig, self.source, frames, mass_shares(rig)))
            places = centre_of_mass(
                rig, {joint: posing.world(joint).position for joint in mass_shares(rig)}.__getitem__
            )
            times = (frames - frames[0]) / float(self.source.fps)
            if BALLISTIC_SHARES[0] < -2 * np.polyfit(times, places[:, 2], 2)[0] / rig.gravity < BALLISTIC_SHARES[1]:
                line = np.linspace(places[0], places[-1], len(times))
                shifts[first : last + 1] = line + np.outer(rig.gravity / 2 * times * (times[-1] - times), UP) - places
        return shifts

    @cached_property
    def landing(self) -> tuple[int, Floats]:
        """The middle row of the first plant after the longest flight, or else of the last of all, and its footprint.

        It is given from the root on that row, with X along the course.
        """
        lands = np.argwhere(self.planted[1:] & ~self.planted[:-1]) + np.array([1, 0])
        if len(self.flights):
            lands = lands[lands[:, 0] == self.flights[np.diff(self.flights).argmax(), 1]]
        if not len(lands):
            return len(self.planted) - 1, np.zeros(3)
        row, leg = lands[-1].tolist()
        row += (int(runs(self.planted[row:, leg])[0, 1]) - 1) // 2  # where a plant is locked
        place = control_location(self.source, self.rig.legs[leg].control, self.source.frames[[row]])[0]
        return row, turned((place - self.root[row]) * [1, 1, 0], -self.course[row])


def course_of(position: Floats, reach: float) -> Floats:
    """The direction of travel on each row, between the places `reach` behind and ahead."""
    along = distance_along(position[:, :2])
    behind, ahead = (interpolate_columns(along + way * reach, along, position[:, :2]) for way in (-1, 1))
    return quat.unwrapped(np.arctan2(*(ahead - behind).T[::-1]))


def straightened(position: Floats, flights: Ints | Floats) -> Floats:
    """The places with each of the (flights, 2) spans of rows crossed in a straight line at a steady speed."""
    position = position.copy()
    for first, last in flights.tolist():
        rows = np.arange(len(position))[int(np.ceil(first)) : int(last) + 1]
        position[rows] = interpolate_columns(rows, np.array([first, last]), interpolate_rows(position, [first, last]))
    return position


def trimmed_range(clip: Clip, trim: tuple[float, float] | None) -> tuple[float, float]:
    """The frames that are played. They stay within a clip that has been shortened since."""
    last = clip.frame_count - 1
    start, end = (0, last) if trim is None else (round(frame - clip.start) for frame in trim)
    start = max(min(start, last - MIN_FRAMES), 0)
    return clip.start + start, clip.start + min(max(end, start + MIN_FRAMES), last)


def played_frames(clip: Clip, layer: Layer, fps: float) -> int:
    """How many frames of the shot an insert lasts, its hold included."""
    start, end = trimmed_range(clip, layer.trim)
    return max(round((end - start) / float(clip.fps) / layer.speed * fps), 2) + round(layer.hold * fps)


@cached_on("clip", 8)
def _planted(rig: Rig, clip: Clip) -> Bools:
    return analyse(rig, clip, ContactSettings(rate=None, loop=False)).planted


@cached_on("clip", 8)
def _action(rig: Rig, clip: Clip, span: tuple[float, float], soles: tuple[Sole, ...]) -> Action:
    planted = _planted(rig, clip)[round(span[0] - clip.start) : round(span[1] - clip.start) + 1]
    by_control = {leg.control: sole for leg, sole in zip(rig.legs, soles, strict=True)}
    return Action(rig, aligned_action(rig, replace(clip, start=span[0], end=span[1]), planted, by_control)[0], planted)


def action_of(rig: Rig, clip: Clip, layer: Layer, soled: Clip) -> Action:
    """What the layer plays of the clip, on the soles of `soled`."""
    if has_own_controls(rig):
        rig, clip = without_own_controls(rig), played_on_joints(rig, clip)
    return _action(rig, clip, trimmed_range(clip, layer.trim), tuple(sole_of(rig, soled, leg) for leg in rig.legs))


class Playback(NamedTuple):
    """An action at the shot's rate."""

    action: Action
    speed: float
    hold: float

    def rows(self, fps: float) -> Floats:
        """The action's fractional row on each frame."""
        last = len(self.action.planted) - 1
        count = max(round(last / float(self.action.source.fps) / self.speed * fps), 2)
        return np.minimum(np.arange(count + round(self.hold * fps) + 1) * last / count, last)

    def frames_of(self, rows: Floats | Ints, fps: float) -> Floats:
        """From its first frame."""
        return rows / self.rows(fps)[1]

    def distances(
        self, fps: float, extra: float = 0.0, until: int | None = None, most: float = FLIGHT_STRETCH[1]
    ) -> Floats:
        """Covered on each frame. `extra` is spread over the frames `until` one, and most where no foot is down."""
        steps = np.diff(interpolate_rows(self.action.distances, self.rows(fps)))
        flying, counted = np.zeros(len(steps)), np.arange(len(steps)) < (len(steps) if until is None else until)
        for first, last in self.frames_of(self.action.flights, fps).round().astype(int).tolist():
            flying[first:last] = 1
        for where, limits in ((flying * counted, (FLIGHT_STRETCH[0], most)), (counted * 1.0, (0.0, np.inf))):
            weights = smooth_cover(where, EASING_SECONDS * fps)
            if (covered := float(steps @ (weights * counted))) > 0:
                share = float(np.clip(1 + extra / covered, *limits)) - 1
                steps *= 1 + share * weights
                extra -= share * covered
        return running_total(steps)

    def pins(self, first: float, speeds: tuple[float, float], fps: float) -> list[Pin]:
        """Its first and last landing or lift-off, where it starts or ends at one of these metres per frame."""
        planted = self.action.planted
        edges = np.argwhere(planted[1:] != planted[:-1])
        moving = np.multiply(speeds, fps) > STANDING_LEGS_PER_SECOND * self.action.rig.leg_length
        pins = []
        for end in np.flatnonzero(moving & (len(edges) > 1)).tolist():
            row, leg = edges[-end].tolist()
            frame = first + float(self.frames_of(np.array(row + 0.5), fps))
            pins.append(Pin(frame, leg, Moment.LIFT_OFF if planted[row, leg] else Moment.LANDING, hidden=bool(end)))
        return pins


class Traveller(NamedTuple):
    """An insert that sets the pace, if it finds room on a path of waypoints. One that does not travel stops him."""

    layer: str
    playback: Playback
    start: ShotTime
    landing: tuple[float, float, float] | None
    fades: tuple[float, float]  # seconds


def travellers_of(project: Project, walk: Walk) -> tuple[Traveller, ...]:
    rig, found = project.rig, []
    for layer in audible(walk.layers) if rig.legs and rig.body is not None else ():
        if layer.kind == LayerKind.INSERT:
            clip = project.clip(layer.clip or "")
            playback = Playback(action_of(rig, clip, layer, clip), layer.speed, layer.hold)
            found.append(Traveller(layer.name, playback, layer.start, layer.landing, (layer.fade_in, layer.fade_out)))
    return tuple(found)
