"""Affine transforms as (..., 4, 4) matrices that act on column vectors."""

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, Floats, cross, dot, length, unit


def compose(location: Floats, rotation: Floats, scale: Floats | None = None) -> Floats:
    """Scale, then rotate, then move."""
    basis = quat.to_matrix(rotation)
    if scale is not None:
        basis = basis * scale[..., None, :]
    matrices = np.zeros((*np.broadcast_shapes(location.shape[:-1], basis.shape[:-2]), 4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3], matrices[..., 3, 3] = basis, location, 1.0
    return matrices


def decompose(matrices: Floats) -> tuple[Floats, Floats, Floats]:
    """Location, rotation and scale. A mirror becomes a negative scale on all axes; shear is lost."""
    columns = matrices[..., :3, :3].swapaxes(-1, -2)
    mirrored = dot(cross(columns[..., 0, :], columns[..., 1, :]), columns[..., 2, :]) < 0
    scale = length(columns) * np.where(mirrored, -1.0, 1.0)[..., None]
    basis = matrices[..., :3, :3] / np.where(np.abs(scale) < TINY, 1.0, scale)[..., None, :]
    return matrices[..., :3, 3].copy(), quat.from_matrix(basis), scale


def apply(matrices: Floats, points: Floats) -> Floats:
    return np.einsum("...ab,...b->...a", matrices[..., :3, :3], points) + matrices[..., :3, 3]


def turned_normals(matrices: Floats, normals: Floats) -> Floats:
    """The normals of a surface that the (..., 4, 4) matrices move, stretch or mirror."""
    x, y, z = (matrices[..., :3, axis] for axis in range(3))
    turned = cross(y, z) * normals[..., :1] + cross(z, x) * normals[..., 1:2] + cross(x, y) * normals[..., 2:]
    volume = dot(x, cross(y, z))[..., None]
    return unit(turned / np.where(volume == 0, 1.0, volume))


def mapped(linears: Floats, vectors: Floats) -> Floats:
    """The vectors multiplied by (..., 3, 3) matrices."""
    return (linears @ vectors[..., None])[..., 0]


def placed(origins: Floats, axes: Floats, points: Floats) -> Floats:
    """(frames, points, 3): the same points in each frame's (3,) origin and (3, 3) axes."""
    return origins[:, None] + (axes.reshape(-1, 3) @ points.T).reshape(len(axes), 3, len(points)).swapaxes(1, 2)


def inverted(linears: Floats) -> Floats:
    """The inverses of (..., 3, 3) matrices. One that flattens everything has none, and gives the identity."""
    return np.linalg.inv(np.where((np.linalg.det(linears) == 0)[..., None, None], np.eye(3), linears))
