"""A locomotion set that is generated from an idle and cycles."""

import json
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.cli.main import main
from gaitstudio.controller.set_driving import SetDrive
from gaitstudio.curves.build import with_values
from gaitstudio.curves.curve import KeyType
from gaitstudio.edits.game_set import Sources, found_sources, typed_source, with_set
from gaitstudio.edits.looping import started_later
from gaitstudio.engines.contacts import analysis
from gaitstudio.engines.cycles import extract
from gaitstudio.engines.cycles.aligning import cycle_motion
from gaitstudio.engines.cycles.keying import cycle_curves
from gaitstudio.jobs.locomotion import SetOptions, make_set
from gaitstudio.jobs.samples import biped_file, open_biped
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import length, level_direction, runs, turned
from gaitstudio.model.blend_space import WAYS, BlendPoint, BlendSpace
from gaitstudio.model.motion import world_positions
from gaitstudio.model.project import Project
from gaitstudio.model.sampling import sample_channel
from gaitstudio.pipeline.game_set import plan_game_set
from gaitstudio.pipeline.run import preview_clip
from gaitstudio.rig.holds import held_mask
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.posing import Posing
from tests.support.own_controls import biped_with_own_controls
from tests.support.stepping import creature

pytestmark = pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")

KINDS = (*WAYS, "Start", "Stop_LFoot", "Stop_RFoot", "Pivot")
TURNS = {"L90": 90, "R90": -90, "L180": 180, "R180": -180}
WALK = Sources("Idle", ("Walk",))


def generate(project, sources=WALK, **options):
    return make_set(project, [], SetOptions(**options), sources=sources)


@cache
def biped_set():
    return generate(open_biped(), found_sources(open_biped()))


def clip_of(made, name):
    return next(clip for clip in made.clips if clip.name == name)


def played(name, made=None):
    """The joints from the root, in its axes, and the root's place and heading."""
    made = made or biped_set()
    rig = made.project.rig
    motion = solve_clip(rig, clip_of(made, name))
    root = Posing(rig.skeleton, motion).world(rig.root)
    heading = np.unwrap(quat.yaw(quat.multiply(root.rotation, quat.inverse(root.rotation[0]))))
    joints = turned(world_positions(rig.skeleton, motion) - root.position[:, None], -heading[:, None])
    return joints, root.position, np.degrees(heading)


def curve(name, channel):
    clip = clip_of(biped_set(), name)
    return sample_channel(clip, channel, clip.frames)


def landings(name, channel):
    return np.flatnonzero(np.diff(curve(name, channel)) > 0.5) + 1


def assert_feet_hold(made):
    for clip, row in zip(made.clips, made.rows, strict=True):
        preview = preview_clip(made.project.with_clip(clip), clip.name)
        assert preview.planted.any() and preview.worst_slide < 1e-3 and not row.findings, clip.name


def test_an_idle_a_walk_and_a_run_give_28_clips_whose_feet_hold():
    made = biped_set()
    wanted = [f"{cycle}_{kind}" for cycle in ("Walk", "Run") for kind in KINDS] + [
        f"Idle_Turn_{turn}" for turn in TURNS
    ]
    assert [clip.name for clip in made.clips] == ["Idle", *wanted]
    assert_feet_hold(made)
    keys = clip_of(made, "Walk_Start").curves["foot_ik_l.location.y"]
    assert {KeyType.EXTREME, KeyType.JITTER} < set(keys.types.tolist()) and len(keys) < 20


@pytest.mark.parametrize("cycle", ["Walk", "Run"])
def test_loops_go_their_ways_with_one_length_and_in_phase(cycle):
    for way, degrees in WAYS.items():
        joints, place, heading = played(f"{cycle}_{way}")
        assert place[-1] / length(place[-1]) == pytest.approx(
            turned(np.array([0.0, -1, 0]), np.radians(degrees)), abs=1e-6
        )
        assert joints[-1] == pytest.approx(joints[0], abs=1e-4) and not heading.any()
        assert landings(f"{cycle}_{way}", "contact_l").tolist() == [open_biped().clip(cycle).end]


@pytest.mark.parametrize(("way", "side"), [("L", 1), ("R", -1)])
def test_in_a_strafe_the_hips_turn_under_a_chest_that_faces_ahead(way, side):
    joints, index = played(f"Walk_{way}")[0], biped_set().project.rig.skeleton.index
    across = [
        (joints[:, index(f"{joint}_l")] - joints[:, index(f"{joint}_r")]).mean(axis=0)
        for joint in ("thigh", "upperarm")
    ]
    hips, chest = (side * np.degrees(np.arctan2(y, x)) for x, y, _ in across)
    assert 45 < hips < 80 and 0 < chest < 20
    assert length(joints[:, index("foot_l")] - joints[:, index("foot_r")]).min() > 0.12


@pytest.mark.parametrize("cycle", ["Walk", "Run"])
def test_starts_stops_and_pivots_join_the_loop_and_the_idle(cycle):
    loop, idle, start, pivot = (played(name)[0] for name in (f"{cycle}_F", "Idle", f"{cycle}_Start", f"{cycle}_Pivot"))
    assert start[0] == pytest.approx(idle[0], abs=1e-3) and start[-1] == pytest.approx(loop[0], abs=1e-3)
    on_the_loop = [pivot[0], pivot[-1]]
    for foot, other in ("lr", "rl"):
        stop = played(name := f"{cycle}_Stop_{foot.upper()}Foot")[0]
        assert stop[-1] == pytest.approx(idle[0], abs=1e-3)
        assert landings(name, f"contact_{foot}")[-1] > landings(name, f"contact_{other}")[-1]
        on_the_loop.append(stop[0])
    assert all(length(loop - pose).max(axis=1).min() < 2e-3 for pose in on_the_loop)


@pytest.mark.parametrize("turn", TURNS)
def test_a_turn_stays_on_the_spot_and_ends_in_the_idle(turn):
    joints, place, heading = played(f"Idle_Turn_{turn}")
    assert heading[-1] == pytest.approx(TURNS[turn]) and np.abs(place).max() < 1e-9
    assert joints[-1] == pytest.approx(played("Idle")[0][0], abs=1e-3)


def test_a_runner_leans_into_a_start_and_back_into_a_stop_and_the_head_leads_a_turn():
    index = biped_set().project.rig.skeleton.index

    def pitch(name):
        joints = played(name)[0]
        _, behind, up = (joints[:, index("head")] - joints[:, index("thigh_l")]).T
        return np.degrees(np.arctan2(-behind, up))

    assert pitch("Run_Start").max() > pitch("Run_F").max() + 10
    assert pitch("Run_Stop_LFoot").min() < pitch("Idle").min() - 5
    rig = biped_set().project.rig
    posing = Posing(rig.skeleton, solve_clip(rig, clip_of(biped_set(), "Idle_Turn_L180")))
    turns = (posing.world(joint).rotation for joint in (index("head"), rig.body))
    head, hips = (np.unwrap(quat.yaw(quat.multiply(each, quat.inverse(each[0])))) for each in turns)
    assert np.degrees(head - hips).max() > 15


def ankles_of(made, name):
    rig = made.project.rig
    return world_positions(rig.skeleton, solve_clip(rig, clip_of(made, name)))[:, [leg.foot for leg in rig.legs]]


def test_wide_hips_open_no_wider_and_land_no_harder_than_in_the_cycle(shared_data):
    made = generate(gs.load(shared_data / "gltf" / "kaykit_knight.glb"), Sources("Idle", ("Walking_A",)))
    ankles = {kind: ankles_of(made, f"Walking_A_{kind}") / made.project.rig.leg_length for kind in KINDS}
    spreads = {kind: length(each[:, 0, :2] - each[:, 1, :2]).max() for kind, each in ankles.items()}
    jolts = {kind: length(np.diff(each, 2, axis=0)).max() for kind, each in ankles.items()}
    assert max(spreads.values()) < spreads["F"] + 0.12 and max(jolts.values()) < 1.5 * jolts["F"]


def test_a_sprint_does_not_crouch_to_reach_its_landing(shared_data):
    project = gs.load(shared_data / "gltf" / "m2m_human_base.glb")
    made, rig = generate(project, Sources("Idle_Loop", ("Sprint_Loop",))), project.rig
    hers, ours = (
        Posing(rig.skeleton, solve_clip(rig, clip)).world(rig.body).position[:, 2].min()
        for clip in (project.clip("Sprint_Loop"), clip_of(made, "Sprint_Loop_F"))
    )
    assert hers - ours < 0.05 * rig.leg_length


@pytest.mark.parametrize(("detected", "steps"), [(True, 1), (False, 2)])
def test_a_scuff_in_mid_swing_is_no_step_unless_she_typed_it(detected, steps):
    project = biped_set().project
    rig, cycle = project.rig, typed_source(project, "Walk")
    motion, held = cycle_motion(rig, cycle, (cycle.start, cycle.end))
    scuff = runs(~held[:, 0])[np.diff(runs(~held[:, 0])).argmax()].sum() // 2
    held[scuff : scuff + 2, 0] = True
    move = -cycle.stride.distance / cycle.end * level_direction(cycle.stride.direction)
    cycle = replace(cycle, curves=cycle_curves(rig, motion, cycle.soles, held, move, True), pristine=detected)
    forward = plan_game_set(rig, project.clip("Idle"), {"Walk": cycle}).recipes[1].make()
    assert (np.diff(held_mask(forward, "foot_ik_l", forward.frames) * 1) > 0).sum() == steps


def test_a_set_is_generated_again_from_the_clips_that_it_came_from():
    made = generate(open_biped(), Sources("Idle", ("Run",)))
    assert found_sources(with_set(made.project, made.clips)) == Sources("Idle", ("Run",))


def test_distance_is_zero_where_matching_expects_it_and_stays_so_when_baked_again():
    for name, row in (("Run_Start", 0), ("Run_Stop_LFoot", -1), ("Run_Pivot", None)):
        place = played(name)[1]
        covered = 100 * np.r_[0, np.cumsum(length(np.diff(place, axis=0)))]
        wanted = covered - covered[place[:, 1].argmin() if row is None else row]
        assert curve(name, "Distance") == pytest.approx(wanted, abs=1)
        again = gs.bake_contacts(biped_set().project, clip_of(biped_set(), name), extras=["distance"])[1]
        assert again.curves["Distance"].values == pytest.approx(wanted, abs=1)


def test_her_own_strafe_is_used_and_brought_into_phase():
    project, strafe = biped_set().project, clip_of(biped_set(), "Walk_L")
    raised = {"upperarm_l.quaternion.x": with_values(own := strafe.curves["upperarm_l.quaternion.x"], own.values + 0.5)}
    project = project.with_clip(replace(strafe.with_curves(raised), name="Sidle", role=project.clip("Walk").role))
    made = generate(project, Sources("Idle", ("Walk", "Sidle")))
    hand = project.rig.skeleton.index("hand_l")
    moved = {
        way: length(played(f"Walk_{way}", made)[0][:, hand] - played(f"Walk_{way}")[0][:, hand]).mean() for way in "LR"
    }
    assert moved["L"] > 0.1 and moved["R"] < 1e-3
    assert {row.clip: row.remarks for row in made.rows}["Walk_L"] == ("From Sidle.",)


def test_a_six_legged_creature_without_clips_gets_a_set_from_natural_stepping():
    project = Project.of(creature(6))
    made = generate(project, found_sources(project))
    assert sum(clip.loops and clip.name.startswith("Walk_") for clip in made.clips) == 8 and "Natural" in made.notes[0]
    assert_feet_hold(made)


def test_a_horse_does_not_strafe_and_backs_only_at_a_walk(shared_data):
    made = generate(gs.load(shared_data / "gltf" / "m2m_horse.glb"), Sources("Idle", ("Walk", "Trot")))
    assert [clip.name for clip in made.clips if clip.loops] == ["Idle", "Walk_F", "Walk_B", "Trot_F"]
    assert_feet_hold(made)


def test_a_rig_with_its_own_foot_controls_gets_the_set_on_them():
    made = generate(Project.of(rig := biped_with_own_controls()), Sources())
    strafe, toe = clip_of(made, "Walk_L"), rig.legs[0].toes[0]
    assert strafe.curves["ik.L.location.x"].has_holds and "foot_ik_l" not in strafe.parts
    places, down = (
        world_positions(rig.skeleton, solve_clip(made.project.rig, strafe)),
        strafe.curves["contact_l"].values > 0.5,
    )
    steps = length(np.diff(places[:, toe], axis=0))
    assert np.median(steps[down[1:] & down[:-1]]) < 1e-3 and places[-1, toe, 0] - places[0, toe, 0] > 0.8


def test_generating_again_replaces_the_unedited_clips_and_keeps_hers(tmp_path):
    project = with_set(biped_set().project, biped_set().clips)
    start = project.clip("Walk_Start")
    edited = start.with_curves(
        {"body_control.location.z": with_values(own := start.curves["body_control.location.z"], own.values - 0.02)}
    )
    gs.save(project.with_clip(edited), tmp_path / "hero.gait")
    project = gs.load(tmp_path / "hero.gait")
    made = generate(project)
    again = with_set(made.project, made.clips)
    assert list(again.clips) == list(project.clips) and again.clip("Walk_Start") is project.clip("Walk_Start")
    assert again.clip("Walk_F") is not project.clip("Walk_F") and again.clip("Idle") is project.clip("Idle")
    assert played("Walk_Start", made)[0][:, 1, 2] == pytest.approx(played("Walk_Start")[0][:, 1, 2] - 0.02, abs=1e-6)


def test_a_cycle_that_cannot_be_used_is_named_and_the_others_are_made(tmp_path, capsys):
    project = open_biped()
    gs.save(project.with_clip(replace(project.clip("Idle"), name="Wait")), tmp_path / "hero.gait")
    words = ["locomotion", str(tmp_path / "hero.gait"), "--generate", "--with", "Wait", "--with", "Walk"]
    assert main([*words, "-o", str(tmp_path / "set.glb")]) == 1
    assert "Wait has no steps" in capsys.readouterr().out and len(gs.load(tmp_path / "set.glb").clips) == 17


def test_the_command_and_the_api_write_the_same_set_and_an_fbx_has_its_markers(tmp_path):
    assert main(["locomotion", str(biped_file()), "--generate", "--with", "Walk", "-o", str(tmp_path / "a.fbx")]) == 0
    gs.locomotion(open_biped(), tmp_path / "b.fbx", generate=True, cycles=["Walk"])
    described, same = (json.loads((tmp_path / f"{name}.locomotion.json").read_text())["clips"] for name in "ab")
    strafe = next(each for each in described if each["name"] == "Walk_R")
    assert (
        described == same
        and strafe["loops"]
        and (strafe["right"], strafe["ahead"]) == pytest.approx((1.02, 0), abs=0.03)
    )
    assert [(each["name"], round(each["time"] * 30)) for each in strafe["markers"]] == [("step_l", 0), ("step_r", 16)]
    assert np.flatnonzero(gs.load(tmp_path / "a.fbx").clip("Walk_R").curves["step_r"].values).tolist() == [16]


def test_a_loop_that_starts_on_the_other_foot_is_lined_up():
    project = open_biped()
    project = project.with_clip(replace(started_later(project.clip("Walk"), 16), name="Late"))
    left, lined_up = (make_set(project, ["Walk", "Late"], SetOptions(line_up=on)) for on in (False, True))
    assert abs(left.rows[1].phase - left.rows[0].phase) == pytest.approx(0.5, abs=0.04)
    assert lined_up.rows[1].phase == lined_up.rows[0].phase and lined_up.rows[1].cells[6] == "F"
    assert played("Late", lined_up)[0] == pytest.approx(played("Walk", lined_up)[0], abs=2e-3)


@pytest.mark.parametrize("name", ["Walk", "Idle", "Half"])
def test_a_plain_set_detects_and_measures_each_clip_once(monkeypatch, name):
    project, calls = open_biped(), []
    for module, function in ((analysis, "detect"), (extract, "_analyse_range")):
        own = getattr(module, function)
        monkeypatch.setattr(module, function, lambda *a, own=own, **k: calls.append(own.__name__) or own(*a, **k))
    make_set(project.with_clip(replace(project.clip("Run"), name="Half", end=9.0)), [name], SetOptions())
    assert sorted(calls) == ["_analyse_range", "detect"]


def test_blend_weights_give_the_velocity_inside_the_space_and_the_nearest_edge_outside():
    space = biped_set().blend_space
    for velocity in np.random.default_rng(0).uniform(-1.5, 1.5, (40, 2)):
        weights = space.weights(velocity)
        assert (
            weights @ space.places == pytest.approx(velocity)
            and weights.sum() == pytest.approx(1)
            and weights.min() >= 0
        )
    line = BlendSpace.of(BlendPoint(name, 0.0, speed, 1.0) for name, speed in (("idle", 0), ("walk", 1), ("run", 3)))
    assert line.weights(np.array([5.0, 2.5])) == pytest.approx([0, 0.25, 0.75])


def test_driving_goes_at_the_loops_speed_with_the_planted_foot_still():
    made = biped_set()
    rig = made.project.rig
    drive = SetDrive(rig, {clip.name: clip for clip in made.clips}, made.blend_space, made.forward)
    for _ in range(90):
        drive.advance(1 / 30, np.array([-1.0, 0]))
    start, toes = drive.place, []
    for _ in range(30):
        drive.advance(1 / 30, np.array([-1.0, 0]))
        toes.append(world_positions(rig.skeleton, drive.pose())[0, rig.legs[0].toes[0]])
    assert drive.place - start == pytest.approx([0.8 * 1.275, 0, 0], abs=0.03)
    assert (length(np.diff(toes, axis=0)) < 1.5e-3).sum() >= 8


def test_a_unity_clip_has_an_event_for_each_marker(tmp_path):
    gs.export(biped_set().project, clip_of(biped_set(), "Walk_F"), tmp_path / "Walk.anim")
    events = re.findall(r'time: (\S+)\n +functionName: OnMarker\n +data: "(\w+)"', (tmp_path / "Walk.anim").read_text())
    assert [(round(30 * float(time)), name) for time, name in events] == [(0, "step_l"), (16, "step_r")]
