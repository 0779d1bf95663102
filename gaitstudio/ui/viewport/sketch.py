"""A list of lines, fills, markers and labels for one frame. It knows nothing of OpenGL.

Positions are in the world, widths and sizes in pixels. A colour is "#rrggbb", red, green, blue and alpha from 0 to 1,
or an array with one such row for each item. What is `on_top` is never hidden by the character or the terrain.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Floats

Rgba = tuple[float, float, float, float]
Colour = str | Sequence[float] | Floats

SADDLE_SHARE = 0.2
_TURN = np.linspace(0, 2 * np.pi, 49)
_UNIT_CIRCLE = np.stack([np.cos(_TURN), np.sin(_TURN), np.zeros_like(_TURN)], axis=-1)


@lru_cache(maxsize=256)
def rgba(colour: str, alpha: float = 1.0) -> Rgba:
    red, green, blue = (int(colour[start : start + 2], 16) / 255 for start in (1, 3, 5))
    return red, green, blue, alpha


def _numbers(colour: Colour) -> ArrayLike:
    return rgba(colour) if isinstance(colour, str) else colour


def circle_points(centre: ArrayLike, radius: float, normal: Floats = UP) -> Floats:
    """A closed polyline."""
    flat = _UNIT_CIRCLE if normal is UP else quat.rotate(quat.between(UP, normal), _UNIT_CIRCLE)
    return np.asarray(centre, dtype=float) + flat * radius


def band_points(centre: ArrayLike, radius: float) -> Floats:
    """A level ring that rises and dips twice, like a saddle, so that it has a shape from the side too."""
    return circle_points(centre, radius) + np.outer(np.cos(2 * _TURN), UP) * radius * SADDLE_SHARE


def segments_of(polylines: Floats) -> Floats:
    """(segments, 2, 3) from (..., points, 3)."""
    return np.stack([polylines[..., :-1, :], polylines[..., 1:, :]], axis=-2).reshape(-1, 2, polylines.shape[-1])


def fans_of(outlines: Floats) -> Floats:
    """(triangles, 3, 3) that fill closed (..., points, 3) outlines from their middles."""
    middle = np.broadcast_to(outlines[..., :-1, :].mean(axis=-2, keepdims=True), outlines[..., 1:, :].shape)
    return np.stack([middle, outlines[..., :-1, :], outlines[..., 1:, :]], axis=-2).reshape(-1, 3, 3)


class Shape(IntEnum):
    DISC = 0
    SQUARE = 1
    DIAMOND = 2
    RING = 3


@dataclass(frozen=True)
class Label:
    point: Floats
    text: str
    colour: str
    offset: tuple[float, float]  # pixels from the point to the label's middle
    boxed: bool


class Layer:
    """Rows as the shaders take them."""

    def __init__(self) -> None:
        self.fills: list[Floats] = []  # for each corner: position, colour
        self.lines: list[Floats] = []  # start, end, colour, width


class Sketch:
    def __init__(self) -> None:
        self.in_scene, self.on_top = Layer(), Layer()
        self.marks: list[Floats] = []  # position, colour, size, shape
        self.labels: list[Label] = []

    def lines(self, segments: ArrayLike, colour: Colour, width: float = 1.5, on_top: bool = False) -> None:
        """Separate (segments, 2, 3)."""
        ends = np.reshape(segments, (-1, 6))
        rows = np.empty((len(ends), 11), np.float32)
        rows[:, :6], rows[:, 6:10], rows[:, 10] = ends, _numbers(colour), width
        (self.on_top if on_top else self.in_scene).lines.append(rows)

    def polyline(self, points: ArrayLike, colour: Colour, width: float = 1.5, on_top: bool = False) -> None:
        """One (points, 3) line, or several as (lines, points, 3)."""
        self.lines(segments_of(np.asarray(points, dtype=float)), colour, width, on_top)

    def triangles(self, corners: ArrayLike, colour: Colour, on_top: bool = False) -> None:
        """Unlit (triangles, 3, 3)."""
        points = np.reshape(corners, (-1, 3, 3))
        rows = np.empty((len(points), 3, 7), np.float32)
        rows[..., :3], rows[..., 3:] = points, np.reshape(_numbers(colour), (-1, 1, 4))
        (self.on_top if on_top else self.in_scene).fills.append(rows.reshape(-1, 7))

    def markers(self, points: ArrayLike, colour: Colour, size: ArrayLike = 11.0, shape: Shape = Shape.DISC) -> None:
        """Handles of a fixed size on the screen, with a dark rim. They are always on top."""
        places = np.reshape(points, (-1, 3))
        rows = np.empty((len(places), 9), np.float32)
        rows[:, :3], rows[:, 3:7], rows[:, 7], rows[:, 8] = places, _numbers(colour), size, shape
        self.marks.append(rows)

    def label(
        self,
        point: ArrayLike,
        text: str,
        colour: str = "#e6e8ec",
        offset: tuple[float, float] = (0.0, -22.0),
        boxed: bool = True,
    ) -> None:
        """One line of plain text."""
        self.labels.append(Label(np.asarray(point, dtype=float), text, colour, offset, boxed))
