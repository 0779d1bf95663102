"""Records of a scene's meshes, materials and textures."""

from array import array
from itertools import chain
from typing import Any

import ufbx

from gaitstudio.formats.fbx.child.wrappers import integers, items, keep, numbers, packed
from gaitstudio.formats.fbx.phong import PHONG_VALUES, TEXTURE_PLACING

MAX_UV_SETS = 8
PBR_SLOTS = (
    *("base_color", "roughness", "glossiness", "metalness", "emission_color", "emission_factor"),
    *("opacity", "normal_map", "ambient_occlusion"),
)
PHONG_SHADERS = (ufbx.ShaderType.UNKNOWN, ufbx.ShaderType.FBX_LAMBERT, ufbx.ShaderType.FBX_PHONG)


def mesh_record(node: Any, mesh: Any) -> dict[str, Any]:
    paint = keep(mesh.vertex_color)
    clusters = [
        {
            "node": keep(cluster.bone_node).typed_id,
            "to_bone": numbers(keep(cluster.geometry_to_bone)),
            "vertices": integers(cluster.vertices),
            "weights": array("d", keep(cluster.weights)).tobytes(),
        }
        for skin in items(mesh.skin_deformers)[:1]
        for cluster in items(skin.clusters)
        if keep(cluster.bone_node) is not None
    ]
    uv_sets = [(each.name, uvs) for each in items(mesh.uv_sets) if (uvs := keep(each.vertex_uv)).exists]
    return {
        "node": node.typed_id,
        "mesh": mesh.typed_id,
        "visible": bool(node.visible),
        "to_world": numbers(keep(node.geometry_to_world)),
        "vertices": packed(keep(mesh.vertices)),
        "corners": integers(mesh.vertex_indices),
        "faces": integers(chain.from_iterable(keep(mesh.faces))),
        "normals": _by_corner(keep(mesh.vertex_normal)),
        "face_materials": integers(mesh.face_material),
        "uv_sets": [(name, _by_corner(uvs)) for name, uvs in uv_sets[:MAX_UV_SETS]],
        "paint": _by_corner(paint) if paint.exists else None,
        "materials": [_material(material) for material in items(node.materials)],
        "clusters": clusters,
        "morphs": [
            {
                "id": channel.typed_id,
                "name": _shape_name(deformer.name, channel.name, shape.name),
                "weight": channel.weight,
                "vertices": integers(shape.offset_vertices),
                "offsets": packed(keep(shape.position_offsets)),
            }
            for deformer in items(mesh.blend_deformers)
            for channel in items(deformer.channels)
            if (shape := keep(channel.target_shape)) is not None
        ],
    }


def _by_corner(attribute: Any) -> tuple[bytes, bytes]:
    return packed(keep(attribute.values)), integers(attribute.indices)


def _shape_name(deformer: str, channel: str, shape: str) -> str:
    """Maya calls a channel `deformer.shape`. Blender calls it as its shape, whose name may have a full stop too."""
    if channel == shape:
        return channel
    return shape if shape and channel.endswith(f".{shape}") else channel.removeprefix(f"{deformer}.") or channel


def texture_name(texture: Any) -> str:
    return str(texture.relative_filename or texture.absolute_filename or texture.filename)


def _material(material: Any) -> dict[str, Any]:
    props = keep(material.props)
    values = _values(props, PHONG_VALUES)
    if not any(prop.name == "Opacity" for prop in items(props.props)):  # the template's says nothing of this material
        values.pop("Opacity", None)
    uses = {use.material_prop: _texture(keep(use.texture)) for use in items(material.textures)}
    record = {"name": material.name, "values": values, "textures": {prop: use for prop, use in uses.items() if use}}
    if keep(material.shader_type) in PHONG_SHADERS:
        return record
    slots = {name: keep(getattr(keep(material.pbr), name)) for name in PBR_SLOTS}
    uses = {name: _texture(keep(slot.texture)) for name, slot in slots.items() if slot.texture_enabled}
    return record | {
        "pbr_textures": {name: use for name, use in uses.items() if use},
        "pbr_values": {
            name: tuple(keep(slot.value_vec4))[: min(slot.value_components, 3) or 1]
            for name, slot in slots.items()
            if slot.has_value
        },
    }


def _texture(texture: Any) -> dict[str, Any] | None:
    """A texture's record; of a layered or procedural one, that of its first file."""
    files = [] if texture is None else [file for file in items(texture.file_textures) if texture_name(file)]
    if not files:
        return None
    return {
        "image": texture_name(files[0]),
        "uv_set": files[0].uv_set,
        "clamped": (bool(int(keep(files[0].wrap_u))), bool(int(keep(files[0].wrap_v)))),
        "placing": _values(keep(files[0].props), dict.fromkeys(TEXTURE_PLACING, 3)),
    }


def _values(props: Any, widths: dict[str, int]) -> dict[str, tuple[float, ...]]:
    found = {name: prop for name in widths if (prop := keep(ufbx.find_prop(props, name))) is not None}
    return {name: tuple(keep(prop.value_vec4))[: widths[name]] for name, prop in found.items()}
