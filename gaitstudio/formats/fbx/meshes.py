"""The file's meshes as one skin."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gaitstudio.formats.fbx.nodes import FbxNodes, invertible, matrix_of
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Floats, Ints, owners_and_ranks, unit
from gaitstudio.model.skin import Skin

GAMMA = 2.2  # FBX colours are linear
WEIGHTS_PER_VERTEX = 4


def read_skin(
    meshes: list[dict[str, Any]], nodes: FbxNodes, joint_of: Mapping[int, int], sizes: Floats, to_world: Floats
) -> tuple[Skin | None, list[str]]:
    """The skin, and the names of the meshes that no joint moves."""
    parts: list[list[Any]] = []
    slot_joints: list[int] = []
    inverse_bind: list[Floats] = []
    loose, vertex_count = [], 0
    for mesh in meshes:
        placed = invertible(matrix_of(mesh["to_world"]))
        clusters = [cluster for cluster in mesh["clusters"] if cluster["node"] in joint_of]
        carrier = mesh["node"]
        while carrier >= 0 and carrier not in joint_of:
            carrier = nodes.parents[carrier]
        if carrier < 0 and not clusters:
            loose.append(nodes.records[mesh["node"]]["name"])
            continue
        binds = [(cluster["node"], matrix_of(cluster["to_bone"])) for cluster in clusters]
        # One more slot takes the vertices that have no weights.
        rigid = (carrier, np.linalg.solve(invertible(nodes.default_world[carrier]), placed))
        binds.append(rigid if carrier >= 0 else binds[0])
        placed = to_world @ placed
        points = np.frombuffer(mesh["vertices"]).reshape(-1, 3)
        slots, weights = _influences(clusters, len(points))
        used, normals, colours, triangles = _split_corners(mesh)
        if np.linalg.det(placed) < 0:
            triangles = triangles[:, ::-1]
        unplace = np.linalg.inv(placed)
        surface = [transform.apply(placed, points[used]), unit(normals @ unplace[:3, :3]), colours]
        parts.append([*surface, triangles + vertex_count, slots[used] + len(slot_joints), weights[used]])
        vertex_count += len(used)
        for node, to_bone in binds:
            slot_joints.append(joint_of[node])
            inverse_bind.append(np.diag([*[sizes[joint_of[node]]] * 3, 1.0]) @ to_bone @ unplace)
    if not parts:
        return None, loose
    kinds = (np.float32, np.float32, np.float32, np.int32, np.int32, np.float32)
    columns: list[Any] = [np.concatenate(part).astype(kind) for *part, kind in zip(*parts, kinds, strict=True)]
    return Skin(*columns, np.array(slot_joints), np.array(inverse_bind)), loose  # type: ignore[call-arg]


def _integers(packed: bytes) -> Ints:
    return np.frombuffer(packed, np.int64)


def _influences(clusters: list[dict[str, Any]], count: int) -> tuple[Ints, Floats]:
    """Each vertex's four heaviest clusters. One that has none gets the slot after the last cluster."""
    slots, weights = np.full((count, WEIGHTS_PER_VERTEX), len(clusters)), np.zeros((count, WEIGHTS_PER_VERTEX))
    if clusters:
        vertex = np.concatenate([_integers(cluster["vertices"]) for cluster in clusters])
        weight = np.concatenate([np.frombuffer(cluster["weights"]) for cluster in clusters])
        slot = np.repeat(np.arange(len(clusters)), [len(cluster["weights"]) // 8 for cluster in clusters])
        sound = np.flatnonzero((vertex < count) & (weight > 0) & np.isfinite(weight))
        order = sound[np.lexsort((-weight[sound], vertex[sound]))]
        rank = np.arange(len(order)) - np.searchsorted(vertex[order], vertex[order])
        order, rank = order[rank < WEIGHTS_PER_VERTEX], rank[rank < WEIGHTS_PER_VERTEX]
        slots[vertex[order], rank], weights[vertex[order], rank] = slot[order], weight[order]
    weights[weights[:, 0] == 0, 0] = 1.0
    return np.where(weights > 0, slots, slots[:, :1]), weights / weights.sum(axis=1, keepdims=True)


def _split_corners(mesh: dict[str, Any]) -> tuple[Ints, Floats, Floats, Ints]:
    """Vertices split where normals or materials differ: their originals, normals and colours, and the triangles."""
    first, size = _integers(mesh["faces"]).reshape(-1, 2).T
    face, step = owners_and_ranks(np.maximum(size - 2, 0))
    corners = (first[face, None] + np.stack([step * 0, step + 1, step + 2], axis=1)).ravel()
    palette = np.clip(np.array(mesh["colours"]), 0, 1) ** (1 / GAMMA)
    materials = _integers(mesh["face_materials"])
    material = np.repeat(materials[face] if len(materials) else face * 0, 3).clip(0, len(palette) - 1)
    normals = np.frombuffer(mesh["normals"]).reshape(-1, 3)[_integers(mesh["corner_normals"])[corners]]
    normals = unit(np.nan_to_num(normals))
    vertex = _integers(mesh["corners"])[corners]
    direction = np.round((normals + 1) * 63).astype(np.int64) @ [1, 128, 128**2]
    keys = (vertex * len(palette) + material) * 128**3 + direction
    _, kept, triangles = np.unique(keys, return_index=True, return_inverse=True)
    return vertex[kept], normals[kept], palette[material[kept]], triangles.reshape(-1, 3)
