"""Each item of a scene in which everything refers to something else can be renamed and deleted."""

from functools import partial

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.controller.controller import Controller
from gaitstudio.edits import items, layers, set_objects, takes
from gaitstudio.formats.project_file import load_project, project_bytes
from gaitstudio.jobs.cameras import file_cameras
from gaitstudio.jobs.hands import HoldRequest, with_hold
from gaitstudio.model.equality import difference
from gaitstudio.model.references import Kind, items_of, references
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.model.takes import PinnedTake, TakePart
from tests.support.every_field import full_scene
from tests.support.sample_files import put

ITEMS = [
    ("Ann", Kind.ACTOR, "Ann"),
    ("Ann", Kind.ACTOR, "Bob"),
    ("Ann", Kind.CAMERA, "Wide"),
    ("Bob", Kind.CAMERA, "Close"),
    ("Bob", Kind.TERRAIN, "House"),
    ("Bob", Kind.PATH, "Path"),
    ("Ann", Kind.WALK, "Walk on Path"),
    ("Bob", Kind.CLIP, "Start"),
]


def tangled():
    project = gs.direct(items.duplicate(full_scene(), Kind.ACTOR, "Bob")[0], "Bob_copy", leader="Bob", place="left")
    project = items.rename(project, Kind.ACTOR, "Bob_copy", "Cy").as_actor("Bob")
    walk = project.actor.walk.name
    project = with_hold(project, walk, HoldRequest("left", (10, 30), actor="Cy"))
    pin = PinnedTake(ShotTime(30.0), ShotTime(60.0), TakePart("Start", 30.0, 60.0))
    project = takes.set_takes(project, walk, pinned=(pin,), forbidden=(TakePart("Start", 90.0, 99.0),))
    project, look = layers.add_look_at(project, walk, (0.0, 0.0, 1.0), 5.0, 20.0)
    project = layers.set_layer(project, walk, look, camera="Wide").as_actor("Ann")
    return gs.lock(project, 20, 60)


@pytest.fixture(scope="module")
def controller():
    """One for all the tests, so that only what an edit changes is solved again."""
    return Controller(tangled())


def seen(controller):
    solved = controller.current_scene()
    cameras = file_cameras(controller.project, solved, solved.clock.frames)
    motions = (each.preview.motion for each in solved.performances.values())
    return [*(each.rotation for each in (*motions, *cameras)), *solved.props.values()]


def edited(controller, tmp_path, actor, change):
    """What is seen before and after. The edit leaves nothing dangling, is saved whole, and undoes exactly."""
    controller.activate(actor)
    controller.wait()
    before, saved = seen(controller), project_bytes(controller.project)
    assert controller.edit("Change", change)
    try:
        controller.wait()
        project = controller.project
        assert difference(load_project(put(tmp_path, "a.gait", project_bytes(project))), project) is None
        for his in map(project.as_actor, project.actors):
            named = [each for walk in his.walks.values() for each in references(walk)]
            assert [each for each in named if each.name not in items_of(his, each.kind)] == []
        errors = filter(None, (each.error for each in controller.solved.performances.values()))
        assert all("leader Bob has no walk" in error for error in errors)
        return before, seen(controller)
    finally:
        controller.undo()
        controller.wait()
        assert project_bytes(controller.project) == saved


@pytest.mark.parametrize(("actor", "kind", "name"), ITEMS)
def test_renaming_changes_no_motion(controller, tmp_path, actor, kind, name):
    before, after = edited(controller, tmp_path, actor, lambda project: items.rename(project, kind, name, "New"))
    assert all(np.array_equal(*pair) for pair in zip(before, after, strict=True))


@pytest.mark.parametrize(("actor", "kind", "name"), ITEMS)
def test_deleting_leaves_a_scene_that_plays(controller, tmp_path, actor, kind, name):
    edited(controller, tmp_path, actor, lambda project: items.delete(project, kind, name))


@pytest.mark.parametrize("name", ["Box", "Shelf"])
def test_an_object_that_a_hand_uses(controller, tmp_path, name):
    before, after = edited(
        controller, tmp_path, "Bob", partial(set_objects.rename_object, terrain="House", old=name, new="New")
    )
    assert all(np.allclose(*pair) for pair in zip(before, after, strict=True))
    edited(controller, tmp_path, "Bob", partial(set_objects.delete_objects, terrain="House", names=[name]))
