from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import CycleMode, KeyType
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.edits.clipboard import copy_keys, paste_flipped, paste_keys
from gaitstudio.edits.key_selection import all_keys
from gaitstudio.errors import GaitError
from gaitstudio.maths import quat, transform
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import rest_matrices, world_matrices
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import sample_clip, sample_rotation
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.rig.flipping import flipped_name

E, J, K = KeyType.EXTREME, KeyType.JITTER, KeyType.KEYFRAME


def test_pasted_keys_start_on_the_frame_and_replace_what_they_land_on():
    clip = Clip("c", {"a": make_curve([0, 4, 10], [1, 2, 3], types=[E, J, K]), "b": make_curve([2], [7])})
    pasted, new = paste_keys(clip, copy_keys(clip, {"a": np.array([0, 1]), "b": np.array([0])}), 10)
    assert pasted.curves["a"].frames.tolist() == [0, 4, 10, 14]
    assert pasted.curves["a"].types.tolist() == [E, J, E, J]
    assert pasted.curves["b"].frames.tolist() == [2, 12]
    assert new["a"].tolist() == pasted.curves["a"].ids[2:].tolist()


def test_the_keys_of_one_channel_go_into_the_chosen_channels_of_another_clip():
    clip = Clip("c", {"a": make_curve([3, 4], [1, 2])})
    pasted, _ = paste_keys(Clip("other"), copy_keys(clip, all_keys(clip)), 0, ["b", "c"])
    assert {name: curve.frames.tolist() for name, curve in pasted.curves.items()} == {"b": [0, 1], "c": [0, 1]}


def test_copying_nothing_says_so():
    with pytest.raises(GaitError, match="Select some keys"):
        copy_keys(Clip("c"), {})


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("foot_l", "foot_r"),
        ("foot_ik.L", "foot_ik.R"),
        ("mixamorig:LeftUpLeg", "mixamorig:RightUpLeg"),
        ("Bip01 L Calf", "Bip01 R Calf"),
        ("lShin", "rShin"),
        ("LHipJoint", "RHipJoint"),
        ("FootL", "FootR"),
        ("left_leg_01", "right_leg_01"),
        ("lowerarm_l", "lowerarm_r"),
        ("Root", "Root"),
        ("ROOT", "ROOT"),
        ("body_control", "body_control"),
    ],
)
def test_names_change_sides(left, right):
    assert (flipped_name(left), flipped_name(right)) == (right, left)


def test_a_whole_cycle_goes_to_the_other_foot_half_a_cycle_later():
    left = make_curve([0, 5, 14, 19, 24], [0.1, 0.1, 0.1, 0.3, 0.1], types=[E, J, J, K, E], cycle=CycleMode.REPEAT)
    curves = {"foot_l.location.x": left, "foot_l.location.y": left, "foot_r.location.x": make_curve([1, 9], [5, 6])}
    clip = Clip("c", curves, 0, 24)
    pasted, _ = paste_flipped(Rig(), clip, copy_keys(clip, all_keys(clip, list(curves)[:2])), half_cycle=True)
    across, along, at = pasted.curves["foot_r.location.x"], pasted.curves["foot_r.location.y"], np.arange(0, 48, 0.3)
    assert across.frames.tolist() == [0, 2, 7, 12, 17, 24]
    assert across.types.tolist() == [J, J, K, E, J, J]
    np.testing.assert_allclose(evaluate(across, at), -evaluate(left, at + 12), atol=1e-9)
    np.testing.assert_allclose(evaluate(along, at), evaluate(left, at + 12), atol=1e-9)


def test_the_first_half_of_a_sway_gives_the_second_half_and_closes_the_cycle():
    clip = Clip("c", {"hips.location.x": make_curve([0, 6, 12], [1, 3, -1])}, 0, 24)
    sway = paste_flipped(Rig(), clip, copy_keys(clip, all_keys(clip)), half_cycle=True)[0].curves["hips.location.x"]
    assert sway.frames.tolist() == [0, 6, 12, 18, 24]
    assert sway.values.tolist() == [1, 3, -1, -3, 1]


@pytest.mark.parametrize("forward", [0.0, -np.pi / 2, 0.6])
def test_a_control_is_mirrored_in_the_plane_that_the_rig_faces_along(forward):
    rng, at = np.random.default_rng(0), np.array([0.0, 5.0])
    names = part_channels("foot_l", "location") + part_channels("foot_l", "rotation")
    clip = Clip("c", {name: make_curve(at, rng.normal(size=2)) for name in names})
    pasted, _ = paste_flipped(Rig(forward=forward), clip, copy_keys(clip, all_keys(clip)))
    side = np.array([-np.sin(forward), np.cos(forward), 0])
    mirror = np.eye(3) - 2 * np.outer(side, side)
    left, right = (quat.to_matrix(sample_rotation(pasted, foot, at)) for foot in ("foot_l", "foot_r"))
    np.testing.assert_allclose(right, mirror @ left @ mirror, atol=1e-9)
    left, right = (
        [pasted.curves[name].values for name in part_channels(foot, "location")] for foot in ("foot_l", "foot_r")
    )
    np.testing.assert_allclose(right, mirror @ left, atol=1e-9)


@pytest.mark.parametrize("names", [("arm_l", "arm_r"), ("bone1", "bone2")])
@pytest.mark.parametrize("part", ["rotation", "quaternion"])
@pytest.mark.parametrize("right_axes", [(0, 0, 0), (np.pi, 0, 0), (0, 0, np.pi / 2), (0.4, -1.0, 2.0)])
def test_a_joint_is_mirrored_in_the_world_whatever_its_axes_and_name(names, part, right_axes):
    rng, at, mirror = np.random.default_rng(1), np.array([0.0, 5.0]), np.diag([-1.0, 1, 1, 1])
    places = np.array([[0, 0, 1.0], [0.3, 0, 0], [-0.3, 0, 0]])
    axes = quat.from_euler(np.array([(0, 0, 0), (0, 0, 0), right_axes], float))
    skeleton = Skeleton(("chest", *names), np.array([-1, 0, 0]), places, axes, np.ones((3, 3)))
    channels = part_channels(names[0], "location") + part_channels(names[0], part)
    clip = Clip("c", {name: make_curve(at, rng.normal(size=2)) for name in channels})
    clip = replace(clip, rotation_orders={names[0]: "ZXY"})
    pasted, _ = paste_flipped(Rig(skeleton), clip, copy_keys(clip, all_keys(clip)))
    moves = world_matrices(skeleton, sample_clip(skeleton, pasted, at)) @ np.linalg.inv(rest_matrices(skeleton))
    point = np.array([0.5, 0.2, 0.9])
    expected = transform.apply(mirror @ moves[:, 1] @ mirror, point)
    np.testing.assert_allclose(transform.apply(moves[:, 2], point), expected, atol=1e-9)
