"""The armature's meshes, and a curve object's points."""

from typing import Any

import bpy
import numpy as np

from .exchange import Refusal

SLOTS = 4
PLAIN_GREY = (0.5, 0.5, 0.5)


def describe_meshes(context: Any, armature: Any, space: Any) -> list[dict[str, Any]]:
    """The visible meshes that the armature moves, at rest and with their modifiers applied."""
    position, armature.data.pose_position = armature.data.pose_position, "REST"
    try:
        graph = context.evaluated_depsgraph_get()
        found = []
        for item in context.visible_objects:
            deformed = item.type == "MESH" and any(
                m.type == "ARMATURE" and m.object == armature for m in item.modifiers
            )
            attached = item.type == "MESH" and item.parent == armature and item.parent_type == "BONE"
            if deformed or attached:
                found.append(_describe_mesh(item.evaluated_get(graph), armature, space, deformed))
        return [mesh for mesh in found if mesh["triangles"]]
    finally:
        armature.data.pose_position = position


def _column(collection: Any, name: str, width: int, kind: Any) -> Any:
    values = np.empty(len(collection) * width, kind)
    collection.foreach_get(name, values)
    return values.reshape(-1, width)


def _describe_mesh(item: Any, armature: Any, space: Any, deformed: bool) -> dict[str, Any]:
    mesh = item.to_mesh()
    try:
        matrix = np.array(space @ item.matrix_world)
        mesh.calc_loop_triangles()
        triangles = _column(mesh.loop_triangles, "vertices", 3, np.int32)
        materials = np.zeros(len(mesh.vertices), int)
        materials[triangles] = _column(mesh.loop_triangles, "material_index", 1, np.int32)
        if deformed:
            groups = [group.name for group in item.vertex_groups]
            deforming = {bone.name for bone in armature.data.bones if bone.use_deform}
            usable = {index for index, name in enumerate(groups) if name in deforming}
            pairs = [[(g.weight, g.group) for g in vertex.groups if g.group in usable] for vertex in mesh.vertices]
        else:
            groups, pairs = [item.parent_bone], [[(1.0, 0)]] * len(mesh.vertices)
        heaviest = np.array([(sorted(own, reverse=True) + [(0.0, 0)] * SLOTS)[:SLOTS] for own in pairs])
        heaviest = heaviest.reshape(-1, SLOTS, 2)
        points = _column(mesh.vertices, "co", 3, np.float32) @ matrix[:3, :3].T + matrix[:3, 3]
        colours = [slot.material.diffuse_color[:3] if slot.material else PLAIN_GREY for slot in item.material_slots]
        return {
            "vertices": points.round(6).tolist(),
            "triangles": (triangles[:, ::-1] if np.linalg.det(matrix) < 0 else triangles).tolist(),
            "bones": groups,
            "groups": heaviest[..., 1].astype(int).tolist(),
            "weights": heaviest[..., 0].round(5).tolist(),
            "colours": colours or [PLAIN_GREY],
            "materials": materials.tolist(),
        }
    finally:
        item.to_mesh_clear()


def describe_spline(curve: Any, space: Any) -> dict[str, Any]:
    """Points along the first spline, without its bevel or fill."""
    data = curve.data.copy()
    bare = bpy.data.objects.new("Gait Studio path", data)
    try:
        data.dimensions, data.bevel_mode, data.bevel_object = "3D", "ROUND", None
        data.bevel_depth = data.extrude = data.offset = 0.0
        for spline in list(data.splines)[1:]:
            data.splines.remove(spline)
        mesh = bare.to_mesh() if len(data.splines) else None
        points = [(space @ curve.matrix_world @ vertex.co)[:] for vertex in mesh.vertices] if mesh else []
        if len(points) < 2:
            raise Refusal(f"The curve {curve.name} has fewer than two points. Draw the path, or choose another.")
        return {"name": curve.name, "points": points, "closed": data.splines[0].use_cyclic_u}
    finally:
        bpy.data.objects.remove(bare)
        bpy.data.curves.remove(data)
