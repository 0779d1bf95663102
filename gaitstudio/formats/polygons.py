"""Cuts polygons into triangles that stay inside them."""

import numpy as np

from gaitstudio.maths.arrays import Floats, Ints, cross, dot, owners_and_ranks

MAX_CLIPPED_CORNERS = 500  # a concave polygon with more is cut as a fan: the time grows with the cube of this


def triangulated(points: Floats, sizes: Ints) -> Ints:
    """Rows of `points`, which are the corners of polygon after polygon. One of n corners gives n - 2 triangles."""
    firsts, (polygon, rank) = np.cumsum(sizes) - sizes, owners_and_ranks(sizes - 2)
    steps = np.column_stack([rank * 0, rank + 1, rank + 2])
    a, b, c = points[(firsts[polygon, None] + steps).T]
    areas, starts = cross(b - a, c - a), np.flatnonzero(rank == 0)
    normals = np.add.reduceat(areas, starts)
    folded = np.unique(polygon[dot(areas, normals[polygon]) < 0])
    steps[np.isin(polygon, folded[sizes[folded] == 4])] += 1  # the other diagonal
    for index in folded[(sizes[folded] > 4) & (sizes[folded] <= MAX_CLIPPED_CORNERS)].tolist():
        own = points[firsts[index] : firsts[index] + sizes[index]]
        steps[starts[index] : starts[index] + len(own) - 2] = _ears(own, normals[index])
    return firsts[polygon, None] + steps % sizes[polygon, None]


def _ears(points: Floats, normal: Floats) -> list[list[int]]:
    """Ear clipping. A polygon that crosses itself may have no ear, and then loses any corner."""
    axis = int(np.abs(normal).argmax())
    flat = points[:, (axis + 1) % 3] + 1j * np.sign(normal[axis]) * points[:, (axis + 2) % 3]
    left, triangles = list(range(len(points))), []

    def is_ear(at: int) -> bool:
        corners = flat[[left[at - 1], left[at], left[(at + 1) % len(left)]]]
        edges, others = corners[[1, 2, 0]] - corners, flat[left][(flat[left][:, None] != corners).all(axis=1)]
        inside = ((others[:, None] - corners) * edges.conj()).imag >= 0
        return bool((edges[1] * edges[0].conj()).imag > 0 and not inside.all(axis=1).any())

    at = 0
    while len(left) > 2:
        at = next((each % len(left) for each in range(at, at + len(left)) if is_ear(each % len(left))), 0)
        triangles.append([left[at - 1], left[at], left[(at + 1) % len(left)]])
        del left[at]
    return triangles
