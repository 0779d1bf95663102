"""Reads a mesh to walk on: OBJ (Y up) or glTF."""

from pathlib import Path

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.files import read_file
from gaitstudio.formats.gltf.reader import read_mesh
from gaitstudio.formats.names import printable
from gaitstudio.formats.obj import read_obj
from gaitstudio.formats.table import TERRAIN_SUFFIXES
from gaitstudio.formats.up_axis import in_world
from gaitstudio.maths.arrays import Floats, Ints, cross, dot
from gaitstudio.model.terrain import Terrain

MAX_CORNERS = 1000  # of a face that is checked for being concave: the work grows with the square


def read_terrain(path: Path) -> Terrain:
    if path.suffix.lower() not in TERRAIN_SUFFIXES:
        raise GaitError(f"{path.name} cannot be used as terrain. Export the mesh as {' or '.join(TERRAIN_SUFFIXES)}.")
    if path.suffix.lower() == ".obj":
        points, faces, _ = read_obj(read_file(path), path.name, "f")
        vertices, triangles = in_world(points, "y"), _triangles(points, faces)
    else:
        vertices, triangles = read_mesh(path, read_file(path))
    if not len(triangles):
        raise GaitError(f"{path.name} has no faces that can be read. Export the mesh with faces, and uncompressed.")
    return Terrain.of_mesh(printable(path.stem), vertices, triangles)


def _triangles(vertices: Floats, faces: list[list[int]]) -> Ints:
    """Convex faces become fans, all of one size at a time. A fan would cover the notch of a concave one."""
    by_size: dict[int, list[list[int]]] = {}
    for face in faces:
        by_size.setdefault(len(face), []).append(face)
    found = [np.zeros((0, 3), int)]
    for size, listed in by_size.items():
        corners = np.array(listed)
        fans = np.stack(np.broadcast_arrays(corners[:, :1], corners[:, 1:-1], corners[:, 2:]), axis=-1)
        a, b, c = np.moveaxis(vertices[fans], 2, 0)
        areas = cross(b - a, c - a)
        normals = areas.sum(axis=1)
        folded = (dot(areas, normals[:, None]) < 0).any(axis=1) & (size <= MAX_CORNERS)
        found.append(fans[~folded].reshape(-1, 3))
        found += [_clip_ears(vertices, corners[face], normals[face]) for face in np.flatnonzero(folded)]
    return np.concatenate(found)


def _clip_ears(vertices: Floats, corners: Ints, normal: Floats) -> Ints:
    left, ears, misses = corners.tolist(), [], 0
    while len(left) > 2:
        ear, rest = vertices[left[:3]], vertices[left[3:]].reshape(-1, 3)
        edges = np.roll(ear, -1, axis=0) - ear
        inside = (cross(edges[:, None], rest - ear[:, None]) @ normal >= 0).all(axis=0)
        if misses > len(left) or (cross(edges[0], edges[1]) @ normal >= 0 and not inside.any()):
            ears.append(left[:3])
            del left[1]
            misses = 0 if misses <= len(left) + 1 else misses  # a face that crosses itself has no ears to wait for
        else:
            left.append(left.pop(0))
            misses += 1
    return np.array(ears)
