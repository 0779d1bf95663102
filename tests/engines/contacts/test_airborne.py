import numpy as np
import pytest

from gaitstudio.engines.contacts.airborne import dangles

FRAMES = np.arange(24)
REST = np.array([[0, 0, 0.1], [0, -0.15, 0]])


@pytest.mark.parametrize(("second_lands", "height", "hang"), [(12, 0.0, False), (0, 0.0, True), (12, 0.2, True)])
def test_feet_that_bob_with_the_body_hang_unless_they_reach_the_floor_in_turn(second_lands, height, hang):
    body = np.outer(height + 0.05 * np.cos(2 * np.pi * (FRAMES + 3) / 12) + 0.03, [0, 0, 1])
    planted = np.column_stack([(FRAMES - start) % 24 < 5 for start in (0, second_lands)])
    feet = [REST + body[:, None]] * 2
    assert dangles(planted, feet, [REST, REST], body + np.array([0, 0, 1]), 1.0) == hang
