"""A minute's shot in which a hand holds a place at each of its stops."""

from itertools import count

import numpy as np

from gaitstudio.edits import hands
from gaitstudio.jobs.hands import HoldRequest, with_hold
from gaitstudio.model.holds import HandPose
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.pipeline.stages import StageCache
from tests.benchmarks.bench_shot import minutes_long
from tests.benchmarks.measure import Row, best_of
from tests.support.house import carrying
from tests.support.shots import WALK


def run():
    project, walk = minutes_long(1)
    plain = preview_walk(project, walk)
    for frame in plain.point_frames[[0, 8, 16]].round().tolist():
        place = plain.track.position[int(frame)] + np.array([-0.25, -0.4, 0.55])
        project = with_hold(project, walk, HoldRequest("right", (frame + 5, frame + 25), place, pose=HandPose.GRIP))
    yield edit("A hand edit in a 60 s shot", project, walk, "Reach")
    yield edit("A hand edit of a carry that lasts most of a shot", carrying(), WALK, "Carry Box")


def edit(title, project, walk, hold):
    cache, turns = StageCache(), (0.01 * step for step in count(1))
    full = best_of(lambda: preview_walk(project, walk), 9)
    preview_walk(project, walk, cache=cache)
    seconds = best_of(
        lambda: preview_walk(hands.set_hold(project, walk, hold, elbow=next(turns)), walk, cache=cache), 9
    )
    return Row(title, f"{1000 * seconds:.0f} ms, {seconds / full:.2f} of a full solve", "a third")
