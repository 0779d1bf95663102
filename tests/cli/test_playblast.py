import os
import shutil
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

import gaitstudio
from gaitstudio.cli.main import main
from gaitstudio.edits.terrains import BuiltIn
from gaitstudio.formats import video
from gaitstudio.jobs.shots import WalkRequest, start_stepping
from gaitstudio.model.project import Project
from gaitstudio.rig.creatures.builder import build_creature
from gaitstudio.rig.creatures.design import Design
from gaitstudio.ui.viewport.playblast import Recording
from tests.support.company import crossing


def two_shots():
    """One camera sees the actors, and then one with a square gate sees only sky."""
    project = gaitstudio.camera(crossing(), "Wide", position=(0, -4, 1.2), aims_at="Ann", lens=70)
    project = gaitstudio.camera(project, "Sky", position=(0, 0, 50), look_at=(0, 1, 60), aspect=1.0)
    return gaitstudio.cut(project, "Sky", 11)


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image, int)


def test_a_sequence_obeys_the_cuts_and_has_a_counter_only_if_asked(qapp, tmp_path):
    files = gaitstudio.playblast(two_shots(), tmp_path / "shot.png", width=320, frames=(10, 11))
    assert [file.name for file in files] == ["shot.0010.png", "shot.0011.png"]
    wide, sky = map(pixels, files)
    assert wide.shape == (180, 320, 3) and np.ptp(wide[60:120, 150:170]) > 80
    assert not sky[:, :70].any() and not sky[:, 250:].any() and sky[:, 70:250].all()
    [counted] = gaitstudio.playblast(two_shots(), tmp_path / "n_##.png", width=320, frames=(10, 10), counter=True)
    rows, columns = np.nonzero((pixels(counted) != wide).any(axis=-1))
    assert counted.name == "n_10.png" and rows.min() > 150 and columns.min() > 260


def test_an_mp4_is_tagged_and_coded_as_bt_709(tmp_path):
    av = pytest.importorskip("av")
    red = iter([Image.new("RGB", (64, 64), (255, 0, 0))] * 3)
    (tmp_path / "red.mp4").write_bytes(video.encode(".mp4", red, 3, Fraction(24000, 1001)))
    with av.open(tmp_path / "red.mp4") as container:
        stream, frame = container.streams.video[0], next(container.decode(video=0))
        codec = stream.codec_context
        assert (codec.colorspace, codec.color_primaries, codec.color_trc, codec.color_range) == (1, 1, 1, 1)
        assert stream.average_rate == Fraction(24000, 1001)
        # By BT.601, red would be 81, 90, 240.
        assert [bytes(plane)[0] for plane in frame.planes] == pytest.approx([63, 102, 240], abs=1)


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("Xvfb"), reason="it needs Xvfb")
def test_the_command_needs_no_display_and_makes_what_the_api_does(qapp, tmp_path):
    gaitstudio.save(two_shots(), tmp_path / "shot.gait")
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    words = ["playblast", tmp_path / "shot.gait", "-o", tmp_path / "cli.png", "--frames", "5:5"]
    done = subprocess.run([sys.executable, "-m", "gaitstudio", *words], env=bare, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr
    gaitstudio.playblast(two_shots(), tmp_path / "api.png", frames=(5, 5))
    assert pixels(tmp_path / "cli.png").shape == (720, 1280, 3)
    assert np.abs(pixels(tmp_path / "cli.png") - pixels(tmp_path / "api.png")).mean() < 0.5


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--camera", "Close"], "no camera named Close"),
        (["--frames", "0:9000"], "not a part of the scene"),
        (["--width", "5"], "64 to 4,096"),
    ],
)
def test_a_wrong_call_is_refused_and_the_old_file_stays(tmp_path, capsys, words, message):
    gaitstudio.save(two_shots(), tmp_path / "shot.gait")
    (tmp_path / "shot.webp").write_bytes(b"old")
    assert main(["playblast", str(tmp_path / "shot.gait"), "-o", str(tmp_path / "shot.webp"), *words]) == 1
    assert message in capsys.readouterr().err and (tmp_path / "shot.webp").read_bytes() == b"old"


@pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")
def test_without_a_camera_he_stays_in_the_picture_when_he_rears_on_the_stairs(monkeypatch, qapp, tmp_path):
    project = start_stepping(Project.of(build_creature(Design(legs=4))), WalkRequest(terrain=BuiltIn.STAIRS))[0]
    seen = []

    def write(recording, *_):
        for frame in recording.playblast.frames:
            moment = recording._footage.picture(recording.playblast, frame).moment
            seen.append(moment.camera.project(moment.hull) / [moment.camera.width, moment.camera.height])
        return []

    monkeypatch.setattr(Recording, "write", write)
    gaitstudio.playblast(project, tmp_path / "shot.png")
    assert np.vstack(seen).min() > 0.08 and np.vstack(seen).max() < 0.92
