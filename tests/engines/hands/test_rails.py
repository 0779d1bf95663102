"""One click finds the whole of a rail."""

import numpy as np
import pytest

from gaitstudio.engines.hands.surfaces import trace_rail
from tests.support.house import cuboids


def corners(mesh):
    return mesh.vertices[mesh.triangles]


def test_a_click_on_a_post_finds_the_rail_above_it_beside_a_wall():
    posts = [((-0.015, y - 0.015, 0), (0.015, y + 0.015, 0.85)) for y in np.arange(0, 3.01, 0.15)]
    rail, newel = ((-0.03, 0, 0.85), (0.03, 3, 0.9)), ((-0.06, 1.45, 0), (0.06, 1.55, 1.15))
    wall, floor = ((0.08, -1, 0), (0.3, 4, 2.6)), ((-2, -1, -0.1), (2, 4, 0))
    line = trace_rail(
        corners(cuboids(*posts, rail, newel, wall, floor)), np.array([-0.015, 0.6, 0.4]), np.array([0.3, 1, 0]), 0.9
    )
    assert line[[0, -1], 1] == pytest.approx([0, 3], abs=0.12)
    assert np.abs(line[:, ::2] - [0, 0.9]).max() < 0.015


def test_a_spiral_rail_is_followed_over_itself():
    angles = np.linspace(0, 2.5 * np.pi, 90)
    inner, outer = (np.column_stack([r * np.cos(angles), r * np.sin(angles), 0.45 * angles]) for r in (0.97, 1.03))
    top = np.concatenate(
        [np.stack([inner[:-1], outer[:-1], outer[1:]], 1), np.stack([inner[:-1], outer[1:], inner[1:]], 1)]
    )
    line = trace_rail(top, np.array([0, 1, 0.45 * np.pi / 2]), np.array([-1.0, 0, 0]), 0.9)
    assert line[[0, -1], 2] == pytest.approx([0, 0.45 * 2.5 * np.pi], abs=0.08)
    assert np.abs(np.hypot(*line[:, :2].T) - 1).max() < 0.02
