import numpy as np
import pytest

from gaitstudio.curves.build import make_curve, with_rows
from gaitstudio.curves.curve import CycleMode, HandleType, Interpolation, KeyType, dense_curve, dense_curves
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.edits import key_tools as tools
from gaitstudio.edits.key_selection import all_keys
from gaitstudio.errors import GaitError
from gaitstudio.maths import quat
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from tests.support.random_curves import random_curve

E, J, K = KeyType.EXTREME, KeyType.JITTER, KeyType.KEYFRAME
FRAMES = np.arange(121.0)


def apply(tool, curve, *arguments, rows=None, name="x", end=120):
    clip = Clip("clip", {name: curve}, 0, end)
    return tool(clip, {name: curve.ids if rows is None else curve.ids[rows]}, *arguments).curves[name]


def test_reducing_a_wave_leaves_few_keys_within_the_tolerance():
    wave = np.sin(FRAMES / 10)
    reduced = apply(tools.reduce_keys, dense_curve(FRAMES, wave), 0.01)
    assert len(reduced) <= 16
    assert np.abs(evaluate(reduced, FRAMES) - wave).max() <= 0.01


def test_reducing_straight_lines_leaves_their_corners():
    assert apply(tools.reduce_keys, dense_curve(FRAMES, np.abs(FRAMES - 47)), 1e-6).frames.tolist() == [0, 47, 120]


def test_reducing_keeps_typed_keys_and_those_that_were_not_chosen():
    curve = with_rows(dense_curve(FRAMES, FRAMES * 0), np.array([30, 31]), types=[E, J])
    assert apply(tools.reduce_keys, curve, 1.0, rows=slice(0, 118)).frames.tolist() == [0, 30, 31, 118, 119, 120]


@pytest.mark.parametrize("seed", range(8))
def test_reducing_any_curve_stays_near_it_between_the_keys(seed):
    curve = random_curve(np.random.default_rng(seed), 40, modes=[1, 2, 2, 2, 12])
    reduced, at = apply(tools.reduce_keys, curve, 0.8), np.linspace(curve.frames[0], curve.frames[-1], 3000)
    assert len(reduced) < 40
    assert np.abs(evaluate(reduced, at) - evaluate(curve, at)).max() <= 0.85


def test_gaussian_smoothing_equals_a_convolution_away_from_the_ends():
    noise, kernel = np.random.default_rng(0).normal(size=121), np.exp(-(np.arange(-15, 16) ** 2) / 8)
    smooth = apply(tools.smooth_gaussian, dense_curve(FRAMES, noise), 2.0).values
    np.testing.assert_allclose(smooth[15:-15], np.convolve(noise, kernel / kernel.sum(), "valid"), atol=1e-6)
    np.testing.assert_allclose(smooth[[0, -1]], noise[[0, -1]], atol=1e-12)


@pytest.mark.parametrize(("hertz", "gain"), [(0.5, 1.0), (3, 0.5), (12, 0.0)])
def test_butterworth_halves_its_cutoff_without_delay_and_keeps_the_trend(hertz, gain):
    wave = np.sin(2 * np.pi * hertz * FRAMES / 30)
    smooth = apply(tools.smooth_butterworth, dense_curve(FRAMES, wave + FRAMES), 3.0)
    np.testing.assert_allclose(smooth.values, gain * wave + FRAMES, atol=0.005)


def test_smoothing_goes_round_the_seam_of_a_loop():
    wave = np.cos(2 * np.pi * FRAMES / 30)
    smooth = apply(tools.smooth_butterworth, make_curve(FRAMES, wave, cycle=CycleMode.REPEAT), 1.0)
    np.testing.assert_allclose(smooth.values, wave / 2, atol=1e-9)


@pytest.mark.parametrize("order", ["XYZ", "ZXY"])
def test_the_euler_filter_recovers_a_smooth_tumble(order):
    angles = np.outer(FRAMES, [0.07, 0.05, -0.06])
    names = part_channels("j", "rotation")
    flipping = dense_curves(FRAMES, quat.to_euler(quat.from_euler(angles, order), order))
    clip = Clip("clip", dict(zip(names, flipping, strict=True)), rotation_orders={"j": order})
    filtered = tools.euler_filter(clip, all_keys(clip, names[:1]))
    np.testing.assert_allclose(np.array([filtered.curves[name].values for name in names]).T, angles, atol=1e-9)


def test_the_euler_filter_says_that_it_needs_a_rotation():
    with pytest.raises(GaitError, match="rotation"):
        apply(tools.euler_filter, make_curve([0, 1], [0, 7]))


def test_baking_keys_every_frame_of_the_chosen_span_and_keeps_a_hold():
    curve = make_curve([0, 3, 6.5, 20], [0, 0, 2, 1], types=[E, J, K, K], interpolation=Interpolation.BACK)
    baked = apply(tools.bake_keys, curve, rows=slice(0, 3))
    assert baked.frames.tolist() == [0, 1, 2, 3, 4, 5, 6, 6.5, 20]
    assert baked.types.tolist() == [E, J, J, J, K, K, K, K, K]
    np.testing.assert_allclose(evaluate(baked, np.arange(21)), evaluate(curve, np.arange(21)))


@pytest.mark.parametrize(("factor", "expected"), [(-1, [1, 1, 1, 9, 9]), (0.5, [1, 6, 7, 9, 0])])
def test_blending_goes_towards_the_nearest_key_that_is_not_chosen(factor, expected):
    blended = apply(tools.blend_to_neighbour, make_curve(range(5), [1, 3, 5, 9, 0]), factor, rows=[1, 2, 4])
    assert blended.values.tolist() == expected


def test_making_a_loop_spreads_the_gap_over_the_cycle():
    wave = np.sin(2 * np.pi * FRAMES / 120)
    loop = apply(tools.make_loop, dense_curve(FRAMES, wave + FRAMES / 300))
    np.testing.assert_allclose(evaluate(loop, FRAMES + 240), wave, atol=1e-9)


def test_making_a_loop_of_a_few_poses_leads_back_to_the_first():
    loop = apply(tools.make_loop, make_curve([3, 9, 15], [1, 4, 2], types=[E, J, K]), end=24)
    by_hand = make_curve([3, 9, 15, 27], [1, 4, 2, 1], cycle=CycleMode.REPEAT)
    assert loop.frames.tolist() == [0, 3, 9, 15, 24]
    np.testing.assert_allclose(evaluate(loop, FRAMES), evaluate(by_hand, FRAMES), atol=1e-6)


def test_a_spinning_angle_keeps_its_whole_turn_in_a_loop():
    loop = apply(tools.make_loop, dense_curve(FRAMES, FRAMES / 120 * 6.1), name="j.rotation.z")
    assert evaluate(loop, [240])[0] == pytest.approx(4 * np.pi)


@pytest.mark.parametrize("mode", [Interpolation.BEZIER, Interpolation.ELASTIC])
@pytest.mark.parametrize("kind", HandleType)
def test_hold_pins_jitters_with_no_bulge_between_them(kind, mode):
    curve = make_curve(
        [0, 5, 9, 14, 20], [-4, 1, 1.2, 0.7, 6], types=[K, E, J, J, K], handle_types=kind, interpolation=mode
    )
    held = apply(tools.hold_keys, curve, rows=[0])
    assert evaluate(held, np.linspace(5, 14, 91)).tolist() == [1] * 91
    assert held.values[[0, -1]].tolist() == [-4, 6]


def test_hold_crosses_the_seam_of_a_loop():
    curve = make_curve(range(5), [3, 4, 9, 2, 3], types=[J, J, K, E, J], cycle=CycleMode.REPEAT)
    assert apply(tools.hold_keys, curve).values.tolist() == [2, 2, 9, 2, 2]


def test_hold_says_how_to_type_the_keys():
    with pytest.raises(GaitError, match="EXTREME"):
        apply(tools.hold_keys, make_curve([0, 1], [0, 1]))


def test_hold_takes_the_drift_out_of_marching_on_the_spot():
    types = [E, J, K, E]
    curves = {
        "foot.location.y": make_curve([0, 8, 12, 16], [0, 0.01, 0, 0], types=types),
        "foot.location.z": make_curve([0, 8, 12, 16], [0, 0, 0.2, 0], types=types),
    }
    clip = Clip("March", curves, 0, 16)
    assert tools.hold_keys(clip, all_keys(clip)).curves["foot.location.y"].values.tolist() == [0, 0, 0, 0]


@pytest.mark.parametrize("tool", [tools.smooth_gaussian, tools.smooth_butterworth])
def test_smoothing_leaves_a_planted_foot_where_it_is(tool):
    curve = make_curve(range(9), [0, 0, 0, 0.9, 0.2, 1, 1, 1, 2], types=[E, J, J, K, K, E, J, J, K])
    smoothed = apply(tool, curve, 2.0)
    assert smoothed.values[[0, 1, 2, 5, 6, 7]].tolist() == [0, 0, 0, 1, 1, 1]
    assert abs(smoothed.values[3] - smoothed.values[4]) < 0.3
