import json
import sys
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.errors import GaitError
from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.gltf.container import join_container, split_container
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.samples import biped_file, open_biped
from gaitstudio.jobs.textures import locate_textures, missing_textures
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.sampling import morph_weights
from gaitstudio.model.skin import COLOUR_MAP, Skin
from tests.support.dressed import CORNERS, banner_png, dressed


def check_banner(project):
    skin, rest = project.rig.skin, rest_matrices(project.rig.skeleton)
    assert [mesh.name for mesh in skin.meshes] == [mesh.name for mesh in dressed().rig.skin.meshes]
    banner, places = skin.meshes[-1], skin.posed(rest)
    rows = banner.vertices[np.lexsort(skin.uvs[banner.vertices].T)]
    assert places[rows] == pytest.approx(CORNERS, abs=1e-4)
    assert skin.weights[rows, :6] == pytest.approx(np.tile([0.3, 0.25, 0.15, 0.12, 0.1, 0.08], (4, 1)), abs=1e-5)
    material = skin.materials[banner.parts[0][0].material]
    assert (material.name, material.cutoff, skin.images[material.maps[COLOUR_MAP]].content) == (
        "Cloth",
        0.5,
        banner_png(),
    )
    (morph,) = banner.morphs
    raised = replace(skin, vertices=skin.vertices + skin.morph_offsets(morph)).posed(rest)
    assert morph.name == "Raise" and raised[rows] - places[rows] == pytest.approx(np.tile([0, 0, 1], (4, 1)), abs=1e-4)
    assert morph_weights(project.clip("Idle"), [morph], np.array([0.0, 60.0]))[:, 0] == pytest.approx([0, 1], abs=1e-4)
    assert list(project.clip("Idle").plain_channels) == [morph.channel]


@pytest.mark.parametrize("route", list(product(("glb", "fbx"), ("glb", "gltf", "fbx", "gait"))), ids="-".join)
def test_the_character_arrives_whole_by_every_route(tmp_path, route):
    project = dressed()
    for step, suffix in enumerate(route):
        gs.export(project, "Idle", file := tmp_path / f"{step}.{suffix}")
        project = gs.load(file)
    check_banner(project)


def referring_to(folder, uri):
    """A GLB in that folder whose texture is a file."""
    folder.mkdir(exist_ok=True)
    gs.export(dressed(), "Idle", file := folder / "hero.glb")
    document, chunk = split_container(file.read_bytes(), "", [])
    document["images"] = [{"uri": uri}]
    file.write_bytes(join_container(document, bytes(chunk)))
    return file


@pytest.mark.parametrize(
    ("uri", "place"),
    [
        ("banner.png", "models/banner.png"),
        ("../textures/banner.png", "textures/banner.png"),
        ("banner.png", "textures/banner.png"),
        ("../TEXTURES/4k/banner.png", "TEXTURES/4k/banner.png"),
        ("C:\\Users\\someone\\art\\banner.png", "models/banner.png"),
        ("/gone/my%20banner.png", "models/textures/my banner.png"),
    ],
)
def test_a_texture_is_found_near_the_file_and_then_travels_with_it(tmp_path, uri, place):
    file = referring_to(tmp_path / "models", uri)
    (tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / place).write_bytes(banner_png())
    project = gs.load(file)
    (tmp_path / place).unlink()
    gs.export(project, "Idle", tmp_path / "out.glb")
    check_banner(gs.load(tmp_path / "out.glb"))


def test_a_missing_texture_is_named_and_can_be_located(tmp_path):
    opened = open_file(referring_to(tmp_path / "models", "maps/banner.png"))
    assert "'banner.png'" in opened.warnings[0] and missing_textures(opened.project) == ["maps/banner.png"]
    (tmp_path / "found.png").write_text("no image")
    with pytest.raises(GaitError, match="not an image"):
        locate_textures(opened.project, tmp_path / "found.png")
    (tmp_path / "found.png").write_bytes(banner_png())
    gs.export(locate_textures(opened.project, tmp_path / "found.png"), "Idle", tmp_path / "out.glb")
    check_banner(gs.load(tmp_path / "out.glb"))


@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_a_project_with_one_plain_mesh_gains_its_textures_from_its_source(tmp_path, suffix):
    gs.export(dressed(), "Idle", tmp_path / f"hero.{suffix}")
    project = gs.load(tmp_path / f"hero.{suffix}")
    own = project.rig.skin
    plain = Skin(
        own.vertices,
        own.normals,
        own.colours,
        own.triangles,
        own.slots[:, :4],
        own.weights[:, :4],
        own.slot_joints,
        own.inverse_bind,
    )
    gs.save(project.with_character(rig=replace(project.rig, skin=plain)), tmp_path / "old.gait")
    check_banner(gs.load(tmp_path / "old.gait"))


def with_meshopt(file):
    """Every view of whole words, packed."""
    meshoptimizer = pytest.importorskip("meshoptimizer")
    asset, packed = Asset(file, file.read_bytes()), bytearray()
    document = json.loads(json.dumps(asset.json))
    for index, view in enumerate(document["bufferViews"]):
        data = bytes(asset.view_bytes(index))
        words = np.frombuffer(data + bytes(-len(data) % 4), "<f4")[:, None]
        encoded = meshoptimizer.encode_vertex_buffer(words, len(words), 4)
        place = {"buffer": 0, "byteOffset": len(packed), "byteLength": len(encoded)}
        view |= {
            "buffer": 1,
            "extensions": {
                "EXT_meshopt_compression": place | {"byteStride": 4, "count": len(words), "mode": "ATTRIBUTES"}
            },
        }
        packed += encoded
    fallback = {"byteLength": len(asset.buffers[0]), "extensions": {"EXT_meshopt_compression": {"fallback": True}}}
    return join_container(document | {"buffers": [{"byteLength": len(packed)}, fallback]}, bytes(packed))


def test_meshopt_data_is_unpacked_or_says_what_it_needs(tmp_path, monkeypatch):
    (file := tmp_path / "small.glb").write_bytes(with_meshopt(biped_file()))
    project, plain = gs.load(file), open_biped()
    assert np.array_equal(project.rig.skin.vertices, plain.rig.skin.vertices) and list(project.clips) == list(
        plain.clips
    )
    monkeypatch.setitem(sys.modules, "meshoptimizer", None)
    with pytest.raises(
        GaitError, match=r"small.glb is compressed with meshopt.* -m pip install .meshoptimizer"
    ) as refusal:
        open_file(file)
    assert sys.executable in str(refusal.value)


def test_draco_data_is_unpacked(tmp_path):
    draco = pytest.importorskip("DracoPy")
    packed = draco.encode(CORNERS.astype(np.float32), np.array([[0, 2, 1], [1, 2, 3]]), quantization_bits=20)
    extension = {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}
    document = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "extensions": extension}]}],
        "accessors": [
            {"componentType": 5126, "count": 4, "type": "VEC3"},
            {"componentType": 5123, "count": 6, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(packed)}],
        "buffers": [{"byteLength": len(packed)}],
    }
    (tmp_path / "small.glb").write_bytes(join_container(document, packed))
    skin = gs.load(tmp_path / "small.glb").rig.skin
    assert len(skin.triangles) == 2 and np.sort(skin.vertices, axis=0) == pytest.approx(
        np.sort(CORNERS, axis=0), abs=1e-4
    )
