import numpy as np

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import KeyType
from gaitstudio.curves.typed import apply_holds, held_spans, orphan_jitters

TYPES = {"E": KeyType.EXTREME, "J": KeyType.JITTER, "o": KeyType.KEYFRAME, "b": KeyType.BREAKDOWN}


def typed(letters):
    return make_curve(range(len(letters)), range(len(letters)), types=[TYPES[letter] for letter in letters])


def test_jitter_takes_the_value_of_its_extreme_until_another_type_comes():
    curve = typed("JEJJbJEEJ")
    assert apply_holds(curve.values, curve.types).tolist() == [0, 1, 1, 1, 4, 5, 6, 7, 7]
    assert held_spans(curve).tolist() == [[1, 3], [6, 6], [7, 8]]
    assert orphan_jitters(curve).tolist() == [0, 5]


def test_a_hold_crosses_the_seam_of_a_cycle():
    curve = typed("JJooEJJ")
    assert held_spans(curve, cyclic=True).tolist() == [[0, 1], [4, 6]]
    assert orphan_jitters(curve, cyclic=True).tolist() == []
    assert orphan_jitters(curve).tolist() == [0, 1]


def test_jitters_alone_hold_nothing_even_in_a_cycle():
    assert held_spans(typed("JJJ"), cyclic=True).shape == (0, 2)
    assert np.array_equal(orphan_jitters(typed("JJJ"), cyclic=True), [0, 1, 2])
