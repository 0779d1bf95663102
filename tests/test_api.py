import numpy as np
import pytest
from numpy.testing import assert_allclose

import gaitstudio
from gaitstudio.jobs.samples import biped_file
from gaitstudio.model.equality import difference
from tests.support.sample_files import BVH, put, track

pytestmark = pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")


@pytest.fixture(scope="module")
def biped():
    return gaitstudio.load(biped_file())


@pytest.mark.parametrize("engine", ["unpack", "step"])
def test_a_script_walks_a_path_and_writes_the_result(biped, tmp_path, engine):
    project, clip = getattr(gaitstudio, engine)(biped, clip="Walk", path=[(0, 0), (0, -3)], speed=1.0)
    gaitstudio.export(project, clip, tmp_path / "out.glb")
    back = gaitstudio.load(tmp_path / "out.glb")
    hips = track(back, back.rig.skeleton.names[back.rig.body], clip.name)
    assert_allclose(hips[[0, -1], :2], [[0, 0], [0, -3]], atol=0.2)
    assert clip.duration >= 2.9 and {"contact_l", "contact_r"} <= set(back.clips[clip.name].curves)
    gaitstudio.save(project, tmp_path / "walk.gait")
    assert difference(gaitstudio.load(tmp_path / "walk.gait"), project) is None


def test_a_script_bakes_contacts(biped, tmp_path):
    project, clip = gaitstudio.bake_contacts(biped, "Walk", method="auto", feet={"foot_l": "left"})
    gaitstudio.export(project, clip, tmp_path / "out.csv", curves=["left"])
    assert 0.45 < np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1)[:, 2].mean() < 0.75
    assert "left" not in biped.clips["Walk"].curves


def test_a_guess_is_a_warning_and_a_mistake_names_the_choices(biped, tmp_path):
    with pytest.warns(gaitstudio.GaitWarning, match="Guessed"):
        gaitstudio.load(put(tmp_path, "a.bvh", BVH))
    with pytest.raises(gaitstudio.GaitError, match="threshold"):
        gaitstudio.bake_contacts(biped, method="magic")
    with pytest.raises(TypeError, match="stride_share"):
        gaitstudio.unpack(biped, "Walk", stride=1)


def test_a_natural_walk_that_is_too_fast_is_not_told_to_add_a_cycle(biped):
    with pytest.warns(gaitstudio.GaitWarning) as caught:
        gaitstudio.step(biped, [(0, 0), (0, -40)], speed=14, natural=True)
    assert any(str(each.message).endswith("m/s. Slow the path.") for each in caught)
