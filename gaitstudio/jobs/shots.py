"""Sets up a shot from what a command or a script asks for, where clips go by name or by index."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from gaitstudio.edits import gaits, layers
from gaitstudio.edits.gait_proposal import with_proposed_gaits
from gaitstudio.errors import GaitError
from gaitstudio.jobs.opening import choose_clip
from gaitstudio.model.follow_through import AMOUNTS, FollowThrough
from gaitstudio.model.project import Project
from gaitstudio.model.shot_time import ShotTime


class GaitRequest(NamedTuple):
    idle: str | None = None
    cycles: Sequence[str] = ()
    propose: bool = False
    takeovers: Mapping[str, float] = {}
    forced: Sequence[tuple[str, float, float]] = ()


class LayerRequest(NamedTuple):
    overlays: Sequence[tuple[str, str, float, float]] = ()
    inserts: Sequence[tuple[str, float]] = ()
    looks: Sequence[tuple[tuple[float, float, float], float, float]] = ()


def with_layers(project: Project, walk: str, request: LayerRequest) -> Project:
    for clip, start in request.inserts:
        project = layers.add_insert(project, walk, choose_clip(project, clip).name, start)[0]
    for clip, joint, start, end in request.overlays:
        project = layers.add_overlay(project, walk, choose_clip(project, clip).name, start, end, joint)[0]
    for target, start, end in request.looks:
        project = layers.add_look_at(project, walk, target, start, end)[0]
    return project


def with_gaits(project: Project, walk: str, request: GaitRequest) -> Project:
    given = project  # cycles are added as we go, which must not shift an index

    def named(clip: str) -> str:
        return choose_clip(given, clip).name

    if request.propose:
        project = with_proposed_gaits(project, walk)
    if request.idle is not None:
        project = gaits.set_idle(project, walk, named(request.idle))
    for clip in request.cycles:
        project = gaits.add_gait(project, walk, named(clip))[0]
    for clip, speed in request.takeovers.items():
        project, cycle = gaits.add_gait(project, walk, named(clip))
        project = gaits.set_gait(project, walk, cycle, takeover=speed)
    for clip, start, end in request.forced:
        project = gaits.force_gait(project, walk, named(clip), ShotTime(start), ShotTime(end))
    return project


def with_follow_through(project: Project, name: str, overall: float | None, amounts: Mapping[str, float]) -> Project:
    """It is on by default only where it changes nothing that a released call gave."""
    walk = project.walk(name)
    if unknown := amounts.keys() - set(AMOUNTS):
        raise GaitError(f"Follow-through has no part named {min(unknown)}. Its parts are {', '.join(AMOUNTS)}.")
    lively = walk.has_gait_set or walk.step.natural is not None
    whole = FollowThrough.all_at(float(lively) if overall is None else overall)
    return project.with_walk(replace(walk, follow_through=replace(whole, **amounts)))
