"""Reports where points fall in the pictures of cameras: those of imported files, or ones made here and exported."""

import json
import os
import sys
from pathlib import Path

import bpy
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector


def start(fps):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = fps
    return bpy.context.scene


def seen(scene, aspects, frames, points):
    """By camera: (frames, points, 2), from the picture's top left corner, in shares of its width and height."""
    found = {}
    for name, aspect in aspects.items():
        scene.render.resolution_x, scene.render.resolution_y = round(3600 * aspect), 3600
        found[name] = []
        for frame in frames:
            scene.frame_set(frame)
            places = (world_to_camera_view(scene, scene.objects[name], Vector(point)) for point in points)
            found[name].append([(place.x, 1 - place.y) for place in places])
    return found


def imported(path, fps, **asked):
    scene = start(fps)
    if path.endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    else:
        bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True)
    return seen(scene, **asked)


def exported(path, fps, **asked):
    """A zoom on a crane that turns, and a camera with another sensor that stands still."""
    scene = start(fps)
    scene.frame_start, scene.frame_end = 0, 48
    scene.render.resolution_x, scene.render.resolution_y = round(3600 * asked["aspects"]["Zoom"]), 3600
    crane = bpy.data.objects.new("Crane", None)
    zoom, still = (bpy.data.objects.new(name, bpy.data.cameras.new(name)) for name in ("Zoom", "Still"))
    for item in (crane, zoom, still):
        scene.collection.objects.link(item)
    zoom.parent, zoom.location, zoom.rotation_euler = crane, (0.5, -8, 2), (1.4, 0.1, 0.05)
    still.location, still.rotation_euler, still.data.lens, still.data.sensor_width = (7, -7, 3), (1.3, 0, 0.8), 18, 24.9
    for frame, turn, height, lens in ((0, 0.0, 2.0, 28), (48, 0.9, 3.0, 60)):
        crane.rotation_euler.z, zoom.location.z, zoom.data.lens = turn, height, lens
        crane.keyframe_insert("rotation_euler", frame=frame)
        zoom.keyframe_insert("location", frame=frame)
        zoom.data.keyframe_insert("lens", frame=frame)
    if path.endswith(".fbx"):
        bpy.ops.export_scene.fbx(
            filepath=path, bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False, bake_anim_simplify_factor=0
        )
    else:
        bpy.ops.export_scene.gltf(
            filepath=path, export_cameras=True, export_pointer_animation=True, export_animation_mode="SCENE"
        )
    return seen(scene, **asked)


request = json.loads(sys.argv[1])
work = {"import": imported, "export": exported}[request.pop("work")]
Path(sys.argv[2]).write_text(json.dumps({path: work(path, **request["asked"]) for path in request["paths"]}))
os._exit(0)  # bpy can hang or crash while it shuts down
