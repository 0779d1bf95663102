"""The user's changes to single footprints of a walk."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from gaitstudio.model.project import Project
from gaitstudio.model.results import Footprint
from gaitstudio.model.walk import FootprintEdit
from gaitstudio.rig.footprints import edits_at


def edits_of(project: Project, walk_name: str, plants: Sequence[Footprint], index: int) -> list[FootprintEdit]:
    """The edits that apply to one of the walk's footprints, as the engines match them."""
    plant = plants[index]
    rows = [row for row, other in enumerate(plants) if other.control == plant.control]
    anchors = np.array([plants[row].anchor for row in rows])

    def claims(edit: FootprintEdit) -> bool:
        turns = edits_at([replace(edit, turn=1.0)], plant.control, anchors, project.rig.leg_length)[1]
        return bool(turns[rows.index(index)])

    return [edit for edit in project.walk(walk_name).footprint_edits if claims(edit)]


def nudge_footprint(
    project: Project, walk_name: str, plants: Sequence[Footprint], index: int, shift: ArrayLike = 0.0, turn: float = 0.0
) -> Project:
    """Move and turn a footprint on from where it is. Its edit is anchored anew, to the path as it is now."""
    plant, own = plants[index], edits_of(project, walk_name, plants, index)
    offsets, turns = edits_at(own, plant.control, np.array([plant.anchor]), project.rig.leg_length)
    x, y, z = (offsets[0] + shift).tolist()
    return _replaced(
        project, walk_name, own, FootprintEdit(plant.control, plant.anchor, (x, y, z), float(turns[0] + turn))
    )


def reset_footprint(project: Project, walk_name: str, plants: Sequence[Footprint], index: int) -> Project:
    return _replaced(project, walk_name, edits_of(project, walk_name, plants, index))


def reset_footprints(project: Project, walk_name: str) -> Project:
    return _replaced(project, walk_name, project.walk(walk_name).footprint_edits)


def _replaced(project: Project, walk_name: str, old: Sequence[FootprintEdit], *new: FootprintEdit) -> Project:
    walk = project.walk(walk_name)
    edits = (*(edit for edit in walk.footprint_edits if edit not in old), *new)
    return project if edits == walk.footprint_edits else project.with_walk(replace(walk, footprint_edits=edits))
