import numpy as np
import pytest
from numpy.testing import assert_allclose

from gaitstudio.errors import GaitError
from gaitstudio.formats.terrain import read_terrain
from gaitstudio.model.terrain import placed_triangles
from tests.support.sample_files import OBJ, Gltf, put


def area(terrain):
    a, b, c = placed_triangles(terrain).corners.swapaxes(0, 1)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


@pytest.mark.parametrize(
    "text", [OBJ, OBJ.replace("\n", "\r\n"), OBJ.replace("1//1 2//1 3//1 4//1", "-4 -3 \\\n-2 -1")]
)
def test_an_obj_is_turned_to_z_up_and_its_faces_become_triangles(tmp_path, text):
    terrain = read_terrain(put(tmp_path, "Ramp.OBJ", text))
    assert terrain.name == "Ramp" and area(terrain) == pytest.approx(2 * 10**0.5)
    assert_allclose(terrain.objects[0].mesh.vertices[2], [2, 3, 1])


def test_a_concave_face_keeps_its_notch(tmp_path):
    outline = [(2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 0)]
    text = "".join(f"v {x} 0 {z}\n" for x, z in outline) + "f 1 2 3 4 5 6\n"
    assert area(read_terrain(put(tmp_path, "l.obj", text))) == pytest.approx(3)


def test_a_gltfs_meshes_are_placed_by_their_nodes(tmp_path):
    placed = placed_triangles(read_terrain(put(tmp_path, "a.glb", Gltf().glb())))
    assert_allclose(placed.corners[1, 0], [0, -0.2, 1.5], atol=1e-6)


@pytest.mark.parametrize(
    ("text", "message"),
    [(OBJ.replace("4//1", "9"), "line 7"), (OBJ.replace("v 2 0 0", "v 2 nan 0"), "line 3"), ("v 0 0 0\n", "no faces")],
)
def test_a_bad_obj_is_refused_with_the_line(tmp_path, text, message):
    with pytest.raises(GaitError, match=rf"a\.obj.*{message}"):
        read_terrain(put(tmp_path, "a.obj", text))
