"""Seeded random curves, and what must be true of every curve."""

import numpy as np

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import SAME_FRAME, CycleMode, Extrapolation, HandleType, Interpolation
from gaitstudio.curves.handles import place_handles


def random_curve(rng, count=None, cycle=CycleMode.NONE, modes=(Interpolation.BEZIER,), kinds=tuple(HandleType)):
    count = count or int(rng.integers(2, 10))
    frames = np.cumsum(rng.integers(2, 8, count)).astype(float)
    values = rng.normal(size=count).cumsum()
    handle_types = rng.choice(kinds, count)
    reach = rng.uniform(0.3, 1, (count, 2)) * (-1, 1)
    slope = rng.normal(0, 0.4, (count, 1))
    if cycle != CycleMode.NONE:
        handle_types[-1], reach[-1], slope[-1] = handle_types[0], reach[0], slope[0]
        values[-1] = values[-1] if cycle == CycleMode.REPEAT_OFFSET else values[0]
    return make_curve(
        frames,
        values,
        interpolation=rng.choice(modes, count),
        handle_types=handle_types,
        handles=np.stack([frames[:, None] + reach, values[:, None] + reach * slope], axis=-1),
        extrapolation=Extrapolation(rng.integers(2)),
        cycle=cycle,
    )


def check_curve(curve):
    count = len(curve)
    assert {len(column) for column in (curve.values, curve.types, curve.interpolation, curve.easing)} == {count}
    assert len(set(curve.ids.tolist())) == len(curve.ids) == count
    assert np.isfinite(curve.values).all()
    assert (np.diff(curve.frames) >= SAME_FRAME * 0.999).all()
    if curve.handles is None:
        assert Interpolation.BEZIER not in curve.interpolation
        return
    assert (curve.handles[:, 0, 0] <= curve.frames).all() and (curve.handles[:, 1, 0] >= curve.frames).all()
    np.testing.assert_allclose(curve.handles, place_handles(curve).handles, atol=1e-3, equal_nan=False)
