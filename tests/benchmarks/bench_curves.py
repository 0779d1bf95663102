"""Placing handles, evaluating, and one step of a drag of keys without its repaint."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import dense_curves
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.curves.handles import place_all
from gaitstudio.edits.key_moves import transform_keys
from gaitstudio.edits.key_selection import all_keys
from gaitstudio.edits.key_tools import reduce_keys
from gaitstudio.model.clip import Clip
from tests.benchmarks.measure import Row, best_of, tenfold


def timed(title, work, target="", repeats=15):
    return Row(title, f"{best_of(work, repeats) * 1000:.1f} ms", target)


def key_and_move(values):
    frames = np.arange(len(values)) * 2.0
    clip = Clip("long", {"curve": make_curve(frames, values)})
    evaluate(transform_keys(clip, all_keys(clip), frame_offset=1)[0].curves["curve"], frames)


def run() -> Iterator[Row]:
    rng, frames = np.random.default_rng(0), np.arange(1000.0)
    stepping = [(rng.random(350) * (np.arange(350) % 7 > 2)).cumsum() for _ in range(20)]
    unplaced = [make_curve(np.arange(350) * 2.86, values, place=False) for values in stepping]
    yield timed("Place the handles of 12 curves of 350 keys", partial(place_all, unplaced[:12]))
    sparse, dense = place_all(unplaced), dense_curves(frames, rng.normal(size=(1000, 400)))
    yield timed("Evaluate 20 Bezier curves on 1,000 frames", lambda: [evaluate(curve, frames) for curve in sparse])
    yield timed("Evaluate 400 dense curves on 1,000 frames", lambda: [evaluate(curve, frames) for curve in dense])

    for count in (10, 100):
        times = np.arange(100_000 // count) * 2.0
        curves = place_all([make_curve(times, rng.normal(size=len(times)).cumsum(), place=False) for _ in range(count)])
        clip = Clip("drag", {f"c{number}": curve for number, curve in enumerate(curves)})
        keys = {name: curve.ids[500 : 500 + 1000 // count] for name, curve in clip.curves.items()}
        drag = partial(transform_keys, clip, keys, frame_offset=6)
        yield timed(f"Move 1,000 of 100,000 keys, on {count} curves", drag, "8 ms")

    few, many = (partial(key_and_move, rng.normal(size=count).cumsum()) for count in (10_000, 100_000))
    yield tenfold("Make, move and evaluate ten times the keys", few, many)

    waves = np.sin(np.outer(frames, rng.uniform(0.02, 0.2, 100)))
    clip = Clip("reduce", {f"c{number}": curve for number, curve in enumerate(dense_curves(frames, waves))})
    yield timed("Reduce 100 curves of 1,000 keys", partial(reduce_keys, clip, all_keys(clip), 0.01), repeats=1)
