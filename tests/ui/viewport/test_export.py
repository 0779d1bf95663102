from fractions import Fraction

import numpy as np
import pytest
from PIL import Image, ImageSequence
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from gaitstudio.errors import Cancelled, GaitError
from gaitstudio.formats import video
from gaitstudio.jobs.playblast import PlayblastSettings
from gaitstudio.ui.viewport.export_dialog import STILL, PlayblastDialog, export_playblast
from gaitstudio.ui.viewport.playblast import Recording
from gaitstudio.ui.widgets import dialogs
from tests.support.real_input import click
from tests.support.strips import render_frames, strip_of
from tests.support.viewing import differs, joint_place, pixel_of, pixels_of


def export(view, monkeypatch, path, width, still=False):
    def fill_in():
        dialog = QApplication.activeModalWidget()
        dialog.format.setCurrentText(STILL if still else video.FORMATS[path.suffix])
        dialog.pixels.setValue(width)
        dialog.first.setValue(10)
        dialog.last.setValue(15)
        click(next(button for button in dialog.buttons.buttons() if button.text() == "Export…"))

    monkeypatch.setattr(dialogs, "ask_save_path", lambda *_: path)
    QTimer.singleShot(0, fill_in)
    export_playblast(view)


def test_a_png_shows_the_character_where_the_viewport_does(view, monkeypatch, tmp_path):
    export(view, monkeypatch, tmp_path / "walk.png", view.width(), still=True)
    with Image.open(tmp_path / "walk.png") as image:
        at = pixel_of(view, joint_place(view, view.controller.project.rig.body))
        assert image.size == (view.width(), view.height())
        assert sum(image.getpixel((at.x(), at.y()))) > sum(image.getpixel((5, 5))) + 80


@pytest.mark.parametrize("suffix", [".gif", ".webp"])
def test_an_animation_has_every_frame_at_the_clips_rate(view, monkeypatch, tmp_path, suffix):
    export(view, monkeypatch, tmp_path / f"walk{suffix}", 240)
    with Image.open(tmp_path / f"walk{suffix}") as image:
        frames = [
            (np.asarray(each.convert("RGB"), int), each.info["duration"]) for each in ImageSequence.Iterator(image)
        ]
    assert len(frames) == 6 and frames[0][0].shape == (146, 240, 3)
    assert sum(duration for _, duration in frames) == pytest.approx(6000 / view.controller.fps, abs=5)
    assert differs(frames[0][0], frames[-1][0]).sum() > 30


def test_an_mp4_plays(view, monkeypatch, tmp_path):
    av = pytest.importorskip("av")
    export(view, monkeypatch, tmp_path / "walk.mp4", 241)
    with av.open(tmp_path / "walk.mp4") as container:
        assert container.streams.video[0].average_rate == Fraction(view.controller.preview.motion.fps)
        assert [frame.width for frame in container.decode(video=0)] == [240] * 6


def test_without_av_the_dialog_says_how_to_get_mp4(view, monkeypatch):
    monkeypatch.setattr(video, "has_mp4", lambda: False)
    dialog = PlayblastDialog(view)
    dialog.format.setCurrentIndex(dialog.format.findData(".mp4"))
    assert not next(button for button in dialog.buttons.buttons() if button.text() == "Export…").isEnabled()


@pytest.mark.parametrize("suffix", [".gif", ".webp", ".mp4", ".0000.png"])
def test_cancel_stops_at_once_and_keeps_the_old_file(view, tmp_path, suffix):
    path, shares = tmp_path / f"walk{suffix}", []
    path.write_bytes(b"old")
    if suffix == ".mp4":
        pytest.importorskip("av")
    named, settings = path.with_name(path.name.replace(".0000", "")), PlayblastSettings(width=100, frames=(0, 99))

    def cancel():
        if len(shares) == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        Recording(PlayblastDialog(view).footage, named, settings).write(
            cancel, lambda share, _text: shares.append(share)
        )
    assert shares == [0, 0.01] and path.read_bytes() == b"old"
    assert [each for each in tmp_path.iterdir() if each.is_file()] == [path]


@pytest.mark.parametrize(("name", "words"), [("walk.avi", "End the name with"), ("walk.gif", "too much for a GIF")])
def test_what_cannot_be_written_is_refused_before_any_drawing(view, tmp_path, name, words):
    with pytest.raises(GaitError, match=words):
        Recording(PlayblastDialog(view).footage, tmp_path / name, PlayblastSettings(width=4000))


def test_frames_are_rendered_to_a_strip_without_a_window(view):
    images = render_frames(view.controller.preview, [20, 28, 36], "side", size=(120, 160))
    strip = pixels_of(strip_of(images, columns=2))
    assert strip.shape == (320, 240, 3)
    assert (strip[160:, :120] == pixels_of(images[2])).all()
    assert differs(strip[80:160, :120], strip[80:160, 120:]).sum() > 100
