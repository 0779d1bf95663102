"""What the readers of a set share: from meshes and the matrices that place them, to objects."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaitstudio.formats.names import distinct_names
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.terrain import SetMesh, SetObject

MAX_SHEAR = 1e-5  # as a share of the scale. More than this cannot be held as a turn and a scale


class Placed(NamedTuple):
    name: str
    mesh: SetMesh
    matrix: Floats  # from the mesh to the file's space


def objects_of(found: Sequence[Placed], to_world: Floats) -> tuple[SetObject, ...]:
    """In metres with Z up, under distinct names. Instances still share their mesh."""
    if not found:
        return ()
    meshes = {mesh: transformed(mesh, to_world) for mesh in {each.mesh for each in found}}
    matrices = to_world @ np.array([each.matrix for each in found]) @ np.linalg.inv(to_world)
    location, rotation, scale = transform.decompose(matrices)
    errors = np.abs(transform.compose(location, rotation, scale) - matrices).max(axis=(1, 2))
    plain = (errors <= MAX_SHEAR * np.abs(scale).max(axis=1)) & (np.abs(scale).min(axis=1) > 0)
    names = distinct_names([each.name for each in found], (f"Object_{number + 1}" for number in range(len(found))))
    placements = np.stack([location, quat.to_euler(rotation), scale], axis=1) + 0.0
    objects = []
    for name, each, matrix, holds, rows in zip(names, found, matrices, plain, placements.tolist(), strict=True):
        if holds:
            at, turn, size = map(tuple, rows)
            objects.append(SetObject(name, meshes[each.mesh], location=at, rotation=turn, scale=size))
        else:
            objects.append(SetObject(name, transformed(meshes[each.mesh], matrix)))
    return tuple(objects)


def transformed(mesh: SetMesh, matrix: Floats) -> SetMesh:
    """The mesh with the matrix applied to its vertices, and its outside still out."""
    linear = matrix[:3, :3]
    return replace(
        mesh,
        vertices=mesh.vertices @ linear.T + matrix[:3, 3],
        triangles=mesh.triangles[:, ::-1].copy() if np.linalg.det(linear) < 0 else mesh.triangles,
        normals=None if mesh.normals is None else transform.turned_normals(matrix, mesh.normals).astype(np.float32),
    )


def about_its_base(placed: SetObject) -> SetObject:
    """An object that was modelled in place, with its origin moved to the middle of its base."""
    low, high = placed.mesh.box
    x, y, z = (low[0] + high[0]) / 2, (low[1] + high[1]) / 2, low[2]
    mesh = replace(placed.mesh, vertices=placed.mesh.vertices - [x, y, z])
    return replace(placed, mesh=mesh, location=(float(x), float(y), float(z)))
