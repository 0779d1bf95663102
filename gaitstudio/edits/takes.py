"""Edits of a walk's takes: which it has, and which of them the animator pins or forbids."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gaitstudio.edits import ties
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.model.project import Project
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.model.takes import WHOLE_SECONDS, PinnedTake, TakePart
from gaitstudio.model.walk import Engine
from gaitstudio.pipeline.track import SampledPath


def add_takes(
    project: Project, walk_name: str, clips: Sequence[str], cancel: Cancel = never_cancel
) -> tuple[Project, dict[str, str]]:
    """Index these clips and give them to the walk. Also returns, by clip, why one cannot be used."""
    from gaitstudio.pipeline.takes import indexed  # late: few walks have takes

    if (walk := project.walk(walk_name)).engine != Engine.UNPACK:
        raise GaitError(f"Takes go with cycles, and {walk_name} has none. Walk a clip along a path.")
    refused = {}
    for name in clips:
        cancel()
        try:
            indexed(project.rig, project.clip(name))
        except GaitError as error:
            refused[name] = str(error)
    names = dict.fromkeys([*walk.gaits.takes.clips, *(name for name in clips if name not in refused)])
    return set_takes(project, walk_name, clips=tuple(names)), refused


def remove_take(project: Project, walk_name: str, clip: str) -> Project:
    """Its clip stays in the project."""
    takes = project.walk(walk_name).gaits.takes
    return set_takes(
        project,
        walk_name,
        clips=tuple(name for name in takes.clips if name != clip),
        pinned=tuple(pin for pin in takes.pinned if pin.part is None or pin.part.clip != clip),
        forbidden=tuple(part for part in takes.forbidden if part.clip != clip),
    )


def pin_take(
    project: Project, walk_name: str, path: SampledPath, start: float, end: float, part: TakePart | None
) -> Project:
    """Play that part on these frames, or with None the cycles, in place of any pin there.

    The pin is tied to a waypoint that is near, so it keeps its place when the path changes.
    """
    if not start < end:
        raise GaitError("A pinned take must end after it starts.")
    takes, point = project.walk(walk_name).gaits.takes, ties.point_near(path, start, end)
    project, first = ties.tied(project, path, ShotTime(start), point)
    project, last = ties.tied(project, path, ShotTime(end), point)
    kept = (pin for pin in takes.pinned if path.frame_of(pin.end) <= start or path.frame_of(pin.start) >= end)
    return set_takes(project, walk_name, pinned=(*kept, PinnedTake(first, last, part)))


def release_pin(project: Project, walk_name: str, index: int) -> Project:
    pinned = project.walk(walk_name).gaits.takes.pinned
    return set_takes(project, walk_name, pinned=pinned[:index] + pinned[index + 1 :])


def forbid_take(project: Project, walk_name: str, part: TakePart) -> Project:
    """Never play these frames of a long capture, or any of a short one. A pin of them is released."""
    takes, clip = project.walk(walk_name).gaits.takes, project.clip(part.clip)
    first, last = (clip.start, clip.end) if clip.duration < WHOLE_SECONDS else (part.first, part.last)
    part = TakePart(part.clip, first, last)
    pinned = tuple(pin for pin in takes.pinned if pin.part is None or not pin.part.overlaps(part))
    forbidden = tuple(dict.fromkeys([*takes.forbidden, part]))
    return set_takes(project, walk_name, pinned=pinned, forbidden=forbidden)


def allow_take(project: Project, walk_name: str, clip: str) -> Project:
    forbidden = project.walk(walk_name).gaits.takes.forbidden
    return set_takes(project, walk_name, forbidden=tuple(part for part in forbidden if part.clip != clip))


def set_takes(project: Project, walk_name: str, **fields: Any) -> Project:
    """Set fields of the walk's `TakeSet`."""
    walk = project.walk(walk_name)
    changed = walk.with_gaits(takes=replace(walk.gaits.takes, **fields))
    return project if changed == walk else project.with_walk(changed)
