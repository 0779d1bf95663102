"""Installs the add-on from its zip, sends rigs to Gait Studio's command line, fetches the results and plays them."""

import importlib
import json
import os
import subprocess
import sys
from pathlib import Path

import bpy
import ik_rig

request = json.loads(sys.argv[1])
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.extensions.package_install_files(filepath=request["zip"], repo="user_default", enable_on_install=True)
actions = importlib.import_module("bl_ext.user_default.gait_studio_bridge.actions")
scene = bpy.context.scene


def play(armature, frames):
    places = {bone.name: [] for bone in armature.pose.bones}
    for frame in frames:
        scene.frame_set(frame)
        for bone in armature.pose.bones:
            places[bone.name].append((armature.matrix_world @ bone.head)[:])
    return places


def state(armature):
    return [
        armature.animation_data.action.name,
        scene.frame_current,
        [b.matrix_basis.copy() for b in armature.pose.bones],
    ]


def refusal(operator):
    try:
        operator()
    except RuntimeError as error:
        return str(error)


def trip(name, modes, placed, path, world_aligned=()):
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.actions])
    armature = ik_rig.build_armature(modes, world_aligned)
    armature.location, armature.rotation_euler.z, armature.scale = (
        placed["location"],
        placed["turn"],
        [placed["scale"]] * 3,
    )
    ik_rig.hang_right_foot(armature)
    ik_rig.add_body(armature)
    cycle, settings = ik_rig.key_cycle(armature), armature.gait_studio
    sent = Path(request["folder"], f"{name}.gaitx")
    settings.file, settings.path_kind = str(sent), path
    answer = {"early_fetch": refusal(bpy.ops.gait_studio.fetch)}
    if path == "ACTION":
        settings.path_action = ik_rig.key_path(armature)
        actions.assign(armature, settings.path_action)
        answer["path"] = play(armature, range(1, ik_rig.PATH_FRAMES + 2))["root"]
    else:
        settings.path_curve = ik_rig.add_curve()
        settings.path_curve.location = (1, 2, placed["location"][2])
    actions.assign(armature, cycle)
    scene.frame_set(5)
    before = state(armature)
    bpy.ops.gait_studio.send()
    answer["send_changed_nothing"] = state(armature) == before
    answer["cycle"] = [actions.describe_curve(curve) for curve in actions.assigned_curves(armature)]

    subprocess.run([*request["unpack"], str(sent)], check=True)
    bpy.ops.gait_studio.fetch()
    action = armature.animation_data.action
    first, last = map(round, action.frame_range)
    answer |= {"action": action.name, "first": first, "places": play(armature, range(first, last + 1))}
    answer["curves"] = [actions.describe_curve(curve) for curve in actions.assigned_curves(armature)]
    answer["contacts"] = {"contact_l": [], "contact_r": []}
    for frame in range(first, last + 1):
        scene.frame_set(frame)
        for contact, values in answer["contacts"].items():
            values.append(armature[contact])
    return answer


Path(sys.argv[2]).write_text(json.dumps({name: trip(name, **case) for name, case in request["cases"].items()}))
os._exit(0)  # bpy can hang or crash while it shuts down
