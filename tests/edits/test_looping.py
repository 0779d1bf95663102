"""What a locomotion set makes of each kind of clip, and what comes with it."""

from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.curves.curve import dense_curve
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.edits.looping import looped
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.engines.contacts.analysis import on_own_frames
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.clip import Marker
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.pipeline.run import preview_walk

BIPED = open_biped()
BLINK = dense_curve(np.array([0.0, 9, 10, 11, 32]), np.array([0.0, 0, 1, 0, 0]))
BLINKING = replace(BIPED.clip("Walk").with_curves({"blink": BLINK}), markers=(Marker(10, "sound"),))


def contacts_of(rig, clip):
    return on_own_frames(rig, clip, ContactSettings())


@pytest.mark.parametrize(("name", "steps"), [("Walk", True), ("Run", True), ("Idle", False)])
def test_gaits_and_idles_loop(name, steps):
    found = looped(contacts_of(BIPED.rig, BIPED.clip(name)))
    assert found.clip.loops and (found.speed > 1) == steps


def test_nothing_loops_when_she_says_so():
    assert looped(contacts_of(BIPED.rig, BLINKING), loop=False).clip is BLINKING


def test_a_loop_keeps_other_curves_and_markers():
    clip = looped(contacts_of(BIPED.rig, BLINKING)).clip
    assert evaluate(clip.curves["blink"], np.arange(9.0, 12)).tolist() == [0, 1, 0]
    assert clip.markers == (Marker(10, "sound"),)


def test_a_walk_blinks_once_in_each_stride():
    project, walk = add_unpack_walk(BIPED.with_clip(BLINKING), "Walk")
    clip = preview_walk(project, walk).clip
    blink = evaluate(clip.curves["blink"], clip.frames)
    peaks = np.flatnonzero((blink[1:-1] > 0.4) & (blink[1:-1] >= blink[2:]) & (blink[1:-1] > blink[:-2]))
    assert len(peaks) >= 3 and np.median(np.diff(peaks)) == pytest.approx(32, abs=1)


@pytest.mark.parametrize("name", ["Throw", "Unarmed_Melee_Attack_Kick"])
def test_an_action_whose_feet_slide_to_and_fro_is_no_gait(shared_data, name):
    project = open_file(shared_data / "gltf" / "kaykit_knight.glb").project
    found = looped(contacts_of(project.rig, project.clip(name)))
    assert found.clip is project.clip(name) and found.speed == 0
