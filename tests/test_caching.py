import gc
import weakref
from dataclasses import replace

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.controller.controller import Controller
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project
from gaitstudio.model.terrain import Terrain
from gaitstudio.rig.ground import ground_of


@cached_on("clip", 2)
def scaled(factor, clip):
    return [factor * clip.end]


def test_one_owners_results_never_evict_anothers():
    clips = [Clip("Walk", end=float(end)) for end in range(12)]
    first = [scaled(2, clip) for clip in clips]
    for factor in range(50):
        scaled(factor, Clip("Other"))
    assert first[5] == [10] and all(scaled(2, clip) is result for clip, result in zip(clips, first, strict=True))


def test_an_owner_drops_the_result_that_was_used_longest_ago():
    clip = Clip("Walk", end=1.0)
    one, two = scaled(1, clip), scaled(2, clip)
    scaled(1, clip), scaled(3, clip)
    assert scaled(1, clip) is one and scaled(2, clip) is not two


def test_an_edited_copy_starts_afresh_and_the_old_owner_goes_at_once():
    clip = Clip("Walk", end=1.0)
    scaled(2, clip)
    old = weakref.ref(clip)
    gc.disable()
    try:
        clip = replace(clip, end=4.0)
        assert old() is None and scaled(2, clip) == [8]
    finally:
        gc.enable()


def test_the_history_keeps_a_moved_terrain_but_not_its_ground():
    terrain = Terrain.of_mesh("Floor", np.eye(3), np.array([[0, 1, 2]]))
    controller = Controller(Project().with_terrain(terrain))
    ground = weakref.ref(ground_of(terrain))
    controller.edit("New Clip", lambda project: project.with_clip(Clip("Clip")))
    assert ground() is ground_of(terrain)
    controller.edit("Move", lambda project: project.with_terrain(replace(terrain, location=(0, 0, 1))))
    gc.collect()
    assert ground() is None
    controller.undo()
    assert controller.project.terrain("Floor") is terrain
