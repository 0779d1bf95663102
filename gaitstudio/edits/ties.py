"""Ties layers and forced gaits to waypoints, and keeps their frames in step when the path is retimed."""

from collections.abc import Callable
from dataclasses import replace

from gaitstudio.curves.merging import with_frames
from gaitstudio.edits import paths
from gaitstudio.errors import GaitError
from gaitstudio.model.layers import LayerKind
from gaitstudio.model.path import RootPath
from gaitstudio.model.project import Project
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.model.walk import Walk
from gaitstudio.pipeline.run import engine_of
from gaitstudio.pipeline.track import PathSource, SampledPath, sample_path


def tied_point(path: RootPath, time: ShotTime) -> int | None:
    """The index of the waypoint that it is tied to, if that is there."""
    tags = [point.tag for point in path.points]
    return tags.index(time.waypoint) if time.waypoint is not None and time.waypoint in tags else None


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
    """On that frame, and still tied as it was."""
    return replace(time, frame=frame, offset=time.offset + frame - path.frame_of(time))


def settled(project: Project, walk_name: str) -> Project:
    """With the frames that its tied things fall on now written down, and the keys of its offset layers moved there."""
    walk = project.walk(walk_name)
    if walk.path not in project.paths or _with_times(walk, lambda time: replace(time, waypoint=None)) == walk:
        return project
    try:
        path = sample_path(PathSource.of(project, walk.path), engine_of(project, walk).path_defaults(), None)
    except GaitError:  # the preview will say what is wrong
        return project
    for layer in walk.layers:
        if layer.kind == LayerKind.OFFSET and (delay := path.frame_of(layer.start) - layer.start.frame):
            project = with_keys_delayed(project, layer.clip or "", delay)
    now = _with_times(walk, lambda time: replace(time, frame=path.frame_of(time)))
    return project if now == walk else project.with_walk(now)


def with_ties_followed(before: Project, after: Project) -> Project:
    """`after`, with every walk whose path an edit has changed settled."""
    if after.paths is not before.paths:
        for walk in after.walks.values():
            if after.paths.get(walk.path) is not before.paths.get(walk.path):
                after = settled(after, walk.name)
    return after


def with_keys_delayed(project: Project, clip_name: str, frames: float) -> Project:
    clip = project.clip(clip_name)
    return project.with_clip(
        clip.with_curves({name: with_frames(curve, curve.frames + frames) for name, curve in clip.curves.items()})
    )


def _with_times(walk: Walk, change: Callable[[ShotTime], ShotTime]) -> Walk:
    layers = (replace(each, start=change(each.start), end=each.end and change(each.end)) for each in walk.layers)
    forced = (replace(each, start=change(each.start), end=change(each.end)) for each in walk.gaits.forced)
    return replace(walk, layers=tuple(layers), gaits=replace(walk.gaits, forced=tuple(forced)))
