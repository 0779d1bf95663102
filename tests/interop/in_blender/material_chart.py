"""Writes an FBX with a square tile for each material of the request. A bone moves all but the last."""

import json
import sys
from pathlib import Path

import bpy
from bpy_extras.node_shader_utils import PrincipledBSDFWrapper

request = json.loads(sys.argv[1])
folder, size = Path(request["folder"]), request["size"]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.object.armature_add()
armature = bpy.context.object
for (name, settings), (x, z) in zip(request["cases"].items(), request["corners"], strict=True):
    bpy.ops.mesh.primitive_plane_add(size=size, location=(x + size / 2, 0, z + size / 2), rotation=(1.5707963, 0, 0))
    tile = bpy.context.object
    tile.name = name
    tile.data.materials.append(bpy.data.materials.new(name))
    surface = PrincipledBSDFWrapper(tile.data.materials[0], is_readonly=False)
    for key, value in settings.items():
        if isinstance(value, dict):
            texture = getattr(surface, key)
            texture.image = bpy.data.images.load(str(folder / f"{value.pop('image')}.png"), check_existing=True)
            for setting in value.items():
                setattr(texture, *setting)
        else:
            setattr(surface, key, value)
    if name != list(request["cases"])[-1]:
        tile.parent, tile.modifiers.new("Skin", "ARMATURE").object = armature, armature
        tile.vertex_groups.new(name="Bone").add(range(4), 1, "REPLACE")
bpy.ops.export_scene.fbx(filepath=str(folder / "source.fbx"), path_mode="COPY", embed_textures=True)
Path(sys.argv[2]).write_text("{}")
