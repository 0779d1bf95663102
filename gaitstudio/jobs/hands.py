"""Holds as the commands and the API ask for them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaitstudio.edits import hand_marks, hands
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.holds import HandPose
from gaitstudio.model.project import Project
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.model.terrain import SOLID_ROLES


class HoldRequest(NamedTuple):
    """One of `place`, `rail`, `carry` and `actor`, or only a `pose`. What is None is chosen as the window does."""

    hand: str | None = None  # left, right, both, or a joint of the arm
    frames: tuple[float, float] | None = None
    place: Sequence[float] | None = None
    rail: Sequence[float] | None = None  # a point on it
    carry: str | None = None
    put: Sequence[float] | None = None
    actor: str | None = None
    other_hand: str | None = None  # his; by default the opposite one
    pose: HandPose | None = None
    elbow: float = 0.0


def with_hold(project: Project, walk: str, request: HoldRequest) -> Project:
    given = [name for name in ("place", "rail", "carry", "actor") if getattr(request, name) is not None]
    if len(given) > 1 or not (given or request.pose) or (request.put is not None and request.carry is None):
        raise GaitError("A hold takes one of `place`, `rail`, `carry` (with `put`) and `actor`, or only a `pose`.")
    sides = None if request.hand is None else hands.sides_named(project.rig, request.hand)
    if request.rail is not None:
        project, name = hand_marks.hold_rail(project, walk, _point(request.rail), sides, request.frames)
    elif request.carry is not None:
        project, name = _carrying(project, walk, request, request.carry, sides)
    elif sides is None or request.frames is None:
        raise GaitError("That hold needs a hand, and its first and last frame.")
    else:
        start, end = (ShotTime(float(frame)) for frame in request.frames)
        if request.place is not None:
            project, name = hands.add_reach(project, walk, sides, _point(request.place), start, end)
        elif request.actor is not None:
            theirs = request.other_hand or "lr".replace(sides, "")
            theirs = hands.sides_named(project.as_actor(request.actor).rig, theirs or "l")
            project, name = hands.join_hands(project, walk, sides, request.actor, theirs, start, end)
        else:
            project, name = hands.add_hand_pose(project, walk, sides, HandPose(request.pose or ""), start, end)
    return hands.set_hold(project, walk, name, elbow=request.elbow, **({"pose": request.pose} if request.pose else {}))


def _carrying(project: Project, walk: str, request: HoldRequest, prop: str, sides: str | None) -> tuple[Project, str]:
    terrain = hands.set_of(project, walk)
    if request.frames is None:
        project, name = hand_marks.pick_up(project, walk, prop, sides)
    else:
        project, name = hands.add_carry(project, walk, prop, sides or "lr", ShotTime(float(request.frames[0])))
    if request.put is None:
        return project, name
    point = _point(request.put)
    on = hand_marks.object_under(terrain, point, project.rig.leg_length * project.actor.scale, SOLID_ROLES)
    on = None if on == prop else on
    if request.frames is None:
        return hand_marks.put_down(project, walk, name, point, on), name
    return hands.put_down(project, walk, name, point, on, ShotTime(float(request.frames[1]))), name


def _point(values: Sequence[float]) -> Floats:
    point = np.array(values, dtype=float)
    if point.shape != (3,) or not np.isfinite(point).all():
        raise GaitError(f"{values} is no place. Give its X, Y and Z in metres.")
    return point
