"""Boxes, ramps and stairs for blocking a set."""

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.limits import MAX_SET_HEIGHT_METRES
from gaitstudio.model.terrain import Block, BlockKind, SetMesh, Triple

MIN_SIZE_METRES = 0.001
MAX_STEPS = 500
RISER_LEGS, TREAD_LEGS = 0.19, 0.33  # 17 and 29 cm for a person
_SIZES_LEGS = {
    BlockKind.BOX: (1.1, 1.1, 0.9),
    BlockKind.RAMP: (1.6, 4.5, 6 * RISER_LEGS),
    BlockKind.STAIRS: (1.6, 6 * TREAD_LEGS, 6 * RISER_LEGS),
}


def usual_block(kind: BlockKind, leg_length: float, size: Triple | None = None, steps: int | None = None) -> Block:
    """What is not given suits the character."""
    width, length, height = size or (float(f"{legs * leg_length:.2g}") for legs in _SIZES_LEGS[kind])
    if steps is None:
        comfortable = np.clip(np.nan_to_num(height / (RISER_LEGS * leg_length)), 1, MAX_STEPS)
        steps = round(float(comfortable)) if kind is BlockKind.STAIRS else 1
    return Block(kind, (width, length, height), steps)


def block_mesh(block: Block) -> SetMesh:
    """A closed solid, made by drawing its side view across its width."""
    if not all(MIN_SIZE_METRES <= side <= MAX_SET_HEIGHT_METRES for side in block.size):
        raise GaitError(f"Size: each side of a block is from {MIN_SIZE_METRES} to {MAX_SET_HEIGHT_METRES:,} m.")
    if not 1 <= block.steps <= MAX_STEPS:
        raise GaitError(f"Steps: a flight has from 1 to {MAX_STEPS}.")
    steps = block.steps if block.kind is BlockKind.STAIRS else 1
    climb = [(step / steps, (step + top) / steps) for step in range(steps) for top in (0, 1)]
    # Anticlockwise from the foot of the back, from which all of the outline can be seen.
    outline = np.array([(1.0, 0.0), (1.0, 1.0), *([(0.0, 0.0)] if block.kind is BlockKind.RAMP else climb[::-1])])
    count = len(outline)
    vertices = np.vstack([np.column_stack([np.full(count, x), outline - [0.5, 0]]) for x in (0.5, -0.5)])
    fan = np.array([(0, corner, corner + 1) for corner in range(1, count - 1)])
    here, onward = np.arange(count), (np.arange(count) + 1) % count
    around = np.column_stack([here, here + count, onward + count, here, onward + count, onward]).reshape(-1, 3)
    return SetMesh(vertices * block.size, np.vstack([fan, fan[:, ::-1] + count, around]), block=block)
