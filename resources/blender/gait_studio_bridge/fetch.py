"""Turns Gait Studio's result into a new action."""

from math import ceil
from typing import Any

import bpy
from mathutils import Matrix

from . import actions
from .exchange import Refusal


def apply(context: Any, armature: Any, result: dict[str, Any]) -> Any:
    """Assigns the new action and returns it. The root goes back to rest, because the controls now travel."""
    bones, scene = armature.pose.bones, context.scene
    missing = sorted({entry["bone"] for entry in result["curves"]} - {"", *bones.keys()})
    if missing:
        raise Refusal(f"{armature.name} has no bone named {missing[0]}. Select {result['armature']}, which was sent.")
    changed = [
        name for name, mode in result["rotation_modes"].items() if name in bones and bones[name].rotation_mode != mode
    ]
    if changed:
        raise Refusal(f"The rotation mode of {changed[0]} has changed since Send. Change it back, or send again.")
    animation = armature.animation_data or armature.animation_data_create()
    if animation.use_tweak_mode:
        raise Refusal("An NLA strip is being tweaked. Leave tweak mode first.")
    if animation.action:
        animation.action.use_fake_user = True  # or Blender would drop the cycle when the file is saved
        if armature.gait_studio.cycle is None:
            armature.gait_studio.cycle = bpy.data.actions.get(result["cycle"])

    holder = actions.new_action(armature, result["action"])
    for entry in result["curves"]:
        actions.add_curve(holder, entry, entry["bone"] or "Object")
    for entry in result["properties"]:
        name = entry["property"]
        armature[name] = float(entry["points"][0][1])
        actions.add_curve(holder, entry | {"property": f'["{bpy.utils.escape_identifier(name)}"]'}, "Contacts")
    for frame, name in result["markers"]:
        animation.action.pose_markers.new(name).frame = round(frame)
    if result["root"] in bones:
        bones[result["root"]].matrix_basis = Matrix()
    if result["object_basis"]:
        armature.matrix_basis = Matrix(result["object_basis"])
    scene.frame_end = max(scene.frame_end, ceil(result["end"]))
    scene.frame_set(scene.frame_current)
    return animation.action
