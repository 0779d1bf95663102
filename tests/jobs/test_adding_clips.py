from dataclasses import replace

import pytest

from gaitstudio.errors import GaitError
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.adding_clips import add_clips, read_clips
from gaitstudio.jobs.export import export_clip
from tests.support.puppet import joint_places, puppet


def renamed(project, names):
    skeleton = replace(project.rig.skeleton, names=tuple(names))
    return project.with_character(rig=replace(project.rig, skeleton=skeleton))


@pytest.fixture(scope="module")
def download(tmp_path_factory):
    path, source = tmp_path_factory.mktemp("clips") / "Happy Spin.fbx", puppet(prefix="mixamorig:")
    export_clip(source, replace(source.clip("Spin"), name="mixamo.com"), [path], ExportSettings())
    return path


def test_a_nameless_take_is_named_after_its_file_and_strays_are_listed(download):
    ours = puppet()
    added = add_clips(
        renamed(ours, [name.replace("Spine", "Chest") for name in ours.rig.skeleton.names]), read_clips(download)
    )
    assert list(added.project.clips) == ["Spin", "Happy Spin"]
    assert [note.rpartition(": ")[2] for note in added.notes] == ["Chest.", "mixamorig:Spine."]
    found = joint_places(added.project.rig, added.project.clip("Happy Spin"))
    assert found == pytest.approx(joint_places(ours.rig, ours.clip("Spin")), abs=1e-5)


def test_a_file_of_another_skeleton_is_refused(download):
    with pytest.raises(GaitError, match=r"Happy Spin\.fbx: .* 2 legs and the character has none"):
        add_clips(renamed(puppet(), "abcdefgh"), read_clips(download))
