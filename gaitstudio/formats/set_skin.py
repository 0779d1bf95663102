"""A set's objects as a skin, which is what the viewport's materials and the writers of meshes take."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaitstudio.formats.images import to_linear, to_srgb
from gaitstudio.maths.arrays import Floats, Ints, area_normals, dot, unit
from gaitstudio.model.skin import Material, Part, Skin
from gaitstudio.model.terrain import UNPAINTED, SetMesh, SetObject, Terrain

CLAY = Material("Clay", (0.42, 0.42, 0.42, 1.0))  # for faces without a material
CREASE_COSINE = np.cos(np.radians(28))  # faces that differ by less are one rolling surface


def skin_of(terrain: Terrain, objects: Sequence[SetObject]) -> Skin:
    """One or more objects, each a mesh of its name on a slot of its own. The vertices stay in their mesh's space."""
    shaded = {mesh: with_normals(mesh) for mesh in {each.mesh for each in objects}}
    meshes, materials = [shaded[each.mesh] for each in objects], (*terrain.materials, CLAY)
    counts = [len(mesh.vertices) for mesh in meshes]
    starts, parts = np.cumsum([0, *counts]), []
    uv_sets = np.zeros((max(1, *(len(mesh.uv_sets) for mesh in meshes)), starts[-1], 2), np.float32)
    paint = np.ones((starts[-1], 4), np.float32)
    for each, mesh, rows in zip(objects, meshes, map(slice, starts, starts[1:]), strict=True):
        for number, uvs in enumerate(mesh.uv_sets):
            uv_sets[number, rows] = uvs
        if mesh.paint is not None:
            paint[rows] = mesh.paint
        names = tuple(f"UVMap_{number + 1}" if number else "UVMap" for number in range(len(mesh.uv_sets)))
        runs = mesh.runs or ((UNPAINTED, len(mesh.triangles)),)
        parts += [Part(each.name, own % len(materials), count, mesh.paint is not None, names) for own, count in runs]
    triangles = np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=False)])
    tints = np.array([material.colour[:3] for material in materials], np.float32)
    owners = np.zeros(starts[-1], int)
    owners[triangles] = np.repeat([part.material for part in parts], [part.count for part in parts])[:, None]
    painted = any(part.painted for part in parts)
    return Skin(
        np.concatenate([mesh.vertices for mesh in meshes], dtype=np.float32),
        np.concatenate([mesh.normals for mesh in meshes if mesh.normals is not None], dtype=np.float32),
        to_srgb(tints[owners] * to_linear(paint[:, :3])) if painted else to_srgb(tints)[owners],
        triangles.astype(np.int32),
        np.broadcast_to(np.repeat(np.arange(len(objects), dtype=np.int32), counts)[:, None], (starts[-1], 4)),
        np.broadcast_to(np.array([1, 0, 0, 0], np.float32), (starts[-1], 4)),
        np.arange(len(objects)),
        np.tile(np.eye(4), (len(objects), 1, 1)),
        uv_sets[0],
        tuple(parts),
        materials,
        terrain.images,
        more_uvs=tuple(uv_sets[1:]),
        paint=paint if painted else None,
    )


def with_normals(mesh: SetMesh) -> SetMesh:
    """A mesh that states none gets a vertex for each corner: smooth where it rolls, and flat-shaded at its edges."""
    if mesh.normals is not None:
        return mesh
    faces, points = unit(area_normals(mesh.vertices[mesh.triangles])), welded(mesh.vertices)[mesh.triangles]
    sums = np.stack([np.bincount(points.ravel(), np.repeat(column, 3)) for column in faces.T], axis=-1)
    smooth = unit(sums.astype(float))[points]
    on_an_edge = np.zeros(len(sums), bool)
    on_an_edge[points[dot(smooth, faces[:, None]) < CREASE_COSINE]] = True
    rows = mesh.triangles.ravel()
    return replace(
        mesh,
        vertices=mesh.vertices[rows],
        triangles=np.arange(len(rows)).reshape(-1, 3),
        normals=np.where(on_an_edge[points][..., None], faces[:, None], smooth).reshape(-1, 3),
        uv_sets=tuple(uvs[rows] for uvs in mesh.uv_sets),
        paint=None if mesh.paint is None else mesh.paint[rows],
    )


def welded(vertices: Floats) -> Ints:
    """A number for each vertex, which it shares with all others in the same place."""
    low, extent = vertices.min(axis=0), max(float(np.ptp(vertices, axis=0).max()), 1e-9)
    cells = np.round((vertices - low) / extent * 2**19).astype(np.int64)
    return np.unique(cells @ np.array([2**40, 2**20, 1]), return_inverse=True)[1]
