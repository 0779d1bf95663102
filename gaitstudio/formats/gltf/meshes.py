"""A glTF's meshes as one skin, or as one surface to stand on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gaitstudio.formats.gltf import schema
from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.gltf.compression import UnsupportedCompression
from gaitstudio.formats.gltf.joints import Joints
from gaitstudio.formats.gltf.materials import Materials
from gaitstudio.formats.gltf.morphs import mesh_names, morph_targets
from gaitstudio.formats.gltf.nodes import Nodes
from gaitstudio.formats.types import ReadOptions
from gaitstudio.formats.weights import joined_bindings
from gaitstudio.limits import check_vertices
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Floats, Ints, cross, unit
from gaitstudio.model.skin import Morph, Part, Skin

TRIANGLES, STRIP, FAN = 4, 5, 6
MAX_WEIGHT_SETS = 8  # of four joints each
COMPRESSED = "its compressed meshes need `pip install gaitstudio[compression]`, or an export without compression."


@dataclass(frozen=True, eq=False)
class Piece:
    node: int
    primitive: schema.Primitive
    vertices: Floats
    triangles: Ints


def read_pieces(asset: Asset, nodes: Nodes) -> Iterator[Piece]:
    """Every primitive of the default scene that has a surface."""
    document = asset.document
    found = [
        (node, primitive)
        for node in sorted(nodes.shown)
        if (mesh := document.nodes[node].mesh) is not None
        for primitive in asset.item(document.meshes, mesh, "mesh").primitives
        if "POSITION" in primitive.attributes and primitive.mode in (TRIANGLES, STRIP, FAN)
    ]
    # Counted first, because many nodes may show one mesh.
    counts = [_counts(asset, primitive) for _, primitive in found]
    check_vertices(max(sum(vertices for vertices, _ in counts), sum(corners for _, corners in counts) // 6), asset.name)
    for node, primitive in found:
        try:
            asset.unpack_primitive(primitive)
            vertices = asset.floats(primitive.attributes["POSITION"], 3)
            if len(triangles := _triangles(asset, primitive, len(vertices))):
                yield Piece(node, primitive, vertices, triangles)
        except UnsupportedCompression:
            asset.warn(COMPRESSED)


def read_surface(asset: Asset, nodes: Nodes, to_world: Floats) -> tuple[Floats, Ints]:
    pieces = list(read_pieces(asset, nodes))
    if not pieces:
        return np.zeros((0, 3)), np.zeros((0, 3), int)
    vertices = [transform.apply(to_world @ nodes.world[piece.node], piece.vertices) for piece in pieces]
    return np.concatenate(vertices), _joined_triangles(pieces)


def read_skin(asset: Asset, nodes: Nodes, joints: Joints, options: ReadOptions) -> Skin | None:
    binder, materials, names = _Binder(asset, nodes, joints), Materials(asset, options.textures), mesh_names(asset)
    pieces, columns, bindings, parts = [], [], [], []
    for piece in read_pieces(asset, nodes):
        options.cancel()
        primitive, count = piece.primitive, len(piece.vertices)
        try:
            if (binding := binder.bind(piece)) is None:
                asset.warn("meshes that are not attached to the skeleton are not shown. They stay in an exported glTF.")
                continue
            surface = _normals(asset, piece), materials.colours(primitive, count), materials.uvs(primitive, count)
        except UnsupportedCompression:
            asset.warn(COMPRESSED)
            continue
        columns.append((piece.vertices, *surface))
        painted = "COLOR_0" in primitive.attributes
        parts.append(Part(names[piece.node], materials.number(primitive), len(piece.triangles), painted))
        bindings.append(binding)
        pieces.append(piece)
    if not pieces:
        return None
    vertices, normals, colours, uvs = (np.concatenate(column) for column in zip(*columns, strict=True))
    slots, weights = joined_bindings(bindings)
    slot_joints = np.array(binder.slot_joints)
    inverse_bind = np.array(binder.matrices)
    inverse_bind[:, :3] *= joints.size[slot_joints, None, None]
    inverse_bind[:, 3] = 0, 0, 0, 1
    return Skin(
        vertices.astype(np.float32),
        normals.astype(np.float32),
        colours.astype(np.float32),
        _joined_triangles(pieces),
        slots.astype(np.int32),
        weights.astype(np.float32),
        slot_joints,
        inverse_bind,
        uvs.astype(np.float32),
        tuple(parts),
        tuple(materials.materials),
        tuple(materials.images),
        tuple(_morphs(asset, pieces, names)),
    )


def _morphs(asset: Asset, pieces: list[Piece], names: dict[int, str]) -> Iterator[Morph]:
    starts = np.cumsum([0, *(len(piece.vertices) for piece in pieces)])
    for node in dict.fromkeys(piece.node for piece in pieces):
        own = [(piece, start) for piece, start in zip(pieces, starts, strict=False) if piece.node == node]
        for index, (name, weight) in enumerate(morph_targets(asset, node)):
            rows, offsets = [np.zeros(0, int)], [np.zeros((0, 3))]
            for piece, start in own:
                accessor = next(iter(piece.primitive.targets[index:]), {}).get("POSITION")
                if accessor is not None and len(moves := asset.floats(accessor, 3)) == len(piece.vertices):
                    rows.append(start + np.flatnonzero(moves.any(axis=1)))
                    offsets.append(moves[moves.any(axis=1)])
            moved = np.concatenate(rows).astype(np.int32), np.concatenate(offsets).astype(np.float32)
            yield Morph(names[node], name, *moved, weight)


class _Binder:
    """Hands out slots: one for each joint of a skin, and one for each rigid attachment."""

    def __init__(self, asset: Asset, nodes: Nodes, joints: Joints) -> None:
        self.asset, self.nodes = asset, nodes
        self.joint_of = {node: joint for joint, node in enumerate(joints.nodes)}
        self.slot_joints: list[int] = []
        self.matrices: list[Floats] = []
        self.first_slots: dict[tuple[str, int], int] = {}

    def bind(self, piece: Piece) -> tuple[Ints, Floats] | None:
        skin, attributes = self.asset.document.nodes[piece.node].skin, piece.primitive.attributes
        if skin is not None and "JOINTS_0" in attributes and "WEIGHTS_0" in attributes:
            return self._skinned(piece, skin)
        node, matrix = piece.node, np.eye(4)
        while node not in self.joint_of:
            node, matrix = self.nodes.parents[node], self.nodes.local[node] @ matrix
            if node < 0:
                return None
        slot, count = self._slots(("node", piece.node), [node], matrix[None]), len(piece.vertices)
        return np.full((count, 4), slot), np.tile([1.0, 0, 0, 0], (count, 1))

    def _skinned(self, piece: Piece, index: int) -> tuple[Ints, Floats]:
        asset, attributes, count = self.asset, piece.primitive.attributes, len(piece.vertices)
        skin = asset.item(asset.document.skins, index, "skin")
        matrices: Floats = np.tile(np.eye(4), (len(skin.joints), 1, 1))
        if skin.inverse_bind_matrices is not None:
            matrices = asset.floats(skin.inverse_bind_matrices, 16).reshape(-1, 4, 4).swapaxes(1, 2)
        if not 0 < len(skin.joints) <= len(matrices):
            raise asset.damaged(f"skin {index}", f"it has {len(skin.joints)} joints and {len(matrices)} bind poses")
        sets = [n for n in range(MAX_WEIGHT_SETS) if f"JOINTS_{n}" in attributes and f"WEIGHTS_{n}" in attributes]
        slot_sets = [asset.indices(attributes[f"JOINTS_{n}"], 4) for n in sets]
        weight_sets = [asset.floats(attributes[f"WEIGHTS_{n}"], 4) for n in sets]
        if any(len(values) != count for values in (*slot_sets, *weight_sets)):
            raise asset.damaged(f"node {piece.node}", "its mesh does not have weights for every vertex")
        slots, weights = np.hstack(slot_sets), np.maximum(np.hstack(weight_sets), 0)
        if len(sets) > 1:
            strongest = np.argsort(-weights, axis=1, kind="stable")
            slots, weights = np.take_along_axis(slots, strongest, 1), np.take_along_axis(weights, strongest, 1)
        slots[weights == 0] = 0
        if slots.max() >= len(skin.joints):
            raise asset.damaged(f"node {piece.node}", f"its mesh uses joint {slots.max()} of {len(skin.joints)}")
        weights[weights.sum(axis=1) == 0, 0] = 1
        first = self._slots(("skin", index), list(skin.joints), matrices)
        return slots + first, weights / weights.sum(axis=1, keepdims=True)

    def _slots(self, key: tuple[str, int], nodes: list[int], matrices: Floats) -> int:
        if key not in self.first_slots:
            self.first_slots[key] = len(self.slot_joints)
            self.slot_joints += [self.joint_of[node] for node in nodes]
            self.matrices += list(matrices[: len(nodes)])
        return self.first_slots[key]


def _counts(asset: Asset, primitive: schema.Primitive) -> tuple[int, int]:
    vertices = asset.item(asset.document.accessors, primitive.attributes["POSITION"], "accessor").count
    if primitive.indices is None:
        return vertices, vertices
    return vertices, asset.item(asset.document.accessors, primitive.indices, "accessor").count


def _triangles(asset: Asset, primitive: schema.Primitive, count: int) -> Ints:
    corners = np.arange(count) if primitive.indices is None else asset.indices(primitive.indices, 1)[:, 0]
    if len(corners) < 3:
        return np.zeros((0, 3), int)
    if corners.max() >= count:
        raise asset.damaged(f"accessor {primitive.indices}", f"a triangle uses vertex {corners.max():,} of {count:,}")
    if primitive.mode == TRIANGLES:
        return corners[: len(corners) // 3 * 3].reshape(-1, 3)
    triangles = np.column_stack([corners[:-2], corners[1:-1], corners[2:]])
    if primitive.mode == FAN:
        triangles[:, 0] = corners[0]
    else:
        triangles[1::2] = triangles[1::2][:, [0, 2, 1]]
    return triangles


def _joined_triangles(pieces: list[Piece]) -> Ints:
    starts = np.cumsum([0] + [len(piece.vertices) for piece in pieces[:-1]])
    joined = np.concatenate([piece.triangles + start for piece, start in zip(pieces, starts, strict=True)])
    return joined.astype(np.int32)


def _normals(asset: Asset, piece: Piece) -> Floats:
    accessor = piece.primitive.attributes.get("NORMAL")
    if accessor is not None:
        stated = asset.array(accessor, 3)
        if len(stated) == len(piece.vertices) and np.isfinite(stated).all():
            return unit(stated.astype(float))
    a, b, c = piece.vertices[piece.triangles.T]
    faces, corners = np.repeat(cross(b - a, c - a), 3, axis=0), piece.triangles.ravel()
    return unit(np.column_stack([np.bincount(corners, axis, len(piece.vertices)) for axis in faces.T]))
