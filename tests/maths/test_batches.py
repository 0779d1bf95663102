import numpy as np
import pytest

from gaitstudio.maths.batches import in_batches, median, over_spans, span_medians

VALUES = np.array([5.0, 1, 9, 2, 8, 4, 7])
SPANS = np.array([[0, 3], [3, 3], [3, 7]])  # odd, empty, and even up to the very end


def test_spans_are_measured_each_by_itself():
    assert over_spans(np.maximum, VALUES, SPANS).tolist() == [9, 2, 8]
    assert span_medians(VALUES, SPANS).tolist() == [5, 2, 5.5]
    assert over_spans(np.minimum, VALUES, SPANS[:0]).shape == span_medians(VALUES, SPANS[:0]).shape == (0,)


@pytest.mark.parametrize("count", [1, 4, 5])
def test_the_median_is_numpys(count):
    rows = np.random.default_rng(0).normal(size=(count, 3))
    assert median(rows).tolist() == np.median(rows, axis=0).tolist()


@pytest.mark.parametrize("frames", [0, 3_000, 1_000_000])
def test_batches_hold_every_item_once(frames):
    assert [item for some in in_batches(range(7), frames) for item in some] == [0, 1, 2, 3, 4, 5, 6]
