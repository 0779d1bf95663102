"""Locks a stretch of a walk, so that its steps stay as they are whatever changes before or after it."""

from dataclasses import replace
from math import ceil

import numpy as np

from gaitstudio.curves.build import take_keys
from gaitstudio.curves.curve import Curve
from gaitstudio.edits import paths
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import interpolate_columns
from gaitstudio.model.clip import Clip
from gaitstudio.model.locks import LockedStretch
from gaitstudio.model.path import RootPath
from gaitstudio.model.project import Project
from gaitstudio.model.walk import Walk
from gaitstudio.pipeline.actor_size import at_own_size
from gaitstudio.pipeline.locked_path import locks_on
from gaitstudio.pipeline.locked_steps import MARGIN_STEPS, step_frames
from gaitstudio.pipeline.locks import PlacedLock
from gaitstudio.pipeline.own_controls import is_on_own_controls
from gaitstudio.pipeline.preview import Preview
from gaitstudio.rig.splice import can_splice

SNAP_SECONDS = 0.5  # an end this near to a waypoint takes it; another gets a new one


def can_lock(preview: Preview | None, walk: Walk | None) -> bool:
    return bool(walk and not walk.leader and preview and preview.point_frames is not None and preview.unlayered)


def locks_between(preview: Preview, first: float, last: float) -> list[PlacedLock]:
    return [each for each in locks_on(preview.path) if each.span[0] <= last and each.span[1] >= first]


def lock_stretch(project: Project, preview: Preview, first: float, last: float) -> Project:
    """Lock the steps between two frames, as the walk's `preview` has them at the character's own size."""
    walk, track, clip = project.walk(preview.walk or ""), preview.track, preview.unlayered
    if not can_lock(preview, walk) or track is None or clip is None or preview.point_frames is None:
        raise GaitError(f"{walk.name} has no waypoints of its own, so there is no stretch to lock. Bake it instead.")
    if not can_splice(preview.rig, clip) and not is_on_own_controls(preview.rig, clip):
        raise GaitError(f"Locking needs a walk with typed keys on every leg's control. Bake {walk.name} instead.")
    if not track.frames[0] <= (first + last) / 2 <= track.frames[-1]:
        raise GaitError(
            f"{walk.name} lasts from frame {track.frames[0]:g} to {track.frames[-1]:g}. Lock a part of that."
        )
    margin, fps = ceil(MARGIN_STEPS * step_frames(preview.rig, clip)), float(track.fps)
    # Locks whose margins would reach into each other become one.
    joined = locks_between(preview, min(first, last) - margin, max(first, last) + margin)
    ends = [*np.clip([first, last], *track.frames[[0, -1]]), *(frame for each in joined for frame in each.span)]
    path, arrivals = project.path(walk.path), preview.point_frames.tolist()
    path, start = _with_point_at(project, path, arrivals, round(min(ends)), preview)
    path, stop = _with_point_at(project, path, arrivals, round(max(ends)), preview)
    if start >= stop:
        raise GaitError(
            "A locked stretch must cover some ground. Choose two waypoints, or frames that are further apart."
        )
    project = project.with_path(path)
    points = at_own_size(project, walk).path(path.name).points[start : stop + 1]
    end = min(float(round(arrivals[stop] + points[-1].pause * fps)), float(track.frames[-1]))
    if arrivals[start] < track.frames[0] or round(arrivals[stop]) > end:
        raise GaitError(f"The stretch reaches beyond the part of the path that {walk.name} uses. Lock a part of that.")
    rows = (track.frames >= round(arrivals[start]) - margin) & (track.frames <= end + margin)
    root = np.column_stack([track.position, track.heading, track.tilt])[rows]
    prints = [each.position for each in preview.footprints if arrivals[start] <= (each.start + each.end) / 2 <= end]
    kept, reached = _part_of(clip, *track.frames[rows][[0, -1]].tolist()), tuple(arrivals[start : stop + 1])
    lock = LockedStretch(points, reached, end, kept, root, np.reshape(prints, (-1, 3)))
    others = (each.lock for each in locks_on(preview.path) if each not in joined)
    return project.with_walk(replace(walk, locks=(*others, lock)))


def unlock(project: Project, walk_name: str, locks: list[PlacedLock] | None = None) -> Project:
    """Those locks, or all. The waypoints that they added stay."""
    walk = project.walk(walk_name)
    kept = () if locks is None else tuple(lock for lock in walk.locks if all(lock is not each.lock for each in locks))
    return project if kept == walk.locks else project.with_walk(replace(walk, locks=kept))


def _with_point_at(
    project: Project, path: RootPath, arrivals: list[float], frame: float, preview: Preview
) -> tuple[RootPath, int]:
    """The path with a tagged waypoint on about that frame, and its index. A new one is added to `arrivals` too."""
    assert preview.track is not None
    track, fps = preview.track, float(preview.track.fps)
    leaves = np.array(arrivals) + [point.pause * fps for point in path.points]
    gaps = np.maximum(np.array(arrivals) - frame, frame - leaves)
    at, following = int(gaps.argmin()), int(np.searchsorted(arrivals, frame))
    is_inside = path.points[following].jump if following < len(arrivals) else not path.closed
    if gaps[at] > SNAP_SECONDS * fps and following and not is_inside:
        place = interpolate_columns(np.array([frame]), track.frames, track.position)[0] * project.actor.scale
        path, at = paths.insert_point(path, following, place), following
        arrivals.insert(at, float(frame))
    if path.points[at].tag is None:
        tags = (point.tag or 0 for each in (path, *project.paths.values()) for point in each.points)
        path = paths.set_points(path, [at], tag=max(tags) + 1)
    return path, at


def _part_of(clip: Clip, first: float, last: float) -> Clip:
    """The dense curves are cut down to those frames, so that a lock in a long shot stays small."""

    def cut(curve: Curve) -> Curve:
        start, stop = np.searchsorted(curve.frames, [first, last])
        return take_keys(curve, np.arange(max(start - 1, 0), min(stop + 2, len(curve)))) if curve.is_dense else curve

    return replace(clip, curves={name: cut(curve) for name, curve in clip.curves.items()}, start=first, end=last)
