from dataclasses import replace
from fractions import Fraction

import pytest

from gaitstudio.edits.clips import new_clip, set_fps, set_range
from gaitstudio.edits.items import delete, duplicate, rename
from gaitstudio.errors import GaitError
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.path import RootPath
from gaitstudio.model.project import Project
from gaitstudio.model.references import Kind
from gaitstudio.model.step_settings import StepSettings
from gaitstudio.model.walk import Unpacking, Walk

CLIPS = (
    Clip("Walk"),
    Clip("Cycle", role=ClipRole.CYCLE, origin="Walk"),
    Clip("Baked", role=ClipRole.BAKED, origin="Walk", pristine=True),  # from the walk of the same name
    Clip("Keys", role=ClipRole.PATH),
    Clip("Arc", role=ClipRole.STEP_CURVE),
)
PROJECT = (
    Project.of(clips={clip.name: clip for clip in CLIPS})
    .with_paths({"Drawn": RootPath("Drawn"), "Keyed": RootPath("Keyed", clip="Keys")})
    .with_walks(
        {
            "Walk": Walk("Walk", Unpacking(), "Drawn", "Cycle"),
            "Steps": Walk("Steps", StepSettings(curve="Arc"), "Keyed", "Cycle"),
        }
    )
)


def test_a_renamed_clip_keeps_its_place_and_its_users():
    project = rename(rename(PROJECT, Kind.CLIP, "Cycle", " Loop "), Kind.CLIP, "Arc", "Hop")
    assert list(project.clips) == ["Walk", "Loop", "Baked", "Keys", "Hop"]
    assert (project.walks["Walk"].clip, project.walks["Steps"].step.curve) == ("Loop", "Hop")
    assert rename(PROJECT, Kind.CLIP, "Keys", "Root").paths["Keyed"].clip == "Root"


@pytest.mark.parametrize(("kind", "origins"), [(Kind.CLIP, ["New", "Walk"]), (Kind.WALK, ["Walk", "New"])])
def test_a_clip_and_a_walk_of_one_name_are_not_confused(kind, origins):
    clips = rename(PROJECT, kind, "Walk", "New").clips
    assert [clips["Cycle"].origin, clips["Baked"].origin] == origins


@pytest.mark.parametrize("name", ["", "  ", "Baked", "two\nlines"])
def test_an_empty_or_taken_name_is_refused(name):
    with pytest.raises(GaitError):
        rename(PROJECT, Kind.CLIP, "Cycle", name)


def test_a_cycle_takes_its_unpacked_walk_along_but_a_stepper_falls_back_on_the_rest_pose():
    project = delete(PROJECT, Kind.CLIP, "Cycle")
    assert list(project.walks) == ["Steps"] and project.walks["Steps"].clip is None
    assert project.clips["Baked"].origin is None


@pytest.mark.parametrize(("kind", "name"), [(Kind.PATH, "Keyed"), (Kind.CLIP, "Keys")])
def test_a_keyed_path_and_its_keys_go_together(kind, name):
    project = delete(PROJECT, kind, name)
    assert (list(project.paths), list(project.walks)) == (["Drawn"], ["Walk"]) and "Keys" not in project.clips


def test_copies_are_independent():
    project, name = duplicate(PROJECT, Kind.PATH, "Keyed")
    assert project.paths[name].clip == "Keys_copy" and project.clips["Keys_copy"].role == ClipRole.PATH
    project, name = duplicate(PROJECT, Kind.CLIP, "Baked")
    assert list(project.clips)[3] == name and not project.clips[name].pristine


def test_a_new_clip_lasts_a_second_at_the_rate_of_the_others():
    project, name = new_clip(Project().with_clip(replace(Clip("Clip"), fps=Fraction(24))))
    assert (name, project.clips[name].end, project.clips[name].fps) == ("Clip_2", 24, 24)


@pytest.mark.parametrize(
    "change",
    [lambda c: set_range(c, 5, 4), lambda c: set_range(c, 0, 1e9), lambda c: set_fps(c, Fraction(0))],
)
def test_an_impossible_range_or_rate_is_refused(change):
    with pytest.raises(GaitError):
        change(Clip("Clip"))
