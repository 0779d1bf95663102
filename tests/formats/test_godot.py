import re
from dataclasses import replace
from fractions import Fraction

import pytest

import gaitstudio as gs
from gaitstudio.formats.gltf.godot import keep_names_apart
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.export import render
from gaitstudio.jobs.samples import open_biped


def export(folder, *clips, **options):
    """Returns the import settings."""
    files = render(open_biped(), clips, folder / "hero.glb", ExportSettings(godot=True, alone=True, **options))
    for path, content in files.items():
        path.write_bytes(content)
    return (folder / "hero.glb.import").read_text()


def looping(text):
    return re.findall(r'"([^"]+)": \{[^{}]*"settings/loop_mode": 1', text)


def rate(text):
    return float(re.search(r"animation/fps=(\S+)", text)[1])


@pytest.fixture
def walk():
    return replace(open_biped().clip("Walk"), loops=True)


def test_whole_loops_are_marked_and_nothing_else(tmp_path, walk):
    assert looping(export(tmp_path, walk, replace(walk, name="Fall", loops=False))) == ["Walk"]
    assert [clip.loops for clip in gs.load(tmp_path / "hero.glb").clips.values()] == [True, False]
    assert looping(export(tmp_path, walk, frame_range=(0, 10))) == []


def test_the_rate_hits_the_frames_of_every_clip(tmp_path, walk):
    assert rate(export(tmp_path, walk, replace(walk, name="Film", fps=Fraction(24)))) == 120
    assert rate(export(tmp_path, walk, rate=Fraction(60))) == 60


def test_what_the_user_changed_stays_while_the_rest_is_renewed(tmp_path, walk):
    text = export(tmp_path, walk).replace('loop_mode": 1', 'loop_mode": 2,\n"mine": Vector3(1, 2, 3)')
    (tmp_path / "hero.glb.import").write_text(text.replace("fps=30", "fps=15") + "nodes/root_scale=2.0\n")
    text = export(tmp_path, walk, replace(walk, name="Stroll"), rate=Fraction(60))
    assert (rate(text), looping(text)) == (15, ["Stroll"])
    assert all(line in text for line in ('loop_mode": 2', '"mine": Vector3(1, 2, 3)', "nodes/root_scale=2.0"))


def test_names_that_godot_would_shorten_to_the_same_stay_apart():
    animations = [{"name": name} for name in ("Walk_cycle", "Walk", "WalkCycle", "Run_loop2", "Run2", "Idle-loop")]
    keep_names_apart(animations)
    names = ["Walk_2_cycle", "Walk", "WalkCycle", "Run2_2_loop", "Run2", "Idle-loop"]
    assert [animation["name"] for animation in animations] == names
