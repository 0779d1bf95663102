"""Corrects the unit or the up axis of a character that has been worked on."""

from dataclasses import replace
from typing import Any

import numpy as np

from gaitstudio.edits.cycles import derived_again
from gaitstudio.edits.items import delete
from gaitstudio.edits.walks import is_default_path
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.jobs.adding_clips import ClipFile, add_clips
from gaitstudio.jobs.opening import Opened, reimport
from gaitstudio.model.channels import split_channel
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.project import Project
from gaitstudio.model.references import Kind, references
from gaitstudio.model.walk import Walk
from gaitstudio.pipeline.actor_size import scaled_curve


def corrected_units(project: Project, unit: float, up: str, cancel: Cancel = never_cancel) -> Opened:
    """The source read again, with the clips from other files put on it, and its walks fitted to its new size."""
    opened = reimport(project, unit, up)
    fresh, warnings = opened.project, list(opened.warnings)
    for clip in project.clips.values():
        if clip.role == ClipRole.ANIMATION and clip.parts and clip.name not in fresh.clips:
            try:
                fresh = add_clips(fresh, ClipFile(clip.name, project, (clip,)), cancel=cancel).project
            except GaitError as error:
                warnings.append(f"{error} That clip was left out; Undo brings it back.")
    fresh = _with_clips_of_walks(fresh.with_actors(project.actors), project, warnings, cancel)
    if project.source is not None and unit != project.source.unit:
        fresh = _resized(fresh, unit / project.source.unit)
    return replace(opened, project=fresh, warnings=tuple(warnings))


def _with_clips_of_walks(fresh: Project, old: Project, warnings: list[str], cancel: Cancel) -> Project:
    """Cycles are derived again. What cannot be is deleted, with the walks that cannot do without it."""
    used = (each.name for walk in old.cast_walks for each in references(walk) if each.kind == Kind.CLIP)
    for clip in [old.clip(name) for name in dict.fromkeys(used) if name not in fresh.clips]:
        cancel()
        try:
            if clip.role != ClipRole.CYCLE or clip.origin not in fresh.clips:
                raise GaitError(f"{clip.name} does not fit the corrected character.")
            fresh = derived_again(fresh, clip, clip.origin_range)
            if not clip.pristine:
                warnings.append(f"{clip.name} was analysed again, without your edits to it; Undo brings them back.")
        except GaitError as error:
            before, fresh = fresh.walk_names, delete(fresh.with_clip(clip), Kind.CLIP, clip.name)
            lost = ", ".join([clip.name, *sorted(before - fresh.walk_names)])
            warnings.append(f"{error} Left out: {lost}. Undo goes back.")
    return fresh


def _resized(project: Project, factor: float) -> Project:
    """What was measured on his body grows with it. Places in the world stay, but for a path made to suit his size."""

    def times(record: Any, *fields: str) -> dict[str, Any]:
        return {name: value and value * factor for name in fields for value in [getattr(record, name)]}

    def fitted(walk: Walk) -> Walk:
        legs = {
            name: replace(
                leg,
                home_offset=(leg.home_offset[0] * factor, leg.home_offset[1] * factor),
                **times(leg, "stand_radius", "step_radius"),
            )
            for name, leg in walk.step.legs.items()
        }
        walk = walk.with_step(legs=legs, **times(walk.step, "stand_radius", "step_radius", "step_height"))
        return walk.with_unpack(**times(walk.unpack, "distance"))

    others = (actor for actor in project.actors.values() if actor.name not in project.cast)
    his = {walk.path for walk in project.cast_walks} - {walk.path for actor in others for walk in actor.walks.values()}
    for path in project.paths.values():
        if is_default_path(path) and (path.name in his or len(project.scene.characters) == 1):
            start = np.array(path.points[0].position)
            points = (replace(p, position=tuple((start + (p.position - start) * factor).tolist())) for p in path.points)
            project = project.with_path(replace(path, points=tuple(points)))
    for clip in project.clips.values():
        if clip.role == ClipRole.LAYER:
            project = project.with_clip(_with_longer_offsets(clip, factor))
    return project.with_cast_walks(fitted)


def _with_longer_offsets(keys: Clip, factor: float) -> Clip:
    names = (name for name in keys.curves if split_channel(name).part in ("location", "adjust"))
    return keys.with_curves({name: scaled_curve(keys.curves[name], factor) for name in names})
