"""How large an actor is, and how his scale is applied.

He is solved at his character's size in a world that is scaled the other way, and the result is scaled back. Actors of
any size therefore share what has been prepared for their character.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.curves.curve import Curve
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion, with_joints
from gaitstudio.model.path import RootPath
from gaitstudio.model.project import Project
from gaitstudio.model.rig import ROOT_CONTROL
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.terrain import Terrain
from gaitstudio.model.walk import Walk
from gaitstudio.pipeline.preview import Preview
from gaitstudio.pipeline.props import scaled_matrices


def at_own_size(project: Project, walk: Walk) -> Project:
    """With everything that the walk takes from the world divided by the active actor's scale."""
    if (factor := 1 / project.actor.scale) == 1:
        return project
    if (path := project.paths.get(walk.path)) is not None:
        project = project.with_path(_scaled_path(path, factor))
        if path.clip is not None:
            project = project.with_clip(_scaled_keys(project.clip(path.clip), factor))
    if walk.terrain is not None:
        project = project.with_terrain(_scaled_terrain(project.terrain(walk.terrain), factor))
    layers = tuple(layer if layer.object else _scaled(layer, factor, "target") for layer in walk.layers)
    layers = tuple(_scaled(layer, factor, "landing") for layer in layers)
    edits = tuple(_scaled(edit, factor, "anchor", "offset") for edit in walk.footprint_edits)
    return project.with_walk(replace(walk, layers=layers, footprint_edits=edits))


def in_world(preview: Preview, scale: float) -> Preview:
    """Its motion, route and footprints at the actor's size. Its clip stays the character's."""
    if scale == 1:
        return preview
    path = preview.path and replace(preview.path, track=_scaled(preview.path.track, scale, "position"))
    return replace(
        preview,
        motion=scaled_motion(preview.rig.skeleton, preview.motion, scale),
        footprints=tuple(_scaled(each, scale, "position", "anchor", "slide") for each in preview.footprints),
        track=path.track if path and preview.track else None,
        path=path,
        stepping=None,
        props={name: scaled_matrices(matrices, scale) for name, matrices in preview.props.items()},
    )


def scaled_motion(skeleton: Skeleton, motion: Motion, scale: float) -> Motion:
    """Scaled about the world's origin, through the top joints."""
    tops = np.flatnonzero(skeleton.parents < 0).tolist() if scale != 1 else []
    location, size = (
        with_joints(values, {top: values[:, top] * scale for top in tops}) for values in (motion.location, motion.scale)
    )
    return replace(motion, location=location, scale=size)


def _scaled(record: Any, factor: float, *fields: str) -> Any:
    def times(value: Any) -> Any:
        return tuple(map(times, value)) if isinstance(value, tuple) else None if value is None else value * factor

    return replace(record, **{field: times(getattr(record, field)) for field in fields})


def _scaled_path(path: RootPath, factor: float) -> RootPath:
    points = tuple(_scaled(point, factor, "position", "speed", "face", "jump_height") for point in path.points)
    return replace(_scaled(path, factor, "speed"), points=points)


@cached_on("clip", 4)
def _scaled_keys(clip: Clip, factor: float) -> Clip:
    names = [name for name in part_channels(ROOT_CONTROL, "location") if name in clip.curves]
    return clip.with_curves({name: scaled_curve(clip.curves[name], factor) for name in names})


def scaled_curve(curve: Curve, factor: float) -> Curve:
    handles = None if curve.handles is None else curve.handles * [1, factor]
    return replace(curve, values=curve.values * factor, handles=handles)


@cached_on("terrain", 32)  # the sizes in a crowd
def _scaled_terrain(terrain: Terrain, factor: float) -> Terrain:
    return _scaled(terrain, factor, "location", "scale")
