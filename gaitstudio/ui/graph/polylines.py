"""Turns curves into lines of pixels, with no more points than the eye can use."""

from collections.abc import Iterator, Sequence

import numpy as np

from gaitstudio.curves.bezier import control_points
from gaitstudio.curves.curve import Curve, Extrapolation, Interpolation
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.maths.arrays import Floats
from gaitstudio.ui.graph.traces import DENSE_KEY_PIXELS, JoinedTraces, Trace, joined
from gaitstudio.ui.time_axis import TimeAxis
from gaitstudio.ui.timeline.batches import MAX_PIXELS

MAX_ERROR_PIXELS = 0.3  # pixels that a straight piece may stray from its Bezier
SAMPLE_PIXELS = 2  # pixels, where a curve is sampled rather than traced
MAX_PIECES = 400  # of one segment, which may be far wider than the view
_BEZIER = int(Interpolation.BEZIER)


def lines_between_keys(traces: Sequence[Trace], axis: TimeAxis) -> dict[Trace, Floats]:
    """(points, 2) for each trace."""
    lines, traced = {}, []
    for trace in traces:
        curve, mode = trace.curve, trace.curve.only_interpolation
        if trace.dense and (
            mode == Interpolation.LINEAR or _widest_gap(trace) * axis.pixels_per_frame < DENSE_KEY_PIXELS
        ):
            lines[trace] = _key_to_key(trace, axis)
        elif (curve.interpolation[trace.part].max() if mode is None else mode) > _BEZIER:
            lines[trace] = _eased(trace, axis)
        else:
            traced.append(trace)
    if traced:
        lines.update(zip(traced, _trace(joined(tuple(traced), axis)), strict=True))
    return lines


def lines_beyond_keys(trace: Trace, axis: TimeAxis) -> Iterator[Floats]:
    """The extrapolation or the repeats, on each side where they are in view."""
    curve = trace.curve
    for cycle, key, edge in ((curve.cycle_before, 0, axis.start), (curve.cycle_after, -1, axis.end)):
        frame = float(curve.frames[key])
        if (frame > edge) if key == 0 else (frame < edge):
            frame = min(max(frame, axis.start), axis.end)
            if cycle or curve.extrapolation != Extrapolation.CONSTANT:
                yield _sampled(trace, axis, _even_frames(axis, *sorted((frame, edge))))
            else:
                y = min(max(float(curve.values[key]) * trace.slope + trace.offset, -MAX_PIXELS), MAX_PIXELS)
                yield np.array([[axis.x(frame), y], [axis.x(edge), y]])


def _widest_gap(trace: Trace) -> float:
    frames = trace.curve.frames[trace.part]
    return float((frames[1:] - frames[:-1]).max())


def _points(x: Floats, y: Floats) -> Floats:
    points = np.empty((len(x), 2))
    points[:, 0], points[:, 1] = x, y
    np.minimum(points, MAX_PIXELS, out=points)
    return np.maximum(points, -MAX_PIXELS, out=points)


def _key_to_key(trace: Trace, axis: TimeAxis) -> Floats:
    """Where several keys share a pixel, only the lowest and the highest count."""
    frames, values = trace.curve.frames[trace.part], trace.curve.values[trace.part]
    if trace.spacing < 0.5:
        firsts = frames.searchsorted(_even_frames(axis, max(frames[0], axis.start), min(frames[-1], axis.end)))
        firsts = np.concatenate([[0], firsts[1:-1], [len(frames) - 1]])
        extremes = np.empty((len(firsts), 2))
        extremes[:, 0], extremes[:, 1] = np.minimum.reduceat(values, firsts), np.maximum.reduceat(values, firsts)
        frames, values = frames[firsts].repeat(2), extremes.ravel()
    return _points(axis.x(frames), trace.y(values))


def _even_frames(axis: TimeAxis, first: float, last: float) -> Floats:
    pieces = max(int((last - first) * axis.pixels_per_frame / SAMPLE_PIXELS), 0) + 1
    return first + np.arange(pieces + 1) * ((last - first) / pieces)


def _sampled(trace: Trace, axis: TimeAxis, frames: Floats) -> Floats:
    return _points(axis.x(frames), trace.y(evaluate(trace.curve, frames)))


def _eased(trace: Trace, axis: TimeAxis) -> Floats:
    keyed = trace.curve.frames[trace.part]
    first, last = np.clip([axis.start, axis.end], keyed[0], keyed[-1])
    return _sampled(trace, axis, np.union1d(_even_frames(axis, first, last), keyed[(keyed > first) & (keyed < last)]))


def _trace(keys: JoinedTraces) -> list[Floats]:
    """Steps, straight lines and Beziers. A Bezier is walked by its parameter, which needs no root finding."""
    modes = keys.interpolation.copy()
    modes[keys.stops - 1] = Interpolation.LINEAR  # a last key starts no segment, and gives only itself
    pieces = np.where(modes == int(Interpolation.CONSTANT), 2, 1)
    curved = np.flatnonzero(modes == _BEZIER)
    # Each segment is a cubic in its parameter, from the constant term up.
    x, y = np.zeros((4, len(modes))), np.zeros((4, len(modes)))
    x[0], y[0] = keys.x, keys.y
    x[1, :-1] = 2 * np.diff(keys.x)  # a step's corner comes at half of its parameter
    if len(curved):
        in_pixels = Curve(keys.x, keys.y, modes, modes, modes, modes, None, keys.handles)
        controls, bend = control_points(in_pixels, curved), np.zeros(len(curved))
        for terms, (a, b, c, d) in ((x, controls[:, :, 0].T), (y, controls[:, :, 1].T)):
            early, late = a - 2 * b + c, b - 2 * c + d
            terms[1, curved], terms[2, curved], terms[3, curved] = 3 * (b - a), 3 * early, late - early
            bend += np.maximum(np.abs(early), np.abs(late))
        needed = np.sqrt(bend * (0.75 / MAX_ERROR_PIXELS))  # Wang's bound
        room = (keys.x[curved + 1] - keys.x[curved]) / SAMPLE_PIXELS
        pieces[curved] = np.minimum(np.minimum(needed, room), MAX_PIECES).astype(int) + 1
    ends = np.cumsum(pieces)
    t = (np.arange(ends[-1]) - np.repeat(ends - pieces, pieces)) / np.repeat(pieces, pieces)
    x, y = np.repeat(x, pieces, axis=1), np.repeat(y, pieces, axis=1)
    points = _points(*(((terms[3] * t + terms[2]) * t + terms[1]) * t + terms[0] for terms in (x, y)))
    stops = ends[keys.stops - 1].tolist()
    return [points[first:stop] for first, stop in zip([0, *stops], stops, strict=False)]
