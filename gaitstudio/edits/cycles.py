"""Keeping a walk's cycle in step with the user's choice of clip and with corrections to the rig."""

from dataclasses import replace

from gaitstudio.edits.typed_contacts import overruled_cycle
from gaitstudio.edits.walks import add_unpack_walk, set_cycle
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.project import Project
from gaitstudio.model.rig import Rig
from gaitstudio.model.walk import Engine, Walk


def use_clip(project: Project, walk_name: str, clip_name: str) -> Project:
    """The walk on another clip, from which a typed cycle is derived if it needs one."""
    grown, trial = add_unpack_walk(project, clip_name, project.walk(walk_name).path)
    return set_cycle(replace(grown, walks=project.walks), walk_name, grown.walk(trial).clip or clip_name)


def derived_cycle(project: Project, walk: Walk | None) -> Clip | None:
    """The walk's cycle, if it was derived from a clip that is still there."""
    cycle = project.clips.get(walk.clip or "") if walk and walk.engine == Engine.UNPACK else None
    return cycle if cycle and cycle.role == ClipRole.CYCLE and cycle.origin in project.clips else None


def with_rig(project: Project, rig: Rig, cancel: Cancel = never_cancel) -> tuple[Project, list[str]]:
    """The project with a corrected rig and its cycles analysed again, and a line about each cycle that was not."""
    project, left = replace(project, rig=rig), []
    for name, walk in {walk.clip: walk for walk in project.walks.values() if derived_cycle(project, walk)}.items():
        cancel()
        if not project.clip(name or "").pristine:
            left.append(f"{name} has edited keys, so it was kept. Use Analyse Again to fit it to the corrected rig.")
            continue
        try:
            project = analyse_again(project, walk.name)
        except GaitError as error:  # a rig is often wrong halfway through being corrected
            left.append(str(error))
    return project, left


def analyse_again(project: Project, walk_name: str, frame_range: tuple[float, float] | None = None) -> Project:
    """Derives the walk's cycle afresh, which discards any edits to it.

    `frame_range` is in the original clip. Without it, a range that was chosen before is used again.
    """
    walk = project.walk(walk_name)
    old = project.clip(walk.clip or "")
    if old.role != ClipRole.CYCLE or old.origin not in project.clips:
        raise GaitError(f"{old.name} was not derived from a clip of this project, so there is nothing to analyse.")
    source = project.clip(old.origin or "")
    cycle = replace(overruled_cycle(project.rig, source, frame_range or old.origin_range), name=old.name)
    project = project.with_clip(cycle)
    if (cycle.start, cycle.end) == (old.start, old.end):
        return project
    return project.with_walk(replace(walk, unpack=replace(walk.unpack, cycle_range=None)))
