"""Godot, on the files that we write for it."""

import json
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.jobs.samples import open_biped
from tests.interop.test_consumers import BONES, HERE, places
from tests.support.rebuilt import rebuilt

pytestmark = pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")


@pytest.fixture
def play(debian, tmp_path):
    """Exports a clip into a game, and moves the character there by its root motion."""
    (game := tmp_path / "game").mkdir()
    (game / "project.godot").write_text("config_version=5\n")

    def played(project, clip, root):
        gs.export(project, clip, game / "hero.glb", godot=True, root_motion="root")
        request = {
            "clip": clip.name,
            "root": root,
            "bones": BONES,
            "fps": float(clip.fps),
            "frames": clip.frame_count - 1,
        }
        (game / "request.json").write_text(json.dumps(request))
        debian("godot", "--headless", "--path", game, "--import")
        printed = debian("godot", "--headless", "--path", game, "--quit-after", "100", "-s", HERE / "in_godot/walk.gd")
        assert "ANSWER " in printed, printed
        return json.loads(printed.partition("ANSWER ")[2].splitlines()[0])

    return played


def turned_and_scaled(folder):
    """A character whose root rests turned, in a file that is in centimetres."""
    source = rebuilt(seed=5, size=100.0)
    names = open_biped().rig.skeleton.names
    curves = {
        f"{names[int(name[4:].split('.')[0])]}.{name.split('.', 1)[1]}": curve
        for name, curve in source.clip("Take").curves.items()
    }
    named = source.with_character(rig=replace(source.rig, skeleton=replace(source.rig.skeleton, names=names)))
    gs.export(named, replace(source.clip("Take"), curves=curves), folder / "big.glb")
    return gs.load(folder / "big.glb", unit="cm"), "Take", "root_motion"


def plain(_):
    """Its own root can carry the travel."""
    return open_biped().with_character(source=None), "Walk", "root"


@pytest.mark.parametrize("make", [plain, turned_and_scaled])
def test_a_character_that_starts_turned_keeps_to_its_path_with_the_feet_in_place(play, tmp_path, make):
    project, cycle, root = make(tmp_path)
    project, clip = gs.unpack(project, cycle, [(0, 0), (1.5, -1.5), (1.5, -4)], root_motion="root")
    answer = play(project, clip, root)
    assert {"contact_l", "contact_r"} <= set(answer["tracks"])
    assert np.array(answer["places"]) == pytest.approx(places(project, clip)[:-1], abs=1e-3)


def test_loops_and_the_rate_are_renewed_after_godot_has_rewritten_the_settings(play):
    project = open_biped()
    loop = replace(project.clip("Walk"), name="Stroll", loops=True)
    assert play(project, loop, "root_motion")["loops"] == ["Stroll"]
    once = replace(loop, loops=False, fps=Fraction(48))
    answer = play(project, once, "root_motion")
    heights = np.array(answer["places"])[..., 2]
    assert answer["loops"] == [] and heights == pytest.approx(places(project, once)[:-1, :, 2], abs=1e-4)
