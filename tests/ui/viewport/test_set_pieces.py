"""Which parts of a set are drawn, and in what order."""

import numpy as np

from gaitstudio.ui.viewport.camera import Camera
from gaitstudio.ui.viewport.cutaway import Hole
from gaitstudio.ui.viewport.gl.batches import MAX_PIECES, Run, side_planes


def in_view(run, boxes, view):
    pieces = run.placed(boxes)
    return pieces.nearest_first(pieces.within(side_planes(view.matrix)), view.eye)


def test_what_is_in_view_is_drawn_nearest_first_and_the_rest_is_not():
    view = Camera(np.zeros(3), 10.0, yaw=0.0, pitch=0.0)  # from +X
    middles = np.array([[-5, 0, 0], [0, 50, 0], [5, 0, 0], [30, 0, 0], [0, 50, 0]])
    halves = np.array([1, 1, 1, 1, 49])[:, None]  # the last one's middle is out of view, but its side is not
    run = Run.of(None, 100, np.repeat(np.arange(5), 2))
    boxes = np.stack([middles - halves, middles + halves], axis=1)
    assert in_view(run, boxes, view).tolist() == [[104, 106], [100, 102], [108, 110]]


def test_many_objects_share_few_pieces_and_no_triangle_is_lost():
    view, run = Camera(np.zeros(3)), Run.of(None, 0, np.repeat(np.arange(1000), 3))
    pieces = in_view(run, np.zeros((1000, 2, 3)), view)
    assert len(pieces) <= MAX_PIECES and [at for each in pieces for at in range(*each)] == list(range(3000))


def test_a_holes_planes_take_in_its_cone_and_little_more():
    to_eye = np.array([0.6, 0.0, 0.8])
    hole = Hole(np.array([1.0, 2, 1]), to_eye, 1 / 5, 2.0, 0.0, (0.0, 0.3), 2.0, 1.0)
    offsets = np.random.default_rng(0).uniform(-6, 6, (20_000, 3))
    along = offsets @ to_eye
    across, radius = np.linalg.norm(offsets - np.outer(along, to_eye), axis=1), 2.0 * (1 - along / 5)
    inside = (np.insert(hole.middle + offsets, 3, 1, axis=1) @ hole.planes.T >= 0).all(axis=1)
    assert inside[(along > 0) & (across < radius) & (offsets[:, 2] > -1)].all() and inside.any()
    assert not inside[(along < 0) | (across > 1.5 * radius) | (offsets[:, 2] < -1)].any()
