import csv
import multiprocessing
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from gaitstudio.errors import Cancelled, GaitError
from gaitstudio.jobs.batch import files_in, run_batch
from gaitstudio.jobs.batch_file import BatchOptions
from gaitstudio.jobs.batch_table import results_csv
from gaitstudio.jobs.contact_presets import load_preset, preset_bytes
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.samples import biped_file
from gaitstudio.model.contact_settings import ContactSettings, Edges, Extra, FootSetting
from tests.support.gaits import standing, stride, write_markers

FEET = (FootSetting("LeftFoot", "contact_l"), FootSetting("RightFoot", "contact_r"))
MARKERS = BatchOptions(ContactSettings(feet=FEET), unit=1.0, up="z")


class FatalPath(type(Path())):
    """Ends the worker that receives it, as running out of memory would."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_bad_file_fails_alone_and_the_doubtful_come_first(tmp_path):
    for folder, name, cycles in (("a", "walk", 2), ("b", "WALK", 3)):
        (tmp_path / folder).mkdir()
        write_markers(tmp_path / folder / f"{name}.bvh", stride(period=1, cycles=cycles))
    write_markers(tmp_path / "b" / "flamingo.bvh", standing(np.full(30, 0.4)))
    (tmp_path / "b" / "=broken.bvh").write_text("HIERARCHY")
    outcomes = run_batch(files_in([tmp_path]), tmp_path / "out", MARKERS, workers=2)
    assert [outcome.file.name for outcome in outcomes] == ["=broken.bvh", "flamingo.bvh", "walk.bvh", "WALK.bvh"]
    assert "=broken.bvh" in outcomes[0].error
    assert "never rises" in outcomes[1].warnings[0]
    rows = {file.name: len(file.read_text().splitlines()) for file in (tmp_path / "out").glob("[!.]*")}
    assert rows == {"flamingo.csv": 31, "walk.csv": 62, "WALK_2.csv": 92}
    assert next(csv.reader(results_csv(outcomes).decode().splitlines()[1:]))[:2] == ["failed", "'=broken.bvh"]


def test_a_worker_that_dies_costs_only_its_own_file(tmp_path):
    files = [FatalPath(tmp_path / "huge.bvh"), write_markers(tmp_path / "walk.bvh", stride())]
    failed, fine = run_batch(files, tmp_path / "out", MARKERS, workers=2)
    assert failed.error.startswith("huge.bvh")
    assert [path.name for path in fine.written] == ["walk.csv"]


def test_clips_are_written_with_their_curves_and_never_over_an_input(tmp_path):
    source = Path(shutil.copy(biped_file(), tmp_path))
    run_batch([source], tmp_path, BatchOptions(suffix=".glb"))
    assert source.read_bytes() == biped_file().read_bytes()
    clips = open_file(tmp_path / "biped_2.glb").project.clips
    shares = {name: clip.curves["contact_l"].values.mean() for name, clip in clips.items()}
    assert shares["Run"] < 0.5 < shares["Walk"] < shares["Idle"] == 1


@pytest.mark.parametrize("workers", [1, 2])
def test_cancel_stops_the_writing(tmp_path, workers):
    files = [write_markers(tmp_path / f"{number}.bvh", stride(cycles=1)) for number in range(4)]

    def cancel():
        if (tmp_path / "out" / "0.csv").exists():
            raise Cancelled

    with pytest.raises(Cancelled):
        run_batch(files, tmp_path / "out", MARKERS, workers, cancel)
    for worker in multiprocessing.active_children():
        worker.join()
    assert [file.name for file in (tmp_path / "out").glob("[!.]*")] == ["0.csv"]


def test_a_preset_comes_back_as_it_was_saved(tmp_path):
    settings = ContactSettings(feet=FEET, rate=None, edges=Edges.CUBIC, extras=frozenset({Extra.PHASE, Extra.EVENTS}))
    (tmp_path / "rig.json").write_bytes(preset_bytes(settings))
    assert load_preset("rig", tmp_path) == settings


@pytest.mark.parametrize("content", [b"", b"[]", b'{"rate": "fast"}', b'{"rate": 5}', b'{"rat": 30}', b"\xff\xfe"])
def test_a_damaged_preset_is_named(tmp_path, content):
    (tmp_path / "rig.json").write_bytes(content)
    with pytest.raises(GaitError, match=r"rig\.json"):
        load_preset("rig", tmp_path)


def test_a_preset_never_sets_the_animators_contacts_aside(tmp_path):
    (tmp_path / "lab.json").write_bytes(preset_bytes(ContactSettings(rate=60, detect_again=True)))
    assert load_preset("lab", tmp_path) == ContactSettings(rate=60)
