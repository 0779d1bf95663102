import warnings
from dataclasses import replace

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.cli.main import main
from gaitstudio.formats.images import decode_image, encode_png
from gaitstudio.formats.terrain import read_terrain
from gaitstudio.jobs.textures import locate_textures
from gaitstudio.maths.arrays import area_normals
from gaitstudio.model.equality import difference
from gaitstudio.model.skin import COLOUR_MAP
from gaitstudio.model.terrain import UNPAINTED, Role, placed_triangles
from gaitstudio.rig.ground import ground_of
from tests.support.sample_files import put
from tests.support.set_files import ROOM, ROOM_MTL, furnished, obj_of
from tests.support.sets import box, floor
from tests.support.small_projects import walking_biped


def volume(terrain, name):
    placed = placed_triangles(terrain, tuple(Role))
    corners = placed.corners[placed.objects == terrain.index(name)]
    return (corners[:, 0] * area_normals(corners)).sum() / 6


def test_an_obj_comes_with_its_objects_and_the_materials_of_its_mtl(tmp_path):
    put(tmp_path, "my room.mtl", ROOM_MTL)
    put(tmp_path, "wood grain.png", encode_png(np.full((2, 2, 4), 200, np.uint8)))
    terrain = read_terrain(put(tmp_path, "room.obj", ROOM), warnings=(notes := []))
    ground, sign = terrain.objects
    wood, glass = terrain.materials
    assert notes == [] and (ground.name, sign.name) == ("Ground", "Sign")
    assert ground.mesh.runs == ((0, 2),) and sign.mesh.runs == ((UNPAINTED, 1), (1, 1))
    assert terrain.images[wood.maps[COLOUR_MAP]].content and wood.mapping(COLOUR_MAP).scale == (2, 3)
    assert glass.colour == pytest.approx((0.1, 0.2, 0.3, 0.5)) and glass.blends
    assert ground.mesh.uv_sets[0][0].tolist() == [0, 1]  # the image's bottom left
    assert sign.location == pytest.approx((0.5, -5, 1))


def test_a_missing_texture_can_be_located(tmp_path):
    put(tmp_path, "my room.mtl", ROOM_MTL)
    with pytest.warns(gs.GaitWarning, match="Locate Textures"):
        project, name = gs.add_set(walking_biped(), put(tmp_path, "room.obj", ROOM))
    picture = put(tmp_path, "other.png", encode_png(np.zeros((2, 2, 4), np.uint8)))
    assert locate_textures(project, picture).terrain(name).images[0].content == picture.read_bytes()


def test_an_mtl_outside_the_objs_folder_is_not_read(tmp_path):
    put(tmp_path, "my room.mtl", ROOM_MTL)
    (tmp_path / "in").mkdir()
    file = put(tmp_path / "in", "room.obj", ROOM.replace("mtllib ", "mtllib ../"))
    assert read_terrain(file, warnings=(notes := [])).materials == () and "was not found" in notes[0]


def test_a_set_in_the_wrong_unit_is_refused_or_doubted(tmp_path):
    objects = floor(), box("Table", (0, 1), (0, 1), (0, 0.8)), box("Bed", (3, 5), (0, 1), (0, 0.5))
    project, tiny, small = walking_biped(), *(put(tmp_path, f"{n}.obj", obj_of(objects, n)) for n in (1000, 100))
    with pytest.raises(gs.GaitError, match=r"16,000 by 16,000 m.*unit"):
        gs.add_set(project, tiny)
    with pytest.warns(gs.GaitWarning, match="centimetres"):
        gs.add_set(project, small)
    project, name = gs.add_set(project, tiny, unit="mm")
    assert project.terrain(name).object("Table").role is Role.OBSTACLE


@pytest.mark.parametrize(("kind", "share"), [("box", 1), ("ramp", 1 / 2), ("stairs", 5 / 8)])
def test_a_block_is_a_closed_solid_of_its_size_where_it_was_put(kind, share):
    project, name = gs.add_set(walking_biped())
    project = project.with_terrain(replace(project.terrain(name), location=(5.0, 0.0, 1.0), rotation=(0.0, 0.0, 1.0)))
    project, block = gs.add_block(project, name, kind, at=(1, 2, 0), heading=-np.pi / 2, size=(1, 4, 1), steps=4)
    terrain = project.terrain(name)
    assert volume(terrain, block) == pytest.approx(4 * share)
    assert terrain.object_boxes[0] == pytest.approx(np.array([[-1, 1.5, 0], [3, 2.5, 1]]))
    height = {"box": 1, "ramp": 0.625, "stairs": 0.75}[kind]
    assert ground_of(terrain).heights([1.5, 2, 1]) == pytest.approx(height)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"role": "wall"}, "not one of walkable"),
        ({"scale": (1, 0, 1)}, "no thickness"),
        ({"location": (1, np.nan, 0)}, "ordinary numbers"),
        ({"size": (1, -1, 1)}, "each side"),
        ({"steps": 0}, "from 1 to"),
        ({"rename": "Ground"}, "already has"),
    ],
)
def test_a_bad_change_is_refused(tmp_path, change, message):
    with pytest.raises(gs.GaitError, match=message):
        gs.set_object(furnished(tmp_path), "room", "Stairs", **change)


def test_hiding_an_object_keeps_it_solid_and_indexes_nothing_again(tmp_path):
    project = furnished(tmp_path)
    ground = ground_of(project.terrain("room"))
    hidden = gs.set_object(project, "room", "Stairs*", hidden=True).terrain("room")
    assert [each.name for each in hidden.objects if each.hidden] == ["Stairs", "Stairs_2"]
    assert ground_of(hidden) is ground


def test_a_set_is_saved_whole(tmp_path):
    project = gs.delete_object(furnished(tmp_path), "room", "Sign")
    gs.save(project, tmp_path / "a.gait")
    assert difference(gs.load(tmp_path / "a.gait").terrain("room"), project.terrain("room")) is None


@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_an_exported_set_reads_back_with_its_instances_and_materials(tmp_path, suffix):
    project = furnished(tmp_path)
    with warnings.catch_warnings(action="ignore"):
        *_, file = gs.export_scene(project, tmp_path / f"shot.{suffix}", each=True, with_set=True)
        assert len(gs.export_scene(project, tmp_path / f"bare.{suffix}", each=True)) == 1
    before, after = project.terrain("room"), read_terrain(file)
    assert file.stem == "shot_set" and [each.name for each in after.objects] == [each.name for each in before.objects]
    assert after.object_boxes == pytest.approx(before.object_boxes, abs=1e-4)
    assert after.object("Stairs").mesh is after.object("Stairs_2").mesh
    assert volume(after, "Stairs_2") == pytest.approx(volume(after, "Stairs"), rel=1e-4)  # though it is mirrored
    (run,) = after.object("Ground").mesh.runs
    wood = after.materials[run[0]]
    assert wood.name == "Wood" and decode_image(after.images[wood.maps[COLOUR_MAP]].content)[0, 0, 0] == 200


def test_the_command_takes_a_role(tmp_path):
    gs.save(walking_biped(), tmp_path / "a.gait")
    put(
        tmp_path,
        "set.obj",
        obj_of([floor(20), box("Post 1", (9, 10), (0, 1), (0, 2)), box("Post 2", (9, 10), (3, 4), (0, 2))]),
    )
    files = [str(tmp_path / name) for name in ("a.gait", "set.obj", "b.gait")]
    assert main(["scene", files[0], "--terrain", files[1], "--role", "Post*", "seen", "-o", files[2]]) == 0
    assert [each.role for each in gs.load(files[2]).terrain("set").objects] == [Role.WALKABLE, Role.SEEN, Role.SEEN]
