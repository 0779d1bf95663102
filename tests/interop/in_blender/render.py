"""Imports each file, renders it from the front on one frame, and answers with its pixels."""

import json
import math
import sys
import tempfile
from pathlib import Path

import bpy

request, pictures = json.loads(sys.argv[1]), []
for file in request["files"]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = 30
    if file.endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=file, anim_offset=0)
    else:
        bpy.ops.import_scene.gltf(filepath=file)
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.location, scene.camera.rotation_euler = (0, -5, 1.2), (math.pi / 2, 0, 0)
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 2.4
    scene.collection.objects.link(scene.camera)
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (1, 1, 1, 1)
    if request.get("sun"):  # an even sky shows neither roughness nor bumps
        scene.world.node_tree.nodes["Background"].inputs[1].default_value = 0.3
        sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
        sun.data.energy, sun.rotation_euler = 2, (1.2, 0, 0.35)
        scene.collection.objects.link(sun)
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 16, False
    scene.view_settings.view_transform = "Standard"
    scene.render.resolution_x = scene.render.resolution_y = request["side"]
    scene.frame_set(request["frame"])
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder, "picture.png"))
        bpy.ops.render.render(write_still=True)
        pictures.append(list(bpy.data.images.load(scene.render.filepath).pixels))
Path(sys.argv[2]).write_text(json.dumps(pictures))
