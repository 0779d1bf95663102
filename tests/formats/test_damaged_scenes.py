"""A damaged scene, set or camera is refused with a message, or else it can be solved, filmed and written."""

import io
import json
import random
import struct
import zipfile

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.errors import GaitError
from gaitstudio.formats.project_check import check_project
from gaitstudio.formats.project_file import load_project, project_bytes
from gaitstudio.jobs.cameras import file_cameras, import_cameras
from gaitstudio.model.equality import same
from gaitstudio.pipeline.scene import SceneCache, solve_scene
from gaitstudio.rig.ground import ground_of
from gaitstudio.ui.viewport.gl.batches import build_batch
from tests.support.company import filmed
from tests.support.every_field import full_scene
from tests.support.mutation import mutate_json, mutated
from tests.support.sample_files import Gltf, glb_document
from tests.support.set_files import furnished

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::gaitstudio.GaitWarning")
WRONG_NUMBERS = (-1, 0, 10**9, float("nan"))


def assert_sound(project, cache):
    solved = solve_scene(project, cache=cache)
    tracks = [each.preview.motion.location for each in solved.performances.values()] + [*solved.props.values()]
    for camera in file_cameras(project, solved, np.linspace(solved.clock.first, solved.clock.last, 5)):
        tracks += [camera.location, camera.rotation, 1 / camera.lens]
    tracks += [terrain.object_boxes for terrain in project.terrains.values()]
    assert all(np.isfinite(each).all() for each in tracks)


def wrong_values(holder, place=""):
    """(place, holder, key, value) for the values that get past the check of their type."""
    for key, own in holder.items() if isinstance(holder, dict) else enumerate(holder):
        here = f"{place}/{key}" if isinstance(key, str) else place
        if isinstance(own, dict | list):
            yield from wrong_values(own, here)
        elif not isinstance(own, bool):
            values = ["x"] * (own is None or isinstance(own, str)) + [*WRONG_NUMBERS] * (not isinstance(own, str))
            yield from ((here, holder, key, value) for value in values)


def reused(items, sound):
    return {name: sound[name] if same(item, sound.get(name)) else item for name, item in items.items()}


class SavedScene:
    def __init__(self, folder):
        self.folder, self.cache = folder, SceneCache()
        saved = zipfile.ZipFile(io.BytesIO(project_bytes(full_scene())))
        self.members = {name: saved.read(name) for name in saved.namelist()}
        self.document = json.loads(self.members["project.json"])
        scene = self.document["project"]["scene"]
        self.damages = []
        for part in ("actors", "paths", "set", "cameras", "cuts"):
            self.damages += wrong_values(scene[part], part)
        self.damages += [("first", scene, "first_frame", value) for value in WRONG_NUMBERS]
        self.damages += [("fps", scene, "fps", value) for value in ([10**9, 1], [1, 10**9], [10**5, 1], [1, 1000])]
        self.damages += [
            ("range", scene, "frame_range", value) for value in ([0, 0], [1e300, 1e300], [-9, -5], [0, 2e6])
        ]

    def accepts(self, holder, key, value):
        sound, holder[key] = holder[key], value
        with zipfile.ZipFile(file := self.folder / "a.gait", "w") as archive:
            for name, content in (self.members | {"project.json": json.dumps(self.document)}).items():
                archive.writestr(name, content)
        holder[key] = sound
        try:
            project, whole = load_project(file), full_scene().scene
            # With the parts that are as they were, only what is damaged is solved again.
            parts = {name: reused(getattr(project.scene, name), getattr(whole, name)) for name in ("actors", "paths")}
            parts["set"] = whole.set if same(project.scene.set, whole.set) else project.scene.set
            assert_sound(project.with_scene(characters=whole.characters, **parts), self.cache)
        except GaitError:
            return False
        return True


def test_a_saved_scene_with_any_one_value_wrong(tmp_path):
    saved = SavedScene(tmp_path)
    assert {saved.accepts(*damage[1:]) for damage in random.Random(0).sample(saved.damages, 20)} == {True, False}


@pytest.mark.parametrize("place", ["hand/sides", "House/scale", "Close/values/follow.location.z", "first", "fps"])
def test_a_value_that_nothing_could_use_is_refused(tmp_path, place):
    saved = SavedScene(tmp_path)
    damages = [damage for damage in saved.damages if damage[0].endswith(place)]
    assert not saved.accepts(*damages[0 if place == "fps" else -1][1:])


def damaged(content, chance):
    """Random bytes seldom make valid JSON, so a GLB's is damaged by its values."""
    if not content.startswith(b"glTF"):
        return mutated(content, chance)
    file = Gltf()
    file.json, file.buffer = glb_document(content), content[28 + struct.unpack_from("<I", content, 12)[0] :]
    mutate_json(file.json, chance)
    return file.glb()


def outcomes(file, read, tries, seed=0):
    content, chance, found = file.read_bytes(), random.Random(seed), set()
    for _ in range(tries):
        file.write_bytes(damaged(content, chance))
        try:
            read()
        except GaitError as error:
            assert file.name in str(error)
            found.add("refused")
        else:
            found.add("read")
    return found


@pytest.mark.parametrize(("name", "tries"), [("a.glb", 150), ("a.fbx", 10)])
def test_damaged_cameras(tmp_path, name, tries):
    project, cache = filmed().with_scene(cameras={}, cuts=()), SceneCache()
    gs.export_cameras(filmed(), file := tmp_path / name)
    clock = solve_scene(project, cache=cache).clock

    def read():
        check_project(added := import_cameras(project, file, clock, [])[0])
        assert_sound(added, cache)

    assert outcomes(file, read, tries) == {"read", "refused"}


@pytest.mark.parametrize(("name", "tries"), [("a.glb", 100), ("a.fbx", 10), ("room.obj", 60), ("my room.mtl", 40)])
def test_a_damaged_set(tmp_path, name, tries):
    project, file = furnished(tmp_path), tmp_path / name
    if not file.exists():
        gs.export_scene(project, file, with_set=True)

    def read():
        added, terrain = gs.add_set(project, tmp_path / "room.obj" if file.suffix == ".mtl" else file)
        check_project(added)
        assert not np.isinf(ground_of(added.terrain(terrain)).heights(np.zeros((1, 3)))).any()
        build_batch(own := added.terrain(terrain), own.objects)

    read()
    assert "refused" in outcomes(file, read, tries) or file.suffix == ".mtl"  # a set is of use without its materials
