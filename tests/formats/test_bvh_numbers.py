import numpy as np
import pytest

from gaitstudio.formats.bvh.numbers import read_numbers

RANDOM = [" ".join(f"{value:.6f}" for value in row) for row in np.random.default_rng(1).normal(0, 90, (50, 9))]


@pytest.mark.parametrize(
    "rows",
    [
        RANDOM,
        ["1.50\t-0.25 \r", "+.75 -.05\r"],
        ["1.50 2.25", "3 4.00"],
        ["1.50 2.25", "3.5 4.125"],
        ["1.50 2.25", "1.e2 4.00"],
        ["1.50 2.25", "99999999999999999999.00 4."],
    ],
)
def test_each_number_is_the_float_that_its_text_means(rows):
    assert read_numbers(rows).tolist() == [[float(word) for word in row.split()] for row in rows]


@pytest.mark.parametrize("row", ["1.2.50 3", ".-50 1.00", "1.ab 2.00", "1.50"])
def test_a_damaged_row_is_refused(row):
    with pytest.raises(ValueError):
        read_numbers(["1.50 2.25", row])
