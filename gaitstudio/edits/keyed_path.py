"""Turning a path of waypoints into root curves, and back."""

from dataclasses import replace

import numpy as np

from gaitstudio.curves.build import curves_through, make_curve
from gaitstudio.curves.curve import Curve, Extrapolation
from gaitstudio.curves.hermite import refined_keys, sample_slopes
from gaitstudio.edits.ties import settled
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.maths.arrays import Floats, length, runs
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.rig import ROOT_CONTROL
from gaitstudio.pipeline.routes import timed_path

POSITION_TOLERANCE_LEGS = 0.004  # too little to see, and it leaves about as many keys as there were waypoints
HEADING_TOLERANCE_RADIANS = np.radians(0.5)
SPEED_TOLERANCE_SHARE = 0.05
STILL_LEGS = 1e-6  # or radians, in a frame


def key_path(project: Project, walk_name: str, cancel: Cancel = never_cancel) -> tuple[Project, str]:
    """The walk's path as a clip of sparse root curves, timed as this walk travels it, and that clip's name.

    The heading is keyed only if a waypoint states one; otherwise it goes on following the path as that is edited.
    """
    walk = project.walk(walk_name)
    path = project.path(walk.path)
    if path.clip is not None:
        raise GaitError(f"{path.name} is keyed already. Edit its curves in the dope sheet or the graph.")
    if any(point.jump for point in path.points):
        raise GaitError(f"{path.name} has a jump, which root curves cannot hold. Clear it first, or bake the walk.")
    project = settled(project, walk_name)  # what is tied to a waypoint keeps its frame
    track = timed_path(project, walk).track
    names, columns = part_channels(ROOT_CONTROL, "location"), track.position
    if any(point.heading is not None or point.face is not None for point in path.points):
        names, columns = [*names, f"{ROOT_CONTROL}.rotation.z"], np.column_stack([columns, track.heading])
    cancel()
    curves = _fitted(names, track.frames, columns, project.rig.leg_length)
    # One level key each, so that tilting the root for a wall or a ladder is only a matter of editing them.
    curves |= {tilt: make_curve(track.frames[:1], 0.0) for tilt in part_channels(ROOT_CONTROL, "rotation")[:2]}
    name = free_name(path.name, project.all_clip_names)
    clip = Clip(name, curves, float(track.frames[0]), float(track.frames[-1]), track.fps, ClipRole.PATH)
    return project.with_clip(clip).with_path(replace(path, clip=name)), name


def _fitted(names: list[str], frames: Floats, columns: Floats, leg_length: float) -> dict[str, Curve]:
    """Pauses stay exactly still, and the velocity true: a root that overshot a mark and came back would take a step."""
    steps = np.diff(columns, axis=0)
    still = length(steps[:, :3]) < STILL_LEGS * leg_length
    holding = np.column_stack([still, still, still, np.abs(steps[:, 3:]) < STILL_LEGS])
    edges = np.concatenate([[0, len(frames) - 1], *(runs(column).ravel() for column in holding.T)])
    slopes, speeds = sample_slopes(columns, holding), length(steps[:, :3])
    tolerance = np.r_[[POSITION_TOLERANCE_LEGS * leg_length] * 3, HEADING_TOLERANCE_RADIANS][: len(names)]

    def misses(fitted: Floats) -> Floats:
        hurry = length(np.diff(fitted[:, :3], axis=0) - steps[:, :3]) / (
            SPEED_TOLERANCE_SHARE * speeds + STILL_LEGS * leg_length
        )
        return np.maximum(
            (np.abs(fitted - columns) / tolerance).max(axis=1), np.maximum(np.r_[0, hurry], np.r_[hurry, 0])
        )

    keys = refined_keys(np.unique(edges), columns, slopes, misses)
    # Linear extrapolation lets the end keys slope, so that the root is at speed on its first frame.
    curves = curves_through(names, frames[keys], columns[keys], slopes[keys])
    return {name: replace(curve, extrapolation=Extrapolation.LINEAR) for name, curve in curves.items()}


def back_to_waypoints(project: Project, path_name: str) -> Project:
    """The path as it was drawn before it was keyed. Its curves go, unless another path follows them."""
    path = project.path(path_name)
    if path.clip is None or len(path.points) < 2:
        raise GaitError(f"{path.name} has no waypoints to go back to. Draw a new path instead.")
    project = project.with_path(replace(path, clip=None))
    if any(other.clip == path.clip for other in project.paths.values()):
        return project
    return project.with_clips({name: clip for name, clip in project.clips.items() if name != path.clip})
