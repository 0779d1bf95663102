"""Describes an armature, its cycle and a path. Matrices are in metres, from an origin at the root's rest position."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil, floor
from typing import Any

from mathutils import Matrix

from . import actions, controls, geometry
from .exchange import Refusal

POSE_PROPERTIES = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")
EVEN_SCALE = 1e-3
MOST_FRAMES = 100_000


def describe(context: Any, armature: Any, settings: Any) -> dict[str, Any]:
    """Everything that Gait Studio needs. The scene is left as it was."""
    cycle = settings.cycle or (armature.animation_data and armature.animation_data.action)
    _check(armature, settings, cycle)
    scene, update = context.scene, context.view_layer.update
    placed, basis = armature.matrix_world.copy(), armature.matrix_basis.copy()
    with _restoring(context, armature) as restore_pose:
        actions.assign(armature, cycle)
        curves = actions.assigned_curves(armature)
        bones = armature.pose.bones
        moving = {actions.split_path(curve.data_path)[0] for curve in curves if _moves(curve)} - {""}
        root = _chosen_root(armature, settings) or controls.find_root(armature, moving)
        own = [curve for curve in curves if not _carries_rig(curve, root) and _resolves(armature, curve)]
        if not own:
            raise Refusal(f"The action {cycle.name} has no keys on the bones of {armature.name}. Choose the cycle.")
        first, last = _key_range(cycle, own)
        origin = placed @ bones[root].bone.head_local if root else placed.translation
        unit = scene.unit_settings.scale_length if scene.unit_settings.system != "NONE" else 1.0
        space = Matrix.Scale(unit, 4) @ Matrix.Translation(-origin)

        if root:
            bones[root].matrix_basis = Matrix()
        samples = []
        with _muted([curve for curve in curves if _carries_rig(curve, root)]):
            for frame in range(ceil(last), floor(first) - 1, -1):  # ends on the first frame, which the rest works from
                scene.frame_set(frame)
                samples.append({b.name: _rows(space @ placed @ b.matrix) for b in bones if b.bone.use_deform})
        actions.assign(armature, None)
        entries = [_describe_bone(bone, space @ placed, samples[::-1]) for bone in bones]
        found, carried, left_behind = controls.find_controls(armature, root, moving - {root}, update)
        if not found:
            raise Refusal("No bone can carry the character. Disconnect the hips from the root, or choose another root.")
        bases = controls.measure_bases(armature, found, update)
        for entry in entries:
            entry["carrier"] = carried.get(entry["name"], "")
            if entry["name"] in bases:
                base, axes = bases[entry["name"]]
                entry["base"] = _rows(space @ placed @ base)
                entry["location_axes"] = _rows((space @ placed @ axes.to_4x4()).to_3x3())

        document = {
            "armature": armature.name,
            "action": cycle.name,
            "fps": scene.render.fps / scene.render.fps_base,
            "start": first,
            "end": last,
            "root": root,
            "bones": entries,
            "curves": [actions.describe_curve(curve) for curve in own],
            "meshes": geometry.describe_meshes(context, armature, space),
            "warnings": _warnings(own, left_behind),
        }
        if settings.path_kind == "CURVE":
            document["spline"] = geometry.describe_spline(settings.path_curve, space)
        elif settings.path_kind == "ACTION":
            restore_pose()
            document["track"], moves_object = _describe_track(
                scene, armature, settings.path_action, root, placed, space
            )
            if moves_object:
                document["object_basis"] = _rows(basis)
    return document


def _chosen_root(armature: Any, settings: Any) -> str:
    """A linked rig may bring the choice from its library."""
    return settings.root or armature.gait_studio.root


def _check(armature: Any, settings: Any, cycle: Any) -> None:
    scale = armature.matrix_world.to_scale()
    if not cycle or not len(armature.data.bones):
        raise Refusal(f"{armature.name} has no action. Choose the cycle.")
    if armature.animation_data and armature.animation_data.use_tweak_mode:
        raise Refusal("An NLA strip is being tweaked. Leave tweak mode first.")
    if min(scale) <= 0 or max(scale) - min(scale) > EVEN_SCALE * max(scale):
        raise Refusal(f"{armature.name} is mirrored or scaled unevenly. Use Object > Apply > Scale first.")
    if (root := _chosen_root(armature, settings)) and root not in armature.data.bones:
        raise Refusal(f"{armature.name} has no bone named {root}. Choose the root again.")
    if {"ACTION": settings.path_action, "CURVE": settings.path_curve}.get(settings.path_kind, True) is None:
        raise Refusal("No path is chosen. Choose one, or set Path to Draw It Later.")


@contextmanager
def _restoring(context: Any, armature: Any) -> Iterator[Any]:
    """Plays the action alone, then puts back the action, the frame and the pose. Yields what puts back the pose."""
    animation, scene = armature.animation_data or armature.animation_data_create(), context.scene
    owners = [armature, *armature.pose.bones]
    pose = [(owner, name, getattr(owner, name)[:]) for owner in owners for name in POSE_PROPERTIES]
    action, slot, frame = animation.action, getattr(animation, "action_slot", None), scene.frame_current
    use_nla, position = animation.use_nla, armature.data.pose_position

    def restore_pose() -> None:
        for owner, name, value in pose:
            setattr(owner, name, value)

    animation.use_nla, armature.data.pose_position = False, "POSE"
    try:
        yield restore_pose
    finally:
        animation.action, animation.use_nla, armature.data.pose_position = action, use_nla, position
        if slot is not None:
            animation.action_slot = slot
        scene.frame_set(frame)
        restore_pose()
        context.view_layer.update()


@contextmanager
def _muted(curves: list[Any]) -> Iterator[None]:
    for curve in curves:
        curve.mute = True
    try:
        yield
    finally:
        for curve in curves:
            curve.mute = False


def _moves(curve: Any) -> bool:
    """Whether it animates a transform. A pose that is merely keyed does not, unless its keys are typed."""
    keys = curve.keyframe_points
    varies = len({round(key.co.y, 6) for key in keys}) > 1 or any(key.type in ("EXTREME", "JITTER") for key in keys)
    return varies and actions.split_path(curve.data_path)[1] in POSE_PROPERTIES


def _carries_rig(curve: Any, root: str) -> bool:
    bone, prop = actions.split_path(curve.data_path)
    return bone in ("", root) and prop in POSE_PROPERTIES


def _resolves(armature: Any, curve: Any) -> bool:
    try:
        armature.path_resolve(curve.data_path)
    except ValueError:
        return False
    return True


def _key_range(action: Any, curves: list[Any]) -> tuple[float, float]:
    first, last = min(curve.range()[0] for curve in curves), max(curve.range()[1] for curve in curves)
    if action.use_frame_range:
        first, last = action.frame_start, action.frame_end
    if not 0 < last - first <= MOST_FRAMES:
        raise Refusal(f"The action {action.name} spans {last - first:g} frames. It needs from 1 to {MOST_FRAMES:,}.")
    return first, last


def _rows(matrix: Any) -> list[Any]:
    return [row[:] for row in matrix]


def _describe_bone(bone: Any, placed: Any, samples: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "name": bone.name,
        "parent": bone.parent.name if bone.parent else "",
        "rest": _rows(placed @ bone.bone.matrix_local),
        "length": bone.bone.length,
        "rotation_mode": bone.rotation_mode,
        "pose": {name: getattr(bone, name)[:] for name in POSE_PROPERTIES},
        "samples": [sample[bone.name] for sample in samples] if bone.bone.use_deform else [],
    }


def _describe_track(
    scene: Any, armature: Any, action: Any, root: str, placed: Any, space: Any
) -> tuple[dict[str, Any], bool]:
    """How the root has moved from its rest on each frame, and whether the action moves the object itself."""
    actions.assign(armature, action)
    curves = [curve for curve in actions.assigned_curves(armature) if _carries_rig(curve, root)]
    if not curves:
        raise Refusal(f"The action {action.name} moves neither the root bone nor {armature.name}. Choose another.")
    first, last = _key_range(action, curves)
    bone = armature.pose.bones.get(root)
    undo_rest = (space @ placed @ (bone.bone.matrix_local if bone else Matrix())).inverted()
    matrices = []
    for frame in range(floor(first), ceil(last) + 1):
        scene.frame_set(frame)
        matrices.append(_rows(space @ armature.matrix_world @ (bone.matrix if bone else Matrix()) @ undo_rest))
    moves_object = any(not actions.split_path(curve.data_path)[0] for curve in curves)
    return {"name": action.name, "start": floor(first), "matrices": matrices}, moves_object


def _warnings(curves: list[Any], left_behind: list[str]) -> list[str]:
    found = []
    if left_behind:
        found.append(f"No control carries {', '.join(left_behind[:5])}, which will stay behind. Check the root.")
    modified = {curve.data_path for curve in curves if any(m.type != "CYCLES" and not m.mute for m in curve.modifiers)}
    if modified:
        found.append(f"F-curve modifiers other than Cycles were left out, as on {min(modified)}. Bake them to keys.")
    return found
