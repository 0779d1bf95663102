import numpy as np
import pytest

from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.motion import rest_matrices
from gaitstudio.rig.balance import balancing_shift
from gaitstudio.rig.mass import centre_of_mass

FEET = np.array([[[[0.1, 0, 0]], [[-0.1, 0, 0]]]])


def test_a_body_that_marks_time_sways_as_an_inverted_pendulum_does():
    left = np.arange(600) // 30 % 2 == 0
    shift = balancing_shift(np.zeros((600, 3)), FEET, np.column_stack([left, ~left]), toppling=10)
    assert shift[240:270, 0].max() == pytest.approx(0.1 * (1 - 1 / np.cosh(30 / 2 / 10)), rel=0.02)
    assert np.abs(shift[:, 1:]).max() < 1e-9


@pytest.mark.parametrize("down", [True, False])
def test_a_body_between_its_feet_or_in_the_air_is_not_moved(down):
    assert not balancing_shift(np.zeros((50, 3)), FEET, np.full((50, 2), down), toppling=10).round(12).any()


def test_a_persons_centre_of_mass_is_in_the_middle_a_little_above_the_hips():
    rig = open_biped().rig
    joints = rest_matrices(rig.skeleton)[:, :3, 3]
    x, _, z = centre_of_mass(rig, joints.__getitem__)
    assert abs(x) < 1e-6 and 0 < z - joints[rig.legs[0].chain[0], 2] < 0.15
