"""Polygons, UV sets, shapes, materials and meshes that no joint moves."""

from dataclasses import replace

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.curves.curve import dense_curve
from gaitstudio.errors import GaitError
from gaitstudio.formats.polygons import triangulated
from gaitstudio.formats.project_file import load_project, save_project
from gaitstudio.jobs.textures import locate_textures, missing_textures, with_source_surface
from gaitstudio.model.equality import difference
from gaitstudio.model.skin import COLOUR_MAP, GLOSS_MAP
from tests.support.ascii_fbx import TRANSLATION, Fbx, array, read, written
from tests.support.material_chart import png

pytestmark = pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")
CUBE = [(x, y, z) for x in (0, 100) for y in (0, 100) for z in (0, 100)]
SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
UVS = np.array(CUBE)[:, :2] / 100


def cube_on_a_joint(uv_sets=None, **properties):
    fbx = Fbx()
    node = fbx.node("Box", fbx.node("Hips"), kind="Mesh", **properties)
    fbx.layer(fbx.take(1))
    return fbx, node, fbx.mesh(node, CUBE, SIDES, **uv_sets or {"map1": UVS})


def volume(skin):
    return np.linalg.det(skin.vertices[skin.triangles].astype(float)).sum() / 6


@pytest.mark.parametrize("mirror", [1, -1])
def test_quads_stay_quads_on_shared_points_with_their_outside_out(mirror):
    project = cube_on_a_joint(Lcl_Scaling=(mirror, 1, 1))[0].project()
    for skin in (project.rig.skin, read(written(project))[0].rig.skin):
        assert skin.polygons.sizes.tolist() == [4] * 6 and len(set(skin.polygons.points.tolist())) == 8
        assert volume(skin) == pytest.approx(1)
        assert (((skin.vertices - skin.vertices.mean(axis=0)) * skin.normals).sum(axis=1) > 0).all()


@pytest.mark.parametrize("seed", range(5))
def test_the_triangles_of_concave_polygons_cover_them_once(seed):
    random, sizes = np.random.default_rng(seed), np.array([4, 3, 9, 4, 14, 4, 6])
    turns = [np.exp(2j * np.pi * np.arange(size) / size) * random.uniform(0.2, 1, size) for size in sizes]
    stars = [*turns[:-2], np.array([0, 1 + 0.2j, 2, 1 + 1j]), turns[-1]]
    flat = np.concatenate(stars)
    points = np.column_stack([flat.real, flat.imag, 0 * flat.real])[:, random.permutation(3)]
    a, b, c = flat[triangulated(points, sizes).T]
    areas = ((b - a).conj() * (c - a)).imag / 2
    assert areas.min() > -1e-12
    assert areas.sum() == pytest.approx(sum((star.conj() * np.roll(star, -1)).imag.sum() / 2 for star in stars))


def test_a_map_keeps_its_uv_set_and_its_placing():
    fbx, node, _ = cube_on_a_joint({"map1": UVS, "light": UVS[::-1] / 2})
    placing = {"Scaling": (2, 3, 1), "Translation": (0.25, 0, 0), "Rotation": (0, 0, 90)}
    fbx.texture(fbx.add("Material", "Skin", "", node), "DiffuseColor", "a.png", UVSet="light", **placing)
    project = fbx.project(attachments={"a.png": png("colours")})
    for skin in (project.rig.skin, read(written(project))[0].rig.skin):
        mapping = skin.materials[0].mapping(COLOUR_MAP)
        assert (skin.parts[0].uv_names, mapping.uv_set) == (("map1", "light"), 1)
        origin = np.flatnonzero(~skin.vertices.any(axis=1))[0]  # at (0.5, 0.5), then (1, 1.5), then (-1.5, 1)
        assert mapping.apply(skin.uv_sets[1])[origin] == pytest.approx([-1.25, 1 - 1])


@pytest.mark.parametrize(
    ("values", "opacity"),
    [
        ({"TransparencyFactor": 1.0, "TransparentColor": (0.6, 0.6, 0.6)}, 0.4),  # Maya
        ({"TransparencyFactor": 1.0, "TransparentColor": (0, 0, 0)}, 1),
        ({"TransparencyFactor": 0.6, "TransparentColor": (1, 1, 1)}, 0.4),  # 3ds Max
        ({"TransparencyFactor": 0.0, "TransparentColor": (1, 1, 1)}, 1),
        ({"Opacity": 0.4}, 0.4),
    ],
)
def test_opacity_is_read_as_each_program_states_it(values, opacity):
    fbx, node, _ = cube_on_a_joint()
    fbx.add("Material", "Visor", "", node, **values)
    (material,) = fbx.project().rig.skin.materials
    assert (material.colour[3], material.blends) == (pytest.approx(opacity), opacity < 1)


def test_mayas_reflectivity_is_no_metal_and_every_map_goes_back_on_its_property():
    fbx, node, _ = cube_on_a_joint()
    material = fbx.add("Material", "Skin", "", node, ReflectionFactor=0.5, SpecularColor=(0.1, 0.2, 0.3))
    files = {"ShininessExponent": "grey", "SpecularColor": "colours", "Bump": "bumps", "DiffuseColor": "lost"}
    for prop, name in files.items():
        fbx.texture(material, prop, f"C:/private/{name}.png")
    found = {f"C:/private/{name}.png": png(name) for name in files.values() if name != "lost"}
    content = written(fbx.project(attachments=found))
    skin = read(content)[0].rig.skin
    (again,) = skin.materials
    assert (again.metallic, again.fbx_values["ReflectionFactor"]) == (0, (0.5,)) and GLOSS_MAP in again.maps
    assert again.fbx_values["SpecularColor"] == (0.1, 0.2, 0.3)
    images = {prop: skin.images[again.maps[role]] for role, prop in again.fbx_properties.items()}
    assert {prop: image.name for prop, image in images.items()} == {prop: f"{name}.png" for prop, name in files.items()}
    assert images["Bump"].content == png("bumps") and b"private" not in content


def test_a_pbr_material_goes_back_with_its_values_and_the_names_of_its_missing_maps():
    fbx, node, _ = cube_on_a_joint()
    values = {"3dsMax|ClassIDa": 0x3D6B1CEC, "3dsMax|ClassIDb": 0xDEADC001}  # 3ds Max's physical material
    values |= {"3dsMax|Parameters|metalness": 0.7, "3dsMax|Parameters|roughness": 0.2}
    fbx.texture(fbx.add("Material", "Steel", "", node, **values), "3dsMax|Parameters|base_color_map", "steel.png")
    for skin in (fbx.project().rig.skin, read(written(fbx.project()))[0].rig.skin):
        (material,) = skin.materials
        assert (material.metallic, material.roughness) == pytest.approx((0.7, 0.2))
        assert skin.images[material.maps[COLOUR_MAP]].name == "steel.png"


def with_shapes(deformer, names):
    fbx, _, mesh = cube_on_a_joint()
    blend = fbx.add("Deformer", deformer, "BlendShape", mesh)
    for channel, shape in names:
        channel = fbx.add("Deformer", channel, "BlendShapeChannel", blend, body=array("FullWeights", [100]))
        fbx.add("Geometry", shape, "Shape", channel, body=array("Indexes", [0]) + array("Vertices", [1, 0, 0]))
    return fbx.project()


def test_only_a_deformers_name_is_cut_from_a_shapes():
    project = with_shapes("Brow", [("Brow.L", "Brow.L"), ("Brow.Smile", "pCube2"), ("old.Lip.R", "Lip.R")])
    for skin in (project.rig.skin, read(written(project))[0].rig.skin):
        assert [morph.name for morph in skin.morphs] == ["Brow.L", "Smile", "Lip.R"]


def test_a_saved_project_whose_shape_names_were_cut_keeps_their_curves():
    project = with_shapes("Key", [("Brow.L", "Brow.L")])
    skin, curve = project.rig.skin, dense_curve(np.arange(2.0), np.arange(2.0))
    old = replace(skin, version=0, morphs=(replace(skin.morphs[0], name="L"),))
    project = project.with_character(rig=replace(project.rig, skin=old))
    opened = with_source_surface(project.with_clip(project.clip("Take").with_curves({"morph[Box/L]": curve})))
    assert opened.clip("Take").curves == {opened.rig.skin.morphs[0].channel: curve}
    assert opened.rig.skin.morphs[0].name == "Brow.L"


@pytest.fixture
def furnished():
    """Beside the character: a table 2 m away, a ball that moves by itself, and a hidden control."""
    fbx = cube_on_a_joint()[0]
    for name, x, shown in (("Table", 200, 1.0), ("Ball", 400, 1.0), ("Control", 600, 0.0)):
        fbx.mesh(node := fbx.node(name, at=(x, 0, 0), kind="Mesh", Visibility=shown), CUBE, SIDES, map1=UVS)
        if name == "Ball":
            fbx.keys(fbx.layer(fbx.take(5)), node, TRANSLATION, "Y", {0: 0, 5: 100}, rest=(x, 0, 0))
        else:
            fbx.texture(fbx.add("Material", name, "", node), "DiffuseColor", "wood.png")
    return read(fbx.content())


@pytest.mark.parametrize("suffix", ["fbx", "glb", "gait"])
def test_meshes_that_no_joint_moves_are_kept_in_place(furnished, tmp_path, suffix):
    project, warnings = furnished
    assert "hidden meshes that no joint moves (Control)" in warnings[0] and "standing still (Ball)" in warnings[-1]
    assert missing_textures(project) == ["wood.png"]
    (tmp_path / "wood.png").write_bytes(png("grey"))
    gs.export(locate_textures(project, tmp_path / "wood.png"), "Take", tmp_path / f"out.{suffix}")
    (tmp_path / "wood.png").unlink()
    static = gs.load(tmp_path / f"out.{suffix}").source.static_meshes
    lefts = {mesh.name: static.vertices[mesh.vertices, 0].min() for mesh in static.meshes}
    assert lefts == pytest.approx({"Table": 2, "Ball": 4}) and volume(static) == pytest.approx(2, abs=1e-4)
    assert [image.content for image in static.images] == [png("grey")]


def test_a_project_keeps_all_of_an_fbxs_look_and_refuses_polygons_that_do_not_fit(furnished, tmp_path):
    save_project(project := furnished[0], tmp_path / "a.gait")
    assert difference(load_project(tmp_path / "a.gait"), project) is None
    skin = project.rig.skin
    damaged = replace(skin, polygons=replace(skin.polygons, corners=skin.polygons.corners + 100))
    save_project(project.with_character(rig=replace(project.rig, skin=damaged)), tmp_path / "a.gait")
    with pytest.raises(GaitError, match="polygons do not match"):
        load_project(tmp_path / "a.gait")
