import numpy as np
import pytest

from gaitstudio.curves.evaluate import evaluate
from gaitstudio.edits.baking import bake_walk, revert_walk
from gaitstudio.edits.cycles import analyse_again
from gaitstudio.edits.items import duplicate
from gaitstudio.edits.stepping import add_step_walk
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.errors import GaitError
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.equality import same
from gaitstudio.model.motion import world_positions
from gaitstudio.model.references import Kind
from gaitstudio.pipeline.run import preview_clip, preview_walk

BIPED = open_biped()
PROJECT, WALK = add_unpack_walk(BIPED, "Walk")
PREVIEW = preview_walk(PROJECT, WALK)


def edited(project, name):
    return project.with_clip(project.clip(name).with_curves({"foot_ik_l.roll.x": None}))


def test_the_typed_cycle_is_saved_beside_the_untouched_import_and_shared_by_its_walks():
    again, second = add_unpack_walk(PROJECT, "Walk")
    assert again.clip("Walk") is BIPED.clip("Walk")
    assert again.walk(second).clip == again.walk(WALK).clip == "Walk_cycle"
    assert again.walk(second).path != again.walk(WALK).path


def test_a_bake_plays_as_the_walk_did_and_carries_its_contacts():
    project, name = bake_walk(PROJECT, PREVIEW)
    clip, skeleton = project.clip(name), PROJECT.rig.skeleton
    assert name == "Path_wu"
    assert np.allclose(
        world_positions(skeleton, preview_clip(project, name).motion), world_positions(skeleton, PREVIEW.motion)
    )
    assert np.array_equal(evaluate(clip.curves["contact_r"], clip.frames), PREVIEW.planted[:, 1])


def test_baking_again_replaces_a_bake_unless_it_was_edited():
    project, name = bake_walk(PROJECT, PREVIEW)
    assert bake_walk(project, PREVIEW)[1] == name
    project = edited(project, name)
    again, second = bake_walk(project, PREVIEW)
    assert second == "Path_2_wu"
    assert again.clip(name) is project.clip(name)


def test_revert_returns_to_the_sources_but_keeps_an_edited_bake():
    project, name = bake_walk(PROJECT, PREVIEW)
    assert same(revert_walk(project, WALK), PROJECT)
    with pytest.raises(GaitError, match="has been edited"):
        revert_walk(edited(project, name), WALK)


def test_analysing_again_restores_the_cycle_and_remembers_a_chosen_range():
    assert same(analyse_again(edited(PROJECT, "Walk_cycle"), WALK), PROJECT)
    assert analyse_again(analyse_again(PROJECT, WALK, (0, 31)), WALK).clip("Walk_cycle").end == 31


def test_a_bake_that_gives_another_walk_its_stance_is_not_replaced():
    project, name = bake_walk(PROJECT, PREVIEW)
    assert bake_walk(add_step_walk(project, clip_name=name)[0], PREVIEW)[1] != name


def test_a_duplicated_stepped_walk_has_its_own_step_curve():
    project, name = add_step_walk(BIPED)
    project, copy = duplicate(project, Kind.WALK, name)
    first, second = (project.clip(project.walk(each).step.curve) for each in (name, copy))
    assert first.name != second.name
    assert same(first.curves, second.curves)
