"""Tells a mesh's separate pieces apart: which are solid, and which were modelled inside out."""

from typing import NamedTuple

import numpy as np

from gaitstudio.maths.arrays import Floats, Ints, area_normals, dot


class Pieces(NamedTuple):
    """For each triangle, what holds for the piece that it belongs to."""

    label: Ints
    base: Floats  # the height of its lowest corner
    opening: Floats  # the height of its highest open edge; -inf if it is closed
    hollow: Floats  # if it is closed and its faces look inwards, its least extent; else infinite


def pieces_of(corners: Floats, tolerance: float) -> Pieces:
    """`corners` is (triangles, 3, 3). Those that are no further apart than `tolerance` join their triangles."""
    count, vertices = len(corners), _welded(corners, tolerance)
    label = _labels(vertices)
    low, high = np.full((3, count), np.inf), np.full((3, count), -np.inf)
    for axis, (a, b, c) in enumerate(corners.T):
        np.minimum.at(low[axis], label, np.minimum(np.minimum(a, b), c))
        np.maximum.at(high[axis], label, np.maximum(np.maximum(a, b), c))

    following = np.roll(vertices, -1, axis=1)
    edges = (np.minimum(vertices, following) * 3 * count + np.maximum(vertices, following)).ravel()
    _, edge, uses = np.unique(edges, return_inverse=True, return_counts=True)
    triangle, corner = np.divmod(np.flatnonzero((uses[edge] == 1) & (vertices != following).ravel()), 3)
    opening = np.full(count, -np.inf)
    ends = np.maximum(corners[triangle, corner, 2], corners[triangle, (corner + 1) % 3, 2])
    np.maximum.at(opening, label[triangle], ends)

    volume = np.bincount(label, dot(area_normals(corners), corners[:, 0] - low.T[label]), count)
    hollow = np.where((volume < -(tolerance**3)) & np.isinf(opening), (high - low).min(axis=0), np.inf)
    return Pieces(label, low[2, label], opening[label], hollow[label])


def _welded(corners: Floats, tolerance: float) -> Ints:
    """(triangles, 3): a number for each corner, shared by those in one place."""
    cells = np.round((corners - corners[0, 0]).reshape(-1, 3) / tolerance).astype(np.int64)
    keys = (cells[:, 0] << 42) + (cells[:, 1] << 21) + cells[:, 2]  # each fits, since the tolerance goes with the size
    return np.unique(keys, return_inverse=True)[1].reshape(-1, 3)


def _labels(vertices: Ints) -> Ints:
    """A triangle of each one's piece. Not by scipy, which a terrain that blocks nothing must not have to import."""
    labels, some = np.arange(len(vertices)), np.empty(vertices.max() + 1, int)
    a = np.repeat(labels, 3)
    some[vertices.ravel()] = a
    b = some[vertices.ravel()]
    while (apart := labels[a] != labels[b]).any():
        a, b = a[apart], b[apart]
        np.minimum.at(labels, np.maximum(labels[a], labels[b]), np.minimum(labels[a], labels[b]))
        while (labels != (shortened := labels[labels])).any():
            labels = shortened
    return labels
