from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from gaitstudio.edits.actors import set_actor, set_leader
from gaitstudio.edits.crowds import look_at_actor, scatter
from gaitstudio.edits.keyed_path import key_path
from gaitstudio.edits.layers import add_layered_clip
from gaitstudio.errors import GaitError
from gaitstudio.jobs.samples import open_biped
from gaitstudio.jobs.scenes import on_terrain
from gaitstudio.jobs.shots import WalkRequest, start_stepping
from gaitstudio.model.equality import same
from gaitstudio.model.motion import world_matrices
from gaitstudio.model.terrain import Terrain
from gaitstudio.model.walk import Formation, Leader
from gaitstudio.pipeline import scene as scene_module
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.pipeline.scene import SceneCache, solve_scene
from tests.support.scenes import FAR, NORTH, SOUTH, gaps, joint, path_of, scene_of

CLEAR = 0.55  # metres between two pelvises


def test_a_scene_of_one_is_his_walk_as_it_is_alone():
    project = scene_of(Ann=SOUTH)
    solved, alone = solve_scene(project), preview_walk(project, "Ann")
    assert same(solved.performances["Ann"].preview.motion, alone.motion)
    assert np.array_equal(solved.clock.frames, alone.motion.frames)


@pytest.mark.parametrize("settings", [None, {}, {"natural": None}], ids=["gait set", "natural", "radius"])
def test_two_who_meet_head_on_pass_on_the_right_with_planted_feet(settings):
    base = None if settings is None else start_stepping(open_biped(), WalkRequest(), settings)[0]
    solved = solve_scene(scene_of(base, Ann=SOUTH, Bob=NORTH))
    assert gaps(solved, "Ann", "Bob").min() > CLEAR and not solved.notices
    assert joint(solved, "Ann")[:, 0].min() < -0.25 and joint(solved, "Bob")[:, 0].max() > 0.25
    for name, end in (("Ann", SOUTH[1]), ("Bob", NORTH[1])):
        preview = solved.performances[name].preview
        assert preview.track.position[-1, :2] == pytest.approx(end) and preview.worst_slide < 1e-4


def test_one_without_a_walk_is_walked_round():
    solved = solve_scene(scene_of(Ann=FAR, Bob=NORTH).with_walks({}))
    assert gaps(solved, "Ann", "Bob").min() > CLEAR and not solved.notices


def test_a_mark_keeps_its_place_and_its_frame_where_a_plain_waypoint_gives_way():
    def off_by(**fields):
        solved = solve_scene(scene_of(Ann=[(0, 4), (0, 0, fields), (0, -4)], Bob=NORTH))
        preview = solved.performances["Ann"].preview
        assert gaps(solved, "Ann", "Bob").min() > CLEAR
        return abs(preview.track.position[round(preview.point_frames[1]), 0])

    assert off_by(name="Door") < 1e-3 and off_by() > 0.2


def test_a_keyed_path_is_never_moved_and_a_clash_names_both_and_the_frame():
    project = key_path(scene_of(Ann=SOUTH, Bob=NORTH), "Ann")[0]
    solved = solve_scene(project)
    assert solved.performances["Ann"].detour == 0 and solved.performances["Bob"].detour > CLEAR
    [clash] = solve_scene(set_actor(project, "Bob", avoids=False).with_scene(first_frame=1001.0)).clashes
    assert clash.actors == ("Ann", "Bob") and "Ann and Bob" in clash.notice.text
    assert clash.notice.frame == pytest.approx(1001 + 30 * 4 / 1.2, abs=1)


def test_an_edit_solves_only_him_and_those_whom_he_meets(monkeypatch):
    solves, cache = [], SceneCache()
    monkeypatch.setattr(scene_module, "preview_walk", lambda *given: solves.append(given[1]) or preview_walk(*given))

    def solved_by(project):
        solves.clear()
        solve_scene(project, cache=cache)
        return sorted(solves)

    project = set_actor(scene_of(Ann=SOUTH, Bob=NORTH, Cy=FAR, Di=FAR, Ed=[(9, 0), (9, 4)]), "Bob", scale=1.1)
    project = set_leader(project.as_actor("Di"), "Di", Leader("Cy"))
    assert solved_by(project) == ["Ann", "Bob", "Cy", "Di", "Ed"] and solved_by(project) == []
    project = project.with_path(path_of("Ed", [(9, 0), (9, 30)]))  # which makes the scene longer
    assert solved_by(project) == ["Ed"]
    assert solved_by(project.with_path(path_of("Bob", [(0.2, -4), (0.2, 4)]))) == ["Ann", "Bob"]
    assert solved_by(project.with_path(path_of("Bob", [(3, -4), (3, 4)]))) == ["Ann", "Bob"]  # their detours go
    assert solved_by(project) == solved_by(set_actor(project, "Ann", avoids=False)) == ["Ann", "Bob"]


def test_one_whose_walk_has_ended_stands_on_his_mark_and_goes_on_breathing():
    solved = solve_scene(scene_of(Ann=[(0, 0), (0, -2)], Bob=[(9, 0), (9, -30)]))
    late = solved.clock.frames[120:]
    left, right, head = (joint(solved, "Ann", name, late) for name in ("foot_l", "foot_r", "head"))
    assert np.ptp(left, axis=0).max() < 1e-3 and (left + right)[0, :2] / 2 == pytest.approx([0, -2], abs=0.15)
    assert np.ptp(head[-150:], axis=0).max() > 1e-3 and np.abs(np.diff(head, axis=0)).max() < 0.005


def test_the_clock_keeps_durations_and_one_who_has_not_begun_stands():
    project = scene_of(Ann=[(0, 0), (0, -6, {"arrival": 5.0})])
    solved = solve_scene(project.with_scene(fps=Fraction(24), first_frame=1001.0))
    assert (solved.clock.first, solved.clock.last) == (1001, 1001 + 5 * 24)
    assert solved.own_frame("Ann", 1025.0) == 30 and solved.scene_frame("Ann", 30.0) == 1025
    solved = solve_scene(project.with_scene(frame_range=(-300.0, 150.0)))
    assert np.ptp(joint(solved, "Ann", "foot_l")[:270], axis=0).max() < 1e-3
    assert joint(solved, "Ann")[[0, -1], 1] == pytest.approx([0, -6], abs=0.15)


def test_a_looping_clip_plays_on():
    project = add_layered_clip(scene_of(Ann=FAR, Bob=[(9, 0), (9, -20)]), "Idle")[0]
    assert solve_scene(project).own_frame("Ann", project.clip("Idle").end + 7) == 7


def test_a_scaled_actor_walks_the_same_path_in_the_same_time_on_the_same_ground():
    corners = np.array([(x, y, 1 + 0.1 * y) for x in (-9.0, 9.0) for y in (-9.0, 9.0)])
    slope = Terrain.of_mesh("Slope", corners, np.array([[0, 2, 1], [1, 2, 3]]))
    project = on_terrain(scene_of(Ann=SOUTH).with_terrain(slope), "Slope")
    usual, large = (solve_scene(set_actor(project, "Ann", scale=scale)) for scale in (1.0, 1.5))
    small, big = (each.performances["Ann"].preview for each in (usual, large))
    assert big.track.position == pytest.approx(small.track.position, abs=1e-6)
    assert len(big.footprints) < len(small.footprints) and not large.notices
    heights = [(place[:, 2] - 1 - 0.1 * place[:, 1]).mean() for place in (joint(usual, "Ann"), joint(large, "Ann"))]
    assert heights[1] / heights[0] == pytest.approx(1.5, abs=0.04)


def test_keying_a_scaled_actors_path_keeps_his_timing():
    project = set_actor(scene_of(Ann=SOUTH, Bob=FAR), "Ann", scale=0.6)
    project = project.with_path(replace(project.path("Ann"), speed=None))
    drawn, keyed = (solve_scene(each).performances["Ann"].preview for each in (project, key_path(project, "Ann")[0]))
    assert keyed.track.position[:200] == pytest.approx(drawn.track.position[:200], abs=0.01)


@pytest.mark.parametrize(("place", "offset"), [("behind", (0, 2)), ("left", (2, 0)), ("right", (-2, 0))])
def test_a_follower_keeps_his_place(place, offset):
    project = set_actor(scene_of(Ann=FAR, Bob=SOUTH), "Ann", scale=0.8)
    solved = solve_scene(set_leader(project, "Ann", Leader("Bob", Formation(place), 2.0)))
    assert np.abs((joint(solved, "Ann") - joint(solved, "Bob"))[:, :2] - offset).max() < 0.15 and not solved.notices


def test_a_circle_in_a_file_is_named_and_leaves_the_others_walking():
    project = scene_of(Ann=SOUTH, Bob=NORTH, Cy=FAR)
    for name, leader in (("Ann", "Bob"), ("Bob", "Ann")):
        project = project.as_actor(name)
        project = project.with_walk(replace(project.walk(name), leader=Leader(leader)))
    done = solve_scene(project).performances
    assert "Ann follows Bob follows Ann" in done["Ann"].error and done["Cy"].preview.footprints


def test_his_head_turns_with_the_one_he_looks_at():
    project = scene_of(Ann=[(0, 0), (0, -0.1, {"pause": 7.0})], Bob=[(-4, -3), (4, -3)])
    solved, plain = solve_scene(look_at_actor(project, "Ann", "Bob")[0]), solve_scene(project)
    rig, frames = project.rig, [45, 100, 160]
    now, before = (
        world_matrices(rig.skeleton, each.performances["Ann"].preview.motion, [rig.skeleton.index("head")])[frames, 0]
        for each in (solved, plain)
    )
    gaze = now[:, :3, :3] @ np.linalg.inv(before[:, :3, :3]) @ [0, -1, 0]
    line = joint(solved, "Bob", "head", frames) - now[:, :3, 3]
    assert np.arctan2(gaze[:, 0], -gaze[:, 1]) == pytest.approx(np.arctan2(line[:, 0], -line[:, 1]), abs=0.12)
    with pytest.raises(GaitError, match="himself"):
        look_at_actor(project, "Ann", "Ann")


@pytest.mark.parametrize("closed", [False, True])
def test_a_scattered_crowd_differs_is_seeded_and_does_not_clash(closed):
    project = scene_of(Ann=[(0, 0), (0, -7), (6, -7)])
    project = project.with_path(replace(project.path("Ann"), closed=closed))
    crowd, names = scatter(project, 6, seed=3)
    assert same(crowd, scatter(project, 6, seed=3)[0]) and not same(crowd, scatter(project, 6, seed=4)[0])
    actors = [crowd.actors[name] for name in names]
    speeds, scales = [crowd.path(actor.walk.path).speed for actor in actors], [actor.scale for actor in actors]
    assert len(set(speeds)) == len({actor.walk.phase for actor in actors}) == 6 and len(set(scales)) > 2
    assert speeds == pytest.approx([1.2] * 6, rel=0.151) and scales == pytest.approx([1] * 6, abs=0.061)
    assert not solve_scene(crowd).clashes


def test_a_crowd_of_one_speed_and_size_is_out_of_step():
    crowd, names = scatter(scene_of(Ann=[(0, 0), (0, -12)]), 4, speed_spread=0, size_spread=0)
    done = solve_scene(crowd).performances
    assert len({done[name].preview.planted[:40].tobytes() for name in names}) == 4


@pytest.mark.parametrize(
    ("count", "settings", "words"),
    [(10**9, {}, "limit"), (0, {}, "from 1"), (50, {"width": 1.0}, "room for"), (2, {"size_spread": 3}, "sizes")],
)
def test_a_crowd_that_cannot_be_made_is_refused(count, settings, words):
    with pytest.raises(GaitError, match=words):
        scatter(scene_of(Ann=SOUTH), count, **settings)


@pytest.mark.parametrize("reach", np.linspace(4.0, 4.35, 8).tolist())
def test_a_detour_does_not_change_the_foot_that_he_stops_on(reach):
    def last_step(aside):
        project = scene_of(Ann=[(0, reach), (0, -reach)], Bob=[(aside, -reach), (aside, reach)])
        performance = solve_scene(project).performances["Ann"]
        last = max(performance.preview.footprints, key=lambda each: each.start)
        return last.control, last.start

    (foot, frame), (alone, alone_frame) = last_step(0.0), last_step(9.0)
    assert foot == alone and abs(frame - alone_frame) <= 2
