"""Where a camera is and where it looks, from its keys and from the actors whom it follows or aims at.

It goes by an actor's route, never by his pose, so that no step shakes the picture.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, UP, Floats, distance_along, interpolate_columns, length, smoothstep, unit
from gaitstudio.maths.signals import smoothed, smoothed_trend
from gaitstudio.model.camera import LENS, MAX_LENS_MM, MIN_LENS_MM, CameraTrack, SceneCamera
from gaitstudio.model.terrain import Terrain
from gaitstudio.pipeline.camera_dodge import NO_DODGE, Dodge, dodge
from gaitstudio.pipeline.performance import Clock, Performance, SolvedScene
from gaitstudio.rig.size import body_size

CLOSE_HEIGHTS, WIDE_HEIGHTS = 0.8, 1.1  # of him, in the picture. A wide shot is aimed at his middle, to keep his feet
EYE_LINE = 0.42  # of the way from the picture's middle to its top: where a close shot keeps his eyes
MOVED_METRES = 1e-4
RAIL_SAMPLES = 1024
RAIL_ROUNDING_SHARE = 0.01  # of its length, to each side, so that a camera beside it does not jump at a corner

RootAt = Callable[[str, Floats], Floats]
"""An actor's places in the world, at times in seconds on the routes' clock."""


@dataclass(frozen=True, eq=False)
class Carrier:
    """What carries a following camera: the actor's places, evened out, on each frame of the scene."""

    frames: Floats
    places: Floats
    on_route: bool

    def to_world(self, frames: Floats, offsets: Floats) -> Floats:
        if not self.on_route:
            return interpolate_columns(frames, self.frames, self.places) + offsets
        marks, points, tangents = self._rail
        along = np.interp(frames, self.frames, self._travelled) + offsets[:, 1]
        ahead = unit(interpolate_columns(along, marks, tangents))
        beyond = along - along.clip(marks[0], marks[-1])  # past its ends the route goes straight on
        level = ahead * beyond[:, None] + np.cross(ahead, UP) * offsets[:, :1]
        return interpolate_columns(along, marks, points) + level + UP * offsets[:, 2:]

    def to_offset(self, frame: float, point: Floats, near: Floats) -> Floats:
        """The offset that gives that point. Where the route passes it twice, the one more like `near`."""
        if not self.on_route:
            return point - self.to_world(np.array([frame]), np.zeros((1, 3)))[0]
        marks, points, tangents = self._rail
        here, away = float(np.interp(frame, self.frames, self._travelled)), point - points
        ahead = (away * tangents).sum(axis=1)
        # It lies square to the route wherever `ahead` changes sign, which it does beyond an end if nowhere else.
        rows = np.flatnonzero(ahead[:-1] * ahead[1:] < 0)
        found = marks[rows] + (marks[rows + 1] - marks[rows]) * ahead[rows] / (ahead[rows] - ahead[rows + 1])
        found = np.r_[found, marks[ahead == 0], ahead[:1][ahead[:1] < 0], (marks + ahead)[-1:][ahead[-1:] > 0]] - here
        frames, on_rail = np.full(len(found), frame), np.outer(found, [0, 1, 0])
        middles = self.to_world(frames, on_rail)
        rights = self.to_world(frames, on_rail + np.array([1.0, 0, 0])) - middles
        offsets = np.column_stack([((point - middles) * rights).sum(axis=1), found, point[2] - middles[:, 2]])
        return offsets[length(offsets - near).argmin()]

    @cached_property
    def _travelled(self) -> Floats:
        return distance_along(self.places * [1, 1, 0])

    @cached_property
    def _rail(self) -> tuple[Floats, Floats, Floats]:
        """Even distances along the route, the points there, and its level directions."""
        if self._travelled[-1] < MOVED_METRES:
            return np.zeros(1), self.places[:1], np.array([[0.0, 1.0, 0.0]])
        marks = np.linspace(0, self._travelled[-1], RAIL_SAMPLES)
        points = interpolate_columns(marks, self._travelled, self.places)
        steps = smoothed(np.gradient(points, axis=0) * [1, 1, 0], RAIL_ROUNDING_SHARE * RAIL_SAMPLES)
        return marks, points, unit(steps)


def camera_places(
    camera: SceneCamera, clock: Clock, root_at: RootAt, terrain: Terrain | None = None, eyes: float = 0.0
) -> Floats:
    """(frames of the scene, 3), before the actors are solved. `terrain` and `eyes` are of the one whom it follows."""
    frames = clock.frames
    places = camera.sample(camera.place_channels, frames)
    if camera.follows is None:
        return places
    roots = root_at(camera.follows, (frames - clock.zero) / float(clock.fps))
    places = Carrier(frames, _evened(roots, camera.smoothing, clock), camera.on_route).to_world(frames, places)
    if not camera.avoids_walls:
        return places
    return places + dodge(terrain, frames, float(clock.fps), places, roots, eyes).at(frames)[0]


def camera_track(solved: SolvedScene, camera: SceneCamera, frames: Floats | None = None) -> CameraTrack:
    """On these frames, or else on all of the scene's."""
    frames = solved.clock.frames if frames is None else frames
    location, angles = (camera.sample(names, frames) for names in (camera.place_channels, camera.turn_channels))
    if carrier := _carrier_of(solved, camera.follows, camera.smoothing, camera.on_route):
        location = carrier.to_world(frames, location)
    moved, turn = dodge_of(solved, camera).at(frames)
    location, distance = location + moved, np.full(len(frames), camera.distance)
    if (sight := _sight(solved, camera, frames, location)) is not None:
        turn, distance = angles_towards(sight), np.maximum(length(sight), MOVED_METRES)
    return CameraTrack(frames, location, angles + turn, _lens(camera, frames), distance)


@cached_on("solved", size=16)
def dodge_of(solved: SolvedScene, camera: SceneCamera) -> Dodge:
    actor, frames = camera.follows or "", solved.clock.frames
    carrier = _carrier_of(solved, actor, camera.smoothing, camera.on_route)
    if not (carrier and camera.avoids_walls and actor in solved.terrains):
        return NO_DODGE
    wanted = carrier.to_world(frames, camera.sample(camera.place_channels, frames))
    eyes = _heights(solved.performances[actor])[0]
    return dodge(solved.terrains[actor], frames, float(solved.clock.fps), wanted, _roots(solved, actor), eyes)


def framing_values(
    solved: SolvedScene, camera: SceneCamera, frame: float, location: Floats, angles: Floats
) -> dict[str, float]:
    """What its channels must be worth for the camera to stand there, turned so, on that frame."""
    frames = np.array([frame])
    now = camera.sample(camera.turn_channels, frames)[0]
    if (sight := _sight(solved, camera, frames, location[None])) is not None:
        angles = angles - angles_towards(sight)[0]
    angles = angles + 2 * np.pi * np.round((now - angles) / (2 * np.pi))  # or it would spin between two keys
    return placing_values(solved, camera, frame, location) | dict(
        zip(camera.turn_channels, angles.tolist(), strict=True)
    )


def placing_values(solved: SolvedScene, camera: SceneCamera, frame: float, location: Floats) -> dict[str, float]:
    if carrier := _carrier_of(solved, camera.follows, camera.smoothing, camera.on_route):
        location = carrier.to_offset(frame, location, camera.sample(camera.place_channels, np.array([frame]))[0])
    return dict(zip(camera.place_channels, location.tolist(), strict=True))


def angles_towards(sight: Floats) -> Floats:
    """The tilt, roll and pan of a level camera that looks along each of (n, 3) directions."""
    tilt = np.arctan2(sight[:, 2], np.maximum(length(sight[:, :2]), TINY))
    return np.column_stack([tilt, np.zeros(len(sight)), quat.unwrapped(np.arctan2(-sight[:, 0], sight[:, 1]))])


def _sight(solved: SolvedScene, camera: SceneCamera, frames: Floats, location: Floats) -> Floats | None:
    """From the camera to the actor whom it aims at."""
    if (carrier := _carrier_of(solved, camera.aims_at, camera.smoothing, False)) is None:
        return None
    eyes, height = _heights(solved.performances[camera.aims_at or ""])
    to_eyes = carrier.to_world(frames, UP * eyes - location)
    seen = length(to_eyes) * camera.sensor_width / camera.aspect / _lens(camera, frames)  # the picture's height at him
    close, wide = EYE_LINE * seen / 2, eyes - height / 2
    fits = smoothstep((seen / max(height, TINY) - CLOSE_HEIGHTS) / (WIDE_HEIGHTS - CLOSE_HEIGHTS))
    return to_eyes - UP * (close + fits * (wide - close))[:, None]


def _lens(camera: SceneCamera, frames: Floats) -> Floats:
    return camera.sample([LENS], frames)[:, 0].clip(MIN_LENS_MM, MAX_LENS_MM)


@cached_on("solved", size=16)
def _carrier_of(solved: SolvedScene, actor: str | None, smoothing: float, on_route: bool) -> Carrier | None:
    """None too for an actor who is so new, or newly named, that he has not been solved."""
    if actor is None or actor not in solved.performances:
        return None
    return Carrier(solved.clock.frames, _evened(_roots(solved, actor), smoothing, solved.clock), on_route)


def _roots(solved: SolvedScene, actor: str) -> Floats:
    preview = solved.performances[actor].preview
    track = preview.track or (preview.path.track if preview.path else None)
    own = solved.own_frame(actor, solved.clock.frames)
    return interpolate_columns(own, track.frames, track.position) if track else np.zeros((len(own), 3))


def _heights(performance: Performance) -> tuple[float, float]:
    """Of his eyes and of all of him, in the world, where his top joint carries his scale."""
    shown, own = (each.motion.scale[:1, :1].sum() for each in (performance.preview, performance.unscaled))
    size, scale = body_size(performance.unscaled.rig), float(shown / own) if own else 1.0
    return size.eyes * scale, size.height * scale


def _evened(places: Floats, seconds: float, clock: Clock) -> Floats:
    """An operator who has seen the rehearsal neither lags nor jerks: he starts a little early and eases to a stop."""
    return smoothed_trend(places, min(seconds * float(clock.fps), len(places) - 1))
