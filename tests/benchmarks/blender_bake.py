"""Times Blender's own bake of a rig with IK legs. Run by Blender's Python, this file is that bake."""

import json
import math
import subprocess
import sys
import time


def blender_bake_seconds(rig, frames, copying=False):
    """With `copying` the bones follow a second armature by constraints, as in retargeting."""
    from gaitstudio.model.motion import rest_matrices
    from tests.benchmarks.measure import blender_python

    python = blender_python()
    if not python:
        return None
    job = {
        "parents": rig.skeleton.parents.tolist(),
        "heads": rest_matrices(rig.skeleton)[:, :3, 3].tolist(),
        "shins": [leg.chain[-1] for leg in rig.legs],
        "frames": frames,
        "copying": copying,
    }
    done = subprocess.run([python, __file__], input=json.dumps(job), capture_output=True, text=True, check=True)
    return float(next(line for line in done.stdout.splitlines() if line.startswith("seconds")).split()[1])


def _bake(job):
    import bpy

    armature = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    bpy.context.scene.collection.objects.link(armature)
    bpy.context.view_layer.objects.active = armature
    armature.select_set(True)
    bpy.ops.object.mode_set(mode="EDIT")
    bones = []
    for index, (parent, head) in enumerate(zip(job["parents"], job["heads"], strict=True)):
        bones.append(armature.data.edit_bones.new(str(index)))
        bones[-1].head, bones[-1].tail = head, (head[0], head[1] + 0.01, head[2] - 0.2)
        bones[-1].parent = bones[parent] if parent >= 0 else None
    bpy.ops.object.mode_set(mode="POSE")
    for shin in job["shins"]:
        target = bpy.data.objects.new("Foot", None)
        bpy.context.scene.collection.objects.link(target)
        constraint = armature.pose.bones[str(shin)].constraints.new("IK")
        constraint.target, constraint.chain_count = target, 2
    for frame in range(0, job["frames"] + 1, 50):
        for bone in armature.pose.bones:
            bone.rotation_quaternion = (1, 0.2 * math.sin(frame), 0, 0)
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    if job["copying"]:
        source = armature.copy()
        bpy.context.scene.collection.objects.link(source)
        source.select_set(False)
        armature.animation_data_clear()
        for bone in armature.pose.bones:
            constraint = bone.constraints.new("COPY_ROTATION")
            constraint.target, constraint.subtarget = source, bone.name
    start = time.perf_counter()
    bpy.ops.nla.bake(
        frame_start=1, frame_end=job["frames"], only_selected=False, visual_keying=True, bake_types={"POSE"}
    )
    print("seconds", time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    _bake(json.load(sys.stdin))
