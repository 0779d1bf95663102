"""Unpacking a biped of 65 joints along a path, IK included."""

from dataclasses import replace

import numpy as np

from gaitstudio.curves.curve import dense_curves
from gaitstudio.edits.baking import bake_walk
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.channels import part_channels
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.pipeline.run import preview_walk
from tests.benchmarks.blender_bake import blender_bake_seconds
from tests.benchmarks.measure import NO_BLENDER, Row, best_of, tenfold
from tests.support.walking import on_path, weaving

JOINTS = 65


def with_fingers(project):
    """The sample with as many more joints as a game character has, every one of them moving."""
    old, clip = project.rig.skeleton, project.clip("Walk")
    extra = JOINTS - len(old)
    names = tuple(f"finger_{index}" for index in range(extra))
    hands = [old.index("hand_l"), old.index("hand_r")]
    parents = [len(old) + index - 1 if index % 3 else hands[index % 2] for index in range(extra)]
    skeleton = Skeleton(
        old.names + names,
        np.concatenate([old.parents, parents]),
        np.vstack([old.rest_location, np.full((extra, 3), 0.01)]),
        np.vstack([old.rest_rotation, np.tile([1.0, 0, 0, 0], (extra, 1))]),
        np.vstack([old.rest_scale, np.ones((extra, 3))]),
    )
    curl = np.outer(np.sin(np.linspace(0, 2 * np.pi, clip.frame_count)), [0.3, 0.1, 0.05])
    for name in names:
        clip = clip.with_curves(
            dict(zip(part_channels(name, "rotation"), dense_curves(clip.frames, curl), strict=True))
        )
    return project.with_character(rig=replace(project.rig, skeleton=skeleton)).with_clip(clip)


def run():
    project, walk = add_unpack_walk(with_fingers(open_biped()), "Walk")
    short, long = (on_path(project, walk, weaving(frames, 1.275)) for frames in (1_000, 10_000))
    seconds = best_of(lambda: preview_walk(short, walk), 15)
    yield Row("Unpack 1,000 frames of a 65-joint biped, with IK", f"{1000 * seconds:.0f} ms", "under 50 ms")

    ours, theirs = best_of(lambda: bake_walk(short, preview_walk(short, walk))), blender_bake_seconds(short.rig, 1_000)
    result = NO_BLENDER if theirs is None else f"{theirs / ours:.0f} times Blender's {theirs:.1f} s"
    yield Row("The same, baked", f"{1000 * ours:.0f} ms: {result}", "30 times Blender")

    yield tenfold("Unpack ten times the frames", lambda: preview_walk(short, walk), lambda: preview_walk(long, walk))
