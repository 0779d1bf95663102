"""Imports each file of several actors, and reports their joints, skin and textures on one frame."""

import json
import os
import sys
from pathlib import Path

import bpy


def imported(path, fps, frame):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = fps
    if path.endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    else:
        bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True)
    scene.frame_set(frame)
    graph, joints, skins = bpy.context.evaluated_depsgraph_get(), {}, {}
    for item in scene.objects:
        if item.type == "ARMATURE":
            joints |= {bone.name: (item.matrix_world @ bone.head)[:] for bone in item.pose.bones}
        elif item.type == "MESH":
            shown = item.evaluated_get(graph)
            points = [(shown.matrix_world @ vertex.co)[:] for vertex in shown.data.vertices]
            skins.setdefault(item.find_armature().data.bones[0].name.partition(":")[0], []).extend(points)
    bounds = {name: [[pick(axis) for axis in zip(*points)] for pick in (min, max)] for name, points in skins.items()}  # noqa: B905
    return {"joints": joints, "bounds": bounds, "images": [image.size[:] for image in bpy.data.images]}


Path(sys.argv[2]).write_text(json.dumps({name: imported(**job) for name, job in json.loads(sys.argv[1]).items()}))
os._exit(0)  # bpy can hang or crash while it shuts down
