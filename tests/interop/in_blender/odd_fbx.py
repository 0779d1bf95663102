"""Writes two FBX files as Blender does: a puppet with a take for each part, and one with a part scaled to nothing."""

import json
import sys
from pathlib import Path

import bpy

folder = Path(json.loads(sys.argv[1])["folder"])
for name in ("takes", "zero"):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    parent = None
    for part in ("Body", "Arm", "Hand"):
        bpy.ops.mesh.primitive_cube_add(size=0.2, location=(0, 0, parent is not None))
        made = bpy.context.object
        made.name, made.parent, parent = part, parent, made
        for frame in (1, 11) if part != "Hand" else ():
            made.location.x = (frame - 1) / 10
            made.scale = [0 if (name, part, frame) == ("zero", "Arm", 11) else 1] * 3
            made.keyframe_insert("location", frame=frame)
            made.keyframe_insert("scale", frame=frame)
        if name == "takes" and made.animation_data:
            action, made.animation_data.action = made.animation_data.action, None
            made.animation_data.nla_tracks.new().strips.new(f"{part}|Move", 1, action).name = f"{part}|Move"
    bpy.context.scene.frame_end = 11
    bpy.context.view_layer.update()
    several = name == "takes"
    bpy.ops.export_scene.fbx(
        filepath=str(folder / f"{name}.fbx"), bake_anim_use_all_actions=False, bake_anim_use_nla_strips=several
    )
Path(sys.argv[2]).write_text("{}")
