"""Simple solids, each riding on one joint, gathered into a skin."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import UP, Floats, Ints, area_normals, length, unit
from gaitstudio.model.skin import Skin

SIDES, RINGS = 14, 11
Colour = tuple[float, float, float]


@dataclass
class Sculpture:
    joints: list[Ints] = field(default_factory=list)
    vertices: list[Floats] = field(default_factory=list)
    colours: list[Floats] = field(default_factory=list)
    triangles: list[Ints] = field(default_factory=list)

    def ball(self, joint: int, centre: Floats, radii: ArrayLike, colour: Colour, stripe: Colour | None = None) -> None:
        """An ellipsoid whose poles lie along Y. `stripe` bands it across that axis."""
        fine = 1 if np.max(radii) < 0.1 else 2
        angles = np.linspace(0, np.pi, (RINGS - 3) * fine + 1)
        shell = _turned_profile(np.sin(angles), -np.cos(angles), SIDES - 4 if fine == 1 else SIDES + 6)
        points = shell[..., [1, 2, 0]]
        colours = np.broadcast_to(np.array(colour), points.shape).copy()
        if stripe is not None:
            colours[3:-2:3] = stripe
        colours *= 0.86 + 0.14 * points[..., 2:]  # a darker belly
        self._add_grid(joint, centre + points * np.asarray(radii), colours)

    def spindle(self, joint: int, start: Floats, end: Floats, radii: tuple[float, float], colour: Colour) -> None:
        """A tapered limb that swells a little near its start."""
        shares = np.array([0, 0, 0.12, 0.3, 0.55, 0.8, 1, 1])
        widths = np.interp(shares, [0, 1], radii) * [0, 0.78, 1.05, 1.16, 1.04, 0.92, 0.82, 0]
        shell = _turned_profile(widths, shares * length(end - start), SIDES - 4)
        self._add_grid(joint, start + quat.rotate(quat.between(UP, end - start), shell), np.array(colour))

    def block(self, joint: int, base: Floats, halves: ArrayLike, height: float, colour: Colour, top: float = 1) -> None:
        """A box on `base` with flat faces. Its top is `top` times as wide: 0 makes a roof."""
        square = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * np.r_[halves, 0]
        corners = base + np.concatenate([square, square * max(top, 0.01) + UP * height])
        faces = [
            (3, 2, 1, 0),
            (4, 5, 6, 7),
            *((side, (side + 1) % 4, (side + 1) % 4 + 4, side + 4) for side in range(4)),
        ]
        triangles = np.arange(6)[:, None, None] * 4 + np.array([(0, 1, 2), (0, 2, 3)])
        self._add(joint, corners[np.ravel(faces)], np.array(colour), triangles.reshape(-1, 3))

    def _add_grid(self, joint: int, points: Floats, colours: Floats) -> None:
        index = np.arange(points[..., 0].size).reshape(points.shape[:2])
        beside = np.roll(index, -1, axis=1)
        quads = np.stack([index[:-1], beside[:-1], beside[1:], index[1:]], axis=-1).reshape(-1, 4)
        self._add(joint, points.reshape(-1, 3), colours.reshape(-1, 3), quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))

    def _add(self, joint: int, points: Floats, colours: Floats, triangles: Ints) -> None:
        self.triangles.append(triangles + sum(map(len, self.vertices)))
        self.vertices.append(points)
        self.colours.append(np.broadcast_to(colours, points.shape))
        self.joints.append(np.full(len(points), joint))

    def skin(self, joint_places: Floats, scale: float) -> Skin:
        """The shapes as a skin, for a skeleton whose joints are not turned."""
        vertices, triangles = np.concatenate(self.vertices), np.concatenate(self.triangles)
        corners = vertices[triangles]
        faces = area_normals(corners)
        normals = np.zeros_like(vertices)
        np.add.at(normals, triangles, faces[:, None])
        normals[length(normals) < 1e-12] = UP
        slots, weights = np.zeros((len(vertices), 4), int), np.zeros((len(vertices), 4), np.float32)
        slots[:, 0], weights[:, 0] = np.concatenate(self.joints), 1.0
        floats = (
            values.astype(np.float32) for values in (vertices * scale, unit(normals), np.concatenate(self.colours))
        )
        points, directions, colours = floats
        bind = transform.compose(-joint_places * scale, quat.IDENTITY)
        solid = triangles[length(faces) > 1e-12]
        return Skin(points, directions, colours, solid, slots, weights, np.arange(len(joint_places)), bind)


def _turned_profile(radii: Floats, heights: Floats, sides: int) -> Floats:
    """(rings, sides, 3): a profile turned about Z."""
    around = np.arange(sides) * 2 * np.pi / sides
    rings = np.outer(radii, np.cos(around)), np.outer(radii, np.sin(around)), np.outer(heights, np.ones(sides))
    return np.stack(rings, axis=-1)
