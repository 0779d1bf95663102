"""Arms against the set."""

from dataclasses import replace

import pytest

from gaitstudio.model.motion import world_positions
from gaitstudio.model.terrain import Role, SetObject
from gaitstudio.pipeline.scene import solve_scene
from tests.support.company import among
from tests.support.house import cuboids


@pytest.mark.parametrize(("gap", "found"), [(0.0, True), (0.1, False)])
def test_an_arm_through_a_shelf_is_named_though_the_body_is_clear(gap, found, monkeypatch):
    monkeypatch.setattr("gaitstudio.pipeline.track.routed", lambda path, *_: path)  # as on a timed path
    project = among()
    preview, terrain = solve_scene(project).performances["Ann"].preview, project.terrain("Set")
    elbow, wrist = world_positions(project.rig.skeleton, preview.motion, project.rig.arms[0].chain[1:]).mean(axis=0)
    height, side = (elbow[2] + wrist[2]) / 2, min(elbow[0], wrist[0]) - 0.02 + gap * 2
    shelf = SetObject("Shelf", cuboids(((side, -1, height), (2, 1, height + 0.02))), Role.OBSTACLE)
    notices = solve_scene(project.with_terrain(replace(terrain, objects=(*terrain.objects, shelf)))).notices
    assert [each.text[:32] for each in notices] == ["Ann: An arm passes through Shelf"] * found
