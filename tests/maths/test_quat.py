import numpy as np
import pytest

from gaitstudio.maths import quat, transform

RANDOM = np.random.default_rng(1)
ROTATIONS = quat.normalised(RANDOM.normal(size=(200, 4)))


def axis_matrix(letter, angle):
    i, j = {"X": (1, 2), "Y": (2, 0), "Z": (0, 1)}[letter]
    matrix = np.eye(3)
    matrix[[i, i, j, j], [i, j, i, j]] = np.cos(angle), -np.sin(angle), np.sin(angle), np.cos(angle)
    return matrix


@pytest.mark.parametrize("order", quat.EULER_ORDERS)
def test_euler_angles_turn_about_the_first_named_axis_first(order):
    angles, expected = np.array([0.3, -0.8, 1.9]), np.eye(3)
    for letter in order:
        expected = axis_matrix(letter, angles["XYZ".index(letter)]) @ expected
    assert np.allclose(quat.to_matrix(quat.from_euler(angles, order)), expected)


@pytest.mark.parametrize("order", quat.EULER_ORDERS)
def test_euler_angles_give_the_rotation_back_even_in_gimbal_lock(order):
    locked = np.full(3, 0.4)
    locked["XYZ".index(order[1])] = np.pi / 2
    rotations = np.vstack([ROTATIONS, quat.from_euler(locked, order)])
    assert np.allclose(
        quat.to_matrix(quat.from_euler(quat.to_euler(rotations, order), order)), quat.to_matrix(rotations)
    )


@pytest.mark.parametrize("axis", range(3))
def test_an_euler_track_counts_on_through_several_turns(axis):
    angles = np.outer(np.linspace(0, 15, 400), np.eye(3)[axis])
    assert np.allclose(quat.to_euler_track(quat.from_euler(angles)), angles)


def test_an_euler_track_can_be_pinned_to_known_angles():
    angles = np.outer(np.linspace(8, 12, 50), [0, 1, 0])
    assert np.allclose(quat.to_euler_track(quat.from_euler(angles), "XYZ", 10, angles[10] + 0.1), angles)


@pytest.mark.parametrize("end", [(0, 1, 0), (-1, 0, 0), (1, 0, 0), (3, -4, 12)])
def test_between_turns_one_direction_into_another(end):
    start, end = np.array([2.0, 0, 0]), np.array(end, dtype=float)
    assert np.allclose(quat.rotate(quat.between(start, end), start) / 2, end / np.linalg.norm(end))


def test_slerp_goes_the_short_way_at_an_even_rate():
    assert quat.yaw(quat.slerp(quat.from_yaw(0.2), -quat.from_yaw(1.0), 0.25)) == pytest.approx(0.4)


def test_a_quaternion_of_no_length_is_no_rotation():
    assert np.array_equal(quat.normalised(np.zeros((1, 4))), [quat.IDENTITY])


def test_decomposing_undoes_composing_mirrors_included():
    scale = RANDOM.uniform(0.2, 3, (200, 3)) * RANDOM.choice([-1, 1], (200, 3))
    matrices = transform.compose(RANDOM.normal(size=(200, 3)), ROTATIONS, scale)
    assert np.allclose(transform.compose(*transform.decompose(matrices)), matrices)
