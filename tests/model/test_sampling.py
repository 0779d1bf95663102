from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.curves.build import make_curve
from gaitstudio.errors import GaitError
from gaitstudio.maths import quat
from gaitstudio.model.channels import split_channel
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import world_positions
from gaitstudio.model.sampling import motion_curves, sample_clip
from gaitstudio.model.skeleton import Skeleton

# The shoulder rests turned a quarter about Z, so its own X is the world's Y.
ARM = Skeleton(
    ("shoulder", "hand"),
    np.array([-1, 0]),
    np.array([[0, 0, 1.0], [2, 0, 0]]),
    np.array([quat.from_yaw(np.pi / 2), quat.IDENTITY]),
    np.ones((2, 3)),
)
WAVE = Clip(
    "Wave",
    {"shoulder.location.x": make_curve([0, 4], [0, 1]), "shoulder.rotation.z": make_curve([0, 4], [0, np.pi / 2])},
    0,
    4,
)


def test_channels_are_offsets_along_the_rest_poses_own_axes():
    hand = world_positions(ARM, sample_clip(ARM, WAVE))[:, 1]
    assert np.allclose(hand[[0, -1]], [[0, 2, 1], [-2, 1, 1]])


def test_a_muted_channel_rests():
    muted = replace(WAVE, muted=frozenset({"shoulder.rotation.z"}))
    assert np.allclose(world_positions(ARM, sample_clip(ARM, muted))[-1, 1], [0, 3, 1])


def test_curves_made_from_a_motion_give_it_back_and_leave_out_what_rests():
    motion = sample_clip(ARM, WAVE)
    curves = motion_curves(ARM, motion)
    assert {split_channel(name).target for name in curves} == {"shoulder"}
    assert np.allclose(world_positions(ARM, sample_clip(ARM, Clip("", curves, 0, 4))), world_positions(ARM, motion))


def test_dots_in_a_joints_name_are_part_of_the_name():
    assert split_channel("DEF-foot.L.location.x") == ("DEF-foot.L", "location", "x")
    assert split_channel("contact.l.x") == ("contact.l.x", "", "")


def test_an_unknown_joint_is_answered_with_the_nearest_names():
    with pytest.raises(GaitError, match="nearest names are hand"):
        ARM.index("Hnad")


def test_arrays_of_a_project_cannot_be_changed_in_place():
    with pytest.raises(ValueError, match="read-only"):
        WAVE.curves["shoulder.location.x"].values[0] = 1
