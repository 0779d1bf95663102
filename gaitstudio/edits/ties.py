"""Ties layers, forced gaits and pins to waypoints, and a foot's offsets to its steps, so that they follow a retime."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gaitstudio.curves.merging import with_frames
from gaitstudio.edits import paths
from gaitstudio.engines.layers.foot_offsets import foot_timing, keys_on_steps, walk_timing
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import length
from gaitstudio.model.clip import Clip
from gaitstudio.model.gaits import ForcedGait
from gaitstudio.model.layers import Layer, LayerKind
from gaitstudio.model.path import RootPath, RootTrack, Waypoint
from gaitstudio.model.project import Project
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.model.takes import PinnedTake
from gaitstudio.model.walk import Walk
from gaitstudio.pipeline.routes import timed_path
from gaitstudio.pipeline.track import SampledPath
from gaitstudio.rig.holds import is_typed

NEAR_SECONDS = 1.0  # from the arrival at a waypoint, or from leaving it
STILL_METRES = 1e-3


def tied_point(path: RootPath, time: ShotTime) -> int | None:
    """The index of the waypoint that it is tied to, if that is there."""
    tags = [point.tag for point in path.points]
    return tags.index(time.waypoint) if time.waypoint is not None and time.waypoint in tags else None


def is_mark(point: Waypoint) -> bool:
    """Whether the character stops there or must be there on time, rather than only passing."""
    return bool(point.pause) or point.face is not None or point.arrival is not None


def point_near(path: SampledPath, first: float, last: float) -> int | None:
    """The waypoint that these frames belong to: a mark that is near, or else any that is."""
    if path.point_frames is None:
        return None
    points, track = path.source.path.points, path.track
    arrivals = path.point_frames[: len(points)]
    gone = np.append(0, length(np.diff(track.position, axis=0)).cumsum())
    left = gone.searchsorted(np.interp(np.ceil(arrivals), track.frames, gone) + STILL_METRES)
    departures = track.frames[(left - 1).clip(0)]
    seconds = np.maximum(np.maximum(arrivals - last, first - departures), 0) / float(track.fps)
    near = np.flatnonzero(seconds <= NEAR_SECONDS).tolist()
    return min(near, key=lambda index: (not is_mark(points[index]), seconds[index]), default=None)


def tied(project: Project, path: SampledPath, time: ShotTime, point: int | None) -> tuple[Project, ShotTime]:
    """The same moment, tied to that waypoint or to none. The waypoint gets a tag if it has none."""
    frame, own = path.frame_of(time), project.paths.get(path.source.path.name)
    if point is None or own is None or path.point_frames is None:
        return project, ShotTime(frame)
    tag = own.points[point].tag
    if tag is None:
        tag = max((each.tag or 0 for other in project.paths.values() for each in other.points), default=0) + 1
        project = project.with_path(paths.set_points(own, [point], tag=tag))
    return project, ShotTime(frame, tag, frame - float(path.point_frames[point]))


def moved(time: ShotTime, path: SampledPath, frame: float) -> ShotTime:
    """The time moved to that frame, and still tied as it was."""
    return replace(time, frame=frame, offset=time.offset + frame - path.frame_of(time))


def settled(project: Project, walk_name: str, shown: SampledPath | None = None) -> Project:
    """Write down the frames on which a walk's tied things now fall, and move its offset layers' keys there.

    The path that is `shown` also has his waits for others.
    """
    walk = project.walk(walk_name)
    if walk.path not in project.paths or _with_times(walk, lambda time: replace(time, waypoint=None)) == walk:
        return project
    try:
        path = shown or timed_path(project, walk)
    except GaitError:  # the preview will say what is wrong
        return project
    for layer in walk.layers:
        if layer.kind == LayerKind.OFFSET and (delay := path.frame_of(layer.start) - layer.start.frame):
            project = with_keys_delayed(project, walk_name, layer, delay)
    now = _with_times(project.walk(walk_name), lambda time: replace(time, frame=path.frame_of(time)))
    return project if now == walk else project.with_walk(now)


def with_steps_followed(project: Project, walk_name: str, layer: Layer, shown: Clip, path: SampledPath) -> Project:
    """Move the layer's keys of the feet to where they act in the result that is `shown`."""
    keys, delay = project.clips.get(layer.clip or ""), path.frame_of(layer.start) - layer.start.frame
    if layer.kind != LayerKind.OFFSET or keys is None:
        return project
    feet = [target for target in keys.parts if is_typed(shown, target)]
    if not feet and not layer.feet:
        return project
    timings = [timing.delayed(delay) for timing in layer.feet]
    curves = _delayed(keys, delay).curves
    moved = keys_on_steps(curves, timings, shown, path.track, project.rig.leg_length)
    if any(curve is not curves[name] for name, curve in moved.items()):
        project = project.with_clip(keys.with_curves(_delayed(Clip("", moved), -delay).curves))
    now = tuple(walk_timing(shown, foot, path.track).delayed(-delay) for foot in feet)
    return _with_layer(project, walk_name, replace(layer, feet=now))


def with_ties_followed(before: Project, after: Project) -> Project:
    """`after`, where offset keys have followed their waypoints, and what has lost its waypoint keeps its frame.

    Timing a path is too slow for every edit, so other tied frames are out of date until `settled` is called.
    """

    def follow(project: Project) -> Project:
        earlier = before.as_actor(project.active)
        for name in filter(earlier.walks.__contains__, project.walks):
            walk, was = project.walk(name), earlier.walk(name)
            project = _with_frames_kept(project, walk, earlier, was)
            keyed = any(layer.kind == LayerKind.OFFSET and layer.start.waypoint is not None for layer in was.layers)
            if keyed and project.paths.get(walk.path) is not before.paths.get(walk.path):
                project = settled(project, name)
        return project

    stayed = (name for name in after.actors if name in before.actors)
    moved = after.paths is not before.paths
    return after.with_each([name for name in stayed if moved or after.actors[name] is not before.actors[name]], follow)


def _tags(project: Project, walk: Walk) -> set[int | None]:
    """Of the waypoints that the walk's times can be tied to."""
    path = None if walk.leader else project.paths.get(walk.path)
    return {point.tag for point in path.points if point.tag is not None} if path else set()


def _times(walk: Walk) -> list[ShotTime]:
    timed: list[Layer | ForcedGait | PinnedTake] = [*walk.layers, *walk.gaits.forced, *walk.gaits.takes.pinned]
    return [time for each in timed for time in (each.start, each.end) if time]


def _with_frames_kept(project: Project, walk: Walk, before: Project, was: Walk) -> Project:
    """If an edit has taken a waypoint from a tied time, the times that it left alone get the frames they fell on."""
    times, lost = _times(was), _tags(before, was) - _tags(project, walk)
    if not any(time.waypoint in lost for time in times):
        return project
    try:
        path = timed_path(before, was)
    except GaitError:
        return project
    kept = {time: replace(time, frame=path.frame_of(time)) for time in times}
    return project.with_walk(_with_times(walk, lambda time: kept.get(time, time)))


def with_keys_delayed(
    project: Project, walk_name: str, layer: Layer, frames: float, track: RootTrack | None = None
) -> Project:
    """Delay a layer's keys. With a `track` the feet's go on to the steps that are there; else they keep their steps."""
    feet = [timing.delayed(frames) for timing in layer.feet]
    if track is not None:
        feet = [foot_timing(timing.control, np.array(timing.edges), track) for timing in feet]
    project = project.with_clip(_delayed(project.clip(layer.clip or ""), frames))
    return _with_layer(project, walk_name, replace(layer, feet=tuple(feet)))


def _delayed(clip: Clip, frames: float) -> Clip:
    curves = {name: with_frames(curve, curve.frames + frames) for name, curve in clip.curves.items() if frames}
    return clip.with_curves(curves) if curves else clip


def _with_layer(project: Project, walk_name: str, layer: Layer) -> Project:
    walk = project.walk(walk_name)
    layers = tuple(layer if each.name == layer.name else each for each in walk.layers)
    return project if layers == walk.layers else project.with_walk(replace(walk, layers=layers))


def _with_times(walk: Walk, change: Callable[[ShotTime], ShotTime]) -> Walk:
    layers = (replace(each, start=change(each.start), end=each.end and change(each.end)) for each in walk.layers)
    forced = (replace(each, start=change(each.start), end=change(each.end)) for each in walk.gaits.forced)
    pinned = (replace(each, start=change(each.start), end=change(each.end)) for each in walk.gaits.takes.pinned)
    takes = replace(walk.gaits.takes, pinned=tuple(pinned))
    return replace(walk, layers=tuple(layers)).with_gaits(forced=tuple(forced), takes=takes)
