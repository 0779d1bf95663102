"""Keeping a cycle in step with the choice of clip, with edits to that clip, and with corrections to the rig."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from gaitstudio.edits.walks import add_unpack_walk, set_cycle, with_cycle_ranges
from gaitstudio.engines.contacts.bake import is_baked
from gaitstudio.engines.contacts.syncing import feet_of, with_curves_from_types
from gaitstudio.engines.cycles.loops import find_cycle, loop_contacts
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.project import Project, by_name
from gaitstudio.model.rig import Rig
from gaitstudio.model.walk import Engine, Walk
from gaitstudio.pipeline.contacts import bake_contacts, planted_legs, typed_cycle
from gaitstudio.rig.holds import held_mask
from gaitstudio.rig.retyping import with_plants


def use_clip(project: Project, walk_name: str, clip_name: str) -> Project:
    """The walk on another clip, from which a typed cycle is derived if it needs one."""
    grown, trial = add_unpack_walk(project, clip_name, project.walk(walk_name).path)
    return set_cycle(grown.with_walks(project.walks), walk_name, grown.walk(trial).clip or clip_name)


def derived_cycle(project: Project, walk: Walk | None) -> Clip | None:
    """The walk's cycle, if it was derived from a clip that is still there."""
    cycle = project.clips.get(walk.clip or "") if walk and walk.engine == Engine.UNPACK else None
    return cycle if cycle and cycle.role == ClipRole.CYCLE and cycle.origin in project.clips else None


def with_rig(project: Project, rig: Rig, cancel: Cancel = never_cancel) -> tuple[Project, list[str]]:
    """The project with a corrected rig and its cycles analysed again, and a line about each cycle that was not."""
    project, left = project.with_character(rig=rig), []
    for name, cycle in by_name(filter(None, (derived_cycle(project, walk) for walk in project.cast_walks))).items():
        cancel()
        if not cycle.pristine:
            left.append(f"{name} has edited keys, so it was kept. Use Analyse Again to fit it to the corrected rig.")
            continue
        try:
            project = derived_again(project, cycle, cycle.origin_range)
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
    return derived_again(project, old, frame_range or old.origin_range)


def with_cycles_followed(before: Project, after: Project, clip_name: str) -> Project:
    """`after`, with an edit to that clip carried into its cycles. One that she has edited takes only the contacts."""
    for cycle in after.clips.values():
        if cycle.role == ClipRole.CYCLE and cycle.origin == clip_name and cycle is before.clips.get(cycle.name):
            with suppress(GaitError):  # a clip may be no walk halfway through being edited
                if cycle.pristine:
                    after = derived_again(after, cycle, cycle.origin_range)
                else:
                    after = after.with_clip(_with_changed_contacts(before, after, cycle))
    return after


def derived_again(project: Project, old: Clip, frame_range: tuple[float, float] | None) -> Project:
    rig, settings = project.rig, project.contact_settings
    cycle = replace(typed_cycle(rig, project.clip(old.origin or ""), settings, frame_range), name=old.name)
    if is_baked(old):
        cycle = bake_contacts(rig, cycle, old.contacts.settings or settings).clip
    project = project.with_clip(cycle)
    if (cycle.start, cycle.end) != (old.start, old.end):
        project = with_cycle_ranges(project, cycle.name, lambda _: None)
    return project


def _with_changed_contacts(before: Project, after: Project, cycle: Clip) -> Clip:
    rig, clip = after.rig, after.clip(cycle.origin or "")
    was, now = (planted_legs(rig, each.clip(clip.name), each.contact_settings) for each in (before, after))
    if was.shape != now.shape or (was == now).all():
        return cycle
    span = cycle.origin_range or find_cycle(rig, clip)
    was, now = (loop_contacts(clip, each, *span) for each in (was, now))
    rows = np.round(np.linspace(0, len(now) - 1, cycle.frame_count)).astype(int)  # the cycle may have been retimed
    for leg, old, new in zip(rig.legs, was[rows].T, now[rows].T, strict=True):
        if "location" in cycle.parts.get(leg.control, ()):
            planted = np.where(old != new, new, held_mask(cycle, leg.control, cycle.frames))
            cycle = with_plants(cycle, leg.control, planted, loops=True)
    return with_curves_from_types(cycle, feet_of(rig, cycle, after.contact_settings))
