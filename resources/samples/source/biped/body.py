"""The mannequin's surface: pale shells over dark joints, each lofted through a few cross-sections."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from biped.bones import HEADS, HEEL_Y, NAMES, SIDES, TAILS, TOE_Y, rest_axes
from gaitstudio.maths.arrays import Floats, Ints, cross, dot, length, smoothstep, unit
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.skin import Skin

Colour = tuple[float, float, float]
SHELL: Colour = (0.87, 0.85, 0.81)
JOINT: Colour = (0.27, 0.30, 0.35)
ACCENT: Colour = (0.93, 0.52, 0.22)
SHOE: Colour = (0.5, 0.54, 0.6)  # neutral, because the viewport tints a planted foot

# Cross-sections: how far along, half the width, half the depth, and how far the middle lies forwards.
Sections = Sequence[tuple[float, float, float, float]]
HIPS: Sections = [
    (0.838, 0, 0, 0), (0.846, 0.035, 0.05, 0), (0.885, 0.085, 0.088, -0.008), (0.935, 0.14, 0.106, -0.012),
    (0.985, 0.158, 0.104, -0.008), (1.03, 0.146, 0.095, -0.002), (1.048, 0.13, 0.085, 0), (1.05, 0, 0, 0),
]  # fmt: skip
WAIST: Sections = [
    (1.02, 0.118, 0.074, 0), (1.05, 0.12, 0.077, 0), (1.1, 0.114, 0.077, 0), (1.15, 0.116, 0.079, 0),
    (1.21, 0.122, 0.082, 0),
]  # fmt: skip
CHEST: Sections = [
    (1.145, 0, 0, 0), (1.147, 0.118, 0.082, 0), (1.17, 0.134, 0.095, 0.001), (1.23, 0.148, 0.108, 0.004),
    (1.3, 0.165, 0.12, 0.007), (1.36, 0.176, 0.119, 0.004), (1.415, 0.178, 0.103, -0.005),
    (1.455, 0.158, 0.081, -0.012), (1.483, 0.105, 0.062, -0.015), (1.5, 0.055, 0.048, -0.015), (1.501, 0, 0, -0.015),
]  # fmt: skip
NECK: Sections = [(1.47, 0.047, 0.047, -0.016), (1.53, 0.04, 0.042, -0.008), (1.61, 0.042, 0.045, 0)]
HEAD: Sections = [
    (1.548, 0, 0, 0.052), (1.555, 0.027, 0.03, 0.048), (1.58, 0.053, 0.061, 0.031), (1.62, 0.071, 0.086, 0.015),
    (1.66, 0.081, 0.099, 0.008), (1.7, 0.084, 0.102, 0.005), (1.74, 0.075, 0.091, 0.003),
    (1.772, 0.054, 0.066, 0.002), (1.79, 0.027, 0.034, 0.002), (1.795, 0, 0, 0.002),
]  # fmt: skip
VISOR: Sections = [
    (1.648, 0, 0, 0.04), (1.65, 0.06, 0.062, 0.04), (1.661, 0.074, 0.073, 0.041), (1.69, 0.077, 0.075, 0.04),
    (1.702, 0.064, 0.064, 0.039), (1.704, 0, 0, 0.039),
]  # fmt: skip
# On limbs, the first number is a share of the bone.
LIMBS: dict[str, Sections] = {
    "upperarm": [
        (-0.2, 0, 0, 0), (-0.16, 0.032, 0.035, 0), (-0.05, 0.053, 0.057, 0), (0.12, 0.056, 0.06, 0),
        (0.36, 0.046, 0.052, 0), (0.6, 0.043, 0.049, 0.001), (0.86, 0.037, 0.039, 0), (0.93, 0.031, 0.033, 0),
        (0.94, 0, 0, 0),
    ],
    "lowerarm": [
        (0.06, 0, 0, 0), (0.07, 0.031, 0.032, 0), (0.16, 0.039, 0.041, 0), (0.34, 0.04, 0.044, 0),
        (0.66, 0.03, 0.035, 0), (0.92, 0.023, 0.028, 0), (0.95, 0, 0, 0),
    ],
    "thigh": [
        (-0.03, 0, 0, 0), (0.0, 0.05, 0.056, 0), (0.1, 0.074, 0.083, 0.002), (0.28, 0.078, 0.088, 0.005),
        (0.55, 0.069, 0.077, 0.006), (0.8, 0.055, 0.06, 0.002), (0.93, 0.048, 0.051, 0), (0.955, 0.04, 0.042, 0),
        (0.96, 0, 0, 0),
    ],
    "calf": [
        (0.04, 0, 0, 0), (0.045, 0.039, 0.041, 0), (0.09, 0.048, 0.051, -0.002), (0.22, 0.054, 0.061, -0.01),
        (0.38, 0.053, 0.06, -0.011), (0.62, 0.04, 0.044, -0.004), (0.85, 0.031, 0.034, 0), (0.94, 0.03, 0.034, 0),
        (0.95, 0, 0, 0),
    ],
}  # fmt: skip
HAND: Sections = [
    (0.04, 0, 0, 0), (0.08, 0.017, 0.025, 0), (0.3, 0.02, 0.04, 0), (0.55, 0.018, 0.043, 0), (0.8, 0.014, 0.037, 0),
    (0.96, 0.01, 0.024, 0), (1.0, 0, 0, 0),
]  # fmt: skip
HAND_CURL = 0.035  # how far the fingertips bend in towards the thigh
BALL_RADII = {"lowerarm": 0.035, "hand": 0.023, "thigh": 0.07, "calf": 0.048, "foot": 0.034}
# Along Y: half the width, and the heights of the sole and of the top.
FOOT = [
    (0.07, 0, 0.035, 0.035), (0.068, 0.02, 0.008, 0.06), (HEEL_Y, 0.03, 0, 0.074), (0.03, 0.037, 0, 0.086),
    (-0.03, 0.04, 0, 0.09), (-0.075, 0.045, 0, 0.072), (-0.115, 0.049, 0, 0.055), (-0.135, 0.05, 0, 0.049),
    (-0.165, 0.047, 0, 0.043), (TOE_Y, 0.032, 0, 0.034), (-0.21, 0.018, 0.007, 0.026), (-0.212, 0, 0.016, 0.016),
]  # fmt: skip
SPINE_BLEND = 0.06  # half the height over which one joint of the spine hands over to the next


class _Piece(NamedTuple):
    rings: Floats  # (rings, points, 3)
    colour: Colour
    weights: Floats  # (rings * points, joints)


def make_skin(skeleton: Skeleton) -> Skin:
    pieces = _trunk() + [piece for side in SIDES for piece in _limbs(side)]
    vertices, triangles, normals, colours, weights = [], [], [], [], []
    count = 0
    for piece in pieces:
        points, faces, used = _surface(piece.rings)
        vertices.append(points)
        normals.append(_normals(points, faces))
        triangles.append(faces + count)
        colours.append(np.tile(piece.colour, (len(points), 1)))
        weights.append(piece.weights[used])
        count += len(points)
    by_joint = np.concatenate(weights)
    slots = np.argsort(-by_joint, axis=1, kind="stable")[:, :4]
    strongest = np.take_along_axis(by_joint, slots, axis=1)
    return Skin(
        np.concatenate(vertices).astype(np.float32),
        np.concatenate(normals).astype(np.float32),
        np.concatenate(colours).astype(np.float32),
        np.concatenate(triangles),
        np.where(strongest > 0, slots, 0),
        strongest.astype(np.float32),
        np.arange(len(skeleton)),
        np.linalg.inv(rest_matrices(skeleton)),
    )


def _trunk() -> list[_Piece]:
    def upright(sections: Sections, points: int, squareness: float = 1.0) -> Floats:
        return _loft(sections, np.zeros(3), np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]), 1.0, points, squareness)

    spine = ["pelvis", "spine_01", "spine_02", "spine_03"]
    waist, chest, neck = upright(WAIST, 16, 0.9), upright(CHEST, 20, 0.85), upright(NECK, 10)
    return [
        _rigid(upright(HIPS, 20, 0.9), SHELL, "pelvis"),
        _blended(waist, JOINT, spine, 2, SPINE_BLEND),
        _blended(chest, SHELL, spine, 2, SPINE_BLEND),
        _blended(neck, JOINT, ["spine_03", "neck_01", "head"], 2, 0.03),
        _rigid(upright(HEAD, 18), SHELL, "head"),
        _rigid(upright(VISOR, 18, 0.9), ACCENT, "head"),
    ]


def _limbs(side: str) -> list[_Piece]:
    def along(bone: str, sections: Sections, points: int, squareness: float = 1.0) -> Floats:
        name = f"{bone}_{side}"
        return _loft(
            sections, HEADS[name], rest_axes(name), float(length(TAILS[name] - HEADS[name])), points, squareness
        )

    pieces = [_rigid(along(bone, sections, 12), SHELL, f"{bone}_{side}") for bone, sections in LIMBS.items()]
    for bone, radius in BALL_RADII.items():
        name = f"{bone}_{side}"
        pieces.append(
            _rigid(_oval(HEADS[name], np.eye(3), radius, radius, 10), SHELL if bone == "thigh" else JOINT, name)
        )

    hand, sign = f"hand_{side}", SIDES[side]
    axes = rest_axes(hand)
    palm = -sign * np.sign(axes[0, 0]) * axes[:, 0]
    curl = np.array([section[0] for section in HAND])[:, None, None] ** 3 * HAND_CURL * palm
    pieces.append(_rigid(along("hand", HAND, 10, 0.8) + curl, SHELL, hand))
    thumb_way = unit(axes[:, 1] + 0.5 * axes[:, 2] + 0.35 * palm)
    thumb_axes = np.stack([unit(cross(thumb_way, axes[:, 2])), thumb_way, axes[:, 2]], axis=1)
    thumb = _oval(HEADS[hand] + 0.022 * axes[:, 2] + 0.03 * axes[:, 1] + 0.035 * thumb_way, thumb_axes, 0.014, 0.042, 6)
    pieces.append(_rigid(thumb, SHELL, hand))

    y, half_width, sole, top = np.array(FOOT).T[..., None]
    across, upward = _outline(12, 0.6)
    height = sole + (top - sole) * (np.clip(upward / 0.9, -1, 1) + 1) / 2  # the clip makes the sole flat
    shoe = np.stack(np.broadcast_arrays(HEADS[f"foot_{side}"][0] + half_width * across, y, height), axis=-1)
    return [*pieces, _blended(shoe, SHOE, [f"foot_{side}", f"ball_{side}"], 1, 0.02, bias=0.02)]


def _outline(points: int, squareness: float) -> tuple[Floats, Floats]:
    """A unit circle, which a `squareness` below 1 pushes out towards a square."""
    angles = 2 * np.pi * np.arange(points) / points
    across, forward = (
        np.sign(wave) * np.abs(wave) ** squareness for wave in np.round([np.sin(angles), np.cos(angles)], 12)
    )
    return across, forward


def _loft(sections: Sections, origin: Floats, axes: Floats, size: float, points: int, squareness: float) -> Floats:
    far, half_width, half_depth, shift = np.array(sections).T[..., None]
    across, forward = _outline(points, squareness)
    local = np.stack(np.broadcast_arrays(half_width * across, far * size, shift + half_depth * forward), axis=-1)
    return origin + local @ axes.T


def _oval(centre: Floats, axes: Floats, radius: float, half_length: float, points: int) -> Floats:
    angles = np.linspace(0, np.pi, 7)
    widths = np.round(radius * np.sin(angles), 9)
    sections = [(-np.cos(angle), width, width, 0.0) for angle, width in zip(angles, widths, strict=True)]
    return _loft(sections, centre, axes, half_length, points, 1.0)


def _rigid(rings: Floats, colour: Colour, joint: str) -> _Piece:
    return _blended(rings, colour, [joint], 0, 1.0)


def _blended(rings: Floats, colour: Colour, chain: list[str], axis: int, blend: float, bias: float = 0.0) -> _Piece:
    """Each joint of the chain takes over from the one before where its bone begins, measured along a world axis."""
    places = rings.reshape(-1, 3)[:, axis]
    weights = np.zeros((len(places), len(NAMES)))
    weights[:, NAMES.index(chain[0])] = 1
    for name in chain[1:]:
        way = np.sign(TAILS[name][axis] - HEADS[name][axis])
        share = smoothstep(((places - HEADS[name][axis]) * way + bias + blend) / (2 * blend))
        weights *= 1 - share[:, None]
        weights[:, NAMES.index(name)] = share
    return _Piece(rings, colour, weights)


def _surface(rings: Floats) -> tuple[Floats, Ints, Ints]:
    """Points, triangles that face outwards, and which of the rings' points were used. A closed ring is one point."""
    index = np.arange(rings.shape[0] * rings.shape[1]).reshape(rings.shape[:2])
    closed = np.ptp(rings, axis=1).max(axis=1) < 1e-9
    index[closed] = index[closed, :1]
    beside = np.roll(index, -1, axis=1)
    corners = [(index[:-1], beside[:-1], beside[1:]), (index[:-1], beside[1:], index[1:])]
    faces = np.concatenate([np.stack(triple, axis=-1).reshape(-1, 3) for triple in corners])
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    used, renumbered = np.unique(faces, return_inverse=True)
    points, faces = rings.reshape(-1, 3)[used], renumbered.reshape(-1, 3)
    a, b, c = (points - points.mean(axis=0))[faces.T]
    return points, faces if dot(a, cross(b, c)).sum() > 0 else faces[:, ::-1], used


def _normals(points: Floats, faces: Ints) -> Floats:
    a, b, c = points[faces.T]
    sums = np.zeros_like(points)
    np.add.at(sums, faces, cross(b - a, c - a)[:, None])
    return unit(sums)
