"""All that the parent needs of a file, as plain records."""

from collections.abc import Iterator
from typing import Any

import ufbx

from gaitstudio.formats.fbx.child.cameras import camera_record
from gaitstudio.formats.fbx.child.layers import with_muted_layers_empty
from gaitstudio.formats.fbx.child.surfaces import mesh_record, texture_name
from gaitstudio.formats.fbx.child.takes import stepless_curves, take_records
from gaitstudio.formats.fbx.child.wrappers import Record, items, keep, numbers


def records(content: bytes, fps: float, clip: str) -> Iterator[Record]:
    scene = _load(content)
    if (unmuted := with_muted_layers_empty(scene, content)) is not content:
        scene = _load(unmuted)
    settings, nodes = keep(scene.settings), items(scene.nodes)
    yield (
        "scene",
        {
            "axes": [int(axis) for axis in keep(settings.axes)],
            "unit": settings.unit_meters,
            "from_blender": keep(keep(scene.metadata).exporter) == ufbx.Exporter.BLENDER_BINARY,
            "nodes": [_node(node) for node in nodes],
            "poses": _bind_poses(scene),
            "unused": {
                "constraints": len(keep(scene.constraints)),
                "NURBS surfaces": len(keep(scene.nurbs_surfaces)),
                "geometry caches": len(keep(scene.cache_deformers)),
            },
        },
    )
    for texture in items(scene.textures):
        if name := texture_name(texture):
            yield "image", {"name": name, "content": bytes(keep(texture.content))}
    for node in nodes:
        if (mesh := keep(node.mesh)) is not None and mesh.num_triangles:
            yield "mesh", mesh_record(node, mesh)
    stacks, stepless = items(scene.anim_stacks), stepless_curves(scene)
    only = _only_stack([stack.name for stack in stacks], clip)
    fps = fps or _tidy_rate(settings.frames_per_second)
    for index, stack in enumerate(stacks):
        yield from take_records(scene, stack, fps, stepless, wanted=only in (None, index))


def _load(content: bytes) -> Any:
    options: Any = {"generate_missing_normals": True, "retain_dom": True, "file_format": ufbx.FileFormat.FBX}
    return keep(ufbx.load_memory(keep(content), **options))


def _tidy_rate(fps: float) -> float:
    """29.97 stands for 30000/1001, which matters by the end of a long take."""
    if not 0.001 < fps < 100_000:
        return 30.0
    ntsc = round(fps * 1.001) / 1.001
    return ntsc if abs(fps - ntsc) < 2e-4 * fps else fps


def _only_stack(names: list[str], clip: str) -> int | None:
    if names.count(clip) == 1 and clip:
        return names.index(clip)
    return int(clip) if clip.isdecimal() and len(clip) < 10 and int(clip) < len(names) else None


def _node(node: Any) -> dict[str, Any]:
    parent, props = keep(node.parent), keep(node.props)
    kind = ufbx.ElementType(int(keep(node.attrib_type))).name
    pre_rotation = keep(ufbx.find_prop(props, "PreRotation"))
    return {
        "name": node.name,
        "parent": -1 if parent is None else parent.typed_id,
        "kind": "EMPTY" if kind == "UNKNOWN" else kind,
        "camera": camera_record(node),
        "inherit": int(keep(node.inherit_mode)),
        "local": numbers(keep(node.local_transform)),
        "order": int(keep(node.rotation_order)),
        "pre_rotation": [0.0] * 3 if pre_rotation is None else list(keep(pre_rotation.value_vec4))[:3],
    }


def _bind_poses(scene: Any) -> dict[int, list[float]]:
    """World matrices by node. A skin's own record of the bind wins over a stored pose."""
    found = {}
    for pose in items(scene.poses):
        if pose.is_bind_pose:
            for bone in items(pose.bone_poses):
                found[keep(bone.bone_node).typed_id] = numbers(keep(bone.bone_to_world))
    for cluster in items(scene.skin_clusters):
        if (bone := keep(cluster.bone_node)) is not None:
            found[bone.typed_id] = numbers(keep(cluster.bind_to_world))
    return found
