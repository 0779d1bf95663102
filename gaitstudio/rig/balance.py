"""Keeps a centre of mass over its feet, as an inverted pendulum.

The floor must push at the zero-moment point, which lies behind the centre by height / gravity times its acceleration.
Only the feet that are down can push, so the centre is moved by what brings that point onto them.
"""

import numpy as np

from gaitstudio.maths.arrays import Bools, Floats
from gaitstudio.maths.signals import smoothed, two_sided_decay

NOISE_SHARE = 0.25  # of the time that the body takes to topple: a quicker wobble is the limbs', and cannot upset it
_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_OUTWARDS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def toppling_frames(height: float, gravity: float, fps: float) -> float:
    """The frames in which a body that is off balance gets e times as far off."""
    return float(np.sqrt(height / gravity)) * fps


def balancing_shift(
    centre: Floats, soles: Floats, down: Bools, toppling: float, half_width: float = 0.0, share: Floats | float = 1.0
) -> Floats:
    """(frames, 3): the level shift of the (frames, 3) centre that balances it on each frame, by that frame's `share`.

    `soles` is (frames, feet, points, 3): where the (frames, feet) are `down`, all within `half_width` of them bears.
    """
    push = centre[:, :2].copy()
    if len(push) > 2:
        bend = smoothed(np.diff(push, 2, axis=0), NOISE_SHARE * toppling)
        push -= toppling**2 * np.pad(bend, ((1, 1), (0, 0)), "edge")
    # How far the point lies beyond the outline of the standing feet, in each direction.
    edges = np.full((len(push), len(_OUTWARDS)), -np.inf)
    for foot in range(soles.shape[1]):
        for point in soles[:, foot].swapaxes(0, 1):
            np.maximum(edges, point[:, :2] @ _OUTWARDS.T, out=edges, where=down[:, foot, None])
    beyond = np.where(np.isfinite(edges), push @ _OUTWARDS.T - edges, 0.0)
    miss = _OUTWARDS[beyond.argmax(axis=1)] * (np.maximum(beyond.max(axis=1) - half_width, 0) * share)[:, None]
    # Nothing is known of the steps beyond the ends, so they are taken to be balanced.
    return np.pad(-two_sided_decay(np.pad(miss, ((1, 1), (0, 0))), toppling)[1:-1], ((0, 0), (0, 1)))
