import numpy as np
import pytest

from gaitstudio.curves.curve import dense_curve
from gaitstudio.model.clip import Clip
from gaitstudio.ui.time_axis import TimeAxis
from gaitstudio.ui.timeline.key_marks import RowMarks


def marks_at(pixels_apart, count=200):
    frames, axis = np.arange(float(count)), TimeAxis()
    axis.set_geometry(0, 1200)
    axis.set_range(0, 1200 / pixels_apart)
    return RowMarks([["lift"]], Clip("Capture", {"lift": dense_curve(frames, frames)}), {}, axis, 1.0)


@pytest.mark.parametrize("pixels_apart", [0.4, 2.5, 3.1, 3.9])
def test_evenly_crowded_keys_are_one_band_between_two_glyphs(qapp, pixels_apart):
    marks = marks_at(pixels_apart)
    assert (len(marks.dense_spans(False)[0]), len(marks.glyphs()[0])) == (1, 2)


@pytest.mark.parametrize(("pixels_apart", "count"), [(8.3, 100), (3.0, 1)])
def test_keys_with_room_have_a_glyph_each(qapp, pixels_apart, count):
    assert len(marks_at(pixels_apart, count).glyphs()[0]) == count
