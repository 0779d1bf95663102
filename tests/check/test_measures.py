"""The check's own measures, against answers that are known."""

import numpy as np
import pytest

from gaitstudio.check.slide import Plants, slide_of
from gaitstudio.check.triangles import TriangleTree
from gaitstudio.maths import quat, transform

TIME = np.linspace(0, 1, 21)
PLANT = Plants(np.array([[0, 21]]), np.zeros((1, 3)), np.array([[0.0, 0, 1]]))


def slide(pivot, axis, travel=(0, 0, 0)):
    """Of an ankle 8 cm up, which turns by 0.5 rad about the pivot."""
    turn = quat.from_rotation_vector(np.outer(0.5 * TIME, axis))
    ankle = pivot + quat.rotate(turn, np.subtract((0, 0, 0.08), pivot)) + np.outer(TIME, travel)
    return slide_of(transform.compose(ankle, turn)[:, None], 0.2, PLANT)[0]


def test_rolling_on_a_toe_and_swivelling_on_a_heel_are_no_slide():
    assert slide((0.15, 0, 0), (0, 1, 0)) < 1e-6 and slide((-0.05, 0.02, 0), (0, 0, 1)) < 1e-6


def test_a_drag_is_its_length_whether_or_not_the_foot_rolls():
    assert slide((0, 0, 0), (0, 0, 0), (0.03, 0.04, 0)) == pytest.approx(0.05)
    assert slide((0.15, 0, 0), (0, 1, 0), (0, 0.05, 0)) == pytest.approx(0.05, rel=0.02)


def test_turning_about_a_still_ankle_scrapes_the_sole():
    assert slide((0, 0, 0.08), (0, 1, 0)) == pytest.approx(0.5 * 0.08, rel=0.1)


def test_segments_meet_the_triangles_that_a_search_of_all_finds():
    chance = np.random.default_rng(1)
    corners = chance.uniform(-5, 5, (700, 1, 3)) + chance.uniform(-1, 1, (700, 3, 3))
    starts, ends = chance.uniform(-5, 5, (2, 60, 3))
    edges = np.broadcast_arrays(*(corners[:, side] - corners[:, 0] for side in (1, 2)), (starts - ends)[:, None])
    found = np.linalg.solve(np.stack(edges, axis=-1), (starts[:, None] - corners[:, 0])[..., None])[..., 0]
    inside = (found >= 0).all(axis=-1) & (found[..., :2].sum(axis=-1) <= 1) & (found[..., 2] <= 1)
    wanted = np.where(inside, found[..., 2], np.inf).min(axis=1)
    assert 20 < np.isfinite(wanted).sum() < 60
    assert TriangleTree(corners).first_hits(starts, ends) == pytest.approx(wanted)
