import random
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
import pytest

from gaitstudio.controller.history import Command, State
from gaitstudio.controller.session import Session
from gaitstudio.curves.build import make_curve
from gaitstudio.edits.actors import add_actor, duplicate_actor, set_actor, set_leader
from gaitstudio.edits.items import delete, duplicate, rename
from gaitstudio.edits.scene_clock import set_scene_rate
from gaitstudio.edits.terrains import BuiltIn, lay_terrain
from gaitstudio.errors import GaitError
from gaitstudio.formats.project_file import load_project, project_bytes, save_project
from gaitstudio.limits import MAX_ACTORS
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.equality import difference
from gaitstudio.model.layers import Layer, LayerKind
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.project import Project
from gaitstudio.model.references import Kind, items_of, references
from gaitstudio.model.rig import ROOT_CONTROL
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.model.terrain import Terrain
from gaitstudio.model.walk import FootprintEdit, Formation, Leader, Unpacking, Walk
from tests.support.puppet import puppet
from tests.support.scenes import scene_of

ACROSS = f"{ROOT_CONTROL}.location.y"


def walker(name, size=1.0, east=4.0, floor=0.0):
    """A puppet who walks east on a terrain, under an offset layer."""
    project = rename(puppet(size=size), Kind.ACTOR, "Actor", name)
    layer = Layer("Offsets", LayerKind.OFFSET, ShotTime(0.0), clip="Offsets")
    walk = Walk("Go", Unpacking(), "Path", "Spin", "Floor", layers=(layer,))
    return (
        project.with_character(rig=replace(project.rig, leg_length=size))
        .with_clip(Clip("Offsets", role=ClipRole.LAYER))
        .with_path(RootPath("Path", (Waypoint((0, 0, 0)), Waypoint((east, 0, 0), face=(9, 0), name="Door"))))
        .with_terrain(Terrain.of_mesh("Floor", np.eye(3) + floor, np.array([[0, 1, 2]])))
        .with_walk(replace(walk, footprint_edits=(FootprintEdit("foot", (1, 0, 0)),)))
    )


def keyed(project, east=4.0):
    keys = Clip("Keys", {f"{ROOT_CONTROL}.location.x": make_curve([0, 9], [0, east])}, end=9, role=ClipRole.PATH)
    return project.with_clip(keys).with_path(replace(project.path("Path"), clip="Keys"))


def pair():
    return add_actor(walker("Ann"), walker("Bob", size=2.0, east=7.0))[0]


def test_an_added_actor_keeps_his_own_path_and_shares_an_equal_terrain():
    project = pair()
    assert (project.active, list(project.actors), list(project.terrains)) == ("Bob", ["Ann", "Bob"], ["Floor"])
    ends = [project.path(actor.walk.path).points[-1].position[0] for actor in project.actors.values()]
    assert ends == [4, 7] and [project.as_actor(name).rig.leg_length for name in ("Ann", "Bob")] == [1, 2]


def test_another_terrain_and_another_actor_of_the_same_name_get_numbers():
    project, name = add_actor(walker("Ann"), walker("Ann", floor=5.0))
    assert name == "Ann_2" and project.terrain(project.actor.walk.terrain).object_boxes.min() == 5
    assert project.terrain(project.actors["Ann"].walk.terrain).object_boxes.min() == 0


def test_the_same_character_is_stored_once_and_only_clips_that_differ_are_added():
    other = walker("Bob")
    other = other.with_clip(replace(other.clip("Spin"), end=3.0))
    project, _ = add_actor(add_actor(walker("Ann"), other)[0], walker("Cy"))
    assert len(project.scene.characters) == 1
    walks = [actor.walk for actor in project.actors.values()]
    assert [walk.clip for walk in walks] == ["Spin", "Spin_2", "Spin"] and project.clip("Spin_2").end == 3
    assert len({walk.layers[0].clip for walk in walks}) == len({walk.name for walk in walks}) == 3


def test_the_first_actor_takes_the_place_of_an_empty_projects():
    project, name = add_actor(Project().with_path(RootPath("Path")), walker("Ann"), "Hero")
    assert (name, list(project.actors), project.actor.walk.path) == ("Hero", ["Hero"], "Path_2")


def test_the_keys_of_paths_are_one_for_every_character():
    project = add_actor(keyed(walker("Ann")), keyed(walker("Bob", size=2.0), 7.0))[0]
    for each in map(project.as_actor, ("Ann", "Bob")):
        ends = [each.clip(path.clip).curves[f"{ROOT_CONTROL}.location.x"].values[-1] for path in each.paths.values()]
        assert ends == [4, 7]
    project = rename(project.with_clip(replace(project.clip("Keys"), end=20.0)), Kind.CLIP, "Keys", "Root")
    ann = project.as_actor("Ann")
    assert ann.clip(ann.path("Path").clip).end == 20 and "Keys" not in ann.clips
    assert not delete(project, Kind.CLIP, "Root").actors["Ann"].walks


def test_a_copy_walks_beside_the_original_and_the_next_copy_beyond_him():
    project, name = duplicate_actor(duplicate_actor(walker("Ann"), "Ann")[0], "Ann")
    assert (name, project.active, len(project.scene.characters)) == ("Ann_3", "Ann_3", 1)
    walks = [actor.walk for actor in project.actors.values()]
    ends = [project.path(walk.path).points[-1] for walk in walks]
    assert [end.position for end in ends] == [(4, 0, 0), (4, -1.5, 0), (4, -3, 0)] and ends[2].face == (9, -3)
    assert walks[2].footprint_edits[0].anchor == (1, -3, 0) and len({walk.layers[0].clip for walk in walks}) == 3


def test_a_copy_of_a_keyed_path_is_moved_too():
    project, _ = duplicate_actor(keyed(walker("Ann")), "Ann")
    assert project.clip(project.path(project.actor.walk.path).clip).curves[ACROSS].values.tolist() == [-1.5]
    farther, _ = duplicate_actor(project, project.active)
    across = farther.clip(farther.path(farther.actor.walk.path).clip).curves[ACROSS]
    assert across.values.tolist() == [-3] and (across.handles[..., 1] == -3).all()
    assert ACROSS not in project.clip("Keys").curves


def test_a_clip_is_renamed_and_deleted_for_all_who_share_it_and_for_nobody_else():
    project = duplicate_actor(pair(), "Ann")[0]
    renamed = rename(project, Kind.CLIP, "Spin", "Turn")
    assert [actor.walk.clip for actor in renamed.actors.values()] == ["Turn", "Spin", "Turn"]
    assert renamed.actors["Bob"] is project.actors["Bob"]
    assert [len(actor.walks) for actor in delete(project, Kind.CLIP, "Spin").actors.values()] == [0, 1, 0]


def test_a_path_is_renamed_and_deleted_for_everyone():
    assert rename(pair(), Kind.PATH, "Path", "Lane").actors["Ann"].walk.path == "Lane"
    project = delete(pair(), Kind.PATH, "Path")
    assert project.active == "Bob" and [len(actor.walks) for actor in project.actors.values()] == [0, 1]


def watching():
    project = set_leader(pair(), "Go", Leader("Ann", Formation.LEFT, 0.8))
    look = Layer("Look", LayerKind.LOOK_AT, ShotTime(0.0), ShotTime(9.0), actor="Ann")
    return project.with_walk(replace(project.walk("Go"), layers=(look,), phase=0.25))


def test_those_who_follow_or_watch_an_actor_keep_up_with_his_name_and_let_go_when_he_is_deleted():
    walk = rename(watching(), Kind.ACTOR, "Ann", "Eve").walk("Go")
    assert (walk.leader, walk.layers[0].actor) == (Leader("Eve", Formation.LEFT, 0.8), "Eve")
    assert rename(watching(), Kind.ACTOR, "Bob", "Rob").active == "Rob"
    alone = delete(watching(), Kind.ACTOR, "Ann")
    assert (alone.walk("Go").leader, alone.walk("Go").layers, len(alone.scene.characters)) == (None, (), 1)


def test_deleting_a_copy_leaves_the_character_as_it_was():
    project = delete(duplicate_actor(walker("Ann"), "Ann")[0], Kind.ACTOR, "Ann_2")
    assert (project.active, list(project.clips), list(project.paths)) == ("Ann", ["Spin", "Offsets"], ["Path"])


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda: delete(walker("Ann"), Kind.ACTOR, "Ann"), "only actor"),
        (lambda: rename(pair(), Kind.ACTOR, "Ann", "Bob"), "already"),
        (lambda: set_actor(pair(), "Ann", scale=float("nan")), "scale of nan"),
        (lambda: set_actor(pair(), "Ann", playing="Fly"), "no walk named Fly"),
        (lambda: set_leader(pair(), "Go", Leader("Cy")), "no actor named Cy"),
        (lambda: set_leader(pair(), "Go", Leader("Ann", gap=-1)), "gap of -1"),
        (lambda: set_leader(watching().as_actor("Ann"), "Go", Leader("Bob")), "Ann follows Bob follows Ann"),
    ],
)
def test_an_impossible_edit_is_refused(edit, words):
    with pytest.raises(GaitError, match=words):
        edit()


def test_one_actor_too_many_is_refused():
    project = walker("0")
    full = project.with_actors({str(n): replace(project.actor, name=str(n)) for n in range(MAX_ACTORS)})
    for add in (lambda: duplicate_actor(full, "0"), lambda: add_actor(full, project)):
        with pytest.raises(GaitError, match="1,001 actors are more than the limit"):
            add()


def test_a_scene_is_saved_whole_and_a_shared_character_once(tmp_path):
    project = set_actor(watching(), "Ann", scale=1.25, hidden=True, avoids=False, playing="Go")
    save_project(project := project.with_scene(first_frame=1001.0, frame_range=(1001.0, 1100.0)), tmp_path / "a.gait")
    assert difference(load_project(tmp_path / "a.gait"), project) is None
    assert len(project_bytes(duplicate_actor(project, "Ann")[0])) < len(project_bytes(project)) + 300


def test_undo_brings_back_a_deleted_actor_and_his_character():
    after = delete(pair(), Kind.ACTOR, "Bob")
    command = Command("Delete", State(pair(), Session()), State(after, Session()))  # nothing keeps the old scene
    assert difference(command.undo(after).project, pair()) is None


@pytest.mark.parametrize("seed", range(8))
def test_no_run_of_edits_leaves_a_reference_to_nothing_and_each_is_undone(seed):
    chance, project = random.Random(seed), watching()
    guests = [walker("Ann"), keyed(walker("Bob", size=2.0)), duplicate_actor(keyed(watching(), 5.0), "Bob")[0]]
    for _ in range(40):
        before = project = project.as_actor(chance.choice(list(project.actors)))
        kind = chance.choice([kind for kind in Kind if items_of(project, kind)])
        name = chance.choice(list(items_of(project, kind)))
        edits = [
            partial(add_actor, project, chance.choice(guests)),
            partial(duplicate_actor, project, name) if kind == Kind.ACTOR else partial(duplicate, project, kind, name),
            partial(rename, project, kind, name, chance.choice(["Keys", "Path", "Spin", "Go", "Ann", "New"])),
            partial(delete, project, kind, name),
        ]
        edit = chance.choice(edits)
        try:
            project = edit() if edit.func in (rename, delete) else edit()[0]
        except GaitError:
            assert edit.func is rename or (edit.func, kind) == (delete, Kind.ACTOR)
        for his in map(project.as_actor, project.actors):
            named = [each for walk in his.walks.values() for each in references(walk)]
            assert all(each.name in items_of(his, each.kind) for each in named)
            assert all(his.clip(path.clip).role == ClipRole.PATH for path in his.paths.values() if path.clip)
            assert len(his.walk_names) == len(his.cast_walks)
        copy = before.with_scene()  # which nothing keeps, so that undo must build it again
        command = Command("Edit", State(copy, Session()), State(project, Session()))
        del copy
        assert difference(command.undo(project).project, before) is None


def test_stairs_go_under_everyone_who_crosses_them():
    project = scene_of(ann=[(0, 5), (0, -5)], bob=[(0, -5), (0, 5)], far=[(40, 0), (40, 5)]).as_actor("ann")
    project = lay_terrain(project, project.actor.walk.name, BuiltIn.STAIRS)
    assert [actor.walk.terrain for actor in project.actors.values()] == ["Stairs", "Stairs", None]


def test_a_range_keeps_its_times_at_another_rate():
    project = scene_of(ann=[(0, 5), (0, -5)]).with_scene(first_frame=1001.0, frame_range=(1031.0, 1301.0))
    assert set_scene_rate(project, Fraction(24)).scene.frame_range == (1025, 1241)
