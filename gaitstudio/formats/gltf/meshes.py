"""A glTF's meshes as skins."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.gltf.compression import UnsupportedCompression
from gaitstudio.formats.gltf.joints import Joints
from gaitstudio.formats.gltf.materials import MAX_FACTOR, Materials
from gaitstudio.formats.gltf.morphs import mesh_names, morph_targets
from gaitstudio.formats.gltf.nodes import Nodes
from gaitstudio.formats.gltf.pieces import Piece, joined_triangles, read_piece, shown_primitives, turned_over
from gaitstudio.formats.images import to_srgb
from gaitstudio.formats.types import ReadOptions
from gaitstudio.maths.arrays import Floats, Ints
from gaitstudio.model.skin import SKIN_VERSION, Morph, Part, Skin, joined_bindings

MAX_WEIGHT_SETS = 8  # of four joints each
MAX_UV_SETS = 8


@dataclass(frozen=True, eq=False)
class _Surface:
    """A piece with what each of its vertices has."""

    piece: Piece
    binding: tuple[Ints, Floats]
    normals: Floats
    paint: Floats | None  # linear, with opacity
    uv_sets: list[Floats]


def read_skins(
    asset: Asset, nodes: Nodes, joints: Joints, to_world: Floats, options: ReadOptions
) -> tuple[Skin | None, Skin | None]:
    """The meshes that joints move; and the others, in our world."""
    binder, moving, static = _Binder(asset, nodes, joints), [], []
    for node, primitive in shown_primitives(asset, nodes):
        options.cancel()
        try:
            if (piece := read_piece(asset, node, primitive)) is None:
                continue
            if (binding := binder.bind(piece)) is None:
                piece = piece.placed(to_world @ nodes.world[node])
                static.append(_surface(asset, piece, _rigid(0, piece)))
            else:
                moving.append(_surface(asset, binder.outside_out(piece, *binding), binding))
        except UnsupportedCompression as error:  # the skeleton and the clips are of use without them
            asset.warn(f"some meshes are not shown, and stay only in an exported glTF. {error}")
    slot_joints, inverse_bind = np.array(binder.slot_joints, int), np.reshape(binder.matrices, (-1, 4, 4))
    inverse_bind[:, :3] *= joints.size[slot_joints, None, None]
    inverse_bind[:, 3] = 0, 0, 0, 1
    return (
        _skin(asset, moving, slot_joints, inverse_bind, options),
        _skin(asset, static, np.zeros(1, int), np.eye(4)[None], options),
    )


def _surface(asset: Asset, piece: Piece, binding: tuple[Ints, Floats]) -> _Surface:
    return _Surface(piece, binding, piece.normals(asset), *look_columns(asset, piece))


def look_columns(asset: Asset, piece: Piece) -> tuple[Floats | None, list[Floats]]:
    """Its vertices' linear colours with opacity, if they have any, and its UV sets."""
    attributes = piece.primitive.attributes
    paint = piece.column(asset, attributes.get("COLOR_0"), 3, 4)
    if paint is not None and paint.shape[1] == 3:
        paint = np.column_stack([paint, np.ones(len(paint))])
    uv_sets = []
    for number in range(MAX_UV_SETS):
        if (uvs := piece.column(asset, attributes.get(f"TEXCOORD_{number}"), 2)) is None:
            break
        uv_sets.append(uvs.clip(-MAX_FACTOR, MAX_FACTOR))
    return None if paint is None else paint.clip(0, 1), uv_sets


def _skin(
    asset: Asset, surfaces: list[_Surface], slot_joints: Ints, inverse_bind: Floats, options: ReadOptions
) -> Skin | None:
    if not surfaces:
        return None
    materials, names = Materials(asset, options.textures), mesh_names(asset)
    pieces = [surface.piece for surface in surfaces]
    starts = np.cumsum([0, *(len(piece.vertices) for piece in pieces)])
    paint, colours = np.ones((starts[-1], 4), np.float32), np.ones((starts[-1], 3), np.float32)
    uv_sets = np.zeros((max(1, *(len(surface.uv_sets) for surface in surfaces)), starts[-1], 2), np.float32)
    parts = []
    for surface, piece, rows in zip(surfaces, pieces, map(slice, starts, starts[1:]), strict=True):
        material = materials.number(piece.primitive)
        tint = np.array(materials.materials[material].colour[:3])
        colours[rows] = to_srgb(tint if surface.paint is None else surface.paint[:, :3] * tint)
        if surface.paint is not None:
            paint[rows] = np.column_stack([to_srgb(surface.paint[:, :3]), surface.paint[:, 3]])
        for number, uvs in enumerate(surface.uv_sets):
            uv_sets[number, rows] = uvs
        uv_names = tuple(f"UVMap_{number + 1}" if number else "UVMap" for number in range(len(surface.uv_sets)))
        parts.append(Part(names[piece.node], material, len(piece.triangles), surface.paint is not None, uv_names))
    slots, weights = joined_bindings([surface.binding for surface in surfaces])
    return Skin(
        np.concatenate([piece.vertices for piece in pieces]).astype(np.float32),
        np.concatenate([surface.normals for surface in surfaces]).astype(np.float32),
        colours,
        joined_triangles(pieces),
        slots.astype(np.int32),
        weights.astype(np.float32),
        slot_joints,
        inverse_bind,
        uv_sets[0],
        tuple(parts),
        tuple(materials.materials),
        tuple(materials.images),
        tuple(_morphs(asset, pieces, starts, names)),
        more_uvs=tuple(uv_sets[1:]),
        paint=paint if any(part.painted for part in parts) else None,
        version=SKIN_VERSION,
    )


def _morphs(asset: Asset, pieces: list[Piece], starts: Ints, names: dict[int, str]) -> Iterator[Morph]:
    for node in dict.fromkeys(piece.node for piece in pieces):
        if not (targets := morph_targets(asset, node)):
            continue
        own = [(piece, start) for piece, start in zip(pieces, starts, strict=False) if piece.node == node]
        for index, (name, weight) in enumerate(targets):
            rows = [np.zeros(0, int)]
            offsets: list[Floats] = [np.zeros((0, 3))]
            for piece, start in own:
                accessor = next(iter(piece.primitive.targets[index:]), {}).get("POSITION")
                if (moves := piece.moves(asset, accessor)) is not None:
                    rows.append(start + np.flatnonzero(moves.any(axis=1)))
                    offsets.append(moves[moves.any(axis=1)])
            moved = np.concatenate(rows).astype(np.int32), np.concatenate(offsets).astype(np.float32)
            yield Morph(names[node], name, *moved, weight)


def _rigid(slot: int, piece: Piece) -> tuple[Ints, Floats]:
    return np.full((len(piece.vertices), 4), slot), np.tile([1.0, 0, 0, 0], (len(piece.vertices), 1))


class _Binder:
    """Hands out slots: one for each joint of a skin, and one for each rigid attachment."""

    def __init__(self, asset: Asset, nodes: Nodes, joints: Joints) -> None:
        self.asset, self.nodes = asset, nodes
        self.joint_of = {node: joint for joint, node in enumerate(joints.nodes)}
        self.slot_joints: list[int] = []
        self.matrices: list[Floats] = []
        self.mirrored: list[bool] = []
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
        return _rigid(self._slots(("node", piece.node), [node], matrix[None]), piece)

    def outside_out(self, piece: Piece, slots: Ints, weights: Floats) -> Piece:
        """The piece with the triangles turned over that the rest pose mirrors."""
        if not any(self.mirrored):
            return piece
        strongest = slots[np.arange(len(slots)), weights.argmax(axis=1)]
        mirrored = np.array(self.mirrored)[strongest[piece.triangles[:, 0]]]
        return replace(piece, triangles=turned_over(piece.triangles, mirrored))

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
            self.mirrored += (np.linalg.det(self.nodes.world[nodes] @ matrices[: len(nodes)]) < 0).tolist()
        return self.first_slots[key]
