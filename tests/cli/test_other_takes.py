from dataclasses import replace

import pytest

import gaitstudio as gs
from gaitstudio.cli.main import main
from gaitstudio.formats.safe_write import write_files
from gaitstudio.jobs.export import render_all
from gaitstudio.jobs.samples import open_biped


@pytest.fixture(scope="module")
def takes(tmp_path_factory):
    """A folder with the same takes as FBX and GLB. One is a single pose."""
    folder, biped = tmp_path_factory.mktemp("takes"), open_biped()
    clips = [biped.clips["Walk"], biped.clips["Run"], replace(biped.clips["Idle"], name="Pose", end=0.0)]
    bare = biped.with_character(rig=replace(biped.rig, skin=None), source=None)
    write_files(render_all(bare, clips, [folder / "in.fbx", folder / "in.glb"]))
    return folder


@pytest.mark.parametrize("alone", [False, True])
@pytest.mark.parametrize("source", ["fbx", "glb"])
@pytest.mark.parametrize(("command", "first"), [("contacts", "Run"), ("clean", "Run_clean")])
def test_the_other_takes_stay_unless_alone(takes, tmp_path, command, first, source, alone):
    outputs = [tmp_path / "out.fbx", tmp_path / "out.glb"]
    call = [command, takes / f"in.{source}", "--clip", "Run", "-o", outputs[0], "-o", outputs[1], *["--alone"] * alone]
    assert main(list(map(str, call))) == 0
    for clips in (gs.load(file).clips for file in outputs):
        assert list(clips) == ([first] if alone else list(dict.fromkeys([first, "Walk", "Run", "Pose"])))
        assert "contact_l" in clips[first].curves
        assert alone or (clips["Walk"].duration == pytest.approx(32 / 30) and not clips["Walk"].plain_channels)


@pytest.mark.parametrize(
    ("option", "names"),
    [("--clip=Run", ["Run", "Walk", "Pose"]), ("--all-clips", ["Walk", "Run", "Pose"]), ("--alone", ["Walk"])],
)
def test_a_batch_keeps_them_too(takes, tmp_path, option, names):
    assert main(["contacts", str(takes / "in.fbx"), option, "--format", "fbx", "-o", str(tmp_path)]) == 0
    assert list(gs.load(tmp_path / "in.fbx").clips) == names
