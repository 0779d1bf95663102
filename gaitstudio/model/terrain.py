"""The ground, where it is not the root's own plane."""

from dataclasses import dataclass

from gaitstudio.maths.arrays import Floats, Ints, freeze_arrays


@dataclass(frozen=True, eq=False)
class Terrain:
    """A triangle mesh, scaled, then turned (Euler XYZ), then moved."""

    name: str
    vertices: Floats  # (vertices, 3)
    triangles: Ints  # (triangles, 3)
    location: tuple[float, float, float] = (0.0, 0.0, 0.0)
    rotation: tuple[float, float, float] = (0.0, 0.0, 0.0)
    scale: tuple[float, float, float] = (1.0, 1.0, 1.0)

    def __post_init__(self) -> None:
        freeze_arrays(self)
