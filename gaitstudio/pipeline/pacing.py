"""Lets a drawn path's jumps, its inserts and waits for others set its pace. It still keeps its marks and arrivals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.paced import Jump, PacedInsert, Pin
from gaitstudio.model.path import RootPath
from gaitstudio.model.results import Notice
from gaitstudio.pipeline.inserts import Traveller
from gaitstudio.pipeline.jumps import (
    jump_points,
    stops_at,
    timed_jump,
    with_run_ups,
)
from gaitstudio.pipeline.pacer import Pacer, Placed
from gaitstudio.pipeline.staging import Waits
from gaitstudio.pipeline.timeline import Drawn, Timeline
from gaitstudio.pipeline.waypoints import RoutedPath, visited
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.jumping import JumpAbility, clearing_height

ACCELERATION_SHARE = 0.22  # of gravity
STANCE_SECONDS = 0.15  # before a clip's flight and after it, for which its hips may be past the edge
ARRIVAL_ROUNDS = 6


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


def paced(
    path: RootPath,
    draw: Callable[[RootPath], Drawn],
    travellers: Sequence[Traveller],
    waits: Waits,
    ability: JumpAbility,
    ground: Ground | None,
    fps: float,
    ahead: float,
) -> tuple[Drawn, Pacing]:
    """`draw` times a path as if nothing set its pace. `ahead` is the way that the character faces at heading 0."""
    if not travellers and not waits and not jump_points(path):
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
        pacer = Pacer(path, timeline, ability, fps, ahead)
        for index, clearance in clearances.items():
            pace, jump = timed_jump(path, index, _name(path, index), timeline, places[:, 2], clearance, ability, fps)
            pacer.placed.append(Placed(pace, replace(jump, point=_drawn_index(path, index))))
        for traveller in sorted(travellers, key=lambda each: pacer.wanted(each, drawn.point_frames)):
            pacer.add(traveller)
        for frame, count in waits:
            pacer.wait(frame, count)
        drawn, inserts, jumps, pins, notices = pacer.finished()
        return drawn, Pacing(inserts, jumps, pins, notices)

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
