"""An OBJ as a set: an object for each `o`, or for each `g` where it has no more than one `o`."""

from pathlib import Path

import numpy as np

from gaitstudio.formats.mtl import read_materials
from gaitstudio.formats.obj import Obj, read_obj
from gaitstudio.formats.polygons import triangulated
from gaitstudio.formats.set_objects import Placed, about_its_base, objects_of
from gaitstudio.formats.space import file_to_world
from gaitstudio.formats.types import ReadOptions
from gaitstudio.limits import check_objects
from gaitstudio.maths.arrays import Ints, unit
from gaitstudio.model.terrain import UNPAINTED, SetMesh, Terrain


def read_set(path: Path, content: bytes, options: ReadOptions, warnings: list[str]) -> Terrain:
    obj = read_obj(content, path.name, "f")
    if not len(obj.sizes):
        return Terrain(path.stem)
    options.cancel()
    names, owners = obj.named("o" if len(obj.statements["o"]) > 1 or not obj.statements["g"] else "g")
    check_objects(len(np.unique(owners)), path.name)
    used, painted = obj.named("usemtl")
    materials, images = read_materials(path, (name for _, name in obj.statements["mtllib"]), used, warnings)
    index = {name: number for number, name in enumerate(materials)}
    painted = np.array([index.get(name, UNPAINTED) for name in used])[painted]
    triangles = triangulated(obj.vertices[obj.corners[:, 0]], obj.sizes)
    owners, painted = np.repeat(owners, obj.sizes - 2), np.repeat(painted, obj.sizes - 2)
    order = np.lexsort((painted, owners))
    found = []
    for rows in np.split(order, np.flatnonzero(np.diff(owners[order])) + 1):
        options.cancel()
        mesh = _mesh(obj, obj.corners[triangles[rows].ravel()], painted[rows])
        found.append(Placed(names[owners[rows[0]]] or path.stem, mesh, np.eye(4)))
    objects = objects_of(found, file_to_world(options.unit or 1.0, options.up or "y"))
    objects = tuple(map(about_its_base, objects)) if len(objects) > 1 else objects
    return Terrain(path.stem, objects, materials=tuple(materials.values()), images=tuple(images))


def _mesh(obj: Obj, corners: Ints, materials: Ints) -> SetMesh:
    """A vertex for each different mix of a point, a UV and a normal among the triangles' corners."""
    codes = corners[:, 0]
    for column in corners.T[1:]:
        if (column != column[0]).any():
            codes = np.unique(codes, return_inverse=True)[1] * (column.max() + 2) + column + 1
    _, first, numbers = np.unique(codes, return_index=True, return_inverse=True)
    points, uvs, normals = corners[first].T
    used, counts = np.unique(materials, return_counts=True)
    paint = None if obj.colours is None else np.column_stack([obj.colours[points], np.ones(len(points))])
    return SetMesh(
        obj.vertices[points],
        numbers.reshape(-1, 3).astype(np.int32),
        unit(obj.normals[normals]) if normals.min() >= 0 and obj.normals[normals].any(axis=1).all() else None,
        ((obj.uvs[uvs] * [1, -1] + [0, 1]).astype(np.float32),) if uvs.max() >= 0 else (),
        None if paint is None else paint.astype(np.float32),
        tuple(zip(used.tolist(), counts.tolist(), strict=True)),
    )
