"""The graph traces curves by its own short cuts, which must agree with `evaluate`."""

import numpy as np
import pytest

from gaitstudio.controller.keys.units import ValueScale
from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import CycleMode, HandleType, Interpolation, dense_curve
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.ui.graph.polylines import lines_between_keys, lines_beyond_keys
from gaitstudio.ui.graph.traces import Trace
from gaitstudio.ui.graph.value_axis import ValueAxis
from gaitstudio.ui.time_axis import TimeAxis

VALUES = ValueAxis(-2, 2, 400)


def traces_of(curves, start, end):
    axis = TimeAxis()
    axis.set_range(start, end)
    return [Trace("", curve, ValueScale(), axis, VALUES) for curve in curves], axis


def worst_gap(line, curve, axis, start, end):
    """Pixels from the true curve to the nearest piece of the line."""
    frames = np.linspace(start, end, 300)
    true = np.stack([axis.x(frames), VALUES.y(evaluate(curve, frames))], axis=1)[:, None]
    pieces = np.diff(line, axis=0)
    along = np.clip(((true - line[:-1]) * pieces).sum(-1) / np.maximum((pieces**2).sum(-1), 1e-12), 0, 1)
    return np.linalg.norm(line[:-1] + along[..., None] * pieces - true, axis=-1).min(axis=1).max()


@pytest.mark.parametrize("view", [(0, 30), (11, 12.5)])
def test_lines_stay_within_a_pixel_of_the_curves(view):
    frames, values = [0, 7, 10, 21, 30], [0, 1, -1, 0.5, 0]
    overlapping = np.array([[[f - 9, v - 0.6], [f + 9, v + 0.6]] for f, v in zip(frames, values, strict=True)])
    curves = [
        make_curve(frames, values),
        make_curve(frames, values, interpolation=[0, 1, 2, 0, 2]),
        make_curve(frames, values, handle_types=HandleType.FREE, handles=overlapping),
        make_curve(frames, values, interpolation=Interpolation.BACK),
        dense_curve(np.arange(31.0), np.sin(np.arange(31.0))),
    ]
    traces, axis = traces_of(curves, *view)
    lines = lines_between_keys(traces, axis)
    assert [worst_gap(lines[trace], trace.curve, axis, *view) < 1 for trace in traces] == [True] * len(curves)


def test_repeats_are_drawn_beyond_the_keys():
    curve = make_curve([0, 5, 10], [0, 1, 0.3], cycle=CycleMode.REPEAT_OFFSET)
    (trace,), axis = traces_of([curve], -15, 30)
    before, after = lines_beyond_keys(trace, axis)
    assert worst_gap(before, curve, axis, -15, 0) < 1
    assert worst_gap(after, curve, axis, 10, 30) < 1


def test_a_one_frame_spike_survives_thinning():
    values = np.zeros(100_000)
    values[54_321] = 1.5
    (trace,), axis = traces_of([dense_curve(np.arange(100_000.0), values)], 0, 100_000)
    line = lines_between_keys([trace], axis)[trace]
    assert len(line) <= axis.width + 4
    assert line[line[:, 1].argmin()] == pytest.approx([axis.x(54_321), VALUES.y(1.5)], abs=2)
