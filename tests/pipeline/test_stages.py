from dataclasses import replace

import numpy as np

from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.equality import same
from gaitstudio.model.natural_style import NaturalStyle
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.project import Project
from gaitstudio.model.scene import Actor
from gaitstudio.model.step_settings import StepSettings
from gaitstudio.model.terrain import Terrain
from gaitstudio.model.walk import RootMotion, Walk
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


def test_twelve_actors_with_styles_and_terrains_of_their_own_keep_their_keys():
    project = Project.of(open_biped().rig).with_path(RootPath("Path", (Waypoint((0, 0, 0)), Waypoint((0, -1, 0)))))
    floor = np.array([[-9.0, -9, 0], [9, -9, 0], [0, 9, 0]]), np.array([[0, 1, 2]])
    for name in map(str, range(12)):
        walk = Walk("Steps", StepSettings(natural=NaturalStyle(crouch=int(name) / 50)), "Path", terrain=name)
        project = project.with_terrain(Terrain.of_mesh(name, *floor)).with_actor(
            Actor(name, "Actor", {walk.name: walk})
        )
    actors = [(project.as_actor(str(number)), StageCache()) for number in range(12)]
    first, again = ([key_walk(his, his.walk("Steps"), cache=cache)[2] for his, cache in actors] for _ in range(2))
    assert len(set(map(id, first))) == 12 and list(map(id, again)) == list(map(id, first))
