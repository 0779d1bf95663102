"""Joins the skin weights of meshes that have different numbers of them."""

from collections.abc import Sequence

import numpy as np

from gaitstudio.maths.arrays import Floats, Ints


def joined_bindings(bindings: Sequence[tuple[Ints, Floats]]) -> tuple[Ints, Floats]:
    """Slots and weights, the strongest first, with as many columns as some vertex uses, rounded up to four."""
    width = 4 * max(-(-int(np.flatnonzero(weights.any(axis=0)).max(initial=0) + 1) // 4) for _, weights in bindings)

    def fitted(values: np.ndarray) -> np.ndarray:
        return np.pad(values[:, :width], ((0, 0), (0, max(width - values.shape[1], 0))))

    return np.concatenate([fitted(each[0]) for each in bindings]), np.concatenate(
        [fitted(each[1]) for each in bindings]
    )
