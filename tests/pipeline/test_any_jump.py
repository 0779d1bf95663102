"""Random edits of a path with jumps and an insert give a sound walk or a plain refusal, and undo."""

import numpy as np
import pytest

import gaitstudio
from gaitstudio.controller.controller import Controller
from gaitstudio.edits import layers, paths
from gaitstudio.errors import GaitError
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.pipeline.run import preview_walk
from tests.support.jumping import leap, with_leap
from tests.support.shots import WALK, places, solved

POINTS = (0, 0), (0, -2.5), (0.3, -4), (1, -5.3), (1, -9), (3, -13, {"pause": 0.5})


def random_edit(random, project):
    name, index = project.walk(WALK).path, int(random.integers(len(project.path(project.walk(WALK).path).points)))
    first = int(random.integers(30))
    on_paths = (
        lambda path: paths.with_jumps(path, [index], True),
        lambda path: paths.with_jumps(path, [2, 3], random.random() < 0.7),
        lambda path: paths.set_points(path, [index], jump_height=random.uniform(0, 1)),
        lambda path: paths.set_points(path, [index], pause=random.choice([0, 0.1, 1]), corner=random.random() < 0.3),
        lambda path: paths.set_speed(path, random.uniform(0.5, 4)),
        paths.reverse,
    )
    fields = (
        {"start": ShotTime(float(random.integers(-20, 300)))},
        {"trim": (first, min(first + int(random.integers(3, 70)), leap().end))},
        {"speed": random.uniform(0.5, 2), "hold": random.choice([0, 0.7])},
        {"landing": (random.uniform(-1, 2), random.uniform(-12, -1), 0.0)},
    )
    if random.random() < 0.55:
        return paths.on_path(name, on_paths[random.integers(len(on_paths))])
    return lambda project: layers.set_layer(project, WALK, "Leap", **fields[random.integers(len(fields))])


@pytest.mark.parametrize("seed", range(3))
def test_random_edits(seed):
    random, controller = np.random.default_rng(seed), Controller(start := with_leap(*POINTS, start=170.0))
    for _ in range(8):
        controller.edit("Edit", random_edit(random, controller.project))
        try:
            preview = solved(controller.project)
        except GaitError as refusal:
            assert "cannot jump to waypoint" in str(refusal)
            controller.undo()
            continue
        mark = controller.project.path(controller.project.walk(WALK).path).points[-1].position
        assert preview.track.position[-1] == pytest.approx(mark, abs=0.01)
        assert np.linalg.norm(np.diff(places(preview, "pelvis")[:, 0], axis=0), axis=1).max() * 30 < 12
        assert preview.worst_slide < 0.005 or preview.notices
    for _ in range(8):
        controller.undo()
    assert controller.project is start


@pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")
def test_sprawled_legs_take_only_the_plants_that_they_reach(shared_data):
    project = gaitstudio.load(shared_data / "gltf/m2m_spider.glb")
    take_off, landing = ({"position": (0, -legs * project.rig.leg_length, 0), "pause": 0.5} for legs in (4, 6))
    points = [(0, 0), take_off, landing | {"jump": True}, (0, -10 * project.rig.leg_length)]
    project, _ = gaitstudio.unpack(project, next(name for name in project.clips if "Walk" in name), points)
    preview = preview_walk(project, project.actor.walk.name)
    assert preview.worst_slide < 1e-3 and not preview.notices
