from dataclasses import replace

import numpy as np

from gaitstudio.model.equality import same
from gaitstudio.model.walk import RootMotion
from gaitstudio.pipeline.run import key_walk, preview_walk
from gaitstudio.pipeline.stages import StageCache
from tests.support.small_projects import biped_walk
from tests.support.walking import along, on_path


def changed(project, name, **changes):
    return project.with_walks({**project.walks, name: replace(project.walk(name), **changes)})


def test_an_edit_reruns_only_the_stages_after_it():
    project, name = biped_walk()
    cache, walk = StageCache(), project.walk(name)
    _, path, keyed = key_walk(project, walk, cache=cache)

    _, same_path, same_keys = key_walk(project, replace(walk, root_motion=RootMotion.ROOT), cache=cache)
    assert same_path is path and same_keys is keyed

    _, same_path, new_keys = key_walk(project, walk.with_unpack(stride_share=0.5), cache=cache)
    assert same_path is path and new_keys is not keyed


def test_a_cache_never_changes_the_result():
    project, name = biped_walk()
    cache = StageCache()
    rooted = changed(project, name, root_motion=RootMotion.ROOT)
    turning = on_path(rooted, name, along(np.full(60, 1.0), 0.5))
    for each in (project, project, rooted, turning, project):
        assert same(preview_walk(each, name, cache=cache), preview_walk(each, name))
