"""What the actors of a scene do where their routes meet: who waits, who makes a detour, and who still clashes."""

from collections.abc import Mapping
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from gaitstudio.engines.crowd.avoidance import Overlap, avoid
from gaitstudio.engines.crowd.giving_way import delays, shortest_wait
from gaitstudio.engines.crowd.movers import TICK_RATE, Mover
from gaitstudio.errors import Cancel
from gaitstudio.limits import check_frames
from gaitstudio.maths.arrays import Floats, dot
from gaitstudio.maths.signals import smoothed
from gaitstudio.model.results import Notice
from gaitstudio.pipeline.performance import Clash, Clock
from gaitstudio.pipeline.routes import Route
from gaitstudio.pipeline.staging import Timed
from gaitstudio.rig.size import BodySize

TURNING_TICKS = 8  # to each side, over which he turns to face along a detour
SLOW_RADII_PER_TICK = 0.03  # slower than this, he hardly turns for one


class Meetings(NamedTuple):
    names: list[str]
    ticks: Floats
    detours: dict[str, Timed]  # in the world, of each who needs one
    overlaps: list[Overlap]  # the earliest first

    def clashes(self, clock: Clock) -> tuple[Clash, ...]:
        """Those within the scene's range."""
        frames = self.ticks * float(clock.fps / TICK_RATE) + clock.zero
        frames[[0, -1]] = -np.inf, np.inf  # they stand as they are before and after
        seen = [each for each in self.overlaps if frames[each.first] <= clock.last and frames[each.last] >= clock.first]
        frames = np.round(frames).clip(clock.first, clock.last)
        return tuple(_clash(self.names, each, frames) for each in seen)


class Crowd:
    """The routes on one row of ticks. The `idle` have no walk, and stand at the origin."""

    def __init__(self, routes: Mapping[str, Route], idle: Mapping[str, BodySize]) -> None:
        ends = np.array([route.seconds[[0, -1]] for route in routes.values()]) * TICK_RATE
        check_frames(np.ptp(ends), "The scene", len(routes))
        ticks = np.arange(floor(ends.min()) - 2 * TURNING_TICKS, ceil(ends.max()) + 2 * TURNING_TICKS, dtype=float)
        self.routes, self.ticks = routes, ticks
        self.movers = {name: route.mover(ticks) for name, route in routes.items()} | {
            name: Mover(np.zeros((len(ticks), 3)), np.ones(len(ticks), bool), size.radius, size.height)
            for name, size in idle.items()
        }
        self.late_from = [route.may_be_late_from * TICK_RATE - ticks[0] for route in routes.values()]
        self.late_from += [np.inf] * len(idle)

    @property
    def inputs(self) -> object:
        """Equal for two crowds that meet alike."""
        return (
            [(route.path, route.ground, route.project.actor.scale) for route in self.routes.values()],
            [(name, mover.pinned.tobytes(), mover.radius, mover.height) for name, mover in self.movers.items()],
            self.late_from,
        )

    def meetings(self, cancel: Cancel) -> Meetings:
        movers = self.movers
        late = dict(zip(movers, delays(list(movers.values()), cancel), strict=True))
        offsets, overlaps = avoid([mover.delayed(late[name]) for name, mover in movers.items()], cancel)
        detours = {
            name: _detour(self.ticks, self.routes[name], movers[name], late[name], offset)
            for name, offset in zip(movers, offsets, strict=True)
            if offset.any() or late[name].any()
        }
        return Meetings(list(movers), self.ticks, detours, sorted(overlaps, key=lambda each: each.first))

    def waits(self, met: Meetings, leaders: Mapping[str, str]) -> dict[str, tuple[float, int]]:
        """By actor, a wait that ends his first clash. Those who have one of the `leaders` go together."""
        found, changed = {}, set[str]()
        for overlap in met.overlaps:
            groups = {leaders.get(met.names[mover], "") for mover in overlap.movers}
            if len(groups) < 2 or groups & changed:
                continue
            queueing = any(self.routes[met.names[each]].waits for each in overlap.movers if each < len(self.routes))
            if wait := shortest_wait([*self.movers.values()], overlap.movers, overlap.worst, self.late_from, queueing):
                name = met.names[wait.mover]
                rate = float(self.routes[name].fps / TICK_RATE)
                found[name] = float(self.ticks[wait.start]) * rate, ceil(wait.length * rate)
                changed |= groups
        return found


def _detour(ticks: Floats, route: Route, mover: Mover, delay: Floats, offset: Floats) -> Timed:
    """Only the ticks that it lasts, so that it stays equal when the scene's length changes."""
    later = mover.delayed(delay).position[:, :2]
    before, after = (np.gradient(places, axis=0) for places in (later, later + offset))
    sideways = before[:, 0] * after[:, 1] - before[:, 1] * after[:, 0]
    turn = np.arctan2(sideways, np.abs(dot(before, after)) + (SLOW_RADII_PER_TICK * mover.radius) ** 2)
    now, then = np.interp(np.array([ticks, ticks - delay]) / TICK_RATE, route.seconds, route.path.track.heading)
    values = np.column_stack([offset + (later - mover.position[:, :2]), smoothed(turn, TURNING_TICKS) + (then - now)])
    first, last = np.flatnonzero(values.any(axis=1))[[0, -1]]
    return Timed(ticks[first - 1 : last + 2] / TICK_RATE, values[first - 1 : last + 2].round(9))


def _clash(names: list[str], overlap: Overlap, frames: Floats) -> Clash:
    one, other = (names[mover] for mover in overlap.movers)
    text = (
        f"{one} and {other} run into each other: they are {overlap.gap:.2f} m apart on frame "
        f"{frames[overlap.worst]:g}. Move or retime a waypoint of either, or let one of them give way."
    )
    return Clash((one, other), Notice(text, float(frames[overlap.worst]), last_frame=float(frames[overlap.last])))
