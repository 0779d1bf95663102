"""Baking or walking a second time neither overwrites what the user kept nor reuses what is out of date."""

from dataclasses import replace

import pytest

from gaitstudio.edits.baking import bake_walk
from gaitstudio.edits.items import rename
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project
from gaitstudio.model.references import Kind
from gaitstudio.model.sampling import motion_curves
from gaitstudio.pipeline.run import preview_clip, preview_walk
from tests.support.small_projects import walking_biped


@pytest.fixture(scope="module")
def biped():
    return walking_biped()


def test_a_bake_that_was_given_a_name_is_not_replaced_by_the_next(biped):
    preview = preview_walk(biped, next(iter(biped.walks)))
    project, first = bake_walk(biped, preview)
    project = rename(project, Kind.CLIP, first, "Keeper")
    again, second = bake_walk(project, preview)
    assert second != "Keeper" and again.clips["Keeper"] is project.clips["Keeper"]


def test_a_new_walk_shares_the_cycle_only_while_its_clip_is_unchanged(biped):
    cycle = biped.clip(next(iter(biped.walks.values())).clip)
    curves = motion_curves(biped.rig.skeleton, preview_clip(biped, cycle.name).motion)
    clip = Clip("Take", curves, cycle.start, cycle.end, cycle.fps)
    project, first = add_unpack_walk(Project.of(biped.rig).with_clip(clip), "Take")
    project, second = add_unpack_walk(project, "Take")
    assert project.walk(second).clip == project.walk(first).clip
    project, third = add_unpack_walk(project.with_clip(replace(clip, fps=2 * clip.fps)), "Take")
    rates = [project.clip(project.walk(name).clip).fps for name in (first, third)]
    assert rates == [clip.fps, 2 * clip.fps]
