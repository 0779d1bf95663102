from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import Interpolation, KeyType
from gaitstudio.edits.stepping import reset_step_curve
from gaitstudio.edits.terrains import BuiltIn, built_in_terrain
from gaitstudio.engines.stepper.rules import time_scale
from gaitstudio.maths import quat
from gaitstudio.model.rig import BODY_CONTROL
from gaitstudio.model.sampling import sample_part
from gaitstudio.model.step_settings import GaitPreset, LegSettings
from gaitstudio.model.walk import FootprintEdit
from gaitstudio.pipeline.run import key_walk, preview_walk
from gaitstudio.rig.ground import ground_of
from gaitstudio.rig.holds import held_mask
from tests.support.soles import sole_track
from tests.support.stepping import creature, prints_of, stepped_project

STRAIGHT = [0, 8], [0, 6]


def keyed(project):
    return key_walk(project, project.walk("walk"))[2]


def terrain(kind):
    return built_in_terrain(kind, "ground", np.array([[0.0, 0, 0], [0, -12, 0]]), 1.0, 4.0)


def wandering(seed, fps=30):
    """A seeded creature, grouping and path, with stops, reversals and turns."""
    random = np.random.default_rng(seed)
    rig = creature(legs=2 + seed % 11, sprawl=float(seed % 2))
    count = min(1 + seed % 6, len(rig.legs))
    groups = dict(
        zip((leg.name for leg in rig.legs), (random.permutation(len(rig.legs)) % count + 1).tolist(), strict=True)
    )
    times = np.arange(61) / 10
    ahead, left, heading = (
        np.cumsum(np.interp(times, np.arange(7), random.choice([0, 0.5, 1, -0.5], 7))) * size
        for size in (0.05, 0.02, 0.04)
    )
    return stepped_project(rig, times, ahead, heading, left, fps, groups=groups, keep_rhythm=seed % 5 > 0)


@pytest.mark.parametrize("seed", range(24))
def test_planted_feet_never_move_and_one_group_at_most_is_in_the_air(seed):
    project = wandering(seed)
    result, frames = keyed(project), np.arange(0, 180, 0.125)
    held = np.column_stack([held_mask(result.clip, leg.control, frames) for leg in project.rig.legs])
    assert (~held).any(axis=0).all()
    for leg, down in zip(project.rig.legs, held.T, strict=True):
        for part in ("location", "rotation"):
            moves = np.diff(sample_part(result.clip, leg.control, part, frames), axis=0)
            assert np.abs(moves[down[1:] & down[:-1]]).max() < 1e-12
    groups = result.stepping.groups
    assert np.sum([(~held[:, groups == group]).any(axis=1) for group in set(groups)], axis=0).max() == 1


@pytest.mark.parametrize("seed", range(0, 24, 2))
def test_the_frame_rate_does_not_change_the_footprints(seed):
    legs, clips = wandering(seed).rig.legs, [keyed(wandering(seed, fps)).clip for fps in (30, 60, 144)]
    for leg in legs:
        (times, places), *others = (prints_of(clip, leg) for clip in clips)
        for other_times, other_places in others:
            assert other_places == pytest.approx(places, abs=1e-9)
            assert other_times == pytest.approx(times, abs=1 / 30)


@pytest.mark.parametrize("seed", [1, 2, 3, 4, 8, 9, 10, 11, 16, 17])
def test_the_solved_legs_keep_their_feet_still(seed):
    preview = preview_walk(wandering(seed), "walk")
    assert preview.worst_slide < 1e-4
    assert not preview.out_of_reach.any()


@pytest.mark.parametrize("gait", [GaitPreset.TRIPOD, GaitPreset.WAVE])
def test_steps_quicken_so_that_no_foot_is_left_behind(gait):
    def furthest(quicken):
        project = stepped_project(creature(), [0, 1, 4], [0, 0, 7.5], gait=gait, quicken=quicken)
        result = keyed(project)
        feet = np.stack(
            [sample_part(result.clip, leg.control, "location", result.clip.frames) for leg in project.rig.legs], 1
        )
        return np.linalg.norm((feet - result.stepping.homes)[..., :2], axis=2).max()

    assert furthest(True) < 0.51 < furthest(False)


def test_a_steady_walk_has_an_even_beat_and_stances_centred_on_home():
    rig = creature(legs=2, sprawl=0.0)
    clip = keyed(stepped_project(rig, [0, 1, 21], [0, 0, 10], fps=120)).clip
    (left, places), (right, _) = (prints_of(clip, leg) for leg in rig.legs)
    beats = np.diff(np.sort(np.r_[left[3:-2, 0], right[3:-2, 0]]))[1:-1]
    assert np.ptp(beats) < 0.03
    body_at_mid_stance = 0.5 * (left[3:-2].mean(axis=1) - 1)
    assert places[0, 1] - places[3:-2, 1] == pytest.approx(body_at_mid_stance, abs=0.02)


def test_a_biped_steps_round_on_the_spot_and_never_crosses_its_feet_sideways():
    rig = creature(legs=2, sprawl=0.0)
    clip = keyed(stepped_project(rig, [0, 1, 5, 8], [0] * 4, np.array([0, 0, np.pi, np.pi]))).clip
    for leg in rig.legs:
        twist = sample_part(clip, leg.control, "rotation", clip.frames) - sample_part(
            clip, BODY_CONTROL, "rotation", clip.frames
        )
        assert np.degrees(np.abs(twist[:, 2]).max()) < 35
    clip = keyed(stepped_project(rig, [0, 6], [0, 0], left=np.array([0, 3.0]))).clip
    left, right = (sample_part(clip, leg.control, "location", clip.frames)[:, 0] for leg in rig.legs)
    assert (left - right).min() > 0


def test_foot_keys_are_sparse_typed_and_on_whole_frames():
    rig = creature()
    curve = keyed(stepped_project(rig, [0, 1, 8], [0, 0, 5])).clip.curves[f"{rig.legs[3].control}.location.z"]
    assert curve.types[:7].tolist() == [KeyType.EXTREME, KeyType.JITTER, KeyType.KEYFRAME] * 2 + [KeyType.EXTREME]
    assert not (curve.frames[curve.types != KeyType.KEYFRAME] % 1).any()


@pytest.mark.parametrize("edited", [False, True])
def test_the_step_curve_gives_the_height(edited):
    rig = creature()
    project = reset_step_curve(stepped_project(rig, *STRAIGHT, step_height=0.2), "walk")
    shares = np.linspace(0, 1, 41)
    wanted = 4 * shares * (1 - shares)
    if edited:
        curve = make_curve([0, 20, 70, 100], [0, 1.5, 0.5, 0], interpolation=Interpolation.LINEAR)
        project = project.with_clip(project.clip("Step curve").with_curves({"height": curve}))
        wanted = np.interp(shares, [0, 0.2, 0.7, 1], [0, 1.5, 0.5, 0])
    clip = keyed(project).clip
    spans = prints_of(clip, rig.legs[0])[0] * 30
    frames = spans[2, 1] + shares * (spans[3, 0] - spans[2, 1])
    assert sample_part(clip, rig.legs[0].control, "location", frames)[:, 2] == pytest.approx(0.2 * wanted, abs=1e-4)


@pytest.mark.parametrize("kind", BuiltIn)
@pytest.mark.parametrize(("legs", "sprawl"), [(6, 1.0), (4, 0.0)])
def test_feet_land_on_the_terrain_and_swing_clear_of_it(kind, legs, sprawl):
    rig, ground = creature(legs, sprawl), terrain(kind)
    preview = preview_walk(stepped_project(rig, [0, 16], [0, 12], terrain=ground), "walk")
    for leg, planted in zip(rig.legs, preview.planted.T, strict=True):
        sole = sole_track(rig.skeleton, preview.motion, preview.clip.soles[leg.control])
        clearance = (sole[..., 2] - ground_of(ground).heights(sole)).min(axis=1)
        assert np.abs(clearance[planted]).max() < 0.01
        assert clearance.min() > -0.01
    assert preview.worst_slide < 1e-4


def test_the_body_rises_and_tilts_with_its_feet_unless_told_not_to():
    def body(**settings):
        clip = keyed(stepped_project(creature(), [0, 16], [0, 12], terrain=terrain(BuiltIn.RAMP), **settings)).clip
        mid_ramp = np.array([0.0, 134.0])
        return np.diff(sample_part(clip, BODY_CONTROL, "location", mid_ramp)[:, 2])[0], sample_part(
            clip, BODY_CONTROL, "rotation", mid_ramp
        )[1, 0]

    rise, pitch = body()
    assert (rise, np.degrees(pitch)) == (
        pytest.approx(1.67 * np.tan(np.radians(14)), abs=0.05),
        pytest.approx(-14, abs=1),
    )
    assert body(body_tilt=False)[1] == 0


def test_with_height_off_the_body_keeps_to_the_path():
    def heights(follows):
        project = stepped_project(creature(), *STRAIGHT, body_height=follows)
        anchor = tuple(prints_of(keyed(project).clip, project.rig.legs[0])[1][4])
        edit = FootprintEdit(project.rig.legs[0].control, anchor, (0, 0, 0.3))
        clip = keyed(project.with_walk(replace(project.walk("walk"), footprint_edits=(edit,)))).clip
        return sample_part(clip, BODY_CONTROL, "location", clip.frames)[:, 2]

    assert np.ptp(heights(False)) < 1e-9 < 0.03 < np.ptp(heights(True))


def test_a_tilted_root_walks_up_a_wall():
    rig = creature()
    preview = preview_walk(stepped_project(rig, [0, 6], [0, 0], pitch=-np.pi / 2, rise=np.array([0, 4.0])), "walk")
    places = np.array([footprint.position for footprint in preview.footprints])
    assert np.abs(places[:, 1]).max() < 1e-9
    assert np.ptp(places[:, 2]) > 4
    assert preview.worst_slide < 1e-4


def test_a_footprint_edit_moves_and_turns_that_footprint_alone():
    project = stepped_project(creature(), *STRAIGHT)
    before = preview_walk(project, "walk").footprints
    edit = FootprintEdit(before[5].control, before[5].anchor, (0.1, 0.05, 0), 0.3)
    after = preview_walk(project.with_walk(replace(project.walk("walk"), footprint_edits=(edit,))), "walk").footprints
    moves = np.array([new.position for new in after]) - [old.position for old in before]
    assert moves[5] == pytest.approx([0.1, 0.05, 0])
    assert not np.delete(moves, 5, axis=0).any()
    assert (after[5].anchor, quat.yaw(np.array(after[5].rotation))) == (before[5].anchor, pytest.approx(0.3))


def test_a_moved_home_takes_that_legs_footprints_along():
    rig = creature()
    usual, moved = (
        keyed(stepped_project(rig, *STRAIGHT, legs=legs)).clip for legs in ({}, {"l2": LegSettings((-0.1, 0.0))})
    )
    assert prints_of(moved, rig.legs[2])[1][:, 0] == pytest.approx(prints_of(usual, rig.legs[2])[1][0, 0] - 0.1)


@pytest.mark.parametrize("size", [0.01, 100.0])
def test_defaults_scale_so_that_any_size_walks_alike(size):
    def places(leg_length):
        rig = creature(leg_length=leg_length)
        project = stepped_project(
            rig,
            np.array([0, 6]) * time_scale(leg_length),
            np.array([0, 4.5]) * leg_length,
        )
        return prints_of(keyed(project).clip, rig.legs[0])[1][:4] / leg_length

    assert places(size) == pytest.approx(places(1.0), abs=0.25)


def test_odd_settings_give_warnings():
    def warnings(*path, **settings):
        return " ".join(notice.text for notice in keyed(stepped_project(creature(), *path, **settings)).notices)

    assert not warnings(*STRAIGHT)
    assert "less than 2 frames" in warnings([0, 2], [0, 60])
    assert "Step radius is 3 m" in warnings(*STRAIGHT, step_radius=3.0)
    assert "hops" in warnings(*STRAIGHT, groups={leg.name: 1 for leg in creature().legs})
