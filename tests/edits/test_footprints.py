from dataclasses import replace

import pytest

from gaitstudio.edits import footprints
from gaitstudio.model.project import Project
from gaitstudio.model.results import Footprint
from gaitstudio.model.walk import Unpacking, Walk

PROJECT = Project().with_walk(Walk("Walk", Unpacking(), "Path"))
PLANTS = [
    Footprint(control, 0, 1, place, (1, 0, 0, 0), place)
    for control, place in [("l", (0, 0, 0)), ("r", (0, 0.1, 0)), ("l", (1, 0, 0))]
]


def test_a_second_nudge_adds_to_the_first_even_after_the_path_has_moved():
    once = footprints.nudge_footprint(PROJECT, "Walk", PLANTS, 0, (0.1, 0, 0), 0.2)
    shifted = [replace(PLANTS[0], anchor=(0.2, 0, 0)), *PLANTS[1:]]
    (edit,) = footprints.nudge_footprint(once, "Walk", shifted, 0, (0, 0.3, 0), 0.1).walk("Walk").footprint_edits
    assert (*edit.anchor, *edit.offset, edit.turn) == pytest.approx((0.2, 0, 0, 0.1, 0.3, 0, 0.3))


def test_resetting_one_footprint_leaves_its_neighbours():
    project = PROJECT
    for index in range(3):
        project = footprints.nudge_footprint(project, "Walk", PLANTS, index, turn=1.0)
    left = footprints.reset_footprint(project, "Walk", PLANTS, 0).walk("Walk").footprint_edits
    assert [edit.anchor for edit in left] == [(0, 0.1, 0), (1, 0, 0)]
    assert footprints.reset_footprints(PROJECT, "Walk") is PROJECT
