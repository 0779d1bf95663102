"""Places inserts on a drawn path. One that travels is warped to its landing, and he stops for one that does not."""

from bisect import bisect
from collections.abc import Callable
from math import dist
from typing import NamedTuple

import numpy as np

from gaitstudio.limits import check_frames
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, distance_along, interpolate_rows, length, smoothstep, turned
from gaitstudio.model.layers import FADE_SECONDS
from gaitstudio.model.paced import Jump, PacedInsert, Pin
from gaitstudio.model.path import RootPath
from gaitstudio.model.results import Notice
from gaitstudio.pipeline.inserts import COURSE_LEGS, FLIGHT_STRETCH, Traveller, course_of, straightened
from gaitstudio.pipeline.jumps import (
    MIN_RUN_UP_LEGS,
    delayed,
    jump_pins,
)
from gaitstudio.pipeline.timeline import NEAR_METRES, Drawn, Pace, Timeline
from gaitstudio.rig.jumping import JumpAbility

HARD_BRAKING_SHARE = 0.4  # of gravity
SEARCH_ROUNDS = 16
NEAR_STOP_LEGS = 0.5  # he does not stop this near to another stop, but stands on at that one
MIN_ROOM_SHARE, ROOMY_SHARE = 0.4, 0.8  # of a clip's distance: with less it sets no pace, and with less it shows
MAX_TURN_RADIANS = np.radians(75), np.radians(115)  # into a clip: from a stand, and under way
SWERVE_LEGS, SWERVE_RATIO = 2.0, 4.0  # a landing beside the path is steered to over this, or this times as far


class Placed(NamedTuple):
    pace: Pace
    what: Jump | Traveller | None  # None is a wait


class Pacer:
    """Finds each insert's place on the drawn path, among the paces that are there already."""

    def __init__(self, path: RootPath, timeline: Timeline, ability: JumpAbility, fps: float, ahead: float) -> None:
        self.path, self.timeline, self.ability, self.fps, self.ahead = path, timeline, ability, fps, ahead
        self.placed: list[Placed] = []

    def wanted(self, traveller: Traveller, point_frames: Floats) -> float:
        """The frame on which it should start."""
        start, tags = traveller.start, [point.tag for point in self.path.points]
        tied = start.waypoint is not None and start.waypoint in tags
        return float(point_frames[tags.index(start.waypoint)] + start.offset) if tied else start.frame

    def add(self, traveller: Traveller) -> None:
        if not traveller.playback.action.travel.any():
            self._stop_for(traveller)
        elif not self._replaces_a_jump(traveller):
            self._add_at_its_start(traveller)

    def wait(self, frame: float, count: int) -> None:
        """Stand for that many frames where he is on this one, or as soon after it as he is out of a pace."""
        clock = self.timeline.clock([each.pace for each in self.placed])
        at = bisect(clock.firsts, frame)
        entry = float(np.clip(np.interp(frame, clock.frames, clock.drawn), *self._room(at)))
        self.placed.insert(at, Placed(Pace(entry, entry, np.zeros(count + 1), 0.0, 0.0), None))

    def _replaces_a_jump(self, traveller: Traveller) -> bool:
        """A clip with a flight that would play over a running jump, or land where that does, is made that jump."""
        timeline, playback, size = self.timeline, traveller.playback, self.ability.leg_length
        if not len(flights := playback.frames_of(playback.action.flights, self.fps)):
            return False
        paces, own = [each.pace for each in self.placed], playback.distances(self.fps)
        clock = timeline.clock(paces)
        wanted = self.wanted(traveller, clock.frames_of(timeline.drawn.point_frames))
        start = float(timeline.distance_at(float(np.interp(wanted, clock.frames, clock.drawn))))
        for at, (pace, jump) in enumerate(self.placed):
            if not isinstance(jump, Jump) or jump.crouch or jump.recovery:
                continue
            take_off, landing = timeline.distance_at(np.array([pace.entry, pace.exit])).tolist()
            overlaps = start < landing and take_off < start + own[-1]
            if overlaps if traveller.landing is None else dist(traveller.landing[:2], jump.end[:2]) < 2 * size:
                traveller = traveller._replace(landing=traveller.landing or jump.end)
                earliest = paces[at - 1].exit if at else 0.0
                limit = paces[at + 1].entry if at + 1 < len(paces) else timeline.last
                lift, land = interpolate_rows(own, flights[np.diff(flights).argmax()])
                entry = float(timeline.frames_at(min(take_off - lift, landing - land), latest=True))
                entry, own = self._onto_landing(traveller, max(entry, earliest), earliest, limit, own, np.inf)
                self.placed[at] = Placed(self._pace(traveller, entry, limit, own), traveller)
                return True
        return False

    def _add_at_its_start(self, traveller: Traveller) -> None:
        timeline, paces = self.timeline, [each.pace for each in self.placed]
        clock = timeline.clock(paces)
        wanted = self.wanted(traveller, clock.frames_of(timeline.drawn.point_frames))
        at = bisect(clock.firsts, wanted)
        busy = clock.firsts[at - 1] + len(paces[at - 1].distances) - 1 if at else 0
        if wanted < busy and (not at or paces[at - 1].distances.any()):
            return
        earliest, limit = self._room(at)
        own = traveller.playback.distances(self.fps)
        entry, _ = self._entry(traveller, at, earliest, limit, lambda entry: self._pace(traveller, entry, limit, own))
        if not self._goes_its_way(traveller, entry):
            return
        if traveller.landing is not None:
            entry, own = self._onto_landing(traveller, entry, earliest, limit, own, FLIGHT_STRETCH[1])
        pace = self._pace(traveller, entry, limit, own)
        if pace.distances[-1] >= MIN_ROOM_SHARE * own[-1]:
            self.placed.insert(at, Placed(pace, traveller))

    def _room(self, at: int) -> tuple[float, float]:
        """The frames of the drawn path between the paces on either side of that place in their order."""
        paces = [each.pace for each in self.placed]
        return paces[at - 1].exit if at else 0.0, paces[at].entry if at < len(paces) else self.timeline.last

    def _entry(
        self, traveller: Traveller, at: int, low: float, high: float, pace: Callable[[float], Pace], late: float = 0.0
    ) -> tuple[float, float]:
        """The frames of the drawn path just before and after that from which its `pace` starts `late` frames late."""
        timeline, paces = self.timeline, [each.pace for each in self.placed]
        for _ in range(SEARCH_ROUNDS):  # it starts later as it starts further on, but by how much is up to the easing
            entry = (low + high) / 2
            clock = timeline.clock([*paces[:at], pace(entry), *paces[at:]], whole=False)
            early = clock.firsts[at] - late < self.wanted(traveller, clock.frames_of(timeline.drawn.point_frames))
            low, high = (entry, high) if early else (low, entry)
        return low, high

    def _stop_for(self, traveller: Traveller) -> None:
        """He stands for all but its fades. A pause that is there already counts, and is lengthened if need be."""
        timeline, paces, size = self.timeline, [each.pace for each in self.placed], self.ability.leg_length
        clock, (lead, count) = timeline.clock(paces), self._standing(traveller)
        wanted = self.wanted(traveller, clock.frames_of(timeline.drawn.point_frames)) + lead
        first, last = np.interp([wanted, wanted + count], clock.frames, clock.drawn).tolist()
        if timeline.still_until(first) >= last - 1e-3:
            return
        at = bisect(clock.firsts, wanted)
        low, limit = self._room(at)
        before = paces[at - 1] if at else None
        braking = self._braking(before.speed_out) if before else 0.0
        run_up = self._braking(paces[at].speed_in) if at < len(paces) else 0.0
        low = max(low, float(timeline.frames_at(timeline.distance_at(low) + braking)))
        high = min(limit, float(timeline.frames_at(timeline.distance_at(limit) - run_up, latest=True)))
        if low > high:
            return

        def stand(entry: float, count: int = count) -> Pace:
            return Pace(entry, min(timeline.still_until(entry), entry + count, limit), np.zeros(count + 1), 0.0, 0.0)

        entry = self._entry(traveller, at, low, high, stand, lead)[1]
        stops = np.append(timeline.stops, [low] if before and not before.speed_out else [])
        stops = stops[(stops >= low) & (stops <= high)]
        gaps = np.abs(timeline.distance_at(stops) - timeline.distance_at(entry))
        if timeline.still_until(entry) == entry and gaps.min(initial=np.inf) < NEAR_STOP_LEGS * size:
            entry = float(stops[gaps.argmin()])
            count += max(round(wanted - timeline.clock([*paces[:at], stand(entry), *paces[at:]]).firsts[at]), 0)
        self.placed.insert(at, Placed(stand(entry, count), traveller))

    def _standing(self, traveller: Traveller) -> tuple[int, int]:
        """The frames of an insert that does not travel: before he must stand, and for which he must."""
        count, fades = len(traveller.playback.rows(self.fps)) - 1, np.multiply(traveller.fades, self.fps)
        lead, tail = (round(each) for each in np.minimum(fades, min(FADE_SECONDS * self.fps, count / 4)).tolist())
        return lead, count - lead - tail

    def _braking(self, speed: float) -> float:
        """The metres in which he can stop from that many for each frame."""
        return speed**2 / (2 * HARD_BRAKING_SHARE * self.ability.gravity / self.fps**2)

    def _goes_its_way(self, traveller: Traveller, entry: float) -> bool:
        """Whether he need not be turned too far for the clip to carry him along the path, as a fall backwards would."""
        (position, heading, _), action, row = self.timeline.drawn, traveller.playback.action, round(entry)
        course = course_of(position, COURSE_LEGS * self.ability.leg_length)[row] - heading[row] - self.ahead
        limit = MAX_TURN_RADIANS[int(self.timeline.speed_at(entry) > 0)]
        return bool(np.cos(action.course[0] - action.rig.forward - course) > np.cos(limit))

    def _pace(self, traveller: Traveller, entry: float, limit: float, own: Floats) -> Pace:
        """The clip's distances from there, squeezed if he must stop or jump before they are covered."""
        timeline, start = self.timeline, float(self.timeline.distance_at(entry))
        stop = timeline.stop_distances[timeline.stop_distances > start + NEAR_METRES].min(initial=np.inf)
        braking = self._braking(own[-1] - own[-2])
        run_up = MIN_RUN_UP_LEGS * self.ability.leg_length * (limit < timeline.last)
        room = max(min(stop - braking, float(timeline.distance_at(limit)) - run_up) - start, 0.0)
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
        self, traveller: Traveller, entry: float, earliest: float, limit: float, own: Floats, most: float
    ) -> tuple[float, Floats]:
        """Stretch the flight to its landing, up to `most` times. The rest is made up by starting sooner or later."""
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
        extra = np.clip(goal - expected, *(np.subtract([FLIGHT_STRETCH[0], most], 1) * max(stretchy, NEAR_METRES)))
        if extra != goal - expected:
            entry = float(np.clip(timeline.frames_at(goal - own[frame] - extra, latest=True), earliest, limit))
        extra = max(goal - own[frame] - float(timeline.distance_at(entry)), (MIN_ROOM_SHARE - 1) * own[frame])
        return entry, playback.distances(self.fps, extra, frame, most)

    def finished(self) -> tuple[Drawn, tuple[PacedInsert, ...], tuple[Jump, ...], tuple[Pin, ...], tuple[Notice, ...]]:
        clock = self.timeline.clock([each.pace for each in self.placed])
        check_frames(clock.frames[-1], f"The path {self.path.name}")
        drawn = self.timeline.retimed(clock) if self.placed else self.timeline.drawn
        inserts, jumps, pins, notices = [], [], [], []
        for (pace, what), first in zip(self.placed, clock.firsts, strict=True):
            if what is None:
                continue
            if isinstance(what, Jump):
                jumps.append(delayed(what, first))
                pins += jump_pins(jumps[-1])
                continue
            if not what.playback.action.travel.any():
                first += len(pace.distances) - 1 - sum(self._standing(what))
                last = first + len(what.playback.rows(self.fps)) - 1
                inserts.append(PacedInsert(what.layer, first, last, np.zeros((0, 2)), None))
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
        return drawn, tuple(inserts), tuple(jumps), tuple(pins), tuple(notices)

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
            heading = heading + quat.unwrapped(course_of(position, COURSE_LEGS * size) - before)
        x, y, z = landing().tolist()
        last = first + len(playback.rows(self.fps)) - 1
        return Drawn(position, heading, drawn.point_frames), PacedInsert(
            traveller.layer, first, last, flights, (x, y, z)
        )
