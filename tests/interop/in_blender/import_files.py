"""Imports each file with Blender's own importer, and reports where its joints and vertices are on the given frames."""

import json
import os
import sys
from pathlib import Path

import bpy


def imported(path, fps, frames, unit):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = fps
    if path.endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    elif path.endswith(".glb"):
        bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True)
    else:
        bpy.ops.import_anim.bvh(filepath=path, global_scale=unit, frame_start=1)
        frames = [frame + 1 for frame in frames]
    armature = next(item for item in scene.objects if item.type == "ARMATURE")
    meshes = [item for item in scene.objects if item.type == "MESH" and (item.modifiers or item.parent)]
    poses = []
    for frame in frames:
        scene.frame_set(frame)
        graph = bpy.context.evaluated_depsgraph_get()
        joints = {bone.name: (armature.matrix_world @ bone.head)[:] for bone in armature.pose.bones}
        shown = [item.evaluated_get(graph) for item in meshes]
        vertices = [(item.matrix_world @ vertex.co)[:] for item in shown for vertex in item.data.vertices]
        poses.append({"joints": joints, "vertices": vertices})
    return poses


Path(sys.argv[2]).write_text(json.dumps({name: imported(**job) for name, job in json.loads(sys.argv[1]).items()}))
os._exit(0)  # bpy can hang or crash while it shuts down
