import numpy as np
import pytest

from gaitstudio.curves.curve import Interpolation, dense_curve
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.formats.steps import Samples

FRAMES = np.arange(7.0)
STEPPED = dense_curve(np.array([0.0, 2.0, 4.5]), np.array([0.0, 1.0, 3.0]), Interpolation.CONSTANT)


def keys(track):
    samples = Samples.of([STEPPED], FRAMES)
    rows, held = samples.keys(track(samples.frames)[:, None])
    return samples.frames[rows].tolist(), held


def test_a_track_that_only_steps_has_a_held_key_on_each_step():
    assert keys(lambda frames: evaluate(STEPPED, frames)) == ([0, 2, 4.5, 6], True)


def test_a_smooth_track_beside_it_keeps_just_its_frames():
    assert keys(np.sin) == (FRAMES.tolist(), False)


def test_a_track_that_moves_and_steps_has_a_key_on_each_side_of_a_step():
    frames, held = keys(lambda frames: evaluate(STEPPED, frames) + 0.1 * frames)
    assert frames == pytest.approx([0, 1, 1.99, 2, 3, 4, 4.49, 4.5, 5, 6]) and not held
