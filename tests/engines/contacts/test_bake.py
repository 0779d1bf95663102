from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.curves.curve import Interpolation, dense_curve
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.edits.contacts import contacts_to_key_types, detect_again, revert_contacts
from gaitstudio.engines.contacts.analysis import analyse, threshold
from gaitstudio.engines.contacts.bake import revert
from gaitstudio.engines.contacts.overrides import paint_contact
from gaitstudio.engines.contacts.report import Fault, contact_warnings, statistics, suggest_fix
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import runs
from gaitstudio.model.contact_settings import ContactSettings, Edges, Extra, FootSetting, Method
from gaitstudio.model.equality import same
from gaitstudio.model.project import Project
from gaitstudio.pipeline.contacts import bake_contacts, with_contact_curves
from gaitstudio.rig.holds import held_mask
from tests.support.gaits import f1, marker_project, sliding_walk, standing, stride
from tests.support.small_projects import walking_biped

GAIT = stride(speed=1.2, period=1.0)
FEET = (FootSetting("LeftFoot", "contact_l"), FootSetting("RightFoot", "contact_r"))


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    return opened(tmp_path_factory.mktemp("trial"), GAIT)


def opened(folder, gait):
    project = marker_project(folder, gait)
    return project.rig, *project.clips.values()


def baked(rig, clip, **settings):
    return bake_contacts(rig, clip, ContactSettings(**{"feet": FEET} | settings))


def test_threshold_needs_both_low_and_slow_and_the_first_sample_borrows_the_second():
    heights = 5 + np.array([[0, 2, 2, 2.5, 6.1, 6.1, 5.9, 0]]).T / 100
    assert threshold(heights, 30, 0.06, 0.3)[0][:, 0].tolist() == [0, 0, 1, 1, 0, 0, 1, 0]


@pytest.mark.parametrize("rate, count", [(10, 51), (30, 151), (240, 1201), (None, 151)])
def test_samples_run_from_the_start_through_the_end(trial, rate, count):
    curve = baked(*trial, rate=rate).clip.curves["contact_l"]
    assert curve.frames == pytest.approx(np.linspace(0, 150, count))
    assert f1(curve.values == 1, GAIT.planted[np.round(curve.frames).astype(int), 0]) > 0.92


@pytest.mark.parametrize("edges, quarter_way", [(Edges.CONSTANT, 0), (Edges.LINEAR, 0.25), (Edges.CUBIC, 0.15625)])
def test_keys_only_at_the_edges_give_the_same_curve(trial, edges, quarter_way):
    dense, sparse = (baked(*trial, edges=edges, edges_only=only).clip.curves["contact_r"] for only in (False, True))
    frames = np.arange(0, 150, 0.25)
    assert len(sparse) <= 22
    assert evaluate(sparse, frames) == pytest.approx(evaluate(dense, frames), abs=1e-6)
    assert evaluate(dense, runs(dense.values == 1)[1, :1] - 0.75) == pytest.approx(quarter_way, abs=1e-4)


def test_revert_brings_back_what_the_first_bake_replaced(trial):
    rig, clip = trial
    clip = clip.with_curves({"contact_l": dense_curve(np.arange(2.0), np.array([7.0, 8.0]), Interpolation.CONSTANT)})
    twice = baked(rig, baked(rig, clip, extras=frozenset(Extra)).clip, rate=60).clip
    assert twice.plain_channels == ["contact_l", "contact_r"]
    assert len(twice.curves["contact_l"]) == 301
    assert same(revert_contacts(Project.of(rig).with_clip(twice), [clip.name]).clip(clip.name).curves, clip.curves)


def test_without_overwrite_a_curve_is_left_alone(trial):
    rig, clip = trial
    mine = dense_curve(np.arange(2.0), np.array([7.0, 8.0]))
    result = baked(rig, clip.with_curves({"contact_l": mine}), overwrite=False)
    assert (result.kept, result.written) == (("contact_l",), ("contact_r",))
    assert revert(result.clip).curves["contact_l"] is result.clip.curves["contact_l"] is mine


def test_a_foot_can_be_off_or_renamed(trial):
    feet = FootSetting("LeftFoot", "contact_l", enabled=False), FootSetting("RightToe", "toe down")
    assert baked(*trial, feet=feet).clip.plain_channels == ["toe down"]


def test_the_extra_curves_measure_the_walk_in_place_too(tmp_path):
    clip = baked(*opened(tmp_path, GAIT.on_the_spot()), extras=frozenset(Extra)).clip
    values = {name: clip.curves[name].values for name in clip.plain_channels}
    downs = runs(values["contact_l"] == 1)[1:-1, 0]
    assert values["Distance"] == pytest.approx(np.linspace(0, 600, 151), abs=3)
    assert values["root_speed"] == pytest.approx(1.2, abs=0.02)
    assert values["gait_phase"][downs] == pytest.approx(0)
    assert values["gait_phase"][downs + 15] == pytest.approx(0.5)
    assert values["foot_speed_l"][downs + 5] == pytest.approx(0, abs=0.02)
    assert values["foot_speed_l"].mean() == pytest.approx(1.2, rel=0.1)
    assert np.array_equal(np.maximum(values["heel_l"], values["toe_l"]), values["contact_l"])
    assert set(downs) <= {marker.frame for marker in clip.markers if marker.name == "step_l"}
    assert not revert(clip).markers


def test_statistics(trial):
    found = statistics(baked(*trial, method=Method.THRESHOLD).analysis)
    assert (found.samples, found.height_limit, found.speed_limit) == (151, 0.06, 0.3)
    assert found.grounds == pytest.approx((0.08, 0.08), abs=1e-4)
    found = statistics(baked(*trial).analysis)
    assert found.cadence == pytest.approx(120)
    assert found.shares == pytest.approx((0.6, 0.6), abs=0.06)


def test_overrides_survive_a_bake_at_another_rate(trial):
    rig, clip = trial
    clip = paint_contact(paint_contact(clip, "LeftFoot", 19.5, 27.5, True), "LeftFoot", 22.5, 24.5, None)
    curve = baked(rig, baked(rig, clip).clip, rate=60).clip.curves["contact_l"]
    assert evaluate(curve, np.arange(20.0, 29)).tolist() == [1, 1, 1, 0, 0, 1, 1, 1, 0]
    assert not evaluate(
        baked(rig, detect_again(rig, clip, ContactSettings())).clip.curves["contact_l"], np.arange(20.0, 28)
    ).any()


@pytest.mark.parametrize(
    "gait, settings, fault",
    [
        (GAIT, {"method": Method.THRESHOLD, "ground_height": 0.0}, Fault.NEVER_RISES),
        (GAIT, {"method": Method.THRESHOLD, "ground_height": 1.0, "vertical_speed": 9.0}, Fault.NEVER_FALLS),
        (stride(fps=120).noisy(0.002), {"method": Method.THRESHOLD, "rate": 120}, Fault.FLICKERS),
        (GAIT, {"still_speed": 50.0, "lift_height": 5.0}, Fault.NEVER_FALLS),
        (GAIT, {"feet": (FootSetting("LeftFoot", "a"),), "lift_height": 0.0}, Fault.NEVER_RISES),
    ],
)
def test_a_bad_curve_gets_a_diagnosis_and_a_cure_that_works(tmp_path, gait, settings, fault):
    rig, clip = opened(tmp_path, gait)
    analysis = baked(rig, clip, **settings).analysis
    assert {warning.fault for warning in contact_warnings(analysis)} == {fault}
    assert 0.3 < analyse(rig, clip, suggest_fix(analysis).settings).planted.mean() < 0.7


def test_standing_still_is_no_fault(tmp_path):
    analysis = baked(*opened(tmp_path, standing(np.zeros(40)))).analysis
    assert analysis.planted.all()
    assert not contact_warnings(analysis)


def test_a_pose_from_elsewhere_in_the_first_frame_makes_no_step(tmp_path):
    shift = np.zeros_like(GAIT.body)
    shift[0] = 1, 1, 0
    analysis = baked(*opened(tmp_path, GAIT.moved(shift))).analysis
    assert analysis.planted[:3, 1].all()


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"rate": 9.9}, "from 10 to 240"),
        ({"rate": float("nan")}, "from 10 to 240"),
        ({"feet": (FootSetting("leftfot", "a"),)}, "nearest names are LeftFoot"),
        ({"feet": (FootSetting("LeftFoot", "a"), FootSetting("RightFoot", "a"))}, "Two feet"),
        ({"feet": (FootSetting("LeftFoot", "Hips.location.x"),)}, "cannot name"),
        ({"method": Method.KEYS}, "no EXTREME or JITTER"),
    ],
)
def test_refusals(trial, settings, message):
    with pytest.raises(GaitError, match=message):
        baked(*trial, **settings)


def test_a_clip_with_no_length_is_refused(trial):
    with pytest.raises(GaitError, match="no length"):
        baked(trial[0], replace(trial[1], end=0.0))


def test_typed_feet_default_to_their_keys_and_follow_overrides_into_key_types():
    project = walking_biped()
    rig, cycle, control = project.rig, project.clips["Walk_cycle"], project.rig.legs[1].control
    before = held_mask(cycle, control, cycle.frames)
    assert np.array_equal(with_contact_curves(rig, cycle, ContactSettings(rate=10)).curves["contact_r"].values, before)
    first = runs(before)[-1, 0]
    painted = paint_contact(cycle, rig.skeleton.names[rig.legs[1].foot], first - 0.5, first + 1.5, False)
    typed, expected = contacts_to_key_types(rig, painted, ContactSettings()), before.copy()
    expected[first : first + 2] = False
    assert np.array_equal(held_mask(typed, control, cycle.frames), expected)
    assert not typed.contacts.overrides
    name = f"{control}.location.y"
    assert evaluate(typed.curves[name], cycle.frames) == pytest.approx(
        evaluate(cycle.curves[name], cycle.frames), abs=2e-3
    )


def test_a_plain_clip_goes_onto_typed_controls():
    project = sliding_walk()
    rig, clip = project.rig, project.clips["Slide"]
    after = analyse(rig, contacts_to_key_types(rig, clip, ContactSettings()), ContactSettings())
    assert after.method == Method.KEYS
    assert np.array_equal(after.planted, analyse(rig, clip, ContactSettings()).planted)
