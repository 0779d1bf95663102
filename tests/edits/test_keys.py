from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import CycleMode, Easing, Extrapolation, HandleType, Interpolation, KeyType, dense_curve
from gaitstudio.curves.evaluate import evaluate, value_at
from gaitstudio.edits import clipboard, handles, key_moves, key_tools, keys
from gaitstudio.edits.key_selection import all_keys
from gaitstudio.errors import GaitError
from gaitstudio.model.clip import Clip
from gaitstudio.model.rig import Rig
from tests.support.random_curves import check_curve, random_curve

E, J, K = KeyType.EXTREME, KeyType.JITTER, KeyType.KEYFRAME


def clip_of(frames=(0, 10, 20, 30), values=(0, 1, 3, 2), **options):
    return Clip("clip", {"x": make_curve(frames, values, **options)}, 0, 30)


def ids(*numbers):
    return {"x": np.array(numbers)}


def points(clip):
    return list(zip(clip.curves["x"].frames.tolist(), clip.curves["x"].values.tolist(), strict=True))


def test_keying_makes_a_channel_and_keying_again_changes_only_the_value():
    clip = keys.set_keys(Clip("empty"), {"x": 1.0}, 4, E)
    clip = keys.set_keys(keys.set_keys(clip, {"x": 2.0}, 4.004), {"x": 5.0}, 0)
    assert points(clip) == [(0, 5), (4, 2)]
    assert clip.curves["x"].types.tolist() == [K, E]


def test_a_new_key_takes_the_interpolation_of_the_key_before():
    clip = keys.set_keys(clip_of(interpolation=[2, 0, 1, 2]), {"x": 9.0}, 15)
    assert clip.curves["x"].interpolation.tolist() == [2, 0, 0, 1, 2]


def test_a_quaternion_is_keyed_on_the_side_of_its_curves():
    names = [f"j.quaternion.{axis}" for axis in "wxyz"]
    clip = keys.set_keys(Clip("c"), dict(zip(names, (1, 0, 0, 0), strict=True)), 0)
    clip = keys.set_keys(clip, dict(zip(names, (-0.8, 0.6, 0, 0), strict=True)), 5)
    assert [value_at(clip.curves[name], 5) for name in names] == [0.8, -0.6, 0, 0]


@pytest.mark.parametrize("cycle", [CycleMode.NONE, CycleMode.REPEAT, CycleMode.REPEAT_OFFSET])
def test_inserting_keeps_the_shape(cycle):
    rng = np.random.default_rng(cycle)
    for _ in range(60):
        curve = random_curve(rng, cycle=cycle, modes=[0, 1, 2, 2, 2, 2])
        frame = rng.integers(curve.frames[0] - 4, curve.frames[-1] + 4) + 0.5
        clip, inserted = keys.insert_keys(Clip("c", {"x": curve}), ["x"], frame)
        samples = np.arange(curve.frames[0], curve.frames[-1], 0.23)
        assert len(clip.curves["x"]) == len(curve) + 1
        assert inserted["x"].tolist() == [len(curve)]
        assert value_at(clip.curves["x"], frame) == pytest.approx(value_at(curve, frame))
        np.testing.assert_allclose(evaluate(clip.curves["x"], samples), evaluate(curve, samples), atol=1e-4)


def test_inserting_on_a_smooth_slope_leaves_the_handles_automatic():
    clip, _ = keys.insert_keys(clip_of(), ["x"], 14)
    assert (clip.curves["x"].handle_types == HandleType.AUTO_CLAMPED).all()


def test_a_key_inserted_into_a_hold_does_not_break_it():
    clip = clip_of(types=[E, J, K, K])
    for frame in (5, 15):
        clip, _ = keys.insert_keys(clip, ["x", "j.scale.x"], frame)
    assert clip.curves["x"].types.tolist() == [E, J, J, K, K, K]
    assert clip.curves["j.scale.x"].values.tolist() == [1, 1]


def test_deleting_the_last_keys_removes_the_channel():
    assert points(keys.delete_keys(clip_of(), ids(1, 2))) == [(0, 0), (30, 2)]
    assert keys.delete_keys(clip_of(), ids(0, 1, 2, 3)).curves == {}


def test_a_dense_curve_gets_handles_when_it_turns_bezier():
    clip = Clip("c", {"x": dense_curve(np.array([0.0, 10.0]), np.array([0.0, 1.0]))})
    assert value_at(keys.set_interpolation(clip, ids(0), Interpolation.BEZIER).curves["x"], 2.5) == pytest.approx(
        5 / 32
    )


def test_settings_of_a_whole_curve_move_its_end_handles():
    clip = keys.set_extrapolation(clip_of((0, 10, 20), (0, 1, 2)), ["x"], Extrapolation.LINEAR)
    assert value_at(clip.curves["x"], 30) == pytest.approx(3)
    clip = keys.set_cycle(clip_of((0, 10, 20), (0, 1, 2)), ["x"], CycleMode.REPEAT_OFFSET)
    assert value_at(clip.curves["x"], 41) == pytest.approx(4.1)


def test_an_edit_that_changes_nothing_gives_the_same_clip():
    clip = clip_of()
    assert keys.set_key_type(clip, ids(1), K) is clip
    assert keys.set_keys(clip, {"x": 1.0}, 10) is clip
    assert keys.set_easing(clip, {"gone": np.array([1])}, Easing.EASE_IN) is clip
    assert key_moves.snap_keys(clip, ids(1, 99))[0] is clip


@pytest.mark.parametrize("end", [0, 3])
def test_editing_one_end_of_a_cycle_keeps_the_other_equal(end):
    clip = clip_of(values=(0, 1, 3, 0), cycle=CycleMode.REPEAT)
    clip, _ = key_moves.transform_keys(keys.set_key_type(clip, ids(end), E), ids(end), value_offset=0.5)
    frame = clip.curves["x"].frames[end]
    curve = handles.move_handle(clip, "x", end, 1, frame + 2, 1.5).curves["x"]
    assert curve.values.tolist() == [0.5, 1, 3, 0.5]
    assert curve.types.tolist() == [E, K, K, E]
    np.testing.assert_allclose(curve.handles[3] - curve.handles[0], [[30, 0], [30, 0]], atol=1e-12)


def test_a_cycle_with_an_offset_shares_only_the_type_of_its_ends():
    clip = keys.set_keys(clip_of(cycle=CycleMode.REPEAT_OFFSET), {"x": 7.0}, 30, J)
    assert clip.curves["x"].values.tolist() == [0, 1, 3, 7]
    assert clip.curves["x"].types.tolist() == [J, K, K, J]


def test_a_moved_key_replaces_the_key_that_it_lands_on():
    clip, left = key_moves.transform_keys(clip_of(), ids(0), frame_offset=20.004)
    assert points(clip) == [(10, 1), (20.004, 0), (30, 2)]
    assert left["x"].tolist() == [0]


def test_keys_that_land_together_become_one_with_their_mean_value():
    clip, left = key_moves.set_exact(clip_of(), ids(0, 1), frame=30)
    assert points(clip) == [(20, 3), (30, 0.5)]
    assert len(left["x"]) == 1


def test_scaling_and_mirroring_carry_the_shape_along():
    curve = random_curve(np.random.default_rng(3), 8, kinds=[HandleType.FREE, HandleType.AUTO, HandleType.VECTOR])
    clip, at = Clip("c", {"x": curve}), np.linspace(0, 50, 200)
    scaled, _ = key_moves.transform_keys(clip, all_keys(clip), frame_scale=2, value_scale=3, value_pivot={"x": 1.0})
    np.testing.assert_allclose(evaluate(scaled.curves["x"], 2 * at), 1 + 3 * (evaluate(curve, at) - 1), atol=1e-8)
    mirrored, _ = key_moves.mirror_keys(clip, all_keys(clip), frame=5, value=0)
    np.testing.assert_allclose(evaluate(mirrored.curves["x"], 10 - at), -evaluate(curve, at), atol=1e-8)


def test_duplicates_keep_their_types_and_are_the_new_selection():
    clip, copies = key_moves.duplicate_keys(clip_of(types=[E, J, K, K]), ids(0, 1), 30)
    assert points(clip) == [(0, 0), (10, 1), (20, 3), (30, 0), (40, 1)]
    assert clip.curves["x"].types.tolist() == [E, J, K, E, J]
    assert copies["x"].tolist() == clip.curves["x"].ids[-2:].tolist()


def test_snapping_to_seconds():
    clip, _ = key_moves.snap_keys(clip_of((1, 20, 50), (0, 1, 2)), ids(1, 2), 24)
    assert points(clip) == [(1, 0), (24, 1), (48, 2)]


def test_dragging_an_automatic_handle_aligns_both_and_keeps_the_others_length():
    before = clip_of().curves["x"]
    curve = handles.move_handle(clip_of(), "x", 1, 0, 7, 5).curves["x"]
    assert curve.handle_types[1].tolist() == [HandleType.ALIGNED] * 2
    np.testing.assert_allclose(curve.handles[1, 0], [7, 5])
    size = np.hypot(*(before.handles[1, 1] - [10, 1]))
    np.testing.assert_allclose(curve.handles[1, 1], np.array([10, 1]) + size * np.array([0.6, -0.8]))


def test_a_dragged_vector_handle_becomes_free_and_cannot_cross_its_key():
    curve = handles.move_handle(clip_of(handle_types=HandleType.VECTOR), "x", 1, 1, 4, 2).curves["x"]
    assert curve.handle_types[1].tolist() == [HandleType.VECTOR, HandleType.FREE]
    np.testing.assert_allclose(curve.handles[1, 1], [10, 2], atol=0.01)


def test_flattened_handles_stay_flat_until_they_are_made_automatic():
    flat = handles.flatten_handles(clip_of(), ids(1))
    assert flat.curves["x"].handles[1, :, 1].tolist() == [1, 1]
    again = handles.set_handle_type(flat, ids(1), HandleType.AUTO_CLAMPED)
    np.testing.assert_allclose(again.curves["x"].handles, clip_of().curves["x"].handles)


EDITS = [
    lambda clip, chosen, n: keys.set_keys(clip, {"x": n}, n),
    lambda clip, chosen, n: keys.insert_keys(clip, ["x"], n * 3)[0],
    lambda clip, chosen, n: key_moves.transform_keys(clip, chosen, frame_offset=n, value_offset=n, whole_frames=True)[
        0
    ],
    lambda clip, chosen, n: key_moves.transform_keys(clip, chosen, frame_scale=n / 5, frame_pivot=12)[0],
    lambda clip, chosen, n: key_moves.duplicate_keys(clip, chosen, n)[0],
    lambda clip, chosen, n: key_moves.set_exact(clip, chosen, value=n)[0],
    lambda clip, chosen, n: handles.move_handle(clip, "x", chosen["x"][0], int(n > 0), n, n),
    lambda clip, chosen, n: clipboard.paste_keys(clip, clipboard.copy_keys(clip, chosen), n)[0],
    lambda clip, chosen, n: clipboard.paste_flipped(Rig(), clip, clipboard.copy_keys(clip, chosen), n, True)[0],
    lambda clip, chosen, n: key_tools.reduce_keys(clip, chosen, abs(n) / 10),
    lambda clip, chosen, n: key_tools.smooth_gaussian(clip, chosen, abs(n)),
    lambda clip, chosen, n: key_tools.smooth_butterworth(clip, chosen, abs(n)),
    lambda clip, chosen, n: key_tools.bake_keys(clip, chosen, abs(n) + 1),
    lambda clip, chosen, n: key_tools.blend_to_neighbour(clip, chosen, n / 10),
]
EDITS_WITHOUT_NUMBERS = [
    lambda clip, chosen, n: keys.delete_keys(clip, {"x": chosen["x"][:1]}),
    lambda clip, chosen, n: keys.set_key_type(clip, chosen, E if n > 0 else J),
    lambda clip, chosen, n: keys.set_interpolation(clip, chosen, Interpolation(int(abs(n)) % 4)),
    lambda clip, chosen, n: keys.set_cycle(clip, ["x"], CycleMode(int(abs(n)) % 4)),
    lambda clip, chosen, n: handles.set_handle_type(clip, chosen, HandleType(int(abs(n)) % 5)),
    lambda clip, chosen, n: handles.flatten_handles(clip, chosen),
    lambda clip, chosen, n: key_tools.make_loop(clip, chosen),
]


@pytest.mark.parametrize("edit", EDITS + EDITS_WITHOUT_NUMBERS)
def test_a_locked_channel_is_refused(edit):
    with pytest.raises(GaitError, match="x is locked"):
        edit(replace(clip_of(), locked=frozenset("x")), ids(1, 2), 3.0)


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("number", [float("nan"), float("inf"), 1e300])
def test_what_is_no_usable_number_is_refused(edit, number):
    with pytest.raises(GaitError, match=r"not a number|too large"):
        edit(clip_of(), ids(1, 2), number)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(20))
def test_any_run_of_edits_leaves_a_sound_curve(seed):
    rng, edits = np.random.default_rng(seed), EDITS + EDITS_WITHOUT_NUMBERS
    dense = dense_curve(np.arange(150.0), rng.normal(size=150))
    clip = Clip("c", {"x": random_curve(rng, 8, CycleMode(seed % 2)) if seed % 3 else dense}, 0, 30)
    for _ in range(40):
        if "x" not in clip.curves:
            clip = clip_of()
        known = clip.curves["x"].ids
        chosen = {"x": rng.choice(known, rng.integers(1, len(known) + 1), replace=False)}
        clip = edits[rng.integers(len(edits))](clip, chosen, rng.uniform(-10, 10))
        for curve in clip.curves.values():
            check_curve(curve)


@pytest.mark.parametrize("duplicate", [False, True])
@pytest.mark.parametrize("offset", [0.5, -9, 700])
@pytest.mark.parametrize("rows", [[200], [0], [399], [3, 150, 151, 390], list(range(100, 300))])
def test_moving_keys_of_many_long_curves_at_once_leaves_every_other_key_and_places_every_handle(
    rows, offset, duplicate
):
    rng = np.random.default_rng(1)
    curves = {str(cycle): random_curve(rng, 400, cycle, kinds=[HandleType.AUTO]) for cycle in (0, 2, 3)}
    clip = Clip("c", curves | {"dense": dense_curve(np.arange(400.0), rng.normal(size=400))})
    chosen = dict.fromkeys(clip.curves, np.array(rows))
    moved, left = key_moves.transform_keys(clip, chosen, frame_offset=offset, value_offset=1.0, duplicate=duplicate)
    for name, old in clip.curves.items():
        new, staying = moved.curves[name], np.arange(400) if duplicate else np.delete(np.arange(400), rows)
        expected = dict(zip(old.frames[staying], old.values[staying], strict=True))
        expected |= dict(zip(old.frames[rows] + offset, old.values[rows] + 1, strict=True))
        assert list(zip(new.frames, new.values, strict=True)) == sorted(expected.items())
        assert new.frames[np.isin(new.ids, left[name])].tolist() == (old.frames[rows] + offset).tolist()
        check_curve(new)


@pytest.mark.parametrize(
    ("types", "values", "wanted"),
    [
        ("EJJ-E", [0, 1, 2, 1, 0], "J-EJJ"),  # a loop whose plant starts on the seam
        ("JJ-EJ", [0, 1, 2, -1, 0], "JJ-EJ"),  # and one whose plant crosses it
        ("EJ-EJ", [0, 0, 1, 2, 2], "EJ-EJ"),
        ("-EJ-J", [0, 1, 1, 2, 3], "--EJ-"),
    ],
)
def test_reversed_keys_hold_the_foot_over_the_same_poses(types, values, wanted):
    kinds = {"E": E, "J": J, "-": K}
    clip = Clip("", {"foot.location.y": make_curve(range(5), values, types=[kinds[each] for each in types])})
    (curve,) = key_moves.mirror_keys(clip, all_keys(clip), frame=2)[0].curves.values()
    assert curve.types.tolist() == [kinds[each] for each in wanted] and curve.values.tolist() == values[::-1]
