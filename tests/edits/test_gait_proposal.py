from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.curves.curve import dense_curves
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.edits.gait_proposal import plainest_walk
from gaitstudio.edits.items import choose_clip
from gaitstudio.errors import GaitError
from gaitstudio.jobs.adding_clips import open_with_clips
from gaitstudio.jobs.opening import AS_STATED, open_file
from gaitstudio.jobs.samples import open_biped
from gaitstudio.jobs.shots import WalkRequest, start_unpack
from gaitstudio.maths import quat


def with_clips(**clips):
    return open_biped().with_clips({name: replace(clip, name=name) for name, clip in clips.items()})


def resampled(clip, frames):
    """Frame n shows what the clip does on frames[n]."""
    values = np.array([evaluate(curve, frames) for curve in clip.curves.values()]).T
    curves = dense_curves(np.arange(len(frames), dtype=float), values)
    return replace(clip, curves=dict(zip(clip.curves, curves, strict=True)), start=0.0, end=len(frames) - 1.0)


def test_the_walk_is_found_by_its_motion_whatever_the_names_say():
    walk, run, idle = map(open_biped().clip, ("Walk", "Run", "Idle"))
    backwards = resampled(walk, walk.frames[::-1])
    assert plainest_walk(with_clips(Walk=idle, Walking=backwards, first=run, second=walk)) == "second"
    assert plainest_walk(with_clips(Death=idle, Dance=run)) == "Dance"


def test_of_two_walks_the_plainer_name_wins():
    walk = open_biped().clip("Walk")
    assert plainest_walk(with_clips(Zombie_Walk=walk, Walk_Loop=walk)) == "Walk_Loop"


@pytest.mark.parametrize(
    ("file", "walk", "idle"),
    [("kaykit_knight", "Walking_A", "Idle"), ("godot_platformer_enemy", "walk", "idle"), ("m2m_horse", "Walk", "Idle")],
)
def test_real_characters_get_their_walk_and_their_idle(shared_data, file, walk, idle):
    project, name = start_unpack(open_file(shared_data / f"gltf/{file}.glb").project, WalkRequest())
    assert (project.clip(project.walk(name).clip).origin, project.walk(name).gaits.idle) == (walk, idle)


def test_a_captured_stand_that_ends_by_walking_off_is_an_idle(shared_data):
    walk, *others = (shared_data / f"captures/Male1_{name}.bvh" for name in ("B3_Walk", "A5_PickUpBox", "A1_Stand"))
    project, name = start_unpack(open_with_clips(walk, others, AS_STATED).project, WalkRequest())
    assert project.walk(name).gaits.idle == "Male1_A1_Stand"


def test_a_lively_stand_is_the_idle_only_if_it_is_called_that():
    idle, walk = map(open_biped().clip, ("Idle", "Walk"))
    frames, curves = idle.frames, dict(idle.curves)
    for arm in ("upperarm_l", "upperarm_r"):
        swing = quat.from_euler(np.outer(np.sin(2 * np.pi * frames / frames[-1]), [1.0, 0, 0]))
        channels = [f"{arm}.quaternion.{axis}" for axis in "wxyz"]
        rest = np.array([evaluate(curves[channel], frames) for channel in channels]).T
        curves |= zip(channels, dense_curves(frames, quat.multiply(rest, swing)), strict=True)
    for name, taken in (("Idle", "Idle"), ("Cheer", None)):
        project, made = start_unpack(with_clips(Walk=walk, **{name: replace(idle, curves=curves)}), WalkRequest())
        assert project.walk(made).gaits.idle == taken


def test_a_clip_may_be_named_without_its_armature_unless_two_would_answer():
    walk = open_biped().clip("Walk")
    project = with_clips(**dict.fromkeys(["Rig|Walk", "Rig|Run", "Other|Run"], walk))
    assert choose_clip(project, "walk").name == "Rig|Walk"
    with pytest.raises(GaitError, match="has no clip Run"):
        choose_clip(project, "Run")
