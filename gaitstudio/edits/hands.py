"""Adding and changing the holds of a walk. Points are given in the world, and kept in their object's space."""

from dataclasses import replace
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gaitstudio.curves.curve import KeyType
from gaitstudio.edits import ties
from gaitstudio.edits.layers import add_layer, delete_layer, layer_named, set_layer
from gaitstudio.edits.set_objects import set_role
from gaitstudio.errors import GaitError
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.holds import SIDE_NAMES, HandPose, Hold, HoldKind, Point
from gaitstudio.model.layers import Layer, LayerKind
from gaitstudio.model.project import Project
from gaitstudio.model.rig import Rig
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.model.terrain import Role, Terrain
from gaitstudio.pipeline.hands import typed_keys
from gaitstudio.pipeline.preview import Preview
from gaitstudio.pipeline.props import hold_span
from gaitstudio.pipeline.track import SampledPath
from gaitstudio.rig.arm_ik import arm_on, fingered_sides, jointed_arms

REACH_SECONDS, POSE_SECONDS = 0.6, 0.25  # that an arm takes to get there, and fingers to close
SIDE_WORDS = {"l": "l", "left": "l", "r": "r", "right": "r", "lr": "lr", "both": "lr"}


def sides_named(rig: Rig, word: str) -> str:
    """From `left`, `right`, `both`, or the name of any joint of an arm."""
    if word not in rig.skeleton.indices and word.lower() in SIDE_WORDS:
        return SIDE_WORDS[word.lower()]
    joint, arms = rig.skeleton.index(word), jointed_arms(rig)
    line = {joint, *rig.skeleton.ancestors(joint)}
    if side := next((side for side, arm in arms.items() if arm.upper in line), None):
        return side
    wrists = " or ".join(rig.skeleton.names[arm.chain[-1]] for arm in arms.values())
    cure = f"Name {wrists}" if wrists else "Choose the arms' elbows and wrists in the Rig panel"
    raise GaitError(f"{word} is not the hand of an arm. {cure}.")


def set_of(project: Project, walk_name: str) -> Terrain:
    if (name := project.walk(walk_name).terrain) is None:
        raise GaitError(f"{walk_name} is on no set. Import one, or add blocks, and put the walk on it.")
    return project.terrain(name)


def hold_named(project: Project, walk_name: str, name: str) -> tuple[Layer, Hold]:
    layer = layer_named(project.walk(walk_name), name)
    if layer is None or layer.hand is None:
        raise GaitError(f"{walk_name} has no hold named {name}.")
    return layer, layer.hand


def add_reach(
    project: Project,
    walk_name: str,
    side: str,
    point: ArrayLike,
    start: ShotTime,
    end: ShotTime,
    on: str | None = None,
    normal: ArrayLike | None = None,
) -> tuple[Project, str]:
    """A hand on a place. With a `normal` its palm lies there, and without one its wrist is there."""
    into = _into(project, walk_name, on)
    own = None if normal is None else _point(transform.turned_normals(into, np.asarray(normal, float)))
    hold = Hold(HoldKind.PLACE, side, None if normal is None else HandPose.FLAT, normal=own)
    target = _point(transform.apply(into, np.asarray(point, float)))
    return _added(project, walk_name, f"Hand on {on}" if on else "Reach", hold, start, end, object=on, target=target)


def add_rail(
    project: Project, walk_name: str, side: str, line: Floats, start: ShotTime, end: ShotTime | None, on: str | None
) -> tuple[Project, str]:
    rail = tuple(map(_point, transform.apply(_into(project, walk_name, on), line)))
    return _added(
        project, walk_name, "Rail", Hold(HoldKind.RAIL, side, HandPose.GRIP, rail=rail), start, end, object=on
    )


def add_carry(project: Project, walk_name: str, prop: str, sides: str, start: ShotTime) -> tuple[Project, str]:
    """He keeps it until `put_down`. It becomes a prop, so that it is in nobody's way."""
    pose = HandPose.FLAT if len(sides) == 2 else HandPose.GRIP
    hold = Hold(HoldKind.PROP, sides, pose, prop=prop)
    return _added(as_prop(project, walk_name, prop), walk_name, f"Carry {prop}", hold, start, None)


def as_prop(project: Project, walk_name: str, name: str) -> Project:
    terrain = set_of(project, walk_name)
    return project if terrain.object(name).role == Role.PROP else set_role(project, terrain.name, [name], Role.PROP)


def put_down(project: Project, walk_name: str, name: str, point: ArrayLike, on: str | None, end: ShotTime) -> Project:
    target = _point(transform.apply(_into(project, walk_name, on), np.asarray(point, float)))
    return set_layer(project, walk_name, name, end=end, object=on, target=target)


def add_hand_pose(
    project: Project, walk_name: str, sides: str, pose: HandPose, start: ShotTime, end: ShotTime
) -> tuple[Project, str]:
    for side in sides:
        if side not in fingered_sides(project.rig):
            raise GaitError(f"The {SIDE_NAMES[side]} hand has no fingers to pose. Choose them in the Rig panel.")
    return _added(project, walk_name, pose.title(), Hold(HoldKind.NOTHING, sides, pose), start, end)


def join_hands(
    project: Project, walk_name: str, side: str, actor: str, other_side: str, start: ShotTime, end: ShotTime
) -> tuple[Project, str]:
    """The other actor holds on in return. The same side for both is a handshake."""
    if actor == project.active:
        raise GaitError(f"{actor} cannot hold his own hand. Choose another actor.")
    arm_on(project.as_actor(actor).rig, other_side)
    hold = Hold(HoldKind.HAND, side, HandPose.GRIP, other_side=other_side)
    return _added(project, walk_name, f"{actor}'s hand", hold, start, end, actor=actor)


def set_hold(project: Project, walk_name: str, name: str, /, **fields: Any) -> Project:
    hold = replace(hold_named(project, walk_name, name)[1], **fields)
    return set_layer(project, walk_name, name, hand=_checked(project.rig, hold))


def move_place(project: Project, walk_name: str, name: str, point: ArrayLike) -> Project:
    """Move what a layer aims at to a point in the world. It stays on its object."""
    layer = layer_named(project.walk(walk_name), name)
    into = _into(project, walk_name, layer.object if layer else None)
    return set_layer(project, walk_name, name, target=_point(transform.apply(into, np.asarray(point, float))))


def retime_hold(
    project: Project, walk_name: str, name: str, path: SampledPath, first: float | None, last: float | None
) -> Project:
    """Move either end or both. Each stays tied as it was."""
    project = ties.settled(project, walk_name, path)
    layer, hold = hold_named(project, walk_name, name)
    if layer.end is None and hold.kind == HoldKind.PROP:
        last = None  # he has nowhere to put it
    span = hold_span(layer, path)
    first = None if first is None else min(first, (span[1] if last is None else last) - 1)
    start = layer.start if first is None else ties.moved(layer.start, path, first)
    end = layer.end if last is None else ties.moved(layer.end or ShotTime(0), path, max(last, start.frame + 1))
    return set_layer(project, walk_name, name, start=start, end=end)


def retype_key(project: Project, walk_name: str, preview: Preview, side: str, frame: float, kind: KeyType) -> Project:
    """As for a foot: a normal key frees the hand, an EXTREME takes hold anew, and a JITTER holds on."""
    (frames, types), path = typed_keys(preview, side), preview.path
    at, own = int(frames.searchsorted(frame)), [span for span in preview.hand_spans if span.side == side]
    span = next((span for span in own if span.first <= frame <= span.last), None)
    if span is None or path is None or types[at] == kind:
        return project
    if kind != KeyType.JITTER:
        before = frames[at - 1] if frame > span.first else -np.inf
        after = frame if kind == KeyType.EXTREME else frames[at + 1] if frame < span.last else np.inf
        return _free_between(project, walk_name, span.layer, path, float(before), float(after))
    earlier = own[: own.index(span)][-1:]
    if not earlier or earlier[0].layer == span.layer:
        return project
    if HoldKind.PROP in (hold_named(project, walk_name, each.layer)[1].kind for each in (*earlier, span)):
        raise GaitError("A prop is picked up and put down by its own hold. Drag the ends of that one instead.")
    project = retime_hold(project, walk_name, earlier[0].layer, path, None, span.last)
    return delete_layer(project, walk_name, span.layer)


def _free_between(
    project: Project, walk_name: str, name: str, path: SampledPath, last_held: float, next_held: float
) -> Project:
    """The hand lets go after one frame and takes hold again on the other, as a foot does round a normal key."""
    layer, hold = hold_named(project, walk_name, name)
    (first, last), project = hold_span(layer, path), ties.settled(project, walk_name, path)
    if last_held <= first and next_held >= last:
        raise GaitError("That would leave nothing of the hold. Delete it instead.")
    if last_held <= first:
        return retime_hold(project, walk_name, name, path, next_held, None)
    if hold.kind == HoldKind.PROP and (next_held < last or layer.end is None):
        raise GaitError(f"He would drop {hold.prop} there. Put it down, and pick it up again.")
    if next_held < last:
        project, rest = add_layer(project, walk_name, hold_named(project, walk_name, name)[0])
        project = retime_hold(project, walk_name, rest, path, next_held, None)
    return retime_hold(project, walk_name, name, path, None, last_held)


def _added(
    project: Project, walk_name: str, name: str, hold: Hold, start: ShotTime, end: ShotTime | None, **fields: Any
) -> tuple[Project, str]:
    fade = POSE_SECONDS if hold.kind == HoldKind.NOTHING else REACH_SECONDS
    hand = _checked(project.rig, hold)
    return add_layer(
        project, walk_name, Layer(name, LayerKind.HAND, start, end, fade_in=fade, fade_out=fade, hand=hand, **fields)
    )


def _checked(rig: Rig, hold: Hold) -> Hold:
    if hold.sides == "lr" and hold.kind not in (HoldKind.PROP, HoldKind.NOTHING):
        raise GaitError("Only a prop or a pose takes both hands. Give each hand a hold of its own.")
    if not all(map(isfinite, (hold.elbow, hold.turn, *(hold.normal or ()), *np.ravel(hold.rail)))):
        raise GaitError("A hold needs finite numbers for its angles and its points.")
    for side in hold.sides if hold.kind != HoldKind.NOTHING else ():
        arm_on(rig, side)
    return hold


def _into(project: Project, walk_name: str, on: str | None) -> Floats:
    if on is None:
        return np.eye(4)
    terrain = set_of(project, walk_name)
    return np.linalg.pinv(terrain.object_matrices[terrain.index(on)])


def _point(values: Floats) -> Point:
    x, y, z = values.tolist()
    return x, y, z
