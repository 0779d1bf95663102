"""The values in blender_curves.jsonl are Blender's own: see record_blender.py."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import CycleMode, Easing, Extrapolation, HandleType, Interpolation
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.curves.handles import place_all, place_handles

HEADER, *CASES = map(json.loads, Path(__file__).with_name("blender_curves.jsonl").read_text().splitlines())


def unplaced(case):
    frames, values, modes, easings, left, right, handles = zip(*case["keys"], strict=True)
    curve = make_curve(
        frames,
        values,
        interpolation=[Interpolation[mode] for mode in modes],
        easing=[Easing[easing] for easing in easings],
        handle_types=[[HandleType[a], HandleType[b]] for a, b in zip(left, right, strict=True)],
        handles=handles,
        extrapolation=Extrapolation[case["extrapolation"]],
        place=False,
    )
    return replace(curve, cycle_before=CycleMode[case["cycles"][0]], cycle_after=CycleMode[case["cycles"][1]])


@pytest.mark.parametrize("number", range(len(CASES)))
def test_curve_has_blenders_values_inside_and_beyond_its_keys(number):
    expected = np.array(CASES[number]["values"])
    found = evaluate(place_handles(unplaced(CASES[number])), HEADER["frames"])
    np.testing.assert_allclose(found, expected, atol=2e-4 * max(np.ptp(expected), 1))


def test_curves_placed_together_do_not_disturb_each_other():
    curves = [unplaced(case) for case in CASES]
    for together, alone in zip(place_all(curves), map(place_handles, curves), strict=True):
        np.testing.assert_allclose(together.handles, alone.handles, atol=1e-9)
