import numpy as np

from gaitstudio.maths.signals import smooth_cover, smoothed_trend, upper_hull, worst_between


def test_a_cover_is_never_below_a_spike_and_rises_gently():
    spike = np.eye(41)[20]
    cover = smooth_cover(spike, 5)
    assert (cover >= spike - 1e-12).all()
    assert np.abs(np.diff(cover)).max() < 0.2


def test_a_trend_keeps_a_straight_line_to_its_ends():
    line = np.linspace([0, 5], [3, -1], 30)
    assert np.allclose(smoothed_trend(line, 8), line)


def test_the_hull_bridges_dips():
    values, rows = np.array([0, 2, 0, 0, 2, 0, 0.0]), np.arange(7)
    assert np.allclose(upper_hull(values, rows % 6 == 0), [0, 2, 2, 2, 2, 1, 0])
    assert np.allclose(upper_hull(values, rows % 3 == 0), [0, 2, 1, 0, 2, 1, 0])


def test_only_the_worst_miss_of_each_gap_is_chosen():
    assert worst_between(np.array([0, 2, 3, 0, 0.5, 0, 4, 2, 0]), np.array([0, 3, 5, 8])).tolist() == [2, 6]
