"""Adding, changing and removing the layers of a walk."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from math import isfinite
from typing import Any

from gaitstudio.edits.inserts import INSERT_FIELDS, check_insert, check_trim
from gaitstudio.engines.layers.look_at import turned_joints
from gaitstudio.engines.layers.overlay import posed_joints
from gaitstudio.errors import GaitError
from gaitstudio.limits import MAX_LAYERS
from gaitstudio.model.clip import DEFAULT_FPS, Clip, ClipRole
from gaitstudio.model.layers import Layer, LayerKind
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.rig import Rig
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.model.walk import Engine, Playing, Walk
from gaitstudio.rig.recognition.body import body_parts


def layer_named(walk: Walk, name: str | None) -> Layer | None:
    return next((layer for layer in walk.layers if layer.name == name), None)


def add_layered_clip(project: Project, clip_name: str) -> tuple[Project, str]:
    """A walk that plays the clip as it is, for layers to go over. A clip has only one."""
    known = (walk for walk in project.walks.values() if (walk.engine, walk.clip) == (Engine.PLAY, clip_name))
    walk = next(known, Walk(free_name(f"{clip_name} with layers", project.walk_names), Playing(), "", clip_name))
    return project if walk.name in project.walks else project.with_walk(walk), walk.name


def add_offset_layer(project: Project, walk_name: str, shot: Clip | None = None) -> tuple[Project, str]:
    """An empty one, with the range and rate of the walk's result."""
    name = free_name("Offsets", {*project.clips, *(layer.name for layer in project.walk(walk_name).layers)})
    start, end, fps = (shot.start, shot.end, shot.fps) if shot else (0.0, 0.0, DEFAULT_FPS)
    project = project.with_clip(Clip(name, {}, start, end, fps, ClipRole.LAYER))
    return add_layer(project, walk_name, Layer(name, LayerKind.OFFSET, ShotTime(0.0), clip=name, fade_in=0, fade_out=0))


def add_overlay(
    project: Project, walk_name: str, clip: str, start: float, end: float | None = None, joint: str | None = None
) -> tuple[Project, str]:
    """Add an overlay. Without an `end` it lasts as long as the clip, and without a `joint` it poses the upper body."""
    joint = upper_body_joint(project.rig) if joint is None else joint
    until = None if end is None else ShotTime(end)
    return add_layer(project, walk_name, Layer(clip, LayerKind.OVERLAY, ShotTime(start), until, clip, joint))


def add_insert(project: Project, walk_name: str, clip: str, start: float, **fields: Any) -> tuple[Project, str]:
    """`fields` are those of the layer that say how its clip is played."""
    if unknown := fields.keys() - set(INSERT_FIELDS):
        raise GaitError(f"An insert has no setting {min(unknown)}. Its settings are {', '.join(INSERT_FIELDS)}.")
    project, name = add_layer(project, walk_name, Layer(clip, LayerKind.INSERT, ShotTime(start), clip=clip))
    frozen = {field: tuple(value) if isinstance(value, Iterable) else value for field, value in fields.items()}
    return set_layer(project, walk_name, name, **frozen), name


def add_look_at(
    project: Project, walk_name: str, target: tuple[float, float, float], start: float, end: float
) -> tuple[Project, str]:
    turned_joints(project.rig)  # refuses a rig without a head
    layer = Layer("Look", LayerKind.LOOK_AT, ShotTime(start), ShotTime(end), target=target, fade_in=0.5, fade_out=0.5)
    return add_layer(project, walk_name, layer)


def upper_body_joint(rig: Rig) -> str:
    """The lowest joint of the spine that carries no leg."""
    parts = body_parts(rig)
    spine = [
        *parts.spine,
        *parts.neck,
        *([] if parts.head is None else [parts.head]),
        *([] if rig.body is None else [rig.body]),
    ]
    free = [joint for joint in spine if joint in posed_joints(rig, joint)] or spine
    if not free:
        raise GaitError("This rig has no body to put an overlay on. Set its body joint in the Rig panel.")
    return rig.skeleton.names[free[0]]


def set_layer(project: Project, walk_name: str, layer: str, /, **fields: Any) -> Project:
    def change(layers: list[Layer], index: int) -> None:
        # A trim counts the frames of one clip.
        untrimmed: dict[str, Any] = (
            {"trim": None} if fields.get("clip", layers[index].clip) != layers[index].clip else {}
        )
        layers[index] = _checked(project, replace(layers[index], **untrimmed | fields))
        if fields.get("trim"):
            check_trim(layers[index], project.clip(layers[index].clip or ""))
        if [each.name for each in layers].count(layers[index].name) > 1:
            raise GaitError(f"There is already a layer named {layers[index].name}. Choose another name.")

    return _changed(project, walk_name, layer, change)


def move_layer(project: Project, walk_name: str, layer: str, places: int) -> Project:
    """Earlier or later in the stack. A later layer goes over an earlier one."""
    return _changed(project, walk_name, layer, lambda layers, at: layers.insert(max(at + places, 0), layers.pop(at)))


def delete_layer(project: Project, walk_name: str, name: str) -> Project:
    """An offset layer's keys go with it."""
    layer = layer_named(project.walk(walk_name), name)
    if layer and layer.kind == LayerKind.OFFSET:
        project = project.with_clips({key: clip for key, clip in project.clips.items() if key != layer.clip})
    return _changed(project, walk_name, name, lambda layers, at: layers.pop(at))


def add_layer(project: Project, walk_name: str, layer: Layer) -> tuple[Project, str]:
    walk = project.walk(walk_name)
    if len(walk.layers) >= MAX_LAYERS:
        raise GaitError(f"A walk holds at most {MAX_LAYERS} layers. Delete one first.")
    layer = _checked(project, replace(layer, name=free_name(layer.name, {each.name for each in walk.layers})))
    return project.with_walk(replace(walk, layers=(*walk.layers, layer))), layer.name


def _changed(project: Project, walk_name: str, name: str, change: Callable[[list[Layer], int], object]) -> Project:
    walk = project.walk(walk_name)
    names, layers = [layer.name for layer in walk.layers], list(walk.layers)
    if name not in names:
        raise GaitError(f"{walk_name} has no layer named {name}.")
    change(layers, names.index(name))
    return project if tuple(layers) == walk.layers else project.with_walk(replace(walk, layers=tuple(layers)))


def _checked(project: Project, layer: Layer) -> Layer:
    if not layer.name.strip() or not layer.name.isprintable():
        raise GaitError("A layer needs a name of one line.")
    numbers = layer.weight, layer.fade_in, layer.fade_out
    if not all(map(isfinite, (*numbers, *layer.target, layer.start.frame))) or min(numbers) < 0 or layer.weight > 1:
        raise GaitError(f"The layer {layer.name} needs a weight from 0 to 1, and fades of 0 seconds or more.")
    if layer.end is not None and not layer.end.frame > layer.start.frame:
        raise GaitError(f"The layer {layer.name} must end after it starts.")
    if layer.kind in (LayerKind.OVERLAY, LayerKind.INSERT):
        clip = project.clip(layer.clip or "")
        if clip.role.supporting or not clip.parts or (layer.kind == LayerKind.INSERT and clip.frame_count < 3):
            raise GaitError(f"{clip.name} is not an animation of the character. Choose another clip.")
        check_insert(layer, clip)
    if layer.kind == LayerKind.OVERLAY and not posed_joints(project.rig, project.rig.skeleton.index(layer.joint or "")):
        raise GaitError(f"Below {layer.joint} there are only legs, which stay with the walk. Choose another joint.")
    return layer
