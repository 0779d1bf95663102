"""Where an actor goes before anyone is in his way: along his own path, or with his leader."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from gaitstudio.curves.curve import dense_curves
from gaitstudio.engines.crowd.formation import in_formation
from gaitstudio.engines.crowd.movers import TICK_RATE, Mover, Room
from gaitstudio.engines.routing.survey import room_towards
from gaitstudio.limits import check_numbers
from gaitstudio.maths.arrays import Floats, interpolate_columns, length, level_direction
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.layers import LayerKind, audible
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.rig import ROOT_CONTROL
from gaitstudio.model.walk import Engine, Formation, Leader, Walk
from gaitstudio.pipeline.actor_size import at_own_size
from gaitstudio.pipeline.layers import layer_span
from gaitstudio.pipeline.locked_path import locks_on, path_of_walk
from gaitstudio.pipeline.run import engine_of, key_walk
from gaitstudio.pipeline.stages import StageCache
from gaitstudio.pipeline.staging import Staging, Waits
from gaitstudio.pipeline.track import SampledPath
from gaitstudio.pipeline.walk_set import ground_for
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.size import BodySize, body_size

STOP_SECONDS = 1e-6  # a pause that only makes him brake
STANDING_LEGS_PER_SECOND = 0.02
GAP_RADII = {Formation.BEHIND: 2.0, Formation.LEFT: 1.15, Formation.RIGHT: 1.15}  # times the sum of the two radii


@dataclass(frozen=True, eq=False)
class Route:
    project: Project  # at the actor's own size, and with the path that he really takes
    walk: Walk
    path: SampledPath
    ground: Ground | None = None
    direction: float = 0.0  # that he travels at heading 0
    waits: Waits = ()

    @property
    def fps(self) -> Fraction:
        return self.path.track.fps

    @property
    def seconds(self) -> Floats:
        return self.path.track.frames / float(self.fps)

    @property
    def size(self) -> BodySize:
        return size_of(self.project)

    def at(self, seconds: Floats) -> Floats:
        """His places in the world."""
        return interpolate_columns(seconds, self.seconds, self.path.track.position) * self.project.actor.scale

    def mover(self, ticks: Floats) -> Mover:
        actor, position = self.project.actor, self.at(ticks / TICK_RATE)
        speed = length(np.diff(position, axis=0, append=position[-1:])) * TICK_RATE
        pinned = speed < STANDING_LEGS_PER_SECOND * self.project.rig.leg_length * actor.scale
        is_drawn = self.walk.engine != Engine.PLAY and self.path.source.clip is None
        pinned |= not (actor.avoids and (is_drawn or self.walk.leader))
        for span in self._marks():
            first, last = np.round(np.array(span) * float(TICK_RATE / self.fps))
            pinned |= (ticks >= first) & (ticks <= last)
        return Mover(position, pinned, self.size.radius, self.size.height, _room_on(self.ground, actor.scale))

    @property
    def may_be_late_from(self) -> float:
        """The second after which nothing of his is fixed to a frame, so that he may wait for somebody."""
        if not self.project.actor.avoids or self.path.point_frames is None or self.walk.unpack.path_range:
            return np.inf
        points, acts = self.path.source.path.points, (LayerKind.INSERT, LayerKind.HAND)
        untied = (each for each in audible(self.walk.layers) if each.kind in acts and each.start.waypoint is None)
        fixed = [
            *(frame for point, frame in zip(points, self.path.point_frames, strict=False) if point.arrival is not None),
            *(lock.span[1] for lock in locks_on(self.path)),
            *(
                layer_span(self.project, each, self.path)[1]
                for each in untied
                if not self.path.pacing.insert(each.name)
            ),
        ]
        return float(max(fixed, default=0.0) / float(self.fps))

    def _marks(self) -> list[tuple[float, float]]:
        """The frames on which he must be where the animator put him."""
        frames = [] if self.path.point_frames is None else self.path.point_frames.tolist()
        points = zip(self.path.source.path.points, frames, strict=False)
        inserts = (layer for layer in audible(self.walk.layers) if layer.kind == LayerKind.INSERT)
        return [
            *((frame, frame) for point, frame in points if _is_mark(point)),
            *(lock.span for lock in locks_on(self.path)),
            *((jump.first, jump.last) for jump in self.path.pacing.jumps),
            *(layer_span(self.project, layer, self.path) for layer in inserts),
        ]


def _room_on(ground: Ground | None, scale: float) -> Room | None:
    """In the world, for an actor of that scale, whose `ground` is at his character's size."""
    if ground is None:
        return None
    return lambda points, moves: room_towards(ground, points / scale, moves / scale, ground.mobility.radius)


def size_of(project: Project) -> BodySize:
    """Of the active actor, in the world."""
    return BodySize(*(project.actor.scale * metres for metres in body_size(project.rig)))


def _is_mark(point: Waypoint) -> bool:
    """One that says no more than a place only shapes the curve."""
    stated = point.arrival, point.face, point.heading, point.tag
    return bool(point.name or point.pause) or any(each is not None for each in stated)


def route_of(
    project: Project, walk: Walk, leader: Route | None, stops: tuple[bool, bool], cache: StageCache, waits: Waits = ()
) -> Route:
    """`stops` says whether he must set off from standing, and whether he must come to stand."""
    check_numbers(walk, walk.name)
    if walk.engine == Engine.PLAY:
        project = at_own_size(project, walk)
        return Route(project, project.walk(walk.name), key_walk(project, walk)[1], direction=project.rig.forward)
    if leader is not None and walk.leader is not None:
        name = free_name(f"With {walk.leader.actor}", {*project.paths, *project.clips})
        gap = walk.leader.gap or GAP_RADII[walk.leader.place] * (leader.size.radius + size_of(project).radius)
        facing = float(leader.path.track.heading[0]) + leader.direction
        scales, ground = (
            (leader.project.actor.scale, project.actor.scale),
            ground_for(at_own_size(project, walk), walk),
        )
        keys = cache.run(_with_leader, name, leader.path, scales, facing, walk.leader, gap, ground)
        walk = replace(walk, path=name).with_unpack(path_range=None)
        project = project.with_clip(keys).with_path(RootPath(name, clip=name)).with_walk(walk)
    elif any(stops):
        project = project.with_path(_with_stops(project.path(walk.path), *stops))
    project = at_own_size(project, walk)
    walk = project.walk(walk.name)
    ground, defaults = ground_for(project, walk), engine_of(project, walk).path_defaults()
    path = path_of_walk(project, walk, defaults, ground, cache, Staging(waits=waits))
    return Route(project, walk, path, ground, defaults.direction, waits)


def timed_path(project: Project, walk: Walk) -> SampledPath:
    """The walk's whole path in the world, timed as the active actor takes it at his size and among the others."""
    bare = replace(walk, leader=None).with_unpack(path_range=None)
    path = route_of(project.with_walk(bare), bare, None, (False, len(project.actors) > 1), StageCache()).path
    return replace(path, track=replace(path.track, position=path.track.position * project.actor.scale))


def _with_stops(path: RootPath, at_start: bool, at_end: bool) -> RootPath:
    ends = [0] * at_start + [0 if path.closed else len(path.points) - 1] * at_end
    points = (
        replace(point, pause=max(point.pause, STOP_SECONDS)) if at in ends else point
        for at, point in enumerate(path.points)
    )
    return replace(path, points=tuple(points))


def _with_leader(
    name: str,
    path: SampledPath,
    scales: tuple[float, float],
    facing: float,
    leader: Leader,
    gap: float,
    ground: Ground | None,
) -> Clip:
    """The keys of a path, in the world. `scales` are the leader's and the follower's."""
    track, left = path.track, {Formation.LEFT: gap, Formation.RIGHT: -gap}.get(leader.place, 0.0)
    route, room = track.position * scales[0], _room_on(ground, scales[1])
    places = in_formation(route, level_direction(facing), 0.0 if left else gap, left, float(track.fps), room)
    curves = dict(zip(part_channels(ROOT_CONTROL, "location"), dense_curves(track.frames, places), strict=True))
    return Clip(name, curves, float(track.frames[0]), float(track.frames[-1]), track.fps, ClipRole.PATH)
