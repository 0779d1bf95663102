"""Actors keep out of each other's way without being pushed into a wall or off a stair."""

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.edits import paths
from gaitstudio.maths.arrays import length
from gaitstudio.model.terrain import Role
from gaitstudio.pipeline.scene import SceneCache, solve_scene
from tests.support.company import company, nearest_pass
from tests.support.sets import END, RISE, TOP, box, distance_to, floor, in_set, stairs, wall_with_door


def tracks(solved):
    return [each.preview.track.position for each in solved.performances.values()]


@pytest.mark.parametrize("width", [0.9, 1.3, 2.2])
def test_two_who_would_meet_in_a_door_pass_clear_of_each_other_and_of_it(width):
    wall = wall_with_door(width, 0.0)
    project = in_set(company(Ann=((-6, 1), (6, -1)), Bob=((6, 0.5), (-6, -0.5))), floor(), *wall)
    solved = solve_scene(project)
    assert not solved.notices and nearest_pass(solved, "Ann", "Bob") > 0.62
    for track in tracks(solved):
        assert min(distance_to(each, track).min() for each in wall[:2]) > 0.3
        assert length(np.diff(track, axis=0)).max() * 30 < 2.2
    assert tracks(solved)[0][-1] == pytest.approx([6, -1, 0])


def test_nobody_is_pushed_off_a_narrow_stair():
    project = in_set(
        company(Ann=((-7.5, 0), (END + 3, 3.5)), Bob=((END + 2, 3.5), (-7.5, 2))), floor(), *stairs("open", 0.5)
    )
    for actor, index in (("Ann", 1), ("Bob", 0)):
        path = project.path(project.actors[actor].walk.path)
        project = project.with_path(paths.set_points(path, [index], position=(*path.points[index].position[:2], TOP)))
    solved = solve_scene(project)
    assert not solved.notices and nearest_pass(solved, "Ann", "Bob") > 0.62
    for track in tracks(solved):
        # They pass at its foot, where he may leave the lowest tread at an angle.
        on_stairs = (track[:, 2] > RISE + 0.01) & (track[:, 2] < TOP - 0.01)
        assert np.abs(track[on_stairs, 1]).max() < 0.37 and np.abs(np.diff(track[:, 2])).max() < 0.2


def test_one_who_walks_beside_falls_in_behind_at_a_door():
    wall = wall_with_door(1.0, 0.0)
    project = in_set(company(Ann=((-7, 0), (7, 0)), Bob=((0, 5), (1, 5))), floor(9), *wall)
    solved = solve_scene(gs.direct(project, "Bob", leader="Ann", place="left"))
    _, bob = tracks(solved)
    assert min(distance_to(each, bob).min() for each in wall[:2]) > 0.3 and nearest_pass(solved, "Ann", "Bob") > 0.62
    assert bob[[0, -1], 1] == pytest.approx(0.83, abs=0.1) and not solved.notices


def test_a_follower_does_not_start_in_the_wall_behind_his_leader():
    wall = wall_with_door()
    project = in_set(company(Ann=((0.6, -3), (7, -3)), Bob=((3, 5), (4, 5))), floor(), *wall)
    solved = solve_scene(gs.direct(project, "Bob", leader="Ann"))
    assert tracks(solved)[1][:, 0].min() > 0.4 and nearest_pass(solved, "Ann", "Bob") > 0.62


def corridor(**routes):
    """10 m long and 1 m wide, and the only way from west to east."""
    walls = [box(f"Wall {at}", (-5, 5), ys, (0, 2.8), Role.OBSTACLE) for at, ys in enumerate([(-12, -0.5), (0.5, 12)])]
    return in_set(company(**routes), floor(12), *walls)


def stands(track):
    """Frames, between his first move and his last."""
    moves = np.flatnonzero(length(np.diff(track, axis=0)) > 1e-4)
    return moves[-1] - moves[0] + 1 - len(moves)


def test_one_waits_outside_a_long_corridor_until_the_other_is_through():
    solved = solve_scene(corridor(Ann=((-9, 1), (10, 2)), Bob=((11, -2), (-10, -2))))
    ann, bob = tracks(solved)
    assert not solved.notices and nearest_pass(solved, "Ann", "Bob") > 0.62
    assert stands(ann) == 0 and stands(bob) > 90  # she is there first
    assert ann[-1] == pytest.approx([10, 2, 0]) and bob[-1] == pytest.approx([-10, -2, 0])
    assert solved.clock.last == solved.performances["Bob"].span[1] > solved.performances["Ann"].span[1] + 90


def test_one_whose_arrival_is_fixed_goes_first():
    project = corridor(Ann=((-9, 1), (10, 2)), Bob=((11, -2), (-10, -2)))
    project = project.with_path(paths.set_arrival(project.path(project.actors["Bob"].walk.path), 1, 17.0))
    solved = solve_scene(project)
    assert not solved.notices and solved.performances["Bob"].preview.point_frames[1] == pytest.approx(510, abs=0.6)


def test_he_waits_for_a_leader_and_her_follower_too():
    project = corridor(Ann=((-8, 1), (10, 3)), Bob=((11, -2), (-10, -3)), Cy=((-11, 5), (-10, 5)))
    project, cache = gs.direct(project, "Cy", leader="Ann"), SceneCache()
    solved = solve_scene(project, cache=cache)
    assert not solved.notices and min(nearest_pass(solved, name, "Bob") for name in ("Ann", "Cy")) > 0.62
    assert solve_scene(project, cache=cache).performances == solved.performances


def test_one_waits_at_the_foot_of_a_narrow_stair_that_both_start_near():
    project = in_set(
        company(Ann=((-2.5, 1.5), (END + 3, 3.5)), Bob=((END + 1.5, 2), (-3, -2))), floor(), *stairs("open", 0.5)
    )
    for actor, index in (("Ann", 1), ("Bob", 0)):
        path = project.path(project.actors[actor].walk.path)
        project = project.with_path(paths.set_points(path, [index], position=(*path.points[index].position[:2], TOP)))
    solved = solve_scene(project)
    assert not solved.notices and nearest_pass(solved, "Ann", "Bob") > 0.62
