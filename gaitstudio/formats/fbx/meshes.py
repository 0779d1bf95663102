"""The file's meshes as one skin."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from gaitstudio.formats.fbx.materials import read_material
from gaitstudio.formats.fbx.nodes import FbxNodes, invertible, matrix_of
from gaitstudio.formats.images import to_linear, to_srgb
from gaitstudio.formats.names import distinct_names
from gaitstudio.formats.weights import joined_bindings
from gaitstudio.limits import MAX_MAGNITUDE
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Floats, Ints, owners_and_ranks, unit
from gaitstudio.model.skin import Image, Material, Morph, Part, Skin

MAX_WEIGHTS = 32  # for one vertex


def mesh_names(meshes: list[dict[str, Any]], nodes: FbxNodes) -> list[str]:
    stated = [nodes.records[mesh["node"]]["name"] for mesh in meshes]
    return distinct_names(stated, (f"Mesh_{number}" for number in range(len(meshes))))


def morph_names(mesh: dict[str, Any]) -> list[str]:
    stated = [morph["name"] for morph in mesh["morphs"]]
    return distinct_names(stated, (f"Morph_{number}" for number in range(len(stated))))


def read_skin(
    meshes: list[dict[str, Any]],
    images: Mapping[str, Image],
    nodes: FbxNodes,
    joint_of: Mapping[int, int],
    sizes: Floats,
    to_world: Floats,
) -> tuple[Skin | None, list[str]]:
    """The skin, and the names of the meshes that no joint moves."""
    columns, faces, bindings, parts, morphs = [], [], [], list[Part](), list[Morph]()
    materials: list[Material] = []
    slot_joints: list[int] = []
    inverse_bind: list[Floats] = []
    loose, vertex_count = [], 0
    for mesh, name in zip(meshes, mesh_names(meshes, nodes), strict=True):
        placed = invertible(matrix_of(mesh["to_world"]))
        clusters = [cluster for cluster in mesh["clusters"] if cluster["node"] in joint_of]
        carrier = mesh["node"]
        while carrier >= 0 and carrier not in joint_of:
            carrier = nodes.parents[carrier]
        if carrier < 0 and not clusters:
            loose.append(name)
            continue
        binds = [(cluster["node"], matrix_of(cluster["to_bone"])) for cluster in clusters]
        # One more slot takes the vertices that have no weights.
        rigid = (carrier, np.linalg.solve(invertible(nodes.default_world[carrier]), placed))
        binds.append(rigid if carrier >= 0 else binds[0])
        placed = to_world @ placed
        points, unplace = np.frombuffer(mesh["vertices"]).reshape(-1, 3), np.linalg.inv(placed)
        own = [read_material(record, list(images)) for record in mesh["materials"]]
        split, (slots, weights) = _split_corners(mesh, own), _influences(clusters, len(points))
        used = split.originals
        columns.append(
            (transform.apply(placed, points[used]), unit(split.normals @ unplace[:3, :3]), split.colours, split.uvs)
        )
        bindings.append((slots[used] + len(slot_joints), weights[used]))
        for index in np.unique(split.materials).tolist():
            materials += [own[index]] * (own[index] not in materials)
            triangles = split.triangles[split.materials == index] + vertex_count
            faces.append(triangles[:, ::-1] if np.linalg.det(placed) < 0 else triangles)
            parts.append(Part(name, materials.index(own[index]), len(triangles), mesh["paint"] is not None))
        for record, morph in zip(mesh["morphs"], morph_names(mesh), strict=True):
            offsets = _morph_offsets(record, len(points))[used] @ placed[:3, :3].T
            rows, weight = np.flatnonzero(offsets.any(axis=1)), float(np.nan_to_num(record["weight"]).clip(-100, 100))
            morphs.append(
                Morph(name, morph, (rows + vertex_count).astype(np.int32), offsets[rows].astype(np.float32), weight)
            )
        vertex_count += len(used)
        for node, to_bone in binds:
            slot_joints.append(joint_of[node])
            inverse_bind.append(np.diag([*[sizes[joint_of[node]]] * 3, 1.0]) @ to_bone @ unplace)
    if not parts:
        return None, loose
    vertices, normals, colours, uvs = (np.concatenate(each).astype(np.float32) for each in zip(*columns, strict=True))
    slots, weights = joined_bindings(bindings)
    skin = Skin(
        vertices,
        normals,
        colours,
        np.concatenate(faces).astype(np.int32),
        slots.astype(np.int32),
        weights.astype(np.float32),
        np.array(slot_joints),
        np.array(inverse_bind),
        uvs,
        tuple(parts),
        tuple(materials),
        tuple(images.values()),
        tuple(morphs),
    )
    return skin, loose


def _morph_offsets(record: dict[str, Any], count: int) -> Floats:
    offsets, rows = np.zeros((count, 3)), _integers(record["vertices"])
    offsets[rows[rows < count]] = np.frombuffer(record["offsets"]).reshape(-1, 3)[rows < count]
    return np.nan_to_num(offsets).clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)


def _integers(packed: bytes) -> Ints:
    return np.frombuffer(packed, np.int64)


def _influences(clusters: list[dict[str, Any]], count: int) -> tuple[Ints, Floats]:
    """Each vertex's clusters, the heaviest first. One that has none gets the slot after the last cluster."""
    slots, weights = np.full((count, MAX_WEIGHTS), len(clusters)), np.zeros((count, MAX_WEIGHTS))
    if clusters:
        vertex = np.concatenate([_integers(cluster["vertices"]) for cluster in clusters])
        weight = np.concatenate([np.frombuffer(cluster["weights"]) for cluster in clusters])
        slot = np.repeat(np.arange(len(clusters)), [len(cluster["weights"]) // 8 for cluster in clusters])
        sound = np.flatnonzero((vertex < count) & (weight > 0) & np.isfinite(weight))
        order = sound[np.lexsort((-weight[sound], vertex[sound]))]
        rank = np.arange(len(order)) - np.searchsorted(vertex[order], vertex[order])
        order, rank = order[rank < MAX_WEIGHTS], rank[rank < MAX_WEIGHTS]
        slots[vertex[order], rank], weights[vertex[order], rank] = slot[order], weight[order]
    weights[weights[:, 0] == 0, 0] = 1.0
    return np.where(weights > 0, slots, slots[:, :1]), weights / weights.sum(axis=1, keepdims=True)


class _Split(NamedTuple):
    originals: Ints  # for each vertex, the file's
    normals: Floats
    colours: Floats
    uvs: Floats
    triangles: Ints
    materials: Ints  # for each triangle


def _split_corners(mesh: dict[str, Any], own: list[Material]) -> _Split:
    """Vertices are split where the normals, the materials, the colours or the UVs of their corners differ."""
    first, size = _integers(mesh["faces"]).reshape(-1, 2).T
    face, step = owners_and_ranks(np.maximum(size - 2, 0))
    corners = (first[face, None] + np.stack([step * 0, step + 1, step + 2], axis=1)).ravel()
    stated = _integers(mesh["face_materials"])
    materials = (stated[face] if len(stated) else face * 0).clip(0, len(own) - 1)

    def by_corner(packed: tuple[bytes, bytes] | None, default: list[float]) -> Floats:
        if packed is None:
            return np.tile(default, (len(corners), 1))
        values = np.frombuffer(packed[0]).reshape(-1, len(default))
        return np.nan_to_num(values.take(_integers(packed[1])[corners], axis=0, mode="clip")).clip(-1e6, 1e6)

    normals = unit(by_corner((mesh["normals"], mesh["corner_normals"]), [0.0] * 3))
    uvs = by_corner(mesh["uvs"], [0.0, 1.0]) * [1, -1] + [0, 1]
    material, vertex = np.repeat(materials, 3), _integers(mesh["corners"])[corners]
    plain = np.array([each.colour[:3] for each in own])[material]
    colours = to_srgb(plain * to_linear(by_corner(mesh["paint"], [1.0] * 4)[:, :3].clip(0, 1)))
    keys = np.column_stack([vertex, material, np.round(np.hstack([normals * 63, uvs * 2**16, colours * 255]))])
    rows = np.ascontiguousarray(keys, np.int64).view(f"V{8 * keys.shape[1]}").ravel()
    _, kept, triangles = np.unique(rows, return_index=True, return_inverse=True)
    order = np.argsort(vertex[kept], kind="stable")
    kept, triangles = kept[order], np.argsort(order)[triangles]
    return _Split(vertex[kept], normals[kept], colours[kept], uvs[kept], triangles.reshape(-1, 3), materials)
