"""The takes' index outlasts the program, and is never another clip's."""

import os
from dataclasses import replace

import numpy as np
import pytest

from gaitstudio import disk_cache
from gaitstudio.formats.project_file import load_project, save_project
from gaitstudio.model.equality import same
from gaitstudio.pipeline import takes as stage
from tests.support.takes import errand, take


def index(clip, rig=None):
    """Of a copy, which has nothing in memory."""
    return stage.indexed(rig or errand().rig, replace(clip))


def test_a_project_that_is_opened_again_is_not_indexed_again(tmp_path, monkeypatch):
    first = index(take("Left"))
    save_project(errand(), tmp_path / "errand.gait")
    opened = load_project(tmp_path / "errand.gait")
    monkeypatch.setattr(stage, "analyse", None)
    assert same(index(opened.clip("Left"), opened.rig), first)


def test_an_edited_take_or_rig_is_indexed_anew():
    clip, rig = take("Left"), errand().rig
    first = index(clip)
    name = f"{rig.skeleton.names[rig.body]}.location.x"
    moved = clip.with_curves({name: replace(clip.curves[name], values=clip.curves[name].values + 1)})
    assert np.linalg.norm(index(moved).survey.body - first.survey.body, axis=1) == pytest.approx(1, abs=0.01)
    assert (index(clip, replace(rig, legs=rig.legs[::-1])).planted == first.planted[:, ::-1]).all()


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:-9] + b"damaged!!"])
def test_a_damaged_index_is_made_again(home, damage):
    first = index(take("Left"))
    whole = {path: path.read_bytes() for path in (home / "cache").iterdir()}
    for path, content in whole.items():
        path.write_bytes(damage(content))
    assert same(index(take("Left")), first)
    assert any(path.read_bytes() == content for path, content in whole.items())


def test_a_cache_that_cannot_be_written_stops_nothing(home):
    (home / "cache").write_text("in the way")
    assert disk_cache.kept(b"key", lambda: [np.arange(3)])[0].tolist() == [0, 1, 2]


def test_what_was_used_longest_ago_makes_room(home, monkeypatch):
    monkeypatch.setattr(disk_cache, "MAX_BYTES", 250)
    (home / "cache").mkdir()
    for used, name in enumerate(("notes.txt", "old.arrays", "later.arrays", "last.arrays")):
        (home / "cache" / name).write_bytes(bytes(100))
        os.utime(home / "cache" / name, (used, used))
    disk_cache.kept(b"key", list)
    left = {path.stem for path in (home / "cache").iterdir()}
    assert "old" not in left and {"notes", "later", "last"} <= left
