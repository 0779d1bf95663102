"""Edits of a walk that touch more than one of its settings, or that can be refused."""

from dataclasses import replace
from typing import Any

from gaitstudio.edits.key_selection import check_frame
from gaitstudio.errors import GaitError
from gaitstudio.model.project import Project


def set_unpack(project: Project, name: str, **settings: Any) -> Project:
    walk = project.walk(name)
    changed = replace(walk, unpack=replace(walk.unpack, **settings))
    return project if changed == walk else project.with_walk(changed)


def set_cycle(project: Project, name: str, clip: str) -> Project:
    """What was typed in for the old cycle goes back to being measured."""
    project = project.with_walk(replace(project.walk(name), clip=project.clip(clip).name))
    return set_unpack(project, name, cycle_range=None, distance=None, direction=None, controls=None)


def set_path(project: Project, name: str, path: str) -> Project:
    """The whole of the new path is used. Footprint edits stay, and apply again if the walk returns to their places."""
    project = project.with_walk(replace(project.walk(name), path=project.path(path).name))
    return set_unpack(project, name, path_range=None)


def with_end(
    frame_range: tuple[float, float] | None, automatic: tuple[float, float], end: int, frame: float | None
) -> tuple[float, float] | None:
    """The range with its start (0) or end (1) on `frame`. None, for one end or for the range, means automatic."""
    ends = list(frame_range or automatic)
    ends[end] = automatic[end] if frame is None else frame
    check_frame(ends[end])
    if ends[1] - ends[0] < 1:
        raise GaitError(
            f"The range {ends[0]:g} to {ends[1]:g} is less than a frame. Its end must come after its start."
        )
    return None if frame is None and tuple(ends) == automatic else (float(ends[0]), float(ends[1]))
