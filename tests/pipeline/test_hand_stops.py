"""Where he is sent to reach a prop or a rail."""

from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.edits import paths, set_objects
from gaitstudio.jobs.hands import HoldRequest, with_hold
from gaitstudio.model.terrain import Role, SetObject, Terrain
from tests.support.house import cuboids, rail_top, through_the_house
from tests.support.shots import WALK, places, shot, solved

BOX = cuboids(((-0.12, -0.15, 0), (0.12, 0.15, 0.2)))
TABLE = cuboids(((-0.25, -0.6, 0), (0.25, 0.6, 0.75)))


def among(objects, *points):
    project = shot(*(point[:2] for point in points)).with_terrain(Terrain("Set", tuple(objects)))
    project = paths.on_path("Path", lambda path: paths.redrawn(path, points))(project)
    return project.with_walk(replace(project.walk(WALK), terrain="Set"))


def stops(project):
    return np.array([point.position for point in project.path("Path").points if point.face])


def complaints(preview):
    return [each.text for each in preview.notices if each.text.startswith(("Carry", "Rail"))]


def test_he_goes_upstairs_for_a_table_that_he_passes_nearer_underneath():
    treads = [((-3, -0.3 * (at + 1), 0), (-1.5, -0.3 * at, 0.18 * (at + 1))) for at in range(15)]
    objects = (
        SetObject("Floor", cuboids(((-4, -7, -0.1), (5, 3, 0)))),
        SetObject("Stairs", cuboids(*treads)),
        SetObject("Upstairs", cuboids(((-3, -7, 2.6), (5, -4.5, 2.7)), ((0, -4.5, 2.6), (5, 3, 2.7)))),
        SetObject("Table", TABLE, Role.OBSTACLE, (3, 0, 0)),
        SetObject("Box", BOX, Role.PROP, (2.9, 0, 0.75)),
        SetObject("Desk", TABLE, Role.OBSTACLE, (3, 1, 2.7)),
    )
    project = among(objects, (2, -2, 0), (-2.25, 1.5, 0), (-2.25, -5.5, 2.7))
    project = with_hold(project, WALK, HoldRequest(carry="Box", put=(2.9, 1, 3.45)))
    assert stops(project)[:, 2] == pytest.approx([0, 2.7], abs=0.01)
    assert not complaints(solved(project))


def test_he_does_not_reach_through_a_wall():
    objects = (
        SetObject("Floor", cuboids(((-4, -5, -0.1), (4, 5, 0)))),
        SetObject("Wall", cuboids(((0.95, -1.5, 0), (1, 1.5, 2.5))), Role.OBSTACLE),
        SetObject("Table", TABLE, Role.OBSTACLE, (1.25, 0, 0)),
        SetObject("Box", BOX, Role.PROP, (1.2, 0, 0.75)),
    )
    project = with_hold(among(objects, (0, 4, 0), (0.4, 0, 0), (0, -4, 0)), WALK, HoldRequest(carry="Box"))
    assert stops(project)[0, 0] > 1.5 and not complaints(solved(project))


@pytest.mark.parametrize(
    ("name", "placement"),
    [("Box", {"location": (2.13, 0, 0.75)}), ("Box", {"rotation": (0, 0, 1.6)}), ("Table", {"location": (-2.6, 0, 0)})],
)
def test_a_mark_that_is_moved_into_a_table_or_a_wall_finds_room(name, placement):
    objects = (
        SetObject("Floor", cuboids(((-4, -5, -0.1), (4, 5, 0)))),
        SetObject("Wall", cuboids(((-3.5, -2, 0), (-3, 2, 2.5))), Role.OBSTACLE),
        SetObject("Table", TABLE, Role.OBSTACLE, (2, 0, 0)),
        SetObject("Box", BOX, Role.PROP, (1.87, 0, 0.75)),
    )
    project = with_hold(among(objects, (0, 4, 0), (0, -4, 0)), WALK, HoldRequest(carry="Box"))
    preview = solved(set_objects.place_object(project, "Set", name, **placement))
    assert preview.hand_spans and not [each.text for each in preview.notices]


def test_a_box_is_put_on_the_floor_beyond_his_toes():
    wide = cuboids(((-0.2, -0.2, 0), (0.2, 0.2, 0.3)))
    objects = SetObject("Floor", cuboids(((-4, -6, -0.1), (4, 5, 0)))), SetObject("Box", wide, Role.PROP, (1, 2, 0))
    preview = solved(with_hold(among(objects, (0, 4, 0), (0, -2, 0)), WALK, HoldRequest(carry="Box", put=(0, -4, 0))))
    assert places(preview, "foot_l", "foot_r")[-1, :, 1].min() > -3.8 + 0.2 and not complaints(preview)


def test_he_goes_over_to_a_rail_that_he_would_pass_out_of_reach():
    objects = (
        SetObject("Floor", cuboids(((-4, -8, -0.1), (4, 5, 0)))),
        SetObject("Rail", cuboids(((1.5, -4, 0.87), (1.55, 0, 0.92))), Role.OBSTACLE),
    )
    project = with_hold(among(objects, (0, 3, 0), (0, -2, 0), (0, -7, 0)), WALK, HoldRequest(rail=(1.52, -2, 0.92)))
    preview, points = solved(project), project.path("Path").points
    [span] = preview.hand_spans
    assert span.side == "l" and span.last - span.first > 60 and not preview.notices
    assert (points[0].position, points[-1].position) == ((0, 3, 0), (0, -7, 0))


def test_a_rail_within_reach_leaves_the_path_alone():
    before = through_the_house()
    assert with_hold(before, WALK, HoldRequest(rail=rail_top(-4.4))).path("Path") is before.path("Path")
