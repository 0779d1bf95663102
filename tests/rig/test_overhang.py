"""A held foot rolls only onto what the ground bears."""

import numpy as np
import pytest

from gaitstudio.maths import quat
from gaitstudio.model.clip import Sole
from gaitstudio.model.terrain import Terrain
from gaitstudio.rig.ground import ground_of
from gaitstudio.rig.overhang import sole_gaps, supported_roll

SOLE = Sole(quat.IDENTITY, np.zeros(3, dtype=int), np.array([[0.0, 0, 0], [-0.1, 0, 0], [0.1, 0, 0]]))
PITCH = np.array([-0.4, -0.2, 0, 0.2, 0.4])  # from heel strike to toe-off, going along +X


def rolled_on_a_ledge(edge):
    """The pitch that is left, on ground that drops by 20 cm behind x = `edge`."""
    corners = np.array([[x, y, z] for x, z in ((-5, -0.2), (edge - 1e-4, -0.2), (edge, 0), (5, 0)) for y in (-1, 1)])
    triangles = [each for at in (0, 2, 4) for each in ([at, at + 2, at + 3], [at, at + 3, at + 1])]
    points = np.tile(SOLE.points, (5, 1, 1))
    points[..., 2] = -points[..., 0] * PITCH[:, None] + 0.1 * np.abs(PITCH)[:, None]
    ground = ground_of(Terrain.of_mesh("Ledge", corners.astype(float), np.array(triangles)))
    gaps = sole_gaps(points, SOLE, ground, 1.0)
    return supported_roll(np.outer(PITCH, [0, 1, 0]), np.ones(5, dtype=bool), gaps, 1.0)[:, 1]


def test_a_foot_far_from_the_edge_rolls_in_full():
    assert rolled_on_a_ledge(-1.0).tolist() == PITCH.tolist()


def test_a_heel_over_the_edge_lands_nearly_flat_and_the_toe_still_pushes_off():
    # Pitched by 0.04, the middle of the sole is 4 mm up.
    assert rolled_on_a_ledge(-0.05) == pytest.approx([-0.04, -0.04, 0, 0.2, 0.4])
