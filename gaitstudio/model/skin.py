"""The surface of a character."""

from dataclasses import dataclass

import numpy as np

from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Floats, Ints, freeze_arrays


@dataclass(frozen=True, eq=False)
class Skin:
    """All of a character's meshes as one.

    A vertex is at the weighted sum, over its four slots, of `world[slot_joints[slot]] @ inverse_bind[slot] @ vertex`.
    Slots let several meshes bind to one joint differently; a rigid attachment is a slot with weight 1.
    """

    vertices: Floats  # (vertices, 3), float32
    normals: Floats  # (vertices, 3), float32
    colours: Floats  # (vertices, 3), float32, sRGB from 0 to 1
    triangles: Ints  # (triangles, 3)
    slots: Ints  # (vertices, 4)
    weights: Floats  # (vertices, 4), float32, summing to 1
    slot_joints: Ints  # (slots,)
    inverse_bind: Floats  # (slots, 4, 4)

    def __post_init__(self) -> None:
        freeze_arrays(self)

    def blended(self, by_slot: Floats) -> Floats:
        """(vertices, 4, 4): each vertex's weighted sum of a matrix for each slot."""
        parts = (by_slot[self.slots[:, column]] * self.weights[:, column, None, None] for column in range(4))
        return sum(parts, next(parts))

    def posed(self, world: Floats) -> Floats:
        """(vertices, 3), given the joints' world matrices."""
        return transform.apply(
            self.blended((world[self.slot_joints] @ self.inverse_bind).astype(np.float32)), self.vertices
        )
