"""Array types, and small operations on vectors and masks."""

from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

_Array = TypeVar("_Array", bound=np.ndarray[Any, Any])

TINY = 1e-12  # a length below this has no direction
GRAVITY = 9.81  # metres per second squared
UP = np.array([0.0, 0.0, 1.0])
UP.flags.writeable = False
_ones = cache(np.ones)
# Linux's allocator keeps twice the largest block that was ever freed. Without this one, which is never touched, the
# temporaries of a long curve go back to the system after each step, and fetching them again is a third of an edit.
np.empty(30 << 20, np.uint8)


def read_only(array: _Array) -> _Array:
    array.flags.writeable = False
    return array


def freeze_arrays(instance: object) -> None:
    """Make a dataclass's arrays read-only, so that edits can share them safely."""
    for value in vars(instance).values():
        if type(value) is np.ndarray:
            value.setflags(write=False)


def empty_vectors(shape: tuple[int, ...]) -> Floats:
    """An array that stores each of its last axis's few components in one run, where numpy's loops are quickest."""
    return np.empty(shape, order="F" if len(shape) == 2 else "C")


def dot(a: Floats, b: Floats) -> Floats:
    if a.ndim == 2 and a.shape == b.shape:  # twice as quick as einsum on a list of short vectors
        return (a * b) @ _ones(a.shape[1])
    return np.einsum("...i,...i->...", a, b)


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """Vectors of length 1. A zero vector stays zero."""
    return vectors / np.maximum(length(vectors), TINY)[..., None]


def cross(a: Floats, b: Floats) -> Floats:
    """`np.cross` without its overhead, which dominates on short arrays."""
    out = empty_vectors(a.shape if a.shape == b.shape else np.broadcast_shapes(a.shape, b.shape))
    out[..., 0] = a[..., 1] * b[..., 2] - a[..., 2] * b[..., 1]
    out[..., 1] = a[..., 2] * b[..., 0] - a[..., 0] * b[..., 2]
    out[..., 2] = a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
    return out


def area_normals(corners: Floats) -> Floats:
    """The normal of each of the (triangles, 3, 3) corners, as long as twice its triangle's area."""
    return cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def turned(points: Floats, angle: ArrayLike) -> Floats:
    """3D points turned about Z."""
    cos, sin = np.cos(angle), np.sin(angle)
    x, y = points[..., 0], points[..., 1]
    out = empty_vectors((*np.shape(along := x * cos - y * sin), 3))
    out[..., 0], out[..., 1], out[..., 2] = along, x * sin + y * cos, points[..., 2]
    return out


def reflected(points: Floats, normal: Floats) -> Floats:
    """Mirror images in the plane through the origin that has this unit normal."""
    return points - 2 * dot(points, normal)[..., None] * normal


def level_direction(angle: float) -> Floats:
    """The unit vector in the ground's plane at `angle` from +X."""
    return np.array([np.cos(angle), np.sin(angle), 0.0])


def smoothstep(share: ArrayLike) -> Floats:
    """Eases from 0 to 1 as `share` goes from 0 to 1, and is flat outside."""
    t = np.clip(np.asarray(share, dtype=float), 0.0, 1.0)
    return t * t * (3 - 2 * t)


def runs(mask: Bools) -> Ints:
    """(runs, 2): the start and the stop (exclusive) of every stretch of True."""
    padded = np.zeros(len(mask) + 2, dtype=bool)
    padded[1:-1] = mask
    return (padded[1:] != padded[:-1]).nonzero()[0].reshape(-1, 2)


def loop_rows(count: int, times: int) -> Ints:
    """The rows that play a loop of `count` samples, whose last is its first again, several times over."""
    return np.arange(times * (count - 1) + 1) % (count - 1)


def owners_and_ranks(counts: Ints) -> tuple[Ints, Ints]:
    """Each item's owner and its rank there. Counts (2, 3) give the owners 0 0 1 1 1 and the ranks 0 1 0 1 2."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def running_total(steps: Floats) -> Floats:
    """The cumulative sum from 0, and so one longer than the steps."""
    return np.concatenate([[0.0], np.cumsum(steps)])


def distance_along(points: Floats) -> Floats:
    """The length of the line through the points, from the first up to each."""
    return running_total(length(np.diff(points, axis=0)))


def interpolate_columns(at: Floats | Ints, known: Floats | Ints, rows: Floats) -> Floats:
    """`np.interp` for each column of rows that lie at the rising places `known`."""
    return np.array([np.interp(at, known, column) for column in rows.T]).T


def interpolate_rows(rows: Floats, at: ArrayLike) -> Floats:
    """Rows at fractional indices, blended linearly and held beyond the ends."""
    index = np.clip(np.asarray(at, dtype=float), 0, len(rows) - 1)
    before = index.astype(int)
    share = (index - before).reshape(index.shape + (1,) * (rows.ndim - 1))
    first = rows.take(before, axis=0)
    blended = np.subtract(rows.take(before + 1, axis=0, mode="clip"), first, dtype=float)
    blended *= share
    blended += first
    return blended


def eased_between(values: Floats, known: Bools) -> Floats:
    """A row for every sample, from the rows of those that are `known`."""
    place = np.interp(np.arange(len(known)), np.flatnonzero(known), np.arange(len(values)))
    before = place.astype(int)
    return interpolate_rows(values, before + smoothstep(place - before))
