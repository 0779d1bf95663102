"""Finds the open sides of a flight's lowest treads, which are low enough to step onto, though nobody would."""

from collections.abc import Callable

import numpy as np

from gaitstudio.maths.arrays import Bools, Floats, dot, length, turned, unit
from gaitstudio.rig.size import Mobility

RISER_LEGS = 0.04  # less is a bump
EDGE_CELLS, TREAD_RADII = 1.5, 1.2  # within which an edge's direction is measured, and the next tread looked for
MAX_SIDE_COSINE = 0.75  # between the way onto a tread and the way on up

RING = turned(np.array([1.0, 0, 0]), np.linspace(0, 2 * np.pi, 12, endpoint=False))


def are_sideways(lower: Floats, upper: Floats, heights_at: Callable[[Floats], Floats], own: Mobility) -> Bools:
    """For each step between two neighbouring (steps, 3) places, whether it leads onto a flight from its side."""
    riser, cell = RISER_LEGS * own.leg_length, length((upper - lower)[:, None, :2])[..., None]
    near = heights_at((lower + upper)[:, None] / 2 + EDGE_CELLS * cell * RING) - lower[:, 2:]
    above, below = (
        heights_at(each[:, None] + TREAD_RADII * own.radius * RING) - each[:, 2:] for each in (upper, lower)
    )
    onto, onward = (near > riser) @ RING, ((above > riser) & (above < 2 * own.step)) @ RING
    is_on_a_flight = ((below < -riser) & (below > -own.step)).any(axis=1)  # as before a landing that turns
    return (length(onward) > 0.5) & (dot(unit(onto), unit(onward)) < MAX_SIDE_COSINE) & ~is_on_a_flight
