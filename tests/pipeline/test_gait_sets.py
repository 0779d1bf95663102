from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from gaitstudio.curves.curve import KeyType
from gaitstudio.edits import gaits
from gaitstudio.edits.clips import mirror_clip
from gaitstudio.edits.keyed_path import key_path
from gaitstudio.edits.terrains import BuiltIn, lay_terrain
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.errors import GaitError
from gaitstudio.jobs.samples import open_biped
from gaitstudio.jobs.shots import WalkRequest, start_unpack
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.pipeline.run import preview_clip, preview_walk
from tests.support.shots import WALK, headings, places, shot, solved, steps_a_minute, straight
from tests.support.small_projects import with_gestures

STAND = {"pause": 1.5}


def leading(preview):
    return [preview.mix.gaits[index].clip for index in preview.mix.weights.argmax(axis=1)]


def own_speed(clip):
    alone = preview_walk(*add_unpack_walk(open_biped(), clip))
    return alone.stride.distance * 30 / np.ptp(alone.cycle_range), alone


@pytest.mark.parametrize("clip", ["Walk", "Run"])
def test_at_a_cycles_own_speed_the_result_is_that_cycle(clip):
    speed, alone = own_speed(clip)
    result = solved(straight(speed))
    assert set(leading(result)) == {f"{clip}_cycle"} and result.worst_slide < 1e-4
    assert steps_a_minute(result) == pytest.approx(2 * 60 * 30 / np.ptp(alone.cycle_range), rel=0.06)
    for joint in ("pelvis", "hand_l"):
        heights, wanted = (places(each, joint)[20:70, 0, 2] for each in (result, alone))
        assert (heights.min(), heights.max()) == pytest.approx((wanted.min(), wanted.max()), abs=0.012)


def test_a_change_of_gait_takes_a_step_or_two_with_the_feet_taking_turns():
    result = solved(shot((0, 0, {"speed": 1.2}), (0, -25, {"speed": 3.6})))
    mixed = np.flatnonzero(result.mix.weights.max(axis=1) < 0.97)
    plants = sorted(result.footprints, key=lambda plant: plant.start)
    assert (leading(result)[0], leading(result)[-1]) == ("Walk_cycle", "Run_cycle")
    assert 1 <= sum(mixed[0] <= plant.start <= mixed[-1] for plant in plants) <= 3
    assert all(one.control != other.control for one, other in pairwise(plants[1:]))
    assert result.worst_slide < 1e-4 and not result.notices


def test_the_speed_at_which_a_gait_takes_over_can_be_moved():
    project = straight(1.7)
    assert set(leading(solved(project))) == {"Walk_cycle"}
    assert set(leading(solved(gaits.set_gait(project, WALK, "Run_cycle", takeover=1.4)))) == {"Run_cycle"}


def test_a_forced_gait_plays_over_its_stretch_alone():
    played = leading(solved(gaits.force_gait(straight(1.6), WALK, "Run", ShotTime(70), ShotTime(150))))
    assert (played[20], played[110], played[-10]) == ("Walk_cycle", "Run_cycle", "Walk_cycle")


def test_a_stop_arrives_in_the_idles_stance_and_stays_there():
    result = solved(shot((0, 0, STAND), (0, -5.3, STAND)))
    feet, arrival = places(result, "foot_l", "foot_r"), int(result.point_frames[-1])
    assert (leading(result)[0], leading(result)[-1]) == ("Idle", "Idle")
    assert feet[-1] - feet[0] == pytest.approx(np.tile([0, -5.3, 0], (2, 1)), abs=0.01)
    assert result.planted[arrival + 15 :].all() and result.planted[:25].all()
    assert np.diff(feet[..., 1], axis=0).max() < 0.003, "a foot went back"


def test_a_waypoint_is_reached_on_its_frame_and_a_turn_there_is_stepped():
    result = solved(shot((0, 0, STAND), (0, -6, {"arrival": 7.0, "face": (5.0, -6.0), "pause": 1.0})))
    turned = headings(result, "pelvis")
    assert result.point_frames[-1] == pytest.approx(210, abs=0.5)
    assert np.abs(result.track.position[:, 0]).max() < 1e-6 and np.abs(result.track.heading[:205]).max() < 0.01
    assert turned[-1] == pytest.approx(90, abs=4) and np.abs(np.diff(turned)).max() < 8
    assert sum(plant.start > 215 for plant in result.footprints) >= 2 and result.worst_slide < 1e-4


def test_legs_do_not_cross_when_a_forward_cycle_goes_sideways():
    aside = {"heading": 0.0, "speed": 0.8}
    feet = places(solved(shot((0, 0, aside), (5, 0, aside))), "foot_l", "foot_r")
    assert (feet[:, 0, 0] - feet[:, 1, 0]).min() > 0.05


def test_a_speed_that_no_cycle_carries_is_named_at_its_frame():
    result = solved(shot((0, 0, {"speed": 1.3}), (0, -10, {"speed": 1.3}), (0, -60, {"speed": 14.0})))
    assert any("m/s" in notice.text and notice.frame > result.point_frames[1] for notice in result.notices)


def test_retyping_a_key_of_one_cycle_changes_only_the_steps_that_use_it():
    project = straight(1.3)
    cycle = project.clip("Walk_cycle")
    curves = {}
    for name in [name for name in cycle.curves if name.startswith("foot_ik_l.")]:
        curve = cycle.curves[name]
        last = (curve.types == KeyType.JITTER) & (np.roll(curve.types, -1) == KeyType.KEYFRAME)
        curves[name] = replace(curve, types=np.where(last, KeyType.KEYFRAME, curve.types).astype(curve.types.dtype))
    edited = cycle.with_curves(curves)
    walking, running = (
        solved(each).planted.sum(axis=0) - solved(each.with_clip(edited)).planted.sum(axis=0)
        for each in (project, straight(3.4))
    )
    assert walking[0] > 4 and abs(walking[1]) <= 2 and not running.any()


def test_the_result_has_sparse_typed_foot_keys_that_match_its_contacts():
    result = solved(shot((0, 0, STAND), (0, -8, {"speed": 3.2}), (3, -14, STAND)))
    curve = result.clip.curves["foot_ik_l.location.x"]
    landings = [plant.start for plant in result.footprints if plant.control == "foot_ik_l"]
    assert curve.frames[curve.types == KeyType.EXTREME] == pytest.approx(landings)
    assert len(curve) < len(result.motion) / 2


@pytest.mark.parametrize("ground", [BuiltIn.STAIRS, BuiltIn.BUMPS])
def test_the_feet_hold_on_terrain(ground):
    result = solved(lay_terrain(shot((0, 0, STAND), (0, -9, STAND)), WALK, ground))
    assert result.worst_slide < 1e-3 and np.ptp([plant.position[2] for plant in result.footprints]) > 0.03


def test_root_curves_keep_the_footwork():
    project = shot((0, 0, STAND), (1, -4), (4, -7, STAND))
    drawn, keyed = solved(project), solved(key_path(project, WALK)[0])
    assert [plant.control for plant in keyed.footprints] == [plant.control for plant in drawn.footprints]
    assert np.abs(places(keyed, "foot_l", "foot_r") - places(drawn, "foot_l", "foot_r")).max() < 0.08


def test_the_set_is_proposed_by_measuring_and_not_by_names():
    project = with_gestures(open_biped())
    names = dict(zip(project.clips, "abcde", strict=True))
    project = project.with_clips({names[old]: replace(clip, name=names[old]) for old, clip in project.clips.items()})
    project, name = start_unpack(project, WalkRequest(names["Walk"]))
    walk = project.walk(name)
    assert walk.gaits.idle == names["Idle"]
    assert [project.clip(gait.clip).origin for gait in gaits.gaits_of(walk)] == [names["Walk"], names["Run"]]


def test_a_clip_without_steps_is_no_gait():
    with pytest.raises(GaitError, match="no steps"):
        gaits.add_gait(straight(1.3), WALK, "Idle")


def test_a_mirrored_clip_swaps_the_sides():
    project, name = mirror_clip(with_gestures(open_biped()), "Wave")
    there, here = (
        places(preview_clip(project, clip), *hands)
        for clip, hands in (("Wave", ("hand_l", "hand_r")), (name, ("hand_r", "hand_l")))
    )
    assert here == pytest.approx(there * [-1, 1, 1], abs=1e-3)
