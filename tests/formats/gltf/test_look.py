from dataclasses import replace

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.errors import GaitError
from gaitstudio.formats.terrain import read_terrain
from gaitstudio.jobs.opening import open_file
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.skin import COLOUR_MAP, EMISSION_MAP, TextureMapping, Wrap
from gaitstudio.model.terrain import placed_triangles
from tests.support.sample_files import Gltf, opened, put


def written_anew(project, folder):
    """As for a character that came from another format."""
    gs.export(project.with_character(source=replace(project.source, format="fbx")), "Kick", folder / "anew.glb")
    return gs.load(folder / "anew.glb")


def test_tiling_opacity_emission_a_second_uv_set_and_shapes_are_read_and_written(tmp_path):
    file = Gltf()
    tiling = {"KHR_texture_transform": {"scale": [4, 2], "offset": [0.5, 0], "rotation": 0.25}}
    file.json["materials"][0] = {
        "pbrMetallicRoughness": {
            "baseColorTexture": {"index": 0, "extensions": tiling},
            "baseColorFactor": [1, 1, 1, 0.5],
        },
        "alphaMode": "BLEND",
        "emissiveTexture": {"index": 0, "texCoord": 1},
        "emissiveFactor": [0, 1, 0.5],
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 3}},
    }
    file.json |= {"samplers": [{"wrapS": 33648, "wrapT": 33071}], "textures": [{"source": 0, "sampler": 0}]}
    file.json["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_1"] = file.add([[0, 1], [1, 0], [1, 1]])
    file.json["meshes"][0]["extras"], file.json["nodes"][3]["weights"] = {"targetNames": ["Brow.L"]}, [0.75]
    project, wrap = opened(tmp_path, "a.glb", file.glb()), (Wrap.MIRROR, Wrap.CLAMP)
    for skin in (project.rig.skin, written_anew(project, tmp_path).rig.skin):
        material = skin.materials[0]
        assert (material.blends, material.colour[3], material.emission) == (True, 0.5, (0, 3, 1.5))
        assert material.mapping(COLOUR_MAP) == TextureMapping(0, (0.5, 0), (4, 2), 0.25, wrap)
        assert material.mapping(EMISSION_MAP) == TextureMapping(1, wrap=wrap)
        assert skin.more_uvs[0][:3].tolist() == [[0, 1], [1, 0], [1, 1]]
        assert [(morph.name, morph.weight) for morph in skin.morphs] == [("Brow.L", 0.75)]


def test_an_opaque_material_ignores_alpha_and_emission_needs_its_factor(tmp_path):
    file = Gltf()
    file.json["materials"][1] = {
        "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0]},
        "emissiveTexture": {"index": 0},
    }
    material = opened(tmp_path, "a.glb", file.glb()).rig.skin.materials[1]
    assert (material.colour[3], material.emission) == (1, (0, 0, 0))


def facing(points, triangle):
    a, b, c = points[triangle]
    return np.sign(np.cross(b - a, c - a)[1])


def test_a_mirrored_mesh_keeps_its_outside_and_one_that_no_joint_moves_is_kept(tmp_path):
    """The triangle faces the file's +Z, which is our -Y. A mirror across X leaves it so."""
    file = Gltf()
    file.json["nodes"][4]["scale"] = [-100, 100, 100]
    file.json["nodes"].append({"name": "Stage", "mesh": 1, "translation": [3, 0, 0], "scale": [-1, 1, 1]})
    file.json["scenes"][0]["nodes"].append(5)
    project = opened(tmp_path, "a.glb", file.glb())
    for each in (project, written_anew(project, tmp_path)):
        skin, still = each.rig.skin, each.source.static_meshes
        assert [facing(skin.posed(rest_matrices(each.rig.skeleton)), triangle) for triangle in skin.triangles] == [
            -1,
            -1,
        ]
        assert still.vertices == pytest.approx(np.array([[3, 0, 1], [3, 0, 0.5], [2.9, 0, 0.5]]), abs=1e-6)
        assert still.meshes[0].name == "Stage" and facing(still.vertices, still.triangles[0]) == -1


def test_instances_are_laid_out(tmp_path):
    file = Gltf()
    places = {"attributes": {"TRANSLATION": file.add([[0, 0, 0], [5, 0, 0]])}}
    file.json |= {"nodes": [{"mesh": 1, "extensions": {"EXT_mesh_gpu_instancing": places}}], "scenes": [{"nodes": [0]}]}
    terrain = read_terrain(put(tmp_path, "a.glb", file.glb()))
    assert terrain.objects[0].mesh is terrain.objects[1].mesh
    assert placed_triangles(terrain).corners[:, 0] == pytest.approx(np.array([[0, 0, 1], [5, 0, 1]]))


def test_a_required_extension_that_we_lack_is_named(tmp_path):
    file = Gltf()
    file.json["extensionsRequired"] = ["KHR_texture_transform", "VENDOR_cloth"]
    (warning,) = (each for each in open_file(put(tmp_path, "a.glb", file.glb())).warnings if "requires" in each)
    assert "VENDOR_cloth" in warning and "KHR" not in warning
    with pytest.raises(GaitError, match="requires VENDOR_cloth"):
        read_terrain(tmp_path / "a.glb")
