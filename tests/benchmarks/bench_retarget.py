"""Retargeting 10,000 frames onto a biped of 65 joints."""

import resource
from dataclasses import replace

import numpy as np

from gaitstudio.curves.curve import dense_curve
from gaitstudio.jobs.samples import open_biped
from gaitstudio.pipeline.retarget import retarget_clip
from tests.benchmarks.bench_unpack import with_fingers
from tests.benchmarks.blender_bake import blender_bake_seconds
from tests.benchmarks.measure import NO_BLENDER, Row, best_of
from tests.support.rebuilt import rebuilt

FRAMES = 10_000


def run():
    source, project = rebuilt(seed=1, size=1.1), with_fingers(open_biped())
    take, frames = source.clip("Take"), np.arange(float(FRAMES))
    there_and_back = np.abs((frames + take.end) % (2 * take.end) - take.end)
    curves = {
        name: dense_curve(frames, np.interp(there_and_back, curve.frames, curve.values))
        for name, curve in take.curves.items()
    }
    clip = replace(take, curves=curves, end=FRAMES - 1.0)
    ours = best_of(lambda: retarget_clip(source.rig, clip, project), 3)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    yield Row("Retarget 10,000 frames onto 65 joints", f"{ours:.2f} s, {peak:.0f} MB", "under 500 MB")
    theirs = blender_bake_seconds(project.rig, FRAMES, copying=True)
    result = NO_BLENDER if theirs is None else f"{theirs:.1f} s: {theirs / ours:.0f} times ours"
    yield Row("Blender's constraints and bake", result, "40 times")
