"""Which parts of a set are drawn, and in what order."""

import numpy as np

from gaitstudio.ui.viewport.camera import Camera
from gaitstudio.ui.viewport.gl.batches import MAX_PIECES, Run


def test_what_is_in_view_is_drawn_nearest_first_and_the_rest_is_not():
    view = Camera(np.zeros(3), 10.0, yaw=0.0, pitch=0.0)  # from +X
    middles = np.array([[-5, 0, 0], [0, 50, 0], [5, 0, 0], [30, 0, 0], [0, 50, 0]])
    halves = np.array([1, 1, 1, 1, 49])[:, None]  # the last one's middle is out of view, but its side is not
    run = Run.of(None, 100, np.repeat(np.arange(5), 2))
    boxes = np.stack([middles - halves, middles + halves], axis=1)
    assert run.in_view(boxes, view.matrix, view.eye).tolist() == [[104, 106], [100, 102], [108, 110]]


def test_many_objects_share_few_pieces_and_no_triangle_is_lost():
    view, run = Camera(np.zeros(3)), Run.of(None, 0, np.repeat(np.arange(1000), 3))
    pieces = run.in_view(np.zeros((1000, 2, 3)), view.matrix, view.eye)
    assert len(pieces) <= MAX_PIECES and [at for each in pieces for at in range(*each)] == list(range(3000))
