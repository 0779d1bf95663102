"""A glTF's default scene as a set: an object for each node, and for each of its instances."""

from pathlib import Path

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.gltf.materials import Materials
from gaitstudio.formats.gltf.meshes import look_columns
from gaitstudio.formats.gltf.nodes import read_nodes
from gaitstudio.formats.gltf.pieces import Piece, instance_matrices, joined_triangles, read_primitive, shown_primitives
from gaitstudio.formats.images import to_srgb
from gaitstudio.formats.set_objects import Placed, objects_of
from gaitstudio.formats.space import file_to_world
from gaitstudio.formats.types import ReadOptions
from gaitstudio.limits import check_objects
from gaitstudio.model.terrain import UNPAINTED, SetMesh, Terrain


def read_set(path: Path, content: bytes, options: ReadOptions, warnings: list[str]) -> Terrain:
    asset = Asset(path, content)
    if names := asset.unknown_geometry_extensions():
        raise GaitError(f"{asset.name} requires {names}, which may change its shape. Export it without that.")
    nodes, materials, document = read_nodes(asset), Materials(asset, options.textures), asset.document
    primitives: dict[int, list] = {}
    for node, primitive in shown_primitives(asset, nodes):
        primitives.setdefault(node, []).append(primitive)
    meshes, found = dict[int, SetMesh | None](), list[Placed]()
    for node, own in primitives.items():
        options.cancel()
        if (number := document.nodes[node].mesh or 0) not in meshes:
            pieces = [piece for each in own if (piece := read_primitive(asset, node, each))]
            meshes[number] = _mesh(asset, pieces, materials) if pieces else None
        if (mesh := meshes[number]) is not None:
            parent = nodes.parents[node]
            name = document.nodes[node].name or (parent >= 0 and document.nodes[parent].name) or ""
            instances = instance_matrices(asset, node)
            matrices = nodes.world[node] @ (np.eye(4)[None] if instances is None else instances)
            check_objects(len(found) + len(matrices), asset.name)
            found += [Placed(name, mesh, matrix) for matrix in matrices]
    warnings += asset.warnings
    objects = objects_of(found, file_to_world(options.unit or 1.0, options.up or "y"))
    return Terrain(path.stem, objects, materials=tuple(materials.materials), images=tuple(materials.images))


def _mesh(asset: Asset, pieces: list[Piece], materials: Materials) -> SetMesh:
    paints, uv_sets = zip(*(look_columns(asset, piece) for piece in pieces), strict=True)

    def joined(columns: list, default: list[float]) -> np.ndarray:
        filled = (
            np.tile(default, (len(piece.vertices), 1)) if own is None else own
            for piece, own in zip(pieces, columns, strict=True)
        )
        return np.concatenate(list(filled), dtype=np.float32)

    def material(piece: Piece) -> int:
        bare = piece.primitive.material is None and "COLOR_0" not in piece.primitive.attributes
        return UNPAINTED if bare else materials.number(piece.primitive)

    paint = None
    if any(each is not None for each in paints):
        paint = joined(list(paints), [1.0] * 4)
        paint[:, :3] = to_srgb(paint[:, :3])
    has_normals = all("NORMAL" in piece.primitive.attributes for piece in pieces)
    return SetMesh(
        np.concatenate([piece.vertices for piece in pieces]),
        joined_triangles(pieces),
        np.concatenate([piece.normals(asset) for piece in pieces]) if has_normals else None,
        tuple(
            joined([own[number] if number < len(own) else None for own in uv_sets], [0.0, 0.0])
            for number in range(max(map(len, uv_sets)))
        ),
        paint,
        tuple((material(piece), len(piece.triangles)) for piece in pieces),
    )
