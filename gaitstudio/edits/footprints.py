"""The user's changes to single footprints of a walk."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import floor

import numpy as np
from numpy.typing import ArrayLike

from gaitstudio.curves.curve import SAME_FRAME, KeyType
from gaitstudio.engines.layers.steps import MIN_SWING_FRAMES
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.project import Project
from gaitstudio.model.results import Footprint
from gaitstudio.model.walk import FootprintEdit, RetypedKey
from gaitstudio.rig.footprints import matched_edits

SHARE_DECIMALS = 9  # the same key gives the same share every time


def edits_of(project: Project, walk_name: str, plants: Sequence[Footprint], index: int) -> list[FootprintEdit]:
    """The edits that apply to one of the walk's footprints, as the engines match them."""
    plant, size = plants[index], project.rig.leg_length
    anchors = list(dict.fromkeys(other.anchor for other in plants if other.control == plant.control))
    row, edits = anchors.index(plant.anchor), project.walk(walk_name).footprint_edits
    return [edit for edit in edits if row in matched_edits([edit], plant.control, np.array(anchors), size)]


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
    """Move, turn and retime a plant on from where it is."""

    def change(old: FootprintEdit) -> FootprintEdit:
        x, y, z = np.add(old.offset, shift).tolist()
        if old.retyped and (landing or lift_off):  # keys that she has retyped stay on their frames
            start, end = _stance(plants[index])
            frames = [start + key.share * (end - start) for key in old.retyped]
            shares = [_share((start + landing, end + lift_off), frame) for frame in frames]
            keys = [replace(key, share=share) for key, share in zip(old.retyped, shares, strict=True) if 0 < share <= 1]
            old = replace(old, retyped=tuple(keys))
        return replace(
            old, offset=(x, y, z), turn=old.turn + turn, landing=old.landing + landing, lift_off=old.lift_off + lift_off
        )

    return _changed(project, walk_name, plants, index, change)


def move_plant_edge(
    project: Project, walk_name: str, plants: Sequence[Footprint], index: int, end: int, frame: float
) -> Project:
    """Put a plant's landing (0) or lift-off (1) on that frame, or as near as the steps round it allow.

    The foot's motion follows the edges of a step. An edge within one was made by retyping keys, and moves so too.
    """
    plant, (landing, lift_off) = plants[index], _stance(plants[index])
    own = [other for other in plants if other.control == plant.control]
    parts = [other for other in own if _stance(other) == (landing, lift_off)]
    if plant is not parts[-end] or (end and plant.end <= lift_off - 1):
        project = _changed(project, walk_name, plants, index, partial(_with_inner_edge, parts, plant, end, frame))
        if plant is not parts[-end] or frame <= lift_off:
            return project
    stances = [_stance(other) for other in own]
    if end:
        latest = min((start for start, _ in stances if start > lift_off), default=np.inf) - MIN_SWING_FRAMES
        by = max(min(frame, latest), landing + 1) - lift_off
        return nudge_footprint(project, walk_name, plants, index, lift_off=by)
    earliest = max((last for _, last in stances if last < landing), default=-np.inf) + MIN_SWING_FRAMES
    return nudge_footprint(project, walk_name, plants, index, landing=min(max(frame, earliest), lift_off - 1) - landing)


def _with_inner_edge(
    parts: list[Footprint], plant: Footprint, end: int, frame: float, edit: FootprintEdit
) -> FootprintEdit:
    """The step's keys typed afresh, for its parts as they lie with that edge moved. Parts that meet become one."""
    stance, row = _stance(plant), 2 * parts.index(plant) + end
    edges = [*(edge for part in parts for edge in (part.start, part.end)), floor(stance[1]) + 1]
    edges[row] = min(max(frame, edges[row - 1] + 1 - end), edges[row + 1] - end)
    kinds: dict[float, KeyType] = {}
    for last, following in zip(edges[1::2], edges[2::2], strict=True):
        if last + 1 < following:
            kinds |= {last: KeyType.JITTER, last + 1: KeyType.KEYFRAME, following: KeyType.EXTREME}
    keys = (RetypedKey(_share(stance, at), kind) for at, kind in kinds.items() if stance[0] < at <= stance[1])
    return replace(edit, retyped=tuple(keys))


def retype_step_key(
    project: Project,
    walk_name: str,
    plants: Sequence[Footprint],
    control: str,
    keys: Floats,
    frame: float,
    kind: KeyType,
) -> Project:
    """Give one of a foot's `keys` in the shot another type.

    Within a step it simply takes the type. On a landing or in a swing, the nearest step's edge moves to suit it.
    """
    own = [(index, *_stance(plant)) for index, plant in enumerate(plants) if plant.control == control]
    before = next((index for index, landing, _ in reversed(own) if landing < frame + SAME_FRAME), None)
    after = next((index for index, _, lift_off in own if lift_off > frame - SAME_FRAME), None)
    earlier, later = keys[keys < frame], keys[keys > frame]
    if before is None or after is None or after > before:
        index, end = (after, 0) if kind == KeyType.EXTREME else (before if kind == KeyType.JITTER else None, 1)
        return project if index is None else move_plant_edge(project, walk_name, plants, index, end, frame)
    if not len(earlier):  # the foot stands as the shot begins
        return project
    stance = _stance(plants[after])
    if frame < stance[0] + SAME_FRAME:
        landing = earlier[-1:] if kind == KeyType.JITTER else later[: int(kind != KeyType.EXTREME)]
        return move_plant_edge(project, walk_name, plants, after, 0, float(landing[0])) if len(landing) else project

    def change(old: FootprintEdit) -> FootprintEdit:
        # A type that the walk's retiming has left between two frames belongs to the key that it was rounded to.
        low, high = (_share(stance, at) for at in (_halfway(earlier[-1], frame), _halfway(frame, *later[:1])))
        kept = [key for key in old.retyped if not low <= key.share < high]
        typed = sorted([*kept, RetypedKey(_share(stance, frame), kind)], key=lambda key: key.share)
        return replace(old, retyped=tuple(typed) if any(key.type != KeyType.JITTER for key in typed) else ())

    return _changed(project, walk_name, plants, after, change)


def _halfway(frame: float, following: float = np.inf) -> float:
    return (frame + following) / 2


def _stance(plant: Footprint) -> tuple[float, float]:
    return plant.stance or (plant.start, plant.end)


def _share(stance: tuple[float, float], frame: float) -> float:
    return round(float(frame - stance[0]) / (stance[1] - stance[0]), SHARE_DECIMALS)


def _changed(
    project: Project,
    walk_name: str,
    plants: Sequence[Footprint],
    index: int,
    change: Callable[[FootprintEdit], FootprintEdit],
) -> Project:
    """Change a plant's edit, and anchor it anew to the path as it is now. One that does nothing is dropped."""
    plant, own = plants[index], edits_of(project, walk_name, plants, index)
    for lock in project.walk(walk_name).locks:
        if np.isclose(lock.footprints, plant.position).all(axis=1).any():
            raise GaitError("This step is in a locked stretch. Unlock that first: Walk > Path > Lock Stretch.")
    blank = FootprintEdit(plant.control, plant.anchor)
    found = matched_edits(own, plant.control, np.array([plant.anchor]), project.rig.leg_length)
    old = replace(found.get(0, blank), anchor=plant.anchor)
    new = change(old)
    return project if new == old else _replaced(project, walk_name, own, *[new] * (new != blank))


def reset_footprint(project: Project, walk_name: str, plants: Sequence[Footprint], index: int) -> Project:
    return _replaced(project, walk_name, edits_of(project, walk_name, plants, index))


def reset_footprints(project: Project, walk_name: str) -> Project:
    return _replaced(project, walk_name, project.walk(walk_name).footprint_edits)


def _replaced(project: Project, walk_name: str, old: Sequence[FootprintEdit], *new: FootprintEdit) -> Project:
    walk = project.walk(walk_name)
    edits = (*(edit for edit in walk.footprint_edits if edit not in old), *new)
    return project if edits == walk.footprint_edits else project.with_walk(replace(walk, footprint_edits=edits))
