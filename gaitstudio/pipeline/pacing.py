"""Lets a drawn path's jumps, and the inserts that travel, set its pace. It still keeps its marks and arrivals."""

from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.limits import check_frames
from gaitstudio.maths.arrays import Floats, distance_along, interpolate_rows, length, smoothstep, turned
from gaitstudio.model.paced import Jump, PacedInsert, Pin
from gaitstudio.model.path import RootPath
from gaitstudio.model.results import Notice
from gaitstudio.pipeline.inserts import COURSE_LEGS, FLIGHT_STRETCH, Traveller, course_of, straightened
from gaitstudio.pipeline.jumps import delayed, jump_pins, jump_points, stops_at, timed_jump, with_run_ups
from gaitstudio.pipeline.paces import NEAR_METRES, Drawn, Pace, Timeline
from gaitstudio.pipeline.waypoints import RoutedPath, visited
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.jumping import JumpAbility, clearing_height

ACCELERATION_SHARE, HARD_BRAKING_SHARE = 0.22, 0.4  # of gravity
MIN_ROOM_SHARE, ROOMY_SHARE = 0.4, 0.8  # of a clip's distance: with less it sets no pace, and with less it shows
STANCE_SECONDS = 0.15  # before a clip's flight and after it, for which its hips may be past the edge
ARRIVAL_ROUNDS, SEARCH_ROUNDS = 6, 16
SWERVE_LEGS, SWERVE_RATIO = 2.0, 4.0  # a landing beside the path is steered to over this, or this times as far


@dataclass(frozen=True, eq=False)
class Pacing:
    """What sets the pace on a path, in the shot's frames."""

    inserts: tuple[PacedInsert, ...] = ()
    jumps: tuple[Jump, ...] = ()
    pins: tuple[Pin, ...] = ()
    notices: tuple[Notice, ...] = ()

    def crossings(self, fps: float) -> Floats:
        """(flights, 4): the frames on which the root is last over the take-off, lifts off, lands, and is over that."""
        stance = STANCE_SECONDS * fps
        rows = [(jump.push, jump.lift_off, jump.landing, jump.absorbed) for jump in self.jumps]
        for insert in self.inserts:
            rows += [(lift - stance, lift, land, land + stance) for lift, land in insert.flights.tolist()]
        return np.reshape(sorted(rows), (-1, 4))

    def draped(self, ground: Ground, position: Floats, fps: float) -> Floats:
        """The heights along a track from frame 0. What lies under a flight is not his floor."""
        count = len(position)
        crossings, heights = self.crossings(fps).clip(0, count - 1), np.full(count, np.nan)
        ends = crossings[:, [0, -1]].round().astype(int)
        for first, last in np.r_[0, ends.ravel(), count - 1].reshape(-1, 2).tolist():
            rows = slice(min(first, last), max(first, last) + 1)
            heights[rows] = ground.drape(position[rows])
        for (first, last), flight in zip(ends.tolist(), crossings[:, 1:3], strict=True):
            heights[first:last] = np.interp(np.arange(first, last), flight, heights[[first, last]])
        return heights

    def insert(self, layer: str) -> PacedInsert | None:
        return next((insert for insert in self.inserts if insert.layer == layer), None)


NO_PACING = Pacing()


class _Placed(NamedTuple):
    pace: Pace
    what: Jump | Traveller


def paced(
    path: RootPath,
    draw: Callable[[RootPath], Drawn],
    travellers: Sequence[Traveller],
    ability: JumpAbility,
    ground: Ground | None,
    fps: float,
) -> tuple[Drawn, Pacing]:
    """`draw` times a path as if nothing set its pace."""
    if not travellers and not jump_points(path):
        return draw(path), NO_PACING
    places = np.array([point.position for point in visited(path)])
    floors = places[:, 2] if ground is None else ground.standing_heights(places)
    places[:, 2] = np.where(np.isfinite(floors), floors, places[:, 2])
    clearances = {
        index: 0.0 if ground is None else clearing_height(ground, places[index - 1], places[index], ability)
        for index in jump_points(path)
    }
    path = with_run_ups(path, places[:, 2], ability)

    def timed(asked: RootPath) -> tuple[Drawn, Pacing]:
        drawn = draw(asked)
        stops = drawn.point_frames[[stops_at(point) for point in visited(path)]]
        timeline = Timeline(drawn, np.ceil(stops), ACCELERATION_SHARE * ability.gravity / fps**2)
        pacer = _Pacer(path, timeline, ability, fps)
        for index, clearance in clearances.items():
            pace, jump = timed_jump(path, index, _name(path, index), timeline, places[:, 2], clearance, ability, fps)
            pacer.placed.append(_Placed(pace, replace(jump, point=_drawn_index(path, index))))
        for traveller in sorted(travellers, key=lambda each: pacer.wanted(each, drawn.point_frames)):
            pacer.add(traveller)
        return pacer.finished()

    return _punctual(path, timed, fps)


def _name(path: RootPath, index: int) -> str:
    """The ends of a jump that a route has found go by the waypoint that it leads to."""
    own = (_drawn_index(path, at) for at in range(index, len(visited(path))))
    return f"waypoint {next(at for at in own if at is not None) + 1} of the path {path.name}"


def _drawn_index(path: RootPath, index: int) -> int | None:
    """Which of the animator's waypoints a visited one is, if it is hers."""
    marks, index = path.marks if isinstance(path, RoutedPath) else range(len(path.points)), index % len(path.points)
    return marks.index(index) if index in marks else None


def _punctual(path: RootPath, timed: Callable[[RootPath], tuple[Drawn, Pacing]], fps: float) -> tuple[Drawn, Pacing]:
    """Ask for each fixed arrival earlier by as much as the paces make it late."""
    fixed = {index: point.arrival for index, point in enumerate(path.points) if index and point.arrival is not None}
    points, (drawn, pacing) = list(path.points), timed(path)

    def lateness() -> dict[int, float]:
        late = {index: float(drawn.point_frames[index]) - arrival * fps for index, arrival in fixed.items()}
        return late if any(abs(frames) > 0.5 for frames in late.values()) else {}

    for _ in range(ARRIVAL_ROUNDS):
        if not (late := lateness()):
            break
        for index, frames in late.items():
            points[index] = replace(points[index], arrival=(points[index].arrival or 0.0) - frames / fps)
        try:
            drawn, pacing = timed(replace(path, points=tuple(points)))
        except GaitError:  # no speed keeps it, which the notice says
            break
    notices = [
        Notice(
            f"A jump or an insert sets the pace before {_name(path, index)}, so he is {abs(frames):.0f} frames "
            f"{'late' if frames > 0 else 'early'} there. Change its frame, or retime the insert.",
            float(drawn.point_frames[index]),
        )
        for index, frames in lateness().items()
        if abs(frames) > 1.5
    ]
    return drawn, replace(pacing, notices=(*pacing.notices, *notices))


class _Pacer:
    """Finds each insert's place on the drawn path, among the paces that are there already."""

    def __init__(self, path: RootPath, timeline: Timeline, ability: JumpAbility, fps: float) -> None:
        self.path, self.timeline, self.ability, self.fps = path, timeline, ability, fps
        self.placed: list[_Placed] = []

    def wanted(self, traveller: Traveller, point_frames: Floats) -> float:
        """The frame on which it should start."""
        start, tags = traveller.start, [point.tag for point in self.path.points]
        tied = start.waypoint is not None and start.waypoint in tags
        return float(point_frames[tags.index(start.waypoint)] + start.offset) if tied else start.frame

    def add(self, traveller: Traveller) -> None:
        timeline, paces = self.timeline, [each.pace for each in self.placed]
        clock = timeline.clock(paces)
        wanted = self.wanted(traveller, clock.frames_of(timeline.drawn.point_frames))
        at = bisect(clock.firsts, wanted)
        if wanted < (clock.firsts[at - 1] + len(paces[at - 1].distances) - 1 if at else 0):
            return
        low, high = paces[at - 1].exit if at else 0.0, paces[at].entry if at < len(paces) else timeline.last
        earliest, limit, own = low, high, traveller.playback.distances(self.fps)
        for _ in range(SEARCH_ROUNDS):  # it starts later as it starts further on, but by how much is up to the easing
            entry = (low + high) / 2
            pace = self._pace(traveller, entry, limit, own)
            clock = timeline.clock([*paces[:at], pace, *paces[at:]], whole=False)
            early = clock.firsts[at] < self.wanted(traveller, clock.frames_of(timeline.drawn.point_frames))
            low, high = (entry, high) if early else (low, entry)
        entry = low
        if traveller.landing is not None:
            entry, own = self._onto_landing(traveller, entry, earliest, limit, own)
        pace = self._pace(traveller, entry, limit, own)
        if pace.distances[-1] >= MIN_ROOM_SHARE * own[-1]:
            self.placed.insert(at, _Placed(pace, traveller))

    def _pace(self, traveller: Traveller, entry: float, limit: float, own: Floats) -> Pace:
        """The clip's distances from there, squeezed if he must stop or jump before they are covered."""
        timeline, start = self.timeline, float(self.timeline.distance_at(entry))
        stop = timeline.stop_distances[timeline.stop_distances > start + NEAR_METRES].min(initial=np.inf)
        braking = (own[-1] - own[-2]) ** 2 / (2 * HARD_BRAKING_SHARE * self.ability.gravity / self.fps**2)
        room = max(min(stop - braking, float(timeline.distance_at(limit))) - start, 0.0)
        if room < own[-1] and traveller.landing is None:
            own = traveller.playback.distances(self.fps, room - own[-1])
        elif room < own[-1]:  # the landing stays, if the steps after it can make up the difference
            kept = min(own[self._landing_frame(traveller)], ROOMY_SHARE * room)
            own = np.where(own > kept, kept + (own - kept) * (room - kept) / (own[-1] - kept), own)
        leaves = max(float(timeline.frames_at(start + own[-1])), entry)
        return Pace(entry, leaves, own, float(own[1]), float(own[-1] - own[-2]))

    def _landing_frame(self, traveller: Traveller) -> int:
        return round(float(traveller.playback.frames_of(np.array(traveller.playback.action.landing[0]), self.fps)))

    def _onto_landing(
        self, traveller: Traveller, entry: float, earliest: float, limit: float, own: Floats
    ) -> tuple[float, Floats]:
        """Stretch the clip to its landing. What that cannot make up, it makes up by starting sooner or later."""
        timeline, playback, frame = self.timeline, traveller.playback, self._landing_frame(traveller)
        start, position = float(timeline.distance_at(entry)), timeline.drawn.position
        fine = np.linspace(earliest, limit, 8 * round(limit - earliest) + 2)
        along, expected = timeline.distance_at(fine), start + own[frame]
        gaps = length((interpolate_rows(position, fine) - np.array(traveller.landing))[:, :2])
        near = gaps <= gaps.min() + self.ability.leg_length  # a path may pass the place more than once
        passing = along[np.where(near, np.abs(along - expected), np.inf).argmin()]
        passes = np.abs(along - passing) < 2 * (gaps.min() + self.ability.leg_length)
        goal = along[np.where(passes, gaps, np.inf).argmin()] - playback.action.landing[1][0]
        flights = playback.frames_of(playback.action.flights, self.fps)
        stretchy = np.diff(interpolate_rows(own, flights)).max() if len(flights) else own[frame] / 2
        extra = np.clip(goal - expected, *(np.subtract(FLIGHT_STRETCH, 1) * stretchy))
        if extra != goal - expected:
            entry = float(np.clip(timeline.frames_at(goal - own[frame] - extra, latest=True), earliest, limit))
        extra = max(goal - own[frame] - float(timeline.distance_at(entry)), (MIN_ROOM_SHARE - 1) * own[frame])
        return entry, playback.distances(self.fps, extra, frame)

    def finished(self) -> tuple[Drawn, Pacing]:
        clock = self.timeline.clock([each.pace for each in self.placed])
        check_frames(clock.frames[-1], f"The path {self.path.name}")
        drawn = self.timeline.retimed(clock) if self.placed else self.timeline.drawn
        inserts, jumps, pins, notices = [], [], [], []
        for (pace, what), first in zip(self.placed, clock.firsts, strict=True):
            if isinstance(what, Jump):
                jumps.append(delayed(what, first))
                pins += jump_pins(jumps[-1])
                continue
            drawn, insert = self._carried(drawn, what, first, clock.frames_of(self.timeline.stops))
            inserts.append(insert)
            pins += what.playback.pins(first, (pace.speed_in, pace.speed_out), self.fps)
            if what.landing is None and pace.distances[-1] < ROOMY_SHARE * (own := what.playback.action.distances[-1]):
                text = (
                    f"The insert {what.layer} covers {own:.1f} m, but has only {pace.distances[-1]:.1f} m before he "
                    "must stop or jump. Start it earlier, trim it, or lengthen the path."
                )
                notices.append(Notice(text, first, last_frame=insert.last))
        return drawn, Pacing(tuple(inserts), tuple(jumps), tuple(pins), tuple(notices))

    def _carried(self, drawn: Drawn, traveller: Traveller, first: float, stops: Floats) -> tuple[Drawn, PacedInsert]:
        """The path straight through the insert's flights, and bent aside to a landing that is not on it."""
        playback, size, row = traveller.playback, self.ability.leg_length, round(first) + self._landing_frame(traveller)
        flights = first + playback.frames_of(playback.action.flights, self.fps)
        position, heading = straightened(drawn.position, flights), drawn.heading

        def landing() -> Floats:
            return position[row] + turned(playback.action.landing[1], course_of(position, COURSE_LEGS * size)[row])

        if traveller.landing is not None:
            goal = np.array(traveller.landing)
            along, before = distance_along(position[:, :2]), course_of(position, COURSE_LEGS * size)
            marks = interpolate_rows(along, stops) - along[row]
            reach = max(SWERVE_LEGS * size, SWERVE_RATIO * float(length((goal - landing())[:2])))
            rooms = ((way * marks)[way * marks > NEAR_METRES].min(initial=np.inf) for way in (-1, 1))
            behind, ahead = np.minimum(list(rooms), np.maximum([along[row], along[-1] - along[row]], 1e-9)).clip(
                0, reach
            )
            share = np.minimum(
                smoothstep(1 + (along - along[row]) / behind), smoothstep(1 - (along - along[row]) / ahead)
            )
            for _ in range(3):  # bending the path also turns the foot's place about the root
                position = straightened(position + np.outer(share, (goal - landing()) * [1, 1, 0]), flights)
            heading = heading + np.unwrap(course_of(position, COURSE_LEGS * size) - before)
        x, y, z = landing().tolist()
        last = first + len(playback.rows(self.fps)) - 1
        return Drawn(position, heading, drawn.point_frames), PacedInsert(
            traveller.layer, first, last, flights, (x, y, z)
        )
