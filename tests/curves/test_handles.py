import numpy as np
import pytest

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import CycleMode, Extrapolation, HandleType
from gaitstudio.curves.evaluate import evaluate
from tests.support.random_curves import random_curve


def accelerations(curve):
    """At the start and the end of each segment, whose handles reach a third of the way."""
    gap, leaving, arriving = np.diff(curve.frames), curve.handles[:-1, 1, 1], curve.handles[1:, 0, 1]
    return (
        6 * (curve.values[:-1] - 2 * leaving + arriving) / gap**2,
        6 * (leaving - 2 * arriving + curve.values[1:]) / gap**2,
    )


@pytest.mark.parametrize("seed", range(10))
def test_acceleration_is_continuous_through_auto_keys_and_across_the_seam(seed):
    curve = random_curve(np.random.default_rng(seed), cycle=CycleMode.REPEAT_OFFSET, kinds=[HandleType.AUTO])
    starts, ends = accelerations(curve)
    np.testing.assert_allclose(np.roll(ends, 1), starts, atol=1e-10)


@pytest.mark.parametrize("seed", range(10))
def test_clamped_keys_never_overshoot(seed):
    rng = np.random.default_rng(seed)
    values = (rng.random(60) ** 4 * rng.choice([1, 1, 1, 0, -1], 60)).cumsum()
    curve = make_curve(rng.uniform(0.5, 9, 60).cumsum(), values)
    samples = evaluate(curve, np.linspace(curve.frames[:-1], curve.frames[1:], 12))
    assert (np.diff(samples, axis=0) * np.sign(np.diff(values)) >= -1e-12).all()
    assert np.ptp(samples[:, np.diff(values) == 0], axis=0).max() == 0


def test_keys_on_a_line_stay_on_it_under_linear_extrapolation():
    curve = make_curve([0, 1, 7, 9], [0, 2, 14, 18], extrapolation=Extrapolation.LINEAR)
    np.testing.assert_allclose(evaluate(curve, [-3, 0.5, 4, 12]), [-6, 1, 8, 24])


def test_manual_handles_are_kept_to_the_last_digit():
    handles = [[[-0.1, 0.3], [1.7, 0.1]], [[9.3, 0.7], [10.9, 1 / 3]]]
    assert make_curve([0.3, 10], [0.2, 0.9], handle_types=HandleType.FREE, handles=handles).handles.tolist() == handles


def test_keys_on_one_frame_give_finite_handles():
    assert np.isfinite(make_curve([0, 5, 5, 9], [0, 1, 3, 4], handle_types=HandleType.VECTOR).handles).all()
    assert np.isfinite(make_curve([0, 5, 5, 9], [0, 1, 3, 4], cycle=CycleMode.REPEAT).handles).all()
