from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.curves.bezier import control_points
from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import CycleMode, Easing, Extrapolation, HandleType, Interpolation, dense_curve
from gaitstudio.curves.evaluate import evaluate, value_at


def test_two_default_keys_ease_as_a_smoothstep():
    t = np.linspace(0, 1, 11)
    np.testing.assert_allclose(evaluate(make_curve([0, 10], [0, 1]), t * 10), 3 * t**2 - 2 * t**3, atol=1e-12)


def test_frames_may_have_any_shape_and_order():
    curve = dense_curve(np.array([0.0, 10.0]), np.array([0.0, 5.0]))
    assert evaluate(curve, [[8, 2], [20, -3]]).tolist() == [[4, 1], [5, 0]]
    assert evaluate(curve, []).shape == (0,)


def test_a_lone_key_holds_and_no_keys_are_zero():
    assert evaluate(make_curve([3], [7], extrapolation=Extrapolation.LINEAR), [0, 9]).tolist() == [7, 7]
    assert value_at(make_curve([], []), 4) == 0


def test_a_step_is_not_missed_by_a_rounding_error():
    curve = make_curve([0, 10], [0, 1], interpolation=Interpolation.CONSTANT)
    assert evaluate(curve, [9.99, 10 - 1e-6]).tolist() == [0, 1]


@pytest.mark.parametrize("easing", Easing)
@pytest.mark.parametrize("mode", [mode for mode in Interpolation if mode != Interpolation.CONSTANT])
def test_every_easing_meets_both_its_keys(mode, easing):
    curve = make_curve([0, 1000], [2, -3], interpolation=mode, easing=easing)
    np.testing.assert_allclose(evaluate(curve, [2e-4, 1000 - 2e-4]), [2, -3], atol=5e-3)


def test_handles_that_pass_each_other_are_shortened_separately_and_time_may_stall():
    handles = [[[-1, 0], [20, 4]], [[0, 1], [11, 1]]]
    curve = make_curve([0, 10], [0, 1], handle_types=HandleType.FREE, handles=handles)
    points = control_points(curve, np.array([0]))[0]
    assert points.tolist() == [[0, 0], [10, 2], [0, 1], [10, 1]]
    t = np.linspace(0.01, 0.99, 99)[:, None]
    drawn = (
        (1 - t) ** 3 * points[0] + 3 * t * (1 - t) ** 2 * points[1] + 3 * t**2 * (1 - t) * points[2] + t**3 * points[3]
    )
    np.testing.assert_allclose(evaluate(curve, drawn[:, 0]), drawn[:, 1], atol=1e-4)


@pytest.mark.parametrize(
    ("cycle", "expected"),
    [
        (CycleMode.REPEAT, [1, 0, 1.5, 0.5, 2]),
        (CycleMode.REPEAT_OFFSET, [-3, -2, -0.5, 2.5, 4]),
        (CycleMode.MIRROR, [1, 2, 0.5, 1.5, 0]),
    ],
)
def test_cycles_before_after_and_on_their_boundaries(cycle, expected):
    ramp = make_curve([0, 4], [0, 2], interpolation=Interpolation.LINEAR, cycle=cycle)
    assert evaluate(ramp, [-6, -4, -1, 5, 8]).tolist() == expected


def test_a_side_without_a_cycle_is_extrapolated():
    ramp = make_curve([0, 4], [0, 2], interpolation=Interpolation.LINEAR, extrapolation=Extrapolation.LINEAR)
    assert evaluate(replace(ramp, cycle_after=CycleMode.REPEAT), [-2, 6]).tolist() == [-1, 1]


def test_keys_are_sorted_with_their_columns():
    curve = make_curve([5, 1], [50, 10], types=[1, 3])
    assert (curve.frames.tolist(), curve.values.tolist(), curve.types.tolist()) == ([1, 5], [10, 50], [3, 1])
