"""Turning a path of waypoints into root curves, and back."""

from dataclasses import replace

import numpy as np

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import Extrapolation, dense_curves
from gaitstudio.curves.fitting import reduce_all
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.rig import ROOT_CONTROL
from gaitstudio.pipeline.run import preview_walk

POSITION_TOLERANCE_LEGS = 0.004  # too little to see, and it leaves about as many keys as there were waypoints
HEADING_TOLERANCE_RADIANS = np.radians(0.5)


def key_path(project: Project, walk_name: str, cancel: Cancel = never_cancel) -> tuple[Project, str]:
    """The walk's path as a clip of sparse root curves, timed as this walk travels it, and that clip's name.

    The heading is keyed only if a waypoint states one; otherwise it goes on following the path as that is edited.
    """
    walk = project.walk(walk_name)
    path = project.path(walk.path)
    if path.clip is not None:
        raise GaitError(f"{path.name} is keyed already. Edit its curves in the dope sheet or the graph.")
    whole = replace(walk, terrain=None, unpack=replace(walk.unpack, path_range=None))
    track = preview_walk(project.with_walk(whole), walk_name, cancel).track
    assert track is not None
    names, columns = part_channels(ROOT_CONTROL, "location"), track.position
    tolerances = [POSITION_TOLERANCE_LEGS * project.rig.leg_length] * 3
    if any(point.heading is not None for point in path.points):
        names, columns = [*names, f"{ROOT_CONTROL}.rotation.z"], np.column_stack([columns, track.heading])
        tolerances.append(HEADING_TOLERANCE_RADIANS)
    # Linear extrapolation lets the end keys slope, so that the root is at speed on its first frame.
    dense = [replace(curve, extrapolation=Extrapolation.LINEAR) for curve in dense_curves(track.frames, columns)]
    curves = dict(zip(names, reduce_all(dense, tolerances, [None] * len(dense), cancel), strict=True))
    # One level key each, so that tilting the root for a wall or a ladder is only a matter of editing them.
    curves |= {tilt: make_curve(track.frames[:1], 0.0) for tilt in part_channels(ROOT_CONTROL, "rotation")[:2]}
    name = free_name(path.name, project.clips)
    clip = Clip(name, curves, float(track.frames[0]), float(track.frames[-1]), track.fps, ClipRole.PATH)
    return project.with_clip(clip).with_path(replace(path, clip=name)), name


def back_to_waypoints(project: Project, path_name: str) -> Project:
    """The path as it was drawn before it was keyed. Its curves go, unless another path follows them."""
    path = project.path(path_name)
    if path.clip is None or len(path.points) < 2:
        raise GaitError(f"{path.name} has no waypoints to go back to. Draw a new path instead.")
    project = project.with_path(replace(path, clip=None))
    if any(other.clip == path.clip for other in project.paths.values()):
        return project
    return replace(project, clips={name: clip for name, clip in project.clips.items() if name != path.clip})
