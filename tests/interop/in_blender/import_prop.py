"""Imports each file, and reports the middle of one object's mesh on some frames."""

import json
import os
import sys
from pathlib import Path

import bpy
import numpy as np


def middles(path, name, frames):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = 30
    if path.endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    else:
        bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True)
    item = bpy.data.objects[name]
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        yield np.mean([item.matrix_world @ vertex.co for vertex in item.data.vertices], axis=0).tolist()


request = json.loads(sys.argv[1])
answer = [list(middles(path, request["name"], request["frames"])) for path in request["files"]]
Path(sys.argv[2]).write_text(json.dumps(answer))
os._exit(0)  # bpy can hang or crash while it shuts down
