"""Builds a biped on IK controls, with a hand-keyed cycle and a path, the way an animator would."""

from math import cos, pi, sin

import bpy
from mathutils import Euler, Quaternion, Vector

CYCLE_FRAMES = 24
# Frame, metres behind the hips, height and type. The foot lands ahead, and is dragged back while it is down.
FOOT_KEYS = [
    (1, -0.25, 0.0, "EXTREME"),
    (7, 0.0, 0.0, "JITTER"),
    (13, 0.25, 0.0, "JITTER"),
    (19, 0.0, 0.12, "KEYFRAME"),
]
PATH_START, PATH_RADIUS, PATH_FRAMES = (2.0, -1.5), 3.0, 96


def build_armature(modes, world_aligned=()):
    """Faces -Y. The right foot's control hangs from the root only through a Child Of constraint."""
    armature = bpy.data.objects.new("Hero", bpy.data.armatures.new("Hero"))
    bpy.context.scene.collection.objects.link(armature)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")

    def bone(name, head, tail, parent=None, deform=True):
        made = armature.data.edit_bones.new(name)
        made.head, made.tail, made.use_deform = head, tail, deform
        made.parent = armature.data.edit_bones.get(parent or "")
        made.use_local_location = name not in world_aligned

    bone("root", (0, 0, 0), (0, 0.4, 0), deform=False)
    bone("torso", (0, 0, 0.95), (0, 0, 1.2), "root", deform=False)
    bone("hips", (0, 0, 0.95), (0, 0, 1.1), "torso")
    bone("spine", (0, 0, 1.1), (0, 0, 1.45), "hips")
    bone("head", (0, 0, 1.45), (0, 0, 1.7), "spine")
    for side, x in (("L", 0.1), ("R", -0.1)):
        bone(f"thigh.{side}", (x, 0, 0.92), (x, -0.04, 0.5), "hips")
        bone(f"shin.{side}", (x, -0.04, 0.5), (x, 0, 0.08), f"thigh.{side}")
        bone(f"foot.{side}", (x, 0, 0.08), (x, -0.14, 0.02), f"shin.{side}")
        bone(f"toe.{side}", (x, -0.14, 0.02), (x, -0.22, 0.02), f"foot.{side}")
        bone(f"foot_ik.{side}", (x, 0, 0), (x, -0.2, 0), "root" if side == "L" else None, deform=False)
        bone(f"ankle.{side}", (x, 0, 0.08), (x, -0.14, 0.02), f"foot_ik.{side}", deform=False)
        bone(f"knee.{side}", (x, -0.8, 0.5), (x, -0.9, 0.5), "root", deform=False)
    bpy.ops.object.mode_set(mode="OBJECT")

    bones = armature.pose.bones
    for name, mode in modes.items():
        bones[name].rotation_mode = mode
    for side in "LR":
        ik = bones[f"shin.{side}"].constraints.new("IK")
        ik.target, ik.subtarget, ik.chain_count = armature, f"ankle.{side}", 2
        ik.pole_target, ik.pole_subtarget, ik.pole_angle = armature, f"knee.{side}", -pi / 2
        turn = bones[f"foot.{side}"].constraints.new("COPY_ROTATION")
        turn.target, turn.subtarget = armature, f"ankle.{side}"
    return armature


def hang_right_foot(armature):
    bpy.context.view_layer.update()
    child_of = armature.pose.bones["foot_ik.R"].constraints.new("CHILD_OF")
    child_of.target, child_of.subtarget = armature, "root"
    bpy.context.view_layer.update()


def add_body(armature):
    """A box along each deforming bone."""
    bones = [bone for bone in armature.data.bones if bone.use_deform]
    sides = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    corners = [(x, y, z) for x in (-0.04, 0.04) for y in (0, 1) for z in (-0.02, 0.02)]
    points = [bone.matrix_local @ Vector((x, y * bone.length, z)) for bone in bones for x, y, z in corners]
    mesh = bpy.data.meshes.new("Body")
    mesh.from_pydata(points, [], [[8 * box + corner for corner in side] for box in range(len(bones)) for side in sides])
    body = bpy.data.objects.new("Body", mesh)
    bpy.context.scene.collection.objects.link(body)
    body.parent = armature
    body.modifiers.new("Armature", "ARMATURE").object = armature
    for box, bone in enumerate(bones):
        body.vertex_groups.new(name=bone.name).add(range(8 * box, 8 * box + 8), 1.0, "REPLACE")


def key(bone, frame, kind="KEYFRAME", shift=None, turn=None):
    """`shift` is in the armature's axes, and `turn` is Euler XYZ in the bone's own."""
    if shift is not None:
        local = bone.bone.matrix_local.to_3x3().inverted() @ Vector(shift)
        bone.location = local if bone.bone.use_local_location else shift
        bone.keyframe_insert("location", frame=frame, keytype=kind)
    if turn is not None:
        rotation = Euler(turn).to_quaternion()
        if bone.rotation_mode == "QUATERNION":
            name, value = "rotation_quaternion", rotation
        elif bone.rotation_mode == "AXIS_ANGLE":
            name, value = "rotation_axis_angle", (rotation.angle, *rotation.axis)
        else:
            name, value = "rotation_euler", rotation.to_euler(bone.rotation_mode)
        setattr(bone, name, value)
        bone.keyframe_insert(name, frame=frame, keytype=kind)


def finish_action(armature, name):
    action = armature.animation_data.action
    action.name, action.use_fake_user = name, True
    armature.animation_data.action = None
    return action


def key_cycle(armature):
    bones = armature.pose.bones
    for side, delay in (("L", 0), ("R", 2)):
        for step in range(len(FOOT_KEYS) + 1):
            _, back, height, kind = FOOT_KEYS[(step + delay) % len(FOOT_KEYS)]
            key(bones[f"foot_ik.{side}"], 1 + 6 * step, kind, (0, back, height), (-2 * height, 0, 0.1))
    bones["spine"]["breath"] = 0.0
    for step in range(5):
        sway = 0.08 * cos(pi * step / 2)
        key(bones["torso"], 1 + 6 * step, shift=(0, 0, -0.08 + 0.02 * (step % 2)), turn=(0.03, sway, 0))
        key(bones["spine"], 1 + 6 * step, "BREAKDOWN" if step % 2 else "KEYFRAME", turn=(0, -sway, 0))
        bones["spine"]["breath"] = float(step % 2)
        bones["spine"].keyframe_insert('["breath"]', frame=1 + 6 * step)
    return finish_action(armature, "Walk")


def key_path(armature):
    """An arc that starts away from the origin, at the cycle's own speed of a metre for each repeat."""
    root = armature.pose.bones["root"]
    for frame in range(1, PATH_FRAMES + 2):
        angle = (frame - 1) / CYCLE_FRAMES / PATH_RADIUS
        place = (PATH_START[0] + PATH_RADIUS * (1 - cos(angle)), PATH_START[1] - PATH_RADIUS * sin(angle), 0)
        key(root, frame, shift=place, turn=(0, 0, angle))
    action = finish_action(armature, "Stroll")
    root.location, root.rotation_quaternion = (0.3, 0.2, 0), Quaternion((0, 0, 1), 0.5)  # as scrubbing leaves it
    return action


def add_curve():
    data = bpy.data.curves.new("Lane", "CURVE")
    data.bevel_depth = 0.05
    spline = data.splines.new("BEZIER")
    spline.bezier_points.add(2)
    for point, place in zip(spline.bezier_points, [(0, 0, 0), (2, -1, 0), (4, 0.5, 0)], strict=True):
        point.co, point.handle_left_type, point.handle_right_type = place, "AUTO", "AUTO"
    curve = bpy.data.objects.new("Lane", data)
    bpy.context.scene.collection.objects.link(curve)
    return curve
