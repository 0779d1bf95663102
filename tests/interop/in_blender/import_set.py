"""Imports each file, reports the meshes that no armature moves, and exports the last file's as GLB, FBX and OBJ."""

import json
import os
import sys
from pathlib import Path

import bpy
import numpy as np


def imported(path):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if path.endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=path)
    else:
        bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True)
    bpy.context.scene.frame_set(request.get("frame", 1))
    objects = {}
    for item in bpy.context.scene.objects:
        item.select_set(still := item.type == "MESH" and item.find_armature() is None)
        if still:
            points = np.array([item.matrix_world @ vertex.co for vertex in item.data.vertices])
            bounds = [points.min(axis=0).tolist(), points.max(axis=0).tolist()]
            objects[item.name] = {"bounds": bounds, "materials": [slot.name for slot in item.material_slots]}
    return {"objects": objects, "images": [image.size[:] for image in bpy.data.images]}


request = json.loads(sys.argv[1])
answer, back = list(map(imported, request["files"])), request["back"]
for image in bpy.data.images:
    image.filepath_raw = f"{back}.png"
    image.save()
    image.unpack(method="REMOVE")
bpy.ops.export_scene.gltf(filepath=f"{back}.glb", use_selection=True)
bpy.ops.export_scene.fbx(filepath=f"{back}.fbx", use_selection=True, path_mode="COPY", embed_textures=True)
bpy.ops.wm.obj_export(filepath=f"{back}.obj", export_selected_objects=True)
Path(sys.argv[2]).write_text(json.dumps(answer))
os._exit(0)  # bpy can hang or crash while it shuts down
