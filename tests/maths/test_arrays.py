import numpy as np

from gaitstudio.maths.arrays import distance_along, interpolate_columns, loop_rows, owners_and_ranks


def test_a_repeated_loop_shows_its_seam_once():
    assert loop_rows(4, 2).tolist() == [0, 1, 2, 0, 1, 2, 0]


def test_an_owner_of_nothing_is_skipped():
    owners, ranks = owners_and_ranks(np.array([2, 0, 3]))
    assert (owners.tolist(), ranks.tolist()) == ([0, 0, 2, 2, 2], [0, 1, 0, 1, 2])


def test_distance_goes_round_the_corners():
    assert distance_along(np.array([[1.0, 1.0], [4.0, 5.0], [4.0, 3.0]])).tolist() == [0, 5, 7]


def test_columns_are_blended_between_uneven_places_and_held_beyond():
    rows = np.array([[0.0, 8.0], [2.0, 4.0], [10.0, 0.0]])
    blended = interpolate_columns(np.array([-1.0, 0.5, 2.0, 9.0]), np.array([0, 1, 5]), rows)
    assert blended.tolist() == [[0, 8], [1, 6], [4, 3], [10, 0]]
