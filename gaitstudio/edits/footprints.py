"""The user's changes to single footprints of a walk."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from gaitstudio.curves.curve import KeyType
from gaitstudio.engines.layers.steps import MIN_SWING_FRAMES
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.project import Project
from gaitstudio.model.results import Footprint
from gaitstudio.model.walk import FootprintEdit
from gaitstudio.rig.footprints import matched_edits


def edits_of(project: Project, walk_name: str, plants: Sequence[Footprint], index: int) -> list[FootprintEdit]:
    """The edits that apply to one of the walk's footprints, as the engines match them."""
    rows = [row for row, other in enumerate(plants) if other.control == plants[index].control]
    anchors, control, size = (
        np.array([plants[row].anchor for row in rows]),
        plants[index].control,
        project.rig.leg_length,
    )
    edits = project.walk(walk_name).footprint_edits
    return [edit for edit in edits if rows.index(index) in matched_edits([edit], control, anchors, size)]


def nudge_footprint(
    project: Project,
    walk_name: str,
    plants: Sequence[Footprint],
    index: int,
    shift: ArrayLike = 0.0,
    turn: float = 0.0,
    landing: float = 0.0,
    lift_off: float = 0.0,
) -> Project:
    """Move, turn and retime a plant on from where it is. Its edit is anchored anew, to the path as it is now."""
    plant, own = plants[index], edits_of(project, walk_name, plants, index)
    found = matched_edits(own, plant.control, np.array([plant.anchor]), project.rig.leg_length)
    old = found.get(0, FootprintEdit(plant.control, plant.anchor))
    x, y, z = np.add(old.offset, shift).tolist()
    timing = old.landing + landing, old.lift_off + lift_off
    return _replaced(
        project, walk_name, own, FootprintEdit(plant.control, plant.anchor, (x, y, z), old.turn + turn, *timing)
    )


def move_plant_edge(
    project: Project, walk_name: str, plants: Sequence[Footprint], index: int, end: int, frame: float
) -> Project:
    """Put a plant's landing (0) or lift-off (1) on that frame, or as near as the steps round it allow."""
    plant = plants[index]
    others = [other for other in plants if other.control == plant.control]
    if end:
        latest = min((other.start for other in others if other.start > plant.end), default=np.inf) - MIN_SWING_FRAMES
        return nudge_footprint(
            project, walk_name, plants, index, lift_off=max(min(frame, latest), plant.start + 1) - plant.end
        )
    earliest = max((other.end for other in others if other.end < plant.start), default=-np.inf) + MIN_SWING_FRAMES
    return nudge_footprint(
        project, walk_name, plants, index, landing=min(max(frame, earliest), plant.end - 1) - plant.start
    )


def retype_step_key(
    project: Project,
    walk_name: str,
    plants: Sequence[Footprint],
    control: str,
    keys: Floats,
    frame: float,
    kind: KeyType,
) -> Project:
    """Give one of a foot's `keys` in the shot another type, by moving the edge of the plant that it then belongs to."""
    own = [(index, plant) for index, plant in enumerate(plants) if plant.control == control]
    before = next(((index, plant) for index, plant in reversed(own) if plant.start <= frame), None)
    after = next(((index, plant) for index, plant in own if plant.end >= frame), None)
    edge = None
    if kind == KeyType.EXTREME and after:
        edge = after[0], 0, frame
    elif kind == KeyType.JITTER and before and before != after:
        edge = before[0], 1, frame
    elif kind == KeyType.JITTER and before and frame == before[1].start and (keys < frame).any():
        edge = before[0], 0, float(keys[keys < frame][-1])
    elif kind not in (KeyType.EXTREME, KeyType.JITTER) and before and before == after:
        at_start = frame == before[1].start and (keys > frame).any()
        edge = (
            (before[0], 0, float(keys[keys > frame][0])) if at_start else (before[0], 1, float(keys[keys < frame][-1]))
        )
    return move_plant_edge(project, walk_name, plants, *edge) if edge else project


def reset_footprint(project: Project, walk_name: str, plants: Sequence[Footprint], index: int) -> Project:
    return _replaced(project, walk_name, edits_of(project, walk_name, plants, index))


def reset_footprints(project: Project, walk_name: str) -> Project:
    return _replaced(project, walk_name, project.walk(walk_name).footprint_edits)


def _replaced(project: Project, walk_name: str, old: Sequence[FootprintEdit], *new: FootprintEdit) -> Project:
    walk = project.walk(walk_name)
    edits = (*(edit for edit in walk.footprint_edits if edit not in old), *new)
    return project if edits == walk.footprint_edits else project.with_walk(replace(walk, footprint_edits=edits))
