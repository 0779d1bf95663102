"""The file's meshes as skins: one of those that joints move, and one of the others."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gaitstudio.formats.fbx.materials import PLAIN, MaterialReader
from gaitstudio.formats.fbx.nodes import FbxNodes, invertible, matrix_of
from gaitstudio.formats.images import to_linear, to_srgb
from gaitstudio.formats.names import distinct_names
from gaitstudio.formats.polygons import triangulated
from gaitstudio.limits import MAX_MAGNITUDE
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Floats, Ints, owners_and_ranks, unit
from gaitstudio.model.skin import SKIN_VERSION, Material, Morph, Part, Polygons, Skin, joined_bindings

MAX_WEIGHTS = 32  # for one vertex


@dataclass(frozen=True, eq=False)
class _Bound:
    """A mesh with its slots. The last of them takes the vertices that have no weights."""

    name: str
    record: dict[str, Any]
    placed: Floats  # from its own space to our world
    clusters: list[dict[str, Any]]
    slot_joints: list[int]
    inverse_bind: list[Floats]


def mesh_names(meshes: list[dict[str, Any]], nodes: FbxNodes) -> list[str]:
    stated = [nodes.records[mesh["node"]]["name"] for mesh in meshes]
    return distinct_names(stated, (f"Mesh_{number}" for number in range(len(meshes))))


def morph_names(mesh: dict[str, Any]) -> list[str]:
    stated = [morph["name"] for morph in mesh["morphs"]]
    return distinct_names(stated, (f"Morph_{number}" for number in range(len(stated))))


def read_skins(
    meshes: list[dict[str, Any]],
    materials: Callable[[], MaterialReader],
    nodes: FbxNodes,
    joint_of: Mapping[int, int],
    sizes: Floats,
    to_world: Floats,
) -> tuple[Skin | None, Skin | None]:
    """The meshes that joints move; and the others that are not hidden, in our world."""
    moving, static = [], []
    for mesh, name in zip(meshes, mesh_names(meshes, nodes), strict=True):
        own = invertible(matrix_of(mesh["to_world"]))
        placed = to_world @ own
        clusters = [cluster for cluster in mesh["clusters"] if cluster["node"] in joint_of]
        binds = [(cluster["node"], matrix_of(cluster["to_bone"])) for cluster in clusters]
        if (carrier := _carrying_joint(mesh, nodes, joint_of)) is not None:
            binds.append((carrier, np.linalg.solve(invertible(nodes.default_world[carrier]), own)))
        else:
            binds += binds[:1]
        joints, unplace = [joint_of[node] for node, _ in binds], np.linalg.inv(placed)
        inverse_bind = [np.diag([*[sizes[joint_of[node]]] * 3, 1.0]) @ to_bone @ unplace for node, to_bone in binds]
        if binds:
            moving.append(_Bound(name, mesh, placed, clusters, joints, inverse_bind))
        elif mesh["visible"]:
            static.append(_Bound(name, mesh, placed, [], [0], [np.eye(4)]))
    return _skin(moving, materials()), _skin(static, materials())


def _carrying_joint(mesh: dict[str, Any], nodes: FbxNodes, joint_of: Mapping[int, int]) -> int | None:
    """The node of the nearest joint that it hangs from."""
    return max(nodes.with_ancestors([mesh["node"]]) & joint_of.keys(), default=None)


def _skin(meshes: list[_Bound], reader: MaterialReader) -> Skin | None:
    if not meshes:
        return None
    columns, faces, bindings, parts, morphs = [], [], [], list[Part](), list[Morph]()
    materials: list[Material] = []
    set_count = max(1, *(len(mesh.record["uv_sets"]) for mesh in meshes))
    vertex_count = point_count = slot_count = 0
    for mesh in meshes:
        record, placed = mesh.record, mesh.placed
        points, stated = np.frombuffer(record["vertices"]).reshape(-1, 3), [name for name, _ in record["uv_sets"]]
        uv_names = tuple(distinct_names(stated, ["UVMap"] * len(stated)))
        own = [reader.read(each, stated) for each in record["materials"]] or [PLAIN]
        split = split_corners(record, len(own), set_count, mirrored=np.linalg.det(placed) < 0)
        used, tints = split.originals, np.array([each.colour[:3] for each in own])[split.vertex_materials]
        vertices, normals = transform.apply(placed, points[used]), unit(split.normals @ np.linalg.inv(placed[:3, :3]))
        colours = to_srgb(tints * to_linear(split.paint[:, :3]))
        columns.append((vertices, normals, colours, split.paint, *split.uv_sets))
        triangles = split.corners[triangulated(vertices[split.corners], split.sizes)]
        faces.append((triangles + vertex_count, split.sizes, split.corners + vertex_count, used + point_count))
        slots, weights = _influences(mesh.clusters, len(points))
        bindings.append((slots[used] + slot_count, weights[used]))
        for index in np.unique(split.materials).tolist():
            materials += [own[index]] * (own[index] not in materials)
            count = int((split.sizes[split.materials == index] - 2).sum())
            parts.append(Part(mesh.name, materials.index(own[index]), count, record["paint"] is not None, uv_names))
        for shape, morph in zip(record["morphs"], morph_names(record), strict=True):
            offsets = _morph_offsets(shape, len(points))[used] @ placed[:3, :3].T
            rows, weight = np.flatnonzero(offsets.any(axis=1)), float(np.nan_to_num(shape["weight"]).clip(-100, 100))
            moved = (rows + vertex_count).astype(np.int32), offsets[rows].astype(np.float32)
            morphs.append(Morph(mesh.name, morph, *moved, weight))
        vertex_count, point_count = vertex_count + len(used), point_count + len(points)
        slot_count += len(mesh.slot_joints)
    joined = (np.concatenate(each).astype(np.float32) for each in zip(*columns, strict=True))
    vertices, normals, colours, paint, *uv_sets = joined
    triangles, *polygons = (np.concatenate(each).astype(np.int32) for each in zip(*faces, strict=True))
    slots, weights = joined_bindings(bindings)
    return Skin(
        vertices,
        normals,
        colours,
        triangles,
        slots.astype(np.int32),
        weights.astype(np.float32),
        np.concatenate([mesh.slot_joints for mesh in meshes]),
        np.concatenate([mesh.inverse_bind for mesh in meshes]),
        uv_sets[0],
        tuple(parts),
        tuple(materials),
        tuple(reader.images),
        tuple(morphs),
        more_uvs=tuple(uv_sets[1:]),
        paint=paint if any(part.painted for part in parts) else None,
        polygons=Polygons(*polygons),
        version=SKIN_VERSION,
    )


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
    vertex_materials: Ints
    normals: Floats
    paint: Floats
    uv_sets: Sequence[Floats]
    sizes: Ints  # of the polygons, which are in the order of their materials
    materials: Ints
    corners: Ints


def split_corners(mesh: dict[str, Any], material_count: int, set_count: int, mirrored: bool) -> _Split:
    """Vertices are split where the normals, the materials, the colours or the UVs of their corners differ."""
    first, sizes = _integers(mesh["faces"]).reshape(-1, 2).T
    stated = _integers(mesh["face_materials"])
    materials = (stated if len(stated) else sizes * 0).clip(0, material_count - 1)
    faces = np.flatnonzero(sizes > 2)
    faces = faces[np.argsort(materials[faces], kind="stable")]
    first, sizes, materials = first[faces], sizes[faces], materials[faces]
    face, step = owners_and_ranks(sizes)
    corners = first[face] + (-step % sizes[face] if mirrored else step)

    def stated_for(packed: tuple[bytes, bytes] | None, default: list[float]) -> tuple[Floats, Ints]:
        """An attribute's values, and which of them each corner has."""
        if packed is None:
            return np.array([default]), np.broadcast_to(0, len(corners))
        values = np.nan_to_num(np.frombuffer(packed[0]).reshape(-1, len(default))).clip(-1e6, 1e6)
        return values, _integers(packed[1])[corners].clip(0, len(values) - 1)

    (normals, normal_of), (paint, paint_of) = (
        stated_for(mesh["normals"], [0.0] * 3),
        stated_for(mesh["paint"], [1.0] * 4),
    )
    normals, paint, sets = unit(normals), paint.clip(0, 1), [uvs for _, uvs in mesh["uv_sets"]]
    found = (stated_for(uvs, [0.0, 1.0]) for uvs in sets + [None] * (set_count - len(sets)))
    uv_sets = [(uvs * [1, -1] + [0, 1], rows) for uvs, rows in found]
    material, vertex = materials[face], _integers(mesh["corners"])[corners]
    differences = [(normals * 63, normal_of), *((uvs * 2**16, rows) for uvs, rows in uv_sets[: len(sets)])]
    differences += [(paint * 255, paint_of)] * bool(mesh["paint"])
    columns = [column[rows] for values, rows in differences for column in np.round(values).astype(np.int64).T]
    kept, numbers = _distinct_corners(vertex, [material, *columns])
    looks = normals[normal_of[kept]], paint[paint_of[kept]], [values[rows[kept]] for values, rows in uv_sets]
    return _Split(vertex[kept], material[kept], *looks, sizes, materials, numbers)


def _distinct_corners(vertex: Ints, columns: list[Ints]) -> tuple[Ints, Ints]:
    """The first of each set of corners that agree in all this, in the order of their vertices; and each one's set."""
    # Most corners are like their vertex's first, and need not be sorted.
    _, firsts, owners = np.unique(vertex, return_index=True, return_inverse=True)
    every, first = np.arange(len(vertex)), firsts[owners]
    like = np.where(np.logical_and.reduce([column == column[first] for column in columns]), first, every)
    unlike = np.flatnonzero(like == every)
    keys = np.column_stack([column[unlike] for column in (vertex, *columns)]).view(f"V{8 * (1 + len(columns))}")
    _, kept, numbers = np.unique(keys.ravel(), return_index=True, return_inverse=True)
    order = np.argsort(vertex[unlike[kept]], kind="stable")
    return unlike[kept[order]], np.argsort(order)[numbers[unlike.searchsorted(like)]]
