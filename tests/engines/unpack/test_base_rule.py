"""A cycle keyed by hand on bare controls."""

from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.curves.build import make_curve, with_rows
from gaitstudio.curves.curve import HandleType, Interpolation, KeyType, dense_curve
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.errors import GaitError
from gaitstudio.maths import quat
from gaitstudio.model.sampling import sample_part, sample_rotation
from gaitstudio.rig.holds import held_spans
from tests.support.walking import E, J, K, along, hand_keyed_cycle, stop_and_go, unpacked, worst_drift

SPEED = 1.5  # a metre in 20 frames
CYCLE = hand_keyed_cycle()


def line(speed, frames=100, turn=0.0):
    return along(np.full(frames, speed), turn, direction=0.0)


def test_the_distance_and_direction_are_measured_from_the_holds():
    stride = unpacked(CYCLE, line(SPEED)).stride
    assert (stride.distance, stride.direction) == pytest.approx((1, 0))


def test_at_its_own_speed_every_key_is_laid_once_for_each_repeat():
    clip = unpacked(CYCLE, line(SPEED)).clip
    curve = clip.curves["foot_l.location.x"]
    assert clip.name == "Route_wu"
    assert curve.frames.tolist() == list(range(0, 101, 4))
    assert np.allclose(curve.values[:6], [0.3, 0.3, 0.3, 0.3, 0.8, 1.3])
    assert curve.types[:6].tolist() == [E, J, J, J, K, E]


@pytest.mark.parametrize(("pace", "spacing"), [(0.5, 8), (2, 2)])
def test_keys_spread_where_the_root_is_slow_and_crowd_where_it_is_fast(pace, spacing):
    assert set(np.diff(unpacked(CYCLE, line(pace * SPEED, 80)).clip.curves["foot_l.location.x"].frames)) == {spacing}


def test_sync_speed_keeps_the_cycles_spacing():
    frames = unpacked(CYCLE, line(2 * SPEED), sync_speed=True).clip.curves["foot_l.location.x"].frames
    assert set(np.diff(frames)) == {4}


def test_whole_frames_give_way_only_where_keys_would_collide():
    def frames(pace, **settings):
        return unpacked(CYCLE, line(pace * SPEED, 40), **settings).clip.curves["foot_l.location.x"].frames

    assert (frames(1.3) % 1 == 0).all()
    assert frames(1.3, whole_frames=False)[1] == pytest.approx(4 / 1.3)
    assert len(frames(5)) == 51


def test_jitter_holds_the_foot_across_the_cycle_seam_and_between_keys_round_a_bend():
    clip = unpacked(CYCLE, line(SPEED, 300, turn=1.0)).clip
    assert [8, 20] in held_spans(clip, "foot_r").tolist()
    for foot in ("foot_l", "foot_r"):
        assert worst_drift(clip, foot) < 1e-9
        assert worst_drift(clip, foot, "rotation") < 1e-9


def test_the_yaw_counts_on_round_a_circle():
    yaw = unpacked(CYCLE, line(SPEED, 300, turn=1.0)).clip.curves["torso.rotation.z"]
    assert np.allclose(evaluate(yaw, np.arange(301)), np.arange(301) / 30, atol=1e-6)


def test_without_prevent_slip_the_foot_slides_on_a_bend():
    assert unpacked(CYCLE, line(SPEED, turn=1.0), prevent_slip=False).worst_slide > 0.02


def test_a_jitter_with_nothing_remembered_keeps_its_own_value():
    name = "foot_l.location.x"
    cycle = CYCLE.with_curves({name: with_rows(CYCLE.curves[name], np.array([1]), types=KeyType.BREAKDOWN)})
    curve = unpacked(cycle, line(SPEED), distance=2.0).clip.curves[name]
    assert curve.types[:4].tolist() == [E, KeyType.BREAKDOWN, J, J]
    assert np.allclose(curve.values[:4], [0.3, 0.5, 0.7, 0.9])


def test_travel_against_the_heading_plays_the_cycle_backwards():
    preview = unpacked(CYCLE, line(-SPEED))
    assert np.allclose(np.diff(preview.cycle_frames), -1)
    assert held_spans(preview.clip, "foot_l")[1].tolist() == [8, 20]
    assert worst_drift(preview.clip, "foot_l") < 1e-9


def test_a_stop_finishes_the_step_and_the_torso_stands_still():
    rows = along(stop_and_go(1.23), direction=0.0)
    preview = unpacked(CYCLE, rows)
    assert preview.planted[100:200].all()
    assert np.abs(sample_part(preview.clip, "torso", "location", np.arange(281.0))[:, 0] - rows[:, 0]).max() < 0.01


def test_turning_on_the_spot_takes_steps_beside_the_root():
    preview = unpacked(CYCLE, along(np.zeros(300), 2.0))
    assert len(preview.footprints) >= 4
    assert max(np.hypot(*footprint.position[:2]) for footprint in preview.footprints) < 0.2


def test_a_tilted_root_walks_up_a_wall():
    rows = np.outer(np.arange(101) / 20, [0, 0, 1, 0])
    facing_y = {name.replace(".x", ".Y").replace(".y", ".x").replace(".Y", ".y"): c for name, c in CYCLE.curves.items()}
    preview = unpacked(replace(CYCLE, curves=facing_y), rows, pitch=np.pi / 2, ignore_vertical=False)
    left = [footprint.position for footprint in preview.footprints if footprint.control == "foot_l"]
    assert np.allclose(left[:3], [(0.1, 0, 0.3), (0.1, 0, 1.3), (0.1, 0, 2.3)])
    assert evaluate(preview.clip.curves["torso.location.y"], [0])[0] == pytest.approx(-0.9)


def test_only_the_chosen_part_of_the_path_is_used_and_keeps_its_frame_numbers():
    clip = unpacked(CYCLE, line(SPEED), path_range=(30, 70)).clip
    assert (clip.start, clip.end) == (30, 70)
    assert evaluate(clip.curves["torso.location.x"], [30])[0] == pytest.approx(1.5)


def test_other_channels_are_copied_with_their_interpolation_and_scaled_handles():
    handles = [[[-5, -1], [5, 1]], [[15, -1], [25, 1]]]
    extra = {
        "blink": make_curve([0, 8, 20], [0, 1, 0], interpolation=Interpolation.CONSTANT),
        "tail": make_curve([0, 20], 0, handle_types=HandleType.ALIGNED, handles=handles),
    }
    curves = unpacked(CYCLE.with_curves(extra), line(2 * SPEED)).clip.curves
    assert evaluate(curves["blink"], [3, 4, 9, 10]).tolist() == [0, 1, 1, 0]
    times = np.linspace(0, 10, 21)
    assert np.allclose(evaluate(curves["tail"], times + 30), evaluate(extra["tail"], 2 * times), atol=0.01)


def test_dense_channels_are_sampled_at_the_exact_phase():
    saw = dense_curve(np.arange(21.0), 10 - np.abs(np.arange(21.0) - 10))
    curve = unpacked(CYCLE.with_curves({"saw": saw}), line(1.3 * SPEED)).clip.curves["saw"]
    assert np.allclose(curve.values[:5], [0, 1.3, 2.6, 3.9, 5.2])


@pytest.mark.parametrize("order", ["ZXY", "YZX"])
def test_any_euler_order_turns_with_the_root(order):
    tilted = CYCLE.with_curves({f"torso.rotation.{axis}": make_curve([0], 0.3) for axis in "xyz"})
    clip = unpacked(replace(tilted, rotation_orders={"torso": order}), line(SPEED, turn=1.0)).clip
    expected = quat.multiply(quat.from_yaw(clip.frames / 30), quat.from_euler(np.full(3, 0.3), order))
    assert np.abs(quat.to_matrix(sample_rotation(clip, "torso", clip.frames)) - quat.to_matrix(expected)).max() < 0.02


def test_ends_of_different_types_are_warned_of():
    name = "foot_l.location.x"
    cycle = CYCLE.with_curves({name: with_rows(CYCLE.curves[name], np.array([5]), types=K)})
    (notice,) = unpacked(cycle, line(SPEED)).notices
    assert notice.channel == name
    assert "EXTREME" in notice.text and "KEYFRAME" in notice.text


def test_a_typed_distance_that_disagrees_is_warned_of():
    assert "cover 1 m" in unpacked(CYCLE, line(SPEED), distance=1.3).notices[0].text


def test_a_path_that_is_too_fast_is_a_warning_with_its_frames():
    (notice,) = unpacked(CYCLE, along([SPEED] * 50 + [4 * SPEED] * 50, direction=0.0)).notices
    assert "too fast" in notice.text
    assert (notice.frame, notice.last_frame) == (50, 100)


def test_a_cycle_without_holds_needs_its_distance():
    untyped = replace(CYCLE, curves={name: replace(c, types=0 * c.types) for name, c in CYCLE.curves.items()})
    with pytest.raises(GaitError, match="give the distance"):
        unpacked(untyped, line(SPEED))


def test_a_pause_on_a_bend_finishes_the_step_too():
    assert unpacked(CYCLE, along(stop_and_go(1.23), 0.02, direction=0.0)).planted[100:200].all()
