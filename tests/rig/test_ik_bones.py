"""Unreal's IK bones stay on the feet and hands, whatever moves those."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.jobs.samples import open_biped
from gaitstudio.maths import transform
from gaitstudio.model.clip import Clip
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.model.motion import rest_matrices, world_matrices
from gaitstudio.model.sampling import motion_curves
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.pipeline.contacts import remove_sliding
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.rig.pose import solve_clip

PATH = [(0, 0), (0, -3), (2, -5)]
BONES = [  # name, parent, and the joint that it rests on
    ("ik_foot_root", "root", "root"),
    ("ik_foot_l", "ik_foot_root", "foot_l"),
    ("ik_foot_r", "ik_foot_root", "foot_r"),
    ("ik_hand_root", "root", "root"),
    ("ik_hand_gun", "ik_hand_root", "hand_r"),
    ("ik_hand_l", "ik_hand_gun", "hand_l"),
    ("ik_hand_r", "ik_hand_gun", "hand_r"),
]


@cache
def mannequin():
    project = open_biped()
    old = project.rig.skeleton
    names, world = (*old.names, *(name for name, _, _ in BONES)), dict(zip(old.names, rest_matrices(old), strict=True))
    world |= {name: world[leader] for name, _, leader in BONES}
    added = transform.decompose(np.array([np.linalg.inv(world[parent]) @ world[name] for name, parent, _ in BONES]))
    rest = map(np.vstack, zip((old.rest_location, old.rest_rotation, old.rest_scale), added, strict=True))
    skeleton = Skeleton(names, np.append(old.parents, [names.index(parent) for _, parent, _ in BONES]), *rest)
    return project.with_character(rig=replace(project.rig, skeleton=skeleton))


def assert_on_their_leaders(motion):
    skeleton = mannequin().rig.skeleton
    world = world_matrices(skeleton, motion)
    for name, _, leader in BONES:
        assert np.abs(world[:, skeleton.index(name)] - world[:, skeleton.index(leader)]).max() < 1e-4, name


@pytest.mark.parametrize(
    "make",
    [
        lambda project: gs.unpack(project, "Walk", PATH, root_motion="root"),
        lambda project: gs.unpack(project, "Walk", PATH, idle="Idle", cycles=["Run"]),
        lambda project: gs.unpack(project, "Walk", PATH, overlays=[("Run", "clavicle_l", 10, 60)]),
        lambda project: gs.step(project, PATH, natural=False),
        lambda project: gs.step(project, PATH, natural=True, root_motion="root"),
    ],
    ids=["unpack", "gait set", "overlay", "step", "natural"],
)
def test_in_a_preview_and_in_its_bake(make):
    project, clip = make(mannequin())
    assert_on_their_leaders(preview_walk(project, clip.origin).motion)
    assert_on_their_leaders(solve_clip(project.rig, clip))


@pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")
def test_after_slide_is_removed():
    project, clip = gs.unpack(mannequin(), "Walk", PATH, prevent_slip=False, idle=None)
    rig = project.rig
    plain = Clip("Plain", motion_curves(rig.skeleton, solve_clip(rig, clip)), clip.start, clip.end)
    cleaned = remove_sliding(rig, plain, ContactSettings())
    assert cleaned.largest_move > 0.005
    assert_on_their_leaders(solve_clip(rig, cleaned.clip))
