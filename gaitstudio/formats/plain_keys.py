"""A plain curve for formats whose keys are only linear or held."""

import numpy as np

from gaitstudio.curves.curve import Curve, Interpolation
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.maths.arrays import Bools, Floats


def plain_keys(curve: Curve, frames: Floats) -> tuple[Floats, Bools]:
    """The value on each of the frames, and whether it is held until the next, so that a step stays a step."""
    segment = np.clip(np.searchsorted(curve.frames, frames + 1e-6) - 1, 0, len(curve) - 1)
    return evaluate(curve, frames), curve.interpolation[segment] == Interpolation.CONSTANT
