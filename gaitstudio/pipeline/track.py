"""Samples a path into the root's place on every frame."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.limits import check_frames, check_numbers, check_walk
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import GRAVITY, Floats, interpolate_columns
from gaitstudio.model.clip import FRAME_SLACK, Clip
from gaitstudio.model.path import RootPath, RootTrack
from gaitstudio.model.project import Project
from gaitstudio.model.rig import ROOT_CONTROL
from gaitstudio.model.sampling import sample_part
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.model.walk import UnpackSettings, Walk
from gaitstudio.pipeline.banks import bank_tilts, is_on_a_bank
from gaitstudio.pipeline.bends import Agility
from gaitstudio.pipeline.headings import CORNER_SECONDS, following, headings_along
from gaitstudio.pipeline.inserts import Traveller, travellers_of
from gaitstudio.pipeline.locks import PlacedLock, locked_lines
from gaitstudio.pipeline.pacing import NO_PACING, Pacing, paced
from gaitstudio.pipeline.routing import routed
from gaitstudio.pipeline.staging import ALONE, Staging
from gaitstudio.pipeline.timeline import Drawn
from gaitstudio.pipeline.timetable import Timetable, timetable
from gaitstudio.pipeline.waypoints import RoutedPath, curve_at
from gaitstudio.rig.bridged_ground import BridgedGround
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.jumping import JumpAbility, jump_ability


@dataclass(frozen=True)
class PathSource:
    path: RootPath
    clip: Clip | None  # of a keyed path
    joints: int  # of the rig, which limit how long a walk may be
    leg_length: float = 1.0
    gravity: float = GRAVITY
    staging: Staging = ALONE
    ability: JumpAbility | None = None
    travellers: tuple[Traveller, ...] = ()  # the walk's inserts that set the pace
    locks: tuple[PlacedLock, ...] = ()  # whose pieces are not routed again

    @classmethod
    def of(cls, project: Project, name: str, staging: Staging = ALONE, walk: Walk | None = None) -> "PathSource":
        path = project.path(name)
        clip = None if path.clip is None else project.clip(path.clip)
        rig, travellers = project.rig, travellers_of(project, walk) if walk and clip is None else ()
        return cls(path, clip, len(rig.skeleton), rig.leg_length, rig.gravity, staging, jump_ability(rig), travellers)


class PathDefaults(NamedTuple):
    """What the engine decides about a path."""

    fps: Fraction
    speed: float  # where the path states none
    direction: float  # the way that the character travels at heading 0
    frame_range: tuple[float, float] | None = None  # the part of the path to use
    facing: float | None = None  # the way that it faces at heading 0, if that is not the way that it travels
    standing_speed: float = 0.0  # a slower root does not turn a character that follows it
    corner_seconds: float = CORNER_SECONDS
    max_braking: float = np.inf  # metres per second squared, into a stop and out of it
    stride_seconds: float = np.inf  # of the cycle, if there is one
    climbs: bool = False  # whether slopes and stairs slow it down

    @property
    def ahead(self) -> float:
        return self.direction if self.facing is None else self.facing

    def following(self, agility: Agility, position: Floats) -> Floats:
        return following(position, self.direction, self.standing_speed, self.corner_seconds, float(self.fps), agility)


@dataclass(frozen=True, eq=False)
class SampledPath:
    source: PathSource
    track: RootTrack
    point_frames: Floats | None  # for a path of waypoints, the frame on which each is reached
    pacing: Pacing = NO_PACING
    ahead: float = 0.0  # the way that the character faces at heading 0, from +X
    usual_speed: float | None = None  # the engine's, for where the path states none

    def bridged(self, ground: Ground) -> Ground:
        """The ground for the engine, whose steps go on through each flight."""
        if not len(spans := self.pacing.crossings(float(self.track.fps))[:, [0, -1]]):
            return ground
        ends = interpolate_columns(spans.ravel(), self.track.frames, self.track.position)
        return BridgedGround(ground, ends.reshape(-1, 2, 3), self.source.leg_length)

    def settings_on(self, ground: Ground | None, settings: UnpackSettings) -> UnpackSettings:
        """On a bank the climb counts as travel."""
        return replace(settings, ignore_vertical=False) if ground and self.track.tilt[:, 1:].any() else settings

    def frame_of(self, time: ShotTime) -> float:
        return frame_of(time, self.source.path, self.point_frames)


def frame_of(time: ShotTime, path: RootPath, point_frames: Floats | None) -> float:
    tags = [point.tag for point in path.points]
    if time.waypoint is None or time.waypoint not in tags or point_frames is None:
        return time.frame
    return float(round(point_frames[tags.index(time.waypoint)] + time.offset))


def root_track(
    project: Project, path_name: str, fps: Fraction, speed: float, direction: float, ground: Ground | None
) -> tuple[RootTrack, Floats | None]:
    sampled = sample_path(PathSource.of(project, path_name), PathDefaults(fps, speed, direction), ground)
    return sampled.track, sampled.point_frames


def sample_path(source: PathSource, defaults: PathDefaults, ground: Ground | None) -> SampledPath:
    path, joints, fps = source.path, source.joints, defaults.fps
    agility = Agility(source.leg_length, defaults.stride_seconds, source.gravity)
    if source.clip is None:
        check_numbers(path, f"The path {path.name}")
        path = path if ground is None else routed(path, ground, source.ability, locked_lines(source.locks))
        draw = partial(
            _drawn, defaults=defaults, joints=joints, agility=agility, climbed=ground if defaults.climbs else None
        )
        ability = source.ability or JumpAbility(source.leg_length, source.gravity)
        (position, heading, reached), pacing = paced(
            path, draw, source.travellers, source.staging.waits, ability, ground, float(fps), defaults.ahead
        )
        frames, point_frames = np.arange(len(position), dtype=float), reached[: len(path.points)]
        check_frames(frames[-1], f"The path {path.name}", joints)
        tilt = np.tile(quat.IDENTITY, (len(frames), 1))
    else:
        frames, position, heading, tilt = _keyed(source.clip, defaults, joints, agility)
        point_frames, pacing = None, NO_PACING
    alone = position[:, :2], heading
    position, heading = source.staging.detoured(frames / float(fps), position, heading)
    if ground is not None:
        heights = pacing.draped(ground, position, float(fps))
        known = np.flatnonzero(np.isfinite(heights))
        if not len(known):
            raise GaitError(f"The path {path.name} never crosses the terrain. Move one of them, or choose no terrain.")
        position = np.column_stack([position[:, :2], np.interp(np.arange(len(frames)), known, heights[known])])
        if not tilt[:, 1:].any() and is_on_a_bank(ground, position):
            tilt = quat.continuous(bank_tilts(ground, position, heading, defaults.direction))
    if isinstance(path, RoutedPath) and point_frames is not None:
        point_frames = point_frames[list(path.marks)]

    def track_along(places: Floats, headings: Floats) -> RootTrack:
        whole = RootTrack(frames, fps, np.column_stack([places, position[:, 2]]), headings, tilt)
        return replace(source.staging.with_standing(_part_of(whole, defaults.frame_range)), pins=pacing.pins)

    track = track_along(position[:, :2], heading)
    if source.staging.detour is not None:
        track = replace(track, undetoured=track_along(*alone))
    return SampledPath(source, track, point_frames, pacing, defaults.ahead, defaults.speed)


def _part_of(track: RootTrack, frame_range: tuple[float, float] | None) -> RootTrack:
    if frame_range is None:
        return track
    rows = (track.frames >= frame_range[0]) & (track.frames <= frame_range[1])
    if rows.sum() < 2:
        raise GaitError(
            f"The path range {frame_range[0]:g}:{frame_range[1]:g} holds less than two frames of the path. "
            f"Choose a range within {track.frames[0]:g} to {track.frames[-1]:g}."
        )
    return RootTrack(track.frames[rows], track.fps, track.position[rows], track.heading[rows], track.tilt[rows])


def _too_short(name: str) -> GaitError:
    return GaitError(f"The path {name} lasts less than a frame. Give it a second point, or a later last key.")


def _drawn(path: RootPath, defaults: PathDefaults, joints: int, agility: Agility, climbed: Ground | None) -> Drawn:
    fps, facing = defaults.fps, defaults.ahead
    table = timetable(path, defaults.speed, defaults.direction, facing, defaults.max_braking, agility, climbed)
    check_walk(table.times[-1], f"The path {path.name}")
    check_frames(table.times[-1] * float(fps), f"The path {path.name}", joints)
    last = round(table.times[-1] * float(fps))
    if last < 1:
        raise _too_short(path.name)
    frames, clock = np.arange(last + 1.0), _clock(path, table, last, float(fps))
    places = table.places_at(np.interp(frames, *clock))
    position = curve_at(path, table.on_curve(places))
    heading = headings_along(table.marks, places, position, partial(defaults.following, agility))
    return Drawn(position, heading, np.interp(table.arrivals, *clock[::-1]))


def _clock(path: RootPath, table: Timetable, last: int, fps: float) -> tuple[Floats, Floats]:
    """Frames and their seconds. After the last fixed arrival, time stretches a little to end on a whole frame."""
    fixed = [
        point.arrival for point in path.points[1:] if point.arrival is not None and point.arrival * fps < last - 0.5
    ]
    return np.array([0, *(fps * time for time in fixed), last]), np.array([0, *fixed, table.times[-1]])


def _keyed(clip: Clip, defaults: PathDefaults, joints: int, agility: Agility) -> tuple[Floats, Floats, Floats, Floats]:
    fps = defaults.fps
    ratio = float(fps / clip.fps)
    span = (clip.end - clip.start) * ratio
    check_frames(span, f"The path {clip.name}", joints)
    if span + FRAME_SLACK < 1:
        raise _too_short(clip.name)
    steps = np.arange(round(span) + 1.0)
    position, angles = (
        sample_part(clip, ROOT_CONTROL, part, clip.start + steps / ratio) for part in ("location", "rotation")
    )
    name = f"{ROOT_CONTROL}.rotation.z"
    stated = name in clip.curves and name not in clip.muted
    heading = quat.unwrapped(angles[:, 2]) if stated else defaults.following(agility, position)
    return round(clip.start * ratio) + steps, position, heading, quat.from_euler(angles * [1, 1, 0])
