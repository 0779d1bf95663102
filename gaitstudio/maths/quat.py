"""Unit quaternions as (..., 4) arrays in the order w, x, y, z. Every function broadcasts.

An Euler order is spelled as in Blender: "XYZ" turns about X first and about Z last, all fixed axes.
Euler angles are always stored as (x, y, z), whatever their order.
"""

import numpy as np
from numpy.typing import ArrayLike

from gaitstudio.maths.arrays import TINY, UP, Floats, cross, dot, empty_vectors, length, read_only, unit

LOCKED_COSINE = 1e-6
IDENTITY = read_only(np.array([1.0, 0.0, 0.0, 0.0]))
EULER_ORDERS = ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")


def multiply(a: Floats, b: Floats) -> Floats:
    """The rotation `b` followed by `a`."""
    # As pairs of complex numbers it takes a third of the array operations.
    p, q = (np.ascontiguousarray(each, dtype=np.float64).view(np.complex128) for each in (a, b))
    conjugate = q.conj()
    first = p[..., 0] * q[..., 0] - p[..., 1] * conjugate[..., 1]
    out = np.empty((*first.shape, 2), np.complex128)
    out[..., 0], out[..., 1] = first, p[..., 0] * q[..., 1] + p[..., 1] * conjugate[..., 0]
    return out.view(np.float64)


def inverse(q: Floats) -> Floats:
    return q * np.array([1.0, -1.0, -1.0, -1.0])


def normalised(q: Floats) -> Floats:
    """Unit length. A quaternion of zero length becomes the identity."""
    size = length(q)[..., None]
    if size.size == 0 or size.min() > TINY:
        return q / size
    return np.where(size > TINY, q / np.maximum(size, TINY), IDENTITY)


def rotate(q: Floats, vectors: Floats) -> Floats:
    if q.ndim == 1:
        return vectors @ to_matrix(q).T
    twice = 2 * cross(q[..., 1:], vectors)
    return vectors + q[..., :1] * twice + cross(q[..., 1:], twice)


def from_axis_angle(axis: Floats, angle: ArrayLike) -> Floats:
    half = np.asarray(angle, dtype=float) / 2
    out = empty_vectors((*np.broadcast(axis[..., 0], half).shape, 4))
    out[..., 0] = np.cos(half)
    np.multiply(axis, np.sin(half)[..., None], out=out[..., 1:])
    return out


def from_yaw(angle: ArrayLike) -> Floats:
    return from_axis_angle(UP, angle)


def yaw(q: Floats) -> Floats:
    """The part of the rotation that is about Z, from -pi to pi."""
    w, z = q[..., 0], q[..., 3]
    return np.arctan2(2 * w * z, w * w - z * z)


def from_rotation_vector(vectors: Floats) -> Floats:
    return from_axis_angle(unit(vectors), length(vectors))


def to_rotation_vector(q: Floats) -> Floats:
    """Axis times angle, the short way round."""
    q = np.where(q[..., :1] < 0, -q, q)
    return unit(q[..., 1:]) * (2 * np.arctan2(length(q[..., 1:]), q[..., 0]))[..., None]


def between(start: Floats, end: Floats) -> Floats:
    """The smallest rotation that turns the direction `start` into `end`. The identity if either is zero."""
    a, b = np.broadcast_arrays(unit(start), unit(end))
    q = np.concatenate([1 + dot(a, b)[..., None], cross(a, b)], axis=-1)
    opposite = q[..., 0] < 1e-12
    if opposite.any():
        q[opposite, 1:] = cross(a[opposite], np.eye(3)[np.abs(a[opposite]).argmin(axis=-1)])
    return normalised(q)


def slerp(a: Floats, b: Floats, share: ArrayLike) -> Floats:
    step = to_rotation_vector(multiply(inverse(a), b))
    return multiply(a, from_rotation_vector(step * np.asarray(share, dtype=float)[..., None]))


def continuous(q: Floats) -> Floats:
    """The same rotations, with neighbours along the first axis in one hemisphere."""
    if not (flips := dot(q[1:], q[:-1]) < 0).any():
        return q.copy(order="K")
    signs = np.ones(q.shape[:-1])
    signs[1:] = np.cumprod(np.where(flips, -1.0, 1.0), axis=0)
    return q * signs[..., None]


def mean(q: Floats) -> Floats:
    """The average along the first axis, for rotations that lie near each other."""
    return normalised(continuous(q).mean(axis=0))


def to_matrix(q: Floats, out: Floats | None = None) -> Floats:
    w, x, y, z = q.tolist() if q.ndim == 1 else (q[..., 0], q[..., 1], q[..., 2], q[..., 3])
    m = np.empty((*q.shape[:-1], 3, 3)) if out is None else out
    m[..., 0, 0], m[..., 0, 1], m[..., 0, 2] = 1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)
    m[..., 1, 0], m[..., 1, 1], m[..., 1, 2] = 2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)
    m[..., 2, 0], m[..., 2, 1], m[..., 2, 2] = 2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)
    return m


def from_matrix(m: Floats) -> Floats:
    """The quaternions of (..., 3, 3) rotation matrices."""
    xx, yy, zz = m[..., 0, 0], m[..., 1, 1], m[..., 2, 2]
    wx, wy, wz = m[..., 2, 1] - m[..., 1, 2], m[..., 0, 2] - m[..., 2, 0], m[..., 1, 0] - m[..., 0, 1]
    xy, xz, yz = m[..., 0, 1] + m[..., 1, 0], m[..., 0, 2] + m[..., 2, 0], m[..., 1, 2] + m[..., 2, 1]
    squares = [1 + xx + yy + zz, 1 + xx - yy - zz, 1 - xx + yy - zz, 1 - xx - yy + zz]
    # Each row is the quaternion times one of its own components; the largest loses the least precision.
    rows = [[squares[0], wx, wy, wz], [wx, squares[1], xy, xz], [wy, xy, squares[2], yz], [wz, xz, yz, squares[3]]]
    best = np.argmax(squares, axis=0)
    return normalised(np.stack([np.choose(best, column) for column in rows], axis=-1))


def _axes(order: str) -> tuple[int, int, int, int]:
    """The order's axis indices, and 1 for a right-handed order or -1 for the others."""
    first, second, third = ("XYZ".index(letter) for letter in order)
    return first, second, third, 1 if (second - first) % 3 == 1 else -1


def from_euler(angles: Floats, order: str = "XYZ") -> Floats:
    i, j, k, sign = _axes(order)
    cos, sin = np.cos(angles / 2), np.sin(angles / 2)
    cc, ss = cos[..., i] * cos[..., k], sin[..., i] * sin[..., k]
    cs, sc = cos[..., i] * sin[..., k], sin[..., i] * cos[..., k]
    cj, sj = cos[..., j], sign * sin[..., j]
    out = empty_vectors((*angles.shape[:-1], 4))
    out[..., 0] = cj * cc + sj * ss
    out[..., 1 + i] = cj * sc - sj * cs
    out[..., 1 + j] = sign * (cj * ss + sj * cc)
    out[..., 1 + k] = cj * cs - sj * sc
    return out


def to_euler(q: Floats, order: str = "XYZ") -> Floats:
    """Angles from -pi to pi, the middle one within a quarter turn."""
    i, j, k, sign = _axes(order)
    w, a, b, c = q[..., 0], q[..., 1 + i], sign * q[..., 1 + j], q[..., 1 + k]
    # The outer angles' half sum and half difference stay exact in gimbal lock, where one of them is free.
    half_sum, half_difference = np.arctan2(a + c, w - b), np.arctan2(c - a, w + b)
    out = empty_vectors((*q.shape[:-1], 3))
    out[..., i], out[..., k] = half_sum - half_difference, half_sum + half_difference
    out[..., j] = sign * (2 * np.arctan2(np.hypot(w + b, c - a), np.hypot(w - b, a + c)) - np.pi / 2)
    return wrapped(out)


def wrapped(angles: Floats) -> Floats:
    """The same angles, from -pi to pi."""
    return angles - 2 * np.pi * np.round(angles / (2 * np.pi))


def unwrapped(angles: Floats) -> Floats:
    """Without jumps of a full turn along the first axis. Several times as quick as `np.unwrap`."""
    turns = np.zeros_like(angles)
    np.cumsum(np.round((angles[1:] - angles[:-1]) / (2 * np.pi)), axis=0, out=turns[1:])
    return angles - 2 * np.pi * turns


def _other_euler(angles: Floats, order: str) -> Floats:
    """The second set of angles that gives the same rotation."""
    other = angles + np.pi
    middle = _axes(order)[1]
    other[..., middle] = np.pi - angles[..., middle]
    return other


def to_euler_near(q: Floats, near: Floats, order: str = "XYZ") -> Floats:
    """The Euler angles of each rotation that are nearest to `near`."""
    angles = to_euler(q, order)
    first, second = wrapped(angles - near), wrapped(_other_euler(angles, order) - near)
    return near + np.where((dot(second, second) < dot(first, first))[..., None], second, first)


def _through_gimbal_lock(angles: Floats, order: str) -> Floats:
    """Where the middle angle is a quarter turn, the first is free. It keeps the value that it has nearby."""
    i, j, k, sign = _axes(order)
    locked = np.abs(np.cos(angles[..., j])) < LOCKED_COSINE
    if locked.any():
        rows = np.arange(len(angles)).reshape(-1, *[1] * (locked.ndim - 1))
        before = np.maximum.accumulate(np.where(locked, -1, rows), axis=0)
        nearby = np.take_along_axis(angles[..., i], np.where(before < 0, locked.argmin(axis=0), before), axis=0)
        change = (nearby * ~locked.all(axis=0) - angles[..., i]) * locked
        angles[..., i] += change
        angles[..., k] += change * sign * np.sign(angles[..., j])
    return angles


def to_euler_track(q: Floats, order: str = "XYZ", row: int = 0, near: Floats | None = None) -> Floats:
    """Euler angles without flips or jumps along the first axis. On `row` they are as close to `near` as they can be."""
    return without_flips(_through_gimbal_lock(to_euler(q, order), order), order, row, near)


def without_flips(angles: Floats, order: str, row: int = 0, near: Floats | None = None) -> Floats:
    """Euler angles that give the same rotations, each as near as can be to the one before. See `to_euler_track`."""
    other = _other_euler(angles, order)
    stay, swap = wrapped(angles[1:] - angles[:-1]), wrapped(other[1:] - angles[:-1])
    flipped = np.zeros(angles.shape[:-1], dtype=bool)
    flipped[1:] = np.cumsum(dot(swap, swap) < dot(stay, stay), axis=0) % 2 == 1
    if near is None:
        return unwrapped(np.where(flipped[..., None], other, angles))
    flipped ^= flipped[row] ^ (length(wrapped(other[row] - near)) < length(wrapped(angles[row] - near)))
    track = unwrapped(np.where(flipped[..., None], other, angles))
    return track + 2 * np.pi * np.round((near - track[row]) / (2 * np.pi))
