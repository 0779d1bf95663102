"""Hands that hold places, rails, props and each other."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from gaitstudio.curves.curve import KeyType
from gaitstudio.edits import hand_marks, hands, looks, paths, set_objects
from gaitstudio.edits.actors import add_actor, set_actor
from gaitstudio.edits.baking import baked_clip
from gaitstudio.edits.cameras import add_camera
from gaitstudio.errors import GaitError
from gaitstudio.jobs.hands import HoldRequest, with_hold
from gaitstudio.maths import transform
from gaitstudio.model.holds import HandPose
from gaitstudio.model.motion import world_matrices, world_positions
from gaitstudio.model.terrain import Role, SetObject, Terrain
from gaitstudio.pipeline.hands import typed_keys
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.pipeline.scene import solve_scene
from gaitstudio.pipeline.stages import StageCache
from gaitstudio.rig.pose import solve_clip
from tests.support.company import company
from tests.support.house import ON_SHELF, RAIL_X, TABLE_TOP, carrying, cuboids, off_the_box, rail_top, through_the_house
from tests.support.shots import WALK, headings, places, shot, solved

ARM = "upperarm_r", "lowerarm_r", "hand_r"
HELD = slice(75, 136)
norm = np.linalg.norm


@cache
def standing():
    project = shot((0, 0), (0, -1, {"pause": 7.0}))
    return project, solved(project)


def reaching(offset, **more):
    project, plain = standing()
    place = places(plain, "pelvis")[105, 0] + offset
    return with_hold(project, WALK, HoldRequest("hand_r", (75, 135), place, **more)), place


def joints(preview, motion=None):
    return world_positions(preview.rig.skeleton, motion or preview.motion)


@pytest.mark.parametrize("offset", [(-0.22, -0.3, 0.15), (-0.18, -0.4, -0.4), (0.0, -0.72, 0.3), (-0.3, -0.2, 0.8)])
def test_a_hand_holds_a_place_smoothly_and_the_feet_stay(offset):
    (project, place), plain = reaching(offset), standing()[1]
    preview = solved(project)
    arm = places(preview, *ARM)
    bones = np.diff(arm, axis=1)
    elbow = np.degrees(np.arccos((bones[:, 0] * bones[:, 1]).sum(1) / norm(bones, axis=2).prod(1)))
    assert norm(arm[HELD, 2] - place, axis=1).max() < 1e-3 and not preview.notices
    assert np.ptp(norm(bones, axis=2), axis=0).max() < 1e-6
    assert norm(np.diff(arm[:, 2], axis=0), axis=1).max() * 30 < 3.5 and np.abs(np.diff(elbow)).max() < 15
    assert places(preview, "foot_l", "foot_r") == pytest.approx(places(plain, "foot_l", "foot_r"), abs=1e-4)
    assert joints(preview)[195:] == pytest.approx(joints(plain)[195:], abs=1e-9)
    assert joints(preview, solve_clip(preview.rig, preview.clip)) == pytest.approx(joints(preview), abs=1e-4)


def test_only_a_low_place_bends_the_knees():
    hips = [
        places(solved(reaching(offset)[0]), "pelvis")[105, 0, 2] for offset in ((-0.2, -0.3, 0.2), (-0.2, -0.4, -0.6))
    ]
    assert hips[0] == places(standing()[1], "pelvis")[105, 0, 2] > hips[1] + 0.1


def test_a_place_too_far_is_a_finding():
    project, place = reaching((0, -2.0, 0.3))
    preview = solved(project)
    [notice] = preview.notices
    short = norm(places(preview, "hand_r")[HELD, 0] - place, axis=1).max()
    assert f"right hand is {100 * short:.0f} cm short" in notice.text and 75 <= notice.frame <= 135


def test_the_elbow_turns_outwards_and_the_hand_stays():
    usual, out = (places(solved(reaching((-0.2, -0.3, 0.25), elbow=turn)[0]), *ARM)[105] for turn in (0.0, 0.8))
    assert out[1, 0] < usual[1, 0] - 0.03 and out[2] == pytest.approx(usual[2], abs=1e-3)


def test_a_hold_is_typed_and_baked_as_a_contact_curve():
    project = reaching((-0.2, -0.3, 0.15))[0]
    preview = solved(project)
    frames, types = typed_keys(preview, "r")
    assert (frames[0], frames[-1], types[0], set(types[1:])) == (75, 135, KeyType.EXTREME, {KeyType.JITTER})
    curves = baked_clip(project, preview).curves
    assert np.flatnonzero(curves["contact_hand_r"].values).tolist() == list(range(75, 136))
    assert "contact_hand_l" not in curves

    freed = solved(cut := hands.retype_key(project, WALK, preview, "r", 105, KeyType.KEYFRAME))
    assert freed.hands.effectors["hand_ik_r"].spans.tolist() == [[75, 90], [120, 135]]
    joined = solved(hands.retype_key(cut, WALK, freed, "r", 120, KeyType.JITTER))
    assert joined.hands.effectors["hand_ik_r"].spans.tolist() == [[75, 135]]


def test_editing_a_hold_solves_no_leg_again():
    project, cache = reaching((-0.2, -0.3, 0.15))[0], StageCache()
    before = preview_walk(project, WALK, cache=cache)
    after = preview_walk(hands.set_hold(project, WALK, "Reach", elbow=0.5), WALK, cache=cache)
    assert after.planted is before.planted and after.clip is not before.clip


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        (HoldRequest("head", (1, 9), (0, 0, 1)), "head is not the hand of an arm. Name hand_l or hand_r"),
        (HoldRequest("both", (1, 9), (0, 0, 1)), "Only a prop or a pose takes both hands"),
        (HoldRequest("left", (9, 1), (0, 0, 1)), "must end after it starts"),
        (HoldRequest("left", (1, 9), (0, np.nan, 1)), "is no place"),
        (HoldRequest(carry="Crate"), "no object named Crate"),
        (HoldRequest(carry="Landing"), "too large to carry"),
        (HoldRequest(rail=(2.5, 1, 1)), "No rail runs beside the path"),
    ],
)
def test_what_cannot_be_held_is_refused(request_, words):
    with pytest.raises(GaitError, match=words):
        with_hold(through_the_house(), WALK, request_)


def assert_carried_intact(project, preview=None):
    preview, terrain = preview or solved(project), project.terrain("House")
    box, rest = preview.props["Box"], terrain.object_matrices[terrain.index("Box")]
    first, last = (int(frame) for frame in preview.hands.effectors["hand_ik_l"].spans[0])
    assert not [each.text for each in preview.notices if each.text.startswith(("Carry", "Rail"))]
    assert np.abs(box[: first + 1] - rest).max() < 1e-9 and np.abs(box[last:] - box[-1]).max() < 1e-9
    assert box[-1, :3, 3] == pytest.approx(transform.apply(terrain.object_matrices[-1], np.array([0, 0.05, 0.8])))
    speeds = norm(np.diff(box[:, :3, 3], axis=0), axis=1)
    assert max(speeds[first], speeds[last - 1]) < 0.01 and np.abs(np.diff(speeds)).max() < 0.02
    assert off_the_box(preview, "hand_l", slice(first, last + 1)) < 1e-3
    return preview


def test_a_box_goes_upstairs_with_a_hand_on_the_rail():
    preview = assert_carried_intact(carrying())
    assert preview.props["Box"][-1, :3, 3] == pytest.approx(ON_SHELF)
    before, rail, after = (span for span in preview.hand_spans if span.side == "r")
    assert [span.layer for span in (before, rail, after)] == ["Carry Box", "Rail", "Carry Box"]
    wrist = places(preview, "hand_r")[int(rail.first) : int(rail.last) + 1, 0]
    above = wrist[:, 2] - [rail_top(y)[2] for y in wrist[:, 1]]
    assert np.ptp(wrist[:, 1]) > 1.3 and np.abs(wrist[:, 0] - RAIL_X).max() < 0.08
    assert 0 < above.min() < above.max() < 0.08


def test_it_all_survives_another_pace_and_a_moved_table():
    project = paths.on_path("Path", lambda path: paths.set_speed(path, 0.8))(carrying())
    project = set_objects.place_object(project, "House", "Table", location=(1.6, -0.4, 0), rotation=(0, 0, 0.5))
    project = set_objects.place_object(
        project, "House", "Shelf", location=(0.8, -7.8, project.terrain("House").object("Shelf").location[2])
    )
    turned = 1.6 - 0.18 * np.cos(0.5), -0.4 - 0.18 * np.sin(0.5), TABLE_TOP
    assert project.terrain("House").object("Box").location == pytest.approx(turned)
    assert any(span.layer == "Rail" for span in assert_carried_intact(project).hand_spans)


def test_a_path_that_is_drawn_anew_gets_its_stops_again():
    points = [(-1.5, 1, 0), (0, -3, 0), (0, -6.3, ON_SHELF[2] - 0.8)]
    project = hand_marks.with_marks(paths.on_path("Path", lambda path: paths.redrawn(path, points))(carrying()), WALK)
    assert any(span.layer == "Rail" for span in assert_carried_intact(project).hand_spans)
    assert hand_marks.with_marks(project, WALK) is project


def test_on_a_reversed_path_the_box_stays_and_he_says_why():
    preview = solved(paths.on_path("Path", paths.reverse)(carrying()))
    assert not preview.props and any("put it down before picking it up" in each.text for each in preview.notices)


def test_a_smaller_actor_carries_the_box_at_its_own_size():
    project = carrying(set_actor(own := through_the_house(), own.active, scale=0.8))
    assert_carried_intact(project, solve_scene(project).performances[project.active].preview)


def test_holds_follow_a_renamed_object_and_go_with_a_deleted_one():
    project = set_objects.rename_object(carrying(), "House", "Box", "Crate")
    assert list(solved(project).props) == ["Crate"]
    project = set_objects.delete_objects(project, "House", ["Rail", "Shelf"])
    [layer] = project.walk(WALK).layers
    assert layer.object is None and layer.target == pytest.approx(ON_SHELF)
    assert not set_objects.delete_objects(project, "House", ["Crate"]).walk(WALK).layers


def test_a_second_actor_picks_the_box_up_where_the_first_left_it():
    first = with_hold(through_the_house(), WALK, HoldRequest(carry="Box", put=(-1.0, -2.5, 0.0)))
    project, name = add_actor(
        first, shot((-2.5, 0, {"pause": 14.0}), (-1.55, -2.5, {"pause": 3.0, "face": (-1, -2.5)})), "Bob"
    )
    project = project.as_actor(name)
    project = project.with_walk(replace(project.actor.walk, terrain="House"))
    scene = solve_scene(with_hold(project, project.actor.walk.name, HoldRequest("both", (560, 600), carry="Box")))
    box = scene.props["Box"][:, :3, 3]
    assert box[0] == pytest.approx([1.12, -1.3, TABLE_TOP]) and box[550] == pytest.approx([-1, -2.5, 0])
    assert box[-1, 2] > 0.7 and norm(np.diff(box, axis=0), axis=1).max() < 0.1


@pytest.mark.parametrize(("bob", "side"), [(((-0.8, 4), (-0.8, -4)), "l"), (((-0.9, 4), (-0.7, -4)), "l")])
def test_two_actors_walk_hand_in_hand(bob, side):
    project = company(Ann=((0, 4), (0, -4)), Bob=bob)
    project = with_hold(project, project.actor.walk.name, HoldRequest("right", (40, 120), actor="Bob"))
    ann, bob = (each.preview for each in solve_scene(project).performances.values())
    gaps = norm(places(ann, "hand_r")[40:121] - places(bob, f"hand_{side}")[40:121], axis=2)
    assert gaps.max() < 0.13 and not ann.notices and not bob.notices
    assert bob.hands.effectors["hand_ik_l"].spans.tolist() == [[40, 120]]


def test_two_who_face_each_other_shake_hands():
    project = company(Ann=((0, 2), (0, 0.45, {"pause": 3.0})), Bob=((0, -2), (0, -0.45, {"pause": 3.0})))
    project, _ = hand_marks.join_nearest(project, project.actor.walk.name, 70.0)
    ann, bob = (each.preview for each in solve_scene(project).performances.values())
    assert norm(places(ann, "hand_r")[70:110] - places(bob, "hand_r")[70:110], axis=2).max() < 0.2
    assert project.actor.walk.layers[0].start.waypoint is not None


def test_a_look_follows_the_carried_box_and_leaves_the_hands_on_it():
    project = carrying()
    looking = solved(looks.look_throughout(project, WALK, looks.sight_named(project, WALK, "Box")))
    rail = next(span for span in assert_carried_intact(project, looking).hand_spans if span.layer == "Rail")
    row = int(rail.first + rail.last) // 2
    assert (headings(looking, "head") - headings(solved(project), "head"))[row] > 30  # it is on his left hip


def test_a_look_follows_a_camera():
    project, name = add_camera(
        standing()[0], values={"camera.location.x": 3.0, "camera.location.y": -4.0, "camera.location.z": 1.6}
    )
    looking = looks.look_throughout(project, WALK, looks.sight_named(project, WALK, name))
    preview = solve_scene(looking).performances[project.active].preview
    assert (headings(preview, "head") - headings(standing()[1], "head"))[120] == pytest.approx(45, abs=6)


@pytest.mark.parametrize("file", ["gltf/m2m_sintel.glb", "wild/three_fingers.glb", "wild/cc_character.glb"])
def test_hand_poses_close_any_fingers(shared_data, file):
    from gaitstudio.edits.keys import set_keys
    from gaitstudio.edits.posing import hand_pose_values
    from gaitstudio.jobs.opening import open_file
    from gaitstudio.model.clip import Clip
    from gaitstudio.rig.arm_ik import jointed_arms

    rig = open_file(shared_data / file).project.rig
    for side, arm in jointed_arms(rig).items():
        tips, reach = [finger[-1] for name, finger in arm.fingers.items() if name != "thumb"], {}
        for pose in HandPose:
            clip = set_keys(Clip(""), hand_pose_values(rig, Clip(""), 0, side, pose), 0)
            points = world_matrices(rig.skeleton, solve_clip(rig, clip))[0, :, :3, 3]
            reach[pose] = norm(points[tips] - points[arm.hand], axis=1)
        assert (np.diff([reach[pose] for pose in ("fist", "grip", "relaxed", "flat")], axis=0) > 0).all()
        assert reach["point"][0] > reach["relaxed"][0] and reach["point"][1:] == pytest.approx(reach["fist"][1:])


@pytest.mark.parametrize("shift", [-0.8, 1.0])
def test_his_way_goes_along_with_a_moved_rail(shift):
    rail = SetObject("Rail", cuboids(((-0.025, -3, -0.05), (0.025, 0, 0))), Role.OBSTACLE, (-1.2, -3, 1.0))
    yard = Terrain("Yard", (SetObject("Floor", cuboids(((-5, -11, -0.1), (5, 2, 0)))), rail))
    project = shot((0, 0), (0, -9), terrain="Yard").with_terrain(yard)
    project = with_hold(project, WALK, HoldRequest(rail=(-1.2, -4.5, 1.0)))
    preview = solved(set_objects.place_object(project, "Yard", "Rail", location=(-1.2 + shift, -3, 1.0)))
    (span,) = preview.hand_spans
    wrist = places(preview, "hand_r")[int(span.first) : int(span.last) + 1, 0]
    assert not preview.notices and np.ptp(wrist[:, 1]) > 2 and np.abs(wrist[:, 0] + 1.2 - shift).max() < 0.08
