"""Actions and their F-curves, alike from Blender 4.2 to 5.0. Since 4.4 an action keeps its curves in slots."""

import re
from typing import Any

import bpy

_BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]\.?(.*)')
ENUM_COLUMNS = {
    "types": "type",
    "interpolation": "interpolation",
    "easing": "easing",
    "left_types": "handle_left_type",
    "right_types": "handle_right_type",
}
POINT_COLUMNS = {"points": "co", "left": "handle_left", "right": "handle_right"}


def assign(armature: Any, action: Any) -> None:
    animation = armature.animation_data or armature.animation_data_create()
    animation.action = action
    if action is not None and getattr(animation, "action_slot", True) is None and animation.action_suitable_slots:
        animation.action_slot = animation.action_suitable_slots[0]


def assigned_curves(armature: Any) -> list[Any]:
    """The F-curves that the armature's action plays on it."""
    animation = armature.animation_data
    if not hasattr(animation, "action_slot"):
        curves = list(animation.action.fcurves)
    else:
        strips = [strip for layer in animation.action.layers for strip in layer.strips if animation.action_slot]
        bags = [strip.channelbag(animation.action_slot) for strip in strips]
        curves = [curve for bag in bags if bag for curve in bag.fcurves]
    return [curve for curve in curves if len(curve.keyframe_points) and not curve.mute]


def new_action(owner: Any, name: str) -> Any:
    """Assigns an empty action, and returns what holds its `fcurves` and `groups`."""
    action = bpy.data.actions.new(name)
    action.use_fake_user = True
    holder = action
    if hasattr(owner.animation_data or owner.animation_data_create(), "action_slot"):
        slot = action.slots.new("OBJECT", owner.name)
        holder = action.layers.new("Layer").strips.new(type="KEYFRAME").channelbag(slot, ensure=True)
    assign(owner, action)
    return holder


def split_path(data_path: str) -> tuple[str, str]:
    """The bone, which is empty for the object itself, and the property."""
    found = _BONE_PATH.fullmatch(data_path)
    return (bpy.utils.unescape_identifier(found[1]), found[2]) if found else ("", data_path)


def join_path(bone: str, prop: str) -> str:
    if not bone:
        return prop
    return f'pose.bones["{bpy.utils.escape_identifier(bone)}"]{"" if prop.startswith("[") else "."}{prop}'


def describe_curve(curve: Any) -> dict[str, Any]:
    bone, prop = split_path(curve.data_path)
    keys = curve.keyframe_points
    entry = {"bone": bone, "property": prop, "index": curve.array_index, "extrapolation": curve.extrapolation}
    entry |= {column: [getattr(key, name) for key in keys] for column, name in ENUM_COLUMNS.items()}
    entry |= {column: [getattr(key, name)[:] for key in keys] for column, name in POINT_COLUMNS.items()}
    for modifier in curve.modifiers:
        if modifier.type == "CYCLES" and not modifier.mute:
            entry["cycles"] = modifier.mode_before, modifier.mode_after
    return entry


def add_curve(holder: Any, entry: dict[str, Any], group: str) -> None:
    curve = holder.fcurves.new(join_path(entry["bone"], entry["property"]), index=entry["index"])
    curve.group = holder.groups.get(group) or holder.groups.new(group)
    curve.extrapolation, curve.auto_smoothing = entry["extrapolation"], "CONT_ACCEL"
    keys = curve.keyframe_points
    keys.add(len(entry["points"]))
    properties = bpy.types.Keyframe.bl_rna.properties
    for column, name in ENUM_COLUMNS.items():
        numbers = {item.identifier: item.value for item in properties[name].enum_items}
        keys.foreach_set(name, [numbers[word] for word in entry[column]])
    for column, name in POINT_COLUMNS.items():
        keys.foreach_set(name, [number for point in entry[column] for number in point])
    if set(entry["cycles"]) != {"NONE"}:
        modifier = curve.modifiers.new("CYCLES")
        modifier.mode_before, modifier.mode_after = entry["cycles"]
    curve.update()
