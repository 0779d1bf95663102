"""The process in which ufbx runs: `child.py SOURCE RECORDS FPS CLIP`. It writes a stream of plain records.

ufbx's Python wrapper hands out references that it does not own, so every wrapper passes through `keep`, nothing is
ever freed, and the process ends without clean-up. Only the standard library is imported, so that it starts at once.
"""

import gc
import marshal
import os
import sys
from array import array
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NoReturn

Record = tuple[str, dict[str, Any]]

MAX_FRAMES, MAX_JOINT_FRAMES = 2_000_000, 100_000_000  # as in `limits`; the parent words the refusal
FRAME_SLACK = 1e-3
PLAIN = {"name": "Plain", "colour": (0.5, 0.5, 0.5), "maps": {}, "cut_out": False, "clamped": False}
BOOKKEEPING = {"lockInfluenceWeights", "filmboxTypeID", "MaxHandle", "IsNull"}  # exporters add these to every joint

_kept: list[Any] = []


def keep(wrapper: Any) -> Any:
    _kept.append(wrapper)
    return wrapper


def items(wrappers: Any) -> list[Any]:
    return [keep(wrappers[index]) for index in range(len(keep(wrappers)))]


def main(arguments: list[str]) -> NoReturn:
    gc.disable()
    source, target, fps, clip = arguments
    with open(target, "wb") as out:
        try:
            for record in _records(source, float(fps), clip):
                marshal.dump(record, out)
                out.flush()  # the parent takes growth as a sign of life
            marshal.dump(("end", {}), out)
        except Exception as error:
            marshal.dump(("error", {"text": str(keep(error))}), out)
            out.flush()
            os._exit(0)
    os._exit(0)


def _records(source: str, fps: float, clip: str) -> Iterator[Record]:
    import ufbx

    options: Any = {"generate_missing_normals": True, "file_format": ufbx.FileFormat.FBX}
    with open(source, "rb") as file:
        scene = keep(ufbx.load_memory(keep(file.read()), **options))
    settings = keep(scene.settings)
    nodes = items(scene.nodes)
    yield (
        "scene",
        {
            "axes": [int(axis) for axis in keep(settings.axes)],
            "unit": settings.unit_meters,
            "fps": settings.frames_per_second,
            "nodes": [_node(ufbx, node) for node in nodes],
            "poses": _bind_poses(scene),
            "unused": {
                "constraints": len(keep(scene.constraints)),
                "NURBS surfaces": len(keep(scene.nurbs_surfaces)),
                "geometry caches": len(keep(scene.cache_deformers)),
            },
        },
    )
    for texture in items(scene.textures):
        if name := _texture_name(texture):
            yield "image", {"name": name, "content": bytes(keep(texture.content))}
    for node in nodes:
        if (mesh := keep(node.mesh)) is not None and mesh.num_triangles:
            yield "mesh", _mesh(node, mesh)
    stacks = items(scene.anim_stacks)
    only = _only_stack([stack.name for stack in stacks], clip)
    fps = fps or _tidy_rate(settings.frames_per_second)
    for index, stack in enumerate(stacks):
        yield from _take(ufbx, scene, nodes, stack, fps, wanted=only in (None, index))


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


def _numbers(rows: Iterable[Iterable[float]]) -> list[float]:
    return list(chain.from_iterable(rows))


def _packed(rows: Iterable[Iterable[float]]) -> bytes:
    return array("d", chain.from_iterable(rows)).tobytes()


def _integers(values: Any) -> bytes:
    return array("q", keep(values)).tobytes()


def _node(ufbx: Any, node: Any) -> dict[str, Any]:
    parent, props = keep(node.parent), keep(node.props)
    kind = ufbx.ElementType(int(keep(node.attrib_type))).name
    pre_rotation = keep(ufbx.find_prop(props, "PreRotation"))
    return {
        "name": node.name,
        "parent": -1 if parent is None else parent.typed_id,
        "kind": "EMPTY" if kind == "UNKNOWN" else kind,
        "inherit": int(keep(node.inherit_mode)),
        "local": _numbers(keep(node.local_transform)),
        "order": int(keep(node.rotation_order)),
        "pre_rotation": [0.0] * 3 if pre_rotation is None else list(keep(pre_rotation.value_vec4))[:3],
    }


def _bind_poses(scene: Any) -> dict[int, list[float]]:
    """World matrices by node. A skin's own record of the bind wins over a stored pose."""
    found = {}
    for pose in items(scene.poses):
        if pose.is_bind_pose:
            for bone in items(pose.bone_poses):
                found[keep(bone.bone_node).typed_id] = _numbers(keep(bone.bone_to_world))
    for cluster in items(scene.skin_clusters):
        if (bone := keep(cluster.bone_node)) is not None:
            found[bone.typed_id] = _numbers(keep(cluster.bind_to_world))
    return found


def _mesh(node: Any, mesh: Any) -> dict[str, Any]:
    normals, uvs, paint = keep(mesh.vertex_normal), keep(mesh.vertex_uv), keep(mesh.vertex_color)
    clusters = [
        {
            "node": keep(cluster.bone_node).typed_id,
            "to_bone": _numbers(keep(cluster.geometry_to_bone)),
            "vertices": _integers(cluster.vertices),
            "weights": array("d", keep(cluster.weights)).tobytes(),
        }
        for skin in items(mesh.skin_deformers)[:1]
        for cluster in items(skin.clusters)
        if keep(cluster.bone_node) is not None
    ]
    return {
        "node": node.typed_id,
        "to_world": _numbers(keep(node.geometry_to_world)),
        "vertices": _packed(keep(mesh.vertices)),
        "corners": _integers(mesh.vertex_indices),
        "faces": _integers(chain.from_iterable(keep(mesh.faces))),
        "normals": _packed(keep(normals.values)),
        "corner_normals": _integers(normals.indices),
        "face_materials": _integers(mesh.face_material),
        "uvs": (_packed(keep(uvs.values)), _integers(uvs.indices)) if uvs.exists else None,
        "paint": (_packed(keep(paint.values)), _integers(paint.indices)) if paint.exists else None,
        "materials": [_material(material) for material in items(node.materials)] or [PLAIN],
        "clusters": clusters,
        "morphs": [
            {
                "id": channel.typed_id,
                "name": channel.name.rpartition(".")[2] or channel.name,  # Maya puts the deformer's name first
                "weight": channel.weight,
                "vertices": _integers(shape.offset_vertices),
                "offsets": _packed(keep(shape.position_offsets)),
            }
            for deformer in items(mesh.blend_deformers)
            for channel in items(deformer.channels)
            if (shape := keep(channel.target_shape)) is not None
        ],
    }


def _texture_name(texture: Any) -> str:
    return str(texture.relative_filename or texture.absolute_filename or texture.filename)


def _material(material: Any) -> dict[str, Any]:
    maps = keep(material.pbr)
    base, own = keep(maps.base_color), keep(material.fbx)

    def texture_of(*slots: Any) -> Any:
        layered = (texture for slot in slots if (texture := keep(keep(slot).texture)) is not None)
        return next((file for texture in layered for file in items(texture.file_textures) if _texture_name(file)), None)

    textures = {
        "colour": texture_of(base, own.diffuse_color),
        "normal": texture_of(maps.normal_map, own.normal_map),
        "emission": texture_of(maps.emission_color, own.emission_color),
    }
    return {
        "name": material.name,
        "colour": tuple(keep(base.value_vec4))[:3] if base.has_value else PLAIN["colour"],
        "maps": {role: _texture_name(texture) for role, texture in textures.items() if texture is not None},
        "cut_out": texture_of(own.transparency_color, own.transparency_factor, maps.opacity) is not None,
        "clamped": textures["colour"] is not None and bool(int(keep(textures["colour"].wrap_u))),
    }


def _take(ufbx: Any, scene: Any, nodes: list[Any], stack: Any, fps: float, wanted: bool) -> Iterator[Record]:
    anim = keep(stack.anim)
    baked = keep(ufbx.bake_anim(scene, anim, no_resample_rotation=True, maximum_sample_rate=fps, resample_rate=1.0))
    begin, end = stack.time_begin, stack.time_end
    if end <= begin:
        begin, end = baked.key_time_min, max(baked.key_time_max, baked.key_time_min)
    moved = [entry.typed_id for entry in items(baked.nodes)]
    if abs(begin * fps - round(begin * fps)) < FRAME_SLACK:
        begin = round(begin * fps) / fps
    count = int((end - begin) * fps + FRAME_SLACK) + 1
    yield "take", {"name": stack.name, "begin": begin, "count": count, "fps": fps}
    if count > MAX_FRAMES or count * len(nodes) > MAX_JOINT_FRAMES:
        return
    # The ends and the middle of a take that nobody asked for still show which helper nodes move.
    times = [begin + frame / fps for frame in (range(count) if wanted else (0, count // 2, count - 1))]
    evaluate = ufbx.evaluate_transform
    for index in moved:
        node = nodes[index]
        samples = _packed(chain.from_iterable(evaluate(anim, node, time) for time in times))
        yield "track", {"node": index, "samples": samples, "whole": wanted}
    if wanted:
        yield from _properties(ufbx, stack, times)
        keyed = {keep(each.element).element_id for layer in items(stack.layers) for each in items(layer.anim_props)}
        for channel in items(scene.blend_channels):
            if channel.element_id in keyed:
                weights = array("d", (ufbx.evaluate_blend_weight(anim, channel, time) for time in times))
                yield "weights", {"id": channel.typed_id, "values": weights.tobytes()}


def _properties(ufbx: Any, stack: Any, times: list[float]) -> Iterator[Record]:
    """Animated user properties: their own keys where those are plain and inside the take, else samples."""
    for layer in items(stack.layers)[:1]:
        for animated in items(layer.anim_props):
            element, name = keep(animated.element), animated.prop_name
            if not isinstance(element, ufbx.Node) or name in BOOKKEEPING:
                continue
            prop = keep(ufbx.find_prop(keep(element.props), name))
            curve, *others = (keep(curve) for curve in keep(keep(animated.anim_value).curves))
            if prop is None or not keep(prop.flags) & ufbx.PropFlags.USER_DEFINED:
                continue
            if curve is None or any(other is not None for other in others):
                continue
            keys = [(key.time, key.value, int(key.interpolation)) for key in items(curve.keyframes)]
            linear, slack = int(ufbx.Interpolation.LINEAR), 1e-4
            plain = (int(ufbx.Interpolation.CONSTANT_PREV), linear)
            if not keys:
                continue
            if not all(mode in plain and times[0] - slack <= time <= times[-1] + slack for time, _, mode in keys):
                keys = [(time, ufbx.evaluate_curve(curve, time, 0.0), linear) for time in times]
            rows = _packed((time, value, mode == linear) for time, value, mode in keys)
            yield "property", {"node": element.typed_id, "name": name, "keys": rows}


if __name__ == "__main__":
    main(sys.argv[1:])
