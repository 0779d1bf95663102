"""The foot lock: a track keeps still through each plant, and the swings take up the difference."""

from collections.abc import Callable

import numpy as np

from gaitstudio.maths.arrays import Bools, Floats, eased_between, runs


def lock_offsets(
    track: Floats,
    held: Bools,
    place_of: Callable[[slice], Floats],
    fade: Callable[[Floats, Bools], Floats] = eased_between,
) -> Floats:
    """What to add to a (frames, columns) track so that it does not move while it is `held`.

    `place_of` gives a plant's place from its rows. `fade` spreads the offsets of the held rows over all rows.
    """
    if not held.any():
        return np.zeros_like(track)
    plants = runs(held)
    places = np.array([place_of(slice(start, stop)) for start, stop in plants.tolist()])
    return fade(np.repeat(places, plants[:, 1] - plants[:, 0], axis=0) - track[held], held)
