"""The geometry of a glTF's default scene, one primitive at a time."""

from dataclasses import dataclass, replace

import msgspec
import numpy as np

from gaitstudio.formats.gltf import schema
from gaitstudio.formats.gltf.asset import INSTANCING, Asset
from gaitstudio.formats.gltf.nodes import FROM_XYZW, Nodes
from gaitstudio.limits import check_vertices
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import Bools, Floats, Ints, cross, unit

TRIANGLES, STRIP, FAN = 4, 5, 6
_INSTANCE_DEFAULTS = {"TRANSLATION": (0.0, 0.0, 0.0), "ROTATION": (0.0, 0.0, 0.0, 1.0), "SCALE": (1.0, 1.0, 1.0)}


@dataclass(frozen=True, eq=False)
class Piece:
    """A primitive as a node shows it. Its instances follow each other in its arrays."""

    node: int
    primitive: schema.Primitive
    vertices: Floats
    triangles: Ints
    copies: Floats | None = None  # (instances, 1, 4, 4): what was applied to the file's vertices

    def placed(self, matrices: Floats) -> "Piece":
        """A copy for each of the matrices, or for the one, with its outside still out."""
        matrices, count = matrices.reshape(-1, 1, 4, 4), len(self.vertices)
        triangles = (self.triangles + count * np.arange(len(matrices))[:, None, None]).reshape(-1, 3)
        mirrored = np.repeat(np.linalg.det(matrices[:, 0]) < 0, len(self.triangles))
        return replace(
            self,
            vertices=transform.apply(matrices, self.vertices).reshape(-1, 3),
            triangles=turned_over(triangles, mirrored),
            copies=matrices if self.copies is None else (matrices[:, None] @ self.copies).reshape(-1, 1, 4, 4),
        )

    def column(self, asset: Asset, accessor: int | None, *widths: int) -> Floats | None:
        """A row for each vertex, with 0 for what is no number. None if the accessor is absent or does not fit."""
        count = 1 if self.copies is None else len(self.copies)
        if accessor is None or len(values := asset.array(accessor, *widths)) * count != len(self.vertices):
            return None
        return np.tile(np.where(np.isfinite(values), values, 0).astype(float), (count, 1))

    def moves(self, asset: Asset, accessor: int | None) -> Floats | None:
        """A morph target's."""
        if (moves := self.column(asset, accessor, 3)) is None or self.copies is None:
            return moves
        return (moves.reshape(len(self.copies), -1, 3) @ self.copies[:, 0, :3, :3].swapaxes(1, 2)).reshape(-1, 3)

    def normals(self, asset: Asset) -> Floats:
        stated = self.column(asset, self.primitive.attributes.get("NORMAL"), 3)
        if stated is not None and self.copies is not None:
            stated = transform.turned_normals(self.copies, stated.reshape(len(self.copies), -1, 3)).reshape(-1, 3)
        if stated is not None and stated.any(axis=1).all():
            return unit(stated)
        a, b, c = self.vertices[self.triangles.T]
        faces, corners = np.repeat(cross(b - a, c - a), 3, axis=0), self.triangles.ravel()
        smooth: Floats = np.column_stack([np.bincount(corners, axis, len(self.vertices)) for axis in faces.T]).astype(
            float
        )
        return unit(smooth if stated is None else np.where(stated.any(axis=1, keepdims=True), stated, smooth))


def shown_primitives(asset: Asset, nodes: Nodes) -> list[tuple[int, schema.Primitive]]:
    """Each that has a surface, with its node."""
    document = asset.document
    found = [
        (node, primitive)
        for node in sorted(nodes.shown)
        if (mesh := document.nodes[node].mesh) is not None
        for primitive in asset.item(document.meshes, mesh, "mesh").primitives
        if "POSITION" in primitive.attributes and primitive.mode in (TRIANGLES, STRIP, FAN)
    ]
    # Counted first, because many nodes and instances may show one mesh.
    counts = [_counts(asset, node, primitive) for node, primitive in found]
    check_vertices(max(sum(vertices for vertices, _ in counts), sum(corners for _, corners in counts) // 6), asset.name)
    return found


def read_primitive(asset: Asset, node: int, primitive: schema.Primitive) -> Piece | None:
    """Read a primitive in its mesh's space. None if it has no triangles."""
    asset.unpack_primitive(primitive)
    vertices = asset.floats(primitive.attributes["POSITION"], 3)
    piece = Piece(node, primitive, vertices, _triangles(asset, primitive, len(vertices)))
    return piece if len(piece.triangles) else None


def read_piece(asset: Asset, node: int, primitive: schema.Primitive) -> Piece | None:
    """Read a primitive in its node's space, with all of its instances."""
    piece = read_primitive(asset, node, primitive)
    return piece if piece is None or (matrices := instance_matrices(asset, node)) is None else piece.placed(matrices)


def joined_triangles(pieces: list[Piece]) -> Ints:
    starts = np.cumsum([0] + [len(piece.vertices) for piece in pieces[:-1]])
    joined = np.concatenate([piece.triangles + start for piece, start in zip(pieces, starts, strict=True)])
    return joined.astype(np.int32)


def turned_over(triangles: Ints, which: Bools) -> Ints:
    return np.where(which[:, None], triangles[:, [0, 2, 1]], triangles)


def _instance_accessors(asset: Asset, node: int) -> dict[str, int]:
    """A skinned mesh goes where its joints are, and so has none."""
    described = asset.document.nodes[node]
    if (extension := described.extension(INSTANCING)) is None or described.skin is not None:
        return {}
    try:
        stated = msgspec.convert(extension, schema.Instancing).attributes
    except msgspec.ValidationError:
        raise asset.damaged(f"node {node}", f"its {INSTANCING} cannot be read") from None
    return {name: accessor for name, accessor in stated.items() if name in _INSTANCE_DEFAULTS}


def instance_matrices(asset: Asset, node: int) -> Floats | None:
    if not (accessors := _instance_accessors(asset, node)):
        return None
    stated = {name: asset.floats(accessor, len(_INSTANCE_DEFAULTS[name])) for name, accessor in accessors.items()}
    if len(counts := set(map(len, stated.values()))) > 1:
        raise asset.damaged(f"node {node}", "its instances do not all have a place, a rotation and a scale")
    location, rotation, scale = (
        stated.get(name, np.tile(default, (min(counts), 1))) for name, default in _INSTANCE_DEFAULTS.items()
    )
    return transform.compose(location, quat.normalised(rotation[:, FROM_XYZW]), scale)


def _counts(asset: Asset, node: int, primitive: schema.Primitive) -> tuple[int, int]:
    """The numbers of vertices and of corners."""

    def count(accessor: int) -> int:
        return asset.item(asset.document.accessors, accessor, "accessor").count

    instances = max(map(count, _instance_accessors(asset, node).values()), default=1)
    vertices = count(primitive.attributes["POSITION"])
    return instances * vertices, instances * (vertices if primitive.indices is None else count(primitive.indices))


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
