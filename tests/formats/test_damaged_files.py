"""Whatever is done to a file, it is either read soundly or refused with a message."""

import io
import json
import random
import struct
import zipfile
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.errors import GaitError
from gaitstudio.formats.project_file import load_project, project_bytes
from gaitstudio.jobs.export import render
from gaitstudio.pipeline.run import preview_walk
from tests.support.dressed import dressed
from tests.support.every_field import full_shot
from tests.support.mutation import SAMPLES_BY_NAME, accepts, mutate_json, mutated
from tests.support.sample_files import Gltf, glb_document, put

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")  # numpy's would be printed among the messages
TRIES = 60


@pytest.mark.parametrize("name", SAMPLES_BY_NAME)
def test_a_file_cut_at_any_point(tmp_path, name):
    content = SAMPLES_BY_NAME[name]
    assert accepts(tmp_path, name, content)
    accepted = [
        end for end in range(0, len(content), 1 + len(content) // 150) if accepts(tmp_path, name, content[:end])
    ]
    if not name.endswith((".csv", ".obj")):  # the others state their length
        assert not [end for end in accepted if content[end:].strip()]


@pytest.mark.parametrize("name", SAMPLES_BY_NAME)
def test_random_damage(tmp_path, name):
    chance = random.Random(name)
    assert not all([accepts(tmp_path, name, mutated(SAMPLES_BY_NAME[name], chance)) for _ in range(120)])  # noqa: C419


def test_a_gltf_with_any_one_value_wrong(tmp_path):
    chance, outcomes = random.Random(0), set()
    for _ in range(250):
        file = Gltf()
        mutate_json(file.json, chance)
        outcomes.add(accepts(tmp_path, "a.glb", file.glb()))
    assert outcomes == {True, False}


def dressed_file(name):
    project = dressed()
    return next(iter(render(project, [replace(project.clip("Idle"), end=2.0)], name).values()))


def test_a_textured_gltf_with_one_value_of_its_surface_wrong(tmp_path):
    content, chance, outcomes = dressed_file("a.glb"), random.Random(0), set()
    for _ in range(TRIES):
        file = Gltf()
        file.json, file.buffer = glb_document(content), content[28 + struct.unpack_from("<I", content, 12)[0] :]
        mutate_json([file.json[part] for part in ("meshes", "materials", "textures", "images")], chance)
        outcomes.add(accepts(tmp_path, "a.glb", file.glb()))
    assert outcomes == {True, False}


def test_a_textured_fbx_with_random_damage(tmp_path):
    content, chance = dressed_file("a.fbx"), random.Random(0)
    assert {accepts(tmp_path, "a.fbx", mutated(content, chance)) for _ in range(TRIES)} == {True, False}


def test_a_shot_with_any_one_setting_wrong_is_refused_or_walks(tmp_path):
    saved, chance, walked = zipfile.ZipFile(io.BytesIO(project_bytes(full_shot()))), random.Random(0), 0
    members = {name: saved.read(name) for name in saved.namelist()}
    for _ in range(TRIES):
        document = json.loads(members["project.json"])
        scene = document["project"]["scene"]
        (character,) = scene["characters"].values()
        mutate_json([scene["actors"], scene["paths"], character["retarget_maps"]], chance)
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, content in (members | {"project.json": json.dumps(document)}).items():
                archive.writestr(name, content)
        with suppress(GaitError):
            project = load_project(put(tmp_path, "a.gait", packed.getvalue()))
            for walk in project.walks:
                assert np.isfinite(preview_walk(project, walk).motion.rotation).all()
            walked += 1
    assert 0 < walked < TRIES
